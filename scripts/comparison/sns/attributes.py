"""A subscription's attributes."""

from __future__ import annotations

import json
import uuid

from ..case import Case, scenario
from ..recordings import SNS
from .steps import add_topic, arn, get, list_all, set_attribute, subscribe

_RAW = "RawMessageDelivery"
_REDRIVE = json.dumps({"deadLetterTargetArn": arn("sqs", "failed")})


@scenario(SNS, "test_subscribe_attributes")
def defaults(case: Case) -> None:
    get(case, "get-subscription-attributes", subscribe(case))


@scenario(SNS, "test_sqs_topic_subscription_confirmation")
def confirmed_at_once(case: Case) -> None:
    _compare_attributes_alone(case, "subscription-attrs", subscribe(case))


@scenario(SNS, "test_subscribe_sms_endpoint")
def of_a_phone(case: Case) -> None:
    phone = {"Protocol": "sms", "Endpoint": case.echoed("Endpoint")}
    get(case, "subscribe-sms-attrs", subscribe(case, "subscribe-sms-endpoint", **phone))


@scenario(SNS, "test_create_subscriptions_with_attributes")
def at_creation(case: Case) -> None:
    no_filter = {"FilterPolicyScope": "MessageBody", "FilterPolicy": ""}
    subscribe(case, "subscribe-wrong-attr", Attributes={_RAW: "wrongvalue", **no_filter})
    subscription = subscribe(case, "subscribe", Attributes={_RAW: "TrUe", **no_filter})
    get(case, "get-attrs", subscription)
    get(case, "get-attrs-nonexistent-sub", subscription[:-8] + "0" * 8)


@scenario(SNS, "test_creating_subscription_with_attributes")
def raw_at_creation(case: Case) -> None:
    get(case, "subscription-with-attributes", subscribe(case, Attributes={_RAW: "true"}))


@scenario(SNS, "test_delete_subscriptions_on_delete_topic")
def after_the_topic(case: Case) -> None:
    subscription = subscribe(case, Attributes={_RAW: "true"})
    case.set_up("delete_external", add_topic(case))
    get(case, "get-sub-after-topic-delete", subscription)


@scenario(SNS, "test_get_subscription_attributes_error_not_exists")
def missing(case: Case) -> None:
    get(case, "get-sub-attrs-nonexistent", arn("sns", f"missing:{uuid.uuid4()}"))


@scenario(
    SNS,
    "test_set_subscription_attributes",
    "test_attribute_raw_subscribe",
    "test_publish_sqs_from_sns",
    "test_publish_batch_messages_from_sns_to_sqs",
    "test_publish_batch_messages_from_fifo_topic_to_fifo_queue",
)
def raw_delivery(case: Case) -> None:
    is_fifo = "fifo" in case.recording.test
    subscription = _subscribe_fifo(case) if is_fifo else subscribe(case)
    set_attribute(case, subscription, _RAW, "true")
    for label in ("set-subscription-attributes", "subscription-attributes", "sub-attrs-raw-true"):
        get(case, label, subscription)
    set_attribute(case, subscription, _RAW, "false")
    get(case, "sub-attrs-raw-false", subscription)


@scenario(SNS, "test_subscribe_sqs_queue")
def filter_policy(case: Case) -> None:
    subscription = subscribe(case)
    set_attribute(case, subscription, "FilterPolicy", json.dumps(case.echoed("FilterPolicy")))
    get(case, "subscription-attributes", subscription)


@scenario(SNS, "test_redrive_policy_lambda_subscription")
def redrive_of_a_function(case: Case) -> None:
    subscription = subscribe(case, Protocol="lambda", Endpoint=arn("lambda", "function:subject"))
    set_attribute(case, subscription, "RedrivePolicy", _REDRIVE)
    get(case, "subscription-attributes", subscription)


@scenario(SNS, "test_subscription_after_failure_to_deliver")
def redrive_of_a_queue(case: Case) -> None:
    subscription = subscribe(case)
    get(case, "subscriptions-attrs", subscription)
    list_all(case, "subscriptions")
    set_attribute(case, subscription, "RedrivePolicy", _REDRIVE)
    get(case, "subscriptions-attrs-with-redrive", subscription)


@scenario(SNS, "test_validate_set_sub_attributes")
def refusals(case: Case) -> None:
    subscription = subscribe(case)
    for label, name, value in [
        ("fake-attribute", "Colour", "red"),
        ("raw-message-wrong-value", _RAW, "test-ValUe"),
        ("raw-message-empty-value", _RAW, ""),
        ("fake-arn-redrive-policy", "RedrivePolicy", '{"deadLetterTargetArn": "word"}'),
        ("invalid-json-redrive-policy", "RedrivePolicy", "{invalid}"),
        ("invalid-json-filter-policy", "FilterPolicy", "{invalid}"),
    ]:
        set_attribute(case, subscription, name, value, label)


@scenario(SNS, "test_validations_for_fifo")
def fifo(case: Case) -> None:
    subscribe(case, "not-fifo-topic", Endpoint=arn("sqs", "inbox.fifo"))
    standard = _subscribe_fifo(case, "inbox")
    _compare_attributes_alone(case, "not-fifo-queue", standard)
    set_attribute(case, standard, "RedrivePolicy", _REDRIVE)
    label = "regular-queue-for-dlq-of-fifo-topic"
    set_attribute(case, _subscribe_fifo(case), "RedrivePolicy", _REDRIVE, label)


@scenario(SNS, "test_subscribe_external_http_endpoint_content_type")
def delivery_policy(case: Case) -> None:
    reason = "An HTTP subscription with a DeliveryPolicy, which the fake does not have."
    case.leave(reason, "GetSubscriptionAttributes", "sub-attrs")


def _subscribe_fifo(case: Case, queue: str = "inbox.fifo") -> str:
    return subscribe(case, TopicArn=add_topic(case, "news.fifo"), Endpoint=arn("sqs", queue))


def _compare_attributes_alone(case: Case, label: str, subscription: str) -> None:
    """For a recording that has the attributes without the answer around them."""
    operation = "GetSubscriptionAttributes"
    case.compare(label, operation, case.call(operation, SubscriptionArn=subscription)["Attributes"])
