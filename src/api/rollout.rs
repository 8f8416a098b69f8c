//! `aliases[].rollout`, and the state that carries a rollout across reconciles and restarts.
//!
//! A *rollout* moves an alias to a new version in steps, each with a share of the traffic. Its
//! state is a [`RolloutNote`] in the inventory. A *request* is a new value of the annotation that
//! promotes, aborts or retries it.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rules::{choices, duration, json_text};

// Each of these annotations is acted on once for each new value.
pub const PROMOTE: &str = "lambda-operator.dev/promote";
pub const ABORT: &str = "lambda-operator.dev/abort";
pub const RETRY: &str = "lambda-operator.dev/retry";

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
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
    /// When AWS first showed that step's share.
    pub since: Option<Time>,
    /// Why the version was rejected.
    pub rejected: Option<String>,
    /// The generation and code that it was rejected at, by which it is known if it is deleted.
    pub rejected_at: Option<String>,
}

/// The values of the three annotations.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct Requests {
    /// lambda-operator.dev/promote
    pub promote: Option<String>,
    /// lambda-operator.dev/abort
    pub abort: Option<String>,
    /// lambda-operator.dev/retry
    pub retry: Option<String>,
}
