//! The running operator.
//!
//! Watches see only metadata and keep no objects. They put keys on a queue; a worker takes a key
//! and runs one pass, which begins by reading the object afresh. `function/mod.rs` is that pass.

mod context;
mod function;
mod http;
mod inputs;
mod kubernetes;
mod memory;
mod object;
mod queue;
mod startup;
mod watch;
mod worker;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context as _;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

use self::context::Context;
use crate::api::policy::DeletionPolicy;

#[derive(Clone, Debug)]
pub struct Settings {
    pub resync_interval: Duration,
    pub aws_timeout: Duration,
    pub http_addr: SocketAddr,
    pub cluster_id: Option<String>,
    pub default_deletion_policy: DeletionPolicy,
    /// Empty for all.
    pub namespaces: Vec<String>,
}

/// Runs until SIGTERM or SIGINT.
pub async fn run(settings: Settings) -> anyhow::Result<()> {
    let stop = on_signal()?;
    let probes = http::serve(settings.http_addr).await?;
    let Some(context) = stop.run_until_cancelled(startup::connect(settings)).await else {
        return Ok(());
    };
    let context = Arc::new(context?);
    let Some(_watches) = stop.run_until_cancelled(watch::start(&context)).await else {
        return Ok(());
    };
    probes.set_ready();
    tracing::info!(cluster_id = context.cluster_id, "started");
    work(&context, &stop).await;
    Ok(())
}

async fn work(context: &Arc<Context>, stop: &CancellationToken) {
    let pass = |key, mut memory| {
        let context = Arc::clone(context);
        async move {
            let next = function::pass(&context, &key, &mut memory).await;
            (next, memory)
        }
    };
    worker::run(&context.queue, pass, stop).await;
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
