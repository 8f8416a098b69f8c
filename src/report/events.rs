//! The Events of a pass. A pass that finds nothing new has none.

use super::conditions::{clipped, headline};
use crate::api::status::Health;
use crate::model::outcome::Change;
use crate::model::problem::{Class, Problem};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub warning: bool,
    pub reason: String,
    pub message: String,
}

impl Event {
    pub fn normal(reason: &str, message: &str) -> Self {
        Self { warning: false, reason: reason.into(), message: clipped(message) }
    }

    pub fn warning(reason: &str, message: &str) -> Self {
        Self { warning: true, ..Self::normal(reason, message) }
    }
}

impl From<&Change> for Event {
    fn from(change: &Change) -> Self {
        Self::normal(change.reason, &change.message)
    }
}

/// The Event for a change in what `Ready` says, unless it is plain progress.
pub fn readiness(previous: &Health, next: &Health, problems: &[&Problem]) -> Option<Event> {
    let ready = next.condition("Ready")?;
    let said = previous.condition("Ready").is_some_and(|before| {
        (&before.status, &before.reason, &before.message)
            == (&ready.status, &ready.reason, &ready.message)
    });
    match headline(problems).map(Problem::class) {
        _ if said => None,
        None => Some(Event::normal("Ready", &ready.message)),
        Some(Class::Progress) => None,
        Some(Class::Suspended) => Some(Event::normal(&ready.reason, &ready.message)),
        Some(_) => Some(Event::warning(&ready.reason, &ready.message)),
    }
}
