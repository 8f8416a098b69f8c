//! The way back: from a rejected version to the stable one, and on request to an earlier release.

use std::time::Duration;

use super::observed::ObservedAlias;
use super::request::Request;
use super::target::{Planner, Target, all_to};
use crate::api::rollout::{RETRY, ROLLBACK, RolloutNote};
use crate::model::event::EventReason;
use crate::model::history;
use crate::model::problem::{Reason, listing};
use crate::model::rollout::{ALL_TRAFFIC, Cause};
use crate::model::warning::Warning;
use crate::plan::guard;

/// The guard wakes the object when its write is done. This is in case the guard has stopped.
const AWAIT_THE_GUARD: Duration = Duration::from_secs(30);

/// Acts on a new value of the rollback annotation.
pub fn take(
    alias: &ObservedAlias,
    note: &mut Option<RolloutNote>,
    current: Option<&str>,
    request: &mut Request,
) {
    if let Some(note) = note {
        // One release back from a canary is the stable version.
        let is_a_canary = note.is_under_way()
            && !alias.points_to(&note.version)
            && (alias.has_share(&note.version) || alias.had_share(&note.version));
        if is_a_canary {
            note.reject(guard::rolled_back());
            note.rolled_back_for = request.id();
        }
        if note.rolled_back_for == request.id() {
            request.apply();
            return;
        }
    }
    if alias.is_unreadable() || alias.observed.versions.is_err() {
        return request.wait_for_all();
    }
    let back_to = note.as_ref().and_then(|note| note.back_to.as_deref());
    let from = back_to.or(alias.live.map(|live| live.version.as_str()));
    let (to, pruned) = match from {
        // It is still warming up, and the release before it has the traffic.
        Some(from) if back_to.is_none() && alias.stable() != Some(from) => {
            (alias.stable(), Vec::new())
        }
        Some(from) => earlier_release(alias, from),
        None => (None, Vec::new()),
    };
    let (Some(from), Some(to)) = (from, to) else {
        let pruned =
            if pruned.is_empty() { "" } else { " that has not been pruned or lost its role" };
        return request.pass_over(format!(
            "status.history has no earlier release of aliases[{}]{pruned}: revert it in Git",
            alias.name
        ));
    };
    request.apply();

    let noted = note.as_ref().map(|note| note.version.as_str());
    let mut next = RolloutNote {
        alias: alias.name.into(),
        version: current.or(noted).unwrap_or(from).into(),
        env_sources: Some(alias.desired.env_sources.id.clone()),
        rolled_back_for: request.id(),
        ..RolloutNote::default()
    };
    if next.version == to {
        // The spec has gone back there too, so nothing is left to hold against it.
        (next.step, next.tested) = (ALL_TRAFFIC, true);
    } else {
        next.reject(Cause::Request.because(describe(alias, (from, to), &pruned)));
        next.back_to = Some(to.into());
    }
    *note = Some(next);
}

/// Returns the release before `from` that the alias can go back to, and those that are passed over
/// on the way because they were pruned, or their role was deleted.
fn earlier_release<'a>(alias: &ObservedAlias<'a>, from: &str) -> (Option<&'a str>, Vec<String>) {
    let judged = history::judged(alias.history, alias.name).find(|it| it.release.version == from);
    // An alias that was moved by hand is put back on the release that it should serve.
    let start = judged.map(|it| it.index + 1).or(history::serving(alias.history, alias.name));
    let sound = history::sound(alias.history, alias.name);
    let mut pruned = Vec::new();
    for earlier in sound.filter(|earlier| start.is_some_and(|start| earlier.index >= start)) {
        let version = &earlier.release.version;
        if alias.version(version).is_some_and(|version| !alias.has_lost_its_role(version)) {
            return (Some(version), pruned);
        }
        pruned.push(version.clone());
    }
    (None, pruned)
}

