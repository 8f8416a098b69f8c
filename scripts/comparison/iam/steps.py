"""The steps that many scenarios share."""

from __future__ import annotations

import json

from ..case import Answer, Case
from ..fake import ACCOUNT

# The names of roles that do not exist, as the recorded messages spell them.
MISSING = "nonexistent-role"
ALSO_MISSING = "test-nonexistent-role"


def arn(resource: str, account: str = ACCOUNT) -> str:
    return f"arn:aws:iam::{account}:{resource}"


def document(statements: object) -> str:
    return json.dumps({"Version": "2012-10-17", "Statement": statements})


def trust(**elements: object) -> str:
    """Lets EC2 in, as LocalStack's tests do, unless `elements` replace a part of that."""
    principal = {"Service": "ec2.amazonaws.com"}
    statement = {"Effect": "Allow", "Principal": principal, "Action": "sts:AssumeRole"}
    return document([{**statement, **elements}])


def create(case: Case, label: str | None = None, **members: object) -> Answer:
    return case.check(label, "CreateRole", **{"AssumeRolePolicyDocument": trust(), **members})


def add_policy(case: Case, name: str = "managed", account: str = ACCOUNT) -> str:
    """Returns the ARN of a new managed policy, which LocalStack's tests get from CreatePolicy."""
    leave(case, "CreatePolicy", "create-policy")
    return case.set_up("add_policy", account, name)


def leave(case: Case, operation: str, *labels: str) -> None:
    reason = "A call of IAM's that neither the operator makes nor the fake has, such as ListRoles."
    case.leave(reason, operation, *labels)


def leave_listings(case: Case) -> None:
    starts = ("list-roles-", "list-role-response")
    leave(case, "ListRoles", *(it for it in case.recording.entries if it.startswith(starts)))
