//! The planner: from what is wanted, what AWS shows and the notes, to every step and what blocks it.
//!
//! It is pure. The controller runs the steps that are free, reads again, and plans again.

mod attachment;
mod code;
mod config;
mod confirmed;
pub mod deletion;
mod doubt;
pub mod layer;
mod order;
mod ownership;
mod rollout;
#[cfg(test)]
mod tests;
mod version;

use std::collections::BTreeMap;

pub use self::attachment::keys as attachment_keys;
use self::doubt::Doubts;
use self::rollout::Aims;
pub use self::version::PUBLISH;
use crate::api::status::FunctionStatus;
use crate::model::attachment::{Attachment, Kind};
use crate::model::code::{CODE, Deployment};
use crate::model::function::{Activity, Desired, Live, Observed};
use crate::model::info::ReconcileInfo;
use crate::model::outcome::Confirmed;
use crate::model::owner::OWNER_TAG;
use crate::model::plan::Plan;
use crate::model::problem::{Problem, Reason};
use crate::model::step::{Action, Step, Subject};

/// Stands for the whole function in `pendingChanges`, while it does not exist.
pub const WHOLE_FUNCTION: &str = "function";

pub fn plan(
    desired: &Desired,
    observed: &Observed,
    status: &FunctionStatus,
    info: &ReconcileInfo,
) -> Plan {
    let mut plan = Plan { inventory: status.inventory.clone(), ..Plan::default() };
    for problem in desired.unresolved.values() {
        plan.obstacles.push((Subject::Configuration, problem.clone()));
    }
    if let Err(problem) = &desired.artifact {
        plan.obstacles.push((Subject::Code, problem.clone()));
    }
    if let Some(live) = &observed.function {
        existing(&mut plan, desired, live, observed, status, info);
    } else {
        creation(&mut plan, desired);
        attachment::plan(&mut plan, desired, &observed.attachments, false, None, &Aims::new());
    }

    ownership::decide(&mut plan, desired, observed.function.as_ref(), &status.inventory);
    plan
}

fn creation(plan: &mut Plan, desired: &Desired) {
    plan.inventory.update = None;
    plan.inventory.unconfirmed.clear();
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
    for (key, wanted) in &desired.attachments {
        match (key.kind, &wanted.value) {
            (Kind::Tag, Ok(Attachment::Tag(value))) => {
                tags.insert(key.name.clone(), value.clone());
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
    plan.steps.push(step.after([Subject::Configuration]));
}

fn existing(
    plan: &mut Plan,
    desired: &Desired,
    live: &Live,
    observed: &Observed,
    status: &FunctionStatus,
    info: &ReconcileInfo,
) {
    let doubts = updates(plan, desired, live, status);
    let in_sync = !plan.is_open(&Subject::Code) && !plan.is_open(&Subject::Configuration);
    let published = version::publish(plan, desired, live, &observed.versions);
    let found = &observed.attachments;
    let aims = rollout::plan(plan, desired, observed, published.as_deref(), info);
    attachment::plan(plan, desired, found, true, published.as_deref(), &aims);
    version::prune(plan, desired, &observed.versions);

    plan.confirmed = Some(Confirmed {
        arn: live.arn.clone(),
        region: desired.location.region.clone(),
        state: live.state.clone(),
        code: code::running(desired, live, &doubts),
        version: published.or((in_sync && !desired.publish).then(|| "$LATEST".into())),
        url: confirmed::url(found, None, status.url.as_ref()),
        aliases: confirmed::aliases(plan, desired, found, status),
        rollout: Some(plan.rollouts.join(", ")).filter(|progress| !progress.is_empty()),
    });
}

/// The steps for configuration and code.
fn updates(plan: &mut Plan, desired: &Desired, live: &Live, status: &FunctionStatus) -> Doubts {
    if live.activity == Activity::Settled {
        plan.inventory.creating_since = None;
    }
    let mut doubts = Doubts::settle(&mut plan.inventory, live, status.code.code_sha256.as_deref());
    let setback = setback(desired, live, status);

    // A success of ours would wipe out the only sign that someone else's code never came to run.
    let shown = live.code.digest.map(|digest| live.code.spell(digest));
    if let (Activity::UpdateFailed(failure), Some(running)) =
        (&live.activity, &status.code.code_sha256)
        && desired.policy.ignored.covers(CODE)
        && shown.as_ref() != Some(running)
    {
        let problem = Reason::UpdateFailed.because(format!(
            "code that was deployed from elsewhere failed ({}); callers still get what ran before: deploy it again",
            failure.code
        ));
        plan.obstacles.push((Subject::Code, problem));
        return doubts;
    }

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

    if live.activity.is_busy() {
        let problem = Reason::Progressing.because(match live.activity {
            Activity::Updating => format!("AWS is updating {}", doubts.in_flight()),
            _ => format!("the function is {}", live.state),
        });
        plan.obstacles
            .extend(doubts.busy_subjects().into_iter().map(|subject| (subject, problem.clone())));
        plan.busy = true;
    }
    doubts
}

/// What to say when an update has to be sent a second time.
fn setback(desired: &Desired, live: &Live, status: &FunctionStatus) -> Option<Problem> {
    let failure = live.activity.failure()?;
    let text = desired.config.env.redact(&failure.text);
    let cause = format!("{}: {}", failure.code, text.trim_end_matches('.'));
    Some(match live.activity {
        Activity::Down(_) if status.inventory.creating_since.is_some() => Reason::CreateFailed.because(format!(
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
