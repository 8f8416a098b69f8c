//! Running `uv`, `pip` or `npm`.

use std::io::ErrorKind;
use std::process::Stdio;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;
use tokio::process::Command;

use crate::model::text::clipped;

const DEADLINE: Duration = Duration::from_mins(15);
const LINES_SHOWN: usize = 12;
const LINE_BYTES: usize = 500;

pub enum Failure {
    NotInstalled,
    /// It failed, with these last words, each on a line of its own.
    Said(String),
}

/// Returns what the tool prints. It cannot ask anything, and it ends if the command does.
pub async fn run(command: &mut Command) -> Result<String, Failure> {
    let output = command.stdin(Stdio::null()).env("NO_COLOR", "1").kill_on_drop(true).output();
    match tokio::time::timeout(DEADLINE, output).await {
        Ok(Ok(output)) if output.status.success() => {
            Ok(String::from_utf8_lossy(&output.stdout).into())
        }
        Ok(Ok(output)) => Err(Failure::Said(last_words(&String::from_utf8_lossy(&output.stderr)))),
        Ok(Err(error)) if error.kind() == ErrorKind::NotFound => Err(Failure::NotInstalled),
        Ok(Err(error)) => Err(Failure::Said(format!("\nit cannot be started: {error}"))),
        Err(_) => Err(Failure::Said(format!(
            "\nit was stopped after {}",
            humantime::format_duration(DEADLINE)
        ))),
    }
}

/// The address of a private index may have a password in it, or a token as its user.
fn last_words(stderr: &str) -> String {
    static USER: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"://[^/\s]+@").ok());
    let stderr = USER.as_ref().map(|user| user.replace_all(stderr, "://[redacted]@"));
    let lines = stderr.iter().flat_map(|stderr| stderr.lines());
    let lines: Vec<_> = lines.filter(|line| !line.trim().is_empty()).collect();
    // npm puts the cause first, and Python puts it last.
    let is_shown = |at: usize| at < LINES_SHOWN / 2 || at + LINES_SHOWN / 2 >= lines.len();
    let shown = lines.iter().enumerate().filter(|(at, _)| is_shown(*at));
    shown.flat_map(|(_, line)| ["\n".into(), clipped(line, LINE_BYTES)]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_password_of_an_index_is_not_repeated() {
        assert_eq!(
            last_words("\nno https://aws:hun@ter2@index.example/simple/@a\n"),
            "\nno https://[redacted]@index.example/simple/@a"
        );
    }
}
