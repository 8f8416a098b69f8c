//! The triggers that other services keep, under a referee that fails on any moment that would lose
//! an event.

mod apis;
mod buckets;
mod cost;
mod life;
mod moves;
mod rules;
mod schedules;
mod tenants;
mod topics;

use std::time::Duration;

use fake_aws::{Call, Service};
use lambda_operator::embedded::Settings;
use serde_json::{Value, json};
use testkit::*;
use tokio::time::sleep;

use super::api_server::{APIS, FUNCTIONS, Id};
use super::delivery::{DeliveryReferee, SERVICES};
use super::operator::settings;
use super::roles::with_boundary;
use super::simulate;
use super::world::World;

pub fn allowing_triggers() -> Settings {
    Settings { allow_triggers: true, ..with_boundary() }
}

pub fn shop() -> Id {
    Id::new(APIS, "default", "shop")
}

pub fn function(more: Value) -> Value {
    with(inline("one"), more)
}

/// A function with one of the five lists of [`triggers`].
fn with_only(list: &str) -> Value {
    function(json!({list: triggers()[list]}))
}

impl World {
    /// With the sources of [`triggers`], and the `HTTPAPI` shop.
    pub async fn with_triggers() -> Self {
        let w = Self::with(allowing_triggers());
        add_boundary(&w.aws, "lambda-operator-boundary");
        add_sources(&w.aws);
        w.aws.quirks(|quirks| {
            quirks.iam_read_delay = Duration::from_secs(3);
            quirks.iam_propagation = Duration::from_secs(8);
        });
        w.state().delivery = Some(DeliveryReferee::default());
        w.deploy_api(json!({})).await;
        w
    }

    pub async fn deploy_api(&self, spec: Value) {
        self.apply(shop(), spec);
        self.until("the API to be ready", |w| w.is_ready(shop())).await;
    }

    pub async fn remove(&self, id: impl Into<Id>) {
        let id = id.into();
        self.delete(id.clone());
        self.until("the object to go", |w| w.object(id.clone()).is_none()).await;
    }

    /// Returns the message.
    async fn comes_to(&self, id: impl Into<Id>, reason: &str) -> String {
        let id = id.into();
        self.until(reason, |w| w.reason(id.clone()).is_some_and(|now| now == reason)).await;
        self.message(id)
    }

    /// The function is ready, and no search for lost claims is still to be made.
    pub fn knows_its_triggers(&self) -> bool {
        self.is_ready("fn") && self.status("fn")["inventory"]["mayLackClaims"].is_null()
    }

    pub fn keep_delivering(&self, services: &[Service]) {
        self.state().delivery = Some(DeliveryReferee { keeps: services.into() });
    }

    /// The alias of each trigger of the function, which is empty for the function itself.
    pub fn targets(&self) -> Vec<String> {
        let triggers = self.aws.triggers_of("fn").into_iter();
        triggers.map(|trigger| trigger.qualifier.unwrap_or_default()).collect()
    }

    fn trigger_calls(&self) -> Vec<Call> {
        self.aws.calls().into_iter().filter(|call| SERVICES.contains(&call.service)).collect()
    }

    fn trigger_writes(&self) -> Vec<&'static str> {
        self.trigger_calls().iter().filter(|it| it.is_write).map(|it| it.operation).collect()
    }

    /// Lets enough routine checks come round that even a shared answer has been asked for again.
    pub async fn two_resyncs(&self) {
        sleep(Duration::from_mins(23)).await;
    }
}

fn story(story: impl AsyncFnOnce(&World)) {
    simulate(1, async {
        let w = World::with_triggers().await;
        story(&w).await;
        w.finish();
        let policy = policy::with_triggers();
        assert_eq!(policy::not_allowed(&w.aws.all_calls(), &policy), [].into());
    });
}
