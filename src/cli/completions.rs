//! `lambda-operator completions`, and the answers to kubectl's own completion.

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args as _, FromArgMatches};
use clap_complete::ArgValueCandidates;

use super::object::{NamespaceFlags, list};
use super::output::print;
use super::plugin::cluster_flags;
use crate::model::text::printable;

/// Someone is waiting at a prompt.
const DEADLINE: Duration = Duration::from_secs(3);

/// Prints a completion script for a shell.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(lambda-operator completions bash)\n\nFor `kubectl \
                        lambda`, link this program into your PATH as kubectl_complete-lambda.")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: &Args, mut cli: clap::Command, program: &str) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, program, &mut script);
    print(&String::from_utf8_lossy(&script))
}

/// Prints what the last of `words` may become, as kubectl expects of a plugin: a line for each
/// word, and then `:4` unless the shell may offer files.
pub async fn for_kubectl(mut cli: clap::Command, words: Vec<OsString>) -> anyhow::Result<ExitCode> {
    let wants_a_flag = words.last().is_some_and(|last| last.as_encoded_bytes().starts_with(b"-"));
    let names = function_names(&cli, &words).await;
    let takes_a_name = names.is_some();
    let names = names.unwrap_or_default();
    cli = cli.mut_subcommands(|command| {
        command.mut_args(|argument| {
            if !is_the_name(&argument) {
                return argument;
            }
            let names = names.clone();
            argument.add(ArgValueCandidates::new(move || names.iter().map(Into::into).collect()))
        })
    });
    let index = words.len();
    let line = [vec!["kubectl".into()], words].concat();
    let mut text = String::new();
    for candidate in
        clap_complete::engine::complete(&mut cli, line, index, None).unwrap_or_default()
    {
        let word = candidate.get_value().to_string_lossy();
        if word.starts_with('-') == wants_a_flag {
            let help = candidate.get_help().map(ToString::to_string).unwrap_or_default();
            text.extend([&printable(&word), "\t", help.lines().next().unwrap_or_default(), "\n"]);
        }
    }
    print(&if text.is_empty() && !takes_a_name { ":0\n".into() } else { text + ":4\n" })?;
    Ok(ExitCode::SUCCESS)
}

fn is_the_name(argument: &clap::Arg) -> bool {
    argument.get_id() == "object"
}

/// Returns the functions of the namespace that the words name, if their command takes one.
async fn function_names(cli: &clap::Command, words: &[OsString]) -> Option<Vec<String>> {
    let (_, typed) = words.split_last()?;
    cli.find_subcommand(typed.first()?)?.get_arguments().find(|it| is_the_name(it))?;
    let flags = cluster_flags(typed);
    let parser = NamespaceFlags::augment_args(clap::Command::new("flags").no_binary_name(true));
    let read = async {
        let flags = NamespaceFlags::from_arg_matches(&parser.try_get_matches_from(flags)?)?;
        let (client, namespace) = flags.connect().await?;
        list(&client, &namespace, None).await
    };
    let views = tokio::time::timeout(DEADLINE, read).await.ok().and_then(Result::ok);
    Some(views.into_iter().flatten().map(|view| view.name).collect())
}
