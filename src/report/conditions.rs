//! `Ready`, its parts, and kstatus's `Reconciling` and `Stalled`, for every kind.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use k8s_openapi::jiff::Timestamp;

use crate::api::status::Health;
use crate::model::info::ReconcileInfo;
use crate::model::problem::{Class, Problem};

/// The reason of a condition that is true.
pub const SYNCED: &str = "Synced";

/// A ready object stays ready through this many passes in a row whose reads fail.
const FAILED_READS_TOLERATED: u32 = 2;

/// Also the limit of an Event's note.
const MAX_MESSAGE_BYTES: usize = 1000;

/// One condition under `Ready`.
pub struct Part<'a> {
    pub type_: &'static str,
    pub when_true: &'a str,
    pub problems: Vec<&'a Problem>,
}

/// The problem to show: the gravest; of those, a known fault before a failed read; then the first.
pub fn most_severe<'a>(problems: &[&'a Problem]) -> Option<&'a Problem> {
    let last_first = problems.iter().rev().copied();
    last_first.max_by_key(|problem| (problem.class(), !problem.unsure))
}

pub fn only_failed_reads(problems: &[&Problem]) -> bool {
    !problems.is_empty() && problems.iter().all(|problem| problem.unsure)
}

/// Whether the status should stay as it is, because one failed read says nothing of the function.
pub fn tolerates_failed_reads(previous: &Health, ready: &Part, info: &ReconcileInfo) -> bool {
    only_failed_reads(&ready.problems)
        && previous.is_ready_at(info.generation)
        && info.failed_reads < FAILED_READS_TOLERATED
}

/// `ready` holds every problem; each of `parts` holds those that concern it.
pub fn health(previous: &Health, ready: &Part, parts: &[Part], info: &ReconcileInfo) -> Health {
    let condition = |type_: &str, status: &str, reason: &str, message: &str| {
        let unchanged = previous.condition(type_).filter(|c| c.status == status);
        Condition {
            type_: type_.into(),
            status: status.into(),
            reason: reason.into(),
            message: clipped(message),
            observed_generation: Some(info.generation),
            last_transition_time: unchanged
                .map_or_else(|| whole_seconds(info.now), |c| c.last_transition_time.clone()),
        }
    };
    let judge = |part: &Part| match most_severe(&part.problems) {
        None => condition(part.type_, "True", SYNCED, part.when_true),
        Some(problem) => {
            let unknown = only_failed_reads(&part.problems)
                || (part.type_ != ready.type_ && problem.class() == Class::Suspended);
            let status = if unknown { "Unknown" } else { "False" };
            condition(part.type_, status, problem.reason.as_str(), &problem.message)
        }
    };

    let mut conditions: Vec<_> = [ready].into_iter().chain(parts).map(judge).collect();
    if let Some(problem) = most_severe(&ready.problems) {
        let abnormal = match problem.class() {
            Class::Progress | Class::Wait | Class::Retry => Some("Reconciling"),
            Class::Stall => Some("Stalled"),
            Class::Suspended => None,
        };
        let reason = problem.reason.as_str();
        conditions.extend(abnormal.map(|type_| condition(type_, "True", reason, &problem.message)));
    }
    Health {
        observed_generation: info.generation,
        conditions,
        last_handled_reconcile_at: (info.requested_at.clone())
            .or_else(|| previous.last_handled_reconcile_at.clone()),
    }
}

/// The API server stores no fractions, and a status must equal itself when it is read back.
pub fn whole_seconds(now: Timestamp) -> Time {
    Time(Timestamp::from_second(now.as_second()).unwrap_or(now))
}

/// Keeps the start and the end, which hold the thing and the cure.
pub fn clipped(message: &str) -> String {
    if message.len() <= MAX_MESSAGE_BYTES {
        return message.to_owned();
    }
    let half = MAX_MESSAGE_BYTES / 2 - 3;
    let start = message.get(..message.floor_char_boundary(half));
    let end = message.get(message.ceil_char_boundary(message.len() - half)..);
    format!("{} … {}", start.unwrap_or_default(), end.unwrap_or_default())
}
