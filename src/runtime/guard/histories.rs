//! The histories of alarms, which tell whether one rang between two reads of its state.
//!
//! An alarm's state says when it last changed, so its history is read once for each change.

use std::collections::{BTreeMap, HashMap};

use futures::future::join_all;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use tokio::time::Instant;

use super::retry::{READ_TRIES, retry, until};
use crate::model::problem::Problem;
use crate::model::signals::{Alarm, AlarmHistory, Signals, WantedAlarms};
use crate::plan::guard::ALARMS_EVERY;

const FORGET_HISTORY_AFTER: SignedDuration = SignedDuration::from_hours(1);

/// What the histories of a session's alarms have said.
#[derive(Default)]
pub struct Histories(Mutex<HistoryState>);

#[derive(Default)]
struct HistoryState {
    by_alarm: HashMap<String, Known>,
    /// Absent until a history has been asked for.
    is_denied: Option<bool>,
}

/// It holds for as long as the alarm's state stays the same.
struct Known {
    changed_at: Option<Timestamp>,
    since: Timestamp,
    rang_at: Option<Timestamp>,
    used_at: Timestamp,
}

impl Histories {
    pub fn is_denied(&self) -> bool {
        self.0.lock().is_denied == Some(true)
    }

    /// One history is read before any is needed, so that a missing right is told in good time.
    pub async fn probe(&self, signals: &impl Signals, name: &str, now: Timestamp) {
        if self.0.lock().is_denied.is_none() {
            // If it fails, the next round tries again.
            let _ = self.read(signals, name, now).await;
        }
    }

    pub async fn fill_in(
        &self,
        signals: &impl Signals,
        alarms: &mut BTreeMap<String, Alarm>,
        wanted: &WantedAlarms,
        now: Timestamp,
    ) {
        self.0
            .lock()
            .by_alarm
            .retain(|_, it| now.duration_since(it.used_at) < FORGET_HISTORY_AFTER);
        let reads = alarms.iter_mut().map(|(name, alarm)| async move {
            if let Some(since) = wanted.history_since(name, alarm) {
                self.fill_in_one(signals, (name, alarm), since, now).await;
            }
        });
        join_all(reads.collect::<Vec<_>>()).await;
    }

    async fn fill_in_one(
        &self,
        signals: &impl Signals,
        (name, alarm): (&str, &mut Alarm),
        since: Timestamp,
        now: Timestamp,
    ) {
        if let Some(known) = self.0.lock().by_alarm.get_mut(name)
            && known.changed_at == alarm.changed_at
            && known.since <= since
        {
            known.used_at = now;
            alarm.rang_at = known.rang_at;
            return;
        }
        alarm.note_history(name, self.read(signals, name, since).await, now);
        if let Alarm { changed_at: changed_at @ Some(_), rang_at, doubt: None, .. } = *alarm {
            let known = Known { changed_at, since, rang_at, used_at: now };
            self.0.lock().by_alarm.insert(name.into(), known);
        }
    }

    /// It ends before the next round, which asks again for what is still missing.
    async fn read(
        &self,
        signals: &impl Signals,
        name: &str,
        since: Timestamp,
    ) -> Result<Option<AlarmHistory>, Problem> {
        let read = retry(READ_TRIES, || signals.alarm_history(name, since));
        let history = until(Instant::now() + ALARMS_EVERY, read).await?;
        self.0.lock().is_denied = Some(history.is_none());
        Ok(history)
    }
}
