//! The life of a managed role, under a referee that fails on any moment without a needed right.

mod cost;
mod network;
mod order;
mod ownership;
mod refusals;

use std::time::Duration;

use fake_aws::{Call, External, Right, Service};
use lambda_operator::embedded::Settings;
use serde_json::{Value, json};
use testkit::*;
use tokio::time::sleep;

use super::api_server::{ACCOUNTS, FUNCTIONS, Id};
use super::operator::settings;
use super::outage::{OutageReferee, needing};
use super::simulate;
use super::world::World;

pub fn with_boundary() -> Settings {
    Settings { role_boundary: Some(BOUNDARY.into()), ..settings() }
}

impl World {
    /// IAM's own reads are 3 s late, and other services hear of a change after 8 s.
    pub fn with_managed_roles() -> Self {
        let w = Self::with(with_boundary());
        add_boundary(&w.aws, "lambda-operator-boundary");
        w.aws.add_subnet("subnet-1");
        w.aws.add_security_group("sg-1");
        w.aws.quirks(|quirks| {
            quirks.iam_read_delay = Duration::from_secs(3);
            quirks.iam_propagation = Duration::from_secs(8);
        });
        w.state().outage = Some(OutageReferee::default());
        w
    }

    pub async fn deploy(&self, spec: Value) -> Duration {
        self.apply("fn", spec);
        self.until("the function to be ready", |w| w.is_ready("fn")).await
    }

    async fn reaches(&self, reason: &str) -> String {
        self.until(reason, |w| w.reason("fn").is_some_and(|now| now == reason)).await;
        self.message("fn")
    }

    pub fn iam_calls(&self) -> Vec<Call> {
        self.aws.calls().into_iter().filter(|call| call.service == Service::Iam).collect()
    }

    fn iam_writes(&self) -> Vec<&'static str> {
        self.iam_calls().iter().filter(|call| call.is_write).map(|call| call.operation).collect()
    }

    fn may_read(&self, tables: [&str; 2]) -> [bool; 2] {
        tables.map(|name| may_read(&self.aws, &role_of(&self.aws, "fn"), name))
    }

    fn inline_policy(&self) -> Value {
        self.aws.role(&role_of(&self.aws, "fn")).unwrap()["Policies"]["lambda-operator"].take()
    }

    /// Lets a routine check come round, and whatever it finds be put right.
    async fn resync(&self) {
        sleep(Duration::from_mins(12)).await;
        self.until("the function to be ready", |w| w.is_ready("fn")).await;
    }
}

pub fn vpc() -> Value {
    json!({"vpcConfig": {"subnetIds": ["subnet-1"], "securityGroupIds": ["sg-1"]}})
}

/// An alias with one step, which waits for a person.
fn canary(spec: Value) -> Value {
    with(spec, json!({"aliases": [{"name": "live", "rollout": {"steps": [{"percent": 10}]}}]}))
}

fn with_alias(spec: Value) -> Value {
    let more = json!({"aliases": [{"name": "live"}], "env": [{"name": "PASSWORD", "value": "x"}]});
    with(spec, more)
}

fn unmanaged(spec: Value) -> Value {
    with(spec, json!({"managedRole": null, "role": ROLE}))
}

fn story(story: impl AsyncFnOnce(&World)) {
    simulate(1, async {
        let w = World::with_managed_roles();
        w.secret("x");
        story(&w).await;
        w.finish();
    });
}
