//! The Prometheus metrics.
//!
//! Their names and labels are public. Every label has a fixed set of values: none contains an
//! object's name or an error's text. In a metric's name, a "pass" is a reconcile.

use std::time::Duration;

use prometheus_client::encoding::text::encode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

type Labels = Vec<(&'static str, String)>;
type Histograms = Family<Labels, Histogram>;

#[derive(Debug)]
pub struct Metrics {
    registry: Registry,
    reconciles: Family<Labels, Counter>,
    reconcile_duration: Histograms,
    time_to_ready: Histograms,
    aws_calls: Family<Labels, Counter>,
    quota_waits: Histograms,
    sweeps: Family<Labels, Counter>,
    lags: Family<Labels, Gauge>,
    notices: Family<Labels, Counter>,
    notice_queues: Family<Labels, Gauge>,
    objects: Family<Labels, Gauge>,
    canaries: Family<Labels, Gauge>,
    rollbacks: Family<Labels, Counter>,
    pub aws_throttles: Counter,
    pub drift_repairs: Counter,
    pub leader: Gauge,
    pub reserved_bytes: Gauge,
}

impl Default for Metrics {
    fn default() -> Self {
        let mut registry = Registry::with_prefix("lambda_operator");
        let mut add = Registrar(&mut registry);
        Self {
            reconciles: add.metric("passes", "Reconciles, by kind and outcome"),
            reconcile_duration: add.histograms(
                "pass_duration_seconds",
                "The length of a reconcile",
                short_durations,
            ),
            time_to_ready: add.histograms(
                "time_to_ready_seconds",
                "From an edit to Ready",
                long_durations,
            ),
            aws_calls: add.metric("aws_calls", "Calls to AWS, by operation and result"),
            quota_waits: add.histograms(
                "aws_quota_wait_seconds",
                "How long a call waited for the rate limiter",
                short_durations,
            ),
            sweeps: add.metric("drift_sweeps", "Sweeps for drift, by how they went"),
            lags: add.metric("check_lag_seconds", "How far each check is behind its interval"),
            notices: add.metric("notices", "Messages from the queues, by what came of them"),
            notice_queues: add.metric("notice_queues", "Queues, by whether they can be read"),
            objects: add.metric("objects", "Objects, by readiness and reason"),
            canaries: add.metric("canaries", "Canaries, by how well they are guarded"),
            rollbacks: add.metric("rollbacks", "Versions that were rejected, by cause"),
            aws_throttles: add.metric("aws_throttles", "Calls that AWS throttled"),
            drift_repairs: add.metric("drift_repairs", "Changes in AWS that were put right"),
            leader: add.metric("leader", "1 if this process is the one at work"),
            reserved_bytes: add.metric("reserved_bytes", "Memory held for large inputs"),
            registry,
        }
    }
}

/// Creates metrics and registers them. A clone of a metric shares its value, so the registry sees
/// what is recorded through the one that is returned.
struct Registrar<'a>(&'a mut Registry);

impl Registrar<'_> {
    fn metric<M: Metric + Clone + Default>(&mut self, name: &str, help: &str) -> M {
        let metric = M::default();
        self.0.register(name, help, metric.clone());
        metric
    }

    fn histograms(&mut self, name: &str, help: &str, new: fn() -> Histogram) -> Histograms {
        let histograms = Histograms::new_with_constructor(new);
        self.0.register(name, help, histograms.clone());
        histograms
    }
}

/// Returns a histogram with buckets from 10 ms to about 95 seconds.
fn short_durations() -> Histogram {
    Histogram::new(exponential_buckets(0.01, 2.5, 11))
}

/// Returns a histogram with buckets from half a second to about 17 minutes.
fn long_durations() -> Histogram {
    Histogram::new(exponential_buckets(0.5, 2.0, 12))
}

impl Metrics {
    /// Returns every metric in the text format that Prometheus scrapes.
    pub fn text(&self) -> String {
        let mut text = String::new();
        // Writing to a String cannot fail.
        let _ = encode(&mut text, &self.registry);
        text
    }

    pub fn reconciled(&self, kind: &str, outcome: &str, duration: Duration) {
        self.reconciles.get_or_create(&labels(&[("kind", kind), ("outcome", outcome)])).inc();
        let durations = self.reconcile_duration.get_or_create(&labels(&[("kind", kind)]));
        durations.observe(duration.as_secs_f64());
    }

    pub fn became_ready(&self, kind: &str, since_edit: Duration) {
        let times = self.time_to_ready.get_or_create(&labels(&[("kind", kind)]));
        times.observe(since_edit.as_secs_f64());
    }

    pub fn aws_call(&self, service: &str, operation: &str, result: &str) {
        let labels = labels(&[("service", service), ("operation", operation), ("result", result)]);
        self.aws_calls.get_or_create(&labels).inc();
    }

    /// Records how long a call waited for a slot from the rate limiter.
    pub fn waited_for_quota(&self, quota: &str, duration: Duration) {
        self.quota_waits
            .get_or_create(&labels(&[("quota", quota)]))
            .observe(duration.as_secs_f64());
    }

    pub fn swept(&self, result: &str) {
        self.sweeps.get_or_create(&labels(&[("result", result)])).inc();
    }

    pub fn lags(&self, check: &str, by: Duration) {
        let seconds = by.as_secs().try_into().unwrap_or(i64::MAX);
        self.lags.get_or_create(&labels(&[("check", check)])).set(seconds);
    }

    pub fn forget_lags(&self) {
        self.lags.clear();
    }

    /// A count of 0 makes the series exist.
    pub fn noticed(&self, result: &str, count: u64) {
        self.notices.get_or_create(&labels(&[("result", result)])).inc_by(count);
    }

    pub fn count_notice_queue(&self, state: &str) -> Counted {
        Counted::new(self.notice_queues.get_or_create(&labels(&[("state", state)])).clone())
    }

    pub fn count_object(&self, kind: &str, ready: &str, reason: &str) -> Counted {
        let labels = labels(&[("kind", kind), ("ready", ready), ("reason", reason)]);
        Counted::new(self.objects.get_or_create(&labels).clone())
    }

    pub fn count_canary(&self, state: &str) -> Counted {
        Counted::new(self.canaries.get_or_create(&labels(&[("state", state)])).clone())
    }

    /// A count of 0 makes the series exist, without which an alert would miss its first increase.
    pub fn rolled_back(&self, cause: &str, count: u64) {
        self.rollbacks.get_or_create(&labels(&[("cause", cause)])).inc_by(count);
    }
}

/// Counts one thing in a gauge, until this is dropped.
pub struct Counted(Gauge);

impl Counted {
    fn new(gauge: Gauge) -> Self {
        gauge.inc();
        Self(gauge)
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.dec();
    }
}

fn labels(pairs: &[(&'static str, &str)]) -> Labels {
    pairs.iter().map(|(name, value)| (*name, (*value).to_owned())).collect()
}
