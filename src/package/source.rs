//! A recipe's source as it is on disk now, and the build that makes a zip of it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::ensure;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::archive::{self, Existing};
use super::contents::{self, Contents, check_size, digest_of};
use super::recipe::{Entry, Language, Recipe};
use super::{checks, folder, node, python};
use crate::api::INSTALL;
use crate::blocking;
use crate::model::digest::Digest;

/// The files by which a folder is known to have dependencies.
const DEPENDENCY_FILES: [&str; 3] = ["requirements.txt", "pyproject.toml", "package.json"];

/// What is known of a finished zip.
#[derive(Clone, Deserialize, Serialize)]
pub struct Package {
    pub digest: Digest,
    pub zipped: u64,
    pub unzipped: u64,
    pub warnings: Vec<String>,
}

pub struct Built {
    pub package: Package,
    pub zip: PathBuf,
    /// Whether the fingerprint of the source covers all that went into it.
    pub may_be_cached: bool,
}

pub struct Source<'a> {
    recipe: &'a Recipe,
    /// Where the functions that share it enter it.
    entries: &'a BTreeSet<Entry>,
    /// Empty if the source is a zip.
    files: Contents,
    dependencies: Dependencies,
    /// Stands for all that decides the zip, and whether it passes the checks.
    pub fingerprint: Digest,
}

enum Dependencies {
    None,
    Python(python::Project),
    Node(node::Project),
}

impl<'a> Source<'a> {
    /// `own` has the files and folders that the command itself writes to.
    pub fn read(
        recipe: &'a Recipe,
        entries: &'a BTreeSet<Entry>,
        own: &[PathBuf],
    ) -> anyhow::Result<Self> {
        let (mut files, mut dependencies) = (Contents::new(), Dependencies::None);
        if recipe.source.is_dir() {
            let home = home_of_dependencies(recipe);
            // What the user has installed is for their own machine, with their own tools in it.
            let has_own_modules = recipe.installs && node::lists_packages(&home);
            let also = Vec::from_iter(has_own_modules.then_some("node_modules"));
            files = laid_out(recipe, folder::of_source(&recipe.source, &also, own)?)?;
            dependencies = Dependencies::find(recipe, &home)?;
            if !files.is_empty() {
                unzipped_size(&files)?;
            }
        }
        let fingerprint = fingerprint(recipe, entries, &files, &dependencies)?;
        Ok(Self { recipe, entries, files, dependencies, fingerprint })
    }

    /// Returns a warning if Python's dependencies are listed one folder too high, as beside `src/`.
    pub fn misplaced_list(&self) -> Option<String> {
        let Recipe { source, installs, .. } = self.recipe;
        let lists_none =
            *installs && source.is_dir() && !lists_dependencies(&home_of_dependencies(self.recipe));
        let above = source
            .parent()
            .filter(|_| lists_none && self.recipe.language() == Some(Language::Python))?;
        python::Project::find(above).ok()??;
        Some(format!(
            "nothing is installed, as the dependencies are listed in {}, outside the source: move \
             that list in, or name that folder as the source. An empty requirements.txt says that \
             none are needed",
            above.display()
        ))
    }

