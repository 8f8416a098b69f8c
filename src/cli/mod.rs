//! The command line. `dispatch` parses the arguments, and each command has a module of its own.
//!
//! The doc comments on the commands' `Args` and on their fields are the text of `--help`.

mod aws;
mod completions;
mod crds;
mod diff;
mod digest;
mod dispatch;
mod import;
mod input;
mod logging;
mod output;
mod run;
mod validate;

pub use self::dispatch::main;
