//! Manifests in files: reading them as `kubectl` would, and checking them as the API server and the
//! operator would.
//!
//! - A [`Document`] is one Kubernetes object from a file, with the line of each of its fields.
//! - A [`Diagnostic`] is something wrong with a file, and where. It is a *fault* if the API server
//!   or the operator would refuse it, and otherwise a *warning*.
//! - [`Files`] are all the documents that a command was given. They stand in for a cluster when a
//!   spec names another object.

mod admission;
mod advice;
mod check;
mod clashes;
mod content;
mod diagnostic;
mod document;
mod edit;
mod excerpt;
mod files;
mod findings;
mod grants;
pub mod limits;
mod mentions;
mod metadata;
mod node;
mod path;
mod read;
mod rules;
mod schema;
mod source;
mod spelling;
mod usage;
mod warnings;
mod yaml;

pub use self::admission::Admission;
pub use self::check::check;
pub use self::diagnostic::{Diagnostic, clipped};
pub use self::document::Document;
pub use self::edit::edit;
pub use self::files::{Files, InNamespace};
pub use self::read::{is_for_the_cluster, read};
pub use self::spelling::likely;
pub use self::warnings::{CodeFiles, handler_mistake, language};
#[cfg(feature = "fuzzing")]
pub use self::{read::parse, usage::Usage};