    /// Works in the empty folder `scratch`, and tells `doing` of each stage.
    pub async fn build(
        self,
        scratch: &Path,
        doing: impl Fn(&'static str),
    ) -> anyhow::Result<Built> {
        let Self { recipe, entries, mut files, dependencies, .. } = self;
        if !recipe.source.is_dir() {
            return blocking::run(|| as_it_is(recipe, entries));
        }
        doing("installing");
        let (installed, warnings, may_be_cached) = match &dependencies {
            Dependencies::None => (Contents::new(), Vec::new(), true),
            Dependencies::Python(project) => {
                let python::Installed { files, warnings, is_from_an_index } =
                    project.install(recipe, scratch).await?;
                (files, warnings, is_from_an_index)
            }
            Dependencies::Node(project) => {
                let (files, warnings) = project.install(recipe, &files, scratch).await?;
                (files, warnings, true)
            }
        };
        doing("zipping");
        blocking::run(|| {
            let cure = "a dependency is also in the source, so remove that copy";
            contents::merge(&mut files, recipe.prefix(), installed, cure)?;
            let unzipped = unzipped_size(&files)?;
            checks::function(recipe, entries, &files)?;
            let zip = scratch.join("package.zip");
            archive::write(&files, &zip)?;
            Ok(Built { package: package(&zip, unzipped, warnings)?, zip, may_be_cached })
        })
    }
}

fn as_it_is(recipe: &Recipe, entries: &BTreeSet<Entry>) -> anyhow::Result<Built> {
    let existing = Existing::open(&recipe.source)?;
    checks::function(recipe, entries, &existing)?;
    let package = package(&recipe.source, existing.unzipped, Vec::new())?;
    Ok(Built { package, zip: recipe.source.clone(), may_be_cached: true })
}

fn package(zip: &Path, unzipped: u64, warnings: Vec<String>) -> anyhow::Result<Package> {
    Ok(Package { digest: digest_of(zip)?, zipped: zip.metadata()?.len(), unzipped, warnings })
}

fn unzipped_size(files: &Contents) -> anyhow::Result<u64> {
    check_size(files.iter().map(|(name, file)| (&**name, file.bytes)))
}

/// A layer's folder may be laid out already, with its list of dependencies in `python/` or
/// `nodejs/`.
fn home_of_dependencies(recipe: &Recipe) -> PathBuf {
    let inner = recipe.source.join(recipe.prefix());
    if lists_dependencies(&inner) { inner } else { recipe.source.clone() }
}

fn lists_dependencies(folder: &Path) -> bool {
    DEPENDENCY_FILES.iter().any(|file| folder.join(file).exists())
}

/// Puts the files where Lambda looks for them.
fn laid_out(recipe: &Recipe, mut files: Contents) -> anyhow::Result<Contents> {
    // It loses the bit on Windows and in most stores of CI artifacts, and is useless without.
    if let Some(bootstrap) = files.get_mut("bootstrap") {
        bootstrap.is_executable = true;
    }
    let prefix = recipe.prefix();
    if prefix.is_empty() || files.keys().any(|name| name.starts_with(prefix)) {
        return Ok(files);
    }
    let is_for_any_runtime = |name: &str| {
        let is_a_library = name.starts_with("lib/") && name.split('.').skip(1).any(|it| it == "so");
        is_a_library || name.starts_with("bin/") || name.starts_with("extensions/")
    };
    let moved = files.extract_if(.., |name, _| !is_for_any_runtime(name)).collect();
    contents::merge(&mut files, prefix, moved, "rename one")?;
    Ok(files)
}

impl Dependencies {
    fn find(recipe: &Recipe, home: &Path) -> anyhow::Result<Self> {
        if !recipe.installs {
            return Ok(Self::None);
        }
        Ok(match recipe.language() {
            Some(Language::Python) => python::Project::find(home)?.map_or(Self::None, Self::Python),
            Some(Language::Node) => node::Project::find(home)?.map_or(Self::None, Self::Node),
            None => {
                let homes = ["", "python", "nodejs"].map(|inner| home.join(inner));
                ensure!(
                    !recipe.is_layer || !homes.iter().any(|home| lists_dependencies(home)),
                    "it lists dependencies: write compatibleRuntimes of one language, such as \
                     [python3.13], or annotate it {INSTALL}: \"false\""
                );
                Self::None
            }
        })
    }

    /// Returns the files that say what is installed. They count even if they are not in the zip.
    fn inputs(&self) -> &[PathBuf] {
        match self {
            Self::None => &[],
            Self::Python(project) => &project.inputs,
            Self::Node(project) => &project.inputs,
        }
    }
}

/// Goes by content, as a checkout gives every file a new time, and a build may keep an old one.
fn fingerprint(
    recipe: &Recipe,
    entries: &BTreeSet<Entry>,
    files: &Contents,
    dependencies: &Dependencies,
) -> anyhow::Result<Digest> {
    let mut hasher = Sha256::new();
    let anywhere = Recipe { source: PathBuf::new(), ..recipe.clone() };
    hasher.update(format!("{} {anywhere:?} {entries:?}\n", env!("CARGO_PKG_VERSION")));
    for (name, file) in files {
        hasher.update(format!("{name:?} {} {:?}\n", file.is_executable, digest_of(&file.path)?));
    }
    let zip = Some(&recipe.source).filter(|source| source.is_file());
    for input in dependencies.inputs().iter().chain(zip) {
        hasher.update(format!("{:?}\n", digest_of(input)?));
    }
    Ok(hasher.into())
}
