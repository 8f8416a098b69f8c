//! From a folder of source to a zip that Lambda can run.
//!
//! - A *recipe* is a source, with the runtimes and architectures that it is built for. Objects
//!   that have the same recipe share one build.
//! - *Contents* are the files of a zip that is yet to be written, by their names in it.
//! - A *package* is what is known of a finished zip, which is all that the cache keeps.
//!
//! ```text
//! manifest ─▶ recipe ─▶ source ─▶ + dependencies ─▶ checks ─▶ zip
//!                          └─▶ fingerprint ─▶ cache
//! ```
//!
//! The bytes of a zip depend on the names, the content and the execute bits of its files, and on
//! nothing else. Most of the code here keeps traces of the machine and the day out of those.

mod archive;
mod cache;
mod checks;
mod contents;
mod folder;
mod node;
mod python;
mod recipe;
mod source;
mod tool;

pub use self::cache::Cache;
pub use self::contents::{UNZIPPED_BYTES, size};
pub use self::recipe::{Entry, Recipe};
pub use self::source::{Built, Package, Source};
