//! What a project's files say of its dependencies. This resolves nothing: it only finds what is
//! pinned, and what comes from a folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::ensure;
use regex::Regex;

use crate::package::contents::read_text;

const MAX_FILES: usize = 100;

#[derive(Default)]
pub struct Needs {
    pub is_any: bool,
    /// The names that are asked for with `==`.
    pinned: BTreeSet<String>,
    /// The names and versions in a lock file.
    pub locked: BTreeSet<(String, String)>,
    /// The names of the projects that are taken from folders, and so have to be built.
    pub local: BTreeSet<String>,
    /// The folders of wheels, in which a version may be replaced.
    pub wheel_folders: Vec<PathBuf>,
    /// It includes a file from the network or from a variable, which may change unseen.
    pub includes_unknown: bool,
}

impl Needs {
    pub fn pins(&self, name: &str, version: &str) -> bool {
        self.pinned.contains(name) || self.locked.contains(&(name.into(), version.into()))
    }

    /// Reads a requirements file and those that it includes, and adds each to `files`. Paths of
    /// projects are relative to `home`.
    pub fn read_file(
        &mut self,
        file: &Path,
        home: &Path,
        files: &mut Vec<PathBuf>,
    ) -> anyhow::Result<()> {
        ensure!(files.len() < MAX_FILES, "over {MAX_FILES} requirements files include each other");
        files.push(file.into());
        for line in logical_lines(&read_text(file)?) {
            match option(&line) {
                Some(("-r" | "--requirement" | "-c" | "--constraint", other)) => {
                    if other.contains("://") || other.contains("${") {
                        (self.is_any, self.includes_unknown) = (true, true);
                    } else {
                        self.read_file(&file.with_file_name("").join(other), home, files)?;
                    }
                }
                Some(("-f" | "--find-links", folder)) => {
                    self.add_wheel_folder(home, folder);
                    self.add_wheel_folder(&file.with_file_name(""), folder);
                }
                Some(("-e" | "--editable", requirement)) => self.add(requirement, home),
                Some(_) => {}
                None => self.add(&line, home),
            }
        }
        Ok(())
    }

    /// Anything but a folder is an index, and is passed over.
    pub fn add_wheel_folder(&mut self, home: &Path, folder: &str) {
        let folder = home.join(folder.trim_start_matches("file://"));
        self.wheel_folders.extend(folder.is_dir().then_some(folder));
    }

    /// Returns the names of the projects that those folders have wheels of.
    pub fn in_wheel_folders(&self) -> BTreeSet<String> {
        let files = self.wheel_folders.iter().flat_map(std::fs::read_dir).flatten().flatten();
        let names = files.filter_map(|file| {
            let name = file.file_name().into_string().ok()?;
            Some(normalized(name.strip_suffix(".whl")?.split_once('-')?.0))
        });
        names.collect()
    }

    pub fn add(&mut self, requirement: &str, home: &Path) {
        static PINNED: LazyLock<Option<Regex>> = LazyLock::new(|| {
            Regex::new(r"^([\w.-]+)\s*(\[[^\]]*\])?[\s(]*===?\s*[\w.!+-]+($|[\s;,)])").ok()
        });
        self.is_any = true;
        let pinned = PINNED.as_ref().and_then(|pattern| pattern.captures(requirement)?.get(1));
        self.pinned.extend(pinned.map(|name| normalized(name.as_str())));

        let place = requirement.split_once('@').map_or(requirement, |(_, place)| place).trim();
        let place = place.trim_start_matches("file://").trim_start_matches("file:");
        let folder = place.split(['[', ';']).next().unwrap_or_default().trim();
        if folder.starts_with('.') || folder.contains('/') {
            self.local.extend(name_of_project(&home.join(folder)));
        }
    }
}

/// Returns each line without its comment, and joined to those that it is continued on.
pub fn logical_lines(text: &str) -> Vec<String> {
    let joined = text.replace("\r\n", "\n").replace("\\\n", " ");
    let lines = joined.lines().map(|line| {
        let starts_a_comment = |(at, _): &(usize, &str)| {
            line.get(..*at).is_some_and(|it| it.is_empty() || it.ends_with(char::is_whitespace))
        };
        let end = line.match_indices('#').find(starts_a_comment).map_or(line.len(), |(at, _)| at);
        line.get(..end).unwrap_or(line).trim().to_owned()
    });
    lines.filter(|line| !line.is_empty()).collect()
}

/// Splits a line such as `-r base.txt`, `-rbase.txt` or `--requirement=base.txt`.
fn option(line: &str) -> Option<(&str, &str)> {
    let (name, value) = if line.starts_with("--") {
        line.split_once([' ', '\t', '=']).unwrap_or((line, ""))
    } else {
        line.split_at_checked(2).filter(|_| line.starts_with('-'))?
    };
    Some((name, value.trim_start_matches('=').trim().trim_matches(['"', '\''])))
}

fn name_of_project(folder: &Path) -> Option<String> {
    let project: toml::Table = read_text(&folder.join("pyproject.toml")).ok()?.parse().ok()?;
    Some(normalized(project.get("project")?.get("name")?.as_str()?))
}

/// Returns the one spelling of a project's name.
pub fn normalized(name: &str) -> String {
    let words: Vec<_> = name.split(['-', '_', '.']).filter(|word| !word.is_empty()).collect();
    words.join("-").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_one_whole_version_is_a_pin() {
        let text = "# all\r\nA_b.c==1.0 # one\r\nd[x,y] == 2.0.post1 ; os_name == 'posix' \\\r\n \
                    --hash=sha256:00\ne==1.*\nf>=1\ng ; python_version == '3.13'\nh (==3)";
        let mut needs = Needs::default();
        for line in logical_lines(text) {
            needs.add(&line, Path::new(""));
        }
        assert_eq!(Vec::from_iter(needs.pinned), ["a-b-c", "d", "h"]);
    }
}
