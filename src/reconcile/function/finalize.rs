//! Deleting the function of an object that is being deleted, or letting go of it.
//!
//! This needs no Secret, artifact or layer, because in a namespace that is being deleted they may
//! be gone already.

use std::collections::BTreeSet;

use super::finalize_roles;
use crate::api::function::FunctionSpec;
use crate::api::policy::DeletionPolicy;
use crate::api::status::FunctionStatus;
use crate::api::triggers::Triggers;
use crate::model::attachment::Declared;
use crate::model::function::Live;
use crate::model::ignore::Ignored;
use crate::model::plan::Plan;
use crate::model::problem::Problem;
use crate::plan;
use crate::plan::deletion::{self, DeletionSteps};
use crate::reconcile::deletion::{conclude, policy as deletion_policy};
use crate::reconcile::reconciliation::Reconciliation;
use crate::resolve::{self, Apis, Expanded, Gaps};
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
    let mut inventory = inventory.clone();
    let ignored =
        Ignored(this.spec::<FunctionSpec>().map(|it| it.ignore_changes).unwrap_or_default());
    if let Some(live) = live.filter(|_| target.may_lack_claims(&inventory)) {
        let lost = target.find_lost_claims(live, &ignored, this.fresh_since).await?;
        inventory.claims.extend(lost.claims.iter().map(|(key, path)| key.claim(path)));
    }
    target.release_ignored_wires(&mut inventory, &ignored);
    let claims = deletion::survivors(&inventory, &declared(this, target), live.is_some());
    let (wires, others) = claims.keys().cloned().partition(|key| key.kind.is_in_another_service());
    let mut found = target.session.attachments(&target.location.name, &others, live).await;
    target.read_wires(&mut found, wires, this.fresh_since).await;
    let claimed = plan::claims(&inventory);
    target.session.doubt_absent_wires(&mut found, &target.location, claimed.keys());
    let of_attachments = deletion::removals(claims, found, &inventory)?;
    Ok(if of_attachments.is_empty() { of_function } else { of_attachments })
}

/// Returns the attachments in the spec as it is written, with no reference expanded.
fn declared(this: &Reconciliation<FunctionStatus>, target: &Target) -> Declared {
    let Ok(mut spec) = this.spec::<FunctionSpec>() else {
        return Declared::new();
    };
    // These have never been made, and the log group's `Retain` must count all the same.
    if resolve::check_attachments(&spec).is_err() {
        spec.aliases.clear();
        spec.triggers = Triggers::default();
    }
    let ignored = Ignored(spec.ignore_changes.clone());
    let expanded = Expanded { spec, gaps: Gaps::default() };
    let mut declared = resolve::wires(&expanded, &target.location, &Apis::default());
    target.grants.block_refused_wires(&mut declared);
    declared.retain(|_, wanted| wanted.value.is_ok());
    declared.extend(resolve::attachments(&expanded.spec, "", &expanded.gaps));
    declared.retain(|_, wanted| !ignored.covers(&wanted.path));
    declared
}
