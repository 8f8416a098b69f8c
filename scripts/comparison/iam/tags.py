"""A role's tags."""

from __future__ import annotations

from ..case import Case, scenario
from ..recordings import ROLES
from .steps import ALSO_MISSING, create, leave_listings


@scenario(ROLES, "test_role_with_tags")
def at_creation(case: Case) -> None:
    create(case, "create-role-response", Path="/role-with-tags/", Tags=_tags({"test": "value"}))
    case.check("get-role-response", "GetRole")
    leave_listings(case)
    create(case, "create-role-empty-tag-value", RoleName="other", Tags=_tags({"emptykey": ""}))
    case.check("list-role-tags-empty-value", "ListRoleTags", RoleName="other")


@scenario(ROLES, "test_role_tag_operations")
def changes(case: Case) -> None:
    def tag(label: str, **values: str) -> None:
        case.call("TagRole", Tags=_tags(values))
        case.check(label, "ListRoleTags")

    def untag(label: str, key: str) -> None:
        case.call("UntagRole", TagKeys=[key])
        case.check(label, "ListRoleTags")

    create(case)
    case.check("get-role-no-tags", "GetRole")
    tag("list-role-tags", somekey="somevalue", someotherkey="someothervalue")
    case.check("get-role-with-tags", "GetRole")
    tag("list-role-tags-after-update", somekey="updatedvalue")
    tag("list-role-tags-empty-value", somekey="")
    untag("list-role-tags-after-untag", "somekey")
    untag("list-role-tags-empty", "someotherkey")
    tag("list-role-tags-before-casing-update", somekey="somevalue")
    tag("list-role-tags-after-casing-update", Somekey="updatedvalue")


@scenario(ROLES, "test_role_tag_errors")
def refusals(case: Case) -> None:
    one, too_many = _tags({"key": "value"}), {f"key{number}": "" for number in range(51)}
    case.check("tag-nonexistent-role-error", "TagRole", RoleName=ALSO_MISSING, Tags=one)
    case.check("untag-nonexistent-role-error", "UntagRole", RoleName=ALSO_MISSING, TagKeys=["key"])
    case.check("list-tags-nonexistent-role-error", "ListRoleTags", RoleName=ALSO_MISSING)
    create(case, "create-role")
    for what, tags in [
        ("too-many-tags", _tags(too_many)),
        ("duplicate-tags", one + one),
        ("duplicate-tags-different-case", one + _tags({"KEY": "value"})),
        ("tag-key-too-long", _tags({"k" * 129: "value"})),
        ("tag-value-too-long", _tags({"key": "v" * 257})),
        ("tag-invalid-char", _tags({"key!": "value"})),
    ]:
        create(case, f"create-role-{what}", RoleName="other", Tags=tags)
        case.check(f"tag-role-{what}", "TagRole", Tags=tags)
    for what, keys in [
        ("too-many-keys", list(too_many)),
        ("key-too-long", ["k" * 129]),
        ("invalid-char", ["key!"]),
    ]:
        case.check(f"untag-role-{what}", "UntagRole", TagKeys=keys)


def _tags(values: dict[str, str]) -> list[dict[str, str]]:
    return [{"Key": key, "Value": value} for key, value in values.items()]
