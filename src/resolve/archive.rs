//! From an *archive*, the tar.gz or zip that Flux serves, to the zip that Lambda takes.
//!
//! It takes bounded time and memory, and writes nothing to disk.

use std::cell::Cell;
use std::io::{self, Read};

use flate2::read::MultiGzDecoder;
use tar::{Archive, EntryType};

use super::zip::{self, File, Files, ZipBuildError};

const MIB: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub struct Limits {
    /// The size of the whole archive, whose other folders are read and dropped.
    unpacked_bytes: u64,
    entries: usize,
    /// The size of the wanted folder. Its zip is not compressed, and must stay under Lambda's 50
    /// MiB for an upload.
    kept_bytes: u64,
    kept_files: usize,
}

pub const LIMITS: Limits = Limits {
    unpacked_bytes: 500 * MIB,
    entries: 100_000,
    kept_bytes: 45 * MIB,
    kept_files: 20_000,
};

/// Bounds long names and extended headers, which the tar reader keeps in memory.
const MAX_HEADER_BYTES: u64 = 64 << 10;

/// Why an archive gives no zip. The message completes a sentence whose subject is the artifact.
#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    #[error(
        "has nothing at {0:?}: correct the path, or look whether Flux ignores it, as it does \
         *.zip unless spec.ignore is set"
    )]
    NotFound(String),
    #[error("{0}: narrow it with Flux's spec.ignore, or deploy from S3")]
    TooLarge(String),
    #[error("has {0:?}, which is a link or a device: put a plain file there")]
    NotAFile(String),
    #[error("has the file {0:?}, which is no zip: write the path of a folder or of a zip")]
    NotAZip(String),
    #[error("is no tar.gz or zip that can be read ({0}): build it again")]
    Unreadable(#[from] io::Error),
    #[error(transparent)]
    Zip(#[from] ZipBuildError),
}

/// Returns the zip for `path`, which is a folder to zip, a zip to take as it is, or empty for the
/// whole artifact.
pub fn package(artifact: &[u8], path: &str, limits: Limits) -> Result<Vec<u8>, ArchiveError> {
    let path = normalize(path)?;
    // An OCI layer can be passed through unchanged.
    if zip::is_zip(artifact) {
        return if path.is_empty() {
            Ok(artifact.into())
        } else {
            Err(ArchiveError::NotFound(path))
        };
    }
    let mut files = unpack(artifact, &path, limits)?;
    match files.remove("") {
        Some(file) if zip::is_zip(&file.bytes) => Ok(file.bytes),
        Some(_) => Err(ArchiveError::NotAZip(path)),
        None if files.is_empty() => Err(ArchiveError::NotFound(path)),
        None => Ok(zip::package(files)?),
    }
}

/// Returns the files under `folder`, by their path in it. If `folder` is itself a file, that path
/// is empty.
fn unpack(artifact: &[u8], folder: &str, limits: Limits) -> Result<Files, ArchiveError> {
    let allowance = Cell::new(MAX_HEADER_BYTES);
    let mut archive =
        Archive::new(Metered { inner: MultiGzDecoder::new(artifact), allowance: &allowance });
    let mut files = Files::new();
    let mut unpacked = 0_u64;
    let mut kept = 0_u64;
    for (count, entry) in archive.entries()?.enumerate() {
        let mut entry = entry?;
        let name = String::from_utf8(entry.path_bytes().into_owned()).map_err(io::Error::other)?;
        let path = normalize(&name)?;
        unpacked = unpacked
            .saturating_add(entry.size())
            .saturating_add(entry.raw_file_position().saturating_sub(entry.raw_header_position()));
        check_limit(unpacked.max(entry.raw_file_position()) <= limits.unpacked_bytes, || {
            format!("unpacks to over {} MiB", limits.unpacked_bytes / MIB)
        })?;
        check_limit(count < limits.entries, || format!("has over {} entries", limits.entries))?;
        allowance.set(entry.size());

        let inside =
            if folder.is_empty() { Some(path.as_str()) } else { relative_to(&path, folder) };
        match (inside, entry.header().entry_type()) {
            (None, _) | (_, EntryType::Directory | EntryType::XGlobalHeader) => {
                io::copy(&mut entry, &mut io::sink())?;
            }
            (Some(inside), EntryType::Regular) => {
                kept += entry.size();
                check_limit(kept <= limits.kept_bytes, || {
                    format!("has over {} MiB at {folder:?}", limits.kept_bytes / MIB)
                })?;
                check_limit(files.len() < limits.kept_files, || {
                    format!("has over {} files at {folder:?}", limits.kept_files)
                })?;
                // Flux may store 0600 and 0700, with which Lambda could not read a file.
                let mut file =
                    File { bytes: Vec::new(), executable: entry.header().mode()? & 0o111 != 0 };
                entry.read_to_end(&mut file.bytes)?;
                files.insert(inside.to_owned(), file);
            }
            (Some(_), _) => return Err(ArchiveError::NotAFile(path)),
        }
        allowance.set(MAX_HEADER_BYTES);
    }
    Ok(files)
}

fn check_limit(is_within: bool, excess: impl Fn() -> String) -> Result<(), ArchiveError> {
    if is_within { Ok(()) } else { Err(ArchiveError::TooLarge(excess())) }
}

fn relative_to<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    rest.strip_prefix('/').or(rest.is_empty().then_some(rest))
}

