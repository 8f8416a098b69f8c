//! The operator as the chart runs it, with a fake AWS that holds to Lambda's quotas.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use fake_aws::{Call, FakeAws, Service};
use futures::{StreamExt, stream};
use kube::ResourceExt;
use kube::runtime::{WatchStreamExt, watcher};
use parking_lot::Mutex;
use serde_json::{Value, json};
use testkit::{
    BUCKET, Objects, Operator, condition, from_s3, install, is_of_small_quota, standard, upload,
    with,
};
use tokio::time::{Instant, sleep};

pub struct Rig {
    pub aws: FakeAws,
    pub operator: Operator,
    pub functions: Objects,
    /// Each object's generation, and the reason of `Ready` once that is of this generation.
    states: Arc<Mutex<HashMap<String, (i64, Value)>>>,
}

pub fn names(count: usize) -> impl Iterator<Item = String> {
    (0..count).map(|number| format!("fn-{number}"))
}

/// Creations and updates take half a second.
pub fn prepare(aws: &FakeAws) {
    aws.quirks(|quirks| (quirks.quotas, quirks.settle_delay) = (true, Duration::from_millis(500)));
    aws.add_role("app");
    aws.add_bucket(BUCKET);
    upload(aws, "one.zip", "one");
    upload(aws, "two.zip", "two");
}

/// A call takes 50 ms, and whatever AWS goes on working at takes `seconds`.
pub fn take_time(aws: &FakeAws, seconds: u64) {
    aws.clear_faults();
    aws.on_any().delay(Duration::from_millis(50));
    aws.quirks(|quirks| {
        quirks.settle_delay = Duration::from_secs(seconds);
        quirks.settles_every = Duration::from_millis(100);
    });
}

impl Rig {
    /// With no quotas and no delays, to set a large scene.
    pub async fn unlimited() -> Self {
        let rig = Self::start(100_000).await;
        rig.aws.quirks(|quirks| {
            quirks.quotas = false;
            quirks.settles_every = Duration::from_millis(200);
        });
        rig
    }

    /// Starts the operator again with its default share, on a fake with quotas that takes its time.
    pub async fn restart_with_limits(&mut self) {
        self.operator.kill();
        self.operator.args.retain(|arg| !arg.starts_with("--aws-quota-percent"));
        self.aws.quirks(|quirks| quirks.quotas = true);
        take_time(&self.aws, 5);
        self.aws.clear_calls();
        self.operator.start().await;
    }

    /// Gives standard functions the code at `key`.
    pub async fn release(&self, names: impl Iterator<Item = String>, key: &str) -> Cost {
        self.apply(names, standard(&self.aws, from_s3(key)), "Synced").await
    }

    pub async fn start(quota_percent: u32) -> Self {
        Self::with_values(quota_percent, json!({})).await
    }

    /// Starts the operator with `more` among the chart's values.
    pub async fn with_values(quota_percent: u32, more: Value) -> Self {
        let values = json!({"aws": {"quotaPercent": quota_percent}, "driftInterval": "1m", "log": {"level": "info"}});
        let (aws, mut operator, functions) = install(with(values, more)).await;
        prepare(&aws);
        operator.start().await;
        operator.says("leading").await;

        let states = Arc::<Mutex<HashMap<_, _>>>::default();
        let (seen, changes) =
            (Arc::clone(&states), watcher(functions.api(), watcher::Config::default()));
        tokio::spawn(changes.default_backoff().applied_objects().for_each(move |object| {
            if let Ok(object) = object {
                let (generation, ready) = (
                    object.metadata.generation.unwrap(),
                    condition(&object.data["status"], "Ready"),
                );
                let reason = if ready["observedGeneration"] == generation {
                    ready["reason"].clone()
                } else {
                    Value::Null
                };
                seen.lock().insert(object.name_any(), (generation, reason));
            }
            std::future::ready(())
        }));
        Self { aws, operator, functions, states }
    }

    /// Applies a spec that differs from the last, and waits for all to have this reason.
    pub async fn apply(
        &self,
        names: impl Iterator<Item = String>,
        spec: Value,
        reason: &str,
    ) -> Cost {
        self.apply_each(names, |_| spec.clone(), reason).await
    }

    pub async fn apply_each(
        &self,
        names: impl Iterator<Item = String>,
        spec: impl Fn(&str) -> Value,
        reason: &str,
    ) -> Cost {
        let generation =
            |name: &str| self.states.lock().get(name).map_or(0, |(generation, _)| *generation);
        let mut open: Vec<_> = names.map(|name| (generation(&name), name)).collect();
        let (count, began) = (open.len(), Instant::now());
        self.aws.clear_calls();
        stream::iter(&open)
            .for_each_concurrent(2, |(_, name)| self.functions.apply(name, spec(name)))
            .await;
        while !open.is_empty() {
            assert!(began.elapsed() < Duration::from_mins(40), "{open:?} did not get to {reason}");
            sleep(Duration::from_millis(50)).await;
            let states = self.states.lock();
            open.retain(|(before, name)| {
                !states.get(name).is_some_and(|(now, said)| now > before && said == reason)
            });
        }
        Cost::of(&self.aws, began, count)
    }

    /// Waits until `count` standard functions have been checked since the calls were cleared.
    pub async fn checked(&self, count: usize) {
        while self.aws.count("GetFunctionUrlConfig") < count {
            sleep(Duration::from_millis(count as u64 / 5)).await;
        }
    }

    pub fn peak_memory(&self) -> f64 {
        crate::process::peak_memory(self.operator.pid())
    }
}

pub struct Cost {
    pub seconds: f64,
    /// To Lambda, for each function.
    pub calls: f64,
    /// Those of them that count against the small quota.
    pub small: f64,
    /// Those of these that list a whole account, as the sweep does.
    pub of_sweep: f64,
    throttled: f64,
}

impl Cost {
    pub fn of(aws: &FakeAws, began: Instant, functions: usize) -> Self {
        let (seconds, calls) = (began.elapsed().as_secs_f64(), aws.calls());
        let count = |is_so: fn(&Call) -> bool| calls.iter().filter(|it| is_so(it)).count() as f64;
        let all = count(|call| call.service == Service::Lambda);
        Self {
            seconds,
            calls: all / functions as f64,
            small: count(is_of_small_quota) / functions as f64,
            of_sweep: count(lists_the_account) / functions as f64,
            throttled: count(|it| it.service == Service::Lambda && it.status == Some(429)) / all,
        }
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seconds, calls, small, of_sweep, throttled } = self;
        write!(
            f,
            "{seconds:.1} s; for each function {calls:.2} Lambda calls, {small:.2} of the small \
             quota, {of_sweep:.2} of those for the sweep; {:.2}% throttled",
            throttled * 100.0
        )
    }
}

/// Whether this is a call with which the sweep lists all functions or all mappings.
pub fn lists_the_account(call: &Call) -> bool {
    is_of_small_quota(call) && !call.is_write && call.resource.is_empty()
}

pub fn spread(mut times: Vec<Duration>) -> String {
    times.sort();
    let at = |percent: usize| times[(times.len() * percent).div_ceil(100) - 1].as_secs_f64();
    format!("median {:.2} s, p99 {:.2} s, longest {:.2} s", at(50), at(99), at(100))
}
