//! The entry point: parses the arguments, runs one command, and gives the exit status.

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use super::output::tell;
use super::{completions, crds, diff, digest, doctor, import, policy, run, validate};
use crate::model::text::printable;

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
    Policy(Box<policy::Args>),
    Doctor(doctor::Args),
    Validate(validate::Args),
    Diff(diff::Args),
    Import(import::Args),
    Digest(digest::Args),
    Completions(completions::Args),
}

/// Runs the command that the process's arguments name.
#[must_use]
pub fn main() -> ExitCode {
    let command = parse_arguments().command;
    // As with kubectl, 1 from diff means only that something differs.
    let failure =
        if matches!(command, Command::Diff(_)) { ExitCode::from(2) } else { ExitCode::FAILURE };
    let result = tokio::runtime::Runtime::new().map_err(Into::into).and_then(|runtime| {
        let result = runtime.block_on(dispatch(command));
        runtime.shutdown_background();
        result
    });
    result.unwrap_or_else(|error| {
        tell(format!("error: {error:#}"));
        failure
    })
}

/// A usage error repeats the argument that it is about, so it is made from arguments whose control
/// characters are spelled out.
fn parse_arguments() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        let shown = std::env::args_os().map(|argument| printable(&argument.to_string_lossy()));
        Cli::try_parse_from(shown).err().unwrap_or(error).exit()
    })
}

async fn dispatch(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Validate(args) => return validate::run(&args).await,
        Command::Diff(args) => return diff::run(&args).await,
        Command::Import(args) => return import::run(&args).await,
        Command::Doctor(args) => return doctor::run(&args).await,
        Command::Policy(args) => policy::run(&args)?,
        Command::Run(args) => run::run(*args).await?,
        Command::Crds(_) => crds::run()?,
        Command::Digest(args) => digest::run(&args).await?,
        Command::Completions(args) => completions::run(&args, Cli::command())?,
    }
    Ok(ExitCode::SUCCESS)
}
