use fake_aws::{External, FakeAws};
use serde_json::{Value, json};

use crate::{ALIAS, assert_refused, grant, permitted, with_function};

fn subscription(topic: &str, attributes: &Value) -> Value {
    json!({"TopicArn": topic, "Protocol": "lambda", "Endpoint": ALIAS, "Attributes": attributes})
}

#[test]
fn a_function_takes_neither_a_fifo_topic_nor_raw_delivery() {
    let aws = FakeAws::in_process();
    let fifo = aws.add_external(External::Topic, "news.fifo");
    assert_refused(&aws, "Subscribe", subscription(&fifo, &json!({})), "Invalid protocol type");
    let topic = aws.add_external(External::Topic, "news");
    let raw = subscription(&topic, &json!({"RawMessageDelivery": "false"}));
    assert_refused(&aws, "Subscribe", raw, "does not support raw message delivery");
}

#[test]
fn attributes_change_in_one_order_and_each_clears_in_its_own_way() {
    let aws = FakeAws::in_process();
    let topic = aws.add_external(External::Topic, "news");
    let redrive = json!({"deadLetterTargetArn": aws.external_arn(External::Queue, "failed")});
    aws.console("Subscribe", subscription(&topic, &json!({"RedrivePolicy": redrive.to_string()})));
    let before = aws.subscriptions(&topic).remove(0);
    let set = |name: &str, value: Option<&str>| {
        let arn = &before["SubscriptionArn"];
        let input = json!({"SubscriptionArn": arn, "AttributeName": name, "AttributeValue": value});
        aws.try_console("SetSubscriptionAttributes", input).is_ok()
    };
    let nested = Some(r#"{"order": {"kind": ["new"]}}"#);
    assert!(!set("FilterPolicy", nested));
    assert!(set("FilterPolicyScope", Some("MessageBody")));
    assert!(set("FilterPolicy", nested));
    assert!(!set("FilterPolicyScope", Some("MessageAttributes")));
    assert!(!set("RedrivePolicy", Some("")));
    assert!(set("RedrivePolicy", None));
    assert!(set("FilterPolicy", Some("{}")));
    let after = &aws.subscriptions(&topic)[0];
    assert!(after["RedrivePolicy"].is_null() && after["FilterPolicyScope"].is_null());
}

#[test]
fn a_topic_that_is_made_again_has_no_subscriptions_though_they_can_be_read() {
    let aws = FakeAws::in_process();
    let topic = aws.add_external(External::Topic, "news");
    aws.console("Subscribe", subscription(&topic, &json!({})));
    let old = aws.subscriptions(&topic)[0]["SubscriptionArn"].clone();
    aws.delete_external(&topic);
    aws.add_external(External::Topic, "news");
    assert!(aws.subscriptions(&topic).is_empty() && aws.triggers_of("app").is_empty());
    aws.console("GetSubscriptionAttributes", json!({"SubscriptionArn": old}));
    aws.console("Subscribe", subscription(&topic, &json!({})));
    assert_ne!(aws.subscriptions(&topic)[0]["SubscriptionArn"], old);
}

#[test]
fn a_topic_in_another_opt_in_region_needs_the_regional_principal() {
    let aws = with_function();
    let milan = aws.in_region("eu-south-1");
    let topic = milan.in_account("444455556666").add_external(External::Topic, "news");
    assert_refused(&aws, "Subscribe", subscription(&topic, &json!({})), "parameter: TopicArn");
    milan.console("Subscribe", subscription(&topic, &json!({})));
    grant(&aws, ALIAS, "sns", json!({"SourceArn": topic}));
    assert_eq!(permitted(&aws), [false]);
    grant(&aws, ALIAS, "sns.eu-south-1", json!({"SourceArn": topic}));
    assert_eq!(permitted(&aws), [true]);
}
