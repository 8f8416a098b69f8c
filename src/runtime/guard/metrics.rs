//! Reads the metrics of a session's canaries, many to a call.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;
use tokio::time::Instant;

use super::retry::{READ_TRIES, retry, until};
use crate::api::rollout::RolloutNote;
use crate::aws::SessionKey;
use crate::cluster::ObjectKey;
use crate::model::signals::{CANARIES_PER_METRICS_CALL, Compared, Metrics, Signals};
use crate::reconcile::Context;

const DEADLINE: Duration = Duration::from_secs(20);

/// Canaries that are judged by the same minutes.
pub struct Batch {
    minutes: Range<Timestamp>,
    canaries: Vec<(ObjectKey, RolloutNote, Compared)>,
    at: Timestamp,
}

/// Returns the reads to start now.
pub fn due(context: &Context, session: &SessionKey) -> Vec<Batch> {
    let at = (context.clock)();
    let mut by_minutes = BTreeMap::<_, Vec<_>>::new();
    for (key, object) in context.canaries.lock().iter_mut().filter(|(_, it)| it.is_in(session)) {
        let Some(function) = &object.function else { continue };
        for watched in &mut object.canaries {
            let Some(minutes) = watched.watch.ask_for_metrics(at) else { continue };
            let canary = watched.watch.canary();
            let compared = Compared {
                function: function.name.clone(),
                alias: canary.note.alias.clone(),
                canary: canary.note.version.clone(),
                stable: canary.stable.clone(),
                needs_duration: canary.limits().is_some_and(|it| it.max_p99_duration.is_some()),
            };
            let asked = (key.clone(), canary.note.clone(), compared);
            by_minutes.entry((minutes.start, minutes.end)).or_default().push(asked);
        }
    }
    let mut batches = Vec::new();
    for ((start, end), canaries) in by_minutes {
        for canaries in canaries.chunks(CANARIES_PER_METRICS_CALL) {
            batches.push(Batch { minutes: start..end, canaries: canaries.to_vec(), at });
        }
    }
    batches
}

pub async fn read(context: &Context, signals: &impl Signals, batch: Batch) {
    let Batch { minutes, canaries, at } = batch;
    let versions: Vec<_> = canaries.iter().map(|(_, _, compared)| compared.clone()).collect();
    let answers = if minutes.is_empty() {
        Ok(vec![Ok(Metrics::default()); versions.len()])
    } else {
        let read = retry(READ_TRIES, || signals.metrics(&versions, minutes.clone()));
        until(Instant::now() + DEADLINE, read).await
    };
    let answers = answers.unwrap_or_else(|problem| vec![Err(problem); versions.len()]);
    for ((key, note, _), metrics) in canaries.iter().zip(answers) {
        context.canaries.with_watch(key, note, |watch| {
            if watch.canary().note.is_same_step(note) {
                watch.note_metrics(metrics, at, (context.clock)());
            }
        });
    }
}
