//! What the commands share that are about one object in a cluster, such as `status` or `promote`.
//!
//! - A *handle* is the way to that object.
//! - A *snapshot* is the object as it was read once.
//! - Its *phase* is what a snapshot comes to in one word.

mod args;
mod handle;
mod snapshot;
mod view;
mod wait;
mod words;

pub use self::args::{Exit, Format, Name, NamespaceFlags, ObjectArgs, duration};
pub use self::handle::{Handle, list};
pub use self::snapshot::{Phase, Snapshot};
pub use self::view::{AliasView, RolloutView, StageState, Trigger, View, place_of};
pub use self::wait::{Conclusion, WaitFlags};
pub use self::words::with_commands;
