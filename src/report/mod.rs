//! Turns the outcome of a reconcile into a status, Events, and the time of the next reconcile.
//!
//! It is pure, and it is the only place that makes a status. [`report`] makes the status at the end
//! of a reconcile, and [`intent`] the one that is stored before a write to AWS. Each kind supplies
//! what is its own through [`Status`].

mod account;
mod code;
pub mod conditions;
pub mod deadline;
pub mod events;
mod function;
mod http_api;
mod layer;
mod next;
pub mod requeue;
mod status;
#[cfg(test)]
mod tests;
mod warnings;

pub use self::next::{being_deleted, deleting, intent, report};
pub use self::status::Status;
