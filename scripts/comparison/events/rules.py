"""Putting, reading, listing and deleting rules."""

from __future__ import annotations

from ..case import Case, scenario
from ..recordings import EVENTS
from .steps import RULE, add_bus, check_pages, chosen_bus, put_rule, target


@scenario(EVENTS, "test_put_list_with_prefix_describe_delete_rule")
def lifecycle(case: Case) -> None:
    bus = chosen_bus(case)
    put_rule(case, "put-rule", EventBusName=bus)
    case.check("list-rules", "ListRules", NamePrefix=RULE, EventBusName=bus)
    case.check("describe-rule", "DescribeRule", Name=RULE, EventBusName=bus)
    case.check("delete-rule", "DeleteRule", Name=RULE, EventBusName=bus)
    case.check("list-rules-after-delete", "ListRules", NamePrefix=RULE, EventBusName=bus)


@scenario(EVENTS, "test_put_multiple_rules_with_same_name")
def put_twice(case: Case) -> None:
    bus = add_bus(case)
    put_rule(case, "put-rule", EventBusName=bus)
    put_rule(case, "re-put-rule", EventBusName=bus)
    case.check("list-rules", "ListRules", EventBusName=bus)


@scenario(EVENTS, "test_list_rule_with_limit")
def pages(case: Case) -> None:
    bus = add_bus(case)
    for number in range(6):
        put_rule(case, name=f"{RULE}-{number}", EventBusName=bus)
    labels = ["list-rules-limit", "list-rules-limit-next-token"]
    check_pages(case, labels, "ListRules", Limit=3, EventBusName=bus)


@scenario(EVENTS, "test_describe_nonexistent_rule")
def missing(case: Case) -> None:
    case.check("describe-not-existing-rule-error", "DescribeRule", Name=RULE)


@scenario(EVENTS, "test_disable_re_enable_rule")
def states(case: Case) -> None:
    """The fake has no DisableRule or EnableRule, so PutRule sets the state."""
    bus = chosen_bus(case)
    for state in ("disabled", "enabled"):
        put_rule(case, EventBusName=bus, State=state.upper())
        case.check(f"describe-rule-{state}", "DescribeRule", Name=RULE, EventBusName=bus)


@scenario(EVENTS, "test_delete_rule_with_targets", "test_update_rule_with_targets")
def with_targets(case: Case) -> None:
    put_rule(case)
    case.call("PutTargets", Rule=RULE, Targets=[target(case)])
    case.check("list-targets", "ListTargetsByRule", Rule=RULE)
    put_rule(case, "update-rule")
    case.check("list-targets-after-update", "ListTargetsByRule", Rule=RULE)
    if "delete-rule-with-targets-error" in case.recording.entries:
        case.check("delete-rule-with-targets-error", "DeleteRule", Name=RULE)


@scenario(EVENTS, "test_put_events_to_default_eventbus_for_custom_eventbus")
def on_two_buses(case: Case) -> None:
    for number, bus in enumerate(["default", add_bus(case)], 1):
        name, targets = f"{RULE}{number}", [target(case)]
        put_rule(case, f"create-rule-{number}", name, EventBusName=bus)
        label = f"put-target-{number}"
        case.check(label, "PutTargets", Rule=name, EventBusName=bus, Targets=targets)
