//! A *mention* is a place in a spec that names another object, and perhaps one of its keys.

use serde_json::Value;

use super::document::API_VERSION;
use super::path::{select, text};
use crate::api::code::FLUX_API_VERSION;
use crate::resolve::{Input, InputKind, ObjectId};

pub struct Mention<'a> {
    /// The path of the field that has the object's `name`.
    pub field: String,
    pub id: ObjectId<'a>,
    pub takes: Takes<'a>,
    /// Whether the spec does without it, if the object or the key is absent.
    pub optional: bool,
}

/// What a spec takes from an object.
#[derive(Clone, Copy)]
pub enum Takes<'a> {
    /// One key, as a variable.
    Variable(&'a str),
    /// Every key, as variables whose names have this prefix.
    Variables(&'a str),
    /// One key of `data`, for a reference.
    Value(&'a str),
    /// Another field, for a reference.
    Field,
    Whole,
}

/// The fields that name an object of a fixed kind, each with that API version and kind.
const FIXED: [(&str, &str, &str); 9] = [
    ("env[].valueFrom.secretKeyRef", "v1", "Secret"),
    ("env[].valueFrom.configMapKeyRef", "v1", "ConfigMap"),
    ("envFrom[].secretRef", "v1", "Secret"),
    ("envFrom[].configMapRef", "v1", "ConfigMap"),
    ("code.configMap", "v1", "ConfigMap"),
    ("layers[]", API_VERSION, "LambdaLayer"),
    ("httpRoutes[].api", API_VERSION, "HTTPAPI"),
    ("aliases[].httpRoutes[].api", API_VERSION, "HTTPAPI"),
    ("accountRef", API_VERSION, "AWSAccount"),
];

/// Lists the mentions of a spec.
pub fn of(spec: &Value) -> Vec<Mention<'_>> {
    let mut all = Vec::new();
    for (pattern, api_version, kind) in FIXED {
        for (field, entry) in select(spec, pattern) {
            let Some(name) = text(entry, "/name") else { continue };
            let takes = match text(entry, "/key") {
                Some(key) => Takes::Variable(key),
                None if pattern.starts_with("envFrom") => {
                    let index = field.split(['[', ']']).nth(1).unwrap_or_default();
                    Takes::Variables(text(spec, &format!("/envFrom/{index}/prefix")).unwrap_or(""))
                }
                None => Takes::Whole,
            };
            let optional = entry.get("optional").is_some_and(|optional| optional == true);
            all.push(Mention { field, id: ObjectId { api_version, kind, name }, takes, optional });
        }
    }
    all.extend(of_flux_source(spec));
    let references = select(spec, "references[]").into_iter();
    all.extend(references.filter_map(|(field, entry)| of_reference(&field, entry)));
    all
}

fn of_flux_source(spec: &Value) -> Option<Mention<'_>> {
    let id = ObjectId {
        api_version: FLUX_API_VERSION,
        kind: text(spec, "/code/sourceRef/kind")?,
        name: text(spec, "/code/sourceRef/name")?,
    };
    Some(Mention { field: "spec.code.sourceRef".into(), id, takes: Takes::Whole, optional: false })
}

fn of_reference<'a>(field: &str, entry: &'a Value) -> Option<Mention<'a>> {
    let id = ObjectId {
        api_version: text(entry, "/objectRef/apiVersion")?,
        kind: text(entry, "/objectRef/kind")?,
        name: text(entry, "/objectRef/name")?,
    };
    let path = text(entry, "/objectRef/fieldPath")?;
    let bracketed = path.strip_prefix("data[").and_then(|rest| rest.strip_suffix(']'));
    let dotted = path.strip_prefix("data.").filter(|key| !key.contains(['.', '[']));
    let key = bracketed.or(dotted).map(|key| key.trim_matches(['\'', '"']));
    Some(Mention {
        field: format!("{field}.objectRef"),
        id,
        takes: key.map_or(Takes::Field, Takes::Value),
        optional: entry.get("default").is_some(),
    })
}

impl Mention<'_> {
    /// Returns the object as an input, if it is a Secret or a ConfigMap.
    pub fn input(&self) -> Option<Input> {
        match (self.id.api_version, self.id.kind) {
            ("v1", "Secret") => Some(Input::new(InputKind::Secret, self.id.name)),
            ("v1", "ConfigMap") => Some(Input::new(InputKind::ConfigMap, self.id.name)),
            _ => None,
        }
    }
}
