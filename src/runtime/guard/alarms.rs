//! Reads the alarms of a session's canaries, many to a call.

use std::collections::HashMap;
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use tokio::time::Instant;

use super::histories::Histories;
use super::retry::{READ_TRIES, retry, until};
use crate::api::rollout::RolloutNote;
use crate::aws::SessionKey;
use crate::cluster::ObjectKey;
use crate::model::signals::{ALARMS_PER_CALL, Signals, WantedAlarms};
use crate::plan::guard::Watch;
use crate::reconcile::Context;

/// With the default share of its quota, CloudWatch takes 31 calls in 5 s. Those have one full
/// round, and four for new canaries.
const MAX_ALARMS_IN_A_FULL_ROUND: usize = 20 * ALARMS_PER_CALL;
const MAX_NEW_ALARMS: usize = 2 * ALARMS_PER_CALL;
const STATES_DEADLINE: Duration = Duration::from_secs(10);

/// Canaries whose alarms are read together.
#[derive(Default)]
pub struct Batch {
    wanted: WantedAlarms,
    canaries: Vec<Asked>,
    at: Timestamp,
}

struct Asked {
    key: ObjectKey,
    note: RolloutNote,
    alarms: Vec<String>,
}

/// Returns the reads to start now: for every canary in a full round, and else only for new ones.
///
/// If there are more alarms than a round has room for, namespaces take turns, and within each the
/// canary that has waited longest goes first.
pub fn due(context: &Context, session: &SessionKey, is_full_round: bool) -> Vec<Batch> {
    let at = (context.clock)();
    let mut objects = context.canaries.lock();
    let mut waiting: Vec<(&ObjectKey, &mut Watch)> = Vec::new();
    for (key, object) in objects.iter_mut().filter(|(_, object)| object.is_in(session)) {
        waiting.extend(object.canaries.iter_mut().map(|watched| (key, &mut watched.watch)));
    }
    waiting.retain(|(_, watch)| {
        watch.needs_alarms() && (is_full_round || watch.alarms_asked_at().is_none())
    });
    waiting.sort_by_key(|(_, watch)| watch.alarms_asked_at());
    let mut alarms_before = HashMap::<&str, usize>::new();
    let mut waiting: Vec<_> = (waiting.into_iter())
        .map(|(key, watch)| {
            let count = alarms_before.entry(&key.namespace).or_default();
            *count += watch.canary().policy.alarms.len();
            (*count, key, watch)
        })
        .collect();
    waiting.sort_by_key(|(count, ..)| *count);

    let mut batches = Vec::new();
    let mut batch = Batch { at, ..Batch::default() };
    let room = if is_full_round { MAX_ALARMS_IN_A_FULL_ROUND } else { MAX_NEW_ALARMS };
    let mut alarms_in_round = 0;
    for (_, key, watch) in waiting {
        let (note, alarms) = (watch.canary().note.clone(), watch.canary().policy.alarms.clone());
        let added = alarms.iter().filter(|name| !batch.wanted.0.contains_key(*name)).count();
        if batch.wanted.0.len() + added > ALARMS_PER_CALL && !batch.canaries.is_empty() {
            alarms_in_round += batch.wanted.0.len().max(ALARMS_PER_CALL);
            batches.push(std::mem::replace(&mut batch, Batch { at, ..Batch::default() }));
        }
        if alarms_in_round >= room {
            break;
        }
        watch.note_alarms_asked(at);
        batch.wanted.add(&alarms, note.began());
        batch.canaries.push(Asked { key: key.clone(), note, alarms });
    }
    batches.extend((!batch.canaries.is_empty()).then_some(batch));
    batches
}

pub async fn read(context: &Context, signals: &impl Signals, histories: &Histories, batch: Batch) {
    let names = batch.wanted.names();
    let states = retry(READ_TRIES, || signals.alarm_states(&names));
    let mut alarms = until(Instant::now() + STATES_DEADLINE, states).await;
    // One that rings now does not wait for the history of another.
    batch.tell(context, |watch| {
        watch.judge(&alarms);
    });
    if let Ok(alarms) = &mut alarms {
        histories.fill_in(signals, alarms, &batch.wanted, batch.at).await;
    }
    batch.tell(context, |watch| watch.note_alarms(&alarms, batch.at, (context.clock)()));
    if let Some(name) = alarms.as_ref().ok().and_then(|alarms| alarms.keys().next()) {
        histories.probe(signals, name, batch.at).await;
    }
}

impl Batch {
    /// Passes over a canary whose alarms were edited meanwhile.
    fn tell(&self, context: &Context, tell: impl Fn(&mut Watch)) {
        for Asked { key, note, alarms } in &self.canaries {
            context.canaries.with_watch(key, note, |watch| {
                if watch.canary().policy.alarms == *alarms {
                    tell(watch);
                }
            });
        }
    }
}
