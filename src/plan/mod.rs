//! The planner: from what is wanted, what AWS shows and the notes, to every step and what blocks it.
//!
//! It is pure. The controller runs the steps that are free, reads again, and plans again.

mod attachment;
mod code;
mod config;
pub mod deletion;
mod doubt;
mod order;
mod ownership;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use self::attachment::keys as attachment_keys;
use self::doubt::Doubts;
use crate::api::status::FunctionStatus;
use crate::model::attachment::{Attachment, Found, Key};
use crate::model::code::Deployment;
use crate::model::function::{Activity, Desired, Live};
use crate::model::outcome::Confirmed;
use crate::model::owner::OWNER_TAG;
use crate::model::problem::{Problem, Reason};
use crate::model::step::{Action, Plan, Step, Subject};

/// Stands for the whole function in `pendingChanges`, while it does not exist.
pub const WHOLE_FUNCTION: &str = "function";

pub fn plan(desired: &Desired, live: Option<&Live>, status: &FunctionStatus) -> Plan {
    let mut plan = Plan { inventory: status.inventory.clone(), ..Plan::default() };
    for problem in desired.unresolved.values() {
        plan.obstacles.push((Subject::Configuration, problem.clone()));
    }
    if let Err(problem) = &desired.artifact {
        plan.obstacles.push((Subject::Code, problem.clone()));
    }
    match live {
        None => creation(&mut plan, desired),
        Some(live) => update(&mut plan, desired, live, status),
    }
    ownership::decide(&mut plan, desired, live);
    if plan.ours && live.is_some() {
        plan.inventory.location = Some(desired.location.clone());
    }
    if !plan.ours {
        // An object claims nothing of a function that is not its own.
        plan.inventory.claims.clone_from(&status.inventory.claims);
    }
    plan
}

fn creation(plan: &mut Plan, desired: &Desired) {
    plan.inventory.update = None;
    plan.inventory.unconfirmed.clear();
    attachment::diff(plan, desired, &Found::default(), false);

    let artifact = match &desired.artifact {
        Ok(Some(artifact)) => Some(artifact),
        Ok(None) => {
            let problem = Reason::DependencyMissing.because(format!(
                "function {} does not exist, and cannot be created without spec.code: create it in AWS, or write spec.code",
                desired.location.name
            ));
            plan.obstacles.push((Subject::Code, problem));
            None
        }
        Err(_) => None,
    };
    let Some((artifact, package)) = artifact.and_then(|a| Some((a, a.package.clone()?))) else {
        let waiting = Reason::Progressing.because("the function does not exist yet");
        plan.obstacles.push((Subject::Function, waiting.unpolled()));
        return;
    };

    // The owner's mark and the signing requirement must hold from the first moment.
    let mut tags = BTreeMap::from([(OWNER_TAG.to_owned(), desired.policy.owner.clone())]);
    let mut code_signing = None;
    for (key, value) in &desired.attachments {
        match (key, value) {
            (Key::Tag(name), Ok(Attachment::Tag(value))) => {
                tags.insert(name.clone(), value.clone());
            }
            (_, Ok(Attachment::CodeSigning(arn))) => code_signing = Some(arn.clone()),
            _ => {}
        }
    }
    let action = Action::Create {
        config: Box::new(desired.config.clone()),
        code: Deployment { digest: artifact.digest, package, packaging: desired.packaging.clone() },
        tags,
        code_signing,
    };
    let step = Step::new(Subject::Function, action, vec![WHOLE_FUNCTION.into()]);
    plan.steps.insert(0, step.after([Subject::Configuration]));
}

fn update(plan: &mut Plan, desired: &Desired, live: &Live, status: &FunctionStatus) {
    plan.inventory.creating_since = None;
    let mut doubts = Doubts::settle(&mut plan.inventory, live);

    let setback = setback(desired, live, status);
    let mut configure = config::diff(plan, desired, live, &mut doubts);
    let mut deploy = code::diff(plan, desired, live, &mut doubts);
    doubts.note(&mut plan.inventory);
    for step in configure.iter_mut().chain(&mut deploy) {
        step.setback.clone_from(&setback);
    }
    if configure.is_none() && deploy.is_none() && plan.obstacles.is_empty() {
        // Nothing of ours is left to send again, but a failed function is not ready.
        plan.obstacles.extend(setback.map(|problem| (Subject::Code, problem)));
    }
    order::updates(plan, live, configure, deploy);
    attachment::diff(plan, desired, &live.attachments, true);

    if live.activity.is_busy() {
        let doing = match live.activity {
            Activity::Updating => format!("AWS is updating {}", doubts.in_flight()),
            _ => format!("the function is {}", live.state),
        };
        let problem = Reason::Progressing.because(doing);
        for subject in doubts.busy_subjects() {
            plan.obstacles.push((subject, problem.clone()));
        }
        plan.busy = true;
    }

    let in_sync = !plan.is_open(&Subject::Code) && !plan.is_open(&Subject::Configuration);
    plan.confirmed = Some(Confirmed {
        arn: live.arn.clone(),
        region: desired.location.region.clone(),
        state: live.state.clone(),
        code: code::running(desired, live, &doubts),
        version: in_sync.then(|| "$LATEST".into()),
    });
}

/// What to say when an update has to be sent a second time.
fn setback(desired: &Desired, live: &Live, status: &FunctionStatus) -> Option<Problem> {
    let failure = live.activity.failure()?;
    let text = desired.config.env.redact(&failure.text);
    let cause = format!("{}: {}", failure.code, text.trim_end_matches('.'));
    Some(match live.activity {
        Activity::Down(_) if status.code_sha256.is_none() => Reason::CreateFailed.because(format!(
            "the function failed at creation ({cause}), and no update has revived it: fix the cause, then delete the function in AWS and it will be created again"
        )),
        Activity::Down(_) => Reason::UpdateFailed.because(format!(
            "the function is {} ({cause}): fix the cause, and the next update will revive it",
            live.state
        )),
        _ => Reason::UpdateFailed.because(format!(
            "AWS accepted an update and then failed it ({cause}); callers still get what ran before: fix the cause, and it will be sent again"
        )),
    })
}
