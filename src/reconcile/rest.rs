//! Whether a reconcile that a change in the cluster has triggered can end without a call to AWS.
//!
//! An object is *at rest* from the end of one reconcile until its requeue is due. A change to one
//! of its inputs wakes it only if a value that it uses has changed, and a change to the object
//! itself only if that touches the status or the finalizers.

use tokio::time::Instant;

use super::backoff::Requeue;
use crate::model::fingerprint::Fingerprint;

/// Two operators that disagree about an object would otherwise undo each other's status for ever.
const MAX_REPAIRS_IN_A_ROW: u8 = 5;

/// What the last reconcile ended with.
pub struct Rest {
    /// The edit of the object, and the values of its inputs.
    pub values: Fingerprint,
    /// Its status and finalizers.
    pub own_parts: Fingerprint,
    pub due: Instant,
    pub requeue: Requeue,
    /// How many reconciles in a row were caused by someone else's write to those parts.
    pub repairs: u8,
}

impl Rest {
    /// Whether the object stays at rest, if its values turn out to be the same.
    pub fn may_go_on(&self, own_parts: Fingerprint) -> bool {
        Instant::now() < self.due
            && (own_parts == self.own_parts || self.repairs >= MAX_REPAIRS_IN_A_ROW)
    }

    /// Returns the value of `repairs` after a reconcile that began with these parts.
    pub fn repairs_after(&self, own_parts: Fingerprint) -> u8 {
        if own_parts == self.own_parts { 0 } else { self.repairs.saturating_add(1) }
    }

    pub fn requeue(&self) -> Requeue {
        Requeue { after: self.due - Instant::now(), ..self.requeue }
    }
}
