//! The running operator.
//!
//! Watches see only metadata and keep no objects. They put keys on a queue; a worker takes a key
//! and runs one pass, which begins by reading the object afresh. `pass.rs` is what all
//! kinds have in common, and `function/mod.rs` is the pass for a function.

mod access;
mod account;
mod apply;
mod context;
mod foreign;
mod function;
mod http;
mod inputs;
mod key;
mod kubernetes;
mod layer;
mod lease;
mod locate;
mod memory;
mod object;
mod pass;
mod queue;
// It needs this module's private parts, and so cannot be a test binary of its own.
#[cfg(test)]
#[path = "../../tests/simulation/mod.rs"]
mod simulation;
mod startup;
mod sweep;
mod triage;
mod watch;
mod worker;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context as _;
use futures::future::{OptionFuture, join3};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

pub use self::access::Access;
use self::context::Context;
pub use self::kubernetes::{api, call, find_kind};
pub use self::lease::Election;
use self::lease::Elector;
pub use self::object::{expand, parse};
pub use self::pass::suspended;
pub use self::startup::cluster_uid;
use self::worker::Workers;
use crate::api::policy::DeletionPolicy;
use crate::aws;
use crate::metrics::Metrics;

/// How long passes may go on after a signal, so that they can record what they have done.
const GRACE: Duration = Duration::from_millis(500);
/// How long writes that AWS has not answered by then are waited for.
const DRAIN: Duration = Duration::from_secs(20);
/// First checks that take no longer than this are soon enough for every object.
const WORTH_A_TRIAGE: Duration = Duration::from_secs(1);

#[derive(Clone, Debug)]
pub struct Settings {
    pub resync_interval: Duration,
    /// Absent for no sweep.
    pub drift_interval: Option<Duration>,
    pub aws: aws::Options,
    pub http_addr: SocketAddr,
    pub cluster_id: Option<String>,
    pub default_deletion_policy: DeletionPolicy,
    /// Empty for all.
    pub namespaces: Vec<String>,
    pub selector: Option<String>,
    pub require_account: bool,
    pub election: Option<Election>,
}

/// Runs until SIGTERM or SIGINT.
pub async fn run(settings: Settings) -> anyhow::Result<()> {
    let stop = on_signal()?;
    let metrics = Arc::new(Metrics::default());
    let probes = http::serve(settings.http_addr, Arc::clone(&metrics)).await?;
    let Some(context) = stop.run_until_cancelled(startup::connect(settings, metrics)).await else {
        return Ok(());
    };
    let (context, to_watch) = context?;
    let context = Arc::new(context);
    // A standby watches too, so that it can start at once.
    let Some(_watches) = stop.run_until_cancelled(watch::start(&context, to_watch)).await else {
        return Ok(());
    };
    probes.set_ready();
    tracing::info!(cluster_id = context.cluster_id, "started");

    match context.settings.election.clone() {
        Some(election) => work_when_leading(&context, election, &stop).await,
        None => work(&context, &stop).await,
    }
    Ok(())
}

async fn work_when_leading(context: &Arc<Context>, election: Election, stop: &CancellationToken) {
    let fence = context.aws.fence();
    let mut elector = Elector::new(context.client.clone(), election);
    while stop.run_until_cancelled(elector.acquire(fence)).await.is_some() {
        tracing::info!("leading");
        tokio::select! {
            biased;
            () = elector.hold(fence) => tracing::warn!("no longer leading: the Lease could not be renewed"),
            () = work(context, stop) => {}
        }
        context.metrics.leader.set(0);
    }
    elector.release().await;
}

/// Dropping this future ends every pass at once.
async fn work(context: &Arc<Context>, stop: &CancellationToken) {
    context.metrics.leader.set(1);
    let pass = |key, mut memory| {
        let context = Arc::clone(context);
        async move { (pass::run(&context, &key, &mut memory).await, memory) }
    };
    let mut workers = Workers::new(&context.queue);
    // Whoever worked before may have left anything half done.
    let spread = context.queue.restart(context.settings.resync_interval);
    let triage = OptionFuture::from((spread > WORTH_A_TRIAGE).then(|| triage::run(context)));
    let sweep =
        OptionFuture::from(context.settings.drift_interval.map(|every| sweep::run(context, every)));
    stop.run_until_cancelled(join3(workers.run(pass), triage, sweep)).await;
    let _ = tokio::time::timeout(GRACE, workers.finish()).await;
    let _ = tokio::time::timeout(DRAIN, context.aws.fence().drain()).await;
}

fn on_signal() -> anyhow::Result<CancellationToken> {
    let stop = CancellationToken::new();
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let mut signal = signal(kind).context("could not listen for signals")?;
        let stop = stop.clone();
        tokio::spawn(async move {
            signal.recv().await;
            stop.cancel();
        });
    }
    Ok(stop)
}
