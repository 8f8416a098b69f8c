//! `lambda-operator promote`, `abort`, `retry` and `rollback`
//!
//! Each gives an annotation a new value, and waits until AWS shows what the operator has made of
//! it.

mod result;

use anyhow::{bail, ensure};
use k8s_openapi::jiff::Timestamp;
use serde_json::json;

use self::result::{COMING, result, serving};
use super::object::{Conclusion, Exit, Handle, ObjectArgs, Phase, Snapshot, WaitFlags};
use crate::api::rollout::{ABORT, PROMOTE, RETRY, ROLLBACK, RolloutNote};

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
    /// Go back even though the newest version has been stopped already, or is still on its way
    #[arg(long)]
    force: bool,
}

/// A canary that has traffic is taken out at once, whatever else is on its way.
pub async fn abort(args: &Args) -> anyhow::Result<Exit> {
    let (handle, before) = read(args, has_a_rollout_to_meet).await?;
    let refusal =
        (!before.has_a_rollout() && before.has_a_release_coming()).then(|| not_yet(&before));
    request_unless(refusal, args, &handle, before, ABORT)
        .await?
        .print(&handle, args.object.output)
        .await
}

pub async fn retry(args: &Args) -> anyhow::Result<Exit> {
    let (handle, before) = read(args, |_| true).await?;
    request(args, &handle, &before, RETRY).await?.print(&handle, args.object.output).await
}

pub async fn promote(PromoteArgs { request: args, full }: &PromoteArgs) -> anyhow::Result<Exit> {
    // An older canary is not the one that is meant, and neither is one in its smoke test.
    let is_at_a_step = |now: &Snapshot| {
        let is_moving =
            now.has_a_release_coming() || !now.rollouts().iter().all(|it| now.is_at_rest(it));
        !is_moving || !now.is_at_work()
    };
    let (handle, first) = read(args, is_at_a_step).await?;
    let versions: Vec<_> = first.rollouts().iter().map(|note| note.version.clone()).collect();
    let refusal = first.has_a_release_coming().then(|| not_yet(&first));
    let mut last = request_unless(refusal, args, &handle, first, PROMOTE).await?;
    // A newer version that has come meanwhile is not the one that the user has seen.
    while *full
        && last.exit == Exit::Yes
        && last.snapshot.has_a_rollout()
        && last.snapshot.rollouts().iter().all(|note| versions.contains(&note.version))
    {
        last = request(args, &handle, &last.snapshot, PROMOTE).await?;
    }
    last.print(&handle, args.object.output).await
}

pub async fn rollback(
    RollbackArgs { request: args, force }: &RollbackArgs,
) -> anyhow::Result<Exit> {
    let (handle, before) = read(args, |now| *force || now.is_seen()).await?;
    // Someone who is paged for a bad canary may come after the guard has dealt with it.
    let is_out = |note: &&RolloutNote| !note.is_under_way() && note.back_to.is_none();
    let rejected = before.rollouts().iter().find(is_out);
    let why = match rejected {
        _ if *force => None,
        _ if before.has_a_release_coming() => Some(COMING.into()),
        Some(note) => Some(format!("{} has rejected version {} already", note.alias, note.version)),
        None => None,
    };
    let cure = "pass --force to put each alias one release back from there";
    let refusal = why.map(|why| format!("{why}. Now {}: {cure}", serving(&before)));
    let conclusion = request_unless(refusal, args, &handle, before, ROLLBACK).await?;
    conclusion.print(&handle, args.object.output).await
}

/// Reads the function, once it is `ready` for the request or the time is over. One that was applied
/// a moment ago does not show yet what the user means.
async fn read(
    args: &Args,
    ready: impl Fn(&Snapshot) -> bool,
) -> anyhow::Result<(Handle, Snapshot)> {
    let handle = args.object.function().await?;
    let judge =
        |now: &Snapshot| (now.spec.suspend || ready(now)).then(|| (Exit::Yes, String::new()));
    let snapshot = args.wait.until(&handle, handle.get().await?, judge).await?.snapshot;
    Ok((handle, snapshot))
}

fn has_a_rollout_to_meet(now: &Snapshot) -> bool {
    now.has_a_rollout() || !now.has_a_release_coming() || !now.is_at_work()
}

fn not_yet(now: &Snapshot) -> String {
    format!("the rollout of its newest spec has not begun: {}", now.standing().message)
}

async fn request_unless(
    refusal: Option<String>,
    args: &Args,
    handle: &Handle,
    before: Snapshot,
    annotation: &str,
) -> anyhow::Result<Conclusion> {
    match refusal.filter(|_| !before.spec.suspend) {
        Some(why) => Ok(Conclusion {
            exit: Exit::No,
            text: format!("is unchanged, as {why}"),
            snapshot: before,
        }),
        None => request(args, handle, &before, annotation).await,
    }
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
