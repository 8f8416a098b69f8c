//! `lambda-operator validate`

use std::fmt::Write;
use std::process::ExitCode;

use super::input::Input;

/// Checks manifests, with no cluster and no AWS.
///
/// It applies the CRDs' schema and rules and the operator's own checks, and reports every fault.
/// Objects of other kinds are passed over.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  kustomize build overlays/production | lambda-operator validate -f -"
)]
pub struct Args {
    #[command(flatten)]
    input: Input,
}

pub async fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let (files, faults) = args.input.load("default".into(), None).await?;
    let mut report = String::new();
    for fault in &faults {
        writeln!(report, "{fault}")?;
    }
    let checked = files.documents.iter().filter(|document| document.is_ours()).count();
    let others = files.documents.len() - checked;
    writeln!(
        report,
        "objects checked: {checked}; of other kinds: {others}; faults: {}",
        faults.len()
    )?;
    super::print(&report)?;
    Ok(if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
