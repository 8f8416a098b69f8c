//! Whether this object may write to the function at all.

use super::WHOLE_FUNCTION;
use crate::api::policy::{AdoptionPolicy, ManagementPolicy};
use crate::api::status::Inventory;
use crate::model::function::{Desired, Live};
use crate::model::owner::{OWNER_TAG, PAUSED_TAG};
use crate::model::plan::Plan;
use crate::model::problem::{Problem, Reason, listing};
use crate::model::step::{Action, Step, Subject};

/// Runs last, as `IfMatching` and `Observe` depend on what the rest of the plan would change.
pub fn decide(plan: &mut Plan, desired: &Desired, live: Option<&Live>, notes_before: &Inventory) {
    judge(plan, desired, live);
    if plan.ours {
        if live.is_some() {
            plan.inventory.location = Some(desired.location.clone());
        }
        return;
    }
    // It makes no claim on a function that is not its own, and keeps none on one that is another's.
    // Nor does it keep doubts, which only an update of its own could settle.
    let owner = live.and_then(|live| live.marks.as_ref().ok()?.owner.as_ref());
    let displaced = owner.is_some_and(|owner| *owner != desired.policy.owner);
    plan.inventory.claims = if displaced { Vec::new() } else { notes_before.claims.clone() };
    plan.inventory.unconfirmed.clear();
    let rejections = notes_before.rollouts.iter().filter(|note| !displaced && !note.is_under_way());
    plan.inventory.rollouts = rejections.cloned().collect();
    plan.inventory.creating_since = None;
}

fn judge(plan: &mut Plan, desired: &Desired, live: Option<&Live>) {
    let (policy, name) = (&desired.policy, &desired.location.name);
    let pending = plan.pending_changes();
    if policy.management == ManagementPolicy::Observe {
        plan.veto = (!pending.is_empty()).then(|| out_of_sync(name, &pending));
        return;
    }
    let marks = match live.map(|live| &live.marks) {
        None => {
            plan.ours = true;
            return;
        }
        Some(Ok(marks)) => marks,
        Some(Err(problem)) => return keep_out(plan, problem.clone()),
    };

    match &marks.owner {
        Some(owner) if *owner == policy.owner => plan.ours = true,
        Some(owner) if Some(owner) == policy.adopt_from.as_ref() => adopt(plan, desired),
        Some(owner) => {
            return keep_out(plan, Reason::NotOwned.because(format!(
                "function {name} belongs to {owner}: write another functionName, or take it over with adoptFrom: {owner}"
            )));
        }
        None => match policy.adoption {
            AdoptionPolicy::Never => {
                return keep_out(plan, Reason::NotOwned.because(format!(
                    "function {name} exists and has no {OWNER_TAG} tag: write another functionName, or take it over with adoptionPolicy: IfMatching or IfUnowned"
                )));
            }
            AdoptionPolicy::IfMatching if !pending.is_empty() => {
                plan.veto = Some(Reason::AdoptionPending.because(format!(
                    "function {name} is adopted once nothing of it would change, and these would: {}; make the spec match, or write adoptionPolicy: IfUnowned to overwrite them",
                    listing(&pending)
                )));
            }
            // Whether it matches cannot be told yet; the obstacles say why.
            AdoptionPolicy::IfMatching if !plan.obstacles.is_empty() => {}
            AdoptionPolicy::IfMatching | AdoptionPolicy::IfUnowned => adopt(plan, desired),
        },
    }
    if marks.paused {
        plan.veto = Some(paused(name));
    }
}

pub fn paused(name: &str) -> Problem {
    Reason::Suspended.because(format!(
        "function {name} has the tag {PAUSED_TAG}, which stops all writes to it: remove the tag to go on"
    ))
}

fn out_of_sync(name: &str, pending: &[String]) -> Problem {
    let difference = if pending.iter().any(|path| path == WHOLE_FUNCTION) {
        "does not exist".to_owned()
    } else {
        format!("differs in {}", listing(pending))
    };
    let message = format!(
        "function {name} {difference}, and managementPolicy is Observe: write Manage to have it put right"
    );
    Reason::OutOfSync.because(message).unpolled()
}

/// Shows nothing of a function that may be someone else's.
fn keep_out(plan: &mut Plan, problem: Problem) {
    plan.steps.clear();
    plan.obstacles.clear();
    plan.confirmed = None;
    plan.veto = Some(problem);
}

fn adopt(plan: &mut Plan, desired: &Desired) {
    let owner = desired.policy.owner.clone();
    let inputs = [Subject::Configuration, Subject::Code];
    let obstructed: Vec<_> = inputs.into_iter().filter(|s| plan.is_obstructed(s)).collect();
    let paths = vec![format!("tags[{OWNER_TAG}]")];
    let step = Step::new(Subject::Function, Action::Adopt { owner }, paths);
    plan.steps.insert(0, step.after(obstructed));
    plan.ours = true;
}
