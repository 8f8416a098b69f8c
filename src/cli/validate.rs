//! `lambda-operator validate`

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::manifest::{self, Checker, Fault, Files};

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

#[derive(clap::Args)]
pub struct Input {
    /// Files, folders, or - for standard input
    #[arg(short = 'f', long = "filename", required = true, num_args = 1.., value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl Input {
    pub async fn load(
        &self,
        namespace: String,
        client: Option<kube::Client>,
    ) -> anyhow::Result<(Files, Vec<Fault>)> {
        let (documents, mut faults) = manifest::read(&self.paths);
        // As with kubectl: a command before this one in a pipe may have failed.
        anyhow::ensure!(
            !documents.is_empty() || !faults.is_empty(),
            "the input holds no objects: check the files, or the command that feeds it"
        );
        let files = Files::new(documents, namespace, client);
        faults.extend(Checker::new()?.all(&files).await);
        Ok((files, faults))
    }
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
