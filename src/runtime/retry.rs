//! Retries for the tasks that have no requeue to fall back on: the sweep and the guard.

use std::ops::RangeInclusive;
use std::time::Duration;

use tokio::time::sleep;

use crate::model::problem::{Class, Problem};

/// Tries `call` up to `tries` times, while its failure may pass by itself. The delay doubles, from
/// the first of `delays` to the last.
pub async fn retry<T, F: Future<Output = Result<T, Problem>>>(
    tries: u32,
    delays: RangeInclusive<Duration>,
    call: impl Fn() -> F,
) -> Result<T, Problem> {
    let mut delay = *delays.start();
    for _ in 1..tries {
        match call().await {
            Err(problem) if problem.class() == Class::Retry => sleep(delay).await,
            answer => return answer,
        }
        delay = (delay * 2).min(*delays.end());
    }
    call().await
}
