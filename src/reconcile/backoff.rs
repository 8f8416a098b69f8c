//! The backoff of one object, which kube-runtime's `Controller` leaves to its users.

use std::time::Duration;

use crate::model::outcome::Outcome;
use crate::model::priority::Priority;
use crate::model::problem::Class;
use crate::report::conditions::{most_severe, only_failed_reads};
use crate::report::requeue;

/// After this many tries, an object that keeps failing is no more urgent than a resync.
const PROMPT_TRIES: u32 = 3;

/// When an object is to be reconciled again, and how urgent that is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Requeue {
    pub after: Duration,
    pub priority: Priority,
    pub place: PlaceInLine,
}

/// When a requeue takes its place in the line for permits. That matters only in a backlog.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlaceInLine {
    WhenDue,
    /// This puts it ahead of all that fall due before it does.
    Now,
    /// It has the place that an earlier step of the same work took.
    Kept,
}

impl Requeue {
    pub const fn new(after: Duration, priority: Priority) -> Self {
        Self { after, priority, place: PlaceInLine::WhenDue }
    }
}

#[derive(Default)]
pub struct Backoff {
    /// How many reconciles in a row found nothing wrong but a failed read.
    pub failed_reads: u32,
    /// The class of the last reconcile's problem, and how many reconciles before it had the same.
    streak: Option<(Class, u32)>,
}

impl Backoff {
    /// Counts an outcome, and says when to come back.
    pub fn next<Seen>(&mut self, outcome: &Outcome<Seen>, resync: Duration) -> Requeue {
        let problems = outcome.problems();
        self.failed_reads =
            if only_failed_reads(&problems) { self.failed_reads.saturating_add(1) } else { 0 };
        // A reconcile that met a conflict, or found no free download slot, has learnt nothing.
        let gave_way = self.failed_reads > 0
            && problems.iter().all(|problem| problem.class() == Class::Progress);
        if !gave_way {
            self.streak = most_severe(&problems).map(|problem| match self.streak {
                Some((class, count)) if class == problem.class() => {
                    (class, count.saturating_add(1))
                }
                _ => (problem.class(), 0),
            });
        }

        let attempts = self.streak.map_or(0, |(_, count)| count);
        let delay = requeue::delay(&problems, attempts, resync, fastrand::f64());
        let priority = match self.streak {
            Some((Class::Progress, _)) => Priority::Ongoing,
            Some((Class::Retry, ..PROMPT_TRIES)) => Priority::Repair,
            None if gave_way => Priority::Edit,
            Some((Class::Retry | Class::Wait | Class::Stall | Class::Suspended, _)) | None => {
                Priority::Routine
            }
        };
        let after = outcome.requeue_within.map_or(delay, |limit| limit.min(delay));
        let waits_for_a_turn = problems.iter().any(|it| it.unsure && !it.is_consequence);
        let goes_on = priority == Priority::Ongoing && !waits_for_a_turn;
        Requeue {
            after,
            priority,
            place: if goes_on { PlaceInLine::Kept } else { PlaceInLine::WhenDue },
        }
    }

    /// Starts the delays afresh, because AWS has accepted a write.
    pub fn note_progress(&mut self) {
        self.streak = None;
    }
}
