//! Keeps `status.history`: which releases there have been, and what became of each at each alias.
//!
//! It goes only by what AWS shows. A release is entered once its version is confirmed, and it is
//! `Serving` once the alias is seen to point to it.

mod fate;
mod release;
pub mod revert;

pub use self::fate::{note_rollouts, note_what_serves};
pub use self::release::{add_release, shorten};
