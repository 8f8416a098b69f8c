//! Keeps the calls to each service within its quotas.
//!
//! A *quota* is a limit that a service puts on the calls each second. It applies to each account
//! and region separately, and has a [`Limiter`] there, from which a call acquires a slot before it
//! is sent.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use tokio::time::Instant;

use super::limiter::Limiter;
use crate::metrics::Metrics;
use crate::model::priority::{Priority, Requester};

tokio::task_local! {
    static REQUESTER: Requester;
    static FIRST_SLOT_AT: OnceCell<Instant>;
}

/// Also returns when the first call of `reads` got its slot. No answer is older than that, however
/// long the call has waited.
pub async fn dated<F: Future>(reads: F) -> (Instant, F::Output) {
    let began = Instant::now();
    let date = async {
        let answer = reads.await;
        (FIRST_SLOT_AT.with(|at| *at.get_or_init(|| began)), answer)
    };
    FIRST_SLOT_AT.scope(OnceCell::new(), date).await
}

/// Runs `work` so that its calls wait for their slots as this requester's.
pub fn on_behalf_of<F: Future>(requester: Requester, work: F) -> impl Future<Output = F::Output> {
    REQUESTER.scope(requester, work)
}

/// Returns the namespace that the present work is for.
pub fn requesting_namespace() -> String {
    REQUESTER.try_with(|requester| requester.namespace.clone()).unwrap_or_default()
}

/// Each is named for the operation that it counts, or for the service whose operations share it.
/// The names are a metric's label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr, strum::EnumString)]
pub enum Quota {
    GetFunction,
    GetPolicy,
    /// All other operations of Lambda share this one.
    Other,
    DescribeAlarms,
    DescribeAlarmHistory,
    GetMetricData,
    DescribeLogGroups,
    CreateLogGroup,
    DeleteLogGroup,
    PutRetentionPolicy,
    DeleteRetentionPolicy,
    AssociateKmsKey,
    DisassociateKmsKey,
    FilterLogEvents,
    /// HeadObject counts against it too.
    GetObject,
    BatchGetImage,
    GetCallerIdentity,
    /// SQS's other operations count against it too.
    ReceiveMessage,
    /// All operations of IAM share this one, in all regions of an account.
    Iam,
    EventBridge,
    Scheduler,
    ListSubscriptionsByTopic,
    /// All other operations of SNS.
    Sns,
    /// The reads and writes of the notifications of all buckets.
    BucketNotification,
    ApiGateway,
}

impl Quota {
    /// Returns the quota that an operation counts against. An invocation has none.
    pub fn of(service: &str, operation: &str) -> Option<Self> {
        match (service, operation) {
            ("lambda", "Invoke") => None,
            ("lambda", _) => operation.parse().ok().or(Some(Self::Other)),
            ("iam", _) => Some(Self::Iam),
            ("eventbridge", _) => Some(Self::EventBridge),
            ("scheduler", _) => Some(Self::Scheduler),
            ("sns", _) => operation.parse().ok().or(Some(Self::Sns)),
            ("apigatewayv2", _) => Some(Self::ApiGateway),
            ("s3", _) if operation.contains("BucketNotification") => Some(Self::BucketNotification),
            (_, "HeadObject") => Some(Self::GetObject),
            _ => operation.parse().ok(),
        }
    }

    pub const fn calls_a_second(self) -> u32 {
        match self {
            Self::GetFunction | Self::Sns => 100,
            // AWS publishes no rate for IAM. If this is too high, the limiter slows down.
            Self::GetPolicy | Self::Other | Self::Iam => 15,
            Self::DescribeAlarms => 9,
            Self::DescribeAlarmHistory => 20,
            Self::GetMetricData => 500,
            Self::DescribeLogGroups
            | Self::CreateLogGroup
            | Self::DeleteLogGroup
            | Self::ApiGateway => 10,
            Self::PutRetentionPolicy
            | Self::DeleteRetentionPolicy
            | Self::AssociateKmsKey
            | Self::DisassociateKmsKey
            | Self::FilterLogEvents => 5,
            // S3 counts for each prefix, so this is the least that it allows.
            Self::GetObject => 5500,
            Self::BatchGetImage => 2000,
            Self::GetCallerIdentity => 600,
            // A standard queue has no quota. This one bounds what a flood of notices can cost.
            Self::ReceiveMessage => 60,
            // AWS publishes no rate for the notifications of buckets.
            Self::EventBridge | Self::BucketNotification => 50,
            Self::Scheduler => 250,
            Self::ListSubscriptionsByTopic => 30,
        }
    }

