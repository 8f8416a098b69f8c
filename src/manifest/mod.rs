//! Manifests in files: reading them as `kubectl` would, and checking them as the API server would.
//!
//! - A [`Document`] is one Kubernetes object from a file, with the line of each of its fields.
//! - A [`Diagnostic`] is something wrong with a file, and where.
//! - [`Files`] are all the documents that a command was given. They stand in for a cluster when a
//!   spec names another object.

mod check;
mod diagnostic;
mod document;
mod files;
mod metadata;
mod read;
mod schema;
mod yaml;

pub use self::check::Checker;
pub use self::diagnostic::Diagnostic;
pub use self::document::Document;
pub use self::files::{Files, InNamespace};
pub use self::read::read;
