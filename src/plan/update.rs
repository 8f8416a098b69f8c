//! The updates of a function that exists. An update is one of two steps: the one that sends
//! configuration, or the one that sends code.
//!
//! AWS accepts an update at once and may fail it later. The update is then sent again, and its step
//! carries a **setback**: the problem that says why it is needed a second time.

use super::doubt::Doubts;
use super::{code, config, order};
use crate::api::status::FunctionStatus;
use crate::model::code::CODE;
use crate::model::function::{Activity, Desired, Live};
use crate::model::plan::Plan;
use crate::model::problem::{Problem, Reason};
use crate::model::step::Subject;

/// Adds the steps and obstacles for configuration and code, and returns the doubts that remain.
pub fn plan(plan: &mut Plan, desired: &Desired, live: &Live, status: &FunctionStatus) -> Doubts {
    if live.activity == Activity::Settled {
        plan.inventory.creating_since = None;
    }
    let confirmed_digest = status.code.code_sha256.as_deref();
    let mut doubts = Doubts::assess(&mut plan.inventory, live, confirmed_digest);
    if let Some(problem) = failed_foreign_deployment(desired, live, confirmed_digest) {
        plan.obstacles.push((Subject::Code, problem));
        return doubts;
    }

    let mut configure = config::diff(plan, desired, live, &mut doubts);
    let mut deploy = code::diff(plan, desired, live, &mut doubts);
    doubts.record(&mut plan.inventory);

    if let Some(setback) = setback(desired, live, status) {
        for step in configure.iter_mut().chain(&mut deploy) {
            step.setback = Some(setback.clone());
        }
        if configure.is_none() && deploy.is_none() && plan.obstacles.is_empty() {
            // Nothing of ours is left to send again, but a failed function is not ready.
            plan.obstacles.push((Subject::Code, setback));
        }
    }
    order::add_updates(plan, live, configure, deploy);

    if live.activity.is_busy() {
        wait_for_aws(plan, live, &doubts);
    }
    doubts
}

/// Whether the plan has no step and no obstacle for either configuration or code.
pub fn is_in_sync(plan: &Plan) -> bool {
    !plan.is_open(&Subject::Code) && !plan.is_open(&Subject::Configuration)
}

/// Returns a problem if the code is someone else's to deploy, and their last deployment failed.
/// No update may be sent then: its success would wipe out the only sign that their code never ran.
fn failed_foreign_deployment(
    desired: &Desired,
    live: &Live,
    confirmed_digest: Option<&str>,
) -> Option<Problem> {
    let Activity::UpdateFailed(failure) = &live.activity else {
        return None;
    };
    let running = confirmed_digest?;
    let shown = live.code.digest.map(|digest| live.code.spell(digest));
    if !desired.policy.ignored.covers(CODE) || shown.as_deref() == Some(running) {
        return None;
    }
    Some(Reason::UpdateFailed.because(format!(
        "code that was deployed from elsewhere failed ({}); callers still get what ran before: \
         deploy it again",
        failure.code
    )))
}

/// Explains the failure that AWS reports for the function, if it reports one.
fn setback(desired: &Desired, live: &Live, status: &FunctionStatus) -> Option<Problem> {
    let failure = live.activity.failure()?;
    let text = desired.config.env.redact(&failure.text);
    let cause = format!("{}: {}", failure.code, text.trim_end_matches('.'));
    let is_down = matches!(live.activity, Activity::Down(_));
    Some(if is_down && status.inventory.creating_since.is_some() {
        Reason::CreateFailed.because(format!(
            "the function failed at creation ({cause}), and no update has revived it: fix the \
             cause, then delete the function in AWS and it will be created again"
        ))
    } else if is_down {
        Reason::UpdateFailed.because(format!(
            "the function is {} ({cause}): fix the cause, and the next update will revive it",
            live.state
        ))
    } else {
        Reason::UpdateFailed.because(format!(
            "AWS accepted an update and then failed it ({cause}); callers still get what ran \
             before: fix the cause, and it will be sent again"
        ))
    })
}

/// Marks the plan as busy, and puts an obstacle on each subject that AWS is working on.
fn wait_for_aws(plan: &mut Plan, live: &Live, doubts: &Doubts) {
    let message = if live.activity == Activity::Updating {
        format!("AWS is updating {}", doubts.describe_in_flight())
    } else {
        format!("the function is {}", live.state)
    };
    let problem = Reason::Progressing.because(message);
    for subject in doubts.busy_subjects() {
        plan.obstacles.push((subject, problem.clone()));
    }
    plan.busy = true;
}
