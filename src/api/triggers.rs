//! *Triggers* are the ways in which a function or an alias is invoked.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::event_rule::EventRule;
use super::invoke_config::EventInvokeConfig;
use super::mapping::EventSource;
use super::notification::Notification;
use super::permission::Permission;
use super::route::Route;
use super::rules::keyed_by;
use super::schedule::Schedule;
use super::subscription::Subscription;
use super::url::Url;

/// The unqualified function and each alias can have the same attachments.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Triggers {
    /// An HTTPS endpoint.
    pub url: Option<Url>,
    /// Who may invoke. Statements that this object never declared are left alone.
    #[schemars(length(max = 64))]
    pub permissions: Vec<Permission>,
    /// Queues and streams that Lambda polls.
    #[schemars(length(max = 32), transform = keyed_by("name"))]
    pub event_sources: Vec<EventSource>,
    /// Schedules of EventBridge Scheduler.
    #[schemars(length(max = 32), transform = keyed_by("name"))]
    pub schedules: Vec<Schedule>,
    /// Rules of EventBridge, for events on a bus or for a schedule in UTC.
    #[schemars(length(max = 32), transform = keyed_by("name"))]
    pub event_rules: Vec<EventRule>,
    /// Subscriptions to SNS topics.
    #[schemars(length(max = 32), transform = keyed_by("name"))]
    pub sns_subscriptions: Vec<Subscription>,
    /// Notifications of S3 buckets. A bucket's other notifications are left alone.
    #[schemars(length(max = 32), transform = keyed_by("name"))]
    pub s3_notifications: Vec<Notification>,
    /// Routes of HTTP APIs.
    #[schemars(length(max = 100), transform = keyed_by("name"))]
    pub http_routes: Vec<Route>,
    /// Retries and destinations of asynchronous invocations.
    pub event_invoke_config: Option<EventInvokeConfig>,
}

impl Triggers {
    /// Returns how many of them are in other services than Lambda.
    pub fn count_in_other_services(&self) -> usize {
        self.schedules.len()
            + self.event_rules.len()
            + self.sns_subscriptions.len()
            + self.s3_notifications.len()
            + self.http_routes.len()
    }
}
