//! What the API server asks of any object's `metadata`.

use serde_json::{Value, json};

use super::document::Document;
use super::schema;

const KNOWN_FIELDS: [&str; 15] = [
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

const NAME_RULE: &str =
    "must be a name of lower-case letters, digits, '-' and '.'; the name in AWS can be another";
const NAMESPACE_RULE: &str = "must be a string of at most 63 lower-case letters, digits and '-'";
const NAME_PART_RULE: &str =
    "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";

pub fn check(document: &Document) -> schema::Findings {
    let mut findings = Vec::new();
    if !is_dns_subdomain(document.name()) {
        findings.push(("metadata.name".into(), NAME_RULE.into()));
    }
    let members = document.object.get("metadata").and_then(Value::as_object).into_iter().flatten();
    for (name, value) in members {
        let path = format!("metadata.{name}");
        let is_namespace = |text: &str| text.is_empty() || (text.len() <= 63 && is_dns_label(text));
        match name.as_str() {
            "namespace" if !value.as_str().is_some_and(is_namespace) => {
                findings.push((path, NAMESPACE_RULE.into()));
            }
            "labels" | "annotations" => {
                check_entries(value, &path, name == "labels", &mut findings);
            }
            _ if KNOWN_FIELDS.contains(&name.as_str()) => {}
            _ => findings.push((path, schema::unknown("field", name, KNOWN_FIELDS.into_iter()))),
        }
    }
    findings
}

/// Checks the labels or the annotations.
fn check_entries(map: &Value, path: &str, are_labels: bool, findings: &mut schema::Findings) {
    let texts = json!({"type": "object", "additionalProperties": {"type": "string"}});
    schema::check(&texts, map, path, findings);
    for (key, value) in map.as_object().into_iter().flatten() {
        let (domain, name) = key.split_once('/').unwrap_or(("none", key));
        let domain = if are_labels { domain.to_owned() } else { domain.to_lowercase() };
        if !is_dns_subdomain(&domain) || !is_name_part(name) {
            findings.push((
                format!("{path}.{key}"),
                format!("a key is an optional domain and '/', then {NAME_PART_RULE}"),
            ));
        } else if are_labels
            && value.as_str().is_some_and(|text| !text.is_empty() && !is_name_part(text))
        {
            findings.push((format!("{path}.{key}"), format!("must be {NAME_PART_RULE}")));
        }
    }
}

fn is_dns_subdomain(text: &str) -> bool {
    text.len() <= 253 && text.split('.').all(is_dns_label)
}

fn is_dns_label(text: &str) -> bool {
    !text.is_empty()
        && text.trim_matches('-') == text
        && text.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-')
}

/// Whether `text` can be a label's value, or the part of a key that follows its domain.
fn is_name_part(text: &str) -> bool {
    let marks = ['-', '_', '.'];
    (1..=63).contains(&text.len())
        && text.trim_matches(marks) == text
        && text.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(&c))
}
