//! `lambda-operator reconcile`, `suspend` and `resume`

use anyhow::bail;
use serde_json::json;

use super::object::{Exit, ObjectArgs, Phase, Snapshot, WaitFlags};
use super::output::tell;
use super::request::annotate;
use crate::api::REQUESTED_AT;
use crate::model::owner::PAUSED_TAG;
use crate::model::problem::Reason;

#[derive(clap::Args)]
#[command(after_help = "NAME may also be lambdalayer/NAME or httpapi/NAME. The exit status is 0 \
                        once it is done, 1 if the object is stalled or paused, 2 on an error, and \
                        3 after the --timeout.")]
pub struct Args {
    #[command(flatten)]
    object: ObjectArgs,
    #[command(flatten)]
    wait: WaitFlags,
}

pub async fn reconcile(args: &Args) -> anyhow::Result<Exit> {
    let handle = args.object.of_any_kind().await?;
    let (_, changed) = annotate(&handle, &handle.get().await?, REQUESTED_AT).await?;
    let conclusion = args.wait.until(&handle, changed, |now| verdict("reconciled", now)).await?;
    conclusion.print(&handle, args.object.output).await
}

pub async fn suspend(args: &Args) -> anyhow::Result<Exit> {
    let handle = args.object.of_any_kind().await?;
    let mut snapshot = handle.get().await?;
    if !snapshot.spec.suspend {
        if let Some(tool) = snapshot.tool_that_owns(&["spec", "suspend"]) {
            let brake = snapshot.status.function_arn.as_ref().map(|arn| {
                format!(
                    ", or run `aws lambda tag-resource --resource {arn} --tags {PAUSED_TAG}=why`"
                )
            });
            bail!(
                "{tool} sets spec.suspend from Git, and would put it back: change it there{}",
                brake.unwrap_or_default()
            );
        }
        snapshot = handle.patch(json!({"spec": {"suspend": true}})).await?;
    }
    if snapshot.status.may_have_a_canary() {
        tell("warning: its canary keeps its traffic meanwhile, and no alarm rolls it back");
    }
    let is_done = |now: &Snapshot| now.standing().reason == Reason::Suspended.as_str();
    let judge = |now: &Snapshot| is_done(now).then(|| (Exit::Yes, "suspended".into()));
    args.wait.until(&handle, snapshot, judge).await?.print(&handle, args.object.output).await
}

pub async fn resume(args: &Args) -> anyhow::Result<Exit> {
    let handle = args.object.of_any_kind().await?;
    let mut snapshot = handle.get().await?;
    let done = if snapshot.spec.suspend { "resumed" } else { "was not suspended" };
    if snapshot.spec.suspend {
        if let Some(tool) = snapshot.tool_that_owns(&["spec", "suspend"]) {
            bail!("{tool} sets spec.suspend from Git, and would put it back: remove it there");
        }
        snapshot = handle.patch(json!({"spec": {"suspend": null}})).await?;
    }
    let conclusion = args.wait.until(&handle, snapshot, |now| verdict(done, now)).await?;
    conclusion.print(&handle, args.object.output).await
}

/// A rollout at one of its steps is as far as a check can take the object.
fn verdict(done: &str, now: &Snapshot) -> Option<(Exit, String)> {
    let standing = now.standing();
    let rests = now.is_seen()
        && now.has_a_rollout()
        && !now.has_a_release_coming()
        && now.rollouts().iter().all(|note| now.is_at_rest(note));
    match standing.phase {
        Phase::Ready => Some((Exit::Yes, format!("{done}: {}", standing.message))),
        Phase::Progressing if rests => Some((Exit::Yes, format!("{done}: {}", standing.message))),
        Phase::Progressing | Phase::Deleting => None,
        Phase::Stalled | Phase::Suspended => {
            Some((Exit::No, format!("is not ready ({}): {}", standing.reason, standing.message)))
        }
    }
}
