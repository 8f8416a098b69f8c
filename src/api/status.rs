//! `status`: what AWS has confirmed, and the inventory.
//!
//! The *inventory* (`status.inventory`) is what the operator must remember across reconciles and
//! restarts: where the function is, which update it has sent, and what it has claimed. It is
//! written before the write to AWS that it announces, so it records intent and never success.
//!
//! A *claim* says that this object manages an attachment, such as an alias or a permission, and so
//! may remove it once the spec no longer declares it.
//!
//! These types are stored data. A field may be added; none may change its meaning.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::role::RoleNote;
use super::rollout::{Requests, RolloutNote};
use super::rules::keyed_by;

/// What every kind reports about its own health.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Health {
    /// The generation that this status describes; -1 before the first check.
    pub observed_generation: i64,
    /// Ready and its parts; Reconciling or Stalled while there is work or a problem.
    #[schemars(length(max = 16), transform = keyed_by("type"))]
    pub conditions: Vec<Condition>,
    /// The last value of the annotation reconcile.fluxcd.io/requestedAt that was acted on.
    pub last_handled_reconcile_at: Option<String>,
    /// When the time began that counts towards the progress deadline, if there is one.
    pub progressing_since: Option<Time>,
}

impl Health {
    pub fn condition(&self, type_: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.type_ == type_)
    }

    /// Returns the `Ready` condition, if it describes this generation.
    pub fn ready_at(&self, generation: i64) -> Option<&Condition> {
        self.condition("Ready").filter(|ready| ready.observed_generation == Some(generation))
    }

    pub fn is_ready_at(&self, generation: i64) -> bool {
        self.ready_at(generation).is_some_and(|ready| ready.status == "True")
    }

    /// Whether this value of `requestedAt` asks for a check that has not been made yet.
    pub fn owes_check(&self, requested_at: Option<&String>) -> bool {
        requested_at.is_some() && requested_at != self.last_handled_reconcile_at.as_ref()
    }
}

