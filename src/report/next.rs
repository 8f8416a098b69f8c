//! The next status of an object, from its previous status and the outcome of a reconcile.

use super::conditions::{self, ConditionInput};
use super::deadline;
use super::events::{self, Event};
use super::status::{ConditionSpec, Status};
use crate::model::info::ReconcileInfo;
use crate::model::outcome::Outcome;
use crate::model::problem::{Problem, Reason};
use crate::model::step::Subject;

/// Returns the next status, and the Events that announce what is new in it.
pub fn report<S: Status>(
    previous: &S,
    outcome: &Outcome<S::Seen>,
    info: &ReconcileInfo,
) -> (S, Vec<Event>) {
    let mut ready =
        ConditionInput { type_: "Ready", when_true: S::READY, problems: outcome.problems() };
    if conditions::tolerates_failed_reads(previous.health(), &ready, info) {
        return (previous.clone(), Vec::new());
    }
    let (mut status, mut events) = with_confirmed(previous, outcome);
    // So that `kubectl get -o wide` shows it.
    let warned = status.warnings().first().map(|first| format!("{}, but {first}", S::READY));
    ready.when_true = warned.as_deref().unwrap_or(S::READY);
    let is_shown = |spec: &&ConditionSpec| {
        (spec.applies)(info) || outcome.findings.iter().any(|(subject, _)| (spec.is_about)(subject))
    };
    let parts = S::PARTS.iter().filter(is_shown);
    let parts: Vec<_> = parts.map(|spec| input_of(spec, &outcome.findings)).collect();
    let since = deadline::since(previous.health(), &ready.problems, info);
    let exceeded = deadline::exceeded(since.as_ref(), &ready.problems, info);
    ready.problems.extend(&exceeded);
    *status.health_mut() = conditions::health(previous.health(), &ready, &parts, info);
    status.health_mut().progressing_since = since;
    events.extend(events::readiness(previous.health(), status.health(), &ready.problems));
    (status, events)
}

/// Returns the status to store before a write to AWS, and its Events. An object that is not ready
/// keeps its conditions, so that a write which is refused again and again does not make them
/// flicker.
pub fn intent<S: Status>(
    previous: &S,
    outcome: &Outcome<S::Seen>,
    info: &ReconcileInfo,
) -> (S, Vec<Event>) {
    match previous.health().ready_at(info.generation) {
        Some(ready) if ready.status != "True" => with_confirmed(previous, outcome),
        _ => report(previous, outcome, info),
    }
}

/// Returns the status to store before a write of a deletion.
pub fn deleting<S: Status>(previous: &S, info: &ReconcileInfo) -> (S, Vec<Event>) {
    intent(previous, &Outcome::cut_short(being_deleted()), info)
}

pub fn being_deleted() -> Problem {
    Reason::Deleting.because("the object is being deleted")
}

/// Returns `previous` with what the reconcile saw in AWS, and with its conditions unchanged.
fn with_confirmed<S: Status>(previous: &S, outcome: &Outcome<S::Seen>) -> (S, Vec<Event>) {
    let mut status = previous.clone();
    let events = match &outcome.seen {
        Some(seen) => status.confirm(seen),
        None => Vec::new(),
    };
    (status, events)
}

/// Gathers the problems that one condition is about.
fn input_of<'a>(spec: &ConditionSpec, findings: &'a [(Subject, Problem)]) -> ConditionInput<'a> {
    let problems = findings
        .iter()
        .filter(|(subject, _)| *subject == Subject::Function || (spec.is_about)(subject))
        .map(|(_, problem)| problem)
        .collect();
    ConditionInput { type_: spec.type_, when_true: spec.when_true, problems }
}
