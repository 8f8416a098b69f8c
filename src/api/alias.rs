//! `spec.aliases`.
//!
//! An alias with a `version` is *pinned* to it. One without *follows*: it moves to each version
//! that is published for the spec's code and configuration.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rollout::Rollout;
use super::rules::{rule, text};
use super::triggers::Triggers;

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(
    transform = rule(
        "!has(self.rollout) || !has(self.version)",
        "a pinned alias has no rollout: remove version or rollout",
    ),
    transform = rule(
        "!has(self.routingConfig) \
         || (has(self.version) && self.version != '$LATEST' \
         && !(self.version in self.routingConfig.additionalVersionWeights))",
        "routingConfig splits traffic between two numbered versions: write version, with another \
         number than the weighted one",
    ),
    transform = rule(
        "!has(self.provisionedConcurrentExecutions) || !has(self.version) \
         || self.version != '$LATEST'",
        "$LATEST cannot have provisioned concurrency: remove version, so that the alias follows \
         published versions",
    ),
)]
pub struct Alias {
    /// The alias's name.
    #[schemars(transform = text(
        128,
        "[0-9]*[A-Za-z_-][A-Za-z0-9_-]*",
        "a name of letters, digits, '-' and '_' that is not a number",
    ))]
    pub name: String,
    /// A description of the alias.
    #[schemars(length(max = 256))]
    pub description: Option<String>,
    /// The version to pin it to. Left out, it follows the version that holds the spec's code and
    /// configuration.
    #[schemars(transform = text(
        20,
        "[$]LATEST|[1-9][0-9]*",
        "a version's number in quotes, or $LATEST",
    ))]
    pub version: Option<String>,
    /// A second version that gets a share of the traffic of a pinned alias.
    pub routing_config: Option<RoutingConfig>,
    /// Execution environments to keep initialised.
    #[schemars(range(min = 1))]
    pub provisioned_concurrent_executions: Option<i32>,
    /// How an alias that follows moves to a new version. Default: at once.
    pub rollout: Option<Rollout>,
    #[serde(flatten)]
    pub triggers: Triggers,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RoutingConfig {
    /// One version's number, and its share from 0 to 1.
    #[schemars(
        extend("minProperties" = 1, "maxProperties" = 1),
        transform = rule(
            "self.all(v, v.matches('^[1-9][0-9]*$') && self[v] >= 0.0 && self[v] <= 1.0)",
            "write a version's number and a share from 0 to 1, such as {\"7\": 0.1}",
        ),
    )]
    pub additional_version_weights: BTreeMap<String, f64>,
}
