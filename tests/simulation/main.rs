//! The real watches, controllers, sweep and AWS SDK, in process and on a virtual clock, against the
//! strict fake of AWS and a stand-in for the API server.
#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::needless_pass_by_value,
    reason = "tests stop where they fail, and take their JSON by value"
)]

mod api_server;
mod canary;
mod delivery;
mod fleet;
mod operator;
mod outage;
mod referee;
mod tenant;
mod traffic;
mod ways_up;
mod wires;
mod world;

mod analysis;
mod cost;
mod every_call;
mod fairness;
mod guard;
mod histories;
mod limits;
mod notices;
mod public;
mod races;
mod role_rights;
mod roles;
mod runtime;
mod sweep;
mod triggers;

/// Runs `story` on a clock that jumps ahead whenever nothing is left to do.
fn simulate<T>(seed: u64, story: impl Future<Output = T>) -> T {
    fastrand::seed(seed);
    let mut builder = tokio::runtime::Builder::new_current_thread();
    builder.enable_time().start_paused(true).build().unwrap().block_on(story)
}
