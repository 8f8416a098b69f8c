//! What planning and reporting need to know of a reconcile, besides the spec and AWS.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;

use crate::api::rollout::Requests;

/// The time of a reconcile, and what the object's metadata said then.
#[derive(Clone, Debug, Default)]
pub struct ReconcileInfo {
    pub now: Timestamp,
    pub generation: i64,
    /// The value of the annotation that asks for a full check.
    pub requested_at: Option<String>,
    /// The values of the annotations that promote, abort, retry and roll back.
    pub requests: Requests,
    /// How many reconciles in a row before this one found nothing wrong but a failed read.
    pub failed_reads: u32,
    /// Absent if the object may take as long as it needs.
    pub progress_deadline: Option<Duration>,
    pub has_managed_role: bool,
}
