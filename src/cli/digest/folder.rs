//! The files of a folder, held to the limits of `code.sourceRef` before any of them is read.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, bail, ensure};

use crate::limits::{ARCHIVE_ENTRIES, FOLDER_BYTES, FOLDER_FILES, UPLOAD_BYTES};
use crate::resolve::zip::{File, Files, entry_size};

const CURE: &str = "which code.sourceRef refuses: leave files out, or zip it and deploy from S3";

pub struct Listing {
    /// The name and the mode of each file, without its bytes.
    pub files: Files,
    /// The names of the links, which Flux never puts into an artifact.
    pub links: Vec<String>,
}

pub fn list(folder: &Path) -> anyhow::Result<Listing> {
    let mut files = Files::new();
    let mut links = Vec::new();
    let mut size = Size::default();
    let mut pending = vec![folder.to_owned()];
    while let Some(next) = pending.pop() {
        let unreadable = || format!("{} cannot be read", next.display());
        for entry in std::fs::read_dir(&next).with_context(unreadable)? {
            let entry = entry?;
            let path = entry.path();
            let metadata = entry.metadata()?;
            let name = path
                .strip_prefix(folder)?
                .to_str()
                .with_context(|| format!("{} is not named in UTF-8", path.display()))?;
            if metadata.is_file() {
                size.add_file(name, usize::try_from(metadata.len()).unwrap_or(usize::MAX))?;
                let executable = metadata.permissions().mode() & 0o111 != 0;
                files.insert(name.to_owned(), File { bytes: Vec::new(), executable });
            } else if metadata.is_symlink() {
                links.push(name.to_owned());
            } else if !metadata.is_dir() {
                bail!("{name} is a pipe or a device: put a plain file there");
            } else if name != ".git" {
                pending.push(path);
            }
            size.entries += 1;
            ensure!(
                size.entries <= ARCHIVE_ENTRIES,
                "it has over {ARCHIVE_ENTRIES} entries, {CURE}"
            );
        }
    }
    links.sort();
    Ok(Listing { files, links })
}

/// What has been found so far.
#[derive(Default)]
struct Size {
    entries: usize,
    files: usize,
    bytes: usize,
    zip_bytes: usize,
}

impl Size {
    fn add_file(&mut self, name: &str, bytes: usize) -> anyhow::Result<()> {
        self.files += 1;
        ensure!(self.files <= FOLDER_FILES, "it has over {FOLDER_FILES} files, {CURE}");
        self.bytes = self.bytes.saturating_add(bytes);
        ensure!(self.bytes <= FOLDER_BYTES, "it has over {} MiB, {CURE}", FOLDER_BYTES >> 20);
        self.zip_bytes += entry_size(name, bytes);
        let limit = UPLOAD_BYTES >> 20;
        ensure!(self.zip_bytes < UPLOAD_BYTES, "it has over {limit} MiB with its names, {CURE}");
        Ok(())
    }
}
