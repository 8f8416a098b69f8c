//! How well one kind of signal of one canary is being read.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;

use crate::model::problem::Problem;
use crate::model::signals::no_answer;

/// A read that is this late counts as failed, as it may never be answered.
const OVERDUE_AFTER: Duration = Duration::from_secs(5);

#[derive(Clone, Debug)]
pub struct Reading {
    /// When it was last asked for.
    pub asked_at: Option<Timestamp>,
    /// When the newest answer that has come was asked for.
    answered: Option<Timestamp>,
    /// When the read after the last good one is due.
    due: Timestamp,
    failure: Option<Problem>,
}

impl Reading {
    /// `is_failing` carries over a spell of failures from before a restart.
    pub fn new(now: Timestamp, is_failing: bool) -> Self {
        Self { asked_at: None, answered: None, due: now, failure: is_failing.then(no_answer) }
    }

    /// Reads overlap, so an answer can be older than the one before. That is then ignored.
    pub fn note(&mut self, asked_at: Timestamp, failure: Option<Problem>, every: Duration) {
        if self.answered > Some(asked_at) {
            return;
        }
        self.answered = Some(asked_at);
        self.due = match failure {
            None => asked_at.checked_add(every).unwrap_or(asked_at),
            Some(_) => self.due.min(asked_at),
        };
        self.failure = failure;
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// Says since when the signal cannot be read, and why.
    pub fn trouble(&self, now: Timestamp) -> Option<(Timestamp, Problem)> {
        let is_overdue = self.due.checked_add(OVERDUE_AFTER).is_ok_and(|limit| now > limit);
        let problem = self.failure.clone().or_else(|| is_overdue.then(no_answer))?;
        Some((self.due, problem))
    }
}