    /// Returns the rate of which the sweep for drift gets the process's share: a fifth of the
    /// quota. A fifth of S3's or ECR's would take too much CPU.
    fn calls_a_second_of_sweeps(self) -> u32 {
        (self.calls_a_second() / 5).min(30)
    }
}

/// Whose calls a limiter counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Counts {
    All,
    Sweeps,
}

/// The limiters of one account and region. Each is made when it is first needed.
type RegionLimiters = Mutex<HashMap<(Quota, Counts), Limiter>>;

/// All limiters of the process. Those of a region end with its last session.
#[derive(Debug)]
pub struct Limiters {
    /// The percentage of each quota that the process may use.
    percent: u32,
    metrics: Arc<Metrics>,
    /// By account and region, and not by role, so that two roles in one account share theirs.
    by_region: Mutex<HashMap<(String, String), Weak<RegionLimiters>>>,
}

impl Limiters {
    pub fn new(percent: u32, metrics: Arc<Metrics>) -> Self {
        Self { percent, metrics, by_region: Mutex::default() }
    }

    fn of(&self, account_id: &str, region: &str) -> Arc<RegionLimiters> {
        let mut all = self.by_region.lock();
        all.retain(|_, limiters| limiters.strong_count() > 0);
        let known = all.entry((account_id.into(), region.into())).or_default();
        let limiters = known.upgrade().unwrap_or_default();
        *known = Arc::downgrade(&limiters);
        limiters
    }
}

/// The limiters of one session's account and region.
#[derive(Debug)]
pub struct SessionLimiters {
    all: Arc<Limiters>,
    region: String,
    account: OnceLock<Account>,
    /// These serve while the account is not known, as it never is to some commands.
    own: RegionLimiters,
}

#[derive(Debug)]
struct Account {
    id: String,
    in_region: Arc<RegionLimiters>,
    in_all_regions: Arc<RegionLimiters>,
}

impl SessionLimiters {
    pub fn new(all: &Arc<Limiters>, region: &str) -> Self {
        Self {
            all: Arc::clone(all),
            region: region.into(),
            account: OnceLock::new(),
            own: Mutex::default(),
        }
    }

    pub fn account_id(&self) -> Option<&str> {
        self.account.get().map(|account| account.id.as_str())
    }

    /// Returns the id that was set first.
    pub fn set_account_id(&self, id: &str) -> &str {
        let new = || Account {
            id: id.into(),
            in_region: self.all.of(id, &self.region),
            in_all_regions: self.all.of(id, ""),
        };
        &self.account.get_or_init(new).id
    }

    pub fn limiter(&self, quota: Quota) -> Limiter {
        self.limiter_of((quota, Counts::All), || {
            Limiter::new(quota.calls_a_second(), self.all.percent)
        })
    }

    /// Waits until the sweeps of this account and region may make another call of `quota`. The
    /// call then waits for its slot as any other does.
    pub async fn pace_sweep(&self, quota: Quota, namespace: &str) {
        let limiter = self.limiter_of((quota, Counts::Sweeps), || {
            Limiter::new(quota.calls_a_second_of_sweeps(), self.all.percent)
        });
        limiter.acquire(Requester::new(namespace, Priority::Routine)).await;
    }

    fn limiter_of(&self, key: (Quota, Counts), new: impl FnOnce() -> Limiter) -> Limiter {
        let limiters = match self.account.get() {
            Some(account) if key.0 == Quota::Iam => &account.in_all_regions,
            Some(account) => &account.in_region,
            None => &self.own,
        };
        limiters.lock().entry(key).or_insert_with(new).clone()
    }

    /// Waits for a slot as the requester that [`on_behalf_of`] set, or else as for an edit.
    pub async fn acquire(&self, quota: Quota) {
        let requester = REQUESTER.try_with(Requester::clone);
        let requester = requester.unwrap_or_else(|_| Requester::new("", Priority::Edit));
        let since = Instant::now();
        self.limiter(quota).acquire(requester).await;
        let _ = FIRST_SLOT_AT.try_with(|at| at.set(Instant::now()));
        self.all.metrics.waited_for_quota(quota.into(), since.elapsed());
    }
}
