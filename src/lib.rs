//! A Kubernetes operator that keeps AWS Lambda functions equal to their manifests.
//!
//! The supported interface is the command line and the custom resources, so the library exports
//! only the entry point. `docs/architecture.md` has the map. The way in is `runtime/controller.rs`.

// A new variant must be named wherever its enum is matched, so that no layer can forget it.
#![warn(clippy::wildcard_enum_match_arm)]

mod api;
mod aws;
mod blocking;
mod cli;
mod cluster;
mod doctor;
mod export;
#[cfg(feature = "fuzzing")]
#[doc(hidden)]
pub mod fuzzing;
mod limits;
mod manifest;
mod metrics;
mod model;
mod package;
mod plan;
mod pool;
mod reconcile;
mod report;
mod resolve;
mod rights;
mod runtime;
mod supervise;
mod target;

pub use cli::main;
#[cfg(feature = "simulation")]
#[doc(hidden)]
pub use runtime::embedded;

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
