//! What the guard has learnt of one canary, and what it must do about it next.

use std::ops::Range;
use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;

use super::alarms::{self, Judgement};
use super::analysis::{self, Evidence};
use super::canary::Canary;
use super::reading::Reading;
use crate::api::rollout::{RolloutNote, Unwatched};
use crate::model::problem::{Class, Problem};
use crate::model::rollout::{CanaryReport, Verdict};
use crate::model::signals::{Alarms, Coverage, Metrics};

pub const ALARMS_EVERY: Duration = Duration::from_secs(5);
const METRICS_EVERY: Duration = Duration::from_mins(1);
const METRICS_AGAIN_AFTER: Duration = Duration::from_secs(10);
/// A shorter spell without signals prolongs the pause, and is not worth a reconcile or an alert.
const UNGUARDED_AFTER: Duration = Duration::from_secs(15);
/// A reconcile that has rejected a version takes its share away too. It gets this long to do so.
const HEAD_START_OF_A_RECONCILE: Duration = Duration::from_secs(3);
/// For a write that AWS has refused for a reason that does not pass by itself.
const REFUSED_AGAIN_AFTER: Duration = Duration::from_mins(1);

/// The label of `lambda_operator_canaries`. Its values are public.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::EnumIter)]
#[strum(serialize_all = "snake_case")]
pub enum State {
    Guarded,
    /// Its rollout has neither alarms nor an analysis.
    NoSignals,
    Unguarded,
    InsufficientData,
}

/// How far the write is that takes the share away.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Rollback {
    /// It is made as soon as there is a verdict.
    AtOnce,
    Running,
    /// It is left to a reconcile until then.
    After(Timestamp),
    Done,
}

#[derive(Clone, Debug)]
pub struct Watch {
    canary: Canary,
    verdict: Option<Verdict>,
    rollback: Rollback,
    has_rollback_failed: bool,
    alarms: Reading,
    metrics: Reading,
    coverage: Option<Coverage>,
    unwatched: Unwatched,
    /// What the object was last woken for: a long spell without signals, and the evidence.
    told: (bool, Evidence),
}

impl Watch {
    pub fn new(canary: Canary, now: Timestamp) -> Self {
        let reading = Reading::new(now, canary.note.is_unwatched());
        let mut watch = Self {
            verdict: None,
            rollback: Rollback::AtOnce,
            has_rollback_failed: false,
            alarms: reading.clone(),
            metrics: reading,
            coverage: None,
            unwatched: canary.note.unwatched.clone().unwrap_or_default(),
            told: (canary.note.is_unwatched(), Evidence::Awaited),
            canary: canary.clone(),
        };
        watch.update(canary, now);
        watch
    }

    pub fn canary(&self) -> &Canary {
        &self.canary
    }

    pub fn verdict(&self) -> Option<&Verdict> {
        self.verdict.as_ref()
    }

    /// Takes in a newer state of the object, in which the same rollout goes on.
    pub fn update(&mut self, canary: Canary, now: Timestamp) {
        let before = std::mem::replace(&mut self.canary, canary);
        let Canary { note, policy, .. } = &self.canary;
        if !note.is_same_step(&before.note) {
            self.unwatched = note.unwatched.clone().unwrap_or_default();
            self.told = (note.is_unwatched(), Evidence::Awaited);
        }
        if policy.alarms != before.policy.alarms {
            self.alarms = Reading::new(now, self.alarms.has_failed());
        }
        if !note.is_same_step(&before.note) || policy.analysis != before.policy.analysis {
            self.metrics = Reading::new(now, self.metrics.has_failed());
            self.coverage = None;
        }

        // The share may have landed just after the write that was to take it away.
        let has_new_share =
            self.canary.has_share && note.alias_revision != before.note.alias_revision;
        let is_rejected_by_a_reconcile = self.verdict.is_none() && !note.is_under_way();
        if is_rejected_by_a_reconcile || (self.rollback == Rollback::Done && has_new_share) {
            self.rollback = Rollback::After(later(now, HEAD_START_OF_A_RECONCILE));
        }
        self.verdict = self.verdict.take().or(note.verdict()).or(self.canary.request.clone());
    }

    pub fn needs_alarms(&self) -> bool {
        self.verdict.is_none() && !self.canary.policy.alarms.is_empty()
    }

    pub fn alarms_asked_at(&self) -> Option<Timestamp> {
        self.alarms.asked_at
    }

    pub fn note_alarms_asked(&mut self, now: Timestamp) {
        self.alarms.asked_at = Some(now);
    }

    /// Takes a verdict from alarms of which not all may have been read yet.
    pub fn judge(&mut self, alarms: &Alarms) -> Judgement {
        let Canary { note, policy, .. } = &self.canary;
        let judgement = alarms::judge(&policy.alarms, note.began(), alarms);
        self.verdict = self.verdict.take().or(judgement.verdict());
        judgement
    }

    pub fn note_alarms(&mut self, alarms: &Alarms, asked_at: Timestamp, now: Timestamp) {
        self.count_unwatched_time(now);
        let failure = match self.judge(alarms) {
            Judgement::Unknown(problem) => Some(problem),
            Judgement::Healthy | Judgement::Rang(_) => None,
        };
        self.alarms.note(asked_at, failure, ALARMS_EVERY);
        self.count_unwatched_time(now);
    }

    /// Returns the minutes to read, if a read is due.
    pub fn ask_for_metrics(&mut self, now: Timestamp) -> Option<Range<Timestamp>> {
        let every = if self.metrics.has_failed() { METRICS_AGAIN_AFTER } else { METRICS_EVERY };
        let is_due = self.metrics.asked_at.is_none_or(|asked_at| later(asked_at, every) <= now);
        if !is_due || self.verdict.is_some() || self.canary.limits().is_none() {
            return None;
        }
        self.metrics.asked_at = Some(now);
        Some(analysis::window(&self.canary.note, now))
    }

