//! The commands about one object: `status`, `history`, `logs`, `invoke`, and the requests.

mod invoke;
mod logs;
mod plugin;
mod requests;
mod status;

use serde_json::Value;
use testkit::*;

/// Runs a command in the world's namespace. `line` is split at spaces.
async fn ask(w: &World, line: &str) -> Answer {
    let words: Vec<_> = line.split(' ').chain(["-n", &w.namespace]).collect();
    let answer = w.command(&words, "").await;
    assert!(!answer.stdout.contains(SECRET) && !answer.stderr.contains(SECRET));
    answer
}

/// Returns the standard output of a command that must succeed.
async fn text(w: &World, line: &str) -> String {
    let answer = ask(w, line).await;
    assert_eq!(answer.code, 0, "{line}: {}{}", answer.stdout, answer.stderr);
    answer.stdout
}

async fn json_of(w: &World, line: &str) -> Value {
    serde_json::from_str(&text(w, &format!("{line} -o json")).await).unwrap()
}

/// Returns the standard error of a command that must end with this status.
async fn failure(w: &World, line: &str, status: i32) -> String {
    let answer = ask(w, line).await;
    assert_eq!(answer.code, status, "{line}: {}{}", answer.stdout, answer.stderr);
    answer.stderr
}

fn start(w: &World, line: &str, screen: Screen, variables: &[(&str, &str)]) -> Running {
    let words: Vec<_> = line.split(' ').chain(["-n", &w.namespace]).collect();
    w.start_command(screen, variables, &words)
}
