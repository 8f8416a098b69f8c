//! `lambda-operator logs`

mod reader;
mod streams;

use std::collections::VecDeque;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use console::style;
use k8s_openapi::jiff::Timestamp;
use serde_json::json;

use self::reader::Reader;
use self::streams::{Streams, version_of};
use super::aws::{connect, qualifier};
use super::object::{Exit, Format, ObjectArgs, Snapshot, duration};
use super::output::{no_reader, print_while_read, printable_json, printable_lines, tell};
use crate::api::status::Location;
use crate::aws::{LogEvent, Session};
use crate::model::config::Logging;
use crate::model::ignore::Ignored;
use crate::model::problem::Problem;
use crate::model::text::printable;

const POLL: Duration = Duration::from_secs(2);

/// Prints what a function has logged, with your own AWS credentials.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  lambda-operator logs orders --alias live --since 1h --follow")]
pub struct Args {
    #[command(flatten)]
    object: ObjectArgs,
    /// Go on, and print new lines as they come
    #[arg(short, long)]
    follow: bool,
    /// How far to go back
    #[arg(long, default_value = "10m", value_name = "DURATION", value_parser = duration)]
    since: Duration,
    /// The time to go back to, such as 2026-03-02T09:00:00Z
    #[arg(long, value_name = "TIME", conflicts_with = "since")]
    since_time: Option<Timestamp>,
    /// Print only the last events of that time [default: all]
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(..=10_000))]
    tail: Option<u32>,
    /// Only the versions that this alias serves
    #[arg(short, long, value_name = "NAME", value_parser = qualifier)]
    alias: Option<String>,
    /// Only this version, such as one that was rejected
    #[arg(long, value_name = "NUMBER", value_parser = qualifier, conflicts_with = "alias")]
    version: Option<String>,
    /// Only the events that fit this filter pattern of CloudWatch Logs, such as ERROR
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
    filter: Option<String>,
}

pub async fn run(args: &Args) -> anyhow::Result<Exit> {
    let handle = args.object.function().await?;
    let snapshot = handle.get().await?;
    let location = snapshot.location()?;
    let mut streams = Streams::new(&location.name, args.version.clone());
    if let Some(alias) = &args.alias {
        streams.add_versions_of(&snapshot, alias)?;
    }
    let session = connect(Some(&location.region), 100).await?.session(None, None).await;
    check_account(&session, &location).await?;
    let group = log_group(&snapshot, &session, &location).await?;
    let since = args.since_time.map_or(Timestamp::now().checked_sub(args.since), Ok)?;
    let mut reader = Reader::new(&session, &group, args.filter.as_deref(), since);

    let mut tail = args.tail.map(|count| count as usize);
    let mut is_first_round = true;
    loop {
        let mut unprinted = VecDeque::new();
        let mut found_any = false;
        while let Some(mut events) = reader.next_page().await? {
            events.retain(|event| streams.has(&event.stream));
            found_any |= !events.is_empty();
            unprinted.extend(events);
            match tail {
                Some(count) => drop(unprinted.drain(..unprinted.len().saturating_sub(count))),
                None if !print(&mut unprinted, args.object.output)? => return Ok(Exit::Yes),
                None => {}
            }
        }
        if is_first_round && !found_any {
            tell(format!("{group} has no such events since {since:.0}"));
        }
        if !print(&mut unprinted, args.object.output)? || !args.follow {
            return Ok(Exit::Yes);
        }
        (tail, is_first_round) = (None, false);
        if tokio::time::timeout(POLL, no_reader()).await.is_ok() {
            return Ok(Exit::Yes);
        }
        // The alias may move. If the cluster cannot say so, its versions so far still hold.
        if let Some(alias) = &args.alias
            && let Ok(snapshot) = handle.get().await
        {
            streams.add_versions_of(&snapshot, alias).ok();
        }
        reader.start_again();
    }
}

fn with_your_credentials(problem: &Problem) -> anyhow::Error {
    anyhow!(problem.message.replace("the operator's", "your"))
}

/// A log group is found by its name, which another account may have too.
async fn check_account(session: &Session, location: &Location) -> anyhow::Result<()> {
    let yours = session.account_id().await.map_err(|problem| with_your_credentials(&problem))?;
    ensure!(
        yours == location.account_id,
        "your AWS credentials are for account {yours}, and the function is {location}: set \
         AWS_PROFILE to a profile for that account"
    );
    Ok(())
}

/// Lambda is asked only if the spec does not tell, as the right to ask shows the variables too.
async fn log_group(
    snapshot: &Snapshot,
    session: &Session,
    location: &Location,
) -> anyhow::Result<String> {
    let spec = &snapshot.spec;
    let named = spec.logging_config.as_ref().and_then(|config| config.log_group.as_deref());
    let group = Logging::new(&location.name, None, None, None, named).group;
    let is_anothers = Ignored(spec.ignore_changes.clone()).covers("loggingConfig")
        || snapshot.status.inventory.unowned.is_some();
    if !is_anothers && !group.contains("$(") {
        return Ok(group);
    }
    let live = session.function(&location.name).await;
    let live = live.map_err(|problem| with_your_credentials(&problem))?;
    Ok(live.with_context(|| format!("there is no function {location}"))?.config.logging.group)
}

/// Prints and forgets the events. Returns whether anyone still reads.
fn print(events: &mut VecDeque<LogEvent>, format: Format) -> anyhow::Result<bool> {
    let text: String = events.drain(..).map(|event| line(&event, format)).collect();
    print_while_read(text.as_bytes())
}

/// The further lines of a message are indented, so that none can pass for an event of its own.
fn line(LogEvent { at, stream, message, .. }: &LogEvent, format: Format) -> String {
    let version = version_of(stream);
    if format == Format::Json {
        let event = json!({"time": at, "version": version, "stream": stream, "message": message});
        return printable_json(&event.to_string()) + "\n";
    }
    let head = format!("{at:.3} [{}]", printable(version.unwrap_or("-")));
    let lines: Vec<_> = printable_lines(message).collect();
    format!("{} {}\n", style(head).dim(), lines.join("\n    "))
}
