//! The *signals* by which a canary is judged: its alarms, and Lambda's metrics for its version.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::time::Duration;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::problem::{Problem, Reason};

pub const ALARMS_PER_CALL: usize = 100;
/// A call takes 500 queries, and a canary needs up to five.
pub const CANARIES_PER_METRICS_CALL: usize = 100;

/// An alarm and its history may give one change slightly different times.
const SAME_MOMENT: SignedDuration = SignedDuration::from_millis(500);
/// A history that does not show the last change by then is taken to be complete.
const LONGEST_HISTORY_LAG: SignedDuration = SignedDuration::from_mins(2);

/// Where signals come from.
pub trait Signals: Sync {
    /// Returns the present state of these alarms, without their history.
    fn alarm_states(&self, names: &BTreeSet<String>) -> impl Future<Output = Alarms> + Send;

    /// Returns `None` if the operator is not allowed to read it.
    fn alarm_history(
        &self,
        name: &str,
        since: Timestamp,
    ) -> impl Future<Output = Result<Option<AlarmHistory>, Problem>> + Send;

    /// Returns the metrics of whole minutes, in the order of `versions`. Those are at most
    /// [`CANARIES_PER_METRICS_CALL`].
    fn metrics(
        &self,
        versions: &[Compared],
        minutes: Range<Timestamp>,
    ) -> impl Future<Output = Result<Vec<Result<Metrics, Problem>>, Problem>> + Send;
}

/// Each alarm that exists, by its name.
pub type Alarms = Result<BTreeMap<String, Alarm>, Problem>;

#[derive(Clone, Debug)]
pub struct Alarm {
    pub is_ringing: bool,
    /// When its state last changed.
    pub changed_at: Option<Timestamp>,
    /// When it last began to ring, as far as its history has been read.
    pub rang_at: Option<Timestamp>,
    /// Why a history that was needed cannot vouch for the time since then.
    pub doubt: Option<Problem>,
}

impl Alarm {
    /// Takes in the answer of [`Signals::alarm_history`].
    pub fn note_history(
        &mut self,
        name: &str,
        answer: Result<Option<AlarmHistory>, Problem>,
        now: Timestamp,
    ) {
        let history = match answer {
            Ok(Some(history)) => history,
            Ok(None) => return,
            Err(problem) => return self.doubt = Some(problem),
        };
        self.rang_at = history.rang_at;
        let is_behind = self.changed_at.is_some_and(|changed_at| {
            let shows_it = (history.changed_at)
                .is_some_and(|shown| changed_at.duration_since(shown) < SAME_MOMENT);
            !shows_it && now.duration_since(changed_at) < LONGEST_HISTORY_LAG
        });
        self.doubt = is_behind.then(|| {
            let message = format!("the history of alarm {name} does not show its last change yet");
            Reason::Progressing.because(message)
        });
    }

    /// Whether only its history can tell if it has rung since then.
    pub fn may_have_rung_since(&self, since: Timestamp) -> bool {
        !self.is_ringing && self.changed_at.is_none_or(|changed_at| changed_at >= since)
    }
}

/// The alarms to read, each with the earliest time at which a rollout that names it began.
#[derive(Default)]
pub struct WantedAlarms(pub BTreeMap<String, Option<Timestamp>>);

impl WantedAlarms {
    pub fn add(&mut self, names: &[String], began: Option<Timestamp>) {
        for name in names {
            let earliest = self.0.entry(name.clone()).or_default();
            *earliest = earliest.iter().copied().chain(began).min();
        }
    }

    pub fn names(&self) -> BTreeSet<String> {
        self.0.keys().cloned().collect()
    }

    /// Returns from when this alarm's history is needed, if it is.
    pub fn history_since(&self, name: &str, alarm: &Alarm) -> Option<Timestamp> {
        self.0.get(name)?.filter(|since| alarm.may_have_rung_since(*since))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct AlarmHistory {
    /// When it last began to ring.
    pub rang_at: Option<Timestamp>,
    /// The newest change that the history has. It may lag behind the alarm's state.
    pub changed_at: Option<Timestamp>,
}

/// The two versions that share an alias's traffic.
#[derive(Clone, Debug)]
pub struct Compared {
    pub function: String,
    pub alias: String,
    pub canary: String,
    pub stable: String,
    /// Each series costs money, so the duration is asked for only if it has a limit.
    pub needs_duration: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Metrics {
    pub canary: Minutes,
    pub stable: Minutes,
    /// Of the canary, over all of the minutes.
    pub p99_duration: Option<Duration>,
}

/// The minutes that have data, each by its start.
pub type Minutes = BTreeMap<Timestamp, Counts>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub invocations: f64,
    pub errors: f64,
}

/// How far the metrics of a step reach.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coverage {
    /// What began before this has had the time to end, and to be reported.
    pub settled_until: Timestamp,
    /// The start of the newest minute that has data, for either version.
    pub newest_minute: Option<Timestamp>,
    /// Those of the canary that began before `settled_until`.
    pub invocations: f64,
}

/// Returns the problem of a read that is overdue.
pub fn no_answer() -> Problem {
    Reason::AwsError.because("CloudWatch has not answered in time: it is tried again")
}
