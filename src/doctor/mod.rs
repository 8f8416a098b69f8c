//! The checks of `lambda-operator doctor`. None of them changes anything.
//!
//! An [`Installation`](installation::Installation) is one operator with its settings. Each other
//! file checks one subject, and adds to the [`Findings`](finding::Findings). A check that cannot be
//! made says so, and is never taken for one that has passed.

mod access;
mod accounts;
mod argo_cd;
mod definitions;
mod examine;
mod finding;
mod identity;
mod installation;
mod objects;
mod pods;
mod rbac;
mod rights;
mod simulation;

pub use self::examine::{Options, examine};
pub use self::finding::{Finding, Level};
