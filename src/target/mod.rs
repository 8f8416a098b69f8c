//! From an object to the thing in AWS that it stands for, and to a plan that it may carry out.
//!
//! A [`Target`] is that thing as the object may reach it: a session with the right credentials, a
//! location (account, region and name), the owner's mark, and the grants of its `AWSAccount`.
//!
//! ```text
//! object ──locate──▶ Target ──survey──▶ Plan ──authorize──▶ Authorized
//! ```
//!
//! Reconciling, finalizing and `diff` all take this one path, and nothing on it writes. Steps are
//! carried out only from an [`Authorized`] plan, which only `Grants::authorize` can make.

mod authorize;
mod deletion;
mod grants;
pub mod http_api;
pub mod inputs;
mod listed_mappings;
mod locate;
mod observer;
pub mod recent;
mod roles;
mod signals;
pub mod spec;
pub mod survey;
pub mod topics;
mod wire_grants;
pub mod wires;

pub use self::authorize::Authorized;
pub use self::grants::Grants;
pub use self::listed_mappings::ListedMappings;
pub use self::locate::{
    Caller, Locator, Purpose, Target, TargetStatus, account_session, credentials_of,
};
pub use self::observer::{Savings, SharedAge};
pub use self::roles::RoleCheck;
