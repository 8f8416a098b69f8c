//! What Lambda would accept, and then fail on at the first invocation.

use std::borrow::Cow;
use std::collections::BTreeSet;

use anyhow::{bail, ensure};

use super::recipe::{Entry, Recipe};
use crate::api::code::Architecture;
use crate::limits::MIB;
use crate::manifest::{CodeFiles, handler_mistake, language, likely};

/// A larger file is not searched for the handler's name.
const MAX_HANDLER_BYTES: usize = MIB;

/// For each compiled language, the endings of what its build makes.
const BUILT: [(&str, &[&str]); 2] = [("java", &[".class", ".jar"]), ("dotnet", &[".dll"])];

/// The files of a zip, whether it has been written or not.
pub trait Listing {
    fn names(&self) -> impl Iterator<Item = &str>;

    /// Returns at most the first `bytes` of a file.
    fn start_of(&self, name: &str, bytes: u64) -> Option<Vec<u8>>;
}

pub fn function(
    recipe: &Recipe,
    entries: &BTreeSet<Entry>,
    files: &impl Listing,
) -> anyhow::Result<()> {
    let Some(runtime) = recipe.runtimes.first().filter(|_| !recipe.is_layer) else { return Ok(()) };
    for Entry { handler, has_layers } in entries {
        // With layers, a file that is not here is no mistake, however near another's name is.
        let code = Code { files, offers_names: !has_layers };
        if let Some((_, mistake)) = handler_mistake(runtime, handler, Some(&code), *has_layers) {
            bail!("the handler {handler} would not be found, as {mistake}{}", hint(recipe, files));
        }
        for (_, endings) in BUILT.iter().filter(|(name, _)| *name == language(runtime)) {
            let is_built = |name: &str| endings.iter().any(|ending| name.ends_with(ending));
            ensure!(
                *has_layers || files.names().any(is_built),
                "it has no {} file: build it first, and name the result as the source",
                endings.join(" or ")
            );
        }
    }
    match files.start_of("bootstrap", 20).filter(|_| language(runtime) == "provided") {
        Some(start) => recipe.architectures.iter().try_for_each(|it| program(&start, *it)),
        None => Ok(()),
    }
}

fn hint(recipe: &Recipe, files: &impl Listing) -> &'static str {
    let is_uncompiled = |name: &str| {
        let endings = [".ts", ".go", ".rs"];
        !name.starts_with("node_modules/") && endings.iter().any(|ending| name.ends_with(ending))
    };
    let tops: BTreeSet<_> = files.names().map(|name| Some(name.split_once('/')?.0)).collect();
    if files.names().any(is_uncompiled) {
        ". TypeScript, Go and Rust are not compiled here: name what your build makes as the source"
    } else if tops.len() == 1 && !tops.contains(&None) && recipe.source.is_file() {
        ". All of the zip is in one folder: zip the files in it, and not the folder"
    } else {
        ""
    }
}

/// Checks the start of `bootstrap`, which may also be a script.
fn program(start: &[u8], architecture: Architecture) -> anyhow::Result<()> {
    let machine = match architecture {
        Architecture::X86_64 => 0x3e,
        Architecture::Arm64 => 0xb7,
    };
    let fits = match start {
        [0x7f, b'E', b'L', b'F', .., low, 0] => *low == machine,
        // A program for macOS or for Windows.
        [0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, ..] | [b'M', b'Z', ..] => false,
        _ => true,
    };
    ensure!(
        fits,
        "bootstrap is not built for Linux on {}: build it for that, or correct spec.architectures",
        architecture.as_str()
    );
    Ok(())
}

struct Code<'a, L> {
    files: &'a L,
    offers_names: bool,
}

impl<L: Listing> CodeFiles for Code<'_, L> {
    /// Python's extension modules have a tag before their ending, and Node also takes a handler
    /// from an installed package.
    fn has(&self, file: &str) -> bool {
        let tagged = file.strip_suffix("so");
        let package = format!("{file}/package.json");
        self.files.names().any(|name| {
            let in_a_package = name.strip_prefix("node_modules/");
            name == file
                || in_a_package.is_some_and(|name| name == file || name == package)
                || tagged
                    .is_some_and(|it| name.starts_with(it) && name.rsplit('.').next() == Some("so"))
        })
    }

    fn text(&self, file: &str) -> Option<Cow<'_, str>> {
        let bytes = self.files.start_of(file, MAX_HANDLER_BYTES as u64)?;
        String::from_utf8(bytes).ok().filter(|it| it.len() < MAX_HANDLER_BYTES).map(Into::into)
    }

    /// It is also likely to be a file of this name in another folder.
    fn likely(&self, file: &str) -> Option<String> {
        let names = || self.files.names().filter(|_| self.offers_names);
        let nested = || names().find(|name| name.split_once('/').is_some_and(|it| it.1 == file));
        likely(file, names()).or_else(nested).map(Into::into)
    }

    fn only_file(&self) -> Option<String> {
        let mut names = self.files.names();
        names.next().filter(|_| names.next().is_none()).map(Into::into)
    }
}