    pub fn note_metrics(
        &mut self,
        metrics: Result<Metrics, Problem>,
        asked_at: Timestamp,
        now: Timestamp,
    ) {
        self.count_unwatched_time(now);
        if let (Ok(metrics), Some(limits)) = (&metrics, self.canary.limits()) {
            let coverage = analysis::coverage(metrics, asked_at, self.canary.timeout);
            self.verdict = self.verdict.take().or(limits.verdict(metrics, &coverage));
            self.coverage = Some(coverage);
        }
        self.metrics.note(asked_at, metrics.err(), METRICS_EVERY);
        self.count_unwatched_time(now);
    }

    /// Says since when a signal cannot be read, and why.
    pub fn trouble(&self, now: Timestamp) -> Option<(Timestamp, Problem)> {
        let alarms = (!self.canary.policy.alarms.is_empty()).then_some(&self.alarms);
        let metrics = self.canary.limits().map(|_| &self.metrics);
        let troubles = alarms.into_iter().chain(metrics).filter_map(|it| it.trouble(now));
        troubles.min_by_key(|(since, _)| *since).filter(|_| self.verdict.is_none())
    }

    /// A spell is widened to whole seconds.
    fn count_unwatched_time(&mut self, now: Timestamp) {
        let Some(Time(step_began)) = self.canary.note.since else {
            return;
        };
        match (&self.unwatched.since, self.trouble(now)) {
            (None, Some((since, _))) => {
                let since = Timestamp::from_second(since.max(step_began).as_second());
                self.unwatched.since = since.ok().map(Time);
            }
            (Some(Time(since)), None) => {
                let spell = (now.as_second() + 1 - since.as_second()).max(0);
                let seconds = self.unwatched.seconds.saturating_add(spell);
                self.unwatched = Unwatched { seconds, since: None };
            }
            (None, None) | (Some(_), Some(_)) => {}
        }
    }

    /// Returns the note with the unwatched time as it has been counted here.
    fn note(&self) -> RolloutNote {
        let unwatched = Some(self.unwatched.clone()).filter(|it| *it != Unwatched::default());
        RolloutNote { unwatched, ..self.canary.note.clone() }
    }

    fn evidence(&self) -> Evidence {
        match (self.canary.limits(), self.note().pause_ends(&self.canary.policy)) {
            (Some(limits), Some(ends)) => limits.evidence(self.coverage.as_ref(), ends),
            _ => Evidence::Awaited,
        }
    }

    fn is_unguarded(&self, now: Timestamp) -> bool {
        self.trouble(now).is_some_and(|(since, _)| later(since, UNGUARDED_AFTER) <= now)
    }

    pub fn state(&self, now: Timestamp) -> State {
        if self.is_unguarded(now) || self.has_rollback_failed {
            State::Unguarded
        } else if self.evidence() == Evidence::Insufficient {
            State::InsufficientData
        } else if self.canary.policy.alarms.is_empty() && self.canary.limits().is_none() {
            State::NoSignals
        } else {
            State::Guarded
        }
    }

    /// Says whether a reconcile would find something new here. It says so once.
    pub fn has_news(&mut self, now: Timestamp) -> bool {
        self.count_unwatched_time(now);
        let is_held = self.unwatched.since.is_some() && (self.told.0 || self.is_unguarded(now));
        let news = (is_held, self.evidence());
        std::mem::replace(&mut self.told, news) != news && self.verdict.is_none()
    }

    pub fn report(&mut self, now: Timestamp) -> CanaryReport {
        self.count_unwatched_time(now);
        // The reconcile may put the spell in the status, and must then be woken at its end.
        self.told.0 |= self.unwatched.since.is_some();
        CanaryReport {
            note: self.note(),
            verdict: self.verdict.clone(),
            is_rolling_back: self.verdict.is_some()
                && !self.has_rollback_failed
                && matches!(self.rollback, Rollback::AtOnce | Rollback::Running),
            trouble: self.trouble(now).map(|(_, problem)| problem),
            coverage: self.coverage,
        }
    }

    /// Says whether the share must be taken away now. If so, [`Self::end_rollback`] must follow.
    pub fn begin_rollback(&mut self, now: Timestamp) -> bool {
        let is_due = match self.rollback {
            Rollback::AtOnce => self.verdict.is_some(),
            Rollback::After(time) => time <= now,
            Rollback::Running | Rollback::Done => false,
        };
        if is_due {
            self.rollback = Rollback::Running;
        }
        is_due
    }

    pub fn is_rolling_back(&self) -> bool {
        self.rollback == Rollback::Running
    }

    pub fn forget_running_rollback(&mut self) {
        if self.is_rolling_back() {
            self.rollback = Rollback::AtOnce;
        }
    }

    /// Says whether this is the first time that it has failed.
    pub fn end_rollback(&mut self, failure: Option<&Problem>, now: Timestamp) -> bool {
        self.rollback = match failure.map(Problem::class) {
            None => Rollback::Done,
            Some(Class::Retry) => Rollback::After(later(now, ALARMS_EVERY)),
            Some(_) => Rollback::After(later(now, REFUSED_AGAIN_AFTER)),
        };
        !std::mem::replace(&mut self.has_rollback_failed, failure.is_some()) && failure.is_some()
    }
}

fn later(time: Timestamp, by: Duration) -> Timestamp {
    time.checked_add(by).unwrap_or(time)
}
