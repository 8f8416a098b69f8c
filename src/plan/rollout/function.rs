//! The rollouts of all the aliases of one function.

use std::collections::BTreeMap;

use super::observed::ObservedAlias;
use super::request::NewRequests;
use super::target::{Planner, Target};
use super::{progress, rejection, rollback};
use crate::api::rollout::RolloutNote;
use crate::api::status::{FunctionStatus, Release};
use crate::model::function::{Desired, Live, Observed};
use crate::model::info::ReconcileInfo;
use crate::model::plan::Plan;
use crate::model::rollout::NOT_STARTED;

/// The target of each alias whose rollout decides where it points, by the alias's name.
pub type AliasTargets = BTreeMap<String, Target>;

/// Advances every rollout as far as it can go, and updates the notes in the inventory. `current` is
/// the current version, if one is known, and `history` is up to date with what AWS shows.
pub fn plan(
    plan: &mut Plan,
    (desired, function, observed): (&Desired, &Live, &Observed),
    current: Option<&str>,
    (status, history): (&FunctionStatus, &[Release]),
    info: &ReconcileInfo,
) -> AliasTargets {
    let mut notes = std::mem::take(&mut plan.inventory.rollouts);
    let mut requests = NewRequests::since(plan.inventory.handled.as_ref(), &info.requests);
    let content_id = rejection::content_id(desired, function, info.generation);
    let mut targets = AliasTargets::new();

    for (name, policy) in &desired.following {
        let alias = ObservedAlias {
            name,
            policy: policy.as_ref(),
            live: observed.attachments.routing(name),
            before: status.aliases.iter().find(|alias| alias.name == *name),
            history,
            desired,
            observed,
        };
        if alias.live.is_some() && desired.leaves_version_of(name) {
            continue;
        }
        let mut note = notes.extract_if(.., |note| note.alias == *name).next();
        note.take_if(|note| policy.is_none() && !note.is_rolled_back_on_request());
        let current = if alias.is_blocked() { None } else { current };

        // A request is about a rollout that the user could see, never about one that starts here.
        let was_under_way = note.as_ref().is_some_and(RolloutNote::is_under_way);
        take_retry(&alias, &mut note, &mut requests);
        if let Some(note) = &mut note {
            take_from_the_guard(&alias, note);
        }
        if requests.rollback.is_new() {
            rollback::take(&alias, &mut note, current, &mut requests.rollback);
        }
        if let Some(note) = &mut note
            && note.is_under_way()
            && let Some(verdict) = rejection::verdict(&alias, note, &mut requests.abort)
        {
            note.reject(verdict);
        }
        if was_under_way && (alias.is_blocked() || observed.versions.is_err()) {
            requests.promote.wait();
        }

        let promote = was_under_way.then_some(&mut requests.promote);
        let mut planner = Planner { plan, alias: &alias, promote };
        if let Some(target) = progress::target(&mut planner, &mut note, current, &content_id) {
            targets.insert(name.clone(), target);
        }
        if let Some(mut note) = note {
            note_revision(&alias, &mut note);
            plan.inventory.rollouts.push(note);
        }
    }
    requests.finish(plan, &info.requests);
    targets
}

fn take_retry(alias: &ObservedAlias, note: &mut Option<RolloutNote>, requests: &mut NewRequests) {
    let Some(rejected) = note.as_ref().filter(|note| !note.is_under_way()) else {
        return;
    };
    if alias.is_blocked() {
        requests.retry.wait();
    } else if requests.retry.apply() {
        *note = alias.policy.map(|_| RolloutNote {
            alias: rejected.alias.clone(),
            version: rejected.version.clone(),
            retried: Some(true),
            ..RolloutNote::default()
        });
    }
}

/// The guard counts the unwatched time, and the note keeps that count across a restart.
fn take_from_the_guard(alias: &ObservedAlias, note: &mut RolloutNote) {
    if let Some(guard) = alias.guard(note)
        && note.is_under_way()
        && guard.note.is_same_step(note)
    {
        note.unwatched.clone_from(&guard.note.unwatched);
    }
}

fn note_revision(alias: &ObservedAlias, note: &mut RolloutNote) {
    let may_have_share =
        alias.has_share(&note.version) || (note.is_under_way() && note.step > NOT_STARTED);
    if !alias.is_unreadable() {
        note.alias_revision = alias.revision().filter(|_| may_have_share).cloned();
    }
}
