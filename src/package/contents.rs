//! The files of a zip that is yet to be written. Only their names and places are in memory.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use sha2::{Digest as _, Sha256};

use crate::limits::MIB;
use crate::model::digest::Digest;

/// Lambda takes only less than this, for a function together with its layers.
pub const UNZIPPED_BYTES: u64 = 250 * MIB as u64;
pub const MAX_FILES: usize = 200_000;
const LARGEST_PARTS: usize = 5;

/// Folders that only hold packages, and so say nothing of what is large.
const HOLDERS: [&str; 3] = ["python/", "nodejs/", "node_modules/"];

pub struct File {
    pub path: Box<Path>,
    pub bytes: u64,
    pub is_executable: bool,
}

/// Files by their name in the zip.
pub type Contents = BTreeMap<Box<str>, File>;

/// Adds `more` under `prefix`. A name that both have must stand for the same bytes, and `cure` says
/// what to do if it does not.
pub fn merge(all: &mut Contents, prefix: &str, more: Contents, cure: &str) -> anyhow::Result<()> {
    for (name, file) in more {
        let name = format!("{prefix}{name}");
        let folder = format!("{name}/");
        let next = all.range(Box::from(folder.as_str())..).next();
        let mut parents = name.match_indices('/').filter_map(|(at, _)| name.get(..at));
        let differs = match all.get(name.as_str()) {
            Some(other) => digest_of(&other.path)? != digest_of(&file.path)?,
            None => {
                next.is_some_and(|(other, _)| other.starts_with(&folder))
                    || parents.any(|parent| all.contains_key(parent))
            }
        };
        ensure!(!differs, "two different files would be {name}: {cure}");
        all.insert(name.into(), file);
    }
    Ok(())
}

/// Returns the size of these files together, unless Lambda would refuse it.
pub fn check_size<'a>(files: impl Iterator<Item = (&'a str, u64)>) -> anyhow::Result<u64> {
    let mut parts = BTreeMap::<_, u64>::new();
    let mut count = 0;
    for (name, bytes) in files {
        let part = parts.entry(part_of(name)).or_default();
        *part = part.saturating_add(bytes);
        count += 1;
    }
    ensure!(count > 0, "it has no files that go into a zip: add some, or see .lambdaignore");
    ensure!(count <= MAX_FILES, "it has over {MAX_FILES} files: list some in .lambdaignore");
    let total = parts.values().copied().fold(0, u64::saturating_add);
    if total < UNZIPPED_BYTES {
        return Ok(total);
    }
    let mut parts: Vec<_> = parts.into_iter().collect();
    parts.sort_by_key(|(_, bytes)| Reverse(*bytes));
    let largest = parts.iter().take(LARGEST_PARTS);
    let largest: Vec<_> =
        largest.map(|(part, bytes)| format!("{part} ({})", size(*bytes))).collect();
    bail!(
        "it has {} unzipped, and Lambda takes less than {}. The largest parts are {}: list files \
         in .lambdaignore, drop a dependency, or deploy an image",
        size(total),
        size(UNZIPPED_BYTES),
        largest.join(", ")
    )
}

/// Returns the file or folder at the top that a name is in, or else the package.
fn part_of(name: &str) -> &str {
    let rest = HOLDERS.iter().fold(name, |rest, holder| rest.strip_prefix(holder).unwrap_or(rest));
    let end = rest.find('/').map_or(name.len(), |slash| name.len() - rest.len() + slash + 1);
    name.get(..end).unwrap_or(name)
}

pub fn size(bytes: u64) -> String {
    indicatif::BinaryBytes(bytes).to_string()
}

pub fn digest_of(path: &Path) -> anyhow::Result<Digest> {
    let hash = || -> io::Result<Digest> {
        let mut file = fs::File::open(path)?;
        let mut hasher = Sha256::new();
        let mut chunk = vec![0; 1 << 16];
        loop {
            match file.read(&mut chunk)? {
                0 => return Ok(hasher.into()),
                count => hasher.update(chunk.get(..count).unwrap_or_default()),
            }
        }
    };
    hash().with_context(|| format!("{} cannot be read", path.display()))
}

/// Reads a file such as a lock file, in any encoding that an editor or a shell may have given it.
pub fn read_text(path: &Path) -> anyhow::Result<String> {
    const MAX_BYTES: u64 = 32 * MIB as u64;
    let read = || {
        let metadata = fs::metadata(path)?;
        ensure!(metadata.is_file(), "it is no plain file");
        ensure!(metadata.len() <= MAX_BYTES, "it has over {}", size(MAX_BYTES));
        let text = rlsp_yaml_parser::encoding::decode(&fs::read(path)?);
        text.ok().context("it is not UTF-8 or UTF-16: save it as UTF-8")
    };
    read().with_context(|| format!("{} cannot be read", path.display()))
}
