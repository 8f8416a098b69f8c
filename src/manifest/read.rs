//! Finding and reading the files that `-f` names.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::diagnostic::Diagnostic;
use super::document::Document;
use super::yaml::{self, FileError};

const MAX_FILE_BYTES: u64 = 64 << 20;
const MAX_FOLDER_DEPTH: usize = 32;

/// Reads files, the manifests anywhere under folders, and `-` for standard input.
pub fn read(paths: &[PathBuf]) -> (Vec<Document>, Vec<Diagnostic>) {
    let mut documents = Vec::new();
    let mut diagnostics = Vec::new();
    for path in paths {
        let diagnostic = |file: &Path, line, message| Diagnostic {
            file: label(file),
            line,
            field: String::new(),
            message,
        };
        let mut files = Vec::new();
        match find_files(path, 0, &mut files) {
            Err(error) => diagnostics.push(diagnostic(path, 0, format!("cannot be read: {error}"))),
            Ok(()) if files.is_empty() => {
                diagnostics.push(diagnostic(path, 0, "holds no .yaml, .yml or .json file".into()));
            }
            Ok(()) => {}
        }
        for file in files {
            match read_bytes(&file).and_then(|bytes| yaml::parse(&label(&file), &bytes)) {
                Ok(parsed) => documents.extend(parsed),
                Err((line, message)) => diagnostics.push(diagnostic(&file, line, message)),
            }
        }
    }
    (documents, diagnostics)
}

fn label(file: &Path) -> String {
    if file == "-" { "<stdin>".into() } else { file.display().to_string() }
}

/// Adds the manifests under `path` to `files`, sorted and without hidden ones. A file that the user
/// named is added whatever its extension.
fn find_files(path: &Path, depth: usize, files: &mut Vec<PathBuf>) -> std::io::Result<()> {
    if !path.is_dir() {
        let is_manifest = path
            .extension()
            .is_some_and(|e| ["yaml", "yml", "json"].iter().any(|x| e.eq_ignore_ascii_case(x)));
        if depth == 0 || is_manifest {
            files.push(path.to_owned());
        }
        return Ok(());
    }
    if depth >= MAX_FOLDER_DEPTH {
        return Err(std::io::Error::other(format!(
            "its folders nest deeper than {MAX_FOLDER_DEPTH}; is there a loop of links?"
        )));
    }
    let mut entries = std::fs::read_dir(path)?.collect::<Result<Vec<_>, _>>()?;
    entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    entries.sort_by_key(std::fs::DirEntry::file_name);
    entries.iter().try_for_each(|entry| find_files(&entry.path(), depth + 1, files))
}

fn read_bytes(file: &Path) -> Result<Vec<u8>, FileError> {
    let mut bytes = Vec::new();
    let read = if file == "-" {
        std::io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)
    } else {
        std::fs::File::open(file)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
    };
    match read {
        Err(error) => Err((0, format!("cannot be read: {error}"))),
        Ok(count) if count as u64 > MAX_FILE_BYTES => {
            Err((0, format!("has over {} MiB: split it", MAX_FILE_BYTES >> 20)))
        }
        Ok(_) => Ok(bytes),
    }
}
