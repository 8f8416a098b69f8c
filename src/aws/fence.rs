//! What keeps a process that no longer leads from writing to AWS.

use parking_lot::Mutex;
use tokio::time::Instant;
use tokio_util::task::TaskTracker;
use tokio_util::task::task_tracker::TaskTrackerToken;

#[derive(Debug, Default)]
pub struct Fence {
    /// On the local monotonic clock, so that it passes even while the process is frozen or cut off.
    /// `None` without leader election.
    deadline: Mutex<Option<Instant>>,
    writes: TaskTracker,
}

impl Fence {
    pub fn allow_until(&self, deadline: Instant) {
        *self.deadline.lock() = Some(deadline);
    }

    /// Checked just before each request leaves.
    pub(super) fn allows(&self) -> bool {
        self.deadline.lock().is_none_or(|deadline| Instant::now() < deadline)
    }

    /// Held for the length of a write. Once the process is stopping this never returns, so that the
    /// pass ends with the process and reports no fault.
    pub(super) async fn enter(&self) -> TaskTrackerToken {
        let token = self.writes.token();
        if self.writes.is_closed() {
            drop(token);
            return std::future::pending().await;
        }
        token
    }

    /// Lets no new write begin, and waits for those that have.
    pub async fn drain(&self) {
        self.writes.close();
        self.writes.wait().await;
    }
}
