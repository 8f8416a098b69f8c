//! `status.warnings`, and an Event for each one that is new.

use std::collections::BTreeSet;

use super::events::Event;
use crate::model::event::EventReason;
use crate::model::outcome::Seen;
use crate::model::warning::Warning;

const MAX_WARNINGS: usize = 20;

pub fn confirm(status: &mut Vec<String>, seen: &Seen) -> Vec<Event> {
    let kept = seen.inventory.kept_versions.iter().map(|kept| {
        let message = format!("an old version is kept for now: {}", kept.message);
        Warning::new(EventReason::VersionKept, &message)
    });
    let mut messages = BTreeSet::new();
    let all = seen.warnings.iter().cloned().chain(kept);
    let distinct = all.filter(|warning| messages.insert(warning.message.clone()));
    let warnings: Vec<_> = distinct.take(MAX_WARNINGS).collect();
    let new = warnings.iter().filter(|warning| !status.contains(&warning.message));
    let events = new.map(|warning| Event::warning(warning.reason, &warning.message)).collect();
    *status = warnings.into_iter().map(|warning| warning.message).collect();
    events
}
