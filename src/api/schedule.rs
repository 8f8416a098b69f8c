//! `schedules`: schedules of EventBridge Scheduler, named and shaped as in its API.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::delivery::{DeadLetterQueue, RetryPolicy};
use super::rules::{choices, entry_name, event_bridge_name, free_text, rule, schedule_expression};

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Schedule {
    /// Names this entry in status and ignoreChanges.
    #[schemars(transform = entry_name())]
    pub name: String,
    /// The schedule's name in AWS. Default: lfn-, the function's name, this entry's, and a hash.
    #[schemars(transform = event_bridge_name())]
    pub schedule_name: Option<String>,
    /// A schedule group that exists. Default: default.
    #[schemars(transform = event_bridge_name())]
    pub group_name: Option<String>,
    #[serde(flatten)]
    pub settings: ScheduleSettings,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScheduleSettings {
    /// When it runs, such as cron(0 3 * * ? *), rate(5 minutes) or at(2030-01-31T12:00:00).
    #[schemars(transform = schedule_expression())]
    pub schedule_expression: String,
    /// The time zone of the expression, such as Europe/Oslo. Default: UTC.
    #[schemars(length(min = 1, max = 50))]
    pub schedule_expression_timezone: Option<String>,
    /// It does not run before this time.
    pub start_date: Option<Time>,
    /// It does not run after this time.
    pub end_date: Option<Time>,
    /// Lets Scheduler run it somewhat late. Default: OFF.
    pub flexible_time_window: Option<FlexibleTimeWindow>,
    /// Default: true.
    pub enabled: Option<bool>,
    /// A description of the schedule. The operator's mark is put after it.
    #[schemars(length(max = 480))]
    pub description: Option<String>,
    /// The event that the function gets, as JSON text.
    #[schemars(length(max = 8192))]
    pub input: Option<String>,
    /// The role that Scheduler invokes the function as. Default: a managed role that may do nothing
    /// else.
    #[schemars(transform = free_text(
        600,
        "arn:aws[a-z-]*:iam::[0-9]{12}:role/[!-~]+",
        "the ARN of an IAM role, such as arn:aws:iam::111122223333:role/my-role",
    ))]
    pub role_arn: Option<String>,
    /// How an invocation that Lambda refuses is tried again.
    #[serde(default)]
    pub retry_policy: RetryPolicy,
    /// Where the event goes after the last try.
    pub dead_letter_config: Option<DeadLetterQueue>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule(
    "has(self.maximumWindowInMinutes) == (self.mode == 'FLEXIBLE')",
    "write maximumWindowInMinutes with mode: FLEXIBLE, and only with it",
))]
pub struct FlexibleTimeWindow {
    /// FLEXIBLE, or "OFF" in quotes.
    #[schemars(transform = choices(&["OFF", "FLEXIBLE"]))]
    pub mode: String,
    /// How late it may run.
    #[schemars(range(min = 1, max = 1440))]
    pub maximum_window_in_minutes: Option<i32>,
}
