//! The Kubernetes Events of a reconcile. A reconcile that finds nothing new has none.

use super::conditions::{clipped, most_severe};
use crate::api::status::Health;
use crate::model::event::{Change, EventReason};
use crate::model::problem::{Class, Problem};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub warning: bool,
    pub reason: String,
    pub message: String,
}

impl Event {
    pub fn normal(reason: EventReason, message: &str) -> Self {
        Self { warning: false, reason: <&str>::from(reason).into(), message: clipped(message) }
    }

    pub fn warning(reason: EventReason, message: &str) -> Self {
        Self { warning: true, ..Self::normal(reason, message) }
    }
}

impl From<&Change> for Event {
    fn from(change: &Change) -> Self {
        Self::normal(change.reason, &change.message)
    }
}

/// Returns the Event for a change in what `Ready` says, unless the change is plain progress.
pub fn readiness(previous: &Health, next: &Health, problems: &[&Problem]) -> Option<Event> {
    let ready = next.condition("Ready")?;
    let is_unchanged = previous.condition("Ready").is_some_and(|before| {
        before.status == ready.status
            && before.reason == ready.reason
            && before.message == ready.message
    });
    if is_unchanged {
        return None;
    }
    let warning = match most_severe(problems).map(Problem::class) {
        None => return Some(Event::normal(EventReason::Ready, &ready.message)),
        Some(Class::Progress) => return None,
        Some(Class::Suspended) => false,
        Some(Class::Wait | Class::Retry | Class::Stall) => true,
    };
    Some(Event { warning, reason: ready.reason.clone(), message: ready.message.clone() })
}
