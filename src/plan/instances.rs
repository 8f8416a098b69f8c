//! What Managed Instances add to a plan: the published latest is kept current, the versions that
//! must serve are activated, and those that nothing uses are deactivated.
//!
//! None of this is claimed. A version's mark says that it is the operator's, and its state says
//! whether it is deactivated.

use super::attachment::Scalable;
use super::{update, version};
use crate::api::scaling::Scaling;
use crate::model::attachment::{Attachment, Key, Kind};
use crate::model::event::EventReason;
use crate::model::function::{Desired, Live};
use crate::model::plan::Plan;
use crate::model::problem::{Class, Reason};
use crate::model::step::{Action, Step, Subject};
use crate::model::version::Version;
use crate::model::versions::{
    Availability, Instances, PUBLISHED_LATEST, PublishedLatest, Versions,
};
use crate::model::warning::Warning;

/// Call this when the steps for code and configuration, and the rollouts, are in the plan.
pub fn plan(plan: &mut Plan, desired: &Desired, live: &Live, versions: &Versions) -> Scalable {
    let Some(instances) = &versions.instances else {
        return Scalable::No;
    };
    if desired.scales_to_nothing() {
        let message = "the function cannot be invoked, as functionScalingConfig is 0 and 0";
        plan.warnings.push(Warning::new(EventReason::Deactivated, message));
    }
    let current = versions.current.as_ref().and_then(|current| current.number.parse().ok());
    let notes = plan.inventory.rollouts.iter();
    let restored: Vec<u64> = notes.filter_map(|note| note.back_to.as_ref()?.parse().ok()).collect();
    activate(plan, desired, instances, (current, &restored));
    deactivate(plan, instances, current, &[versions.spare.as_slice(), &restored].concat());

    match &instances.published_latest {
        Ok(Some(published)) if is_kept_current(desired, published) => {
            keep_published(plan, desired, live, published);
            let is_busy = matches!(published.availability, Availability::Unavailable(_));
            if is_busy { Scalable::NotNow } else { Scalable::Yes }
        }
        Ok(_) => {
            if desired.is_invoked_unqualified() && update::is_in_sync(plan) {
                plan.steps.push(version::publish_step(desired, live, Subject::PublishedLatest));
            }
            Scalable::No
        }
        Err(problem) => {
            plan.obstacles.push((Subject::PublishedLatest, problem.clone()));
            Scalable::NotNow
        }
    }
}

/// What the operator has published may have callers that the spec no longer shows.
fn is_kept_current(desired: &Desired, published: &PublishedLatest) -> bool {
    let is_retired =
        published.availability == Availability::Deactivated && !desired.scales_to_nothing();
    desired.is_invoked_unqualified() || (published.content.is_ours() && !is_retired)
}

fn keep_published(plan: &mut Plan, desired: &Desired, live: &Live, published: &PublishedLatest) {
    let PublishedLatest { content, availability, last_update } = published;
    let is_current = content.is_like(&Version::latest(&live.config, &live.code));
    let obstacle = match (last_update, availability) {
        (Some(problem), _) | (None, Availability::Unavailable(problem))
            if problem.class() == Class::Progress =>
        {
            problem.clone()
        }
        // AWS may show the content of a publication that has failed.
        _ if !is_current || last_update.is_some() => {
            if update::is_in_sync(plan) {
                let step = version::publish_step(desired, live, Subject::PublishedLatest);
                plan.steps.push(Step { setback: last_update.clone(), ..step });
            }
            return;
        }
        (_, Availability::Deactivated) if !desired.scales_to_nothing() => Reason::DependencyMissing
            .because(format!(
                "{PUBLISHED_LATEST} is deactivated: functionScalingConfig with limits above 0 \
                 activates it"
            )),
        _ => return,
    };
    plan.obstacles.push((Subject::PublishedLatest, obstacle));
}

/// An alias waits for the activation of each version that it is to point to. `restored` are those
/// that a rollback goes back to.
fn activate(
    plan: &mut Plan,
    desired: &Desired,
    instances: &Instances,
    (current, restored): (Option<u64>, &[u64]),
) {
    let current = current.filter(|_| desired.publish && !desired.scales_to_nothing());
    for (&number, availability) in &instances.availability {
        let is_current = Some(number) == current;
        let is_followed =
            is_current || (restored.contains(&number) && !desired.scales_to_nothing());
        if !is_followed && !desired.pinned.contains(&number) {
            continue;
        }
        let subject = Subject::Activation(number);
        match availability {
            Availability::Deactivated => {
                let limits = desired.scaling().filter(|_| is_followed).cloned().unwrap_or_default();
                plan.steps.push(scale(subject, number, limits));
            }
            Availability::Unavailable(problem) if !is_current => {
                plan.obstacles.push((subject, problem.clone()));
            }
            Availability::Unavailable(_) | Availability::Invocable => {}
        }
    }
}

/// `exempt` are the versions that are about to be deleted, or to be used again.
fn deactivate(plan: &mut Plan, instances: &Instances, current: Option<u64>, exempt: &[u64]) {
    for &number in instances.idle.iter().filter(|number| !exempt.contains(number)) {
        plan.steps.push(scale(Subject::OldVersion(number), number, Scaling::ZERO));
    }
    // To give up such a claim would reset the version's limits, and so activate it.
    let is_left_behind = |number: &u64| {
        let is_deactivated = instances.availability.get(number) == Some(&Availability::Deactivated);
        Some(*number) != current && (is_deactivated || instances.idle.contains(number))
    };
    plan.inventory.claims.retain(|claim| {
        let key = Key::from_claim(claim).filter(|key| key.kind == Kind::Scaling);
        !key.and_then(|key| key.name.parse().ok()).is_some_and(|number| is_left_behind(&number))
    });
}

fn scale(subject: Subject, number: u64, limits: Scaling) -> Step {
    let key = Key::of(None, Kind::Scaling).named(&number.to_string());
    let paths = vec![key.path(&key.name)];
    Step::new(subject, Action::Put { key, value: Attachment::Scaling(limits), over: None }, paths)
}
