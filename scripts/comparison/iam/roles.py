"""Creating, reading and deleting roles, and changing whom they trust."""

from __future__ import annotations

from ..case import Case, scenario
from ..recordings import ROLES
from .steps import ALSO_MISSING, add_policy, create, document, leave, leave_listings, trust


@scenario(ROLES, "test_role_errors")
def refusals(case: Case) -> None:
    case.check("get-role-error", "GetRole", RoleName=ALSO_MISSING)
    leave(case, "UpdateRole", "update-role-error")
    case.check("delete-role-error", "DeleteRole", RoleName=ALSO_MISSING)
    create(case, "create-role-for-duplicate-test")
    create(case, "create-role-already-exists-error")


@scenario(ROLES, "test_create_role_defaults")
def defaults(case: Case) -> None:
    create(case, "create-role-response")
    case.check("get-role-response", "GetRole")


@scenario(ROLES, "test_create_describe_role")
def with_a_path(case: Case) -> None:
    create(case, "create-role-result", Path="/team/")
    case.check("get-role-result", "GetRole")
    leave_listings(case)


@scenario(ROLES, "test_list_roles_path_prefix")
def with_and_without_a_path(case: Case) -> None:
    create(case, "create-role-without-path")
    create(case, "create-role-with-path", RoleName="other", Path="/team/")
    leave_listings(case)


@scenario(ROLES, "test_list_roles_pagination")
def several(case: Case) -> None:
    for number in range(5):
        # CreateRole's answer leaves out the description that every other role has.
        described = {} if number % 2 else {"Description": f"Role {number}"}
        create(case, f"create-role-{number}", RoleName=f"r{number}", Path="/team/", **described)
    leave_listings(case)


@scenario(ROLES, "test_update_role")
def described(case: Case) -> None:
    create(case, Description=case.echoed("Description", "get-role-initial"))
    case.check("get-role-initial", "GetRole")
    leave(case, "UpdateRole", "update-role-response", "update-role-defaults-response")
    leave(case, "UpdateRoleDescription", "update-role-description-response")
    reason = "It shows the effect of UpdateRole, which neither the operator calls nor the fake has."
    later = [label for label in case.recording.entries if label.startswith("get-role-after")]
    case.leave(reason, "GetRole", *later)


@scenario(ROLES, "test_update_assume_role_policy")
def trust_is_changed(case: Case) -> None:
    in_lists = trust(Action=["sts:AssumeRole"], Principal={"Service": ["ec2.amazonaws.com"]})
    create(case, "created_role", AssumeRolePolicyDocument=in_lists)
    case.check("updated_policy", "UpdateAssumeRolePolicy", PolicyDocument=trust())


@scenario(ROLES, "test_update_assume_role_policy_errors")
def trust_is_refused(case: Case) -> None:
    create(case)
    for label, sent in [
        ("invalid-json-error", "no JSON"),
        ("invalid-action-error", trust(Action="s3:GetObject")),
        ("resource-field-error", trust(Resource="*")),
    ]:
        case.check(label, "UpdateAssumeRolePolicy", PolicyDocument=sent)


@scenario(ROLES, "test_delete_role_with_attached_policy")
def deleted_with_an_attached_policy(case: Case) -> None:
    create(case, "create-role")
    policy = add_policy(case)
    case.call("AttachRolePolicy", PolicyArn=policy)
    case.check("delete-role-with-policy-error", "DeleteRole")
    case.call("DetachRolePolicy", PolicyArn=policy)
    _delete(case)


@scenario(ROLES, "test_delete_role_with_inline_policy")
def deleted_with_an_inline_policy(case: Case) -> None:
    create(case, "create-role")
    policy = document({"Effect": "Allow", "Action": "s3:*", "Resource": "*"})
    case.call("PutRolePolicy", PolicyName="own", PolicyDocument=policy)
    case.check("delete-role-with-inline-policy-error", "DeleteRole")
    case.call("DeleteRolePolicy", PolicyName="own")
    _delete(case)


@scenario(ROLES, "test_delete_role_with_instance_profile")
def deleted_in_an_instance_profile(case: Case) -> None:
    role = create(case, "create-role")["Role"]["Arn"]
    leave(case, "CreateInstanceProfile", "create-instance-profile")
    case.set_up("add_to_instance_profile", role)
    case.check("delete-role-with-instance-profile-error", "DeleteRole")
    case.set_up("remove_from_instance_profile", role)
    _delete(case)


def _delete(case: Case) -> None:
    case.call("DeleteRole")
    case.check("get-role-after-deletion-error", "GetRole")
