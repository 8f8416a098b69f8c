//! Keeping a command within Lambda's quotas, which the operator and other tools need too.

use std::time::Duration;

use crate::model::problem::{Problem, Reason};

const TRIES: u32 = 6;

#[derive(clap::Args)]
pub struct Share {
    /// The share to take of Lambda's quotas on calls
    #[arg(long, default_value = "50", value_name = "PERCENT", value_parser = percent)]
    pub aws_quota_percent: u32,
}

pub fn percent(text: &str) -> Result<u32, &'static str> {
    let percent = text.parse().ok().filter(|percent| (1..=100_000).contains(percent));
    percent
        .ok_or("write a whole number from 1 to 100, with no % sign; up to 100000 for an emulator")
}

/// Tries a read again for a while if AWS throttles it.
pub async fn patiently<T>(mut read: impl AsyncFnMut() -> Result<T, Problem>) -> Result<T, Problem> {
    let mut tries = 1;
    loop {
        match read().await {
            Err(problem) if problem.reason == Reason::Throttled && tries < TRIES => {
                tokio::time::sleep(Duration::from_millis(250 << tries)).await;
                tries += 1;
            }
            answer => return answer,
        }
    }
}
