//! `lambda-operator promote`, `abort`, `retry` and `rollback`
//!
//! Each gives an annotation a new value, and waits until AWS shows what the operator has made of
//! it.

use anyhow::{bail, ensure};
use k8s_openapi::jiff::Timestamp;
use serde_json::json;

use super::object::{Conclusion, Exit, Handle, ObjectArgs, Phase, Snapshot, WaitFlags};
use crate::api::rollout::{ABORT, PROMOTE, RETRY, ROLLBACK, RolloutNote};
use crate::api::status::AliasStatus;

const EXIT_STATUS: &str = "The exit status is 0 once AWS shows the result, 1 if the request \
                           applies to nothing or the version is rejected, 2 on an error, and 3 \
                           after the --timeout.";

#[derive(clap::Args)]
#[command(after_help = EXIT_STATUS)]
pub struct Args {
    #[command(flatten)]
    object: ObjectArgs,
    #[command(flatten)]
    wait: WaitFlags,
}

#[derive(clap::Args)]
#[command(after_help = EXIT_STATUS)]
pub struct PromoteArgs {
    #[command(flatten)]
    request: Args,
    /// End every step that is left, and not only the present one
    #[arg(long, conflicts_with = "no_wait")]
    full: bool,
}

#[derive(clap::Args)]
#[command(after_help = EXIT_STATUS)]
pub struct RollbackArgs {
    #[command(flatten)]
    request: Args,
    /// Go back even though the newest version was stopped before it had all traffic
    #[arg(long)]
    force: bool,
}

pub async fn abort(args: &Args) -> anyhow::Result<Exit> {
    once(args, ABORT).await
}

pub async fn retry(args: &Args) -> anyhow::Result<Exit> {
    once(args, RETRY).await
}

async fn once(args: &Args, annotation: &str) -> anyhow::Result<Exit> {
    let handle = args.object.function().await?;
    let before = handle.get().await?;
    request(args, &handle, &before, annotation).await?.print(&handle, args.object.output).await
}

pub async fn promote(PromoteArgs { request: args, full }: &PromoteArgs) -> anyhow::Result<Exit> {
    let handle = args.object.function().await?;
    let first = handle.get().await?;
    let mut last = request(args, &handle, &first, PROMOTE).await?;
    // A newer version that has come meanwhile is not the one that the user has seen.
    let was_seen = |note: &RolloutNote| notes(&first).iter().any(|it| it.version == note.version);
    while *full
        && last.exit == Exit::Yes
        && notes(&last.snapshot).iter().any(RolloutNote::is_under_way)
        && notes(&last.snapshot).iter().all(was_seen)
    {
        last = request(args, &handle, &last.snapshot, PROMOTE).await?;
    }
    last.print(&handle, args.object.output).await
}

pub async fn rollback(
    RollbackArgs { request: args, force }: &RollbackArgs,
) -> anyhow::Result<Exit> {
    let handle = args.object.function().await?;
    let before = handle.get().await?;
    // Someone who is paged for a bad canary may come after the guard has dealt with it.
    let is_out = |note: &&RolloutNote| !note.is_under_way() && note.back_to.is_none();
    let conclusion = match notes(&before).iter().find(is_out).filter(|_| !force) {
        Some(RolloutNote { alias, version, .. }) => {
            let text = format!(
                "is unchanged, as version {version} is rejected already, and {alias} is on the \
                 release before it: pass --force to go back from that one too"
            );
            Conclusion { exit: Exit::No, text, snapshot: before }
        }
        None => request(args, &handle, &before, ROLLBACK).await?,
    };
    conclusion.print(&handle, args.object.output).await
}

