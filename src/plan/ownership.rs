//! Whether this object may write to the function at all.
//!
//! A function's **owner** is the object that its owner tag names. To **adopt** a function is to
//! write that tag, which the spec must allow with `adoptionPolicy` or `adoptFrom`. An object is
//! **displaced** when the tag names another one.

use super::creation::WHOLE_FUNCTION;
use super::order::obstructed_updates;
use crate::api::policy::{AdoptionPolicy, ManagementPolicy};
use crate::api::status::Inventory;
use crate::model::function::{Desired, Live};
use crate::model::owner::{OWNER_TAG, PAUSED_TAG};
use crate::model::plan::Plan;
use crate::model::problem::{Problem, Reason, listing};
use crate::model::role::state::Aspect;
use crate::model::step::{Action, Step, Subject};

/// Sets the plan's `ours` and `veto`, and adds the step that adopts the function if one is due.
/// `stored` is the inventory as it was before planning.
///
/// This runs last, because `IfMatching` and `Observe` depend on what the rest of the plan would
/// change.
pub fn decide(plan: &mut Plan, desired: &Desired, live: Option<&Live>, stored: &Inventory) {
    let is_unowned = live.is_some_and(|live| live.owner() != Some(&desired.policy.owner));
    plan.inventory.unowned = is_unowned.then_some(true);
    if desired.policy.management == ManagementPolicy::Observe {
        plan.veto = out_of_sync(&desired.location.name, &plan.pending_changes());
    } else if let Some(live) = live {
        if let Err(problem) = check_tags(plan, desired, live) {
            veto_and_hide(plan, problem);
        }
    } else {
        plan.ours = true;
    }

    if !plan.ours {
        revert_inventory(&mut plan.inventory, desired, live, stored);
    } else if live.is_some() {
        plan.inventory.location = Some(desired.location.clone());
    }
}

/// Acts on the owner tag and the paused tag. Fails if the function may be someone else's.
fn check_tags(plan: &mut Plan, desired: &Desired, live: &Live) -> Result<(), Problem> {
    let policy = &desired.policy;
    let name = &desired.location.name;
    let marks = live.marks.as_ref().map_err(Problem::clone)?;
    match &marks.owner {
        Some(owner) if *owner == policy.owner => plan.ours = true,
        Some(owner) if Some(owner) == policy.adopt_from.as_ref() => adopt(plan, desired),
        Some(owner) => {
            return Err(Reason::NotOwned.because(format!(
                "function {name} belongs to {owner}: write another functionName, or take it over \
                 with adoptFrom: {owner}"
            )));
        }
        None => apply_adoption_policy(plan, desired)?,
    }
    plan.inventory.paused = marks.paused.then_some(true);
    if marks.paused {
        plan.veto = Some(paused(name));
    }
    Ok(())
}

/// Decides about a function that has no owner. Fails if the spec allows no adoption.
fn apply_adoption_policy(plan: &mut Plan, desired: &Desired) -> Result<(), Problem> {
    let name = &desired.location.name;
    let pending = plan.pending_changes();
    match desired.policy.adoption {
        AdoptionPolicy::Never => {
            return Err(Reason::NotOwned.because(format!(
                "function {name} exists and has no {OWNER_TAG} tag: write another functionName, \
                 or take it over with adoptionPolicy: IfMatching or IfUnowned"
            )));
        }
        AdoptionPolicy::IfMatching if !pending.is_empty() => {
            plan.veto = Some(Reason::AdoptionPending.because(format!(
                "function {name} is adopted once nothing of it would change, and these would: {}; \
                 make the spec match, or write adoptionPolicy: IfUnowned to overwrite them",
                listing(&pending)
            )));
        }
        // Whether it matches cannot be told yet, and the obstacles say why.
        AdoptionPolicy::IfMatching if !plan.obstacles.is_empty() => {}
        AdoptionPolicy::IfMatching | AdoptionPolicy::IfUnowned => adopt(plan, desired),
    }
    Ok(())
}

fn adopt(plan: &mut Plan, desired: &Desired) {
    let action = Action::Adopt { owner: desired.policy.owner.clone() };
    // A function is not taken without the role that it runs as.
    let obstructed = plan.obstacles.iter().map(|(subject, _)| subject.clone());
    let roles = obstructed.filter(|subject| matches!(subject, Subject::Role(_, Aspect::Fitness)));
    let step = Step::new(Subject::Function, action, vec![format!("tags[{OWNER_TAG}]")])
        .after(obstructed_updates(plan))
        .after(roles);
    plan.steps.insert(0, step);
    plan.ours = true;
}

/// Vetoes the plan and empties it, so that the status shows nothing of a function that may be
/// someone else's.
fn veto_and_hide(plan: &mut Plan, problem: Problem) {
    plan.steps.clear();
    plan.obstacles.clear();
    plan.warnings.clear();
    plan.confirmed = None;
    plan.role_arn = None;
    plan.veto = Some(problem);
}

/// Takes back what planning recorded about a function that is not this object's.
///
/// The object makes no new claim on such a function, and keeps none if it is displaced. Nor does it
/// keep doubts, which only an update of its own could resolve.
fn revert_inventory(
    inventory: &mut Inventory,
    desired: &Desired,
    live: Option<&Live>,
    stored: &Inventory,
) {
    let owner = live.and_then(Live::owner);
    let is_displaced = owner.is_some_and(|owner| *owner != desired.policy.owner);
    if is_displaced {
        inventory.claims.clear();
        inventory.rollouts.clear();
    } else {
        inventory.claims.clone_from(&stored.claims);
        let rejections = stored.rollouts.iter().filter(|note| !note.is_under_way());
        inventory.rollouts = rejections.cloned().collect();
    }
    // Whatever becomes of its roles meanwhile, they are read before they are relied on again.
    inventory.roles.clone_from(&stored.roles);
    inventory.roles.iter_mut().for_each(|note| note.satisfies = None);
    inventory.unconfirmed.clear();
    inventory.changed.clear();
    inventory.creating_since = None;
}

/// Returns the veto for a function that has the paused tag.
pub fn paused(name: &str) -> Problem {
    Reason::Suspended.because(format!(
        "function {name} has the tag {PAUSED_TAG}, which stops all writes to it: remove the tag to \
         go on"
    ))
}

/// Returns the veto for a function that is only observed, if anything of it would change.
fn out_of_sync(name: &str, pending: &[String]) -> Option<Problem> {
    if pending.is_empty() {
        return None;
    }
    let difference = if pending.iter().any(|path| path == WHOLE_FUNCTION) {
        "does not exist".to_owned()
    } else {
        format!("differs in {}", listing(pending))
    };
    let message = format!(
        "function {name} {difference}, and managementPolicy is Observe: write Manage to have it \
         put right"
    );
    Some(Reason::OutOfSync.because(message).unpolled())
}
