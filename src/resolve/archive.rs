//! From an *archive*, the tar.gz or zip that Flux serves, to the zip that Lambda takes.
//!
//! It takes bounded time and memory, and writes nothing to disk.

use std::cell::Cell;
use std::io::{self, Read};

use flate2::read::MultiGzDecoder;
use tar::{Archive, EntryType};

use super::zip::{self, File, Files, ZipBuildError};
use crate::limits::{self, ARCHIVE_HEADER_BYTES, KIB, MIB, UPLOAD_BYTES};
use crate::model::problem::Reason;

#[derive(Clone, Copy)]
pub struct Limits {
    unpacked_bytes: usize,
    entries: usize,
    kept_bytes: usize,
    kept_files: usize,
}

pub const LIMITS: Limits = Limits {
    unpacked_bytes: limits::ARCHIVE_UNPACKED_BYTES,
    entries: limits::ARCHIVE_ENTRIES,
    kept_bytes: limits::FOLDER_BYTES,
    kept_files: limits::FOLDER_FILES,
};

/// Whether the modes in an archive mean anything.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Modes {
    Kept,
    /// The files come from a store that has none, so all look like plain files.
    Lost,
}

/// Why an archive gives no zip. The message completes a sentence whose subject is the artifact.
#[derive(Debug, thiserror::Error)]
pub enum ArchiveError {
    #[error(
        "has nothing at {0:?}: correct the path, or look whether Flux ignores it, as it does \
         links, and archives and images unless spec.ignore is set"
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

impl ArchiveError {
    pub fn reason(&self) -> Reason {
        match self {
            Self::NotFound(_) => Reason::DependencyMissing,
            Self::TooLarge(_)
            | Self::NotAFile(_)
            | Self::NotAZip(_)
            | Self::Unreadable(_)
            | Self::Zip(_) => Reason::InvalidValue,
        }
    }
}

/// Checks the artifact against the limits, and returns about the size of what [`package`] would
/// give. It keeps nothing in memory.
pub fn zip_size(artifact: &[u8], path: &str, limits: Limits) -> Result<usize, ArchiveError> {
    if zip::is_zip(artifact) {
        return Ok(artifact.len());
    }
    each_file(artifact, &normalize(path)?, limits, |_, _, _| Ok(()))
}

/// Returns the zip for `path`, which is a folder to zip, a zip to take as it is, or empty for the
/// whole artifact.
pub fn package(
    artifact: &[u8],
    path: &str,
    modes: Modes,
    limits: Limits,
) -> Result<Vec<u8>, ArchiveError> {
    let path = normalize(path)?;
    // An OCI layer can be passed through unchanged.
    if zip::is_zip(artifact) {
        return if path.is_empty() {
            Ok(artifact.into())
        } else {
            Err(ArchiveError::NotFound(path))
        };
    }
    let mut files = Files::new();
    each_file(artifact, &path, limits, |inside, mode, content| {
        // Flux may store 0600 and 0700, with which Lambda could not read a file.
        let mut file = File { bytes: Vec::new(), executable: mode & 0o111 != 0 };
        content.read_to_end(&mut file.bytes)?;
        file.bytes.shrink_to_fit();
        files.insert(inside.to_owned(), file);
        Ok(())
    })?;
    if modes == Modes::Lost {
        make_bootstrap_run(&mut files);
    }
    match files.remove("") {
        Some(file) if zip::is_zip(&file.bytes) => Ok(file.bytes),
        Some(_) => Err(ArchiveError::NotAZip(path)),
        None if files.is_empty() => Err(ArchiveError::NotFound(path)),
        None => Ok(zip::package(files)?),
    }
}

/// Lambda cannot start a `bootstrap` that is not executable, and that cannot start the programs
/// beside it. A folder without one stays as it is, because the bytes of its zip are stored data.
fn make_bootstrap_run(files: &mut Files) {
    if files.get("bootstrap").is_some_and(|file| zip::is_program(&file.bytes)) {
        for file in files.values_mut() {
            file.executable |= zip::is_program(&file.bytes);
        }
    }
}

/// Calls `visit` with the path, the mode and the content of each file under `folder`. If `folder`
/// is itself a file, that path is empty. Returns the size of a zip of those files.
fn each_file(
    artifact: &[u8],
    folder: &str,
    limits: Limits,
    mut visit: impl FnMut(&str, u32, &mut dyn Read) -> io::Result<()>,
) -> Result<usize, ArchiveError> {
    let allowance = Cell::new(ARCHIVE_HEADER_BYTES);
    let mut archive =
        Archive::new(Metered { inner: MultiGzDecoder::new(artifact), allowance: &allowance });
    let mut unpacked = 0_usize;
    let mut kept = Kept::default();
    for (count, entry) in archive.entries()?.enumerate() {
        let mut entry = entry?;
        let name = String::from_utf8(entry.path_bytes().into_owned()).map_err(io::Error::other)?;
        let path = normalize(&name)?;
        let size = usize::try_from(entry.size()).unwrap_or(usize::MAX);
        let headers = ARCHIVE_HEADER_BYTES - allowance.get();
        unpacked = unpacked.saturating_add(headers).saturating_add(size);
        check_limit(unpacked <= limits.unpacked_bytes, || {
            format!("unpacks to over {} MiB", limits.unpacked_bytes / MIB)
        })?;
        check_limit(count < limits.entries, || format!("has over {} entries", limits.entries))?;
        allowance.set(size);

        let inside =
            if folder.is_empty() { Some(path.as_str()) } else { relative_to(&path, folder) };
        match (inside, entry.header().entry_type()) {
            (None, _) | (_, EntryType::Directory | EntryType::XGlobalHeader) => {}
            (Some(inside), EntryType::Regular) => {
                kept.add(inside, size, folder, limits)?;
                visit(inside, entry.header().mode()?, &mut entry)?;
            }
            (Some(_), _) => return Err(ArchiveError::NotAFile(path)),
        }
        io::copy(&mut entry, &mut io::sink())?;
        allowance.set(ARCHIVE_HEADER_BYTES);
    }
    Ok(kept.zip_bytes)
}

/// The files of the wanted folder so far.
#[derive(Default)]
struct Kept {
    files: usize,
    bytes: usize,
    /// With their names, which can be most of it.
    zip_bytes: usize,
}

impl Kept {
    fn add(
        &mut self,
        path: &str,
        size: usize,
        folder: &str,
        limits: Limits,
    ) -> Result<(), ArchiveError> {
        zip::check_length(path)?;
        self.files += 1;
        self.bytes += size;
        self.zip_bytes += zip::entry_size(path, size);
        check_limit(self.bytes <= limits.kept_bytes, || {
            format!("has over {} MiB at {folder:?}", limits.kept_bytes / MIB)
        })?;
        check_limit(self.files <= limits.kept_files, || {
            format!("has over {} files at {folder:?}", limits.kept_files)
        })?;
        check_limit(self.zip_bytes < UPLOAD_BYTES, || {
            format!("has over {} MiB at {folder:?} with the files' names", UPLOAD_BYTES / MIB)
        })
    }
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
    allowance: &'a Cell<usize>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let left = self.allowance.get().checked_sub(count);
        let too_long = || format!("a header has over {} KiB", ARCHIVE_HEADER_BYTES / KIB);
        self.allowance.set(left.ok_or_else(|| io::Error::other(too_long()))?);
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
        let zip =
            |entries: &[_], path| package(&archive(entries), path, Modes::Kept, LIMITS).unwrap();
        let alone = zip(&[file("app.py", b"x")], "");
        let link = ("elsewhere", EntryType::Symlink, 0, b"".as_slice());
        assert_eq!(
            zip(&[file("fn2/app.py", b"y"), file("./fn/app.py", b"x"), link], "./fn/"),
            alone
        );
        assert_eq!(zip(&[file("dist/a.zip", &alone), file("dist/b", b"")], "dist/a.zip"), alone);
        assert_eq!(package(&alone, ".", Modes::Kept, LIMITS).unwrap(), alone);
    }

