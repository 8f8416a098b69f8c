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
mod history;
mod import;
mod input;
mod invoke;
mod logging;
mod logs;
mod object;
mod output;
mod package;
mod plugin;
mod policy;
mod reconcile;
mod request;
mod run;
mod status;
mod table;
mod terminal;
mod validate;

pub use self::dispatch::main;
