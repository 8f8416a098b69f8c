//! The canaries that the guard watches. This is all that the guard and the reconciles share.
//!
//! A reconcile asks the guard to *review* an object whenever its status may have a canary, and the
//! guard then reads the object for itself. In the other direction, a reconcile takes a report of
//! what the guard has seen. Neither ever waits for the other.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use k8s_openapi::jiff::Timestamp;
use parking_lot::{Mutex, MutexGuard};
use strum::IntoEnumIterator;
use tokio::sync::{Notify, watch};

use crate::api::rollout::RolloutNote;
use crate::aws::{Session, SessionKey};
use crate::cluster::ObjectKey;
use crate::metrics::{Counted, Metrics};
use crate::model::rollout::{Cause, GuardReport};
use crate::plan::guard::{State, Watch};

pub struct Canaries {
    objects: Mutex<BTreeMap<ObjectKey, Guarded>>,
    to_review: Mutex<BTreeSet<ObjectKey>>,
    review_is_asked: Notify,
    /// Changes whenever a canary has got a verdict.
    verdicts: watch::Sender<()>,
    metrics: Arc<Metrics>,
}

/// One object that has canaries.
pub struct Guarded {
    pub uid: String,
    pub resource_version: u64,
    /// Absent while the guard must leave the object alone.
    pub function: Option<Function>,
    pub canaries: Vec<Watched>,
}

/// The function in AWS, as the object may reach it.
#[derive(Clone)]
pub struct Function {
    pub session: Arc<Session>,
    pub name: String,
    /// The object's value of the owner tag.
    pub owner: String,
}

/// A watch, and what has been said of it in metrics and Events.
pub struct Watched {
    pub watch: Watch,
    pub has_warned_of_history: bool,
    state: Option<(State, Counted)>,
    is_rollback_counted: bool,
}

impl Guarded {
    /// Whether the guard of this session watches it.
    pub fn is_in(&self, session: &SessionKey) -> bool {
        self.function.as_ref().is_some_and(|function| *function.session.key() == *session)
    }
}

impl Watched {
    pub fn new(watch: Watch) -> Self {
        // A rejection in the status was counted when it was stored.
        let is_rollback_counted = !watch.canary().note.is_under_way();
        Self { watch, has_warned_of_history: false, state: None, is_rollback_counted }
    }

    pub fn is_of(&self, note: &RolloutNote) -> bool {
        self.watch.canary().note.is_same_rollout(note)
    }

    /// Counts it in `lambda_operator_canaries`, and says whether the state is a new one.
    pub fn count_as(&mut self, state: State, metrics: &Metrics) -> bool {
        let is_new = self.state.as_ref().is_none_or(|(before, _)| *before != state);
        if is_new {
            self.state = Some((state, metrics.count_canary(state.into())));
        }
        is_new
    }
}

impl Canaries {
    pub(super) fn new(metrics: &Arc<Metrics>) -> Self {
        Cause::iter().for_each(|cause| metrics.rolled_back(cause.into(), 0));
        for state in State::iter() {
            metrics.count_canary(state.into());
        }
        Self {
            objects: Mutex::default(),
            to_review: Mutex::default(),
            review_is_asked: Notify::new(),
            verdicts: watch::Sender::new(()),
            metrics: Arc::clone(metrics),
        }
    }

    pub fn lock(&self) -> MutexGuard<'_, BTreeMap<ObjectKey, Guarded>> {
        self.objects.lock()
    }

    /// Works on the watch of a rollout, if the guard still has one, and announces a new verdict.
    pub fn with_watch<T>(
        &self,
        key: &ObjectKey,
        note: &RolloutNote,
        work: impl FnOnce(&mut Watch) -> T,
    ) -> Option<T> {
        let mut objects = self.lock();
        let watched = objects.get_mut(key)?.canaries.iter_mut().find(|it| it.is_of(note))?;
        let had_verdict = watched.watch.verdict().is_some();
        let result = work(&mut watched.watch);
        if !had_verdict && watched.watch.verdict().is_some() {
            self.announce_verdict();
        }
        Some(result)
    }

    pub fn ask_for_review(&self, key: &ObjectKey) {
        self.to_review.lock().insert(key.clone());
        self.review_is_asked.notify_one();
    }

    pub fn ask_for_review_if_known(&self, key: &ObjectKey) {
        if self.lock().contains_key(key) {
            self.ask_for_review(key);
        }
    }

    /// Waits until a review is asked for, and takes all that are. It is cancel-safe.
    pub async fn next_reviews(&self) -> BTreeSet<ObjectKey> {
        self.review_is_asked.notified().await;
        std::mem::take(&mut self.to_review.lock())
    }

    pub fn announce_verdict(&self) {
        self.verdicts.send_replace(());
    }

    pub fn verdicts(&self) -> watch::Receiver<()> {
        self.verdicts.subscribe()
    }

    pub(super) fn report(&self, key: &ObjectKey, now: Timestamp) -> GuardReport {
        let mut objects = self.lock();
        let object = objects.get_mut(key).filter(|object| object.function.is_some());
        let canaries = object.into_iter().flat_map(|object| &mut object.canaries);
        GuardReport { at: now, canaries: canaries.map(|it| it.watch.report(now)).collect() }
    }

    /// Returns once the guard has a verdict against this rollout, which may be never.
    pub(super) async fn until_rejected(&self, key: &ObjectKey, note: &RolloutNote) {
        let mut verdicts = self.verdicts();
        while self.with_watch(key, note, |watch| watch.verdict().is_some()) != Some(true) {
            // The sender lives as long as `self`.
            let _ = verdicts.changed().await;
        }
    }

    /// Counts the rejections that a status has gained.
    pub(super) fn count_rollbacks(
        &self,
        key: &ObjectKey,
        before: &[RolloutNote],
        now: &[RolloutNote],
    ) {
        for note in now {
            let is_known = before.iter().any(|old| {
                old.alias == note.alias && !old.is_under_way() && old.back_to == note.back_to
            });
            let Some(verdict) = note.verdict().filter(|_| !is_known) else { continue };
            self.count_rollback(key, note, verdict.cause);
        }
    }

    /// A canary's rollback is counted by the guard's write or by the status, whichever is first.
    pub fn count_rollback(&self, key: &ObjectKey, note: &RolloutNote, cause: Cause) {
        let mut objects = self.lock();
        let mut canaries = objects.get_mut(key).into_iter().flat_map(|it| &mut it.canaries);
        let watched = canaries.find(|it| it.watch.canary().note.alias == note.alias);
        let is_counted = (watched.filter(|_| note.back_to.is_none()))
            .is_some_and(|watched| std::mem::replace(&mut watched.is_rollback_counted, true));
        if !is_counted {
            self.metrics.rolled_back(cause.into(), 1);
        }
    }
}
