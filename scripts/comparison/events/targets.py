"""A rule's targets."""

from __future__ import annotations

from ..case import Case, scenario
from ..recordings import EVENTS
from .steps import RULE, check_pages, chosen_bus, put_rule, target


@scenario(EVENTS, "test_put_list_remove_target")
def lifecycle(case: Case) -> None:
    bus = chosen_bus(case)
    rule = {"Rule": RULE, "EventBusName": bus}
    put_rule(case, EventBusName=bus)
    case.check("put-target", "PutTargets", Targets=[target(case, "only")], **rule)
    case.check("list-targets", "ListTargetsByRule", **rule)
    case.check("remove-target", "RemoveTargets", Ids=["only"], **rule)
    case.check("list-targets-after-delete", "ListTargetsByRule", **rule)


@scenario(EVENTS, "test_add_exceed_fife_targets_per_rule")
def too_many(case: Case) -> None:
    put_rule(case)
    targets = [target(case, f"target{number}") for number in range(6)]
    case.check("put-targets-client-error", "PutTargets", Rule=RULE, Targets=targets)


@scenario(EVENTS, "test_list_target_by_rule_limit")
def pages(case: Case) -> None:
    put_rule(case)
    targets = [target(case, f"target{number}") for number in range(5)]
    case.call("PutTargets", Rule=RULE, Targets=targets)
    labels = ["list-targets-limit", "list-targets-limit-next-token"]
    check_pages(case, labels, "ListTargetsByRule", Rule=RULE, Limit=3)


@scenario(EVENTS, "test_put_target_id_validation")
def invalid_ids(case: Case) -> None:
    put_rule(case)
    for what, name in [("invalid-id", "!@#$@!#$"), ("length", "a" * 65)]:
        targets = [target(case, name)]
        case.check(f"put-targets-{what}-error", "PutTargets", Rule=RULE, Targets=targets)


@scenario(EVENTS, "test_put_multiple_targets_with_same_id_single_rule")
def same_id(case: Case) -> None:
    put_rule(case)
    for path in ("$.detail", "$.notexisting"):
        case.call("PutTargets", Rule=RULE, Targets=[target(case, InputPath=path)])
    case.check("list-targets", "ListTargetsByRule", Rule=RULE)


@scenario(EVENTS, "test_put_multiple_targets_with_same_arn_single_rule")
def same_arn(case: Case) -> None:
    put_rule(case)
    for name, path in [("target-id-one", "$.detail"), ("target-id-two", "$.doesnotexist")]:
        case.call("PutTargets", Rule=RULE, Targets=[target(case, name, InputPath=path)])
    case.check("list-targets", "ListTargetsByRule", Rule=RULE)


@scenario(
    EVENTS,
    "test_put_multiple_targets_with_same_id_across_different_rules",
    "test_put_multiple_targets_with_same_arn_across_different_rules",
)
def across_rules(case: Case) -> None:
    labels = {name: f"list-targets-rule-{name}" for name in ("one", "two")}
    for name, label in labels.items():
        put_rule(case, name=name)
        targets = [target(case, InputPath=case.echoed("InputPath", label))]
        case.call("PutTargets", Rule=name, Targets=targets)
    for name, label in labels.items():
        case.check(label, "ListTargetsByRule", Rule=name)


@scenario(EVENTS, "test_list_rule_names_by_target")
def rules_of_a_target(case: Case) -> None:
    case.check("list_rule_names_by_target", "ListRuleNamesByTarget", **_shared_target(case, 3))


@scenario(EVENTS, "test_list_rule_names_by_target_no_matches")
def rules_of_no_target(case: Case) -> None:
    members = _shared_target(case, 1) | {"TargetArn": case.set_up("add_external", "sqs", "other")}
    case.check("list_rule_names_by_target_no_matches", "ListRuleNamesByTarget", **members)


@scenario(EVENTS, "test_list_rule_names_by_target_with_limit")
def pages_of_rules(case: Case) -> None:
    labels = ["first_page", "second_page", "third_page"]
    check_pages(case, labels, "ListRuleNamesByTarget", Limit=2, **_shared_target(case, 5))


def _shared_target(case: Case, rules: int) -> dict[str, object]:
    """Gives several rules one target, and returns the members of a request for their names."""
    bus, shared = chosen_bus(case), target(case)
    for name in (f"{RULE}{number}" for number in range(rules)):
        put_rule(case, name=name, EventBusName=bus)
        case.call("PutTargets", Rule=name, EventBusName=bus, Targets=[shared])
    return {"TargetArn": shared["Arn"], "EventBusName": bus}
