//! What a manifest asks of `package`.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::api::code::Architecture;
use crate::api::{INSTALL, SOURCE};
use crate::cluster::ObjectKind;
use crate::manifest::{Document, language};

/// All that decides the bytes of a zip, besides the files.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Recipe {
    /// With no links in it, so that each source has one spelling.
    pub source: PathBuf,
    pub is_layer: bool,
    pub installs: bool,
    pub runtimes: Vec<String>,
    pub architectures: Vec<Architecture>,
}

/// Where Lambda enters a function's code.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub handler: String,
    /// A layer may bring the handler.
    pub has_layers: bool,
}

/// The languages whose dependencies are installed here.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    Node,
}

/// The rest of the spec is not looked at, as an overlay may still complete it.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Spec {
    runtime: Option<String>,
    compatible_runtimes: Vec<String>,
    #[serde(alias = "compatibleArchitectures")]
    architectures: Vec<Architecture>,
    runtime_config: Option<Value>,
}

impl Recipe {
    pub fn of(document: &Document, source: &Path) -> anyhow::Result<Self> {
        if let Some(field) = document.field_against_source() {
            bail!("{field} says where the code comes from, and so does {SOURCE}: remove one");
        }
        let object = document.object();
        let install = object.pointer("/metadata/annotations").and_then(|all| all.get(INSTALL));
        let installs = match install.map(Value::as_str) {
            None | Some(Some("true")) => true,
            Some(Some("false")) => false,
            Some(_) => bail!("write {INSTALL}: \"false\", with the quotes, or remove it"),
        };
        ensure!(
            document.annotation(SOURCE).is_some_and(|path| !path.is_empty()),
            "{SOURCE} is empty: write a path, which is . for the manifest's own folder"
        );
        let spec: Spec = serde_path_to_error::deserialize(document.spec())
            .map_err(|error| anyhow::anyhow!("spec.{error}: see `lambda-operator validate`"))?;
        let is_layer = document.own_kind() == Some(ObjectKind::LambdaLayer);
        ensure!(
            is_layer || spec.runtime.is_some() || spec.runtime_config.is_some(),
            "spec.runtime decides what is installed: write it, such as runtime: python3.13"
        );
        let mut architectures = spec.architectures;
        if architectures.is_empty() {
            architectures.push(Architecture::default());
        }
        let source = source.canonicalize().with_context(|| {
            format!(
                "{} cannot be read: build it first, or correct {SOURCE}, which is relative to the \
                 manifest's folder, or for standard input to yours",
                source.display()
            )
        })?;
        let runtimes = spec.runtime.into_iter().chain(spec.compatible_runtimes).collect();
        Ok(Self { source, is_layer, installs, runtimes, architectures })
    }

    /// Returns the language that all of its runtimes share.
    pub fn language(&self) -> Option<Language> {
        let all_are = |name| self.runtimes.iter().all(|runtime| language(runtime) == name);
        let known = [("python", Language::Python), ("nodejs", Language::Node)];
        known
            .into_iter()
            .find(|(name, _)| !self.runtimes.is_empty() && all_are(*name))
            .map(|it| it.1)
    }

    /// Returns the folder of the zip in which the runtime looks for packages.
    pub fn prefix(&self) -> &'static str {
        match self.language().filter(|_| self.is_layer) {
            Some(Language::Python) => "python/",
            Some(Language::Node) => "nodejs/",
            None => "",
        }
    }
}

impl Entry {
    pub fn of(document: &Document) -> Option<Self> {
        let spec = document.spec();
        let layers = spec.get("layers").and_then(Value::as_array);
        Some(Self {
            handler: spec.get("handler")?.as_str()?.into(),
            has_layers: layers.is_some_and(|layers| !layers.is_empty()),
        })
    }
}
