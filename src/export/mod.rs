//! From the model back to the form of a spec, for `diff` to show and `import` to print.

mod attachments;
mod manifest;
mod snapshot;
mod value;

pub use self::manifest::{Manifest, Variables};
pub use self::snapshot::Snapshot;
pub use self::value::{attachment, setting};
