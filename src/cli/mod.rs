//! The command line: one file a command.

mod crds;
mod logging;
mod run;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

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
}

/// Runs the command that the process's arguments name.
#[must_use]
pub fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Run(args) => run::run(*args),
        Command::Crds(_) => crds::run(),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