/// Gives an annotation a new value, and returns that with the object.
pub async fn annotate(
    handle: &Handle,
    before: &Snapshot,
    annotation: &str,
) -> anyhow::Result<(String, Snapshot)> {
    ensure!(
        !before.spec.suspend,
        "{} is suspended, and would act on this only later: resume it first",
        before.title()
    );
    // The value that it would put back is a new one to the operator, and so a second request.
    if let Some(tool) = before.tool_that_owns(&["metadata", "annotations", annotation]) {
        bail!(
            "{tool} sets {annotation} from Git, and would put it back: give it a new value there"
        );
    }
    let value = Timestamp::now().to_string();
    let metadata = json!({"uid": before.metadata.uid, "annotations": {annotation: value}});
    Ok((value, handle.patch(json!({"metadata": metadata})).await?))
}

async fn request(
    args: &Args,
    handle: &Handle,
    before: &Snapshot,
    annotation: &str,
) -> anyhow::Result<Conclusion> {
    let standing = before.standing();
    ensure!(
        standing.phase != Phase::Suspended || before.spec.suspend,
        "{} would act on this only later: {}",
        before.title(),
        standing.message
    );
    let (value, changed) = annotate(handle, before, annotation).await?;
    args.wait.until(handle, changed, |now| result(annotation, &value, before, now)).await
}

fn notes(snapshot: &Snapshot) -> &[RolloutNote] {
    &snapshot.status.inventory.rollouts
}

/// Returns `None` until the request has been acted on, and AWS shows that.
fn result(
    annotation: &str,
    value: &String,
    before: &Snapshot,
    now: &Snapshot,
) -> Option<(Exit, String)> {
    if !now.has_handled(annotation, value) {
        let is_overtaken = now.annotation(annotation) != Some(value);
        let text = format!("has had {annotation} set by someone else meanwhile: see its status");
        return is_overtaken.then_some((Exit::No, text));
    }
    if let Some(why) = now.status.inventory.ignored.as_ref().and_then(|it| it.get(annotation)) {
        return Some((Exit::No, format!("is unchanged, as {why}")));
    }
    let has_arrived = |old: &RolloutNote| {
        notes(now).iter().any(|note| note.alias == old.alias)
            || now.alias(&old.alias).is_none_or(|alias| alias.up_to_date)
    };
    if !notes(now).iter().all(|note| now.is_at_rest(note)) || !notes(before).iter().all(has_arrived)
    {
        return None;
    }
    let was_rejected = |note: &RolloutNote| {
        annotation != RETRY
            && notes(before).iter().any(|old| old.alias == note.alias && !old.is_under_way())
    };
    let rejected = notes(now).iter().find(|note| !note.is_under_way() && !was_rejected(note));
    let serving: Vec<_> = now.status.aliases.iter().map(serving).collect();
    let serving = serving.join("; ");
    let cause = |note: &RolloutNote| note.rejected.clone().unwrap_or_default();
    // An operator that is older than this program notes no reason for what it ignores.
    let is_as_before = notes(now) == notes(before) && now.status.aliases == before.status.aliases;
    Some(match (annotation, rejected) {
        (_, None) if is_as_before => (Exit::No, "is unchanged: see its Events".into()),
        (ABORT, _) => (Exit::Yes, format!("aborted: {serving}")),
        (ROLLBACK, _) => {
            let details = notes(now).iter().filter_map(|it| it.rejected.as_ref()?.split_once(" ("));
            let details: String = details.flat_map(|(_, details)| [" (", details]).collect();
            (Exit::Yes, format!("rolled back: {serving}{details}. Revert it in Git too"))
        }
        (_, Some(note)) => (
            Exit::No,
            format!("has rejected version {}, as {}: {serving}", note.version, cause(note)),
        ),
        (RETRY, None) => (Exit::Yes, format!("retried: {serving}")),
        (_, None) => (Exit::Yes, format!("promoted: {serving}")),
    })
}

fn serving(alias: &AliasStatus) -> String {
    let weights = alias.additional_version_weights.iter().flatten();
    let others =
        weights.map(|(version, share)| format!(", and {:.0}% version {version}", share * 100.0));
    format!("{} serves version {}{}", alias.name, alias.version, others.collect::<String>())
}
