//! The rules of wires: the triggers that other services keep.
//!
//! Nothing may be lost to the order of the writes. So a wire's statement or role is in place before
//! the wire, and goes after it; and a wire that has a **successor**, such as the same entry under
//! another alias, goes only once that is in place.
//!
//! - `matching` settles which wires in AWS are the function's, and which of them move.
//! - `statements` and `role` declare what the wires need to invoke the function.
//! - `order` says what each step waits for.

mod matching;
mod order;
pub mod role;
mod statements;

use k8s_openapi::jiff::Timestamp;

pub use self::matching::claim_what_was_lost;
pub use self::order::order;
use self::statements::Statements;
use super::comparison::Comparison;
use crate::model::function::Desired;

/// Changes what is declared, so that the diff can treat wires as it does any attachment.
pub fn prepare(comparison: &mut Comparison, desired: &Desired, now: Timestamp) -> Statements {
    matching::match_existing(comparison, &desired.location, now);
    role::declare(comparison, desired);
    comparison.block_unavailable();
    statements::declare(comparison, &desired.location)
}
