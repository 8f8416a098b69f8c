//! What passes remember of an object between them. It only sets their pace: losing it, as a
//! restart does, loses no change.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use tokio::time::Instant;

use crate::metrics::Counted;
use crate::model::outcome::Outcome;
use crate::model::plan::Plan;
use crate::model::priority::Priority;
use crate::model::problem::{Class, Problem, Reason, listing};
use crate::model::step::{Action, Step, Subject};
use crate::plan::deletion::CREATION_LAG;
use crate::report::conditions::{headline, only_failed_reads};
use crate::report::pace;

/// When the next pass is due; `None` leaves it to a watch event.
pub type Next = Option<(Priority, Duration)>;

/// After this many tries, an object that keeps failing waits its turn among the resyncs.
const PROMPT_TRIES: u32 = 3;

#[derive(Default)]
pub struct Memory {
    /// The uid, generation and requestedAt that the rest is about.
    of: (String, i64, Option<String>),
    pub failed_reads: u32,
    /// The later of the end of the last pass, and the last event that asked for one.
    pub fresh_since: Option<Instant>,
    /// The class of the last pass's problem, and how many passes in a row came before with it.
    streak: Option<(Class, u32)>,
    accepted: BTreeMap<Subject, Accepted>,
    refused: BTreeMap<Subject, Action>,
    /// A hash of the inputs from other objects when the function was last ready.
    pub ready_inputs: Option<u64>,
    /// For the metrics: when an edit that is not ready yet was first seen, whether drift is being
    /// put right, and the object's place in the count.
    pub edited_at: Option<Instant>,
    pub repairing: bool,
    pub counted: Option<Counted>,
}

/// A write that AWS took, for a subject that has not been seen in sync since.
struct Accepted {
    action: Action,
    paths: BTreeSet<String>,
    repeats: u32,
    held_until: Option<Instant>,
}

impl Memory {
    /// An edit, or a request for a check, starts afresh.
    pub fn begin(&mut self, uid: &str, generation: i64, requested_at: Option<String>) {
        let of = (uid.to_owned(), generation, requested_at);
        if self.of != of {
            (self.of, self.failed_reads, self.streak) = (of, 0, None);
            self.accepted.clear();
            self.refused.clear();
        }
    }

    pub fn forget_settled(&mut self, plan: &Plan) {
        self.accepted.retain(|subject, _| plan.is_open(subject));
        self.refused.retain(|subject, _| plan.is_open(subject));
    }

    /// Holds back a step that AWS has accepted before to no effect. Says why, and for how long.
    pub fn holds(&mut self, step: &Step, resync: Duration) -> Option<(Problem, Duration)> {
        let earlier = self.accepted.get_mut(&step.subject).filter(|a| a.is_repeated_by(step))?;
        let (problem, patience) = if step.action.is_creation() {
            let message = "AWS has accepted its creation, and does not show it yet";
            (Reason::Progressing.because(message), CREATION_LAG)
        } else {
            let problem = step.setback.clone().unwrap_or_else(|| {
                Reason::NotConverging.because(format!(
                    "AWS accepted a change to {} and does not show it: look for another tool that changes it back, or list it in ignoreChanges",
                    listing(&step.paths)
                ))
            });
            let patience = pace::backoff(problem.class(), earlier.repeats, resync, fastrand::f64());
            (problem.unpolled(), patience)
        };
        let now = Instant::now();
        let left = *earlier.held_until.get_or_insert(now + patience) - now;
        (!left.is_zero()).then_some((problem, left))
    }

    pub fn note_accepted(&mut self, step: &Step) {
        self.streak = None;
        self.refused.remove(&step.subject);
        let earlier =
            self.accepted.remove(&step.subject).filter(|a| a.action.same_goal(&step.action));
        let repeats = earlier.as_ref().map_or(0, |a| a.repeats + u32::from(a.is_repeated_by(step)));
        let mut paths = earlier.map(|earlier| earlier.paths).unwrap_or_default();
        paths.extend(step.carries());
        let accepted = Accepted { action: step.action.clone(), paths, repeats, held_until: None };
        self.accepted.insert(step.subject.clone(), accepted);
    }

    pub fn note_refused(&mut self, step: &Step) {
        self.refused.insert(step.subject.clone(), step.action.clone());
    }

    pub fn was_refused(&self, step: &Step) -> bool {
        self.refused.get(&step.subject) == Some(&step.action)
    }

    /// Counts the outcome, and says when to look again.
    pub fn pace<S>(&mut self, outcome: &Outcome<S>, resync: Duration) -> (Priority, Duration) {
        let problems = outcome.problems();
        self.failed_reads =
            if only_failed_reads(&problems) { self.failed_reads.saturating_add(1) } else { 0 };
        // A pass that had to give way has learnt nothing, and so starts no backoff afresh.
        let gave_way = self.failed_reads > 0
            && problems.iter().all(|problem| problem.class() == Class::Progress);
        if !gave_way {
            self.streak = headline(&problems).map(|problem| match self.streak {
                Some((class, count)) if class == problem.class() => {
                    (class, count.saturating_add(1))
                }
                _ => (problem.class(), 0),
            });
        }
        let attempts = self.streak.map_or(0, |(_, count)| count);
        let delay = pace::next_pass(&problems, attempts, resync, fastrand::f64());
        let delay = outcome.wake_in.map_or(delay, |latest| latest.min(delay));
        let priority = match self.streak {
            Some((Class::Progress, _)) => Priority::Ongoing,
            Some((Class::Retry, ..PROMPT_TRIES)) => Priority::Repair,
            None if gave_way => Priority::Edit,
            _ => Priority::Routine,
        };
        (priority, delay)
    }
}

impl Accepted {
    fn is_repeated_by(&self, step: &Step) -> bool {
        self.action.same_goal(&step.action)
            && step.carries().iter().any(|path| self.paths.contains(path))
    }
}
