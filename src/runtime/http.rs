//! `/healthz`, `/readyz` and `/metrics`.
//!
//! Neither probe depends on AWS or the API server: a restart would cure no outage of theirs.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Context as _;
use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use tokio::net::TcpListener;

use crate::metrics::Metrics;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[derive(Clone, Default)]
pub struct Probes {
    ready: Arc<AtomicBool>,
}

impl Probes {
    pub fn set_ready(&self) {
        self.ready.store(true, Ordering::Relaxed);
    }
}

pub async fn serve(address: SocketAddr, metrics: Arc<Metrics>) -> anyhow::Result<Probes> {
    let listener = (TcpListener::bind(address).await)
        .with_context(|| format!("could not listen on {address}: pass another --http-addr"))?;
    tracing::info!(address = %listener.local_addr()?, "listening");
    let probes = Probes::default();
    let router = Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(async move || ([(CONTENT_TYPE, OPEN_METRICS)], metrics.text())))
        .with_state(probes.clone());
    tokio::spawn(async move { axum::serve(listener, router).await });
    Ok(probes)
}

async fn ready(State(probes): State<Probes>) -> (StatusCode, &'static str) {
    if probes.ready.load(Ordering::Relaxed) {
        (StatusCode::OK, "ok\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "starting\n")
    }
}
