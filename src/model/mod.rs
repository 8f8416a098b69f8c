//! The types that the layers share. Nothing here does I/O.
//!
//! ```text
//! spec ──▶ Desired ──┐
//!                    ├──▶ Plan ──▶ Outcome ──▶ status
//! AWS ───▶ Observed ─┘
//! ```
//!
//! - [`function`] has what the planner compares. *Desired* is what the spec asks for, and
//!   *observed* is all that was read from AWS. The *live* function is one part of that.
//! - [`attachment`] has a function's *attachments*: its aliases, URL, permissions, event sources
//!   and so on.
//! - [`wire`] has the attachments that are triggers in other services, and [`http_api`] the API
//!   that routes are added to.
//! - [`role`] has the execution role that the operator makes, and the rights that it gets.
//! - A [`plan`] is a list of *steps*, each one write to AWS. A [`step`] is about one *subject*,
//!   such as the code or one attachment.
//! - A [`problem`] says why a subject is not in sync, and its *class* says what happens next.
//! - The [`outcome`] of a reconcile is all that its status is made from.
//!
//! Values from the spec and from AWS are brought into one *normal form*, with defaults filled in
//! and lists in order, so that `==` says whether they differ.

pub mod arn;
pub mod attachment;
pub mod code;
pub mod config;
pub mod digest;
pub mod env;
pub mod event;
pub mod fingerprint;
pub mod function;
pub mod grant;
pub mod history;
pub mod http_api;
pub mod identity;
pub mod ignore;
pub mod image;
pub mod info;
pub mod json;
pub mod layer;
pub mod mapping;
pub mod notice;
pub mod outcome;
pub mod owner;
pub mod partition;
pub mod permission;
pub mod plan;
pub mod priority;
pub mod probe;
pub mod problem;
pub mod queue;
pub mod right;
pub mod role;
pub mod rollout;
pub mod signals;
pub mod smoke_test;
pub mod step;
pub mod text;
pub mod url;
pub mod version;
pub mod versions;
pub mod waits;
pub mod warning;
pub mod wire;
