//! The plan for a function, put together from the plans for its parts.

use std::time::Duration;

use super::attachment::Serving;
use super::rollout::AliasTargets;
use super::{
    attachment, code, confirmed, creation, history, instances, ownership, role, rollout, update,
    version, warnings,
};
use crate::api::status::FunctionStatus;
use crate::model::function::{Desired, Live, Observed};
use crate::model::info::ReconcileInfo;
use crate::model::outcome::Confirmed;
use crate::model::plan::Plan;
use crate::model::step::Subject;
use crate::model::versions::LATEST;

/// Returns every step that would make AWS match the spec, and what blocks each one.
pub fn plan(
    desired: &Desired,
    observed: &Observed,
    status: &FunctionStatus,
    info: &ReconcileInfo,
) -> Plan {
    let desired = &*role::with_current_role(desired, &observed.roles);
    let mut plan = Plan {
        inventory: status.inventory.clone(),
        is_partial: observed.is_partial,
        ..Plan::default()
    };
    block_on_missing_inputs(&mut plan, desired);
    match &observed.function {
        Some(live) => plan_existing(&mut plan, desired, live, observed, status, info),
        None => plan_absent(&mut plan, desired, observed, info),
    }
    role::plan(&mut plan, desired, observed, status, info);
    let owned = ownership::of_function(desired, observed.function.as_ref());
    ownership::decide(&mut plan, &owned, &status.inventory);
    if !plan.ours || observed.function.is_none() {
        let why = if plan.ours {
            "the function does not exist"
        } else {
            "this object does not manage the function"
        };
        rollout::ignore_requests(&mut plan, status.inventory.handled.as_ref(), &info.requests, why);
        if let Some(confirmed) = &mut plan.confirmed {
            confirmed.history.clone_from(&status.history);
        }
    }
    attachment::drop_early_claims(&mut plan, desired, observed, &status.inventory);
    plan
}

fn block_on_missing_inputs(plan: &mut Plan, desired: &Desired) {
    for problem in desired.unresolved.values() {
        plan.obstacles.push((Subject::Configuration, problem.clone()));
    }
    if let Err(problem) = &desired.artifact {
        plan.obstacles.push((Subject::Code, problem.clone()));
    }
}

fn plan_absent(plan: &mut Plan, desired: &Desired, observed: &Observed, info: &ReconcileInfo) {
    creation::plan(plan, desired);
    attachment::plan(plan, desired, observed, Serving::default(), &AliasTargets::new(), info.now);
}

/// Plans the parts of a function that exists. Their order matters, because each part looks at what
/// the earlier ones have put in the plan.
fn plan_existing(
    plan: &mut Plan,
    desired: &Desired,
    live: &Live,
    observed: &Observed,
    status: &FunctionStatus,
    info: &ReconcileInfo,
) {
    let found = &observed.attachments;
    let doubts = update::plan(plan, desired, live, status);
    let in_sync = update::is_in_sync(plan);
    let current = version::publish(plan, desired, live, &observed.versions);
    let code = code::running(desired, live, &doubts);
    let version = if in_sync && !desired.publish { Some(LATEST.into()) } else { current.clone() };

    let mut releases = status.history.clone();
    let confirmed = version.as_deref().zip(code.as_ref());
    history::add_release(&mut releases, &mut plan.inventory, confirmed, (live, observed), status);
    history::note_what_serves(&mut releases, desired, observed, &status.inventory.rollouts);
    let function = (desired, live, observed);
    let targets = rollout::plan(plan, function, current.as_deref(), (status, &releases), info);
    history::note_rollouts(&mut releases, &plan.inventory.rollouts, found);
    history::shorten(&mut releases, desired);

    let versions = observed.versions.as_ref();
    let published_latest =
        versions.map(|versions| instances::plan(plan, desired, live, versions)).unwrap_or_default();
    let serving = Serving { current: current.as_deref(), published_latest };
    attachment::plan(plan, desired, observed, serving, &targets, info.now);
    version::prune(plan, desired, live, &observed.versions);
    plan.warnings.extend(warnings::without_effect(desired, live, in_sync));
    plan.warnings.extend(warnings::not_checked(observed, status));

    // The version that the status names until now can be deactivated once it names another.
    let is_superseded = current.is_some() && status.version.is_some() && current != status.version;
    if is_superseded && live.config.capacity_provider.is_some() {
        plan.requeue_within = Some(Duration::ZERO);
    }

    plan.confirmed = Some(Confirmed {
        arn: live.arn.clone(),
        region: desired.location.region.clone(),
        state: live.state.clone(),
        code,
        version,
        url: confirmed::url(found, None, status.url.as_ref()),
        aliases: confirmed::aliases(plan, desired, observed, status),
        history: releases,
        rollout: Some(plan.rollouts.join(", ")).filter(|progress| !progress.is_empty()),
        ..Confirmed::default()
    });
}
