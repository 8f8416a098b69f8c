//! Where the resolver reads inputs and artifacts.

use tokio::time::Instant;

use super::artifacts::Artifacts;
use crate::aws::Session;

/// Everything that one reconcile may read from while it resolves a spec.
pub struct Sources<'a, C> {
    pub cluster: &'a C,
    pub aws: &'a Session,
    pub artifacts: &'a Artifacts,
    /// Another reconcile's look-up of an artifact is reused only if it began after this.
    pub fresh_since: Instant,
}
