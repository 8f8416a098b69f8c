//! The plan for a function's managed roles.
//!
//! Rights come *early* and go *late*. The function's own steps wait until its role is *fit*: it has
//! all that the spec needs, and nothing that the grant forbids or that someone has added. A right
//! that the spec no longer needs is *kept* for as long as something that still runs may need it.
//!
//! A role is *in order* if IAM has shown it to be fit for the very rights that are asked for now.
//! The function's steps then wait for no read of it, so a slow IAM does not delay them.

pub mod choice;
pub mod deletion;
mod existing;
mod function;
mod keeping;
mod ownership;
mod planner;

pub use self::function::{explain_refusal, plan, with_current_role};
