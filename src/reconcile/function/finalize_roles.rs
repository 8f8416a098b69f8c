//! The part of a deletion that is about the function's managed roles.

use std::collections::BTreeSet;

use crate::api::function::Lifecycle;
use crate::api::policy::DeletionPolicy;
use crate::api::role::RoleNote;
use crate::api::status::FunctionStatus;
use crate::model::function::Live;
use crate::model::problem::{Class, Problem, Reason};
use crate::model::role::name;
use crate::model::role::state::Aspect;
use crate::model::step::{Step, Subject};
use crate::plan::deletion::DeletionSteps;
use crate::plan::role::deletion::{self, Deletion};
use crate::reconcile::reconciliation::Reconciliation;
use crate::report::events::Event;
use crate::target::Target;

type This<'a> = Reconciliation<'a, FunctionStatus>;

/// Fails while a role waits for a time to pass.
pub fn wait(this: &This) -> Result<(), Problem> {
    let mut notes = this.object.status.inventory.roles.iter();
    notes.try_for_each(|note| deletion::wait(note, this.info.now))
}

/// Notes the role of a function that is about to go, in case the status was lost.
pub async fn note_role_of(
    this: &mut This<'_>,
    target: &Target,
    live: &Live,
) -> Result<(), Problem> {
    let arn = &live.config.role;
    let mut notes = this.object.status.inventory.roles.clone();
    if live.owner() == Some(&target.owner)
        && name::generation(&target.location, arn).is_some()
        && notes.iter().all(|note| note.arn != *arn)
    {
        notes.push(RoleNote { arn: arn.clone(), ..RoleNote::default() });
    }
    store(this, notes).await
}

/// Returns the next step for a role, if one is left. `live` is a function that stays.
pub async fn next_steps(
    this: &mut This<'_>,
    target: &Target,
    policy: DeletionPolicy,
    live: Option<&Live>,
    done: &BTreeSet<Subject>,
) -> DeletionSteps {
    let status = &this.object.status;
    let mut notes = status.inventory.roles.clone();
    notes.retain(|note| name::generation(&target.location, &note.arn).is_some());
    let Some(allowance) = target.grants.allowance() else {
        let cure = "delete it in IAM once nothing runs as it";
        for warning in notes.iter().map(|note| deletion::left_behind(&note.arn, cure)) {
            this.object.publish(&Event::warning(warning.reason, &warning.message)).await;
        }
        return Ok(Vec::new());
    };
    let deletion = Deletion {
        policy,
        owner: &target.owner,
        boundary: allowance.boundary.as_ref(),
        role_in_use: live.map(|live| live.config.role.as_str()),
        had_function: status.function_arn.is_some() || status.inventory.creating_since.is_some(),
        now: this.info.now,
    };

    // With the status lost, the first role may exist without a function or a note.
    let is_a_guess = notes.is_empty() && this.spec::<Lifecycle>()?.managed_role.is_some();
    if is_a_guess {
        notes.push(RoleNote { arn: name::arn(&target.location, 0), ..RoleNote::default() });
    }
    let mut next = Ok(None);
    for note in &mut notes {
        // IAM goes on showing a tag that it has dropped. By a second try, it may be a new owner's.
        let subject = Subject::Role(note.arn.clone(), Aspect::Upkeep);
        if policy == DeletionPolicy::Retain && done.contains(&subject) {
            continue;
        }
        next = match target.session.role(&note.arn).await {
            Ok(role) => deletion.step(note, role),
            Err(problem) if is_a_guess && problem.class() == Class::Wait => Ok(None),
            Err(problem) => return Err(problem),
        };
        if next != Ok(None) {
            store(this, notes).await?;
            break;
        }
    }
    next.map(Vec::from_iter)
}

/// Notes the deletions that IAM has accepted, which it goes on showing for a while.
pub async fn note_done(this: &mut This<'_>, steps: &[Step]) -> Result<(), Problem> {
    let mut inventory = this.object.status.inventory.clone();
    for step in steps {
        inventory.note_role_write(&step.action, (this.context.clock)(), true);
    }
    store(this, inventory.roles).await?;
    wait(this)
}

async fn store(this: &mut This<'_>, notes: Vec<RoleNote>) -> Result<(), Problem> {
    let mut status = this.object.status.clone();
    if status.inventory.roles == notes {
        return Ok(());
    }
    status.inventory.roles = notes;
    let status = crate::report::deleting(&status, &this.info);
    match this.object.record(status).await {
        // An object that has no room for a status can still be deleted.
        Err(problem) if problem.reason == Reason::LimitExceeded => Ok(()),
        result => result,
    }
}
