//! What functions and layers report alike: their code, and drift.
//!
//! *Drift* is a change that was made in AWS, and not through the object.

use super::events::Event;
use crate::api::status::CodeStatus;
use crate::model::event::EventReason;
use crate::model::outcome::Seen;
use crate::model::problem::listing;

const SHORT_DIGEST_DIGITS: usize = 12;

/// Copies the confirmed code into `status`. Returns Events for drift, and for an artifact that has
/// just been found missing.
pub fn confirm(status: &mut CodeStatus, seen: &Seen) -> Vec<Event> {
    let had_expired = expired_uri(status).is_some();
    update(status, seen);

    let mut events = Vec::new();
    events.extend(drift_event(seen));
    if !had_expired && let Some(uri) = expired_uri(status) {
        let message = format!(
            "{uri} no longer exists. AWS still has its code, but it could not be deployed again: \
             restore it, or name a new artifact"
        );
        events.push(Event::warning(EventReason::ArtifactExpired, &message));
    }
    events
}

fn update(status: &mut CodeStatus, seen: &Seen) {
    let Some(confirmed) = &seen.confirmed else {
        *status = CodeStatus::default();
        return;
    };
    // While the digest that AWS shows is in doubt, the status keeps the last confirmed one.
    let Some(code) = &confirmed.code else {
        return;
    };
    // Code that the spec no longer names keeps its source for as long as it runs.
    let has_changed = status.code_sha256.as_ref() != Some(&code.spelling);
    if code.source.is_some() || has_changed {
        status.source.clone_from(&code.source);
    }
    status.code_sha256 = Some(code.spelling.clone());
    status.short_digest = Some(code.digest.short(SHORT_DIGEST_DIGITS));
}

/// Returns where the code came from, if the artifact is no longer there.
fn expired_uri(status: &CodeStatus) -> Option<&str> {
    let source = status.source.as_ref()?;
    (source.expired == Some(true)).then_some(&source.uri)
}

pub fn drift_event(seen: &Seen) -> Option<Event> {
    if seen.drifted.is_empty() {
        return None;
    }
    let message = match seen.confirmed {
        Some(_) => format!("changed outside Kubernetes: {}", listing(&seen.drifted)),
        None => "deleted outside Kubernetes".into(),
    };
    Some(Event::warning(EventReason::DriftDetected, &message))
}
