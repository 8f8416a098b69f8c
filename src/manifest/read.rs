//! Finding and reading the files that `-f` names.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::diagnostic::Diagnostic;
use super::document::{API_VERSION, Document, STANDARD_INPUT};
use super::limits::{MAX_FILE_BYTES, MAX_FOLDER_DEPTH, MAX_FOLDER_ENTRIES};
use super::usage::Usage;
use super::yaml::{self, FileError};

/// Reads files, the manifests anywhere under folders, and `-` for standard input. Input that is
/// over a limit as a whole gives its refusal, and no documents.
pub fn read(paths: &[PathBuf]) -> (Vec<Document>, Vec<Diagnostic>) {
    let mut documents = Vec::new();
    let mut diagnostics = Vec::new();
    let mut usage = Usage::default();
    for path in find_all(paths, &mut diagnostics) {
        let file = label(&path);
        let bytes = read_bytes(&path).map_err(|error| fault(&file, error));
        let parsed = bytes.and_then(|bytes| parse(&file, bytes, &mut usage));
        if let Some(message) = usage.excess() {
            diagnostics.push(Diagnostic::of_file(file, 0, message));
            return (Vec::new(), diagnostics);
        }
        match parsed {
            Ok(parsed) => documents.extend(parsed),
            Err(diagnostic) => diagnostics.push(diagnostic),
        }
    }
    let sources = folders_of_source(&documents, &diagnostics);
    let is_source = |file: &str| {
        let is_named = paths.iter().any(|path| path == file);
        let file = Path::new(file).canonicalize().unwrap_or_default();
        !is_named && file.ancestors().any(|folder| sources.contains(folder))
    };
    if !sources.is_empty() {
        documents.retain(|document| !is_source(document.file()));
        diagnostics.retain(|diagnostic| !is_source(&diagnostic.file));
    }
    (documents, diagnostics)
}

/// Returns the folders that objects name as their source, and in which no manifest of ours lies.
/// The YAML and JSON in those is the function's own, such as its test events.
fn folders_of_source(documents: &[Document], unreadable: &[Diagnostic]) -> HashSet<PathBuf> {
    let sources = documents.iter().filter_map(|document| document.source()?.canonicalize().ok());
    let mut folders: HashSet<_> = sources.collect();
    if folders.is_empty() {
        return folders;
    }
    let ours = documents.iter().filter(|document| document.is_ours()).map(Document::file);
    let broken = unreadable.iter().map(|diagnostic| &*diagnostic.file);
    let ours: HashSet<_> =
        ours.chain(broken.filter(|it| is_for_the_cluster(Path::new(it)))).collect();
    let manifests: Vec<_> = ours.into_iter().flat_map(std::fs::canonicalize).collect();
    for folder in manifests.iter().flat_map(|manifest| manifest.ancestors()) {
        folders.remove(folder);
    }
    folders
}

/// Whether a file has one of our objects, a Secret or a kustomization, or was meant to have one of
/// ours. No zip should hold such a file: with its own digest in it, a zip could never settle.
pub fn is_for_the_cluster(path: &Path) -> bool {
    let is_a_file = has_manifest_extension(path) && path.is_file();
    let Some(bytes) = is_a_file.then(|| read_bytes(path).ok()).flatten() else { return false };
    let text = rlsp_yaml_parser::encoding::decode(&bytes).unwrap_or_default();
    if !text.contains("apiVersion") {
        return path.file_stem().is_some_and(|name| name == "kustomization");
    }
    let Ok(documents) = parse(&label(path), bytes, &mut Usage::default()) else {
        return text.contains(API_VERSION);
    };
    documents.iter().any(|it| it.is_ours() || it.kind() == "Secret" || it.is_for_kustomize())
}

pub fn parse(
    file: &Arc<str>,
    bytes: Vec<u8>,
    usage: &mut Usage,
) -> Result<Vec<Document>, Diagnostic> {
    let objects = yaml::parse(bytes, usage).map_err(|error| fault(file, error))?;
    Ok(objects.into_iter().map(|root| Document::new(file.clone(), root)).collect())
}

fn fault(file: &Arc<str>, (line, message): FileError) -> Diagnostic {
    Diagnostic::of_file(file.clone(), line, message)
}

fn label(file: &Path) -> Arc<str> {
    if file == "-" { STANDARD_INPUT.into() } else { file.to_string_lossy().into() }
}

/// Lists the files to read. A file that the user named is among them whatever its extension.
fn find_all(paths: &[PathBuf], diagnostics: &mut Vec<Diagnostic>) -> Vec<PathBuf> {
    let mut search = Search::default();
    for path in paths {
        if !path.is_dir() {
            search.files.push(path.clone());
            continue;
        }
        let before = search.files.len();
        let message = match search.folder(path, 0) {
            Err(error) => format!("cannot be read: {error}"),
            Ok(()) if search.files.len() == before => "holds no .yaml, .yml or .json file".into(),
            Ok(()) => continue,
        };
        diagnostics.push(Diagnostic::of_file(label(path), 0, message));
        if search.entries > MAX_FOLDER_ENTRIES {
            return Vec::new();
        }
    }
    search.files
}

#[derive(Default)]
struct Search {
    files: Vec<PathBuf>,
    /// The entries that have been looked at. Links can make a few folders look like any number.
    entries: usize,
}

impl Search {
    /// Adds the manifests under `folder`, sorted, and without hidden ones and installed packages.
    fn folder(&mut self, folder: &Path, depth: usize) -> io::Result<()> {
        if depth >= MAX_FOLDER_DEPTH {
            return Err(io::Error::other(format!(
                "its folders nest deeper than {MAX_FOLDER_DEPTH}; is there a loop of links?"
            )));
        }
        let mut names = Vec::new();
        for entry in std::fs::read_dir(folder)? {
            self.entries += 1;
            if self.entries > MAX_FOLDER_ENTRIES {
                return Err(io::Error::other(format!(
                    "the folders have over {MAX_FOLDER_ENTRIES} entries: name only those that \
                     hold manifests"
                )));
            }
            names.push(entry?.file_name());
        }
        if names.iter().any(|name| name == "pyvenv.cfg") {
            return Ok(());
        }
        names.retain(|name| !name.as_encoded_bytes().starts_with(b".") && name != "node_modules");
        names.sort();
        for path in names.into_iter().map(|name| folder.join(name)) {
            match path.metadata() {
                Ok(metadata) if metadata.is_dir() => self.folder(&path, depth + 1)?,
                // To open a pipe that lies in a folder could wait for ever.
                Ok(metadata) if !metadata.is_file() => {}
                _ if has_manifest_extension(&path) => self.files.push(path),
                _ => {}
            }
        }
        Ok(())
    }
}

fn has_manifest_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, FileError> {
    let too_large = || (0, format!("has over {} MiB: split it", MAX_FILE_BYTES >> 20));
    let limit = MAX_FILE_BYTES as u64;
    let mut bytes = Vec::new();
    let read = if path == "-" {
        io::stdin().take(limit + 1).read_to_end(&mut bytes)
    } else if path.metadata().is_ok_and(|metadata| metadata.len() > limit) {
        return Err(too_large());
    } else {
        std::fs::File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
    };
    match read {
        Err(error) => Err((0, format!("cannot be read: {error}"))),
        Ok(count) if count > MAX_FILE_BYTES => Err(too_large()),
        Ok(_) => Ok(bytes),
    }
}
