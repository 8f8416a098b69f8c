//! Zips whose bytes depend on nothing but their files.
//!
//! The bytes are stored data: if they changed, an upgrade would redeploy every function. So entries
//! are sorted, dated 1980, and not compressed, as the output of a compressor varies by its version.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use crate::limits::PATH_BYTES;

/// Files by their path in the zip.
pub type Files = BTreeMap<String, File>;

#[derive(Clone, Debug)]
pub struct File {
    pub bytes: Vec<u8>,
    pub executable: bool,
}

/// Makes scripts and ELF binaries executable. Neither a manifest nor a ConfigMap has file modes,
/// and a `bootstrap` must be executable.
impl From<Vec<u8>> for File {
    fn from(bytes: Vec<u8>) -> Self {
        Self { executable: is_program(&bytes), bytes }
    }
}

pub fn is_program(bytes: &[u8]) -> bool {
    bytes.starts_with(b"#!") || bytes.starts_with(b"\x7fELF")
}

pub fn is_zip(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04")
}

/// Why files cannot be zipped. The message completes a sentence whose subject is their source.
#[derive(Debug, thiserror::Error)]
pub enum ZipBuildError {
    #[error("holds no files: add at least one")]
    Empty,
    #[error(
        "has the path {0:?}, which leaves its folder: write a relative path with no '.' or '..'"
    )]
    Escapes(String),
    #[error("has the path {0:?}, with a backslash or a control character: rename or remove it")]
    OddPath(String),
    #[error("has a path of over {PATH_BYTES} bytes, which starts {0:?}: shorten it")]
    LongPath(String),
    #[error("has {0:?} both as a file and as a folder: rename one")]
    Clash(String),
    #[error("cannot be zipped: {0}")]
    Unwritable(#[from] zip::result::ZipError),
}

/// Returns the bytes that a file adds to a zip. Its path stands in two headers.
pub fn entry_size(path: &str, bytes: usize) -> usize {
    const HEADERS: usize = 30 + 46;
    bytes + 2 * path.len() + HEADERS
}

/// Like [`build`], but a single file that is a zip is used as it is.
pub fn package(mut files: Files) -> Result<Vec<u8>, ZipBuildError> {
    let lone_zip = files.len() == 1 && files.values().all(|file| is_zip(&file.bytes));
    match files.first_entry() {
        Some(only) if lone_zip => Ok(only.remove().bytes),
        _ => build(&files),
    }
}

pub fn build(files: &Files) -> Result<Vec<u8>, ZipBuildError> {
    build_from(files, |_, file| Ok(file.bytes.as_slice()))
}

/// Like [`build`], but each file's bytes come from `open`, so they need not be in memory twice.
pub fn build_from<'a, R: Read>(
    files: &'a Files,
    open: impl Fn(&str, &'a File) -> io::Result<R>,
) -> Result<Vec<u8>, ZipBuildError> {
    if files.is_empty() {
        return Err(ZipBuildError::Empty);
    }
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (path, file) in files {
        check_path(path, files)?;
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Stored)
            .last_modified_time(DateTime::default())
            .system(System::Unix)
            .unix_permissions(if file.executable { 0o755 } else { 0o644 });
        writer.start_file(path, options)?;
        let copied = open(path, file).and_then(|mut bytes| io::copy(&mut bytes, &mut writer));
        copied.map_err(zip::result::ZipError::Io)?;
    }
    Ok(writer.finish()?.into_inner())
}

fn check_path(path: &str, files: &Files) -> Result<(), ZipBuildError> {
    check_length(path)?;
    if path.split('/').any(|part| ["", ".", ".."].contains(&part)) {
        return Err(ZipBuildError::Escapes(path.into()));
    }
    if path.contains(|c: char| c == '\\' || c.is_control()) {
        return Err(ZipBuildError::OddPath(path.into()));
    }
    let folder = format!("{path}/");
    let next = files.range(folder.clone()..).next();
    if next.is_some_and(|(other, _)| other.starts_with(&folder)) {
        return Err(ZipBuildError::Clash(path.into()));
    }
    Ok(())
}

pub fn check_length(path: &str) -> Result<(), ZipBuildError> {
    if path.len() > PATH_BYTES {
        return Err(ZipBuildError::LongPath(path.chars().take(60).collect()));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::digest::Digest;

    fn files(files: &[(&str, &str)]) -> Files {
        files.iter().map(|(path, text)| ((*path).into(), text.as_bytes().to_vec().into())).collect()
    }

    /// If this fails after an update of the zip crate, keep the old bytes: do not edit the digest.
    #[test]
    fn the_bytes_are_the_same_in_every_release() {
        let zip = build(&files(&[
            ("app.py", "print('hello')\n"),
            ("bootstrap", "#!/bin/sh\n"),
            ("lib/größe.txt", ""),
        ]));
        assert_eq!(
            Digest::of(zip.unwrap()).hex(),
            "75beed16bb76603bb1fd7def3635de30018543b0e7c3becbeb9d3ca21bf3f163"
        );
    }

    #[test]
    fn scripts_are_executable_and_everything_is_readable() {
        let zip = build(&files(&[("app.py", "x"), ("bootstrap", "#!/bin/sh")])).unwrap();
        let mut archive = zip::ZipArchive::new(Cursor::new(zip)).unwrap();
        let mut mode = |name| archive.by_name(name).unwrap().unix_mode();
        assert_eq!((mode("app.py"), mode("bootstrap")), (Some(0o100_644), Some(0o100_755)));
    }

    #[test]
    fn paths_that_leave_the_zip_or_clash_are_refused() {
        for path in ["../x", "/x", "a/../../x", "a//b", "a/", ".", ""] {
            assert!(
                matches!(build(&files(&[(path, "")])), Err(ZipBuildError::Escapes(_))),
                "{path}"
            );
        }
        for path in ["a\\b", "Icon\r"] {
            assert!(matches!(build(&files(&[(path, "")])), Err(ZipBuildError::OddPath(_))));
        }
        let clash = files(&[("a", ""), ("a.py", ""), ("a/b/c", "")]);
        assert!(matches!(build(&clash), Err(ZipBuildError::Clash(path)) if path == "a"));
    }

    #[test]
    fn only_a_lone_zip_is_passed_through() {
        let inner = build(&files(&[("app.py", "x")])).unwrap();
        let mut source = Files::from([("any-name".to_owned(), inner.clone().into())]);
        assert_eq!(package(source.clone()).unwrap(), inner);
        source.insert("other".into(), Vec::new().into());
        assert_eq!(package(source.clone()).unwrap(), build(&source).unwrap());
    }

    proptest! {
        #![proptest_config(crate::seeded(64))]

        #[test]
        fn what_is_zipped_unzips_the_same(
            files in prop::collection::btree_map(
                "([a-z]{1,3}/){0,2}[a-zé ]{1,5}[.]py",
                any::<Vec<u8>>().prop_map(File::from),
                1..6,
            ),
        ) {
            let mut archive = zip::ZipArchive::new(Cursor::new(build(&files).unwrap())).unwrap();
            prop_assert_eq!(archive.len(), files.len());
            for (path, File { bytes, .. }) in &files {
                let mut read = Vec::new();
                archive.by_name(path).unwrap().read_to_end(&mut read).unwrap();
                prop_assert_eq!(&read, bytes);
            }
        }
    }
}
