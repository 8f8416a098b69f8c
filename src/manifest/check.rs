//! Judging a manifest with no cluster and no AWS: schema, CEL rules, then the resolver's own checks.

use std::collections::BTreeMap;

use kube_cel::{CompiledSchema, Validator, compile_schema};
use serde_json::{Map, Value, json};

use super::{Document, Fault, Files, GROUP, metadata, schema};
use crate::api::crd;
use crate::resolve;

const API_VERSION: &str = "lambda-operator.dev/v1alpha1";

pub struct Checker {
    /// By kind.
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

    /// Objects of other kinds are not judged.
    pub async fn all(&self, files: &Files) -> Vec<Fault> {
        let (mut faults, mut first_at) = (Vec::new(), BTreeMap::new());
        for document in &files.documents {
            let mut found = self.admission(document);
            if found.is_empty() && document.is_ours() {
                let namespace = document.namespace(&files.namespace);
                let spec = document.object.get("spec").unwrap_or(&Value::Null);
                for (pointer, problem) in
                    resolve::faults(&files.offline(namespace), document.kind(), spec).await
                {
                    let field =
                        pointer.as_deref().map_or_else(|| field_in(&problem.message), field_at);
                    found.push(document.fault(&field, problem.message));
                }
                let here = document.fault("metadata.name", "");
                if let Some(first) = first_at.insert(
                    (document.kind(), namespace, document.name()),
                    format!("{}:{}", here.file, here.line),
                ) {
                    found.push(Fault {
                        message: format!("the object at {first} has this name too: rename one"),
                        ..here
                    });
                }
            }
            found.sort();
            faults.extend(found);
        }
        faults
    }

    /// What the API server would refuse in a new object.
    pub fn admission(&self, document: &Document) -> Vec<Fault> {
        let (kind, api_version) = (document.kind(), document.text("/apiVersion"));
        let fault = |field: &str, message: String| vec![document.fault(field, message)];
        let Some((schema, compiled)) = self.schemas.get(kind) else {
            let kinds = self.schemas.keys().map(String::as_str);
            return if kind == "List" {
                fault("items", "must be a list of objects".into())
            } else if kind.is_empty() && holds_a_manifest(&document.object, 2) {
                fault(
                    "kind",
                    "is required at the top level: check its spelling and indentation".into(),
                )
            } else if document.is_ours() {
                fault("kind", schema::unknown("kind", kind, kinds))
            } else {
                Vec::new()
            };
        };
        if api_version != API_VERSION {
            // Another project may have a kind of the same name.
            let group = api_version.split('/').next().unwrap_or_default();
            let meant_ours = !group.contains('.') || strsim::levenshtein(group, GROUP) <= 4;
            return if meant_ours {
                fault("apiVersion", format!("write {API_VERSION}"))
            } else {
                Vec::new()
            };
        }

        let mut findings = metadata::check(document);
        let content = |whole: &Value| -> Map<_, _> {
            let members = whole.as_object().into_iter().flatten();
            let is_checked_or_dropped =
                |key: &str| ["apiVersion", "kind", "metadata", "status"].contains(&key);
            members
                .filter(|(key, _)| !is_checked_or_dropped(key))
                .map(|(key, value)| (key.clone(), value.clone()))
                .collect()
        };
        schema::check(schema, &content(&document.as_written).into(), "", &mut findings);
        let mut object = content(&document.object);
        object.insert("metadata".into(), json!({"name": document.name()}));
        let object = Value::from(object);
        // A rule that fails to run has met a value that is already reported as of the wrong type.
        let is_sound = findings.is_empty();
        let broken =
            self.validator.validate_compiled(compiled, &object, None).err().into_iter().flatten();
        let broken =
            broken.filter(|error| error.kind == kube_cel::ErrorKind::ValidationFailure || is_sound);
        findings.extend(broken.map(|error| (error.field_path, error.message)));
        findings.into_iter().map(|(field, message)| document.fault(&field, message)).collect()
    }
}

/// Other YAML, such as a chart's values or a kustomization, may lie beside the manifests.
fn holds_a_manifest(value: &Value, depth: u8) -> bool {
    let Some(members) = value.as_object().filter(|_| depth > 0) else { return false };
    (members.contains_key("metadata") && members.contains_key("spec"))
        || members
            .values()
            .any(|member| holds_a_manifest(member, depth - 1) && member.get("kind").is_some())
}

fn field_at(pointer: &str) -> String {
    pointer.split('/').skip(1).fold("spec".into(), |field, step| match step.parse::<usize>() {
        Ok(index) => format!("{field}[{index}]"),
        Err(_) => format!("{field}.{}", step.replace("~1", "/").replace("~0", "~")),
    })
}

/// The resolver's messages name their field.
fn field_in(message: &str) -> String {
    let after = message.split_once("spec.").map_or("", |(_, after)| after);
    let field: String =
        after.chars().take_while(|c| c.is_ascii_alphanumeric() || *c == '.').collect();
    format!("spec.{field}").trim_end_matches('.').into()
}
