//! The guard's retries. They are quick, as a bad version may be serving meanwhile.

use std::time::Duration;

use tokio::time::{Instant, timeout_at};

use crate::model::problem::Problem;
use crate::model::signals::no_answer;

pub const READ_TRIES: u32 = 3;

const FIRST_DELAY: Duration = Duration::from_millis(100);
const MAX_DELAY: Duration = Duration::from_secs(1);

/// Tries `call` up to `tries` times, while its failure may pass by itself.
pub async fn retry<T, F: Future<Output = Result<T, Problem>>>(
    tries: u32,
    call: impl Fn() -> F,
) -> Result<T, Problem> {
    crate::runtime::retry::retry(tries, FIRST_DELAY..=MAX_DELAY, call).await
}

/// Gives up on a read of CloudWatch at `deadline`.
pub async fn until<T>(
    deadline: Instant,
    read: impl Future<Output = Result<T, Problem>>,
) -> Result<T, Problem> {
    timeout_at(deadline, read).await.unwrap_or_else(|_| Err(no_answer()))
}
