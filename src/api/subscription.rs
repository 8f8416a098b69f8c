//! `snsSubscriptions`: subscriptions of the function to topics.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::rules::{any_object, choices, entry_name, free_text, queue_arn, rule};

pub const TOPIC_ARN: &str = "arn:aws[a-z-]*:sns:[a-z0-9-]+:[0-9]{12}:[A-Za-z0-9_-]+";
pub const TOPIC_ARN_IN_WORDS: &str = "the ARN of a standard topic, such as \
                                      arn:aws:sns:eu-west-1:111122223333:news; a FIFO topic \
                                      reaches Lambda only through a queue in eventSources";

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule(
    "!has(self.filterPolicyScope) || has(self.filterPolicy)",
    "filterPolicyScope says what filterPolicy is about: add that, or remove it",
))]
pub struct Subscription {
    /// Names this entry in status and ignoreChanges; AWS does not see it.
    #[schemars(transform = entry_name())]
    pub name: String,
    /// A topic in any region or account.
    #[schemars(transform = free_text(340, TOPIC_ARN, TOPIC_ARN_IN_WORDS))]
    pub topic_arn: String,
    #[serde(flatten)]
    pub settings: SubscriptionSettings,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct SubscriptionSettings {
    /// The messages to take, as an object such as {kind: [order]}. Default: all.
    #[schemars(schema_with = "any_object")]
    pub filter_policy: Option<Value>,
    /// What the filter looks at. Default: MessageAttributes.
    #[schemars(transform = choices(&["MessageAttributes", "MessageBody"]))]
    pub filter_policy_scope: Option<String>,
    /// Where a message goes that SNS cannot hand to Lambda.
    pub redrive_policy: Option<RedrivePolicy>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RedrivePolicy {
    /// A standard SQS queue in the topic's region.
    #[schemars(transform = queue_arn())]
    pub dead_letter_target_arn: String,
}
