//! The command line: one file a command.

mod completions;
mod crds;
mod diff;
mod digest;
mod import;
mod input;
mod logging;
mod pace;
mod run;
mod validate;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use clap::{Parser, Subcommand};

use crate::aws::{Aws, Options};

/// Keeps AWS Lambda functions equal to LambdaFunction objects.
#[derive(Parser)]
#[command(name = "lambda-operator", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(Box<run::Args>),
    Crds(crds::Args),
    Validate(validate::Args),
    Diff(diff::Args),
    Import(import::Args),
    Digest(digest::Args),
    Completions(completions::Args),
}

/// Runs the command that the process's arguments name.
#[must_use]
pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    // As with kubectl, 1 from diff means only that something differs.
    let failure =
        if matches!(command, Command::Diff(_)) { ExitCode::from(2) } else { ExitCode::FAILURE };
    let result = tokio::runtime::Runtime::new().map_err(Into::into).and_then(|runtime| {
        let result = runtime.block_on(dispatch(command));
        runtime.shutdown_background();
        result
    });
    result.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        failure
    })
}

async fn dispatch(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Validate(args) => return validate::run(&args).await,
        Command::Diff(args) => return diff::run(&args).await,
        Command::Import(args) => return import::run(&args).await,
        Command::Run(args) => run::run(*args).await?,
        Command::Crds(_) => crds::run()?,
        Command::Digest(args) => digest::run(&args).await?,
        Command::Completions(args) => completions::run(&args)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// A reader that has stopped reading, such as `head`, is no error.
fn print(text: &str) -> anyhow::Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// AWS, with the user's own credentials.
async fn aws(region: Option<&str>, quota_percent: u32) -> anyhow::Result<Aws> {
    let options = Options {
        call_deadline: Duration::from_mins(1),
        region: region.map(Into::into),
        quota_percent,
    };
    Aws::connect(options, Arc::default()).await.map_err(anyhow::Error::msg)
}
