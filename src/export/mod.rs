//! From the model back to the form of a spec, for `diff` to show and `import` to print.

mod attachments;
mod http_api;
mod manifest;
mod prune;
mod snapshot;
mod value;
mod wires;

pub use self::http_api::{api_config, api_manifest};
pub use self::manifest::{Manifest, Variables};
pub use self::snapshot::Snapshot;
pub use self::value::{attachment, setting};
pub use self::wires::place as place_of_wire;
