//! Pairs the declared wires with those that AWS has.

use k8s_openapi::jiff::Timestamp;

use crate::api::schedule::ScheduleSettings;
use crate::api::status::Location;
use crate::model::attachment::{Attachment, Key, Kind, Wanted};
use crate::model::function::Observed;
use crate::model::plan::Plan;
use crate::model::problem::Reason;
use crate::model::step::Subject;
use crate::model::wire::id::{LOST_ENTRY, WireId};
use crate::model::wire::kind::WireKind;
use crate::model::wire::value::{Settings, Wire};
use crate::plan::attachment::comparison::Comparison;

/// Stands for a search for lost claims. No wire has this key, so a failed one blocks no wire.
pub(super) fn search() -> Subject {
    Subject::Attachment(Key::of(None, Kind::Wire(WireKind::Schedule)))
}

/// Takes in the result of a search for wires whose claims were lost.
pub fn claim_what_was_lost(plan: &mut Plan, comparison: &mut Comparison, observed: &Observed) {
    match &observed.lost_claims {
        None => {}
        Some(Ok(lost)) => {
            for (key, path) in &lost.claims {
                comparison.claimed.entry(key.clone()).or_insert_with(|| path.clone());
            }
            plan.inventory.may_lack_claims = (!lost.is_complete).then_some(true);
        }
        Some(Err(problem)) => {
            plan.obstacles.push((search(), problem.clone()));
            plan.inventory.may_lack_claims = Some(true);
        }
    }
}

pub fn match_existing(comparison: &mut Comparison, function: &Location, now: Timestamp) {
    let is_wire = |key: &&Key| key.kind.wire().is_some();
    let mut undeclared: Vec<_> = comparison.claimed.keys().filter(is_wire).cloned().collect();
    undeclared.retain(|key| !comparison.declared.contains_key(key));
    for old in &undeclared {
        hand_over(comparison, old, function);
    }
    let declared: Vec<_> = comparison.declared.keys().filter(is_wire).cloned().collect();
    for key in &declared {
        keep_ignored_switch(comparison, key);
        drop_past_start(comparison, key, now);
        refuse_unmarked(comparison, key);
        displace_overlapping(comparison, key);
    }
    comparison.block_unavailable();
    for old in &undeclared {
        keep_for_blocked_entry(comparison, old);
    }
}

/// Passes the claim on a wire to the entry that declares it under another alias. The old claim, and
/// with it the old alias and statement, stays until the wire has moved.
fn hand_over(comparison: &mut Comparison, old: &Key, function: &Location) {
    let is_the_same_wire = |key: &Key| key.kind == old.kind && key.name == old.name;
    let new = comparison.declared.iter().find(|(key, _)| is_the_same_wire(key));
    let new = new.filter(|_| old.kind.wire().is_some_and(WireKind::moves_in_place));
    let (Some((new, wanted)), Some(live)) = (new, comparison.found.wire(old)) else { return };
    let has_moved = live.target != function.function_arn(old.qualifier.as_deref());
    let (new, path) = (new.clone(), wanted.path.clone());
    if has_moved {
        // An entry that is blocked and has no claim has not been read.
        let existing = comparison.found.present.remove(old);
        if let (Some(existing), Ok(None)) = (existing, comparison.found.get(&new)) {
            comparison.found.present.insert(new.clone(), existing);
        }
    } else {
        let old_path = comparison.claimed.get(old).cloned().unwrap_or_default();
        let moving = Reason::Progressing.because(format!("{old_path} is being moved"));
        let moving = Wanted::blocked(old_path, moving.unpolled().consequence());
        comparison.declared.insert(old.clone(), moving);
    }
    comparison.claimed.insert(new, path);
}

/// A wire that someone else has made for this function is claimed only if nothing of it would
/// change.
fn refuse_unmarked(comparison: &mut Comparison, key: &Key) {
    let wanted = comparison.declared.get(key).and_then(Wanted::wire);
    let (Some(wanted), Some(live)) = (wanted, comparison.found.wire(key)) else { return };
    let can_be_taken = wanted.means_the_same_as(live) && !live.is_shared;
    if live.is_marked || comparison.claimed.contains_key(key) || can_be_taken {
        return;
    }
    let problem = Reason::NotOwned.because(
        "someone else has made this trigger for the function, with other settings, other targets \
         or for another alias: write the entry as `lambda-operator import` prints it to take it \
         over, or delete it in AWS",
    );
    comparison.found.present.insert(key.clone(), Attachment::Unavailable(problem).into());
}

