//! Declares the schedule role, for as long as a schedule runs as it or is about to.

use crate::api::schedule::ScheduleSettings;
use crate::api::status::Location;
use crate::model::attachment::{Attachment, Declared, Key, Kind, Wanted};
use crate::model::function::Desired;
use crate::model::problem::Reason;
use crate::model::wire::kind::WireKind;
use crate::model::wire::role;
use crate::model::wire::value::Wire;
use crate::plan::attachment::comparison::Comparison;

pub fn key() -> Key {
    Key::of(None, Kind::ScheduleRole)
}

pub fn key_if_needed(function: &Location, declared: &Declared) -> Option<Key> {
    declared.values().find_map(|wanted| user(function, wanted.wire())).map(|_| key())
}

/// Returns the settings of a wire, if it is a schedule that runs as the role.
pub fn user<'a>(function: &Location, wire: Option<&'a Wire>) -> Option<&'a ScheduleSettings> {
    wire?.schedule().filter(|schedule| role::is_used_by(function, schedule))
}

pub fn declare(comparison: &mut Comparison, desired: &Desired) {
    let (function, key) = (&desired.location, key());
    let Comparison { declared, claimed, found, ignored } = comparison;
    let in_spec: Vec<_> = declared.values().filter_map(|it| user(function, it.wire())).collect();
    let in_aws = claimed.iter().filter_map(|(key, path)| {
        Some((user(function, found.wire(key))?, declared.get(key), path))
    });
    let path = key.path("");

    if !in_spec.is_empty() {
        // A queue that a schedule is leaving stays in the rights until the schedule has left it.
        let rights = role::rights(function, in_aws.map(|(it, ..)| it).chain(in_spec));
        let allowance = desired.role.of_schedules.as_ref();
        let rights = allowance.map(|allowance| allowance.within(&rights)).unwrap_or_default();
        let live = found.present.get(&key).and_then(|existing| {
            let Attachment::ScheduleRole(live) = &existing.value else { return None };
            live.boundary.clone()
        });
        // A command may not know the operator's boundary.
        let boundary = allowance.and_then(|allowance| allowance.boundary.clone()).or(live);
        let value = Attachment::ScheduleRole(Box::new(role::wanted(function, boundary, rights)));
        declared.insert(key, Wanted::new(path, value));
    } else if ignored.wires(WireKind::Schedule).next().is_some()
        || in_aws.clone().any(|(_, _, path)| ignored.covers(path))
    {
        // The schedule is left to someone else, and would be of no use without it.
        claimed.remove(&key);
    } else if in_aws.clone().any(|(_, wanted, _)| wanted.is_some_and(|it| it.value.is_err())) {
        let kept = Reason::Progressing.because("the role stays while a schedule runs as it");
        declared.insert(key, Wanted::blocked(path, kept.unpolled().consequence()));
    }
}
