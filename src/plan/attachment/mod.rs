//! The plan for attachments. An **attachment** is anything that belongs to a function besides its
//! code and configuration: an alias, a URL, a permission, an event source mapping, a tag and so on.
//!
//! One diff serves every kind. For each key, it compares three things:
//!
//! - What is **declared**, which is what the spec asks for. A declared attachment is **blocked**
//!   when it has a problem in place of a value. It is then neither written nor removed.
//! - What is **claimed**. A **claim** is the inventory's record that this object manages an
//!   attachment. It outlives the declaration, and it is what allows the attachment's removal.
//! - What is **found**, which is what AWS shows.
//!
//! A kind with rules of its own applies them before the diff, by changing what is declared. The
//! order of the steps is settled after it.

mod alias;
mod comparison;
mod diff;
mod function;
mod kind;
mod mapping;
mod order;
mod permission;
mod public;
mod version;
mod waits;
mod wire;

pub use self::comparison::{Comparison, claims};
pub use self::diff::diff;
pub use self::function::{drop_early_claims, keys, plan};
pub use self::kind::{KindRules, OnDeletion};
pub use self::permission::replace_edited;
pub use self::public::warns_of_public_access;
pub use self::version::{Scalable, Serving};