fn describe(alias: &ObservedAlias, (from, to): (&str, &str), pruned: &[String]) -> String {
    let mut clauses = Vec::new();
    let (roleless, pruned): (Vec<_>, Vec<_>) =
        pruned.iter().cloned().partition(|version| alias.version(version).is_some());
    for (versions, why) in [(pruned, "was pruned"), (roleless, "has lost its role")] {
        if !versions.is_empty() {
            clauses.push(format!("version {} {why}, and is skipped", listing(&versions)));
        }
    }
    if alias.desired.role.wanted.is_some() {
        clauses.push("rights that the role has lost since do not come back".into());
    }
    let versions = alias.version(from).zip(alias.version(to));
    let variables = versions.and_then(|(from, to)| from.differing_variables(to));
    let variables: Vec<_> = variables.into_iter().flatten().cloned().collect();
    if !variables.is_empty() {
        clauses.push(format!("the values of {} go back too", listing(&variables)));
    }
    let triggers = (alias.desired.attachments.iter())
        .filter(|(key, _)| key.qualifier.is_none() && key.kind.lets_callers_in())
        .map(|(_, wanted)| wanted.path.clone())
        .filter(|path| !path.starts_with("url."));
    let triggers: Vec<_> = triggers.collect();
    if !triggers.is_empty() {
        clauses.push(format!("the callers of {} stay on $LATEST", listing(&triggers)));
    }
    let done = format!("{ROLLBACK} took the alias from version {from} to version {to}");
    if clauses.is_empty() { done } else { format!("{done} ({})", clauses.join("; ")) }
}

/// Returns the target of an alias whose current version is rejected.
pub fn target(planner: &mut Planner, note: &RolloutNote) -> Target {
    let RolloutNote { alias, version, .. } = note;
    let cause = note.rejected.as_deref().unwrap_or_default();
    if !is_back(planner.alias, note) {
        return go_back(planner, note);
    }
    planner.report_progress("rolled back");
    warn_of_stale_variables(planner, version);
    planner.keep_on_stable(Reason::RolledBack.because(format!(
        "version {version} gets no traffic from aliases[{alias}], as {cause}: change the code or \
         configuration, or annotate {RETRY} with a new value to try it again"
    )))
}

/// Like [`target`], while no current version is known. The next one may be the fix, so the reason
/// is not `RolledBack`, which would fail its sync.
pub fn while_waiting(planner: &mut Planner, note: &RolloutNote) -> Option<Target> {
    planner.alias.live?;
    if !is_back(planner.alias, note) {
        return Some(go_back(planner, note));
    }
    planner.report_progress("rolled back");
    None
}

/// Whether AWS shows that the rejected version has no traffic.
fn is_back(alias: &ObservedAlias, note: &RolloutNote) -> bool {
    alias.weighted_version().is_none() && note.back_to.as_ref().is_none_or(|to| alias.points_to(to))
}

fn go_back(planner: &mut Planner, note: &RolloutNote) -> Target {
    let alias = planner.alias;
    let cause = note.rejected.as_deref().unwrap_or_default();
    let message = format!("rolling back aliases[{}], as {cause}", alias.name);
    let why = Reason::Progressing.because(message).unpolled();
    planner.report_progress("rolling back");
    if let Some(to) = &note.back_to {
        planner.add_obstacle(why);
        return Ok(all_to(to));
    }
    // Of two writes, one would be refused.
    if let Some(live) = alias.live
        && alias.guard(note).is_some_and(|guard| guard.is_rolling_back)
    {
        planner.plan.look_again_within(AWAIT_THE_GUARD);
        planner.add_obstacle(why);
        return Ok(live.clone());
    }
    planner.keep_on_stable(why)
}

/// A rotated password does not reach an alias that is rolled back or held.
pub fn warn_of_stale_variables(planner: &mut Planner, current: &str) {
    let alias = planner.alias;
    let variables = |version: &str| alias.version(version)?.variables.as_ref();
    let Some((old, new)) = alias.stable().and_then(variables).zip(variables(current)) else {
        return;
    };
    let literal = &alias.desired.env_sources.literal;
    let stale = old.iter().filter(|(name, value)| {
        !literal.contains(*name) && new.get(*name).is_some_and(|new| new != *value)
    });
    let stale: Vec<_> = stale.map(|(name, _)| name.clone()).collect();
    if !stale.is_empty() {
        let message = format!(
            "aliases[{}] still has old values for {}, and keeps them until it takes a new version",
            alias.name,
            listing(&stale)
        );
        planner.plan.warnings.push(Warning::new(EventReason::StaleVariables, &message));
    }
}
