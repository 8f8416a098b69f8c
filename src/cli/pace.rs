//! Keeping a command within Lambda's quotas, which the account's other tools need too.

use std::time::Duration;

use tokio::time::{Interval, MissedTickBehavior};

use crate::model::problem::{Problem, Reason};

const TRIES: u32 = 6;

pub struct Pace(Interval);

impl Pace {
    pub fn new(calls_a_second: u32) -> Self {
        let mut interval = tokio::time::interval(
            (Duration::from_secs(1) / calls_a_second.max(1)).max(Duration::from_micros(1)),
        );
        interval.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self(interval)
    }

    /// Waits for a turn, and tries again for a while if AWS throttles all the same.
    pub async fn call<T>(
        &mut self,
        mut call: impl AsyncFnMut() -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        let mut tries = 1;
        loop {
            self.0.tick().await;
            match call().await {
                Err(problem) if problem.reason == Reason::Throttled && tries < TRIES => {
                    tokio::time::sleep(Duration::from_millis(250 << tries)).await;
                    tries += 1;
                }
                answer => return answer,
            }
        }
    }
}
