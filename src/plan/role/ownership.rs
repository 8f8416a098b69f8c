//! Whether a role that exists is this object's, or may become so.

use super::choice::Use;
use super::planner::Planner;
use crate::api::policy::AdoptionPolicy;
use crate::model::owner::OWNER_TAG;
use crate::model::problem::{Problem, Reason};
use crate::model::role::name;
use crate::model::role::state::Role;

pub fn check(planner: &Planner, role: &Role) -> Result<(), Problem> {
    let policy = &planner.function.desired.policy;
    let name = name::of(planner.arn);
    // Only `managedRole` lays claim to a role. To name another's is to borrow it.
    let refusal = if planner.use_ == Use::Current { Reason::NotOwned } else { Reason::NotAllowed };
    if role.is_elsewhere {
        return Err(refusal.because(format!(
            "a role called {name} exists, and is not {}: delete it, or write another functionName",
            planner.arn
        )));
    }
    if role.owner.as_ref() == Some(&policy.owner) || planner.only_observes() {
        return Ok(());
    }

    let may_adopt = policy.adoption != AdoptionPolicy::Never || policy.adopt_from.is_some();
    // A role changes hands only with its function, whose tag settles who may write to both.
    let is_of_the_function = planner.function.live.is_some() && planner.is_known_of();
    match &role.owner {
        Some(owner) if !is_of_the_function => Err(refusal.because(format!(
            "role {name} belongs to {owner}, and no function runs as it: delete that object or \
             the role, or write another functionName"
        ))),
        Some(owner) if Some(owner) != policy.adopt_from.as_ref() => Err(refusal.because(format!(
            "role {name} belongs to {owner}: take it over with adoptFrom: {owner}"
        ))),
        None if !is_of_the_function => Err(refusal.because(format!(
            "role {name} exists, has no {OWNER_TAG} tag, and no function runs as it: delete it, or \
             write another functionName"
        ))),
        None if !may_adopt => Err(refusal.because(format!(
            "role {name} has no {OWNER_TAG} tag: take it over with adoptionPolicy: IfUnowned"
        ))),
        Some(_) | None => check_rights(planner, role),
    }
}

/// Whoever adopts a function can have its code invoked at once, with all that its role has then.
fn check_rights(planner: &Planner, role: &Role) -> Result<(), Problem> {
    let is_understood = !role.document.is_foreign && role.other_documents.is_empty();
    let allowance = &planner.allowance;
    if allowance.limits.is_empty()
        || (is_understood && allowance.admits(&role.document.rights, &role.policies))
    {
        return Ok(());
    }
    // The role is someone else's, so its rights are not named.
    Err(Reason::NotAllowed.because(format!(
        "role {} has rights in AWS now that this object's grant does not allow, so it is not taken \
         over: have its owner remove them first, or ask for a grant that has them",
        name::of(planner.arn)
    )))
}
