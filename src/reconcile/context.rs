//! What all reconciles of a process share.

use std::sync::Arc;

use k8s_openapi::jiff::Timestamp;

use super::baselines::Baselines;
use super::canaries::Canaries;
use super::concerns::Concerns;
use super::locks::FunctionLocks;
use super::queues::Queues;
use super::room::Room;
use super::settings::Settings;
use crate::aws::Aws;
use crate::cluster::{Dependents, Discovery, Fetcher, ObjectKey, Reader, Watches, WatchesInUse};
use crate::metrics::Metrics;
use crate::resolve::Artifacts;
use crate::target::{Caller, ListedMappings, Locator};

pub struct Context {
    pub settings: Settings,
    pub cluster_id: String,
    pub client: kube::Client,
    pub fetcher: Fetcher,
    pub aws: Aws,
    pub metrics: Arc<Metrics>,
    pub dependents: Dependents,
    pub watches: Watches,
    pub baselines: Baselines,
    pub listed_mappings: ListedMappings,
    pub concerns: Concerns,
    pub queues: Queues,
    pub canaries: Canaries,
    /// The wall clock. The simulation has its own.
    pub clock: fn() -> Timestamp,
    pub(super) artifacts: Artifacts,
    pub(super) locks: FunctionLocks,
    pub(super) room: Room,
    discovery: Discovery,
}

impl Context {
    pub fn new(
        settings: Settings,
        cluster_id: String,
        client: kube::Client,
        aws: Aws,
        metrics: Arc<Metrics>,
    ) -> Self {
        Self {
            watches: Watches::new(&settings.namespaces, settings.selector.as_deref()),
            settings,
            cluster_id,
            fetcher: Fetcher::new(client.clone()),
            client,
            aws,
            dependents: Dependents::default(),
            baselines: Baselines::default(),
            listed_mappings: ListedMappings::default(),
            concerns: Concerns::default(),
            queues: Queues::default(),
            canaries: Canaries::new(&metrics),
            clock: Timestamp::now,
            artifacts: Artifacts::new(&metrics),
            locks: FunctionLocks::default(),
            room: Room::new(&metrics),
            metrics,
            discovery: Discovery::default(),
        }
    }

    /// Drops what reconciles have noted here about an object that is gone.
    pub fn forget(&self, key: &ObjectKey) {
        self.dependents.remove(key);
        self.baselines.forget(key);
        self.concerns.forget(key);
        self.queues.set(key, None);
        self.canaries.lock().remove(key);
    }

    pub fn reader<'a>(&'a self, namespace: &'a str, in_use: &'a WatchesInUse) -> Reader<'a> {
        let Self { fetcher, discovery, watches, .. } = self;
        let cluster_references = &self.settings.cluster_references;
        Reader { fetcher, discovery, watches, in_use, cluster_references, namespace }
    }

    pub fn locator(&self) -> Locator<'_> {
        let Settings { require_account, allow_triggers, .. } = self.settings;
        let caller = Caller::Operator { require_account, allow_triggers };
        let role_boundary = self.settings.role_boundary.as_deref();
        Locator { aws: &self.aws, cluster_id: &self.cluster_id, caller, role_boundary }
    }
}
