//! One reconcile of one object, for each kind.
//!
//! A *reconcile* reads an object and AWS afresh, makes the writes that are free to go, records the
//! status, and says when to come back. It never sleeps, and it may end at any point without losing
//! a change. For an object that is being deleted it *finalizes* instead: it removes from AWS what
//! the object owns, and then the finalizer.
//!
//! `run.rs` has the steps that all kinds share. What differs is in each kind's implementation of
//! [`Reconcile`]: `function/converge.rs` is the one to read first.

mod account;
mod account_finalizer;
mod apply;
mod attempts;
mod backoff;
pub mod baselines;
pub mod canaries;
mod concerns;
mod context;
mod deletion;
mod function;
mod http_api;
mod layer;
mod locks;
mod memory;
mod outputs;
pub mod queues;
mod reconciliation;
mod rest;
mod room;
mod run;
mod settings;

pub use self::backoff::{PlaceInLine, Requeue};
pub use self::context::Context;
pub use self::memory::Memory;
pub use self::reconciliation::Trigger;
pub use self::run::{Reconcile, name_the_wait, run};
pub use self::settings::Settings;
