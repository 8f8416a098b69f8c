//! The checks that guard a rollout: what rejects the new version, and what holds the rollout.

use super::observed::{ALL_TRAFFIC, NOT_STARTED, ObservedAlias};
use crate::api::rollout::{ABORT, PROMOTE, RolloutNote};
use crate::model::problem::{Class, Problem, Reason};

/// Says why a rollout that is under way must be rejected, if it must. This needs no current
/// version, so that a canary is also guarded while the next edit of the spec is blocked.
pub fn rejection(alias: &ObservedAlias, note: &RolloutNote, abort: bool) -> Option<String> {
    if alias.points_to(&note.version) {
        return None;
    }
    if abort {
        return Some(format!("it was aborted with {ABORT}"));
    }
    let has_share = alias.weighted_version() == Some(note.version.as_str());
    let alarms_count = note.step > NOT_STARTED && (note.step != ALL_TRAFFIC || has_share);
    if alarms_count && let Some(alarm) = ringing_alarm(alias) {
        return Some(format!("alarm {alarm} rang"));
    }
    let warming = alias.warming?;
    let cannot_start = has_share && warming.class() != Class::Progress;
    cannot_start.then(|| warming.message.clone())
}

/// Says why a rollout that has not started is held, if it is.
pub fn hold_before_start(alias: &ObservedAlias) -> Option<Problem> {
    let Some(alarm) = ringing_alarm(alias) else {
        return hold_for_unknown_alarm(alias);
    };
    Some(Reason::AlarmRinging.because(format!(
        "the rollout of aliases[{}] has not started, as alarm {alarm} is ringing already: if this \
         version is the fix, annotate {PROMOTE} with a new value to give it all traffic",
        alias.name
    )))
}

/// Says why the rollout is held if one of its alarms is missing or cannot be read. Such an alarm
/// never counts as fine.
pub fn hold_for_unknown_alarm(alias: &ObservedAlias) -> Option<Problem> {
    alias.policy.alarms.iter().find_map(|name| match alias.alarms {
        Ok(alarms) if alarms.contains_key(name) => None,
        Ok(_) => Some(Reason::DependencyMissing.because(format!(
            "the rollout of aliases[{}] is held, as alarm {name} does not exist: create it, or \
             take it out of the spec",
            alias.name
        ))),
        Err(problem) => Some(Problem { unsure: false, ..problem.clone() }),
    })
}

fn ringing_alarm<'a>(alias: &ObservedAlias<'a>) -> Option<&'a String> {
    let alarms = alias.alarms.as_ref().ok()?;
    alias.policy.alarms.iter().find(|name| alarms.get(*name) == Some(&true))
}
