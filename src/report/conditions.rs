//! The conditions of every kind.
//!
//! `Ready` reports on all problems. Its *parts*, such as `CodeSynced`, each report on the problems
//! of some subjects. kstatus's `Reconciling` or `Stalled` is present only while there is a problem.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use k8s_openapi::jiff::Timestamp;

use crate::api::status::Health;
use crate::model::info::ReconcileInfo;
use crate::model::problem::{Class, Problem};
use crate::model::text;

/// The reason of a condition that is true.
pub const SYNCED: &str = "Synced";

/// A ready object stays ready through this many reconciles in a row whose reads fail.
const FAILED_READS_TOLERATED: u32 = 2;

/// The limit of a condition's message, and also of an Event's note.
const MAX_MESSAGE_BYTES: usize = 1000;

/// What `Ready` or one of its parts is made from.
pub struct ConditionInput<'a> {
    pub type_: &'static str,
    /// The message when there are no problems.
    pub when_true: &'a str,
    pub problems: Vec<&'a Problem>,
}

/// Returns the problem to show: one of the most severe class. Within that class a cause goes before
/// its consequences, and then the first one wins. A known fault says more than a failed read, but a
/// wait for a turn, which is as unsure, says more than the steps that it holds up.
pub fn most_severe<'a>(problems: &[&'a Problem]) -> Option<&'a Problem> {
    // Of equal elements, `max_by_key` returns the last.
    let last_first = problems.iter().rev().copied();
    last_first.max_by_key(|problem| {
        let says_more = problem.unsure == (problem.class() == Class::Progress);
        (problem.class(), !problem.is_consequence, says_more)
    })
}

/// Whether a read has failed, and nothing is wrong but what follows from that.
pub fn only_failed_reads(problems: &[&Problem]) -> bool {
    problems.iter().any(|problem| problem.unsure)
        && problems.iter().all(|problem| problem.unsure || problem.is_consequence)
}

/// Whether the status should stay as it is, because one failed read says nothing of the function.
pub fn tolerates_failed_reads(
    previous: &Health,
    ready: &ConditionInput,
    info: &ReconcileInfo,
) -> bool {
    only_failed_reads(&ready.problems)
        && previous.is_ready_at(info.generation)
        && info.failed_reads < FAILED_READS_TOLERATED
}

/// Returns the next conditions. `ready` has every problem, and each of `parts` has those that it is
/// about.
pub fn health(
    previous: &Health,
    ready: &ConditionInput,
    parts: &[ConditionInput],
    info: &ReconcileInfo,
) -> Health {
    let condition = |type_: &str, status: &str, reason: &str, message: &str| Condition {
        type_: type_.into(),
        status: status.into(),
        reason: reason.into(),
        message: clipped(message),
        observed_generation: Some(info.generation),
        last_transition_time: transition_time(previous, type_, status, info.now),
    };

    let mut conditions = Vec::new();
    for input in std::iter::once(ready).chain(parts) {
        let Some(problem) = most_severe(&input.problems) else {
            conditions.push(condition(input.type_, "True", SYNCED, input.when_true));
            continue;
        };
        let is_suspended_part = input.type_ != ready.type_ && problem.class() == Class::Suspended;
        let is_unknown = only_failed_reads(&input.problems) || is_suspended_part;
        let status = if is_unknown { "Unknown" } else { "False" };
        conditions.push(condition(input.type_, status, problem.reason.as_str(), &problem.message));
    }
    if let Some(problem) = most_severe(&ready.problems)
        && let Some(type_) = kstatus_type(problem.class())
    {
        conditions.push(condition(type_, "True", problem.reason.as_str(), &problem.message));
    }

    let requested_at = info.requested_at.as_ref().or(previous.last_handled_reconcile_at.as_ref());
    Health {
        observed_generation: info.generation,
        conditions,
        last_handled_reconcile_at: requested_at.cloned(),
        progressing_since: None,
    }
}

/// Returns the type of the condition that tells kstatus of a problem of this class.
fn kstatus_type(class: Class) -> Option<&'static str> {
    match class {
        Class::Progress | Class::Wait | Class::Retry => Some("Reconciling"),
        Class::Stall => Some("Stalled"),
        Class::Suspended => None,
    }
}

/// Returns when the condition took on `status`, which is now unless it had that status before.
fn transition_time(previous: &Health, type_: &str, status: &str, now: Timestamp) -> Time {
    match previous.condition(type_) {
        Some(before) if before.status == status => before.last_transition_time.clone(),
        _ => whole_seconds(now),
    }
}

/// Drops the fraction of a second. The API server stores none, and a status must equal itself when
/// it is read back.
pub fn whole_seconds(now: Timestamp) -> Time {
    Time(Timestamp::from_second(now.as_second()).unwrap_or(now))
}

/// Fits a message into a condition or an Event.
pub fn clipped(message: &str) -> String {
    text::line(message, MAX_MESSAGE_BYTES)
}
