//! Deleting the function of an object that is being deleted, or letting go of it.
//!
//! This needs no Secret, artifact or layer, because in a namespace that is being deleted they may
//! be gone already.

use std::collections::BTreeSet;

use k8s_openapi::jiff::SignedDuration;

use super::finalize_roles;
use crate::api::function::{FunctionSpec, Lifecycle};
use crate::api::policy::{DeletionPolicy, ManagementPolicy};
use crate::api::status::FunctionStatus;
use crate::model::attachment::Declared;
use crate::model::event::EventReason;
use crate::model::function::Live;
use crate::model::ignore::Ignored;
use crate::model::owner::owner;
use crate::model::plan::Plan;
use crate::model::problem::{Class, Problem};
use crate::plan::deletion::{self, DeletionSteps};
use crate::reconcile::reconciliation::Reconciliation;
use crate::report::events::Event;
use crate::resolve::{self, Gaps};
use crate::target::Target;

/// How long `Retain` goes on trying to drop the owner tag through passing faults.
const RETAIN_DEADLINE: SignedDuration = SignedDuration::from_secs(15);

/// `Ok` means that the finalizer can go.
pub async fn delete_or_release(
    this: &mut Reconciliation<'_, FunctionStatus>,
) -> Result<(), Problem> {
    let spec: Lifecycle = this.spec()?;
    if spec.management_policy == ManagementPolicy::Observe {
        return Ok(());
    }
    let policy = spec.deletion_policy.unwrap_or(this.context.settings.default_deletion_policy);
    match (clean_up(this, policy).await, policy) {
        (Err(problem), DeletionPolicy::Retain) => release_with_owner_tag(this, problem).await,
        (result, DeletionPolicy::Retain | DeletionPolicy::Delete) => result,
    }
}

/// `Retain` always lets the object go in the end, even if the owner tag cannot be dropped.
async fn release_with_owner_tag(
    this: &Reconciliation<'_, FunctionStatus>,
    problem: Problem,
) -> Result<(), Problem> {
    let waited = this.object.deleted_at().map(|at| this.info.now.duration_since(at));
    let may_pass = matches!(problem.class(), Class::Progress | Class::Retry);
    if may_pass && waited < Some(RETAIN_DEADLINE) {
        return Err(problem);
    }
    let key = &this.object.key;
    let message = format!(
        "the function{} is retained with its owner tag, so its next object needs adoptFrom: {} \
         ({})",
        if this.object.status.inventory.roles.is_empty() { "" } else { " or its role" },
        owner(&this.context.cluster_id, &key.namespace, &key.name),
        problem.message
    );
    this.object.publish(&Event::warning(EventReason::OwnerTagKept, &message)).await;
    Ok(())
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
    let claims = deletion::survivors(inventory, &declared(this), live.is_some());
    let keys = claims.keys().cloned().collect();
    let found = target.session.attachments(&target.location.name, &keys, live).await;
    let of_attachments = deletion::removals(claims, found, inventory)?;
    Ok(if of_attachments.is_empty() { of_function } else { of_attachments })
}

/// Returns the attachments in the spec as it is written, with no reference expanded.
fn declared(this: &Reconciliation<FunctionStatus>) -> Declared {
    let Ok(mut spec) = this.spec::<FunctionSpec>() else {
        return Declared::new();
    };
    // These have never been made, and the log group's `Retain` must count all the same.
    if resolve::check_attachments(&spec).is_err() {
        spec.aliases.clear();
        spec.triggers.event_sources.clear();
    }
    let mut declared = resolve::attachments(&spec, "", &Gaps::default());
    let ignored = Ignored(spec.ignore_changes);
    declared.retain(|_, wanted| !ignored.covers(&wanted.path));
    declared
}
