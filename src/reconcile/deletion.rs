//! What the deletions of a function and of an API have in common: their policy, and that `Retain`
//! always lets the object go in the end.

use k8s_openapi::jiff::SignedDuration;

use super::reconciliation::{Reconciliation, StoredStatus};
use crate::api::FINALIZER;
use crate::api::function::Lifecycle;
use crate::api::policy::{DeletionPolicy, ManagementPolicy};
use crate::model::event::EventReason;
use crate::model::owner::owner;
use crate::model::problem::{Class, Problem};
use crate::report::events::Event;

/// How long `Retain` goes on trying to drop the owner tag through passing faults.
const RETAIN_DEADLINE: SignedDuration = SignedDuration::from_secs(15);

/// Returns `None` if the object has nothing in AWS to see to.
pub fn policy<S: StoredStatus>(
    this: &Reconciliation<S>,
) -> Result<Option<DeletionPolicy>, Problem> {
    if !this.object.has_finalizer(FINALIZER) {
        return Ok(None);
    }
    let spec: Lifecycle = this.spec()?;
    let policy = spec.deletion_policy.unwrap_or(this.context.settings.default_deletion_policy);
    Ok((spec.management_policy != ManagementPolicy::Observe).then_some(policy))
}

/// Takes in the result of the clean-up. `Ok` means that the finalizer can go. `what` is the thing
/// that has the owner tag.
pub async fn conclude<S: StoredStatus>(
    this: &Reconciliation<'_, S>,
    policy: DeletionPolicy,
    result: Result<(), Problem>,
    what: &str,
) -> Result<(), Problem> {
    let (Err(problem), DeletionPolicy::Retain) = (&result, policy) else { return result };
    let waited = this.object.deleted_at().map(|at| this.info.now.duration_since(at));
    let may_pass = matches!(problem.class(), Class::Progress | Class::Retry);
    if may_pass && waited < Some(RETAIN_DEADLINE) {
        return result;
    }
    let key = &this.object.key;
    let message = format!(
        "{what} is retained with its owner tag, so its next object needs adoptFrom: {} ({})",
        owner(&this.context.cluster_id, &key.namespace, &key.name),
        problem.message
    );
    this.object.publish(&Event::warning(EventReason::OwnerTagKept, &message)).await;
    Ok(())
}
