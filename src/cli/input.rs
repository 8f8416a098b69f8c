//! `-f`, which `validate` and `diff` share.

use std::path::PathBuf;

use crate::manifest::{self, Checker, Fault, Files};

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
