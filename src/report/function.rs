//! The status of a `LambdaFunction`.

use super::Moment;
use super::conditions::{self, Part};
use super::events::{self, Event};
use crate::api::status::FunctionStatus;
use crate::model::outcome::{Confirmed, Outcome};
use crate::model::problem::{Problem, listing};
use crate::model::step::Subject;

const SHORT_DIGEST: usize = 12;
const ARTIFACT_EXPIRED: &str = "ArtifactExpired";

/// The next status, and the Events that announce what is new in it.
pub fn report(
    previous: &FunctionStatus,
    outcome: &Outcome,
    moment: &Moment,
) -> (FunctionStatus, Vec<Event>) {
    let part = |type_, when_true, concerns: fn(&Subject) -> bool| Part {
        type_,
        when_true,
        problems: (outcome.findings.iter())
            .filter(|(subject, _)| *subject == Subject::Function || concerns(subject))
            .map(|(_, problem)| problem)
            .collect(),
    };
    let ready = part("Ready", "AWS runs what the spec asks for", |_| true);
    if conditions::bears(&previous.health, &ready, moment) {
        return (previous.clone(), Vec::new());
    }
    let parts = [
        part("CodeSynced", "the code is as the spec asks", |s| *s == Subject::Code),
        part("ConfigSynced", "the configuration is as the spec asks", |s| {
            *s == Subject::Configuration
        }),
        part("AttachmentsSynced", "all that hangs from the function is as the spec asks", |s| {
            !matches!(s, Subject::Code | Subject::Configuration)
        }),
    ];

    let mut status = previous.clone();
    status.health = conditions::health(&previous.health, &ready, &parts, moment);
    if let Some(seen) = &outcome.seen {
        status.pending_changes.clone_from(&seen.pending);
        status.inventory = seen.inventory.clone();
        match &seen.function {
            Some(function) => confirm(&mut status, function),
            None => {
                status = FunctionStatus {
                    health: status.health,
                    pending_changes: status.pending_changes,
                    inventory: status.inventory,
                    ..FunctionStatus::default()
                };
            }
        }
    }
    let events = news(previous, &status, outcome, &ready.problems);
    (status, events)
}

/// The status to store before a write to AWS. An object that is not ready keeps its conditions, so
/// that a write which is refused again and again does not make them flicker.
pub fn intent(
    previous: &FunctionStatus,
    outcome: &Outcome,
    moment: &Moment,
) -> (FunctionStatus, Vec<Event>) {
    let (mut status, mut events) = report(previous, outcome, moment);
    let ready = previous.health.ready_at(moment.generation);
    if ready.is_some_and(|ready| ready.status != "True") {
        status.health = previous.health.clone();
        events.retain(|event| event.reason == ARTIFACT_EXPIRED);
    }
    (status, events)
}

fn confirm(status: &mut FunctionStatus, function: &Confirmed) {
    status.function_arn = Some(function.arn.clone());
    status.region = Some(function.region.clone());
    status.state = Some(function.state.clone());
    if let Some(version) = &function.version {
        status.version = Some(version.clone());
    }
    if let Some(code) = &function.code {
        // Code that the spec no longer names still came from where it came from.
        if code.source.is_some() || status.code_sha256.as_ref() != Some(&code.spelling) {
            status.source.clone_from(&code.source);
        }
        status.code_sha256 = Some(code.spelling.clone());
        status.short_digest = Some(code.digest.short(SHORT_DIGEST));
    }
}

fn news(
    previous: &FunctionStatus,
    next: &FunctionStatus,
    outcome: &Outcome,
    problems: &[&Problem],
) -> Vec<Event> {
    let mut events = Vec::new();
    if let Some(seen) = outcome.seen.as_ref().filter(|seen| !seen.drifted.is_empty()) {
        let message = match seen.function {
            Some(_) => format!("changed outside Kubernetes: {}", listing(&seen.drifted)),
            None => "the function was deleted outside Kubernetes".into(),
        };
        events.push(Event::warning("DriftDetected", &message));
    }
    let expired = |status: &FunctionStatus| {
        let source = status.source.as_ref().filter(|s| s.expired == Some(true));
        source.map(|source| source.uri.clone())
    };
    if let (None, Some(uri)) = (expired(previous), expired(next)) {
        events.push(Event::warning(
            ARTIFACT_EXPIRED,
            &format!("{uri} no longer exists. The function still runs it, but it could not be deployed again: restore it, or name a new artifact"),
        ));
    }
    events.extend(events::readiness(&previous.health, &next.health, problems));
    events
}
