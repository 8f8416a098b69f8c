//! Retries for the commands. The operator makes none of this kind: it requeues instead.

use std::time::Duration;

use crate::model::problem::{Problem, Reason};

const MAX_TRIES: u32 = 6;

/// Runs `read`, and retries it with exponential backoff while AWS throttles it.
pub async fn retry_throttled<T>(
    mut read: impl AsyncFnMut() -> Result<T, Problem>,
) -> Result<T, Problem> {
    let mut tries = 1;
    loop {
        match read().await {
            Err(problem) if problem.reason == Reason::Throttled && tries < MAX_TRIES => {
                tokio::time::sleep(Duration::from_millis(250 << tries)).await;
                tries += 1;
            }
            answer => return answer,
        }
    }
}
