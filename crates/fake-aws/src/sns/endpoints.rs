//! What can be subscribed to a topic. An endpoint need not exist.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::invalid;
use crate::{
    arn::Arn,
    constraint::whole,
    wire::{Error, Result, listed, text},
};

static PHONE_NUMBER: LazyLock<Regex> = LazyLock::new(|| whole(r"\+?\d+([./-]\d+)*"));

/// The fake has no ConfirmSubscription, so such a subscription stays pending.
pub fn needs_confirmation(protocol: &str) -> bool {
    listed("http https email email-json", protocol)
}

/// Checks the body of a Subscribe.
pub fn check(body: &Value) -> Result<()> {
    let (protocol, endpoint) = (text(&body["Protocol"]), text(&body["Endpoint"]));
    let is_fifo_topic = Arn::parse(text(&body["TopicArn"])).is_some_and(|arn| arn.is_fifo());
    if !needs_confirmation(protocol) && !listed("lambda sqs sms application firehose", protocol) {
        let what = format!("Amazon SNS does not support this protocol string: {protocol}");
        return Err(invalid(&what));
    }
    match (protocol, Arn::of(protocol, endpoint)) {
        ("sqs", None) => Err(invalid("SQS endpoint ARN")),
        ("sqs", Some(queue)) if queue.is_fifo() && !is_fifo_topic => Err(invalid(
            "Invalid parameter: Endpoint Reason: FIFO SQS Queues can not be subscribed to \
             standard SNS topics",
        )),
        ("sqs", _) => Ok(()),
        _ if is_fifo_topic => Err(invalid(&format!("Invalid protocol type: {protocol}"))),
        ("lambda", None) => Err(invalid("Lambda endpoint ARN")),
        ("sms", _) if !PHONE_NUMBER.is_match(endpoint) => {
            Err(Error::new(400, "InvalidParameter", format!("Invalid SMS endpoint: {endpoint}")))
        }
        _ if endpoint.is_empty() => Err(invalid("Endpoint")),
        _ => Ok(()),
    }
}
