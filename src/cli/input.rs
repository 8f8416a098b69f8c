//! The `-f` flag of the commands that read manifests.

use std::path::PathBuf;

use anyhow::ensure;

use super::output::tell;
use crate::manifest::{self, Admission, Diagnostic, Document, Files};

/// As with kubectl, no input is an error: an earlier command in a pipe may have failed.
const NO_OBJECTS: &str = "holds no objects: check the files, or the command that feeds it";

#[derive(clap::Args)]
pub struct ManifestPaths {
    /// Files, folders, or - for standard input
    #[arg(short = 'f', long = "filename", required = true, num_args = 1.., value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl ManifestPaths {
    /// Reads the manifests, and checks nothing but that they can be read.
    pub fn read(&self) -> anyhow::Result<Vec<Document>> {
        read(&self.paths, "the input")
    }

    /// Reads and checks the manifests. `namespace` is for objects that name none.
    pub async fn load(
        &self,
        namespace: String,
        client: Option<kube::Client>,
        may_be_empty: bool,
    ) -> anyhow::Result<(Files, Vec<Diagnostic>)> {
        let (mut documents, mut diagnostics) = manifest::read(&self.paths);
        ensure!(
            may_be_empty || !documents.is_empty() || !diagnostics.is_empty(),
            "the input {NO_OBJECTS}"
        );
        documents.iter_mut().for_each(Document::assume_packaged);
        let files = Files::new(documents, namespace, client);
        diagnostics.extend(manifest::check(&files, &Admission::new()?).await);
        Ok((files, diagnostics))
    }
}

/// `what` is the subject of a message about these paths.
pub fn read(paths: &[PathBuf], what: &str) -> anyhow::Result<Vec<Document>> {
    let (documents, unreadable) = manifest::read(paths);
    unreadable.iter().for_each(tell);
    ensure!(unreadable.is_empty(), "{what} cannot be read: correct it, or name other paths");
    ensure!(!documents.is_empty(), "{what} {NO_OBJECTS}");
    Ok(documents)
}
