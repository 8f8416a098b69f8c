//! Standard output and standard error.
//!
//! Much of what the commands print comes from files, from arguments or from AWS. All of it goes
//! through [`printable`], so that it cannot forge a line or send a command to a terminal.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::os::fd::AsFd;

use serde::Serialize;
use serde_json::Value;
use tokio::io::Interest;
use tokio::net::unix::pipe;

use crate::model::text::{is_not_text, printable};

/// Prints `text`. Unlike with `print!`, a reader that has stopped reading, such as `head`, is not
/// an error.
pub fn print(text: &str) -> anyhow::Result<()> {
    print_while_read(text.as_bytes()).map(drop)
}

/// Like [`print`], for a command that would go on. Returns whether anyone still reads.
pub fn print_while_read(bytes: &[u8]) -> anyhow::Result<bool> {
    let mut stdout = std::io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        Err(error) => Err(error.into()),
    }
}

/// Returns once standard output is a pipe that no one reads any more.
pub async fn no_reader() {
    let stdout = std::io::stdout().as_fd().try_clone_to_owned();
    match stdout.and_then(pipe::Sender::from_owned_fd_unchecked) {
        Ok(pipe) if pipe.ready(Interest::ERROR).await.is_ok() => {}
        _ => std::future::pending().await,
    }
}

pub fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    print(&(printable_json(&serde_json::to_string_pretty(value)?) + "\n"))
}

/// Prints one line on standard error. If that is closed, there is nowhere left to say so.
pub fn tell(line: impl Display) {
    let line = printable(&line.to_string()) + "\n";
    std::io::stderr().write_all(line.as_bytes()).ok();
}

/// Like [`printable`], for JSON that is already laid out in lines. Its writer has escaped only the
/// characters that JSON forbids in a string.
pub fn printable_json(json: &str) -> String {
    let mut shown = String::with_capacity(json.len());
    for c in json.chars() {
        if c != '\n' && is_not_text(c) {
            shown.extend(format!("\\u{:04x}", u32::from(c)).chars());
        } else {
            shown.push(c);
        }
    }
    shown
}

/// Splits what a function has written into printable lines, which keep their tabs. Lambda's
/// runtimes put a lone carriage return between the lines of one message.
pub fn printable_lines(text: &str) -> impl Iterator<Item = String> {
    let lines = text.trim_end_matches(['\n', '\r']).lines().flat_map(|line| line.split('\r'));
    lines.map(|line| line.split('\t').map(printable).collect::<Vec<_>>().join("\t"))
}

/// The YAML writer leaves a few characters that are not text as they are. An object with one of
/// those is written as JSON, which is YAML too and in which any character can be escaped.
pub fn to_yaml(object: &Value) -> anyhow::Result<String> {
    let yaml = serde_saphyr::to_string(object)?;
    let is_text = yaml.split(['\n', '\t']).all(|part| printable(part) == part);
    Ok(if is_text { yaml } else { printable_json(&format!("{object:#}\n")) })
}
