//! Whether this object may write to its function, or its API, at all.
//!
//! A function's **owner** is the object that its owner tag names. To **adopt** a function is to
//! write that tag, which the spec must allow with `adoptionPolicy` or `adoptFrom`. An object is
//! **displaced** when the tag names another one.

use super::order::obstructed_updates;
use crate::api::policy::{AdoptionPolicy, ManagementPolicy};
use crate::api::status::{Inventory, Location};
use crate::model::function::{Desired, Live, Policy};
use crate::model::owner::{Marks, OWNER_TAG, PAUSED_TAG};
use crate::model::plan::Plan;
use crate::model::problem::{Problem, Reason, listing};
use crate::model::role::state::Aspect;
use crate::model::step::{Action, Step, Subject};

/// A function or an API, as far as its ownership goes.
pub struct Owned<'a> {
    /// What messages call it, such as "function shop".
    pub title: String,
    /// The field of the spec that has its name.
    pub name_field: &'static str,
    pub policy: &'a Policy,
    pub location: &'a Location,
    /// Its marks and the write that adopts it, if it exists.
    pub live: Option<(&'a Result<Marks, Problem>, Action)>,
}

impl Owned<'_> {
    fn owner(&self) -> Option<&String> {
        self.live.as_ref()?.0.as_ref().ok()?.owner.as_ref()
    }
}

pub fn of_function<'a>(desired: &'a Desired, live: Option<&'a Live>) -> Owned<'a> {
    let Desired { policy, location, .. } = desired;
    Owned {
        title: format!("function {}", location.name),
        name_field: "functionName",
        policy,
        location,
        live: live.map(|live| (&live.marks, Action::Adopt { owner: policy.owner.clone() })),
    }
}

/// Sets the plan's `ours` and `veto`, and adds the step that adopts the thing if one is due.
/// `stored` is the inventory as it was before planning.
///
/// This runs last, because `IfMatching` and `Observe` depend on what the rest of the plan would
/// change.
pub fn decide(plan: &mut Plan, thing: &Owned, stored: &Inventory) {
    let is_unowned = thing.live.is_some() && thing.owner() != Some(&thing.policy.owner);
    plan.inventory.unowned = is_unowned.then_some(true);
    if thing.policy.management == ManagementPolicy::Observe {
        plan.veto = out_of_sync(thing, &plan.pending_changes());
    } else if let Some((marks, adoption)) = &thing.live {
        if let Err(problem) = check_tags(plan, thing, marks, adoption) {
            veto_and_hide(plan, problem);
        }
    } else {
        plan.ours = true;
    }

    if !plan.ours {
        let is_displaced = is_unowned && thing.owner().is_some();
        revert_inventory(&mut plan.inventory, is_displaced, stored);
    } else if thing.live.is_some() {
        plan.inventory.location = Some(thing.location.clone());
    }
}

/// Acts on the owner tag and the paused tag. Fails if the thing may be someone else's.
fn check_tags(
    plan: &mut Plan,
    thing: &Owned,
    marks: &Result<Marks, Problem>,
    adoption: &Action,
) -> Result<(), Problem> {
    let Owned { title, name_field, policy, .. } = thing;
    let marks = marks.as_ref().map_err(Problem::clone)?;
    match &marks.owner {
        Some(owner) if *owner == policy.owner => plan.ours = true,
        Some(owner) if Some(owner) == policy.adopt_from.as_ref() => adopt(plan, adoption),
        Some(owner) => {
            return Err(Reason::NotOwned.because(format!(
                "{title} belongs to {owner}: write another {name_field}, or take it over with \
                 adoptFrom: {owner}"
            )));
        }
        None => apply_adoption_policy(plan, thing, adoption)?,
    }
    plan.inventory.paused = marks.paused.then_some(true);
    if marks.paused {
        plan.veto = Some(paused(title));
    }
    Ok(())
}

/// Decides about a thing that has no owner. Fails if the spec allows no adoption.
fn apply_adoption_policy(plan: &mut Plan, thing: &Owned, adoption: &Action) -> Result<(), Problem> {
    let Owned { title, name_field, policy, .. } = thing;
    let pending = plan.pending_changes();
    match policy.adoption {
        AdoptionPolicy::Never => {
            return Err(Reason::NotOwned.because(format!(
                "{title} exists and has no {OWNER_TAG} tag: write another {name_field}, or take \
                 it over with adoptionPolicy: IfMatching or IfUnowned"
            )));
        }
        AdoptionPolicy::IfMatching if !pending.is_empty() => {
            plan.veto = Some(Reason::AdoptionPending.because(format!(
                "{title} is adopted once nothing of it would change, and these would: {}; make \
                 the spec match, or write adoptionPolicy: IfUnowned to overwrite them",
                listing(&pending)
            )));
        }
        // Whether it matches cannot be told yet, and the obstacles say why.
        AdoptionPolicy::IfMatching if !plan.obstacles.is_empty() => {}
        AdoptionPolicy::IfMatching | AdoptionPolicy::IfUnowned => adopt(plan, adoption),
    }
    Ok(())
}

fn adopt(plan: &mut Plan, adoption: &Action) {
    // A function is not taken without the role that it runs as.
    let obstructed = plan.obstacles.iter().map(|(subject, _)| subject.clone());
    let roles = obstructed.filter(|subject| matches!(subject, Subject::Role(_, Aspect::Fitness)));
    let step = Step::new(Subject::Function, adoption.clone(), vec![format!("tags[{OWNER_TAG}]")])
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
fn revert_inventory(inventory: &mut Inventory, is_displaced: bool, stored: &Inventory) {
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
    inventory.may_lack_claims = stored.may_lack_claims;
    inventory.unconfirmed.clear();
    inventory.changed.clear();
    inventory.creating_since = None;
}

/// Returns the veto for a function or an API that has the paused tag.
pub fn paused(title: &str) -> Problem {
    Reason::Suspended.because(format!(
        "{title} has the tag {PAUSED_TAG}, which stops all writes to it: remove the tag to go on"
    ))
}

/// Returns the veto for a function that is only observed, if anything of it would change.
fn out_of_sync(Owned { title, live, .. }: &Owned, pending: &[String]) -> Option<Problem> {
    if pending.is_empty() {
        return None;
    }
    let difference = if live.is_none() {
        "does not exist".to_owned()
    } else {
        format!("differs in {}", listing(pending))
    };
    let message = format!(
        "{title} {difference}, and managementPolicy is Observe: write Manage to have it put right"
    );
    Some(Reason::OutOfSync.because(message).unpolled())
}
