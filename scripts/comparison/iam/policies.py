"""A role's inline policies, its attached ones and its permissions boundary."""

from __future__ import annotations

from ..case import Case, scenario
from ..recordings import ROLES
from .steps import MISSING, add_policy, arn, create, document, leave, leave_listings

_INLINE = document(
    {"Effect": "Allow", "Action": "s3:ListBucket", "Resource": "arn:aws:s3:::example_bucket"}
)
_ATTACH, _DETACH, _LIST = "AttachRolePolicy", "DetachRolePolicy", "ListAttachedRolePolicies"
_PUT_BOUNDARY = "PutRolePermissionsBoundary"


@scenario(ROLES, "test_role_inline_policy_lifecycle")
def inline(case: Case) -> None:
    create(case)
    for number in (1, 2):
        case.call("PutRolePolicy", PolicyName=f"own-{number}", PolicyDocument=_INLINE)
        case.check(f"get-role-policy-{number}", "GetRolePolicy", PolicyName=f"own-{number}")
        case.check(f"list-role-policies-{number}", "ListRolePolicies")
    case.call("DeleteRolePolicy", PolicyName="own-1")
    case.check("list-role-policies-after-delete", "ListRolePolicies")
    case.check("get-deleted-policy-error", "GetRolePolicy", PolicyName="own-1")
    case.check("delete-nonexistent-policy-error", "DeleteRolePolicy", PolicyName="own-1")


@scenario(ROLES, "test_role_inline_policy_errors")
def inline_refusals(case: Case) -> None:
    create(case)
    of_no_role = {"RoleName": MISSING, "PolicyName": "own"}
    for verb in ("get", "delete"):
        operation = f"{verb.title()}RolePolicy"
        case.check(f"{verb}-nonexistent-policy-error", operation, PolicyName="non-existent-policy")
        case.check(f"{verb}-policy-nonexistent-role-error", operation, **of_no_role)
    label = "put-policy-nonexistent-role-error"
    case.check(label, "PutRolePolicy", PolicyDocument=_INLINE, **of_no_role)


@scenario(ROLES, "test_role_managed_policy_lifecycle")
def attached(case: Case) -> None:
    create(case)
    policy = add_policy(case)
    case.check("list-attached-policies-empty", _LIST)
    case.call(_ATTACH, PolicyArn=policy)
    case.check("list-attached-policies-1", _LIST)
    case.call(_DETACH, PolicyArn=policy)
    case.check("list-attached-policies-after-detach", _LIST)


@scenario(ROLES, "test_role_managed_policy_errors")
def attachment_refusals(case: Case) -> None:
    create(case)
    # A shorter name would break the least length of an ARN, which is another error.
    name = "a-name-as-long-as-an-arn"
    case.check("detach-not-attached-policy-error", _DETACH, PolicyArn=add_policy(case, name))
    case.check("non-existent-malformed-policy-arn", _ATTACH, PolicyArn="longpolicynamebutnoarn")
    case.check("existing-policy-name-provided", _ATTACH, PolicyArn=name)
    absent = arn("policy/nonexistent-policy")
    case.check("attach-nonexistent-policy-error", _ATTACH, PolicyArn=absent)
    leave(case, "DeletePolicy", "delete-attached-policy-error")


@scenario(ROLES, "test_attach_detach_aws_managed_policy_role")
def attached_from_aws(case: Case) -> None:
    create(case)
    policies = [add_policy(case, f"service-role/{name}", "aws") for name in ("First", "Second")]
    for policy in policies:
        case.call(_ATTACH, PolicyArn=policy)
    case.check("list-attached-2", _LIST)
    case.call(_DETACH, PolicyArn=policies[0])
    case.check("list-attached-after-detach", _LIST)
    case.check("detach-already-detached-error", _DETACH, PolicyArn=policies[0])
    absent = arn("policy/Nonexistent", "aws")
    case.check("detach-nonexistent-policy-error", _DETACH, PolicyArn=absent)


@scenario(ROLES, "test_role_permissions_boundary_lifecycle")
def boundary(case: Case) -> None:
    policy, description = add_policy(case), case.echoed("Description")
    create(case, "create-role-with-boundary", PermissionsBoundary=policy, Description=description)
    case.check("get-role-with-boundary", "GetRole")
    case.call("DeleteRolePermissionsBoundary")
    case.check("get-role-no-boundary", "GetRole")
    case.call(_PUT_BOUNDARY, PermissionsBoundary=policy)
    case.check("get-role-boundary-restored", "GetRole")
    leave_listings(case)


@scenario(ROLES, "test_role_permissions_boundary_errors")
def boundary_refusals(case: Case) -> None:
    create(case, "create-role")
    for what, policy in [
        ("invalid-boundary", arn("not_a_policy/invalid")),
        ("nonexistent-policy", arn("policy/nonexistent-policy")),
    ]:
        case.check(f"put-{what}-error", _PUT_BOUNDARY, PermissionsBoundary=policy)
        create(case, f"create-role-{what}-error", RoleName="other", PermissionsBoundary=policy)
    label = "put-boundary-nonexistent-role-error"
    case.check(label, _PUT_BOUNDARY, RoleName=MISSING, PermissionsBoundary=add_policy(case))
