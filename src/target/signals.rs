//! A reconcile's own read of the signals. No rollout starts or goes on without one.

use std::time::Duration;

use crate::api::rollout::{Requests, RolloutNote};
use crate::api::status::FunctionStatus;
use crate::model::attachment::Found;
use crate::model::function::{Desired, Observed};
use crate::model::problem::Problem;
use crate::model::rollout::{GuardReport, NOT_STARTED};
use crate::model::signals::{Alarms, Compared, Signals, WantedAlarms};

/// Adds the signals to `observed`, which has all else already.
pub async fn read(
    signals: &impl Signals,
    observed: &mut Observed,
    desired: &Desired,
    (status, requests): (&FunctionStatus, &Requests),
) {
    let current = observed.versions.as_ref().ok().and_then(|versions| versions.current.as_ref());
    let rollouts = Rollouts {
        desired,
        found: &observed.attachments,
        current: current.map(|version| version.number.as_str()),
        status,
        requests,
        guard: &observed.guard,
    };
    observed.alarms = rollouts.alarms(signals).await;
    observed.metrics_access = rollouts.try_metrics(signals).await;
}

/// What says which signals are needed: only those of a rollout that is under way or about to start.
struct Rollouts<'a> {
    desired: &'a Desired,
    found: &'a Found,
    current: Option<&'a str>,
    status: &'a FunctionStatus,
    requests: &'a Requests,
    guard: &'a GuardReport,
}

impl Rollouts<'_> {
    /// Reads the history only of the alarms whose state has changed since their rollout began.
    async fn alarms(&self, signals: &impl Signals) -> Alarms {
        let mut wanted = WantedAlarms::default();
        for (alias, rollout) in self.desired.rollouts() {
            let running = self.note(alias).filter(|note| note.is_under_way());
            let is_behind = self.next_move(alias).is_some();
            if (is_behind || running.is_some()) && !self.is_over(alias) {
                wanted.add(&rollout.alarms, running.and_then(RolloutNote::began));
            }
        }
        let mut alarms = signals.alarm_states(&wanted.names()).await?;
        for (name, alarm) in &mut alarms {
            if let Some(since) = wanted.history_since(name, alarm) {
                let history = signals.alarm_history(name, since).await;
                alarm.note_history(name, history, self.guard.at);
            }
        }
        Ok(alarms)
    }

    /// Fails if a rollout with an analysis is about to start, and metrics cannot be read. Its
    /// canary would have traffic with nothing to judge it by.
    async fn try_metrics(&self, signals: &impl Signals) -> Result<(), Problem> {
        let mut analysed = self.desired.rollouts().filter(|(_, it)| it.analysis.is_some());
        let starting = analysed.find_map(|(alias, _)| {
            let (stable, canary) = self.next_move(alias)?;
            let has_started = (self.note(alias)).is_some_and(|it| {
                it.version == canary && it.is_under_way() && it.step > NOT_STARTED
            });
            (!has_started && !self.is_over(alias)).then(|| Compared {
                function: self.desired.location.name.clone(),
                alias: alias.clone(),
                canary: canary.into(),
                stable: stable.into(),
                needs_duration: false,
            })
        });
        let Some(starting) = starting else { return Ok(()) };
        let now = self.guard.at;
        let minute = now.checked_sub(Duration::from_mins(1)).unwrap_or(now)..now;
        signals.metrics(&[starting], minute).await?.into_iter().try_for_each(|one| one.map(drop))
    }

    fn note(&self, alias: &str) -> Option<&RolloutNote> {
        self.status.inventory.rollouts.iter().find(|note| note.alias == alias)
    }

    /// Returns the version that the alias is on and the current one, if those differ.
    fn next_move(&self, alias: &str) -> Option<(&str, &str)> {
        let (from, to) = (self.found.routing(alias)?.version.as_str(), self.current?);
        (from != to).then_some((from, to))
    }

    /// Whether the current version is rejected, or the guard has a verdict against it.
    fn is_over(&self, alias: &str) -> bool {
        let note = self.note(alias).filter(|note| Some(note.version.as_str()) == self.current);
        let Some(note) = note else { return false };
        if note.is_under_way() {
            return self.guard.of(note).is_some_and(|report| report.verdict.is_some());
        }
        let handled = self.status.inventory.handled.as_ref();
        self.requests.retry.as_ref() == handled.and_then(|handled| handled.retry.as_ref())
    }
}
