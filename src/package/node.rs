//! The production dependencies of a Node project, installed by `npm` for Lambda's platform.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use tokio::process::Command;

use super::contents::{self, Contents, read_text};
use super::folder;
use super::recipe::Recipe;
use super::tool::{self, Failure};
use crate::api::INSTALL;
use crate::api::code::Architecture;
use crate::blocking;
use crate::model::problem::listing;

const LOCKS: [&str; 2] = ["npm-shrinkwrap.json", "package-lock.json"];
const OTHER_LOCKS: [&str; 4] = ["yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb"];
/// npm's own record of what it has installed, which differs by its version and by the registry.
const RECORD: &str = "node_modules/.package-lock.json";
/// The first to take `--os`, `--cpu` and `--libc`. An older one passes over them.
const OLDEST_NPM: [u32; 2] = [10, 3];

pub struct Project {
    folder: PathBuf,
    is_locked: bool,
    /// `package.json`, the lock file and `.npmrc`.
    pub inputs: Vec<PathBuf>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct PackageJson {
    dependencies: BTreeMap<String, String>,
    optional_dependencies: BTreeMap<String, String>,
    dev_dependencies: BTreeMap<String, serde_json::Value>,
    workspaces: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Lock {
    /// By their folders.
    packages: BTreeMap<String, Locked>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Locked {
    has_install_script: bool,
    optional: bool,
}

fn read<T: DeserializeOwned>(path: &Path) -> anyhow::Result<T> {
    serde_json::from_str(&read_text(path)?).map_err(|error| {
        anyhow!("{} is not as npm expects it at line {}: correct it", path.display(), error.line())
    })
}

impl PackageJson {
    fn needs_packages(&self) -> bool {
        let needed = self.dependencies.len() + self.optional_dependencies.len();
        needed > 0 || self.workspaces.is_some()
    }
}

/// Whether a folder's `node_modules` would come from its `package.json`.
pub fn lists_packages(folder: &Path) -> bool {
    read::<PackageJson>(&folder.join("package.json"))
        .is_ok_and(|it| it.needs_packages() || !it.dev_dependencies.is_empty())
}

fn own_build() -> String {
    format!(
        "bundle it with esbuild, or install it yourself and annotate the object {INSTALL}: \
         \"false\""
    )
}

impl Project {
    pub fn find(folder: &Path) -> anyhow::Result<Option<Self>> {
        let file = folder.join("package.json");
        let package: PackageJson = if file.exists() { read(&file)? } else { return Ok(None) };
        if !package.needs_packages() {
            return Ok(None);
        }
        for (name, version) in package.dependencies.iter().chain(&package.optional_dependencies) {
            let path = version.trim_start_matches("file:").trim_start_matches("./");
            ensure!(
                !path.starts_with("..") && !path.starts_with('/') && !path.starts_with("~/"),
                "the dependency {name} is outside the folder: {}",
                own_build()
            );
        }
        let present = |names: &[&str]| -> Vec<_> {
            names.iter().map(|name| folder.join(name)).filter(|path| path.exists()).collect()
        };
        let locks = present(&LOCKS);
        if locks.is_empty() {
            if let Some(other) = present(&OTHER_LOCKS).first() {
                bail!("npm cannot install from {}: {}", other.display(), own_build());
            }
            check_not_in_a_workspace(folder)?;
        }
        let is_locked = !locks.is_empty();
        let inputs = [vec![file], locks, present(&[".npmrc"])].concat();
        Ok(Some(Self { folder: folder.into(), is_locked, inputs }))
    }

    /// Returns the installed files, and warnings. It installs into a copy of `source`, so that the
    /// user's own `node_modules` stays as it is.
    pub async fn install(
        &self,
        recipe: &Recipe,
        source: &Contents,
        scratch: &Path,
    ) -> anyhow::Result<(Contents, Vec<String>)> {
        check_version().await?;
        let mut all = Contents::new();
        let mut with_scripts = Vec::new();
        for architecture in &recipe.architectures {
            let copy = scratch.join(architecture.as_str());
            blocking::run(|| self.copy(source, &copy)).context("its files cannot be copied")?;
            self.run_npm(&copy, *architecture).await?;
            blocking::run(|| {
                let mut files = folder::of_installed(&copy)?;
                files.retain(|name, _| name.split('/').any(|part| part == "node_modules"));
                if let Some(record) = files.remove(RECORD) {
                    with_scripts.extend(unrun_scripts(&read(&record.path)?, &files)?);
                }
                contents::merge(&mut all, "", files, "make a layer for each architecture")
            })?;
        }
        with_scripts.sort();
        with_scripts.dedup();
        Ok((all, self.warnings(&with_scripts)))
    }

    fn copy(&self, source: &Contents, copy: &Path) -> std::io::Result<()> {
        let files = source.values().map(|file| &*file.path);
        for file in files.chain(self.inputs.iter().map(PathBuf::as_path)) {
            let Ok(name) = file.strip_prefix(&self.folder) else { continue };
            let target = copy.join(name);
            if !target.exists() {
                fs::create_dir_all(target.parent().unwrap_or(copy))?;
                fs::copy(file, target)?;
            }
        }
        Ok(())
    }

    /// An install script would build for this machine, and not the same way twice.
    async fn run_npm(&self, copy: &Path, architecture: Architecture) -> anyhow::Result<()> {
        let cpu = match architecture {
            Architecture::X86_64 => "--cpu=x64",
            Architecture::Arm64 => "--cpu=arm64",
        };
        let mut npm = Command::new("npm");
        npm.current_dir(copy).arg(if self.is_locked { "ci" } else { "install" });
        npm.args(["--omit=dev", "--os=linux", cpu, "--libc=glibc", "--ignore-scripts"]);
        npm.args(["--no-bin-links", "--no-audit", "--no-fund", "--no-update-notifier"]);
        tool::run(npm.arg("--loglevel=error")).await.map(drop).map_err(explain)
    }

    fn warnings(&self, with_scripts: &[String]) -> Vec<String> {
        let mut warnings = Vec::new();
        if !self.is_locked {
            warnings.push(
                "it has no package-lock.json, so the same source may give other bytes on another \
                 day: run `npm install`, and commit that file"
                    .into(),
            );
        }
        if !with_scripts.is_empty() {
            warnings.push(format!(
                "the install scripts of {} were not run. If the function needs them, {}",
                listing(with_scripts),
                own_build()
            ));
        }
        warnings
    }
}

/// Alone, npm would look for the workspace's other packages in the registry, where anyone may have
/// put one of the same name.
fn check_not_in_a_workspace(folder: &Path) -> anyhow::Result<()> {
    for root in folder.ancestors().skip(1) {
        let member = folder.strip_prefix(root)?.to_string_lossy();
        let lock = read::<Lock>(&root.join("package-lock.json"));
        ensure!(
            !lock.is_ok_and(|lock| lock.packages.contains_key(&*member)),
            "it is part of the npm workspace {}: {}",
            root.display(),
            own_build()
        );
    }
    Ok(())
}

async fn check_version() -> anyhow::Result<()> {
    let text = tool::run(Command::new("npm").arg("--version")).await.map_err(explain)?;
    let version: Vec<u32> = text.trim().split('.').map_while(|part| part.parse().ok()).collect();
    let [major, minor] = OLDEST_NPM;
    ensure!(
        version.as_slice() >= OLDEST_NPM.as_slice(),
        "npm {} cannot install for another platform: install npm {major}.{minor} or later",
        text.trim()
    );
    Ok(())
}

fn explain(failure: Failure) -> anyhow::Error {
    match failure {
        Failure::NotInstalled => {
            anyhow!("package.json has dependencies, and there is no npm on PATH: install Node.js")
        }
        Failure::Said(words) if words.contains("in sync") => {
            anyhow!("package-lock.json does not fit package.json: run `npm install`, and commit it")
        }
        Failure::Said(words) => anyhow!("npm could not install the dependencies:{words}"),
    }
}

/// Returns the packages that have an install script. Fails for one that is useless without.
fn unrun_scripts(record: &Lock, files: &Contents) -> anyhow::Result<Vec<String>> {
    let mut names = Vec::new();
    for (folder, package) in record.packages.iter().filter(|(_, it)| it.has_install_script) {
        let name = folder.rsplit("node_modules/").next().unwrap_or(folder);
        let is_native = files.contains_key(format!("{folder}/binding.gyp").as_str());
        let is_built = |file: &str| file.contains(name) && file.rsplit('.').next() == Some("node");
        ensure!(
            package.optional || !is_native || files.keys().any(|file| is_built(file)),
            "the dependency {name} has native code, and comes with no build of it: install it on \
             Linux for the function's architecture, and annotate the object {INSTALL}: \"false\""
        );
        names.push(name.into());
    }
    Ok(names)
}
