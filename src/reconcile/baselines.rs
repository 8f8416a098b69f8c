//! The baseline of each object, which its reconciles leave and the sweep for drift compares.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

use crate::aws::SessionKey;
use crate::cluster::ObjectKey;
use crate::model::fingerprint::Fingerprint;
use crate::model::probe::{Baseline, Probe, ProbeKind};

/// The objects that each probe is of.
pub type Probes = BTreeMap<Probe, Vec<ObjectKey>>;

/// One of the sweep's loops.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Round {
    pub session: Arc<SessionKey>,
    pub kind: ProbeKind,
    /// Empty for a kind that is listed. The others are read one by one, and namespaces take turns.
    pub namespace: String,
}

impl Round {
    fn of(key: &ObjectKey, session: &Arc<SessionKey>, probe: &Probe) -> Self {
        let kind = ProbeKind::from(probe);
        let is_listed = matches!(kind, ProbeKind::Function | ProbeKind::Mapping);
        let namespace = if is_listed { String::new() } else { key.namespace.clone() };
        Self { session: Arc::clone(session), kind, namespace }
    }
}

#[derive(Default)]
pub struct Baselines {
    objects: Mutex<HashMap<ObjectKey, Entry>>,
    /// The rounds that have had probes since each was last found to have none.
    rounds: Mutex<BTreeSet<Round>>,
    new_round: Notify,
}

struct Entry {
    session: Arc<SessionKey>,
    baseline: Box<[(Probe, Option<Fingerprint>)]>,
    /// Absent while the object is being changed, and so is reconciled soon anyway.
    noted_at: Option<Instant>,
    /// The revision that was last swept. If the list lags behind GetFunction, that triggers once.
    swept_revision: Option<Fingerprint>,
}

impl Baselines {
    pub(super) fn note(&self, key: &ObjectKey, session: Arc<SessionKey>, baseline: Baseline) {
        let mut all = self.objects.lock();
        for (probe, _) in &baseline {
            if self.rounds.lock().insert(Round::of(key, &session, probe)) {
                self.new_round.notify_one();
            }
        }
        let entry = Entry {
            session,
            baseline: baseline.into(),
            noted_at: Some(Instant::now()),
            swept_revision: all.remove(key).and_then(|entry| entry.swept_revision),
        };
        all.insert(key.clone(), entry);
    }

    /// Takes the object out of the sweep until a reconcile notes a baseline again.
    pub(super) fn withdraw(&self, key: &ObjectKey) {
        if let Some(entry) = self.objects.lock().get_mut(key) {
            entry.noted_at = None;
        }
    }

    pub(super) fn forget(&self, key: &ObjectKey) {
        self.objects.lock().remove(key);
    }

    pub fn clear(&self) {
        self.objects.lock().clear();
    }

    pub fn rounds(&self) -> BTreeSet<Round> {
        self.rounds.lock().clone()
    }

    /// Returns once there may be a round that [`Self::rounds`] has not returned. It is cancel-safe.
    pub async fn until_new_round(&self) {
        self.new_round.notified().await;
    }

    /// Returns the probes of a round, or ends the round if it has none. A probe has no objects if
    /// all that have it are withdrawn.
    pub fn probes(&self, round: &Round) -> Option<Probes> {
        let Round { session, kind, namespace } = round;
        let all = self.objects.lock();
        let mut probes = Probes::new();
        let in_namespace =
            all.iter().filter(|(key, _)| namespace.is_empty() || key.namespace == *namespace);
        for (key, entry) in in_namespace.filter(|(_, entry)| entry.session == *session) {
            let of_entry = entry.baseline.iter().map(|(probe, _)| probe);
            for probe in of_entry.filter(|probe| ProbeKind::from(*probe) == *kind) {
                probes
                    .entry(probe.clone())
                    .or_default()
                    .extend(entry.noted_at.map(|_| key.clone()));
            }
        }
        if probes.is_empty() {
            self.rounds.lock().remove(round);
            return None;
        }
        Some(probes)
    }

    /// Takes in the value that AWS gave to a request from `asked_at`, and says whether it is news
    /// to the object.
    pub fn has_changed(
        &self,
        key: &ObjectKey,
        (probe, found): (&Probe, Option<Fingerprint>),
        asked_at: Instant,
    ) -> bool {
        let mut all = self.objects.lock();
        let entry =
            all.get_mut(key).filter(|entry| entry.noted_at.is_some_and(|at| at <= asked_at));
        let Some(entry) = entry else { return false };
        let is_repeated = matches!(probe, Probe::Function(_))
            && std::mem::replace(&mut entry.swept_revision, found) == found
            && found.is_some();
        !is_repeated && entry.baseline.iter().any(|(it, seen)| it == probe && *seen != found)
    }
}
