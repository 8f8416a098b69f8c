//! When to reconcile an object again. All kinds share this one backoff.
//!
//! The *resync* is the interval at which an object is reconciled when nothing else asks for it.

use std::time::Duration;

use crate::model::problem::{Class, Problem};

const FIRST_DELAY: Duration = Duration::from_secs(1);

/// Returns the delay after `attempts` earlier tries with the same result. `jitter` is from 0 to 1.
pub fn backoff(class: Class, attempts: u32, resync: Duration, jitter: f64) -> Duration {
    let (growth, max_seconds) = match class {
        Class::Progress => (1.5_f64, 15),
        Class::Wait | Class::Suspended => (2.0, 60),
        Class::Retry => (2.0, 300),
        Class::Stall => return jittered(resync, jitter),
    };
    let delay = FIRST_DELAY.mul_f64(growth.powf(attempts.min(16).into()));
    jittered(delay.min(Duration::from_secs(max_seconds)), jitter)
}

/// Returns the shortest backoff of the problems that are polled, and at most the resync.
pub fn delay(problems: &[&Problem], attempts: u32, resync: Duration, jitter: f64) -> Duration {
    problems
        .iter()
        .filter(|problem| problem.polled)
        .map(|problem| backoff(problem.class(), attempts, resync, jitter))
        .fold(jittered(resync, jitter), Duration::min)
}

/// Shortens a delay by up to a fifth, so that objects that began together spread out. It never
/// lengthens one, so no limit is exceeded.
fn jittered(delay: Duration, jitter: f64) -> Duration {
    delay.mul_f64(1.0 - 0.2 * jitter.clamp(0.0, 1.0))
}
