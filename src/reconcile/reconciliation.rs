//! The state of one reconcile while it runs, and the way to its target.

use std::hash::Hash;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time::Instant;

use super::account_finalizer;
use super::context::Context;
use super::memory::Memory;
use crate::api::function::Lifecycle;
use crate::api::{FINALIZER, REQUESTED_AT};
use crate::cluster::{Object, Reader, WatchesInUse};
use crate::model::fingerprint::Fingerprint;
use crate::model::info::ReconcileInfo;
use crate::model::outcome::Outcome;
use crate::model::probe::Baseline;
use crate::model::problem::{Class, Problem};
use crate::report::{self, events::Event};
use crate::resolve::Sources;
use crate::target::{Purpose, Target, TargetStatus, credentials_of, spec};

/// A status that can be reported on, and stored in an object.
pub trait StoredStatus:
    report::Status + Default + PartialEq + Serialize + DeserializeOwned + Send + Sync
{
}

impl<S> StoredStatus for S where
    S: report::Status + Default + PartialEq + Serialize + DeserializeOwned + Send + Sync
{
}

/// Why a reconcile runs.
#[derive(Clone, Copy)]
pub struct Trigger {
    /// When the last trigger came.
    pub at: Instant,
    /// Something has asked for AWS to be read, whether or not anything in the cluster has changed.
    pub is_forced: bool,
    /// The sweep or a notice says that something has changed in AWS.
    pub is_alerted: bool,
    /// Other edits of the namespace wait for their turn.
    pub has_backlog: bool,
}

pub struct Reconciliation<'a, Status> {
    pub context: &'a Context,
    pub object: Object<Status>,
    pub memory: &'a mut Memory,
    pub info: ReconcileInfo,
    pub trigger: Trigger,
    /// The object's own interval, or else the operator's.
    pub resync: Duration,
    /// Another reconcile's look-up of an artifact serves this one only if it began after this.
    pub(super) fresh_since: Instant,
    /// The values with which the object is at rest, if it may stay so.
    pub(super) resting_values: Option<Fingerprint>,
    /// The values that this reconcile has found, once it has read them all.
    pub(super) values: Option<Fingerprint>,
    /// They differ from those of the last reconcile, if there was one.
    pub(super) has_new_values: bool,
    /// The object has a URL or a policy, a change to which only its resync finds.
    pub(super) controls_access: bool,
    pub(super) watches: WatchesInUse,
    /// The purpose with which a deletion locates its target.
    pub(super) finalizing: Purpose,
}

impl<'a, Status: StoredStatus> Reconciliation<'a, Status> {
    pub fn new(
        context: &'a Context,
        object: Object<Status>,
        memory: &'a mut Memory,
        trigger: Trigger,
    ) -> Self {
        let generation = object.generation();
        let requested_at = object.annotation(REQUESTED_AT);
        memory.begin(Fingerprint::of(&(object.uid(), generation, &requested_at)));
        // It may be taking the place of an object that wrote to them a moment ago.
        if memory.ended_at.is_none() && !object.status.health().is_ready_at(generation) {
            memory.recent.doubt_listed_mappings();
        }
        let lifecycle = spec::parse::<Lifecycle>(object.spec()).unwrap_or_default();
        let duration = |text: Option<String>| humantime::parse_duration(&text?).ok();
        let progress_deadline =
            duration(lifecycle.progress_deadline).or(context.settings.default_progress_deadline);
        let info = ReconcileInfo {
            now: (context.clock)(),
            generation,
            requested_at,
            requests: object.requests_to_rollouts(),
            failed_reads: memory.backoff.failed_reads,
            progress_deadline: progress_deadline.filter(|_| object.deleted_at().is_none()),
            has_managed_role: lifecycle.managed_role.is_some(),
        };
        let resync = duration(lifecycle.interval).unwrap_or(context.settings.resync_interval);
        let fresh_since = memory.ended_at.map_or(trigger.at, |ended| ended.max(trigger.at));
        Self {
            context,
            object,
            memory,
            info,
            trigger,
            resync,
            fresh_since,
            resting_values: None,
            values: None,
            has_new_values: false,
            controls_access: false,
            watches: WatchesInUse::default(),
            finalizing: Purpose::Finalize,
        }
    }