/// Removes `.` and empty parts, and refuses a path that leaves the archive.
fn normalize(path: &str) -> Result<String, ZipBuildError> {
    let parts: Vec<&str> = path.split('/').filter(|part| !["", "."].contains(part)).collect();
    if path.starts_with('/') || parts.contains(&"..") {
        return Err(ZipBuildError::Escapes(path.into()));
    }
    Ok(parts.join("/"))
}

/// A reader that fails once more is read than `allowance`, which is set anew for each header and
/// each entry.
struct Metered<'a, R> {
    inner: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let left = self.allowance.get().checked_sub(count as u64);
        self.allowance.set(left.ok_or_else(|| io::Error::other("a header is far too long"))?);
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::{Compression, write::GzEncoder};

    use super::*;

    /// Writes names and sizes as given, which a tar writer would refuse to.
    fn archive(entries: &[(&str, EntryType, u64, &[u8])]) -> Vec<u8> {
        let mut tar = tar::Builder::new(Vec::new());
        for (name, kind, size, bytes) in entries {
            let mut header = tar::Header::new_gnu();
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            header.set_entry_type(*kind);
            header.set_size(*size);
            header.set_mode(0o600);
            header.set_cksum();
            tar.append(&header, *bytes).unwrap();
        }
        let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
        gzip.write_all(&tar.into_inner().unwrap()).unwrap();
        gzip.finish().unwrap()
    }

    fn file<'a>(name: &'a str, bytes: &'a [u8]) -> (&'a str, EntryType, u64, &'a [u8]) {
        (name, EntryType::Regular, bytes.len() as u64, bytes)
    }

    #[test]
    fn only_the_folder_decides_the_bytes() {
        let zip = |entries: &[_], path| package(&archive(entries), path, LIMITS).unwrap();
        let alone = zip(&[file("app.py", b"x")], "");
        let link = ("elsewhere", EntryType::Symlink, 0, b"".as_slice());
        assert_eq!(
            zip(&[file("fn2/app.py", b"y"), file("./fn/app.py", b"x"), link], "./fn/"),
            alone
        );
        assert_eq!(zip(&[file("dist/a.zip", &alone), file("dist/b", b"")], "dist/a.zip"), alone);
        assert_eq!(package(&alone, ".", LIMITS).unwrap(), alone);
    }

    #[test]
    fn what_is_too_large_or_leaves_the_archive_is_refused_before_it_is_read() {
        let limits = Limits { entries: 3, kept_files: 2, ..LIMITS };
        let long_name = vec![b'a'; 100_000];
        for (entries, words) in [
            (vec![("other", EntryType::Regular, 600 * MIB, b"".as_slice())], "over 500 MiB"),
            (vec![("fn/big", EntryType::Regular, 46 * MIB, b"".as_slice())], "over 45 MiB"),
            (vec![file("a", b""); 4], "over 3 entries"),
            (vec![file("fn/a", b""), file("fn/b", b""), file("fn/c", b"")], "over 2 files"),
            (
                vec![
                    ("././@LongLink", EntryType::GNULongName, 100_000, &long_name),
                    file("a", b""),
                ],
                "far too long",
            ),
            (vec![file("other/../../x", b"")], "leaves"),
            (vec![file("/etc/x", b"")], "leaves"),
            (vec![("fn/link", EntryType::Symlink, 0, b"".as_slice())], "is a link"),
            (vec![file("fn", b"text")], "is no zip"),
            (vec![file("other", b"")], "has nothing at"),
        ] {
            let error = package(&archive(&entries), "fn", limits).unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
        assert!(matches!(package(b"<html>", "", LIMITS), Err(ArchiveError::Unreadable(_))));
    }
}
