//! The dependencies of a Python project, installed as wheels for the function's own runtime and
//! architecture.

mod installer;
mod project;
mod requirements;
mod targets;
mod tidy;

pub use self::project::Project;
pub use self::targets::Installed;
