//! Black-box tests: the real binary, a real API server, and a strict fake of AWS.
//!
//! Run them with `scripts/test`, which starts the API server. They are one test binary because each
//! further one would link the whole SDK again.
#![allow(
    clippy::unwrap_used,
    clippy::expect_used,
    clippy::panic,
    clippy::indexing_slicing,
    clippy::needless_pass_by_value,
    reason = "tests stop where they fail, and take their JSON by value"
)]

mod accounts;
mod admission;
mod advice;
mod agreement;
mod aliases;
mod answers;
mod attachments;
mod chart_values;
mod claims;
mod code;
mod cost;
mod day_after;
mod deadline;
mod deletion;
mod diff;
mod doctor;
mod documented;
mod env;
mod failover;
mod flux;
mod generated;
mod gitops;
mod going_back;
mod guarded;
mod honesty;
mod iam;
mod images;
mod import;
mod input;
mod install;
mod instances;
mod kustomize;
mod layers;
mod limits;
mod manual;
mod mappings;
mod ministack;
mod monitoring;
mod network;
mod order;
mod outputs;
mod ownership;
mod package;
mod permissions;
mod policies;
mod process;
mod pruning;
mod reference;
mod references;
mod regions;
mod rejections;
mod released;
mod roles;
mod rollouts;
mod scale;
mod schemas;
mod settings;
mod tenants;
mod triggers;
mod validate;
mod versions;
mod waits;
mod warnings;
