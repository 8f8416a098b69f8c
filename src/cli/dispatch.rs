//! The entry point: parses the arguments, runs one command, and gives the exit status.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use super::output::tell;
use super::plugin::{COMPLETER, PLUGIN, command_first, is_called};
use super::{
    completions, crds, diff, digest, doctor, history, import, invoke, logs, package, policy,
    reconcile, request, run, status, terminal, validate,
};
use crate::model::text::printable;

const PROGRAM: &str = "lambda-operator";

/// Keeps AWS Lambda functions equal to LambdaFunction objects.
#[derive(Parser)]
#[command(name = PROGRAM, version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Package(package::Args),
    Validate(validate::Args),
    Diff(diff::Args),
    #[command(flatten)]
    AboutAnObject(ObjectCommand),
    Import(import::Args),
    Digest(digest::Args),
    Run(Box<run::Args>),
    Crds(crds::Args),
    Policy(Box<policy::Args>),
    Doctor(doctor::Args),
    Completions(completions::Args),
}

#[derive(Subcommand)]
enum ObjectCommand {
    Status(status::Args),
    History(history::Args),
    Logs(logs::Args),
    Invoke(invoke::Args),
    /// Ends the present step of a rollout.
    Promote(request::PromoteArgs),
    /// Takes all traffic from a canary, and rejects its version.
    Abort(request::Args),
    /// Starts the rollout of a rejected version again.
    Retry(request::Args),
    /// Puts each alias that follows one release back, and keeps it there through a sync.
    #[command(alias = "undo")]
    Rollback(request::RollbackArgs),
    /// Has the operator check an object now.
    Reconcile(reconcile::Args),
    /// Stops all of the operator's work on an object.
    Suspend(reconcile::Args),
    /// Lets the operator work on a suspended object again.
    Resume(reconcile::Args),
}

/// Runs the command that the process's arguments name.
#[must_use]
pub fn main() -> ExitCode {
    let arguments = command_first(std::env::args_os().skip(1).collect());
    if is_called(COMPLETER) {
        return block_on(completions::for_kubectl(Cli::command(), arguments), ExitCode::FAILURE);
    }
    let command = parse(arguments).command;
    terminal::choose_colours();
    // As with `kubectl diff`, 1 from these is an answer, and not a failure to get one.
    let answers_with_one = matches!(command, Command::Diff(_) | Command::AboutAnObject(_));
    block_on(dispatch(command), ExitCode::from(if answers_with_one { 2 } else { 1 }))
}

fn block_on(work: impl Future<Output = anyhow::Result<ExitCode>>, failure: ExitCode) -> ExitCode {
    let result = tokio::runtime::Runtime::new().map_err(Into::into).and_then(|runtime| {
        let result = runtime.block_on(work);
        runtime.shutdown_background();
        result
    });
    result.unwrap_or_else(|error| {
        tell(format!("error: {error:#}"));
        failure
    })
}

/// Returns the parser, whose help calls the program what the user has typed.
fn cli() -> clap::Command {
    let cli = Cli::command().no_binary_name(true);
    if !is_called(PLUGIN) {
        return cli.bin_name(PROGRAM);
    }
    cli.bin_name("kubectl lambda").mut_subcommands(|command| {
        let examples = command.get_after_help().map(ToString::to_string).unwrap_or_default();
        let own = format!("{PROGRAM} {}", command.get_name());
        let typed = format!("kubectl lambda {}", command.get_name());
        command.after_help(examples.replace(&own, &typed))
    })
}

/// A usage error repeats the argument that it is about, so it is made from arguments whose control
/// characters are spelled out.
fn parse(arguments: Vec<OsString>) -> Cli {
    let shown: Vec<_> = arguments.iter().map(|it| printable(&it.to_string_lossy())).collect();
    let parsed = cli().try_get_matches_from(arguments).and_then(|it| Cli::from_arg_matches(&it));
    parsed.unwrap_or_else(|error| cli().try_get_matches_from(shown).err().unwrap_or(error).exit())
}

async fn dispatch(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Package(args) => return package::run(&args).await,
        Command::Validate(args) => return validate::run(&args).await,
        Command::Diff(args) => return diff::run(&args).await,
        Command::AboutAnObject(command) => return about_an_object(&command).await,
        Command::Import(args) => return import::run(&args).await,
        Command::Doctor(args) => return doctor::run(&args).await,
        Command::Policy(args) => policy::run(&args)?,
        Command::Run(args) => run::run(*args).await?,
        Command::Crds(_) => crds::run()?,
        Command::Digest(args) => digest::run(&args).await?,
        Command::Completions(args) => {
            completions::run(
                &args,
                Cli::command(),
                if is_called(PLUGIN) { PLUGIN } else { PROGRAM },
            )?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

async fn about_an_object(command: &ObjectCommand) -> anyhow::Result<ExitCode> {
    let exit = match command {
        ObjectCommand::Status(args) => status::run(args).await,
        ObjectCommand::History(args) => history::run(args).await,
        ObjectCommand::Logs(args) => logs::run(args).await,
        ObjectCommand::Invoke(args) => invoke::run(args).await,
        ObjectCommand::Promote(args) => request::promote(args).await,
        ObjectCommand::Abort(args) => request::abort(args).await,
        ObjectCommand::Retry(args) => request::retry(args).await,
        ObjectCommand::Rollback(args) => request::rollback(args).await,
        ObjectCommand::Reconcile(args) => reconcile::reconcile(args).await,
        ObjectCommand::Suspend(args) => reconcile::suspend(args).await,
        ObjectCommand::Resume(args) => reconcile::resume(args).await,
    };
    exit.map(Into::into)
}
