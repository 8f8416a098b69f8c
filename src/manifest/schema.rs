//! The structural half of a CRD's schema, for the few keywords that this project's CRDs use.
//!
//! A general validator would not do: Kubernetes refuses unknown fields and duplicate keys of a
//! list, and no message here may quote a value.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::yaml::join;

const STRAY_KEY: &str = "has a key with no value that is no field: look for a misspelling, a \
                         ':' with no space after it, or a value with a ',' that needs quotes";

/// Pairs of a field's path and what is wrong with that field.
pub type Findings = Vec<(String, String)>;

/// Checks `value`, which is at `path`, and everything in it.
pub fn check(schema: &Value, value: &Value, path: &str, findings: &mut Findings) {
    let type_ = schema.get("type").and_then(Value::as_str);
    if let Some(expected) = type_.and_then(|type_| mistyped(type_, value)) {
        findings.push((path.into(), format!("must be {expected}")));
        return;
    }
    let messages =
        [check_enum(schema, value), check_format(schema, value), check_bounds(schema, value)];
    findings.extend(messages.into_iter().flatten().map(|message| (path.into(), message)));
    match value {
        Value::Array(items) => check_list(schema, items, path, findings),
        Value::Object(members) => check_object(schema, members, path, findings),
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => {}
    }
}

fn check_enum(schema: &Value, value: &Value) -> Option<String> {
    let choices = schema.get("enum")?.as_array()?;
    if choices.contains(value) {
        return None;
    }
    let choices: Vec<_> =
        choices.iter().map(|choice| choice.to_string().replace('"', "")).collect();
    Some(format!("must be one of: {}", choices.join(", ")))
}

fn check_format(schema: &Value, value: &Value) -> Option<String> {
    let is_invalid = schema.get("format")? == "date-time"
        && value.as_str()?.parse::<k8s_openapi::jiff::Timestamp>().is_err();
    is_invalid.then(|| "must be a time such as 2026-01-31T12:00:00Z".into())
}

/// Checks the range of a number, or the length of a string, list or object.
fn check_bounds(schema: &Value, value: &Value) -> Option<String> {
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
        Value::Null | Value::Bool(_) => return None,
    };
    match bounds.map(|bound| schema.get(bound).and_then(Value::as_f64)) {
        [Some(least), _] if size < Some(least) => {
            Some(format!("must {verb} at least {least}{unit}"))
        }
        [_, Some(most)] if size > Some(most) => Some(format!("must {verb} at most {most}{unit}")),
        _ => None,
    }
}

/// Describes what `value` should be, if it is not of `type_`.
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

fn check_list(schema: &Value, items: &[Value], path: &str, findings: &mut Findings) {
    let key = schema.pointer("/x-kubernetes-list-map-keys/0").and_then(Value::as_str);
    let mut seen = BTreeSet::new();
    for (index, item) in items.iter().enumerate() {
        let path = format!("{path}[{index}]");
        check(schema.get("items").unwrap_or(&Value::Null), item, &path, findings);
        if let Some(key) = key
            && let Some(name) = item.get(key)
            && !seen.insert(name.to_string())
        {
            findings.push((
                join(&path, key),
                format!("an earlier item has this {key}: remove or rename one"),
            ));
        }
    }
}

fn check_object(schema: &Value, members: &Map<String, Value>, path: &str, findings: &mut Findings) {
    let known = schema.get("properties").and_then(Value::as_object);
    let required = schema.get("required").and_then(Value::as_array).into_iter().flatten();
    for name in required
        .filter_map(Value::as_str)
        .filter(|name| members.get(*name).is_none_or(Value::is_null))
    {
        findings.push((join(path, name), "is required: add it".into()));
    }
    for (name, member) in members {
        let declared = known.and_then(|known| known.get(name));
        let member_schema = declared.or(schema.get("additionalProperties"));
        match (member_schema, known) {
            (Some(_), _) if member.is_null() => {}
            // The key may be part of a secret value, so it is not named.
            (None, Some(_)) if member.is_null() => findings.push((path.into(), STRAY_KEY.into())),
            (Some(schema), _) => check(schema, member, &join(path, name), findings),
            (None, Some(known)) => {
                let message = unknown("field", name, known.keys().map(String::as_str));
                findings.push((join(path, name), message));
            }
            (None, None) => {}
        }
    }
}

/// Returns the message for an unknown field or kind. It suggests a `known` name that is close.
pub fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let likeness = known
        .map(|other| (strsim::jaro_winkler(&name.to_lowercase(), &other.to_lowercase()), other));
    match likeness.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(score, _)| *score > 0.8) {
        Some((_, other)) => format!("there is no such {what}: did you mean {other}?"),
        None => format!("there is no such {what}: remove it, or see the field reference"),
    }
}
