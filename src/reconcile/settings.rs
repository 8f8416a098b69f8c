//! The flags of `lambda-operator run` that say which objects are reconciled, and how.

use std::time::Duration;

use crate::api::policy::DeletionPolicy;
use crate::aws;
use crate::cluster::ClusterReferences;
use crate::model::queue::Queue;

#[derive(Clone, Debug)]
pub struct Settings {
    pub resync_interval: Duration,
    /// Absent if there is no sweep for drift.
    pub drift_interval: Option<Duration>,
    pub events_queue: Option<Queue>,
    pub aws: aws::Options,
    pub default_deletion_policy: DeletionPolicy,
    pub default_progress_deadline: Option<Duration>,
    /// Empty for all namespaces.
    pub namespaces: Vec<String>,
    pub selector: Option<String>,
    pub require_account: bool,
    /// Without it, an object with no account has no managed role.
    pub role_boundary: Option<String>,
    /// Without it, an object with no account has no wire, and no API is made.
    pub allow_triggers: bool,
    pub cluster_references: ClusterReferences,
}
