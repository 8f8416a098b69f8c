//! `lambda-operator invoke`

use std::io::{IsTerminal, Read};

use anyhow::{Context, anyhow, ensure};
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::aws::{connect, qualifier};
use super::object::{Exit, Format, ObjectArgs};
use super::output::{print_json, print_while_read, printable_lines, tell};
use super::terminal::spinner;
use crate::aws::{Answer, Invocation};
use crate::limits::MIB;
use crate::model::text::printable;

/// Lambda takes no more.
const MAX_EVENT_BYTES: usize = 6 * MIB;

/// Invokes a function with your own AWS credentials, and prints its reply.
///
/// The exit status is 0 if it has answered, 1 if it has failed, and 2 if it could not be invoked.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  lambda-operator invoke orders --alias live --data '{\"id\": 7}'"
)]
pub struct Args {
    #[command(flatten)]
    object: ObjectArgs,
    /// The alias to invoke [default: $LATEST, which has the newest code even if that is rejected]
    #[arg(short, long, value_name = "NAME", value_parser = qualifier)]
    alias: Option<String>,
    /// The version to invoke
    #[arg(long, value_name = "NUMBER", value_parser = qualifier, conflicts_with = "alias")]
    version: Option<String>,
    /// The event: JSON, @FILE, or - for standard input
    #[arg(short, long, default_value = "{}", value_name = "JSON", allow_hyphen_values = true)]
    data: String,
    /// Also print the last 4 KB of its log, on standard error
    #[arg(long)]
    logs: bool,
    /// Have Lambda queue the event, and do not wait for a reply
    #[arg(long = "async", conflicts_with = "logs")]
    is_async: bool,
    /// The tenant, for a function with tenancyConfig
    #[arg(long, value_name = "ID")]
    tenant_id: Option<String>,
}

pub async fn run(args: &Args) -> anyhow::Result<Exit> {
    let payload = event(&args.data).context("--data")?;
    let snapshot = args.object.function().await?.get().await?;
    let location = snapshot.location()?;
    let session = connect(Some(&location.region), 100).await?.session(None, None).await;
    // By its ARN, so that credentials of another account cannot reach one of the same name there.
    let arn = location.function_arn(args.alias.as_deref().or(args.version.as_deref()));
    let invocation = Invocation {
        arn: &arn,
        payload,
        is_async: args.is_async,
        with_log: args.logs,
        tenant_id: args.tenant_id.as_deref(),
    };
    let line = spinner(None);
    line.set_message(printable(&format!("invoking {arn}")));
    let answer = session.invoke_once(invocation).await.map_err(anyhow::Error::msg)?;
    drop(line);
    match args.object.output {
        Format::Json => print_json(&as_json(&answer))?,
        Format::Text => print_text(&answer)?,
    }
    Ok(if answer.function_error.is_some() { Exit::No } else { Exit::Yes })
}

fn event(data: &str) -> anyhow::Result<String> {
    let read = |input: &mut dyn Read| {
        let mut bytes = Vec::new();
        // In UTF-32 it is four times as long as it is sent.
        input.take(4 * MAX_EVENT_BYTES as u64 + 8).read_to_end(&mut bytes)?;
        rlsp_yaml_parser::encoding::decode(&bytes).ok().context("it is not text: save it as UTF-8")
    };
    let text = match data.strip_prefix('@') {
        _ if data == "-" || data == "@-" => read(&mut std::io::stdin())?,
        Some(file) => read(&mut std::fs::File::open(file).with_context(|| file.to_owned())?)?,
        None => data.into(),
    };
    ensure!(
        text.len() <= MAX_EVENT_BYTES,
        "it has over {} MiB, which Lambda refuses: put it into S3, and send its key",
        MAX_EVENT_BYTES / MIB
    );
    serde_json::from_str::<IgnoredAny>(&text).map_err(|error| {
        anyhow!("it is not JSON ({error}): write it like '{{\"id\": 7}}', or a file as @event.json")
    })?;
    Ok(text)
}

/// A pipe or a file gets the very bytes of the reply.
fn print_text(answer: &Answer) -> anyhow::Result<()> {
    for line in answer.log.iter().flat_map(|log| log.lines()) {
        printable_lines(line).for_each(|line| tell(line.replace('\t', "  ")));
    }
    let request =
        answer.request_id.as_ref().map(|id| format!(" (request {id})")).unwrap_or_default();
    match (&answer.executed_version, &answer.function_error) {
        (Some(version), Some(_)) => tell(format!("version {version} has failed{request}")),
        (Some(version), None) => tell(format!("version {version} has answered{request}")),
        (None, _) => tell(format!("Lambda has taken the event{request}")),
    }
    if std::io::stdout().is_terminal() {
        let text = String::from_utf8_lossy(&answer.payload);
        let lines = printable_lines(&text).map(|line| line + "\n");
        print_while_read(lines.collect::<String>().as_bytes())?;
    } else {
        print_while_read(&answer.payload)?;
    }
    Ok(())
}

fn as_json(answer: &Answer) -> Value {
    let as_text = |_| String::from_utf8_lossy(&answer.payload).into();
    let payload: Value = serde_json::from_slice(&answer.payload).unwrap_or_else(as_text);
    json!({
        "requestId": answer.request_id,
        "executedVersion": answer.executed_version,
        "functionError": answer.function_error,
        "payload": Some(payload).filter(|_| !answer.payload.is_empty()),
        "log": answer.log,
    })
}
