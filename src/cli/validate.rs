//! `lambda-operator validate`

use std::fmt::Write;
use std::process::ExitCode;

use super::input::ManifestPaths;
use super::output::print;
use crate::model::text::printable;

/// Checks manifests, with no cluster and no AWS.
///
/// It applies the CRDs' schema and rules and the operator's own checks, and reports every fault.
/// It also warns of likely mistakes that nothing refuses, such as a misspelt runtime. Objects of
/// other kinds are passed over.
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  kustomize build overlays/production | lambda-operator validate -f -"
)]
pub struct Args {
    #[command(flatten)]
    input: ManifestPaths,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
}

pub async fn run(args: &Args) -> anyhow::Result<ExitCode> {
    let (files, diagnostics) = args.input.load("default".into(), None, false).await?;
    let mut report = String::new();
    for diagnostic in &diagnostics {
        writeln!(report, "{}", printable(&diagnostic.to_string()))?;
    }
    let checked = files.documents.iter().filter(|document| document.is_ours()).count();
    let others = files.documents.len() - checked;
    let faults = diagnostics.iter().filter(|diagnostic| diagnostic.is_fault()).count();
    let warnings = diagnostics.len() - faults;
    write!(report, "objects checked: {checked}; of other kinds: {others}; faults: {faults}")?;
    if warnings > 0 {
        write!(report, "; warnings: {warnings}")?;
    }
    print(&(report + "\n"))?;
    let fails = faults > 0 || (args.strict && warnings > 0);
    Ok(if fails { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
