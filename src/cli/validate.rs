//! `lambda-operator validate`

use std::fmt::Write;
use std::process::ExitCode;

use super::input::ManifestPaths;
use super::output::print;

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
    input: ManifestPaths,
}

pub async fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let (files, diagnostics) = args.input.load("default".into(), None).await?;
    let mut report = String::new();
    for diagnostic in &diagnostics {
        writeln!(report, "{diagnostic}")?;
    }
    let checked = files.documents.iter().filter(|document| document.is_ours()).count();
    let others = files.documents.len() - checked;
    writeln!(
        report,
        "objects checked: {checked}; of other kinds: {others}; faults: {}",
        diagnostics.len()
    )?;
    print(&report)?;
    Ok(if diagnostics.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