    #[test]
    fn lost_modes_change_only_a_zip_that_has_a_bootstrap() {
        let zip = |entries: &[_], modes| package(&archive(entries), "", modes, LIMITS).unwrap();
        let script = b"#!/bin/sh".as_slice();
        for entries in [
            [file("run.sh", script), file("bin/bootstrap", script)],
            [file("run.sh", script), file("bootstrap", b"notes")],
        ] {
            assert_eq!(zip(&entries, Modes::Lost), zip(&entries, Modes::Kept));
        }

        let entries = [file("bootstrap", script), file("bin/php", b"\x7fELF"), file("a.php", b"")];
        let modes = |modes| {
            let mut zip = ::zip::ZipArchive::new(io::Cursor::new(zip(&entries, modes))).unwrap();
            entries.map(|(name, ..)| zip.by_name(name).unwrap().unix_mode().unwrap() & 0o777)
        };
        assert_eq!(modes(Modes::Lost), [0o755, 0o755, 0o644]);
        assert_eq!(modes(Modes::Kept), [0o644; 3]);
    }

    #[test]
    fn what_is_too_large_or_leaves_the_archive_is_refused_before_it_is_read() {
        let limits = Limits { entries: 3, kept_files: 2, ..LIMITS };
        let long_name = vec![b'a'; 100_000];
        for (entries, words) in [
            (vec![("other", EntryType::Regular, 600 << 20, b"".as_slice())], "over 500 MiB"),
            (vec![("fn/big", EntryType::Regular, 46 << 20, b"".as_slice())], "over 45 MiB"),
            (vec![file("a", b""); 4], "over 3 entries"),
            (vec![file("fn/a", b""), file("fn/b", b""), file("fn/c", b"")], "over 2 files"),
            (
                vec![
                    ("././@LongLink", EntryType::GNULongName, 100_000, &long_name),
                    file("a", b""),
                ],
                "over 64 KiB",
            ),
            (vec![file("other/../../x", b"")], "leaves"),
            (vec![file("/etc/x", b"")], "leaves"),
            (vec![("fn/link", EntryType::Symlink, 0, b"".as_slice())], "is a link"),
            (vec![file("fn", b"text")], "is no zip"),
            (vec![file("other", b"")], "has nothing at"),
        ] {
            let error =
                package(&archive(&entries), "fn", Modes::Kept, limits).unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
        assert!(matches!(zip_size(b"<html>", "", LIMITS), Err(ArchiveError::Unreadable(_))));
    }

    fn with_names(count: usize, length: usize) -> Vec<u8> {
        let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
        for number in 0..count {
            let mut header = tar::Header::new_gnu();
            header.set_size(0);
            header.set_mode(0o600);
            let path = format!("{}{number:06}", "a/".repeat(length / 2 - 3));
            tar.append_data(&mut header, path, io::empty()).unwrap();
        }
        tar.into_inner().unwrap().finish().unwrap()
    }

    #[test]
    fn names_count_towards_the_size_of_the_zip() {
        let fits = with_names(100, 4096);
        let end_of_zip = 22;
        assert_eq!(
            zip_size(&fits, "", LIMITS).unwrap() + end_of_zip,
            package(&fits, "", Modes::Kept, LIMITS).unwrap().len()
        );
        for (artifact, words) in [
            (with_names(1, 4098), "a path of over 4096 bytes"),
            (with_names(6400, 4096), "over 50 MiB at \"\" with the files' names"),
        ] {
            let error = zip_size(&artifact, "", LIMITS).unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
        assert!(matches!(
            package(b"<html>", "", Modes::Kept, LIMITS),
            Err(ArchiveError::Unreadable(_))
        ));
    }
}
