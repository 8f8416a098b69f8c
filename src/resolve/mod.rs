//! Resolving: from a spec, and all that it points to, to the state that AWS should have.
//!
//! - An *input* is something outside the spec that the spec names, such as a Secret, a ConfigMap, a
//!   `LambdaLayer` or the object of a reference. Inputs are read through [`Cluster`].
//! - An *artifact* is the code: a zip or an image, identified by its digest.
//! - A *gap* is a string of the spec whose `$(…)` could not be expanded. See [`Gaps`].
//! - An *attachment* is something that AWS keeps beside a function and sets with calls of its own,
//!   such as an alias, a URL, a permission or an event source.
//!
//! A missing input never causes an early return. It is recorded against the part that needs it, so
//! that the planner can block only what depends on it.

pub mod archive;
mod artifacts;
mod attachment;
mod cache;
mod cluster;
mod code;
mod config;
mod deployed;
mod download;
mod env;
pub mod expand;
mod flux;
mod function;
mod http_api;
mod image;
mod inputs;
mod layer;
mod mistakes;
pub mod offline;
pub mod reference;
mod role;
mod s3;
mod sources;
mod wire;
pub mod zip;

pub use self::artifacts::Artifacts;
pub use self::attachment::{check_size as check_attachments, declared as attachments};
pub use self::cluster::{Cluster, Data, Input, InputKind, ObjectId};
pub use self::code::{CodeInput, read as read_code};
pub use self::expand::{Expanded, Gaps};
pub use self::function::function;
pub use self::http_api::http_api;
pub use self::inputs::Inputs;
pub use self::layer::layer;
pub use self::reference::expanded;
pub use self::role::of_spec as role;
pub use self::sources::Sources;
pub use self::wire::{Apis, declared as wires, mistake as mistake_in_wire, stand_in_id};
