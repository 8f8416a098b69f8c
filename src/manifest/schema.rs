//! The structural half of a CRD's schema, for the few keywords that this project's CRDs use.
//!
//! A general validator would not do: Kubernetes refuses unknown fields and duplicate keys of a list,
//! and no message here may quote a value.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::yaml::join;

const STRAY_KEY: &str = "has a key with no value that is no field: look for a misspelling, a ':' with no space after it, or a value with a ',' that needs quotes";

/// A field, and what is wrong with it.
pub type Findings = Vec<(String, String)>;

pub fn check(schema: &Value, value: &Value, path: &str, findings: &mut Findings) {
    let keyword = |name: &str| schema.get(name).unwrap_or(&Value::Null);
    let mut fault = |message: String| findings.push((path.into(), message));
    if let Some(expected) = keyword("type").as_str().and_then(|type_| mistyped(type_, value)) {
        return fault(format!("must be {expected}"));
    }
    if let Some(choices) = keyword("enum").as_array().filter(|choices| !choices.contains(value)) {
        let choices: Vec<_> =
            choices.iter().map(|choice| choice.to_string().replace('"', "")).collect();
        fault(format!("must be one of: {}", choices.join(", ")));
    }
    if keyword("format") == "date-time"
        && value.as_str().is_some_and(|text| text.parse::<k8s_openapi::jiff::Timestamp>().is_err())
    {
        fault("must be a time such as 2026-01-31T12:00:00Z".into());
    }
    let count = |count: usize| u32::try_from(count).ok().map(f64::from);
    let (size, bounds, verb, unit) = match value {
        Value::Number(number) => (number.as_f64(), ["minimum", "maximum"], "be", ""),
        Value::String(text) => {
            (count(text.chars().count()), ["minLength", "maxLength"], "have", " characters")
        }
        Value::Array(items) => (count(items.len()), ["minItems", "maxItems"], "have", " items"),
        Value::Object(members) => {
            (count(members.len()), ["minProperties", "maxProperties"], "have", " entries")
        }
        _ => return,
    };
    match bounds.map(|bound| keyword(bound).as_f64()) {
        [Some(least), _] if size < Some(least) => {
            fault(format!("must {verb} at least {least}{unit}"));
        }
        [_, Some(most)] if size > Some(most) => fault(format!("must {verb} at most {most}{unit}")),
        _ => {}
    }
    match value {
        Value::Array(items) => list(schema, items, path, findings),
        Value::Object(members) => object(schema, members, path, findings),
        _ => {}
    }
}

fn mistyped(type_: &str, value: &Value) -> Option<&'static str> {
    let (fits, expected) = match type_ {
        "string" if value.is_number() || value.is_boolean() => {
            (false, "a string: put it in quotes")
        }
        "string" => (value.is_string(), "a string"),
        "integer" => (
            value.as_f64().is_some_and(|number| number.fract() == 0.0),
            "a whole number, with no quotes or unit",
        ),
        "number" => (value.is_number(), "a number, with no quotes"),
        "boolean" => (value.is_boolean(), "true or false, with no quotes"),
        "array" => (value.is_array(), "a list: start each item with '- '"),
        _ => (value.is_object(), "an object, with fields of its own"),
    };
    (!fits).then_some(expected)
}

fn list(schema: &Value, items: &[Value], path: &str, findings: &mut Findings) {
    let key = schema.pointer("/x-kubernetes-list-map-keys/0").and_then(Value::as_str);
    let mut seen = BTreeSet::new();
    for (index, item) in items.iter().enumerate() {
        let path = format!("{path}[{index}]");
        check(schema.get("items").unwrap_or(&Value::Null), item, &path, findings);
        if let Some(key) =
            key.filter(|key| item.get(key).is_some_and(|name| !seen.insert(name.to_string())))
        {
            findings.push((
                join(&path, key),
                format!("an earlier item has this {key}: remove or rename one"),
            ));
        }
    }
}

fn object(schema: &Value, members: &Map<String, Value>, path: &str, findings: &mut Findings) {
    let known = schema.get("properties").and_then(Value::as_object);
    let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
    for name in required
        .filter_map(Value::as_str)
        .filter(|name| members.get(*name).is_none_or(Value::is_null))
    {
        findings.push((join(path, name), "is required: add it".into()));
    }
    for (name, member) in members {
        match (
            known.and_then(|known| known.get(name)).or(schema.get("additionalProperties")),
            known,
        ) {
            (Some(_), _) if member.is_null() => {}
            // It may be part of a secret value, so it is not named.
            (None, Some(_)) if member.is_null() => findings.push((path.into(), STRAY_KEY.into())),
            (Some(schema), _) => check(schema, member, &join(path, name), findings),
            (None, Some(known)) => findings
                .push((join(path, name), unknown("field", name, known.keys().map(String::as_str)))),
            (None, None) => {}
        }
    }
}

pub fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let likeness = known
        .map(|other| (strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase()), other));
    match likeness.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(score, _)| *score > 0.8) {
        Some((_, other)) => format!("there is no such {what}: did you mean {other}?"),
        None => format!("there is no such {what}: remove it, or see the field reference"),
    }
}
