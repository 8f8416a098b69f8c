//! Sets the scene for a canary, and reads what came of it.

use std::time::Duration;

use fake_aws::{AlarmState, FakeAws, Traffic};
use serde_json::{Value, json};
use testkit::{inline, with};

use super::api_server::Id;
use super::world::World;

pub fn rolling(text: &str, rollout: &Value) -> Value {
    with(inline(text), json!({"aliases": [{"name": "live", "rollout": rollout}]}))
}

/// One step of this length, and the alarm `errors`.
pub fn alarmed(pause: &str) -> Value {
    json!({"steps": [{"percent": 10, "pause": pause}], "alarms": ["errors"]})
}

/// The version that an alias points to, and the one that has a share with that share.
pub fn routing(aws: &FakeAws, function: &str) -> (String, Option<(String, f64)>) {
    let alias = aws.alias(function, "live").unwrap_or_default();
    let weights = alias["RoutingConfig"]["AdditionalVersionWeights"].as_object();
    let weighted = weights.and_then(|weights| weights.iter().next());
    (
        alias["FunctionVersion"].as_str().unwrap_or_default().into(),
        weighted.map(|(version, share)| (version.clone(), share.as_f64().unwrap())),
    )
}

/// Invocations of one version through the alias of `fn`, which begin now.
pub fn invoke(aws: &FakeAws, version: &str, invocations: u32, errors: u32, millis: u64) {
    let traffic = Traffic {
        alias: "live".into(),
        version: version.into(),
        at: aws.now(),
        invocations,
        errors,
        duration: Duration::from_millis(millis),
    };
    aws.record_traffic("fn", traffic);
}

impl World {
    /// A world in which version 2 of `fn` has just got its first share.
    pub async fn with_canary(rollout: &Value) -> Self {
        let w = Self::new();
        w.start_canaries(&["fn".into()], |text| rolling(text, rollout)).await;
        w
    }

    pub async fn start_canaries(&self, ids: &[Id], spec: impl Fn(&str) -> Value) {
        self.aws.set_alarm("errors", AlarmState::Ok);
        for id in ids {
            self.apply(id.clone(), spec("one"));
        }
        self.until("the first release", |w| ids.iter().all(|id| w.is_ready(id.clone()))).await;
        for id in ids {
            self.apply(id.clone(), spec("two"));
        }
        let has_begun =
            |id: &Id| self.status(id.clone())["inventory"]["rollouts"][0]["since"].is_string();
        self.until("the first step", |_| ids.iter().all(has_begun)).await;
    }

    pub fn has_share(&self, function: &str) -> bool {
        routing(&self.aws, function).1.is_some()
    }

    /// Returns how long it took.
    pub async fn until_reason(&self, reason: &str) -> Duration {
        self.until(reason, |w| w.reason("fn").is_some_and(|now| now == reason)).await
    }

    /// Returns the value of a metric of the operator, given with its labels.
    pub fn metric(&self, series: &str) -> String {
        let (text, start) = (self.metrics(), format!("lambda_operator_{series} "));
        text.lines().find_map(|line| line.strip_prefix(&start)).unwrap_or_default().into()
    }
}