/// What AWS last confirmed.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct FunctionStatus {
    #[serde(flatten)]
    pub health: Health,
    /// The function's ARN.
    pub function_arn: Option<String>,
    /// The function's region.
    pub region: Option<String>,
    /// The ARN of its managed role, once IAM has shown that.
    pub role_arn: Option<String>,
    /// The function's State in Lambda.
    pub state: Option<String>,
    /// The version that holds the confirmed code and configuration.
    pub version: Option<String>,
    /// The function's URL.
    pub url: Option<String>,
    /// What callers get: the version and code of each alias, or else of the function.
    pub serving: Option<String>,
    /// The function's URL, or else that of the first alias that has one.
    pub serving_url: Option<String>,
    /// Where each rollout stands, in a few words.
    pub rollout: Option<String>,
    /// The declared aliases that exist.
    pub aliases: Vec<AliasStatus>,
    #[serde(flatten)]
    pub code: CodeStatus,
    /// The last 10 releases, newest first.
    pub history: Vec<Release>,
    /// The fields that still differ from AWS, spelled as in ignoreChanges.
    pub pending_changes: Vec<String>,
    /// What is worth knowing though it does not make the function unready, such as an event source
    /// that Lambda cannot reach.
    pub warnings: Vec<String>,
    /// What the operator manages or has set out to change. It records intent, and is never evidence
    /// of success.
    pub inventory: Inventory,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct AliasStatus {
    /// The alias's name.
    pub name: String,
    /// The version that it points to.
    pub version: String,
    /// The first 12 hex digits of the digest of that version's code, if versions are published.
    pub short_digest: Option<String>,
    /// A second version, and its share of the traffic.
    pub additional_version_weights: Option<BTreeMap<String, f64>>,
    /// The alias's URL.
    pub url: Option<String>,
    /// Whether it points where the spec asks.
    pub up_to_date: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Release {
    /// Its version, or $LATEST for a function that publishes none.
    pub version: String,
    /// The digest of its code, as AWS spells it.
    pub code_sha256: Option<String>,
    /// Where that code came from.
    pub source: Option<Source>,
    /// The fields in which it differs from the release before, spelled as in ignoreChanges.
    pub changed: Vec<String>,
    /// When the operator first saw it.
    pub at: Option<Time>,
    /// What became of it at each alias that follows.
    pub aliases: Vec<AliasOutcome>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct AliasOutcome {
    /// The alias's name.
    pub name: String,
    /// RollingOut, Rejected or Abandoned if it has not had all traffic. Serving while it has, and
    /// then Superseded, Reverted or RolledBack.
    pub outcome: String,
}

/// The code that a function is known to run, or that a layer's current version holds.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct CodeStatus {
    /// The digest of the code that AWS has confirmed, as AWS spells it.
    pub code_sha256: Option<String>,
    /// The first 12 hex digits of that digest.
    pub short_digest: Option<String>,
    /// Where that code came from. Absent when it did not come from this spec.
    pub source: Option<Source>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Source {
    /// The place that the spec named: an S3 or image URI, `inline`, or a kind, name and path.
    pub uri: String,
    /// The S3 object version.
    pub version: Option<String>,
    /// The S3 object's ETag.
    pub etag: Option<String>,
    /// The digest that the image URI resolved to, which may be that of an index.
    pub image_digest: Option<String>,
    /// The revision of the Flux source.
    pub revision: Option<String>,
    /// The digest of the Flux source's whole artifact.
    pub artifact_digest: Option<String>,
    /// The artifact is no longer there. The function still runs it.
    pub expired: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Inventory {
    /// Where it is in AWS.
    pub location: Option<Location>,
    /// The credentials with which it was last reached: `AWSAccount/<name>`, or `operator`.
    pub credentials: Option<String>,
    /// When its creation was asked for, until AWS shows it working.
    pub creating_since: Option<Time>,
    /// The update whose outcome has not been seen.
    pub update: Option<UpdateNote>,
    /// Fields that a failed update carried. AWS may show values for them that do not run.
    pub unconfirmed: Vec<String>,
    /// What this object manages besides code and configuration, and so may remove.
    pub claims: Vec<Claim>,
    /// The S3 object that was last downloaded and hashed.
    pub hashed: Option<Hashed>,
    /// The rollouts that are under way, or were rejected.
    pub rollouts: Vec<RolloutNote>,
    /// The last requests to promote, abort, retry and roll back that were acted on.
    pub handled: Option<Requests>,
    /// For each of those that applied to nothing, why.
    pub ignored: Option<Requests>,
    /// The fields that updates have changed since the last release, if none is published.
    pub changed: Vec<String>,
    /// The function had the tag lambda-operator.dev/paused when it was last read.
    pub paused: Option<bool>,
    /// Its owner tag did not name this object when it was last read.
    pub unowned: Option<bool>,
    /// The ConfigMap that holds the outputs.
    pub outputs: Option<String>,
    /// The versions beyond the history limit that AWS has refused to delete.
    pub kept_versions: Vec<KeptVersion>,
    /// The managed roles that this object has made, or is about to make.
    pub roles: Vec<RoleNote>,
    /// The function may have triggers in other services whose claims were lost.
    pub may_lack_claims: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct KeptVersion {
    /// The version's number.
    pub version: String,
    /// AWS's refusal.
    pub message: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Location {
    /// The AWS account.
    pub account_id: String,
    /// The region.
    #[schemars(length(max = 64))]
    pub region: String,
    /// The name in AWS.
    #[schemars(length(max = 256))]
    pub name: String,
}

impl std::fmt::Display for Location {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} in {} of account {}", self.name, self.region, self.account_id)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct UpdateNote {
    /// The fields that the update carries.
    pub fields: Vec<String>,
    /// The function's RevisionId before the update. While AWS shows it, the update has not arrived.
    pub after_revision: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Claim {
    /// What is claimed, spelled as in ignoreChanges.
    pub path: String,
    /// What AWS knows it by, where the path does not say.
    pub id: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Hashed {
    /// The object, with its version and ETag.
    pub object: String,
    /// Its SHA-256, in base64.
    pub sha256: String,
}
