//! Checking manifests with no cluster and no AWS.
//!
//! First comes *admission*, which is what the API server would check: the metadata, the CRD's
//! schema and its CEL rules. A document that passes then gets the resolver's own checks.

use std::collections::BTreeMap;

use kube_cel::{CompiledSchema, Validator, compile_schema};
use serde_json::{Map, Value, json};

use super::diagnostic::Diagnostic;
use super::document::{API_VERSION, Document, GROUP};
use super::files::Files;
use super::{metadata, schema};
use crate::api::crd;
use crate::cluster::ObjectKind;
use crate::resolve::offline::{self, Mistake};

pub struct Checker {
    /// Each kind's schema, and its compiled CEL rules.
    schemas: BTreeMap<String, (Value, CompiledSchema)>,
    validator: Validator,
}

impl Checker {
    pub fn new() -> serde_json::Result<Self> {
        let schemas = crd::all()?.into_iter().filter_map(|crd| {
            let schema = crd.pointer("/spec/versions/0/schema/openAPIV3Schema")?;
            Some((
                crd.pointer("/spec/names/kind")?.as_str()?.to_owned(),
                (schema.clone(), compile_schema(schema)),
            ))
        });
        Ok(Self { schemas: schemas.collect(), validator: Validator::new() })
    }

    /// Checks every document. Objects of other projects' kinds are passed over.
    pub async fn all(&self, files: &Files) -> Vec<Diagnostic> {
        let mut diagnostics = Vec::new();
        let mut last_seen_at = BTreeMap::new();
        for document in &files.documents {
            let mut found = self.admission(document);
            if found.is_empty()
                && let Some(kind) = document.own_kind()
            {
                found = resolver_checks(files, kind, document).await;

                let key = (kind, document.namespace(&files.namespace), document.name());
                let here = document.diagnostic("metadata.name", "");
                let place = format!("{}:{}", here.file, here.line);
                if let Some(earlier) = last_seen_at.insert(key, place) {
                    let message = format!("the object at {earlier} has this name too: rename one");
                    found.push(Diagnostic { message, ..here });
                }
            }
            found.sort();
            diagnostics.extend(found);
        }
        diagnostics
    }

    /// Returns what the API server would refuse in a new object.
    pub fn admission(&self, document: &Document) -> Vec<Diagnostic> {
        let Some((schema, rules)) = self.schemas.get(document.kind()) else {
            return Vec::from_iter(self.check_unknown_kind(document));
        };
        if document.text("/apiVersion") != API_VERSION {
            return Vec::from_iter(check_other_api_version(document));
        }

        let mut findings = metadata::check(document);
        schema::check(schema, &content(&document.as_written).into(), "", &mut findings);
        self.check_rules(rules, document, &mut findings);
        findings.into_iter().map(|(field, message)| document.diagnostic(&field, message)).collect()
    }

    /// Reports a document that has no schema, unless it seems to be another project's.
    fn check_unknown_kind(&self, document: &Document) -> Option<Diagnostic> {
        let kind = document.kind();
        if kind == "List" {
            Some(document.diagnostic("items", "must be a list of objects"))
        } else if kind.is_empty() && contains_a_manifest(&document.object, 2) {
            let message = "is required at the top level: check its spelling and indentation";
            Some(document.diagnostic("kind", message))
        } else if document.is_ours() {
            let known = self.schemas.keys().map(String::as_str);
            Some(document.diagnostic("kind", schema::unknown("kind", kind, known)))
        } else {
            None
        }
    }

    /// Adds the CEL rules that the document breaks to `findings`.
    fn check_rules(
        &self,
        rules: &CompiledSchema,
        document: &Document,
        findings: &mut schema::Findings,
    ) {
        let mut object = content(&document.object);
        object.insert("metadata".into(), json!({"name": document.name()}));
        let object = Value::from(object);
        // A rule that fails to run has met a value that is already reported as of the wrong type.
        let nothing_reported = findings.is_empty();
        let errors = self.validator.validate_compiled(rules, &object, None).err();
        for error in errors.into_iter().flatten() {
            if error.kind == kube_cel::ErrorKind::ValidationFailure || nothing_reported {
                findings.push((error.field_path, error.message));
            }
        }
    }
}

/// Reports an `apiVersion` that looks like a slip for ours. One that does not is left alone, as
/// another project may have a kind of the same name.
fn check_other_api_version(document: &Document) -> Option<Diagnostic> {
    let group = document.text("/apiVersion").split('/').next().unwrap_or_default();
    let meant_ours = !group.contains('.') || strsim::levenshtein(group, GROUP) <= 4;
    meant_ours.then(|| document.diagnostic("apiVersion", format!("write {API_VERSION}")))
}

/// Returns an object without the members that are checked apart, or that the API server drops.
fn content(object: &Value) -> Map<String, Value> {
    let members = object.as_object().into_iter().flatten();
    members
        .filter(|(key, _)| !["apiVersion", "kind", "metadata", "status"].contains(&key.as_str()))
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

async fn resolver_checks(files: &Files, kind: ObjectKind, document: &Document) -> Vec<Diagnostic> {
    let cluster = files.offline(document.namespace(&files.namespace));
    let spec = document.object.get("spec").unwrap_or(&Value::Null);
    let mistakes = match kind {
        ObjectKind::LambdaFunction => offline::check_function(&cluster, spec).await,
        ObjectKind::LambdaLayer => offline::check_layer(&cluster, spec).await,
        ObjectKind::Account => Vec::new(),
    };
    let diagnostic = |Mistake { pointer, problem }| {
        let field = match pointer {
            Some(pointer) => field_at_pointer(&pointer),
            None => field_in_message(&problem.message),
        };
        document.diagnostic(&field, problem.message)
    };
    mistakes.into_iter().map(diagnostic).collect()
}

/// Whether a document with no kind looks like a manifest all the same. Other YAML, such as a
/// chart's values or a kustomization, may lie beside the manifests and is not an error.
fn contains_a_manifest(value: &Value, depth: u8) -> bool {
    if depth == 0 {
        return false;
    }
    let Some(members) = value.as_object() else { return false };
    (members.contains_key("metadata") && members.contains_key("spec"))
        || members
            .values()
            .any(|member| contains_a_manifest(member, depth - 1) && member.get("kind").is_some())
}

/// Turns a JSON pointer into the spec, such as `/env/0/value`, into `spec.env[0].value`.
fn field_at_pointer(pointer: &str) -> String {
    pointer.split('/').skip(1).fold("spec".into(), |field, step| match step.parse::<usize>() {
        Ok(index) => format!("{field}[{index}]"),
        Err(_) => format!("{field}.{}", step.replace("~1", "/").replace("~0", "~")),
    })
}

/// Returns the first `spec.…` in one of the resolver's messages, which name their field.
fn field_in_message(message: &str) -> String {
    let after = message.split_once("spec.").map_or("", |(_, after)| after);
    let field: String =
        after.chars().take_while(|c| c.is_ascii_alphanumeric() || *c == '.').collect();
    format!("spec.{field}").trim_end_matches('.').into()
}
