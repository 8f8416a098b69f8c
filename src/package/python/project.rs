//! Finding the file that lists a Python project's dependencies.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::requirements::{Needs, normalized};
use crate::package::contents::read_text;

const EXPORT: &str = "export them to a requirements.txt in the same folder";

pub struct Project {
    pub(super) folder: PathBuf,
    pub(super) list: List,
    pub(super) needs: Needs,
    /// Every file that was read to find this out.
    pub inputs: Vec<PathBuf>,
}

pub enum List {
    Requirements,
    Pyproject {
        dependencies: Vec<String>,
        /// It has a `uv.lock`, its own or its workspace's.
        is_locked: bool,
        /// It says where packages come from in a way that only uv reads.
        has_uv_sources: bool,
    },
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Pyproject {
    project: Metadata,
    tool: Tools,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Metadata {
    dependencies: Vec<String>,
    dynamic: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tools {
    uv: Uv,
    poetry: Poetry,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "kebab-case", default)]
struct Uv {
    sources: BTreeMap<String, toml::Value>,
    index: Vec<Index>,
    find_links: Vec<String>,
    pip: Option<Box<Self>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Index {
    url: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Poetry {
    dependencies: toml::Table,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Lock {
    package: Vec<Locked>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Locked {
    name: String,
    version: String,
    source: BTreeMap<String, String>,
}

impl Locked {
    fn folder(&self) -> Option<&String> {
        ["editable", "directory", "virtual"].iter().find_map(|kind| self.source.get(*kind))
    }
}

/// The parser's own words quote the line, which may hold an index's password.
fn read<T: DeserializeOwned>(path: &Path) -> anyhow::Result<T> {
    let text = read_text(path)?;
    toml::from_str(&text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.matches('\n').count() + 1;
        anyhow!("{} is not valid at line {line}: correct it", path.display())
    })
}

impl Project {
    /// Returns `None` if there is nothing to install. `requirements.txt` goes first.
    pub fn find(folder: &Path) -> anyhow::Result<Option<Self>> {
        let mut project = Self {
            folder: folder.into(),
            list: List::Requirements,
            needs: Needs::default(),
            inputs: Vec::new(),
        };
        let requirements = folder.join("requirements.txt");
        if requirements.exists() {
            project.needs.read_file(&requirements, folder, &mut project.inputs)?;
        }
        if !project.needs.is_any && folder.join("pyproject.toml").exists() {
            project.read_pyproject()?;
        }
        ensure!(
            project.needs.is_any || requirements.exists() || !folder.join("Pipfile").exists(),
            "the dependencies in a Pipfile are not installed: {EXPORT}"
        );
        project.find_wheel_folders();
        Ok(Some(project).filter(|project| project.needs.is_any))
    }

    /// Adds those of the installers' own settings, which uv also takes from the folders above.
    fn find_wheel_folders(&mut self) {
        for home in self.folder.ancestors() {
            let in_pyproject = read::<Pyproject>(&home.join("pyproject.toml")).map(|it| it.tool.uv);
            for uv in [read(&home.join("uv.toml")), in_pyproject].into_iter().flatten() {
                let links = uv.pip.iter().flat_map(|pip| &pip.find_links).chain(&uv.find_links);
                for folder in links.chain(uv.index.iter().map(|index| &index.url)) {
                    self.needs.add_wheel_folder(home, folder);
                }
            }
        }
        for list in ["UV_FIND_LINKS", "PIP_FIND_LINKS"].map(std::env::var).into_iter().flatten() {
            for folder in list.split([',', ' ']).filter(|folder| !folder.is_empty()) {
                self.needs.add_wheel_folder(&self.folder, folder);
            }
        }
    }

    fn read_pyproject(&mut self) -> anyhow::Result<()> {
        let file = self.folder.join("pyproject.toml");
        let Pyproject { project, tool } = read(&file)?;
        self.inputs.push(file);
        let are_elsewhere = project.dynamic.iter().any(|field| field == "dependencies")
            || tool.poetry.dependencies.keys().any(|name| name != "python");
        ensure!(
            !are_elsewhere,
            "pyproject.toml has dependencies elsewhere than in [project], as for Poetry: {EXPORT}"
        );
        for dependency in &project.dependencies {
            self.needs.add(dependency, &self.folder);
        }
        let is_a_folder = |source: &toml::Value| {
            let path = source.get("path").and_then(toml::Value::as_str);
            source.get("workspace").is_some()
                || path.is_some_and(|it| self.folder.join(it).is_dir())
        };
        let local = tool.uv.sources.iter().filter(|(_, source)| is_a_folder(source));
        self.needs.local.extend(local.map(|(name, _)| normalized(name)));
        self.list = List::Pyproject {
            dependencies: project.dependencies,
            is_locked: self.read_lock()?,
            has_uv_sources: !tool.uv.sources.is_empty() || !tool.uv.index.is_empty(),
        };
        Ok(())
    }

    /// Returns whether there is one. A workspace has one lock, at its root.
    fn read_lock(&mut self) -> anyhow::Result<bool> {
        let Some(root) = self.folder.ancestors().find(|root| root.join("uv.lock").exists()) else {
            return Ok(false);
        };
        let Lock { package: packages } = read(&root.join("uv.lock"))?;
        let is_this = |package: &Locked| {
            let folder = package.folder().and_then(|it| root.join(it).canonicalize().ok());
            folder.is_some_and(|folder| folder == self.folder)
        };
        if !packages.iter().any(is_this) {
            return Ok(false);
        }
        for package in packages.iter().filter(|package| !is_this(package)) {
            let name = normalized(&package.name);
            self.needs.local.extend(package.folder().map(|_| name.clone()));
            self.needs.locked.insert((name, package.version.clone()));
        }
        self.inputs.extend(["uv.lock", "pyproject.toml"].map(|name| root.join(name)));
        Ok(true)
    }
}
