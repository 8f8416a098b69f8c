//! Canary rollouts, which move an alias to a new version by degrees.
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
//! - A rollout is **held** when it does not advance because of its alarms: one is missing or cannot
//!   be read, or is ringing before the rollout has started.
//! - A new version is **rejected** when it fails its smoke test or cannot start, when an alarm
//!   rings, or when a person aborts. It then gets no traffic.
//! - A **request** is a new value of the promote, abort or retry annotation.
//!
//! This module plans no write to an alias. It works out each alias's **target**, which is where the
//! alias should point, and the plan for attachments makes the write.

mod function;
mod guard;
mod observed;
mod progress;

pub use self::function::{AliasTargets, plan};
