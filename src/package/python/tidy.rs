//! Takes the traces of the installer and of this machine out of installed wheels, so that uv and
//! pip give the same files.

use std::fs;
use std::path::Path;

use anyhow::ensure;

use super::requirements::normalized;
use crate::package::checks::Listing;
use crate::package::contents::{Contents, read_text};
use crate::package::folder;

/// The files of a `.dist-info` folder that no wheel has.
const OF_THE_INSTALLER: [&str; 5] =
    ["INSTALLER", "REQUESTED", "direct_url.json", "uv_cache.json", "uv_build.json"];

pub struct Distribution {
    pub name: String,
    pub version: String,
    /// Its `direct_url.json`, if it came from a path or a URL and not from an index.
    pub origin: Option<serde_json::Value>,
}

pub fn list(installed: &Path) -> anyhow::Result<(Contents, Vec<Distribution>)> {
    let mut files = folder::of_installed(installed)?;
    let folders = files.keys().filter_map(|name| name.strip_suffix("/RECORD"));
    let folders = folders.filter(|folder| folder.ends_with(".dist-info") && !folder.contains('/'));
    let folders: Vec<_> = folders.map(String::from).collect();
    let distributions: anyhow::Result<_> = folders.iter().map(|it| describe(it, &files)).collect();

    // A script that an installer writes names this machine's Python in its first line.
    let is_a_script = |name: &&str| {
        name.starts_with("bin/") && files.start_of(name, 2).is_some_and(|start| start == b"#!")
    };
    let mut traces: Vec<_> = files.names().filter(is_a_script).map(String::from).collect();
    traces.push(".lock".into());
    for folder in &folders {
        traces.extend(OF_THE_INSTALLER.map(|name| format!("{folder}/{name}")));
    }
    for trace in traces {
        files.remove(trace.as_str());
    }
    files.retain(|name, _| !name.split('/').any(|part| part == "__pycache__"));
    for folder in &folders {
        rewrite_record(&format!("{folder}/RECORD"), &mut files)?;
    }
    Ok((files, distributions?))
}

fn describe(folder: &str, files: &Contents) -> anyhow::Result<Distribution> {
    let text = |name| files.get(format!("{folder}/{name}").as_str()).map(|it| read_text(&it.path));
    let stem = folder.trim_end_matches(".dist-info");
    let (name, version) = stem.rsplit_once('-').unwrap_or((stem, ""));
    let origin = text("direct_url.json").transpose()?;
    let origin = origin.map(|json| serde_json::from_str::<serde_json::Value>(&json)).transpose()?;
    let wheel = text("WHEEL").transpose()?.unwrap_or_default();
    if let Some(origin) = &origin {
        ensure!(
            origin.pointer("/dir_info/editable").is_none_or(|editable| editable != true),
            "{name} is installed as editable, which points to this machine: remove its -e"
        );
        let mut tags = wheel.lines().filter(|line| line.starts_with("Tag:"));
        ensure!(
            tags.any(|tag| tag.trim_end().ends_with("-any") || tag.contains("manylinux")),
            "{name} has native code that was built for this machine: build a manylinux wheel of \
             it, and name that"
        );
    }
    Ok(Distribution { name: normalized(name), version: version.into(), origin })
}

/// Keeps the lines of the files that are left, in one order. `importlib.metadata` reads them.
fn rewrite_record(name: &str, files: &mut Contents) -> anyhow::Result<()> {
    let Some(record) = files.get(name) else { return Ok(()) };
    let text = read_text(&record.path)?;
    // pip names what a wheel has for bin/ and share/ from where it would usually have put it.
    let lines = text.lines().map(|line| line.trim_start_matches("../"));
    let is_left = |line: &&str| {
        line.rsplitn(3, ',').nth(2).is_some_and(|path| files.contains_key(path.trim_matches('"')))
    };
    let mut lines: Vec<_> = lines.filter(is_left).collect();
    lines.sort_unstable();
    let text = lines.join("\n") + "\n";
    fs::write(&record.path, &text)?;
    if let Some(record) = files.get_mut(name) {
        record.bytes = text.len() as u64;
    }
    Ok(())
}
