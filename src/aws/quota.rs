//! Lambda's three quotas on calls, which hold for each account and region.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::OnceCell;
use tokio::time::Instant;

use super::limiter::Limiter;
use crate::metrics::Metrics;
use crate::model::priority::{Priority, SharedPriority};

tokio::task_local! {
    static PRIORITY: SharedPriority;
}

/// Runs `work`, whose calls wait for their turns with this priority.
pub fn with_priority<F: Future>(
    priority: SharedPriority,
    work: F,
) -> impl Future<Output = F::Output> {
    PRIORITY.scope(priority, work)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
pub enum Quota {
    GetFunction,
    GetPolicy,
    Other,
}

impl Quota {
    /// An invocation counts against none.
    pub fn of(operation: &str) -> Option<Self> {
        match operation {
            "Invoke" => None,
            "GetFunction" => Some(Self::GetFunction),
            "GetPolicy" => Some(Self::GetPolicy),
            _ => Some(Self::Other),
        }
    }

    pub const fn calls_a_second(self) -> u32 {
        match self {
            Self::GetFunction => 100,
            Self::GetPolicy | Self::Other => 15,
        }
    }
}

#[derive(Debug)]
pub struct Quotas {
    percent: u32,
    metrics: Arc<Metrics>,
    /// By account and region, so that two roles in one account share them.
    limiters: Mutex<HashMap<(String, String, Quota), Limiter>>,
}

impl Quotas {
    pub fn new(percent: u32, metrics: Arc<Metrics>) -> Self {
        Self { percent, metrics, limiters: Mutex::default() }
    }
}

/// The quotas that one session's calls count against.
#[derive(Clone, Debug)]
pub struct Meter {
    pub quotas: Arc<Quotas>,
    /// A pass knows it before its first call to Lambda.
    pub account_id: Arc<OnceCell<String>>,
    pub region: String,
}

impl Meter {
    pub fn limiter(&self, quota: Quota) -> Limiter {
        let key = (self.account_id.get().cloned().unwrap_or_default(), self.region.clone(), quota);
        let new = || Limiter::new(quota.calls_a_second(), self.quotas.percent);
        self.quotas.limiters.lock().entry(key).or_insert_with(new).clone()
    }

    pub async fn turn(&self, quota: Quota) {
        let priority = PRIORITY
            .try_with(SharedPriority::clone)
            .unwrap_or_else(|_| SharedPriority::new(Priority::Edit));
        let since = Instant::now();
        self.limiter(quota).turn(priority).await;
        self.quotas.metrics.waited_for_quota(quota.into(), since.elapsed());
    }
}
