//! The life of the process: start, stand by, lead, and stop.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context as _;
use futures::FutureExt;
use futures::future::{OptionFuture, join3, join4};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::lease::{Election, Elector};
use super::operator::Operator;
use super::{controller, first_checks, guard, http, notices, startup, sweep, watch};
use crate::metrics::Metrics;
use crate::reconcile::Settings;

/// How long reconciles may go on after a signal, so that they can record what they have done.
const GRACE: Duration = Duration::from_millis(500);
/// How long the writes that AWS has not answered by then are waited for.
const DRAIN: Duration = Duration::from_secs(20);

pub struct Options {
    pub settings: Settings,
    pub http_addr: SocketAddr,
    /// Default: the uid of `kube-system`.
    pub cluster_id: Option<String>,
    pub election: Option<Election>,
}

/// Runs the operator until SIGTERM or SIGINT.
pub async fn run(options: Options) -> anyhow::Result<()> {
    let stop = stop_on_signal()?;
    let metrics = Arc::new(Metrics::default());
    let probes = http::serve(options.http_addr, Arc::clone(&metrics)).await?;
    let connecting = startup::connect(options.settings, options.cluster_id, metrics);
    let Some(context) = stop.run_until_cancelled(connecting).await else {
        return Ok(());
    };
    let operator = Arc::new(Operator::new(context?, stop.clone()));
    let asking = Arc::clone(&operator);
    tokio::spawn(async move { asking.identity.keep_current(&asking.context.aws).await });
    // A standby watches too, so that it can start at once.
    let Some(_watches) = stop.run_until_cancelled(watch::start_all(&operator)).await else {
        return Ok(());
    };
    probes.set_ready();
    tracing::info!(cluster_id = operator.context.cluster_id, "started");

    match options.election {
        Some(election) => lead_when_elected(&operator, election).await,
        None => lead(&operator).await,
    }
    Ok(())
}

async fn lead_when_elected(operator: &Arc<Operator>, election: Election) {
    let fence = operator.context.aws.fence();
    let aws_identity = operator.identity.clone();
    let mut elector = Elector::new(operator.context.client.clone(), election, aws_identity);
    while operator.stop.run_until_cancelled(elector.acquire(fence)).await.is_some() {
        tracing::info!("leading");
        tokio::select! {
            biased;
            () = elector.keep_renewing(fence) => {
                tracing::warn!("no longer leading: the Lease could not be renewed");
            }
            () = lead(operator) => {}
        }
        operator.stand_by();
    }
    elector.release().await;
}

/// Does the operator's work until it is told to stop. Dropping this aborts the guard and every
/// reconcile.
pub(super) async fn lead(operator: &Arc<Operator>) {
    let context = &operator.context;
    // A reconcile that was aborted may have left notes after the last leadership ended.
    operator.stand_by();
    context.aws.note_takeover();
    context.metrics.leader.set(1);
    let _guard = guard::start(operator);
    let mut controllers = pin!(controller::start_all(operator).fuse());
    let sweep = context.settings.drift_interval.map(|every| sweep::run(operator, every));
    let pacer = operator.pacer.run(&operator.triggers);
    let lag = operator.lag.report(context, &operator.triggers);
    let triaged = CancellationToken::new();
    let looking_out = join3(OptionFuture::from(sweep), notices::run(operator, &triaged), lag);
    let work = join4(&mut controllers, first_checks::run(operator, &triaged), looking_out, pacer);
    tokio::select! {
        biased;
        () = operator.stop.cancelled() => {}
        _ = work => return,
    }
    let _ = timeout(GRACE, &mut controllers).await;
    // The controllers are still alive here, and so are the reconciles that wait for an answer.
    let _ = timeout(DRAIN, context.aws.fence().drain()).await;
}

fn stop_on_signal() -> anyhow::Result<CancellationToken> {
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
