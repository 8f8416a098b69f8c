//! `lambda-operator completions`

use clap::CommandFactory;

/// Prints a completion script for a shell.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(lambda-operator completions bash)")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), "lambda-operator", &mut script);
    super::print(&String::from_utf8_lossy(&script))
}
