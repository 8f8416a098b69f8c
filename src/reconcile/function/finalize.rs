//! Deleting the function of an object that is being deleted, or letting go of it.
//!
//! This needs no Secret, artifact or layer, because in a namespace that is being deleted they may
//! be gone already.

use std::collections::BTreeSet;

use super::finalize_roles;
use crate::api::policy::DeletionPolicy;
use crate::api::status::FunctionStatus;
use crate::model::function::Live;
use crate::model::plan::Plan;
use crate::model::problem::Problem;
use crate::plan::deletion::{self, DeletionSteps};
use crate::reconcile::deletion::{conclude, policy as deletion_policy};
use crate::reconcile::reconciliation::Reconciliation;
use crate::target::Target;

/// `Ok` means that the finalizer can go.
pub async fn delete_or_release(
    this: &mut Reconciliation<'_, FunctionStatus>,
) -> Result<(), Problem> {
    let Some(policy) = deletion_policy(this)? else { return Ok(()) };
    let result = clean_up(this, policy).await;
    let has_roles = !this.object.status.inventory.roles.is_empty();
    let what = if has_roles { "the function or its role" } else { "the function" };
    conclude(this, policy, result, what).await
}

/// Plans, acts and plans again, because a deletion is over only when AWS says so.
async fn clean_up(
    this: &mut Reconciliation<'_, FunctionStatus>,
    policy: DeletionPolicy,
) -> Result<(), Problem> {
    let target = this.locate(this.finalizing).await?;
    if policy == DeletionPolicy::Delete {
        finalize_roles::wait(this)?;
    }
    let mut done = BTreeSet::new();
    loop {
        let ticket = this.context.locks.ticket(&target.location);
        let live = target.session.function(&target.location.name).await?;
        if let Some(live) = &live {
            finalize_roles::note_role_of(this, &target, live).await?;
        }
        let mut steps = next_steps(this, &target, policy, live.as_ref()).await?;
        if steps.is_empty() {
            steps = finalize_roles::next_steps(this, &target, policy, live.as_ref(), &done).await?;
        }
        if steps.is_empty() {
            return Ok(());
        }
        let plan = target.grants.authorize(Plan { steps, ..Plan::default() }, live.as_ref());
        let steps = plan.steps.clone();
        this.apply_deletion((&target, ticket), live.as_ref(), plan, &mut done).await?;
        if policy == DeletionPolicy::Delete {
            finalize_roles::note_done(this, &steps).await?;
        }
    }
}

async fn next_steps(
    this: &Reconciliation<'_, FunctionStatus>,
    target: &Target,
    policy: DeletionPolicy,
    live: Option<&Live>,
) -> DeletionSteps {
    let inventory = &this.object.status.inventory;
    let of_function = deletion::function(policy, &target.owner, live, inventory, this.info.now)?;
    let is_anothers = live.is_some() && of_function.is_empty();
    if policy == DeletionPolicy::Retain || is_anothers {
        return Ok(of_function);
    }
    let of_attachments =
        target.removals(this.spec().ok(), inventory, live, this.fresh_since).await?;
    Ok(if of_attachments.is_empty() { of_function } else { of_attachments })
}
