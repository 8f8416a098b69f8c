//! The plans for all roles of one function, and what the function's own steps wait for.

use std::borrow::Cow;

use k8s_openapi::jiff::Timestamp;

use super::choice::{Function, Use};
use super::planner::Planner;
use super::{deletion, existing, keeping};
use crate::api::role::RoleNote;
use crate::api::status::FunctionStatus;
use crate::model::attachment::{Attachment, Existing, Key, Kind};
use crate::model::event::EventReason;
use crate::model::function::{Desired, Observed};
use crate::model::info::ReconcileInfo;
use crate::model::plan::Plan;
use crate::model::problem::{Problem, Reason, cause_and_cure};
use crate::model::role::document::Document;
use crate::model::role::name;
use crate::model::role::state::{Aspect, IAM_LAG, Role, RoleWrite, Roles, SETTLING};
use crate::model::step::{Action, Step, Subject};
use crate::model::warning::Warning;
use crate::plan::order::obstructed_updates;
use crate::plan::reads::put_off;

/// Returns the desired state with the role that `managedRole` stands for, which only AWS can tell.
pub fn with_current_role<'a>(desired: &'a Desired, roles: &Roles) -> Cow<'a, Desired> {
    let mut desired = Cow::Borrowed(desired);
    if let Some(current) = roles.current.as_ref().filter(|arn| **arn != desired.config.role) {
        desired.to_mut().config.role.clone_from(current);
    }
    desired
}

/// Call this when all other steps are in the plan, as they say which old rights are still needed.
pub fn plan(
    plan: &mut Plan,
    desired: &Desired,
    observed: &Observed,
    status: &FunctionStatus,
    info: &ReconcileInfo,
) {
    let live = observed.function.as_ref();
    let function = Function { desired, live, inventory: &status.inventory, now: info.now };
    let Some(allowance) = &desired.role.allowance else {
        let noted = status.inventory.roles.iter();
        let cure = "have one set, so that the operator can see to it";
        return plan.warnings.extend(noted.map(|note| deletion::left_behind(&note.arn, cure)));
    };
    plan.inventory.roles.clear();
    plan.warnings.extend(aliases_without_a_role(desired, observed));
    for arn in &observed.roles.arns {
        let stored = function.note(arn).cloned();
        let mut planner = Planner {
            plan,
            function,
            observed,
            allowance: allowance.clone(),
            arn,
            use_: function.use_of(&observed.roles, arn),
            is_noted: true,
            is_ours: true,
            note: stored.unwrap_or_default(),
        };
        let was_shown =
            status.role_arn.as_ref() == Some(arn) || function.is_in_order(&observed.roles, arn);
        if planner.use_ == Use::Current && was_shown {
            planner.plan.role_arn = Some(arn.clone());
        }
        plan_one(&mut planner);
        let Planner { mut note, use_, is_noted, is_ours, .. } = planner;
        if is_noted {
            note.arn.clone_from(arn);
            plan.inventory.roles.push(note);
        }
        if use_ != Use::Retired {
            wait_for(plan, arn, needs_the_role);
            if use_ == Use::Current && !function.runs_as(arn) {
                wait_for_unknown_rights(plan, desired);
            }
        } else if is_ours && function.runs_as(arn) {
            // The configuration takes the function off it, and must not wait for it.
            wait_for(plan, arn, |action| matches!(action, Action::Deploy(_)));
        }
    }
}

/// Such an alias is down, and is left so if it is pinned or its rollout holds it.
fn aliases_without_a_role(desired: &Desired, observed: &Observed) -> Vec<Warning> {
    let warning = |(key, existing): (&Key, &Existing)| {
        let Attachment::Alias(alias) = &existing.value else { return None };
        let version = observed.versions.as_ref().ok()?.get(&alias.version)?;
        let is_lost = |arn: &&String| observed.roles.is_lost(&desired.location, arn);
        let role = version.managed_role.as_ref().filter(is_lost)?;
        let message = format!(
            "aliases[{}] serves version {}, which cannot run, as its role {} is gone: pin it \
             to a newer version, or promote or retry its rollout",
            key.qualifier.as_ref()?,
            alias.version,
            name::of(role)
        );
        Some(Warning::new(EventReason::RoleGone, &message))
    };
    observed.attachments.present.iter().filter_map(warning).collect()
}

fn plan_one(planner: &mut Planner) {
    let Planner { function, observed, arn, .. } = *planner;
    if let (Use::Current, Some(Err(problem))) = (planner.use_, &function.desired.role.wanted) {
        planner.is_noted = planner.is_known_of();
        return planner.obstruct(Aspect::Fitness, problem.clone());
    }
    let is_in_order = function.is_in_order(&observed.roles, arn);
    let aspect = if is_in_order { Aspect::Upkeep } else { Aspect::Fitness };
    if let Some(left) = planner.note.left_of(SETTLING, function.now) {
        planner.plan.look_again_within(left);
        let message = format!("waiting for IAM to spread the change to role {}", name::of(arn));
        return planner.obstruct(aspect, Reason::Progressing.because(message).unpolled());
    }
    match observed.roles.read.get(arn) {
        None if is_in_order => planner.keep_unread(),
        None => planner.obstruct(aspect, put_off()),
        Some(Err(problem)) => {
            planner.is_noted = planner.is_known_of();
            planner.obstruct(aspect, problem.clone());
        }
        Some(Ok(Some(role))) if planner.note.is_newer_than(role, function.now) => {
            let message = format!("IAM does not show the change to role {} yet", name::of(arn));
            planner.obstruct(aspect, Reason::Progressing.because(message));
        }
        Some(Ok(role)) => {
            planner.note.written = None;
            match role {
                Some(role) => existing::plan(planner, role),
                None => plan_absent(planner),
            }
        }
    }
}

