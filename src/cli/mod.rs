//! The command line. `dispatch` parses the arguments, and each command has a module of its own.
//!
//! The doc comments on the commands' `Args` and on their fields are the text of `--help`.

mod aws;
mod cluster;
mod completions;
mod crds;
mod diff;
mod digest;
mod dispatch;
mod doctor;
mod import;
mod input;
mod logging;
mod output;
mod policy;
mod run;
mod validate;

pub use self::dispatch::main;
