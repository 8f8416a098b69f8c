//! Writing a zip, and listing one that the user has made.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, ensure};
use parking_lot::Mutex;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipArchive, ZipWriter};

use super::checks::Listing;
use super::contents::{Contents, check_size, size};
use crate::limits::S3_OBJECT_BYTES;

/// The bytes are stored data: if they changed, every function would be deployed again. They are
/// those of the compressor in `Cargo.lock`, at this level, and a test pins them.
const LEVEL: i64 = 6;

pub fn write(contents: &Contents, path: &Path) -> anyhow::Result<()> {
    let mut writer = ZipWriter::new(BufWriter::new(fs::File::create(path)?));
    for (name, file) in contents {
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Deflated)
            .compression_level(Some(LEVEL))
            .last_modified_time(DateTime::default())
            .system(System::Unix)
            .unix_permissions(if file.is_executable { 0o755 } else { 0o644 });
        writer.start_file(name, options)?;
        let copied = fs::File::open(&file.path)
            .and_then(|content| io::copy(&mut content.take(file.bytes + 1), &mut writer))
            .with_context(|| format!("{name} cannot be put into {}", path.display()))?;
        ensure!(copied == file.bytes, "{name} changed while it was read: run the command again");
    }
    Ok(writer.finish()?.flush()?)
}

/// A zip that is deployed as it is.
pub struct Existing {
    archive: Mutex<ZipArchive<BufReader<fs::File>>>,
    /// The size of each file.
    sizes: BTreeMap<Box<str>, u64>,
    pub unzipped: u64,
}

impl Existing {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let metadata = fs::metadata(path)?;
        let cure = "name a folder, a zip or a jar";
        ensure!(metadata.is_file(), "it is a pipe or a device: {cure}");
        let archive = ZipArchive::new(BufReader::new(fs::File::open(path)?));
        let mut archive = archive.ok().with_context(|| format!("it is no whole zip: {cure}"))?;
        let mut sizes = BTreeMap::<Box<str>, _>::new();
        for index in 0..archive.len() {
            let file = archive.by_index_raw(index)?;
            if !file.is_dir() {
                sizes.insert(file.name()?.trim_start_matches("./").into(), file.size());
            }
        }
        let unzipped = check_size(sizes.iter().map(|(name, bytes)| (&**name, *bytes)))?;
        let limit = S3_OBJECT_BYTES as u64;
        ensure!(metadata.len() <= limit, "it has over {}: zip it again", size(limit));
        Ok(Self { archive: Mutex::new(archive), sizes, unzipped })
    }
}

impl Listing for Existing {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.sizes.keys().map(AsRef::as_ref)
    }

    fn start_of(&self, name: &str, bytes: u64) -> Option<Vec<u8>> {
        let mut start = Vec::new();
        self.archive.lock().by_name(name).ok()?.take(bytes).read_to_end(&mut start).ok()?;
        Some(start)
    }
}

impl Listing for Contents {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.keys().map(AsRef::as_ref)
    }

    fn start_of(&self, name: &str, bytes: u64) -> Option<Vec<u8>> {
        let mut start = Vec::new();
        fs::File::open(&self.get(name)?.path).ok()?.take(bytes).read_to_end(&mut start).ok()?;
        Some(start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::package::contents::digest_of;
    use crate::package::folder;

    /// If this fails after an update of a crate, keep the old bytes: do not edit the digest.
    #[test]
    fn the_bytes_are_the_same_in_every_release() {
        let [source, target] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let lines: Vec<_> = (0..40_000_u64).map(|n| format!("{n} {}", n * n % 9973)).collect();
        fs::write(source.path().join("squares.txt"), lines.join("\n")).unwrap();
        fs::write(source.path().join("größe.py"), "").unwrap();
        let zip = target.path().join("zip");

        write(&folder::of_installed(source.path()).unwrap(), &zip).unwrap();

        assert_eq!(
            digest_of(&zip).unwrap().hex(),
            "d77358122617dee5f0298b3140bd2cdb1a83a1c77221a6793848357ad5d63f2b"
        );
    }
}
