//! Keeps a process that has lost the leadership, or is stopping, from writing to AWS.
//!
//! The *fence* is a check that every write must pass just before it is sent. It lets writes through
//! until a deadline, which the leader moves on each time it renews its Lease. It also counts the
//! writes in flight, so that a process that stops can wait for them.

use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::task::TaskTracker;
use tokio_util::task::task_tracker::TaskTrackerToken;

#[derive(Debug, Default)]
pub struct Fence {
    /// It is on the local monotonic clock, so that it expires even while the process is frozen or
    /// cut off. It is `None` without leader election.
    deadline: Mutex<Option<Instant>>,
    /// Counts the writes in flight. It is closed once the process is stopping.
    writes: TaskTracker,
}

impl Fence {
    pub fn allow_until(&self, deadline: Instant) {
        *self.deadline.lock() = Some(deadline);
    }

    /// Returns a token if a write may be sent. The caller keeps it until the response has come.
    pub(super) fn enter(&self) -> Option<TaskTrackerToken> {
        let token = self.writes.token();
        let is_leader = self.deadline.lock().is_none_or(|deadline| Instant::now() < deadline);
        (is_leader && !self.writes.is_closed()).then_some(token)
    }

    /// Never returns once the process is stopping. A reconcile then ends with the process, and does
    /// not report an error for a write that the fence stopped.
    pub(super) async fn halt_if_closed(&self) {
        if self.writes.is_closed() {
            std::future::pending::<()>().await;
        }
    }

    /// Lets no new write begin, and waits for those that have.
    pub async fn drain(&self) {
        self.writes.close();
        self.writes.wait().await;
    }
}
