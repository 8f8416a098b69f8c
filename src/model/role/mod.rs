//! A *managed role* is an execution role that the operator makes for one function, and owns whole.
//!
//! - A [`rights::Right`] is one action on one resource. A role's inline policy is a set of them.
//! - The [`table`] has the rights of each feature. [`derived`] picks those that the rest of a spec
//!   needs, and [`access`] those that an entry of `managedRole.access` asks for.
//! - The [`allowance`] is what the platform team lets the role have, judged by [`pattern`].
//! - [`name`] ties a role to its function, [`wanted`] has what a spec asks of it, and [`state`]
//!   has it as IAM shows it.

pub mod access;
pub mod allowance;
pub mod derived;
pub mod desired;
pub mod document;
pub mod name;
#[cfg(test)]
mod page;
pub mod pattern;
pub mod rights;
pub mod state;
pub mod table;
pub mod wanted;
