//! One set of files for all the runtimes and architectures of a recipe.

use std::collections::BTreeSet;
use std::path::Path;

use super::installer::{self, Target};
use super::project::Project;
use super::tidy;
use crate::blocking;
use crate::model::problem::listing;
use crate::package::contents::{self, Contents};
use crate::package::recipe::Recipe;

pub struct Installed {
    pub files: Contents,
    pub warnings: Vec<String>,
    /// A version in an index never changes. What comes from a folder or a URL may.
    pub is_from_an_index: bool,
}

impl Project {
    /// A layer gets what each of its runtimes and architectures needs.
    pub async fn install(&self, recipe: &Recipe, scratch: &Path) -> anyhow::Result<Installed> {
        let mut all = Contents::new();
        let mut unpinned = BTreeSet::new();
        let mut is_from_an_index = !self.needs.includes_unknown;
        let in_folders = self.needs.in_wheel_folders();
        for runtime in &recipe.runtimes {
            for architecture in &recipe.architectures {
                let target = Target::new(runtime, *architecture)?;
                let folder = scratch.join(format!("{runtime}-{}", architecture.as_str()));
                installer::install(self, &target, &folder).await?;
                let (files, distributions) = blocking::run(|| tidy::list(&folder))?;
                for it in distributions {
                    is_from_an_index &= it.origin.is_none() && !in_folders.contains(&it.name);
                    if let Some(origin) = &it.origin {
                        installer::remove_build(origin, &folder);
                    }
                    if it.origin.is_none() && !self.needs.pins(&it.name, &it.version) {
                        unpinned.insert(format!("{} {}", it.name, it.version));
                    }
                }
                let cure = "that dependency is not the same for all of compatibleRuntimes and \
                            compatibleArchitectures, so make a layer for each";
                blocking::run(|| contents::merge(&mut all, "", files, cure))?;
            }
        }
        let warning = format!(
            "no version is pinned for {}, so the same source may give other bytes on another day: \
             pin them all with `uv pip compile`, or commit an up-to-date uv.lock",
            listing(&unpinned.iter().cloned().collect::<Vec<_>>())
        );
        let warnings = Vec::from_iter((!unpinned.is_empty()).then_some(warning));
        Ok(Installed { files: all, warnings, is_from_an_index })
    }
}
