//! The planner, which decides what has to be written to AWS and in what order.
//!
//! ```text
//! Desired (the spec, with its inputs read) ─┐
//! Observed (what AWS shows)                ─┼─ plan ─▶ Plan
//! the stored status, and the time          ─┘
//! ```
//!
//! It is pure: it makes no call and reads no clock. The controller runs the steps that are free,
//! reads AWS again, and plans again. A plan is described in these words:
//!
//! - A **subject** is one part of a function, such as its code, its configuration or one of its
//!   attachments.
//! - A **step** is one write to AWS, for one subject. It names the subjects that it waits for.
//! - An **obstacle** is a problem that keeps a subject out of sync and that no step can cure, such
//!   as a missing Secret.
//! - A step is **blocked** while its own subject has an obstacle, or while a subject that it waits
//!   for has a step or an obstacle. Otherwise it is **free**, unless AWS is busy with the function
//!   or the plan has a veto.
//! - A **veto** is the reason why no step may run: the function is not this object's, is paused, or
//!   is only observed.
//! - The **inventory** is the part of the status in which one reconcile leaves for the next what
//!   AWS cannot tell it. Every plan carries an updated copy.
//!
//! There are four ways in: [`plan`] for a function, [`layer::plan`] for a layer, [`http_api::plan`]
//! for an API, and [`deletion`] for an object that is being deleted. The decisions of the [`guard`]
//! are here too.
//!
//! What is special about each setting is in one table in `setting.rs`, and what is special about
//! each kind of attachment is in one table in `attachment/kind.rs`.

mod attachment;
mod code;
mod config;
mod confirmed;
mod creation;
pub mod deletion;
mod doubt;
mod function;
pub mod guard;
mod history;
pub mod http_api;
mod instances;
pub mod layer;
mod order;
mod ownership;
pub mod reads;
pub mod role;
mod rollout;
mod room;
mod setting;
#[cfg(test)]
mod tests;
mod update;
mod version;
mod warnings;

pub use self::attachment::{claims, keys as attachment_keys, warns_of_public_access};
pub use self::function::plan;
pub use self::history::revert::is_foreseen as foresees_revert;
pub use self::room::makes_room;
pub use self::version::PUBLISH;
