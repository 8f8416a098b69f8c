//! What schedules and event rules have in common: what becomes of an event that Lambda refuses.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rules::queue_arn;

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct RetryPolicy {
    /// For how long an event is tried. Default: 86400.
    #[schemars(range(min = 60, max = 86400))]
    pub maximum_event_age_in_seconds: Option<i32>,
    /// How often it is tried again. Default: 185.
    #[schemars(range(min = 0, max = 185))]
    pub maximum_retry_attempts: Option<i32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub struct DeadLetterQueue {
    /// A standard SQS queue in the function's region.
    #[schemars(transform = queue_arn())]
    pub arn: String,
}
