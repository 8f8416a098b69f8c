//! `/healthz`, `/readyz` and `/metrics`.
//!
//! Neither probe depends on AWS or the API server: a restart would cure no outage of theirs.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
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
    let listener = (TcpListener::bind(candidates(address).as_slice()).await)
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

/// Returns the addresses to try in turn. A socket on `[::]` takes IPv4 too, but a node whose kernel
/// has IPv6 turned off cannot make one.
fn candidates(address: SocketAddr) -> Vec<SocketAddr> {
    if address.ip() == Ipv6Addr::UNSPECIFIED {
        vec![address, (Ipv4Addr::UNSPECIFIED, address.port()).into()]
    } else {
        vec![address]
    }
}

async fn ready(State(probes): State<Probes>) -> (StatusCode, &'static str) {
    if probes.ready.load(Ordering::Relaxed) {
        (StatusCode::OK, "ok\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "starting\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_address_of_both_families_has_a_second_choice() {
        let tried = |address: &str| format!("{:?}", candidates(address.parse().unwrap()));
        assert_eq!(tried("[::]:8080"), "[[::]:8080, 0.0.0.0:8080]");
        assert_eq!(tried("[::1]:8080"), "[[::1]:8080]");
        assert_eq!(tried("0.0.0.0:8080"), "[0.0.0.0:8080]");
    }
}
