//! A function's attachments: its aliases, URL, permissions, event sources and so on.
//!
//! Unlike code and configuration, an attachment is managed only where the spec declares it. It is
//! removed only if it was claimed, or if it has the operator's *mark*: a sign in AWS, such as the
//! prefix of a statement's id, that the operator made it.
//!
//! - A [`Key`] identifies an attachment in AWS.
//! - A *path* is where the spec declares it, spelled as in `ignoreChanges`: `aliases[live].url`.
//! - A *claim* ties a path to a key. It is stored in the inventory and outlives the declaration,
//!   so an attachment that is taken out of the spec can still be found and removed.
//!
//! The planner compares what is [`Declared`] in the spec with what is [`Found`] in AWS.

mod declared;
mod found;
mod key;
mod kind;
mod value;

pub use self::declared::{Declared, Wanted};
pub use self::found::{Existing, Found};
pub use self::key::{Claims, Key, entry};
pub use self::kind::{ApiPart, Kind};
pub use self::value::{ApiAttachment, Attachment, LogGroup, Routing};
