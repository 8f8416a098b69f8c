//! One object as it was read from a file.

use std::collections::BTreeMap;

use serde_json::Value;

use super::diagnostic::Diagnostic;
use crate::cluster::ObjectKind;

pub const GROUP: &str = "lambda-operator.dev";
pub const API_VERSION: &str = "lambda-operator.dev/v1alpha1";

/// A Kubernetes object of any kind. A `List` in a file gives one document for each item.
#[derive(Clone, Default)]
pub struct Document {
    pub file: String,
    /// The object without the keys that have no value, which the API server drops.
    pub object: Value,
    /// The object with those keys, as one of them may be a misspelling.
    pub(super) as_written: Value,
    /// The line of each field, by a path such as `spec.env[0].name`.
    pub(super) lines: BTreeMap<String, u64>,
}

impl Document {
    pub fn new(as_written: Value) -> Self {
        Self { object: without_nulls(&as_written), as_written, ..Self::default() }
    }

    /// Returns the string at a JSON pointer, or an empty one if there is none.
    pub fn text(&self, pointer: &str) -> &str {
        self.object.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
    }

    pub fn kind(&self) -> &str {
        self.text("/kind")
    }

    pub fn name(&self) -> &str {
        self.text("/metadata/name")
    }

    pub fn namespace<'a>(&'a self, default: &'a str) -> &'a str {
        match self.text("/metadata/namespace") {
            "" => default,
            namespace => namespace,
        }
    }

    /// Whether it is in the operator's API group, even if its kind or version is wrong.
    pub fn is_ours(&self) -> bool {
        self.text("/apiVersion").split('/').next() == Some(GROUP)
    }

    /// Returns its kind, if that is one of the operator's.
    pub fn own_kind(&self) -> Option<ObjectKind> {
        ObjectKind::all().find(|kind| self.is_ours() && kind.as_str() == self.kind())
    }

    /// Makes a diagnostic at the line of `field`, or of its nearest parent that the file has.
    pub(super) fn diagnostic(&self, field: &str, message: impl Into<String>) -> Diagnostic {
        let parents = field.rmatch_indices(['.', '[']).filter_map(|(at, _)| field.get(..at));
        let line =
            [field].into_iter().chain(parents).chain([""]).find_map(|path| self.lines.get(path));
        Diagnostic {
            file: self.file.clone(),
            line: line.copied().unwrap_or_default(),
            field: field.into(),
            message: message.into(),
        }
    }
}

fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        Value::Object(members) => {
            let members = members.iter().filter(|(_, member)| !member.is_null());
            members.map(|(key, member)| (key.clone(), without_nulls(member))).collect()
        }
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => value.clone(),
    }
}
