//! From the outcome of a pass to a status, Events and the time of the next pass. Pure, and the only
//! place that makes a status.

mod account;
mod code;
pub mod conditions;
pub mod events;
mod function;
mod layer;
pub mod requeue;
#[cfg(test)]
mod tests;

use self::conditions::Part;
use self::events::Event;
use crate::api::status::Health;
use crate::model::info::ReconcileInfo;
use crate::model::outcome::Outcome;
use crate::model::step::Subject;

/// A condition's type, its message when it is true, and the subjects that it is about.
type Concern = (&'static str, &'static str, fn(&Subject) -> bool);

/// What differs between the statuses of the kinds.
pub trait Status: Clone {
    type Seen: Send + Sync;
    /// The message of `Ready`.
    const READY: &str;
    const PARTS: &[Concern];

    fn health(&self) -> &Health;
    fn health_mut(&mut self) -> &mut Health;
    /// Takes in what AWS has confirmed. Returns Events for what is new in that.
    fn confirm(&mut self, seen: &Self::Seen) -> Vec<Event>;
}

/// The next status, and the Events that announce what is new in it.
pub fn report<S: Status>(
    previous: &S,
    outcome: &Outcome<S::Seen>,
    info: &ReconcileInfo,
) -> (S, Vec<Event>) {
    let part = |&(type_, when_true, concerns): &Concern| Part {
        type_,
        when_true,
        problems: (outcome.findings.iter())
            .filter(|(subject, _)| *subject == Subject::Function || concerns(subject))
            .map(|(_, problem)| problem)
            .collect(),
    };
    let ready = part(&("Ready", S::READY, |_| true));
    if conditions::tolerates_failed_reads(previous.health(), &ready, info) {
        return (previous.clone(), Vec::new());
    }
    let (mut status, mut events) = confirmed(previous, outcome);
    let parts: Vec<_> = S::PARTS.iter().map(part).collect();
    *status.health_mut() = conditions::health(previous.health(), &ready, &parts, info);
    events.extend(events::readiness(previous.health(), status.health(), &ready.problems));
    (status, events)
}

/// The status to store before a write to AWS. An object that is not ready keeps its conditions, so
/// that a write which is refused again and again does not make them flicker.
pub fn intent<S: Status>(
    previous: &S,
    outcome: &Outcome<S::Seen>,
    info: &ReconcileInfo,
) -> (S, Vec<Event>) {
    match previous.health().ready_at(info.generation) {
        Some(ready) if ready.status != "True" => confirmed(previous, outcome),
        _ => report(previous, outcome, info),
    }
}

fn confirmed<S: Status>(previous: &S, outcome: &Outcome<S::Seen>) -> (S, Vec<Event>) {
    let mut status = previous.clone();
    let events = outcome.seen.as_ref().map(|seen| status.confirm(seen));
    (status, events.unwrap_or_default())
}
