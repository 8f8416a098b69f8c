//! `aliases[].rollout`, and the state that carries a rollout across reconciles and restarts.
//!
//! A *rollout* moves an alias to a new version in steps, each with a share of the traffic. Its
//! state is a [`RolloutNote`] in the inventory. A *request* is a new value of the annotation that
//! promotes, aborts or retries it, or that rolls a release back.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{MicroTime, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rules::{choices, duration, json_text, rule, text};

// Each of these annotations is acted on once for each new value.
pub const PROMOTE: &str = "lambda-operator.dev/promote";
pub const ABORT: &str = "lambda-operator.dev/abort";
pub const RETRY: &str = "lambda-operator.dev/retry";
pub const ROLLBACK: &str = "lambda-operator.dev/rollback";

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[schemars(transform = rule(
    "!has(self.analysis) || (has(self.steps) && size(self.steps) > 0)",
    "analysis judges a version on its share of the traffic: add steps, such as \
     [{percent: 10, pause: 5m}]",
))]
pub struct Rollout {
    /// An invocation that a new version must pass before it gets any traffic.
    pub smoke_test: Option<SmokeTest>,
    /// The shares of traffic that a new version gets, before it gets all.
    #[schemars(length(max = 20))]
    pub steps: Vec<RolloutStep>,
    /// Names of CloudWatch alarms, metric or composite. One in ALARM puts all traffic back.
    #[schemars(length(max = 100), inner(length(min = 1, max = 255)))]
    pub alarms: Vec<String>,
    /// Immediate lets a version that differs only in its variables skip steps and alarms.
    /// Default: Rollout.
    #[schemars(transform = choices(&["Rollout", "Immediate"]))]
    pub on_env_change: Option<String>,
    /// Judges the new version by Lambda's own metrics, against the stable one. {} is enough.
    pub analysis: Option<Analysis>,
    /// How many of the releases that the alias served in full before the present one get all
    /// traffic at once if the spec goes back to them. Default: 3, or 0 if a step has no pause.
    #[schemars(transform = rule(
        "self >= 0 && self <= 10",
        "must be a number of releases from 0 to 10, such as 3; with 0 a revert takes the steps",
    ))]
    pub rollback_window: Option<i32>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Analysis {
    /// By how many percentage points the new version's share of errors may exceed the stable
    /// one's. Default: 1.
    #[schemars(transform = rule(
        "self >= 0.0 && self <= 100.0",
        "must be percentage points from 0 to 100, such as 1 or 0.5",
    ))]
    pub max_error_percent: Option<f64>,
    /// Fewer errors than this never roll a version back. Default: 3.
    #[schemars(transform = rule("self >= 1", "must be a count of 1 or more, such as 3"))]
    pub min_errors: Option<i32>,
    /// The longest that the 99th percentile of the new version's duration may be. Default: any.
    #[schemars(transform = text(
        24,
        "([0-9]{1,5}[hms])*[1-9][0-9]{0,5}(ms|[hms])(0[ms])*",
        "a duration above zero in whole numbers with a unit, such as 800ms, 1500ms or 3s",
    ))]
    pub max_p99_duration: Option<String>,
    /// How many invocations the new version must have had in a step to pass it. Default: 10.
    #[schemars(transform = rule(
        "self >= 1",
        "must be a count of 1 or more, such as 10: no step is passed without data",
    ))]
    pub min_invocations: Option<i32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SmokeTest {
    /// The event, as JSON text. Default: {}.
    #[schemars(length(max = 65536))]
    pub payload: Option<String>,
    /// JSON text that the reply must contain: each of its keys with an equal value, at any depth.
    /// Default: any reply that is no error.
    #[schemars(transform = json_text())]
    pub expect: Option<String>,
    /// The tenant to invoke as, for a function with tenancyConfig.
    pub tenant_id: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct RolloutStep {
    /// The new version's share of the traffic. All of it follows the last step.
    #[schemars(range(min = 1, max = 99))]
    pub percent: i32,
    /// How long the step lasts. Left out, it waits to be promoted.
    #[schemars(transform = duration())]
    pub pause: Option<String>,
}

/// The state of one rollout. It is stored data, like the rest of the status.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct RolloutNote {
    /// The alias.
    pub alias: String,
    /// The new version.
    pub version: String,
    /// The smoke test has passed.
    pub tested: bool,
    /// The step that it is at, from 1. 0 is before the first; beyond the last, it gets all traffic.
    pub step: i32,
    /// When it reached the first step. An alarm that has rung since then rejects the version.
    pub began: Option<MicroTime>,
    /// It began with a retry, so older metrics of the version are not its own.
    pub retried: Option<bool>,
    /// When AWS first showed that step's share.
    pub since: Option<Time>,
    /// The time of this step in which the alarms or metrics could not be read.
    pub unwatched: Option<Unwatched>,
    /// The alias's RevisionId as it was last read, with which one write can take the share away.
    pub alias_revision: Option<String>,
    /// A hash of where the spec takes each variable from. It covers no value.
    pub env_sources: Option<String>,
    /// Why the version was rejected.
    pub rejected: Option<String>,
    /// The generation and code that it was rejected at, by which it is known if it is deleted.
    pub rejected_at: Option<String>,
    /// What rejected it, as the label cause of lambda_operator_rollbacks_total.
    pub rejected_by: Option<String>,
    /// The earlier version that the alias goes back to, for a rollback or on the way to a revert.
    pub back_to: Option<String>,
    /// A hash of the value of lambda-operator.dev/rollback that this alias has acted on.
    pub rolled_back_for: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct Unwatched {
    /// The length of the spells that are over. The step's pause ends that much later.
    pub seconds: i64,
    /// When the present spell began.
    pub since: Option<Time>,
}

/// A text for each of the annotations.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct Requests {
    /// lambda-operator.dev/promote
    pub promote: Option<String>,
    /// lambda-operator.dev/abort
    pub abort: Option<String>,
    /// lambda-operator.dev/retry
    pub retry: Option<String>,
    /// lambda-operator.dev/rollback
    pub rollback: Option<String>,
}
