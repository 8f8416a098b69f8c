//! The *source* of a function or layer: the folder or zip from which `package` makes its code.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::document::Document;
use super::findings::Findings;
use super::node::Node;
use super::spelling::typo_distance;
use crate::api::{INSTALL, SOURCE};
use crate::cluster::ObjectKind;

/// The fields of `code` that `package` would have to remove to write its own.
const IN_THE_WAY: [&str; 5] = ["image", "inline", "configMap", "sourceRef", "s3.version"];

impl Document {
    /// Returns the path of its source. The annotation is relative to the manifest's folder.
    pub fn source(&self) -> Option<PathBuf> {
        let has_code =
            matches!(self.own_kind()?, ObjectKind::LambdaFunction | ObjectKind::LambdaLayer);
        let source = self.annotation(SOURCE).filter(|_| has_code)?;
        Some(Path::new(self.file()).parent()?.join(source))
    }

    /// Returns a field that says that the code comes from elsewhere than `package` puts it.
    pub fn field_against_source(&self) -> Option<String> {
        let is_set =
            |field: &String| matches!(self.root.follow(field), (node, true) if !node.is_null());
        IN_THE_WAY.iter().map(|field| format!("spec.code.{field}")).find(is_set)
    }

    /// Gives an object that has not been packaged yet a `code` of the shape that it will have, so
    /// that the rest of it can be checked.
    pub fn assume_packaged(&mut self) {
        let has_an_object = self.root.follow("spec.code.s3.key").1;
        if self.source().is_some() && !has_an_object && self.field_against_source().is_none() {
            let s3 = json!({"bucket": "not-packaged", "key": "not-packaged"});
            self.root.merge(&json!({"spec": {"code": {"s3": s3}}}));
            self.is_unpackaged = true;
        }
    }
}

pub fn warn(document: &Document, warnings: &mut Findings) {
    let annotations = document.root.get("metadata").and_then(|it| it.get("annotations"));
    for (name, _) in annotations.map(Node::members).unwrap_or_default() {
        let is_a_typo = |meant: &&str| **name != **meant && typo_distance(name, meant).is_some();
        if let Some(meant) = [SOURCE, INSTALL].into_iter().find(is_a_typo) {
            warnings.add(format!("metadata.annotations.{name}"), format!("did you mean {meant}?"));
        }
    }
    if let Some(field) = document.source().and(document.field_against_source()) {
        warnings.add(field, format!("`package` refuses it: remove it, or remove {SOURCE}"));
    }
}
