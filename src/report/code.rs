//! What functions and layers report alike: their code, and drift.

use super::events::Event;
use crate::api::status::{CodeStatus, Source};
use crate::model::event::EventReason;
use crate::model::outcome::Seen;
use crate::model::problem::listing;

const SHORT_DIGEST: usize = 12;

pub fn confirm(status: &mut CodeStatus, seen: &Seen) -> Vec<Event> {
    let expired =
        |status: &CodeStatus| status.source.clone().filter(|source| source.expired == Some(true));
    let before = expired(status);
    match seen.confirmed.as_ref().map(|confirmed| &confirmed.code) {
        None => *status = CodeStatus::default(),
        Some(None) => {}
        Some(Some(code)) => {
            // Code that the spec no longer names still came from where it came from.
            if code.source.is_some() || status.code_sha256.as_ref() != Some(&code.spelling) {
                status.source.clone_from(&code.source);
            }
            status.code_sha256 = Some(code.spelling.clone());
            status.short_digest = Some(code.digest.short(SHORT_DIGEST));
        }
    }

    let mut events = Vec::new();
    if !seen.drifted.is_empty() {
        let message = match seen.confirmed {
            Some(_) => format!("changed outside Kubernetes: {}", listing(&seen.drifted)),
            None => "deleted outside Kubernetes".into(),
        };
        events.push(Event::warning(EventReason::DriftDetected, &message));
    }
    if let (None, Some(Source { uri, .. })) = (before, expired(status)) {
        let message = format!(
            "{uri} no longer exists. AWS still has its code, but it could not be deployed again: restore it, or name a new artifact"
        );
        events.push(Event::warning(EventReason::ArtifactExpired, &message));
    }
    events
}
