"""The steps that many scenarios share."""

from __future__ import annotations

from testbed.environment import REGION

from ..case import Case
from ..fake import ACCOUNT


def arn(service: str, resource: str, region: str = REGION) -> str:
    return f"arn:aws:{service}:{region}:{ACCOUNT}:{resource}"


def add_topic(case: Case, name: str = "news") -> str:
    return case.set_up("add_external", "sns", name)


def subscribe(case: Case, label: str | None = None, **members: object) -> str:
    """Subscribes a queue to the usual topic, unless `members` differ. Returns the ARN, or ""."""
    usual = {"TopicArn": add_topic(case), "Protocol": "sqs", "Endpoint": arn("sqs", "inbox")}
    return str(case.check(label, "Subscribe", **{**usual, **members}).get("SubscriptionArn", ""))


def get(case: Case, label: str, subscription: str) -> None:
    case.check(label, "GetSubscriptionAttributes", SubscriptionArn=subscription)


def set_attribute(
    case: Case, subscription: str, name: str, value: str, label: str | None = None
) -> None:
    members = {"SubscriptionArn": subscription, "AttributeName": name, "AttributeValue": value}
    case.check(label, "SetSubscriptionAttributes", **members)


def list_all(case: Case, label: str) -> None:
    case.check(label, "ListSubscriptionsByTopic", TopicArn=add_topic(case))
