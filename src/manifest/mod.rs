//! Manifests in files: reading them as `kubectl` would, and judging them as the API server would.

mod check;
mod cluster;
mod metadata;
mod schema;
mod yaml;

use std::collections::BTreeMap;
use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

pub use self::check::Checker;
pub use self::cluster::{Files, InNamespace};

pub const GROUP: &str = "lambda-operator.dev";
const MAX_FILE_BYTES: u64 = 64 << 20;
const MAX_FOLDER_DEPTH: usize = 32;

/// One object. A `List` gives one for each item.
#[derive(Clone, Default)]
pub struct Document {
    pub file: String,
    /// Without the keys that have no value, which the API server drops.
    pub object: Value,
    as_written: Value,
    /// The line of each field, by a path such as `spec.env[0].name`.
    lines: BTreeMap<String, u64>,
}

/// Something wrong with a file. It never quotes a value, which may be a secret.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fault {
    pub file: String,
    /// 0 if it is about the whole file.
    pub line: u64,
    pub field: String,
    pub message: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        if self.line > 0 {
            write!(f, ":{}", self.line)?;
        }
        if !self.field.is_empty() {
            write!(f, ": {}", self.field)?;
        }
        write!(f, ": {}", self.message)
    }
}

impl Document {
    pub fn new(as_written: Value) -> Self {
        Self { object: without_nulls(&as_written), as_written, ..Self::default() }
    }

    pub fn text(&self, pointer: &str) -> &str {
        self.object.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn kind(&self) -> &str {
        self.text("/kind")
    }

    pub fn name(&self) -> &str {
        self.text("/metadata/name")
    }

    pub fn namespace<'a>(&'a self, default: &'a str) -> &'a str {
        Some(self.text("/metadata/namespace")).filter(|name| !name.is_empty()).unwrap_or(default)
    }

    pub fn is_ours(&self) -> bool {
        self.text("/apiVersion").split('/').next() == Some(GROUP)
    }

    /// At the line of `field`, or of the nearest field that holds it.
    fn fault(&self, field: &str, message: impl Into<String>) -> Fault {
        let holders = field.rmatch_indices(['.', '[']).filter_map(|(at, _)| field.get(..at));
        let line =
            [field].into_iter().chain(holders).chain([""]).find_map(|path| self.lines.get(path));
        Fault {
            file: self.file.clone(),
            line: line.copied().unwrap_or_default(),
            field: field.into(),
            message: message.into(),
        }
    }
}

fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        Value::Object(members) => {
            let members = members.iter().filter(|(_, member)| !member.is_null());
            members.map(|(key, member)| (key.clone(), without_nulls(member))).collect()
        }
        other => other.clone(),
    }
}

/// Reads files, the manifests anywhere under folders, and `-` for standard input.
pub fn read(paths: &[PathBuf]) -> (Vec<Document>, Vec<Fault>) {
    let (mut documents, mut faults) = (Vec::new(), Vec::new());
    for path in paths {
        let fault = |file: &Path, line, message| Fault {
            file: label(file),
            line,
            field: String::new(),
            message,
        };
        let mut files = Vec::new();
        match collect(path, 0, &mut files) {
            Err(error) => faults.push(fault(path, 0, format!("cannot be read: {error}"))),
            Ok(()) if files.is_empty() => {
                faults.push(fault(path, 0, "holds no .yaml, .yml or .json file".into()));
            }
            Ok(()) => {}
        }
        for file in files {
            match bytes(&file).and_then(|bytes| yaml::parse(&label(&file), &bytes)) {
                Ok(parsed) => documents.extend(parsed),
                Err((line, message)) => faults.push(fault(&file, line, message)),
            }
        }
    }
    (documents, faults)
}

fn label(file: &Path) -> String {
    if file == "-" { "<stdin>".into() } else { file.display().to_string() }
}

fn collect(path: &Path, depth: usize, files: &mut Vec<PathBuf>) -> std::io::Result<()> {
    if !path.is_dir() {
        let is_manifest = path
            .extension()
            .is_some_and(|e| ["yaml", "yml", "json"].iter().any(|x| e.eq_ignore_ascii_case(x)));
        files.extend((depth == 0 || is_manifest).then(|| path.to_owned()));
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
    entries.iter().try_for_each(|entry| collect(&entry.path(), depth + 1, files))
}

fn bytes(file: &Path) -> Result<Vec<u8>, (u64, String)> {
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
