//! `eventRules`: rules of EventBridge, each with the function as its one target.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::delivery::{DeadLetterQueue, RetryPolicy};
use super::rules::{
    any_object, entry_name, event_bridge_name, free_text, one_of, rule, schedule_expression,
};

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(
    transform = one_of(&["eventPattern", "scheduleExpression"]),
    transform = rule(
        "[has(self.input), has(self.inputPath), has(self.inputTransformer)]\
         .filter(x, x).size() < 2",
        "write only one of input, inputPath and inputTransformer",
    ),
)]
pub struct EventRule {
    /// Names this entry in status and ignoreChanges.
    #[schemars(transform = entry_name())]
    pub name: String,
    /// The rule's name in AWS. Default: lfn-, the function's name, this entry's, and a hash.
    #[schemars(transform = event_bridge_name())]
    pub rule_name: Option<String>,
    /// The name or ARN of a bus in the function's account and region. Default: default.
    #[schemars(transform = free_text(400, "[A-Za-z0-9:/._-]+", "the name or the ARN of a bus"))]
    pub event_bus_name: Option<String>,
    #[serde(flatten)]
    pub settings: RuleSettings,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct RuleSettings {
    /// The events to take, as an object such as {source: [shop.billing]}.
    #[schemars(schema_with = "any_object")]
    pub event_pattern: Option<Value>,
    /// In place of a pattern, a cron or rate expression in UTC. It needs the default bus.
    #[schemars(transform = schedule_expression())]
    pub schedule_expression: Option<String>,
    /// Default: true.
    pub enabled: Option<bool>,
    /// A description of the rule. The operator's mark is put after it.
    #[schemars(length(max = 480))]
    pub description: Option<String>,
    /// JSON text that the function gets in place of the event.
    #[schemars(length(max = 8192))]
    pub input: Option<String>,
    /// The part of the event that the function gets, such as $.detail.
    #[schemars(length(max = 256))]
    pub input_path: Option<String>,
    /// Makes what the function gets from parts of the event.
    pub input_transformer: Option<InputTransformer>,
    /// How an invocation that Lambda refuses is tried again.
    pub retry_policy: RetryPolicy,
    /// Where the event goes after the last try.
    pub dead_letter_config: Option<DeadLetterQueue>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InputTransformer {
    /// Names for parts of the event, such as {id: $.detail.id}.
    #[serde(default)]
    #[schemars(extend("maxProperties" = 100))]
    pub input_paths_map: BTreeMap<String, String>,
    /// The text that the function gets, with those names in angle brackets.
    #[schemars(length(min = 1, max = 8192))]
    pub input_template: String,
}
