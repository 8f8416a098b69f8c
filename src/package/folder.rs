//! The files under a folder, less those that are left out.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::contents::{Contents, File, MAX_FILES, read_text};
use crate::limits::{MIB, PATH_BYTES};
use crate::manifest::is_for_the_cluster;

const IGNORE_FILE: &str = ".lambdaignore";

/// What is secret, or differs from one machine to the next. An ignore file can bring it back.
const LEFT_OUT: &str = "\
    .git .hg .svn .gitignore .gitattributes .lambdaignore .env .env.* *.env .envrc .npmrc .netrc \
    .pypirc .git-credentials .yarnrc.yml uv.toml pip.conf .aws/ .ssh/ id_rsa id_ecdsa id_ed25519 \
    .aws-sam/ .serverless/ .venv .tox/ __pycache__/ .pytest_cache/ .mypy_cache/ .ruff_cache/ \
    *.egg-info/ .idea/ .vscode/ .DS_Store Thumbs.db *.swp *~";
/// How the name of the folder starts in which a library of the user's own is being built.
pub const BUILD_FOLDER: &str = ".lambda-operator-build-";

/// A folder with one of these is a virtual environment, whatever its name.
const SIGNS_OF_AN_ENVIRONMENT: [&str; 2] = ["pyvenv.cfg", "conda-meta"];
/// The API server takes no larger object.
const MAX_MANIFEST_BYTES: u64 = 3 * MIB as u64;
const MAX_ENTRIES: usize = 5 * MAX_FILES;
const MAX_DEPTH: usize = 100;

/// Lists a folder of source. `also` has more patterns to leave out, and `own` the files and folders
/// that the command itself writes to.
pub fn of_source(root: &Path, also: &[&str], own: &[PathBuf]) -> anyhow::Result<Contents> {
    let builds = format!("{BUILD_FOLDER}*/");
    let defaults = rules(root, LEFT_OUT.split(' ').chain(also.iter().copied()).chain([&*builds]))?;
    Walk { rules: vec![defaults], is_source: true, own, ..Walk::new(root) }.run()
}

/// Lists all of a folder that a tool has filled.
pub fn of_installed(root: &Path) -> anyhow::Result<Contents> {
    Walk::new(&root.canonicalize()?).run()
}

fn rules<'a>(folder: &Path, lines: impl Iterator<Item = &'a str>) -> anyhow::Result<Gitignore> {
    let mut rules = GitignoreBuilder::new(folder);
    for (line, number) in lines.zip(1..) {
        rules.add_line(None, line).with_context(|| format!("line {number} is no pattern"))?;
    }
    Ok(rules.build()?)
}

struct Walk<'a> {
    root: &'a Path,
    is_source: bool,
    own: &'a [PathBuf],
    /// The defaults, and then those of each folder down to the present one. The last wins.
    rules: Vec<Gitignore>,
    /// Where the folders that are being read really are, to tell a loop of links.
    open: Vec<PathBuf>,
    entries: usize,
    contents: Contents,
}

impl<'a> Walk<'a> {
    fn new(root: &'a Path) -> Self {
        Self {
            root,
            is_source: false,
            own: &[],
            rules: Vec::new(),
            open: Vec::new(),
            entries: 0,
            contents: Contents::new(),
        }
    }

    fn run(mut self) -> anyhow::Result<Contents> {
        self.folder(self.root)?;
        Ok(self.contents)
    }

    fn folder(&mut self, folder: &Path) -> anyhow::Result<()> {
        let unreadable = || format!("{} cannot be read", folder.display());
        let real = folder.canonicalize().with_context(unreadable)?;
        ensure!(
            !self.open.contains(&real) && self.open.len() < MAX_DEPTH,
            "{} is a loop of links, or over {MAX_DEPTH} folders deep: list it in {IGNORE_FILE}",
            self.name(folder).display()
        );
        self.open.push(real);
        let outer_rules = self.rules.len();
        let ignore_file = folder.join(IGNORE_FILE);
        if self.is_source && ignore_file.exists() {
            let own_rules = rules(folder, read_text(&ignore_file)?.lines());
            self.rules.push(own_rules.with_context(|| ignore_file.display().to_string())?);
        }
        for entry in fs::read_dir(folder).with_context(unreadable)? {
            self.entries += 1;
            ensure!(
                self.entries <= MAX_ENTRIES && self.contents.len() <= MAX_FILES,
                "it has over {MAX_FILES} files, or {MAX_ENTRIES} entries of any kind: list some \
                 in {IGNORE_FILE}"
            );
            self.entry(&entry.with_context(unreadable)?)?;
        }
        self.rules.truncate(outer_rules);
        self.open.pop();
        Ok(())
    }

    fn entry(&mut self, entry: &fs::DirEntry) -> anyhow::Result<()> {
        let path = entry.path();
        let metadata = fs::metadata(&path);
        if self.is_source && self.leaves_out(&path, metadata.as_ref().ok()) {
            return Ok(());
        }
        let name = self.name(&path);
        let cure = format!("or list it in {IGNORE_FILE}");
        if entry.file_type()?.is_symlink() {
            let Some(target) = path.canonicalize().ok().filter(|it| it.starts_with(self.root))
            else {
                bail!(
                    "{} is a link that leaves the folder or leads nowhere: put a copy there, \
                     {cure}",
                    name.display()
                );
            };
            let defaults = self.rules.first();
            ensure!(
                !defaults.is_some_and(|it| it
                    .matched_path_or_any_parents(&target, target.is_dir())
                    .is_ignore()),
                "{} is a link to {}, which stays out of a zip: put a copy there, {cure}",
                name.display(),
                self.name(&target).display()
            );
        }
        let metadata = metadata.with_context(|| format!("{} cannot be read", name.display()))?;
        if metadata.is_dir() {
            return self.folder(&path);
        }
        ensure!(metadata.is_file(), "{} is a pipe or a device: remove it, {cure}", name.display());
        let is_portable = |name: &&str| {
            name.len() <= PATH_BYTES && !name.contains(|c: char| c == '\\' || c.is_control())
        };
        let Some(name) = name.to_str().filter(is_portable).map(Box::from) else {
            bail!(
                "the name {} is not UTF-8, has a backslash or a control character, or is over \
                 {PATH_BYTES} bytes: rename it, {cure}",
                name.display()
            );
        };
        let is_executable = metadata.permissions().mode() & 0o100 != 0;
        self.contents
            .insert(name, File { path: path.into(), bytes: metadata.len(), is_executable });
        Ok(())
    }

    fn leaves_out(&self, path: &Path, metadata: Option<&fs::Metadata>) -> bool {
        if self.own.iter().any(|own| own == path) {
            return true;
        }
        let is_dir = metadata.is_some_and(fs::Metadata::is_dir);
        let mut verdicts = self.rules.iter().rev().map(|rules| rules.matched(path, is_dir));
        match verdicts.find(|verdict| !verdict.is_none()) {
            Some(verdict) => verdict.is_ignore(),
            None if is_dir => SIGNS_OF_AN_ENVIRONMENT.iter().any(|sign| path.join(sign).exists()),
            None => {
                metadata.is_some_and(|it| it.len() <= MAX_MANIFEST_BYTES)
                    && is_for_the_cluster(path)
            }
        }
    }

    fn name<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(self.root).unwrap_or(path)
    }
}