fn keep_ignored_switch(comparison: &mut Comparison, key: &Key) {
    let Comparison { declared, found, ignored, .. } = comparison;
    if let Some(Wanted { path, value: Ok(Attachment::Wire(wanted)), .. }) = declared.get_mut(key)
        && ignored.covers(&format!("{path}.enabled"))
        && let Some(mut live) = found.wire(key).map(|live| live.settings.clone())
        && let (Some(switch), Some(live)) = (wanted.settings.enabled(), live.enabled())
    {
        *switch = *live;
    }
}

/// Scheduler refuses a `startDate` that has passed. So one is never sent, and is no difference.
fn drop_past_start(comparison: &mut Comparison, key: &Key, now: Timestamp) {
    let Comparison { declared, found, .. } = comparison;
    let Some(Wanted { value: Ok(Attachment::Wire(wanted)), .. }) = declared.get_mut(key) else {
        return;
    };
    let with_start = |wire: &Wire, start| {
        let schedule = ScheduleSettings { start_date: start, ..wire.schedule()?.clone() };
        Some(Wire { settings: Settings::Schedule(schedule), ..wire.clone() })
    };
    let past_start = |wire: &Wire| wire.schedule()?.start_date.clone().filter(|it| it.0 <= now);
    if past_start(wanted).is_none() {
        return;
    }
    let as_live = found.wire(key).and_then(|live| {
        with_start(wanted, past_start(live)).filter(|it| it.means_the_same_as(live))
    });
    if let Some(wire) = as_live.or_else(|| with_start(wanted, None)) {
        **wanted = wire;
    }
}

/// S3 refuses a new entry beside an old one that overlaps with it, so one write does both. No two
/// declared entries overlap, and so such an entry is one that the spec has lost.
fn displace_overlapping(comparison: &mut Comparison, key: &Key) {
    let Comparison { declared, claimed, found, ignored } = comparison;
    let Some(Wanted { value: Ok(Attachment::Wire(wanted)), .. }) = declared.get_mut(key) else {
        return;
    };
    let (Some(bucket), Some(filter)) = (bucket_of(key), wanted.filter()) else { return };
    let others = claimed.iter().filter(|(other, path)| {
        bucket_of(other) == Some(bucket) && other.name != key.name && !ignored.covers(path)
    });
    let overlapping = others.filter_map(|(other, _)| found.present.get(other)).filter(|old| {
        old.value.wire().and_then(|old| old.filter()).is_some_and(|old| old.overlaps(filter))
    });
    wanted.displaces = overlapping.map(|old| old.handle.clone()).collect();
}

fn bucket_of(key: &Key) -> Option<&str> {
    if let WireId::Notification { bucket, .. } = WireId::of(key)? { Some(bucket) } else { None }
}

/// An entry that is blocked may have another key than before, or none yet. Its old wire stays. A
/// wire whose claim was lost may be that of any entry.
fn keep_for_blocked_entry(comparison: &mut Comparison, old: &Key) {
    let Some(path) = comparison.claimed.get(old) else { return };
    if comparison.declared.contains_key(old) || comparison.found.get(old) == Ok(None) {
        return;
    }
    let name = entry_name(path);
    let mut entries = comparison.declared.iter().filter(|(key, wanted)| {
        key.kind == old.kind && (name == LOST_ENTRY || name == entry_name(&wanted.path))
    });
    if let Some(problem) = entries.find_map(|(_, wanted)| wanted.value.as_ref().err()) {
        let kept = Wanted::blocked(path.clone(), problem.clone().consequence());
        comparison.declared.insert(old.clone(), kept);
    }
}

/// Returns the `name` of the entry that the path of a wire ends in.
pub(super) fn entry_name(path: &str) -> &str {
    path.rsplit('[').next().unwrap_or_default().trim_end_matches(']')
}
