//! One object as it was read from a file.

use std::sync::Arc;

use serde_json::Value;

use super::diagnostic::{Diagnostic, Severity};
use super::findings::Findings;
use super::node::{Node, Nulls};
use crate::cluster::ObjectKind;

pub const GROUP: &str = "lambda-operator.dev";
pub const API_VERSION: &str = "lambda-operator.dev/v1alpha1";
/// What stands for a file's name where there is none.
pub const STANDARD_INPUT: &str = "<stdin>";

/// A Kubernetes object of any kind. A `List` in a file gives one document for each item.
pub struct Document {
    file: Arc<str>,
    pub(super) root: Node,
    /// It names a source and has no code yet, and `root` has a stand-in for that.
    pub is_unpackaged: bool,
}

impl From<&Value> for Document {
    fn from(object: &Value) -> Self {
        Self::new("".into(), object.into())
    }
}

impl Document {
    pub(super) fn new(file: Arc<str>, root: Node) -> Self {
        Self { file, root, is_unpackaged: false }
    }

    pub fn file(&self) -> &str {
        &self.file
    }

    /// Whether both come from one reading of one file.
    pub fn is_beside(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.file, &other.file)
    }

    pub fn is_from_a_file(&self) -> bool {
        *self.file != *STANDARD_INPUT
    }

    /// Returns the object with every key that the file has.
    pub fn as_written(&self) -> Value {
        self.root.to_value(Nulls::Keep)
    }

    /// Like [`Self::as_written`], with these fields set.
    pub fn merged_with(&self, fields: &Value) -> Value {
        let mut root = Node::from(&self.as_written());
        root.merge(fields);
        root.to_value(Nulls::Keep)
    }

    /// Returns the object without the keys that have no value, which the API server drops.
    pub fn object(&self) -> Value {
        self.root.to_value(Nulls::Drop)
    }

    /// Like [`Self::object`], for the spec alone.
    pub fn spec(&self) -> Value {
        self.root.get("spec").map(|spec| spec.to_value(Nulls::Drop)).unwrap_or_default()
    }

    /// Returns the string that `keys` lead to, or an empty one if there is none.
    pub(super) fn text(&self, keys: &[&str]) -> &str {
        let node = keys.iter().try_fold(&self.root, |node, key| node.get(key));
        node.and_then(Node::as_str).unwrap_or_default()
    }

    pub fn api_version(&self) -> &str {
        self.text(&["apiVersion"])
    }

    pub fn kind(&self) -> &str {
        self.text(&["kind"])
    }

    pub fn name(&self) -> &str {
        self.text(&["metadata", "name"])
    }

    pub fn annotation(&self, name: &str) -> Option<&str> {
        self.root.get("metadata")?.get("annotations")?.get(name)?.as_str()
    }

    pub fn namespace<'a>(&'a self, default: &'a str) -> &'a str {
        match self.text(&["metadata", "namespace"]) {
            "" => default,
            namespace => namespace,
        }
    }

    /// Whether it is in the operator's API group, even if its kind or version is wrong.
    pub fn is_ours(&self) -> bool {
        self.api_version().split('/').next() == Some(GROUP)
    }

    pub fn is_for_kustomize(&self) -> bool {
        self.api_version().starts_with("kustomize.config.k8s.io/")
    }

    /// Returns its kind, if that is one of the operator's.
    pub fn own_kind(&self) -> Option<ObjectKind> {
        ObjectKind::all().find(|kind| self.is_ours() && kind.as_str() == self.kind())
    }

    /// Returns `file:line` of its name, by which a diagnostic of another object points to it.
    pub fn place(&self) -> String {
        format!("{}:{}", self.file, self.root.follow("metadata.name").0.line)
    }

    /// Puts each finding at the line of its field, or of the nearest parent that the file has.
    pub(super) fn diagnostics(&self, findings: Findings, severity: Severity) -> Vec<Diagnostic> {
        let diagnostic = |(field, message): (String, String)| {
            let line = self.root.follow(&field).0.line;
            Diagnostic::of_file(self.file.clone(), line, message).with_field(field, severity)
        };
        findings.into_vec().into_iter().map(diagnostic).collect()
    }
}