fn plan_absent(planner: &mut Planner) {
    let Planner { function, arn, .. } = *planner;
    if planner.use_ == Use::Current {
        planner.plan.role_arn = None;
    }
    let is_hidden = planner.note.may_be_hidden(function.now);
    match planner.use_ {
        Use::Current if !function.runs_as(arn) => create(planner, is_hidden),
        _ if is_hidden => {
            let message = format!("IAM does not show the new role {} yet", name::of(arn));
            planner.obstruct(Aspect::Fitness, Reason::Progressing.because(message));
        }
        Use::Current | Use::Named => {
            planner.is_noted = false;
            let message = format!(
                "the function's role {arn} does not exist: write managedRole in place of role, \
                 and keep role out of ignoreChanges, to have a new one made"
            );
            planner.obstruct(Aspect::Fitness, Reason::DependencyMissing.because(message));
        }
        Use::Retired => planner.is_noted = false,
    }
}

fn create(planner: &mut Planner, is_hidden: bool) {
    let Some(wanted) = planner.function.wanted(Use::Current) else { return };
    let changed_at = planner.note.changed_at.take().filter(|_| is_hidden);
    planner.note = RoleNote { changed_at, ..RoleNote::default() };
    planner.note.policies = wanted.policies.iter().map(ToString::to_string).collect();
    let role = Role {
        document: Document::of(wanted.rights.clone()),
        policies: wanted.policies.clone(),
        ..planner.bare_role(None)
    };
    let mut step = planner.step(Aspect::Fitness, RoleWrite::Put { role, over: None });
    if planner.function.live.is_none() {
        // No role is made for a function that cannot be made yet.
        step.after = obstructed_updates(planner.plan);
        planner.is_noted = step.after.is_empty() || is_hidden;
    }
    planner.add_first(step);
}

/// Makes the steps whose actions `fit` wait until the role is fit.
fn wait_for(plan: &mut Plan, arn: &str, fits: fn(&Action) -> bool) {
    for step in plan.steps.iter_mut().filter(|step| fits(&step.action)) {
        step.after.push(Subject::Role(arn.into(), Aspect::Fitness));
    }
}

/// A new role lacks the rights of an event source or destination whose entry cannot be read yet.
/// AWS may have that already, so the function stays on its old role.
fn wait_for_unknown_rights(plan: &mut Plan, desired: &Desired) {
    let unknown = (desired.attachments.iter())
        .filter(|(key, wanted)| keeping::has_rights(key) && wanted.value.is_err())
        .map(|(key, _)| Subject::Attachment(key.clone()));
    if let Some(step) = plan.steps.iter_mut().find(|it| it.subject == Subject::Configuration) {
        step.after.extend(unknown);
    }
}

/// A version is not tried before its rights are there. But nothing that gives an alias one version
/// or stops a mapping waits, as either may be the way out of trouble.
fn needs_the_role(action: &Action) -> bool {
    if let Action::Put { value: Attachment::Mapping(mapping), over, .. } = action {
        over.is_none() || mapping.settings.enabled != Some(false)
    } else if let Action::Put { value: Attachment::Alias(alias), .. } = action {
        alias.weighted.is_some()
    } else if let Action::Put { key, .. } = action {
        key.kind == Kind::InvokeConfig
    } else {
        action.is_creation() || action.is_update() || matches!(action, Action::SmokeTest { .. })
    }
}

/// Says what it means that Lambda has refused `step` for the sake of the function's role. If that
/// is a managed one, the operator has given it the right, and the usual cure would mislead.
pub fn explain_refusal(plan: &Plan, step: &Step, problem: Problem, now: Timestamp) -> Problem {
    let is_awaited =
        |arn: &&String| step.after.contains(&Subject::Role((*arn).clone(), Aspect::Fitness));
    let current = plan.role_arn.as_ref().filter(is_awaited);
    let Some(note) = plan.inventory.roles.iter().find(|note| Some(&note.arn) == current) else {
        return problem;
    };
    let name = name::of(&note.arn);
    if note.left_of(IAM_LAG, now).is_some() {
        let message = format!("waiting for Lambda to hear of the change to role {name}");
        return Reason::Progressing.because(message);
    }
    let (cause, _) = cause_and_cure(&problem.message);
    problem.reason.because(format!(
        "{cause}: check that the permissions boundary of role {name} allows this too, and that no \
         statement denies it"
    ))
}
