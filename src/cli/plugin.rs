//! The program as a plugin of kubectl: its other names, and kubectl's habits.

use std::ffi::OsString;
use std::path::Path;

pub const PLUGIN: &str = "kubectl-lambda";
/// kubectl runs this to complete the words after `kubectl lambda`.
pub const COMPLETER: &str = "kubectl_complete-lambda";

const CLUSTER_FLAGS: [&str; 4] = ["-n", "--namespace", "--context", "--kubeconfig"];

/// Whether the program was started through a link, or as a copy, of this name.
pub fn is_called(name: &str) -> bool {
    let program = std::env::args_os().next().unwrap_or_default();
    Path::new(&program).file_name().is_some_and(|file| file == name)
}

/// Moves the command before the cluster's flags, which kubectl's users also write first.
pub fn command_first(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let mut at = 0;
    while let length @ 1.. = arguments.get(at).map_or(0, words_of_flag) {
        at += length;
    }
    if let Some(start) = arguments.get_mut(..=at) {
        start.rotate_right(1);
    }
    arguments
}

/// Returns only the cluster's flags, with their values.
pub fn cluster_flags(arguments: &[OsString]) -> Vec<OsString> {
    let flags =
        arguments.iter().enumerate().map(|(at, it)| arguments.get(at..at + words_of_flag(it)));
    flags.flatten().flatten().cloned().collect()
}

/// Returns how many words a flag of the cluster takes with its value, or 0 for any other word.
fn words_of_flag(word: &OsString) -> usize {
    let word = word.to_string_lossy();
    let name = word.split('=').next().unwrap_or_default();
    if CLUSTER_FLAGS.contains(&&*word) {
        2
    } else {
        usize::from(CLUSTER_FLAGS.contains(&name) || word.starts_with("-n"))
    }
}
