//! Judging a manifest with no cluster and no AWS: schema, CEL rules, then the resolver's own checks.

use std::collections::BTreeMap;

use kube_cel::{CompiledSchema, Validator, compile_schema};
use serde_json::Value;

use super::{Document, Fault, Files, GROUP, schema};
use crate::api::crd;
use crate::resolve;

const API_VERSION: &str = "lambda-operator.dev/v1alpha1";

const METADATA: [&str; 15] = [
    "name",
    "namespace",
    "labels",
    "annotations",
    "generateName",
    "finalizers",
    "ownerReferences",
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "managedFields",
    "selfLink",
];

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
                for problem in
                    resolve::faults(&files.offline(namespace), document.kind(), spec).await
                {
                    found.push(document.fault(&field_in(&problem.message), problem.message));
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
            return if document.is_ours() {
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

        let mut findings = metadata(document);
        let mut object = document.object.clone();
        if let Some(members) = object.as_object_mut() {
            for checked_or_dropped in ["apiVersion", "kind", "metadata", "status"] {
                members.remove(checked_or_dropped);
            }
        }
        schema::check(schema, &object, "", &mut findings);
        if let Some(members) = object.as_object_mut() {
            members.insert("metadata".into(), serde_json::json!({"name": document.name()}));
        }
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

fn metadata(document: &Document) -> schema::Findings {
    let mut findings = Vec::new();
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
    };
    if document.name().len() > 253 || !document.name().split('.').all(is_label) {
        let cure = "must be a name of lower-case letters, digits, '-' and '.'; the name in AWS can be another";
        findings.push(("metadata.name".into(), cure.into()));
    }
    let members = document.object.get("metadata").and_then(Value::as_object).into_iter().flatten();
    for (name, value) in members {
        let path = format!("metadata.{name}");
        if !METADATA.contains(&name.as_str()) {
            findings.push((path, schema::unknown("field", name, METADATA.into_iter())));
        } else if name == "labels" || name == "annotations" {
            let texts =
                serde_json::json!({"type": "object", "additionalProperties": {"type": "string"}});
            schema::check(&texts, value, &path, &mut findings);
        }
    }
    findings
}

/// The resolver's messages name their field.
fn field_in(message: &str) -> String {
    let after = message.split_once("spec.").map_or("", |(_, after)| after);
    let field: String =
        after.chars().take_while(|c| c.is_ascii_alphanumeric() || *c == '.').collect();
    format!("spec.{field}").trim_end_matches('.').into()
}
