//! Retries and destinations of asynchronous invocations.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rules::{free_text, rule};

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[schemars(transform = rule(
    "has(self.maximumRetryAttempts) || has(self.maximumEventAgeInSeconds) \
     || (has(self.destinationConfig) && (has(self.destinationConfig.onSuccess) \
     || has(self.destinationConfig.onFailure)))",
    "write at least one setting, or leave eventInvokeConfig out",
))]
pub struct EventInvokeConfig {
    /// Default: 2.
    #[schemars(range(min = 0, max = 2))]
    pub maximum_retry_attempts: Option<i32>,
    /// Default: 21600.
    #[schemars(range(min = 60, max = 21600))]
    pub maximum_event_age_in_seconds: Option<i32>,
    /// Where records of invocations go.
    pub destination_config: Destinations,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Destinations {
    /// For invocations that succeeded.
    pub on_success: Option<Destination>,
    /// For invocations that failed for the last time.
    pub on_failure: Option<Destination>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub struct Destination {
    /// An ARN; for a Kafka source also kafka:// and a topic.
    #[schemars(transform = free_text(
        350,
        "(arn:|kafka://).+",
        "an ARN, or for a Kafka source kafka:// and a topic",
    ))]
    pub destination: String,
}
