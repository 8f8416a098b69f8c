//! The operator's rights in IAM. A *right* is one action on one resource.
//!
//! - `actions` groups the actions by the feature that needs them.
//! - `policy`, `roles` and `trust` make the documents that `lambda-operator policy` prints.
//! - `needs` and `triggers` list the rights that one object needs, for `doctor`.

mod actions;
pub mod needs;
pub mod policy;
pub mod roles;
pub mod triggers;
pub mod trust;

pub use self::actions::is_for_triggers;
