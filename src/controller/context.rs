//! What all passes share.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;

use super::Settings;
use super::foreign::Kinds;
use super::inputs::Dependents;
use super::queue::Queue;
use super::sweep::Sightings;
use crate::api::status::Location;
use crate::aws::Aws;
use crate::metrics::Metrics;
use crate::resolve::Artifacts;

pub struct Context {
    pub settings: Settings,
    pub cluster_id: String,
    pub client: kube::Client,
    pub aws: Aws,
    pub metrics: Arc<Metrics>,
    pub queue: Queue,
    pub dependents: Dependents,
    pub kinds: Kinds,
    pub artifacts: Artifacts,
    pub sightings: Sightings,
    /// The wall clock. The simulation has its own.
    pub clock: fn() -> Timestamp,
    pub turns: Turns,
}

impl Context {
    pub fn new(
        settings: Settings,
        cluster_id: String,
        client: kube::Client,
        aws: Aws,
        metrics: Arc<Metrics>,
        kinds: Kinds,
    ) -> Self {
        Self {
            settings,
            cluster_id,
            client,
            aws,
            metrics,
            kinds,
            queue: Queue::default(),
            dependents: Dependents::default(),
            artifacts: Artifacts::default(),
            sightings: Sightings::default(),
            clock: Timestamp::now,
            turns: Turns::default(),
        }
    }

    /// `interval` is an object's own, if it has one.
    pub fn resync(&self, interval: Option<&str>) -> Duration {
        let own = interval.and_then(|text| humantime::parse_duration(text).ok());
        own.unwrap_or(self.settings.resync_interval)
    }
}

/// Lets one pass at a time work on a thing in AWS, however many objects name it.
#[derive(Default)]
pub struct Turns(Mutex<HashMap<Location, Weak<tokio::sync::Mutex<()>>>>);

impl Turns {
    pub async fn take(&self, location: &Location) -> OwnedMutexGuard<()> {
        let lock = {
            let mut locks = self.0.lock();
            locks.retain(|_, lock| lock.strong_count() > 0);
            let slot = locks.entry(location.clone()).or_default();
            slot.upgrade().unwrap_or_else(|| {
                let lock = Arc::default();
                *slot = Arc::downgrade(&lock);
                lock
            })
        };
        lock.lock_owned().await
    }
}
