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

    /// Asked just before each write leaves. The token is held until its answer has come.
    pub(super) fn enter(&self) -> Option<TaskTrackerToken> {
        let token = self.writes.token();
        let leads = self.deadline.lock().is_none_or(|deadline| Instant::now() < deadline);
        (leads && !self.writes.is_closed()).then_some(token)
    }

    /// Once the process is stopping this never returns, so that a pass ends with the process and
    /// reports no fault.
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
