"""Subscribing, listing and unsubscribing."""

from __future__ import annotations

from ..case import Case, scenario
from ..recordings import SNS
from .steps import add_topic, arn, get, list_all, set_attribute, subscribe

_HTTP = {"Protocol": "http", "Endpoint": "http://example.com/"}
_QUEUE_URL = {"Endpoint": "https://sqs.example.com/111111111111/inbox"}
_MISSING = {"TopicArn": arn("sns", "missing")}
_ELSEWHERE = {"TopicArn": arn("sns", "news", "ap-southeast-1")}


def _sms(number: str) -> dict[str, object]:
    return {"Protocol": "sms", "Endpoint": number}


_BAD_NUMBERS = ("+15--551234567", "NAA+15551234567", "+15551234567.", "/+15551234567")

# The tests that record only answers to Subscribe: by label, how each call differs from the usual.
_CALLS: dict[str, dict[str, dict[str, object]]] = {
    "test_subscribe_with_invalid_protocol": {"exception": {"Protocol": "test-protocol"}},
    "test_subscribe_with_invalid_topic": {
        "invalid-subscribe-arn-1": {"TopicArn": "word"},
        "invalid-subscribe-arn-2": {"TopicArn": "arn:aws:sns:us-east-1:word"},
        "non-existent-topic": {**_MISSING},
    },
    "test_subscribe_unknown_topic": {"subscribe-unknown-topic": {**_MISSING}},
    "test_subscribe_unknown_sqs_queue": {
        "subscribe-unknown-sqs": {},
        "subscribe-unknown-sqs-invalid_arn": {"Endpoint": "unknown"},
    },
    "test_subscribe_sqs_queue_url": {"subscribe-sqs-via-url-error": {**_QUEUE_URL}},
    "test_subscribe_to_sqs_with_queue_url": {"sub-queue-url": {**_QUEUE_URL}},
    "test_subscribe_sms": {"subscribe-sms-1": _sms("+1234567890")},
    "test_subscribe_sms_obscure_phone_number": {"subscribe-sms-2": _sms("+12/34-567.890")},
    "test_subscribe_bad_sms": {"subscribe-bad-sms": _sms("invalid-number")},
    "test_subscribe_invalid_sms": {f"subscribe-bad-sms-{it}": _sms(it) for it in _BAD_NUMBERS},
    "test_publish_wrong_phone_format": {"wrong-endpoint": _sms("NAA+15551234567")},
    "test_creating_subscription": {"create-subscription": {**_HTTP}},
    "test_http_subscription_response": {
        "subscription": {**_HTTP},
        "subscription-with-arn": {**_HTTP, "ReturnSubscriptionArn": True},
    },
    "test_subscribe_invalid_filter_policy": {
        "subscribe-invalid-filter-policy": {"Attributes": {"FilterPolicy": "invalid-json"}},
    },
    "test_cross_region_delivery_sqs": {
        "subscribe-cross-region": {**_ELSEWHERE},
        "subscribe-same-region": {"Endpoint": arn("sqs", "inbox", "ap-southeast-1")},
    },
}


@scenario(SNS, *_CALLS)
def single_calls(case: Case) -> None:
    for label, members in _CALLS[case.recording.test.rpartition("::")[2]].items():
        subscribe(case, label, **members)


@scenario(SNS, "test_cross_region_access")
def topic_in_another_region(case: Case) -> None:
    subscribe(case, "cross-region-subscribe", **_ELSEWHERE)
    case.check("list-subs", "ListSubscriptionsByTopic", **_ELSEWHERE)


@scenario(SNS, "test_double_subscription")
def twice(case: Case) -> None:
    topic = add_topic(case, case.echoed("SubscriptionArn").split(":")[-3])
    for which in ("first", "second"):
        subscribe(case, f"double-subscription-{which}", TopicArn=topic)


@scenario(SNS, "test_subscribe_idempotency")
def again_with_attributes(case: Case) -> None:
    raw, scope = {"RawMessageDelivery": "true"}, {"FilterPolicyScope": "MessageAttributes"}
    subscription = subscribe(case, "subscribe", Attributes={"RawMessageDelivery": "True"})
    get(case, "get-sub-attrs", subscription)
    subscribe(case, "subscribe-idempotent-no-attributes")
    for what, attributes in [
        ("exact-same-raw", raw),
        ("idempotent", raw | scope),
        ("idempotent-empty-attributes", {}),
        ("missing-attributes", scope),
        ("diff-attributes", {"RawMessageDelivery": "false", "FilterPolicyScope": "MessageBody"}),
    ]:
        subscribe(case, f"subscribe-{what}", Attributes=attributes)


@scenario(SNS, "test_not_found_error_on_set_subscription_attributes")
def lifecycle(case: Case) -> None:
    subscription = subscribe(case, "sub")
    get(case, "sub-attrs", subscription)
    list_all(case, "subscriptions-for-topic-before-unsub")
    case.call("Unsubscribe", SubscriptionArn=subscription)
    set_attribute(case, subscription, "RawMessageDelivery", "true", "sub-not-found")
    list_all(case, "subscriptions-for-topic-after-unsub")


@scenario(SNS, "test_getting_subscriptions_by_topic")
def listing(case: Case) -> None:
    subscribe(case)
    list_all(case, "list-subscriptions-by-topic")


@scenario(SNS, "test_delete_platform_endpoint_with_subscription")
def listing_of_a_device(case: Case) -> None:
    subscribe(case, Protocol="application", Endpoint=arn("sns", "endpoint/ADM/app/device"))
    list_all(case, "list-subscriptions-pre-delete")
    list_all(case, "list-subscriptions-post-delete")


@scenario(SNS, "test_list_subscriptions_by_topic_pagination")
def pages(case: Case) -> None:
    for number in range(101):
        subscribe(case, Protocol="sms", Endpoint=f"+1234567{number}")
    topic, operation = add_topic(case), "ListSubscriptionsByTopic"
    token = case.call(operation, TopicArn=topic)["NextToken"]
    case.check("list-sub-per-topic-page-2", operation, TopicArn=topic, NextToken=token)


@scenario(SNS, "test_unsubscribe_idempotency", "test_unsubscribe_from_non_existing_subscription")
def unsubscribing_again(case: Case) -> None:
    subscription = subscribe(case)
    for label in ("unsubscribe-1", "unsubscribe-2", "empty-unsubscribe"):
        case.check(label, "Unsubscribe", SubscriptionArn=subscription)


@scenario(SNS, "test_unsubscribe_wrong_arn_format")
def malformed_arns(case: Case) -> None:
    arns = ("word", "arn:aws:sns:us-east-1:word", arn("sns", "word", "us-east-1"))
    for number, given in enumerate(arns, 1):
        case.check(f"invalid-unsubscribe-arn-{number}", "Unsubscribe", SubscriptionArn=given)
    case.check("invalid-unsubscribe-arn-4", "Unsubscribe")


@scenario(SNS, "test_unsubscribe_from_deleted_topic")
def unsubscribing_while_pending(case: Case) -> None:
    pending = subscribe(case, **_HTTP)
    case.set_up("delete_external", add_topic(case))
    case.check("unsubscribe-deleted-topic", "Unsubscribe", SubscriptionArn=pending)
