//! The *progress deadline*: how long an object may be unready before its status says `Stalled`.
//!
//! It changes only what the status says, so that a sync which waits for the object can end. The
//! operator goes on trying at the pace of the underlying problem.

use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;

use super::conditions::{most_severe, whole_seconds};
use crate::api::status::Health;
use crate::model::info::ReconcileInfo;
use crate::model::problem::{Class, Problem, Reason};

/// Returns since when the time counts, or `None` if it does not count now. An edit starts it again.
pub fn since(previous: &Health, problems: &[&Problem], info: &ReconcileInfo) -> Option<Time> {
    info.progress_deadline?;
    if most_severe(problems)?.class() >= Class::Stall
        || problems.iter().any(|problem| problem.is_intended)
    {
        return None;
    }
    match &previous.progressing_since {
        Some(since) if previous.observed_generation == info.generation => Some(since.clone()),
        _ => Some(whole_seconds(info.now)),
    }
}

/// Returns the time that is left, which is zero once the deadline has passed.
pub fn time_left(since: Option<&Time>, info: &ReconcileInfo) -> Option<Duration> {
    let spent = Duration::try_from(info.now.duration_since(since?.0)).unwrap_or_default();
    Some(info.progress_deadline?.saturating_sub(spent))
}

/// Returns the problem to show in place of the underlying one, if the deadline has passed.
pub fn exceeded(
    since: Option<&Time>,
    problems: &[&Problem],
    info: &ReconcileInfo,
) -> Option<Problem> {
    if !time_left(since, info)?.is_zero() {
        return None;
    }
    let cause = most_severe(problems)?;
    Some(Reason::ProgressDeadlineExceeded.because(format!(
        "not ready within the progress deadline of {}, and still trying; {}: {}",
        humantime::format_duration(info.progress_deadline?),
        cause.reason.as_str(),
        cause.message
    )))
}
