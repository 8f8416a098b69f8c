//! A Kubernetes operator that keeps AWS Lambda functions equal to their manifests.
//!
//! The supported interface is the command line and the custom resources; the library exports only
//! the entry point. Each module imports only from those after it in this list: `cli`, `manifest`,
//! `export`, `controller`, `survey`, `resolve`, `aws`, `plan`, `report`, `model`, `api`, `metrics`.

mod api;
mod aws;
mod cli;
mod controller;
mod export;
mod manifest;
mod metrics;
mod model;
mod plan;
mod report;
mod resolve;
mod survey;

pub use cli::main;

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(20_261_225),
        failure_persistence: None,
        ..Default::default()
    }
}
