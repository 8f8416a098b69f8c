//! Waiting for what comes of a change to an object, and saying it.

use std::pin::pin;
use std::time::Duration;

use anyhow::bail;
use futures::StreamExt;

use super::args::{Exit, Format, duration};
use super::handle::Handle;
use super::snapshot::Snapshot;
use super::words::with_commands;
use crate::cli::output::{print, print_json, tell};
use crate::cli::terminal::spinner;
use crate::model::text::printable;

#[derive(clap::Args)]
pub struct WaitFlags {
    /// How long to wait for the result
    #[arg(long, default_value = "5m", value_name = "DURATION", value_parser = duration)]
    timeout: Duration,
    /// Make the request, and do not wait
    #[arg(long, conflicts_with = "timeout")]
    no_wait: bool,
}

/// What came of a change, with the object as it was then.
pub struct Conclusion {
    pub exit: Exit,
    /// It follows the object's name.
    pub text: String,
    pub snapshot: Snapshot,
}

impl WaitFlags {
    /// Watches an object that has just been `changed`, until `judge` has a result.
    pub async fn until(
        &self,
        handle: &Handle,
        changed: Snapshot,
        judge: impl Fn(&Snapshot) -> Option<(Exit, String)>,
    ) -> anyhow::Result<Conclusion> {
        if self.no_wait {
            return Ok(Conclusion {
                exit: Exit::Yes,
                text: "has the request, and may not have acted on it yet".into(),
                snapshot: changed,
            });
        }
        let line = spinner(None);
        let mut updates = pin!(handle.watch(&changed).take_until(tokio::time::sleep(self.timeout)));
        let mut snapshot = changed;
        loop {
            if let Some((exit, text)) = judge(&snapshot) {
                return Ok(Conclusion { exit, text, snapshot });
            }
            line.set_message(printable(snapshot.standing().message));
            match updates.next().await.transpose()? {
                Some(Some(next)) => snapshot = next,
                Some(None) => bail!("{} was deleted meanwhile", snapshot.title()),
                None => break,
            }
        }
        let text = format!(
            "has no result after {}, and the request stands: {}",
            humantime::format_duration(self.timeout),
            snapshot.standing().message
        );
        Ok(Conclusion { exit: Exit::TimedOut, text, snapshot })
    }
}

impl Conclusion {
    /// Prints the result. As JSON it is the object as `status` prints it, and the words are a note.
    pub async fn print(self, handle: &Handle, format: Format) -> anyhow::Result<Exit> {
        let line = format!("{} {}", self.snapshot.title(), with_commands(&self.text));
        if format == Format::Json {
            print_json(&handle.view(&self.snapshot).await)?;
        }
        if format == Format::Text && self.exit == Exit::Yes {
            print(&(printable(&line) + "\n"))?;
        } else {
            tell(line);
        }
        Ok(self.exit)
    }
}
