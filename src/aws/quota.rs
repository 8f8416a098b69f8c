//! Keeps the calls to Lambda within its quotas.
//!
//! A *quota* is a limit that Lambda puts on the calls each second. There are three, and they apply
//! to each account and region separately. Each has a [`Limiter`] there, from which a call acquires
//! a slot before it is sent.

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

/// Runs `work` so that its calls wait for their slots with this priority.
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
    /// All other operations share this one.
    Other,
}

impl Quota {
    /// Returns the quota that an operation of Lambda counts against. An invocation has none.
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

/// All limiters of the process. Each is made when it is first needed.
#[derive(Debug)]
pub struct Limiters {
    /// The percentage of each quota that the process may use.
    percent: u32,
    metrics: Arc<Metrics>,
    by_key: Mutex<HashMap<LimiterKey, Limiter>>,
}

/// Names the account and not the role, so that two roles in one account share their limiters.
#[derive(Debug, PartialEq, Eq, Hash)]
struct LimiterKey {
    account_id: String,
    region: String,
    quota: Quota,
}

impl Limiters {
    pub fn new(percent: u32, metrics: Arc<Metrics>) -> Self {
        Self { percent, metrics, by_key: Mutex::default() }
    }
}

/// The limiters of one session's account and region.
#[derive(Clone, Debug)]
pub struct SessionLimiters {
    pub all: Arc<Limiters>,
    /// A reconcile has filled this in before its first call to Lambda.
    pub account_id: Arc<OnceCell<String>>,
    pub region: String,
}

impl SessionLimiters {
    pub fn limiter(&self, quota: Quota) -> Limiter {
        let key = LimiterKey {
            account_id: self.account_id.get().cloned().unwrap_or_default(),
            region: self.region.clone(),
            quota,
        };
        let new = || Limiter::new(quota.calls_a_second(), self.all.percent);
        self.all.by_key.lock().entry(key).or_insert_with(new).clone()
    }

    /// Waits for a slot with the priority that [`with_priority`] set, or else with that of an edit.
    pub async fn acquire(&self, quota: Quota) {
        let priority = PRIORITY
            .try_with(SharedPriority::clone)
            .unwrap_or_else(|_| SharedPriority::new(Priority::Edit));
        let since = Instant::now();
        self.limiter(quota).acquire(priority).await;
        self.all.metrics.waited_for_quota(quota.into(), since.elapsed());
    }
}
