//! The manifests with their new `code`: printed, or written back to their files.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::bucket::key;
use super::job::name;
use super::report::Packages;
use crate::cli::output::{print, print_json, tell, to_yaml};
use crate::manifest::{Document, edit};
use crate::model::problem::listing;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Yaml,
    Json,
}

/// What to merge into each packaged object, by its position in the input.
type Fields = BTreeMap<usize, Value>;

pub fn fields(packages: &Packages, bucket: &str, prefix: &str) -> Fields {
    let each = packages.iter().map(|(position, package)| {
        let s3 = json!({"bucket": bucket, "key": key(prefix, package.digest)});
        (*position, json!({"spec": {"code": {"s3": s3, "sha256": package.digest.hex()}}}))
    });
    each.collect()
}

/// Prints all that `kubectl apply` would take. The output often ends up in a log, so Secrets are
/// in it only on request.
pub fn print_all(
    documents: &[Document],
    fields: &Fields,
    format: Format,
    with_secrets: bool,
) -> anyhow::Result<()> {
    let mut objects = Vec::new();
    let mut secrets = Vec::new();
    for (position, document) in documents.iter().enumerate() {
        if document.kind() == "Secret" && !with_secrets {
            secrets.push(name(document));
        } else if let Some(fields) = fields.get(&position) {
            objects.push(document.merged_with(fields));
        } else if !document.kind().is_empty() && !document.is_for_kustomize() {
            objects.push(document.as_written());
        }
    }
    if !secrets.is_empty() {
        tell(format!(
            "warning: Secrets are not printed, so {} is left out: apply it apart, or pass \
             --with-secrets",
            listing(&secrets)
        ));
    }
    match format {
        Format::Json => print_json(&json!({"apiVersion": "v1", "kind": "List", "items": objects})),
        Format::Yaml => {
            let texts: anyhow::Result<Vec<_>> = objects.iter().map(to_yaml).collect();
            print(&texts?.join("---\n"))
        }
    }
}

/// Every file is written beside its original before any takes its place.
pub fn write(documents: &[Document], fields: &Fields) -> anyhow::Result<()> {
    let edits: Vec<_> = documents.iter().zip(0..).map(|(it, at)| (it, fields.get(&at))).collect();
    let mut drafts = Vec::new();
    for edits in edits.chunk_by(|(one, _), (next, _)| one.is_beside(next)) {
        if let Some((document, _)) = edits.iter().find(|(_, fields)| fields.is_some()) {
            let file = document.file();
            let draft =
                draft(Path::new(file), edits).map_err(|error| anyhow!("{file} {error:#}"))?;
            drafts.extend(draft.map(|draft| (file, draft)));
        }
    }
    for (file, (draft, target)) in drafts {
        draft.persist(target).with_context(|| format!("{file} cannot be replaced"))?;
        tell(format!("wrote {file}"));
    }
    Ok(())
}

/// Returns the edited file and the path that it is to have, unless nothing changes. A link to the
/// file stays a link.
fn draft(
    file: &Path,
    edits: &[(&Document, Option<&Value>)],
) -> anyhow::Result<Option<(NamedTempFile, PathBuf)>> {
    let target = file.canonicalize().ok().filter(|target| target.is_file());
    let target = target.context("is no plain file, so --write cannot edit it")?;
    let bytes = fs::read(&target).context("cannot be read")?;
    let edited = edit(&bytes, edits)?;
    if edited == bytes {
        return Ok(None);
    }
    let write = || {
        let mut draft = NamedTempFile::new_in(target.with_file_name(""))?;
        draft.write_all(&edited)?;
        draft.as_file().set_permissions(target.metadata()?.permissions())?;
        draft.as_file().sync_all().map(|()| draft)
    };
    Ok(Some((write().context("cannot be written")?, target)))
}