    /// Takes in all that was read from the cluster, and says whether the reconcile can end here.
    /// Call this before the first call to AWS.
    pub fn stays_at_rest(&mut self, inputs: &impl Hash) -> bool {
        let ReconcileInfo { generation, requested_at, .. } = &self.info;
        self.values = Some(Fingerprint::of(&(self.object.uid(), generation, requested_at, inputs)));
        let before = std::mem::replace(&mut self.memory.values, self.values);
        self.has_new_values = before.is_some() && before != self.values;
        if self.has_new_values {
            self.memory.recent.clear();
            self.context.baselines.withdraw(&self.object.key);
        }
        self.values == self.resting_values
    }

    /// Stores a status, and tells the guard if that may concern it.
    pub async fn record(&mut self, report: (Status, Vec<Event>)) -> Result<(), Problem> {
        let before = self.object.status.rollouts().to_vec();
        self.object.record(report).await?;
        let Object { key, status, .. } = &self.object;
        let canaries = &self.context.canaries;
        canaries.count_rollbacks(key, &before, status.rollouts());
        if status.needs_the_guard() {
            canaries.ask_for_review(key);
        } else {
            canaries.ask_for_review_if_known(key);
        }
        Ok(())
    }

    /// Has the sweep look out for drift until the next reconcile. An object on which AWS is still
    /// at work is left out: it changes for that reason, and it is polled anyway.
    pub fn leave_to_the_sweep(&self, target: &Target, baseline: Baseline, outcome: &Outcome) {
        let is_at_work = |problem: &&Problem| problem.class() == Class::Progress && problem.polled;
        if self.context.settings.drift_interval.is_some()
            && !outcome.problems().iter().any(is_at_work)
        {
            self.context.baselines.note(&self.object.key, target.session.key(), baseline);
        } else {
            self.context.baselines.withdraw(&self.object.key);
        }
    }

    pub fn spec<Spec: DeserializeOwned>(&self) -> Result<Spec, Problem> {
        spec::parse(self.object.spec())
    }

    pub fn reader(&self) -> Reader<'_> {
        self.context.reader(&self.object.key.namespace, &self.watches)
    }

    pub fn sources<'b>(
        &'b self,
        reader: &'b Reader<'b>,
        target: &'b Target,
    ) -> Sources<'b, Reader<'b>> {
        Sources {
            cluster: reader,
            namespace: &self.object.key.namespace,
            aws: &target.session,
            artifacts: &self.context.artifacts,
            fresh_since: self.fresh_since,
        }
    }

    /// Finds the object's target, and keeps its account from being deleted under it.
    pub async fn locate(&mut self, purpose: Purpose) -> Result<Target, Problem>
    where
        Status: TargetStatus,
    {
        // A finalizer that was removed by hand comes back even if AWS may not be asked now.
        let has_been_ours = self.object.status.inventory().credentials.is_some();
        if has_been_ours && self.object.deleted_at().is_none() {
            self.object.add_finalizer(FINALIZER).await?;
        }
        let Self { context, object, .. } = &*self;
        let mut target = (context.locator())
            .locate(&self.reader(), &object.key, object.spec(), &object.status, purpose)
            .await?;
        if let Some(account) = target.account.take() {
            // The object's own finalizer says that it may already have something in the account.
            let is_user = object.has_finalizer(FINALIZER);
            account_finalizer::add(&context.client, &account, &object.key.namespace, is_user)
                .await?;
        }
        self.memory.session = Some(Arc::clone(&target.session));
        Ok(target)
    }

    /// Whether the object was last reached with other credentials than its spec now names.
    pub fn has_other_credentials_noted(&self) -> bool
    where
        Status: TargetStatus,
    {
        let account = self.spec::<Lifecycle>().unwrap_or_default().account_ref;
        let in_spec = credentials_of(account.as_ref().map(|account| account.name.as_str()));
        self.object.status.inventory().credentials.as_ref().is_some_and(|noted| *noted != in_spec)
    }
}
