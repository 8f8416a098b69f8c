//! The Prometheus metrics. Their names and labels are public, and every label has a fixed set of
//! values: none holds an object's name or an error's text.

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
    passes: Family<Labels, Counter>,
    pass_duration: Histograms,
    time_to_ready: Histograms,
    aws_calls: Family<Labels, Counter>,
    quota_waits: Histograms,
    sweeps: Family<Labels, Counter>,
    objects: Family<Labels, Gauge>,
    pub aws_throttles: Counter,
    pub drift_repairs: Counter,
    pub leader: Gauge,
}

impl Default for Metrics {
    fn default() -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("lambda_operator");
        let r = &mut registry;
        let short = || {
            Histograms::new_with_constructor(|| Histogram::new(exponential_buckets(0.01, 2.5, 11)))
        };
        let long =
            Histograms::new_with_constructor(|| Histogram::new(exponential_buckets(0.5, 2.0, 12)));
        Self {
            passes: add(r, "passes", "Passes, by kind and outcome", Family::default()),
            pass_duration: add(r, "pass_duration_seconds", "The length of a pass", short()),
            time_to_ready: add(r, "time_to_ready_seconds", "From an edit to Ready", long),
            aws_calls: add(
                r,
                "aws_calls",
                "Calls to AWS, by operation and result",
                Family::default(),
            ),
            quota_waits: add(
                r,
                "aws_quota_wait_seconds",
                "How long a call waited for its turn",
                short(),
            ),
            sweeps: add(r, "drift_sweeps", "Sweeps for drift, by how they went", Family::default()),
            objects: add(r, "objects", "Objects, by readiness and reason", Family::default()),
            aws_throttles: add(r, "aws_throttles", "Calls that AWS throttled", Counter::default()),
            drift_repairs: add(
                r,
                "drift_repairs",
                "Changes in AWS that were put right",
                Counter::default(),
            ),
            leader: add(r, "leader", "1 if this process is the one at work", Gauge::default()),
            registry,
        }
    }
}

impl Metrics {
    pub fn text(&self) -> String {
        let mut text = String::new();
        // Writing to a String cannot fail.
        let _ = encode(&mut text, &self.registry);
        text
    }

    pub fn reconciled(&self, kind: &str, outcome: &str, duration: Duration) {
        self.passes.get_or_create(&labels(&[("kind", kind), ("outcome", outcome)])).inc();
        let durations = self.pass_duration.get_or_create(&labels(&[("kind", kind)]));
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

    pub fn waited_for_quota(&self, quota: &str, duration: Duration) {
        self.quota_waits
            .get_or_create(&labels(&[("quota", quota)]))
            .observe(duration.as_secs_f64());
    }

    pub fn swept(&self, result: &str) {
        self.sweeps.get_or_create(&labels(&[("result", result)])).inc();
    }

    pub fn count_object(&self, kind: &str, ready: &str, reason: &str) -> Counted {
        let labels = labels(&[("kind", kind), ("ready", ready), ("reason", reason)]);
        let gauge = self.objects.get_or_create(&labels).clone();
        gauge.inc();
        Counted(gauge)
    }
}

/// One object in `lambda_operator_objects`, until this is dropped.
pub struct Counted(Gauge);

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.dec();
    }
}

fn labels(pairs: &[(&'static str, &str)]) -> Labels {
    pairs.iter().map(|(name, value)| (*name, (*value).to_owned())).collect()
}
