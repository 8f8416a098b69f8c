"""Which entries are a service's answers, and which operations the operator calls."""

from __future__ import annotations

import json
import re
from functools import cache

import botocore.session

from testbed import ROOT

from .recordings import EVENTS, S3_TO_SQS, SNS, Recording

# The operation of an answer that no scenario names. It counts as one that the operator calls.
UNKNOWN = "(unknown)"
# The operation of an answer to a call that neither the operator makes nor the fake has.
OTHER = "(other)"

# Of these services, every operation that the fake has counts as one that the operator calls.
_TRIGGERS = ("events", "sns", "s3")
# By file, the tests that are about calls which the fake does not have. What a scenario does not
# name of such a test is an answer to one of those calls.
_ABOUT_OTHERS = {
    EVENTS: r"TestEvents::|TestEventBus::|test_disable_re_enable_rule",
    SNS: r"TestSNS(Topic|Publish|Platform|SMS|Multi|Subscription(SQS|Http|Lambda))"
    r"|confirm_subscription|opted_out",
    S3_TO_SQS: "test_object_created_put_versioned",
}

_POLICIES = ("iam/policy.json", "iam/managed-roles.json")
# Actions of the policies that are not named after a call of the operator's.
_RENAMED = {"InvokeFunction": "Invoke"}
_ONLY_CHECKED_BY_AWS = {"GetCodeSigningConfig"}


def is_called(service: str, operation: str) -> bool:
    if service in _TRIGGERS:
        return operation != OTHER
    return operation == UNKNOWN or operation in _called(service)


def is_about_others(recording: Recording) -> bool:
    pattern = _ABOUT_OTHERS.get(recording.file)
    return bool(pattern and re.search(pattern, recording.test))


def is_answer(service: str, entry: object) -> bool:
    """Whether an entry is an error, or has only members of one of the service's outputs."""
    if not isinstance(entry, dict) or not entry:
        return False
    if "Error" in entry or isinstance(entry.get("Code"), str):
        return True
    members = entry.keys() - {"ResponseMetadata"}
    return any(members <= output for output in _outputs(service))


@cache
def _called(service: str) -> set[str]:
    policies = [json.loads((ROOT / name).read_text()) for name in _POLICIES]
    statements = [statement for policy in policies for statement in policy["Statement"]]
    actions = [action for statement in statements for action in statement["Action"]]
    names = {action.split(":")[1] for action in actions if action.startswith(f"{service}:")}
    return {_RENAMED.get(name, name) for name in names - _ONLY_CHECKED_BY_AWS}


@cache
def _outputs(service: str) -> list[set[str]]:
    model = botocore.session.get_session().get_service_model(service)
    shapes = (model.operation_model(name).output_shape for name in model.operation_names)
    return [set(shape.members) for shape in shapes if shape]
