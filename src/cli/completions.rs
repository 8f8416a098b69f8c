//! `lambda-operator completions`

use super::output::print;

/// Prints a completion script for a shell.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(lambda-operator completions bash)")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: &Args, mut cli: clap::Command) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "lambda-operator", &mut script);
    print(&String::from_utf8_lossy(&script))
}
