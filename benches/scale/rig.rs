//! The operator as the chart runs it, with a fake AWS that holds to Lambda's quotas.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use fake_aws::{FakeAws, Service};
use futures::{StreamExt, stream};
use kube::ResourceExt;
use kube::runtime::{WatchStreamExt, watcher};
use parking_lot::Mutex;
use serde_json::{Value, json};
use testkit::{BUCKET, Objects, Operator, condition, install, upload};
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

impl Rig {
    pub async fn start(quota_percent: u32) -> Self {
        let values = json!({"aws": {"quotaPercent": quota_percent}, "driftInterval": "1m", "log": {"level": "info"}});
        let (aws, mut operator, functions) = install(values).await;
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
            assert!(began.elapsed() < Duration::from_mins(20), "{open:?} did not get to {reason}");
            sleep(Duration::from_millis(50)).await;
            let states = self.states.lock();
            open.retain(|(before, name)| {
                !states.get(name).is_some_and(|(now, said)| now > before && said == reason)
            });
        }
        Cost::of(&self.aws, began, count)
    }

    /// Waits until each of `count` functions has been read once since the calls were cleared.
    pub async fn checked(&self, count: usize) {
        while self.aws.count("GetFunction") < count {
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
    throttled: f64,
    to_s3: usize,
}

impl Cost {
    pub fn of(aws: &FakeAws, began: Instant, functions: usize) -> Self {
        let (seconds, calls) = (began.elapsed().as_secs_f64(), aws.calls());
        let to = |service| calls.iter().filter(|call| call.service == service).count();
        let throttled = calls.iter().filter(|call| call.status == Some(429)).count();
        let all = to(Service::Lambda) as f64;
        Self {
            seconds,
            calls: all / functions as f64,
            throttled: throttled as f64 / all,
            to_s3: to(Service::S3),
        }
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seconds, calls, throttled, to_s3 } = self;
        let throttled = throttled * 100.0;
        write!(
            f,
            "{seconds:.1} s, {calls:.2} Lambda calls a function, {throttled:.2}% throttled, {to_s3} calls to S3"
        )
    }
}
