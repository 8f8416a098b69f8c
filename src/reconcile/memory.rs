//! What one reconcile of an object leaves for the next.
//!
//! It only sets their pace and feeds the metrics, so losing it, as a restart does, loses no change.
//! It is kept for every object, so it holds counters, fingerprints and handles, and nothing larger.
//! Only the recent reads are larger, and they go as soon as the object is ready or waits for long.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;

use super::attempts::Attempts;
use super::backoff::{Backoff, Requeue};
use super::rest::Rest;
use crate::aws::Session;
use crate::cluster::{ObjectKey, WatchesInUse};
use crate::metrics::Counted;
use crate::model::fingerprint::Fingerprint;
use crate::model::outcome::Outcome;
use crate::model::priority::Priority;
use crate::model::problem::Problem;
use crate::target::recent::RecentReads;

#[derive(Default)]
pub struct Memory {
    /// The edit of the object that `backoff` and `attempts` are about.
    edit: Option<Fingerprint>,
    pub(super) backoff: Backoff,
    pub(super) attempts: Attempts,
    pub(super) recent: RecentReads,
    pub(super) versions: KnownVersions,
    pub(super) last_role_check: LastRoleCheck,
    /// There has been a sign of drift, and no check since then has got all its answers.
    pub(super) is_alerted: bool,
    /// When the last reconcile ended. A look-up of an artifact from before then is no news.
    pub(super) ended_at: Option<Instant>,
    /// The edit and the values of its inputs, as the last reconcile found them.
    pub(super) values: Option<Fingerprint>,
    /// The values that came from other objects when the function was last ready.
    pub(super) inputs_when_ready: Option<Fingerprint>,
    /// When an edit that is not ready yet was first seen.
    pub(super) edited_at: Option<Instant>,
    pub(super) is_repairing_drift: bool,
    /// The object's place in the metric `lambda_operator_objects`.
    pub(super) counted: Option<Counted>,
    pub(super) rest: Option<Rest>,
    /// The weight of an object whose status says that it waits for room, and how urgently.
    pub(super) awaited_room: Option<(usize, Priority)>,
    /// Why the status could not be written, once an Event has said so.
    pub(super) unwritten_status: Option<Fingerprint>,
    /// The object's `resourceVersion` as the last reconcile left it.
    pub resource_version: Option<u64>,
    /// The object from which the last reconcile took its function. It is woken, to say so.
    pub displaced: Option<ObjectKey>,
    /// These two last for as long as any object holds them.
    pub(super) session: Option<Arc<Session>>,
    pub(super) watches: WatchesInUse,
}

/// What the last reconcile knew of a function's versions.
#[derive(Clone, Copy, Default)]
pub(super) enum KnownVersions {
    #[default]
    NotYet,
    /// It has the function's revision at that time.
    NoneToPruneAt(Fingerprint),
    MayHaveSomeToPrune,
}

/// What came of the last read of a function's managed roles.
#[derive(Clone, Copy, Default)]
pub(super) enum LastRoleCheck {
    #[default]
    NotYet,
    PassedAt(Instant),
    Failed,
}

impl Memory {
    /// Starts the backoff afresh after an edit, or after a request for a check.
    pub(super) fn begin(&mut self, edit: Fingerprint) {
        if self.edit.replace(edit) != Some(edit) {
            self.backoff = Backoff::default();
            self.attempts = Attempts::default();
            self.unwritten_status = None;
        }
    }

    /// Counts a reconcile that could not read or write its object, and says when to come back.
    pub fn requeue_after_error(&mut self, problem: &Problem, resync: Duration) -> Requeue {
        self.backoff.next(&Outcome::<()>::cut_short(problem.clone()), resync)
    }
}
