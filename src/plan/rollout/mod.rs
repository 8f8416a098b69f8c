//! Canary rollouts, which move an alias to a new version by degrees, and the ways back.
//!
//! The **stable version** is the one that the alias points to. The **new version** gets its share
//! of the traffic as the alias's weight, so to roll back is to drop that weight. Everything else
//! about a rollout is in its **note**, a `RolloutNote` in the inventory.
//!
//! ```text
//! smoke test ──▶ canary step 1 ──▶ … ──▶ canary step n ──▶ all traffic
//! ```
//!
//! - A **canary step** is one of the spec's `rollout.steps`: a share of the traffic, and a pause.
//! - A rollout is **held** when it does not advance because of its signals: one is missing or
//!   cannot be read, there is too little data, or an alarm rings before the rollout has started.
//! - A new version is **rejected** when it fails its smoke test or cannot start, when its signals
//!   speak against it, or when a person says so. It then gets no traffic.
//! - A **revert** is a new version with content that the alias has lately served in full. It takes
//!   no steps.
//! - A **request** is a new value of the promote, abort, retry or rollback annotation.
//!
//! This module plans no write to an alias. It works out each alias's **target**, which is where the
//! alias should point, and the plan for attachments makes the write.

mod function;
mod observed;
mod progress;
mod rejection;
mod request;
mod rollback;
mod step;
mod target;

pub use self::function::{AliasTargets, plan};
pub use self::request::ignore_all as ignore_requests;
