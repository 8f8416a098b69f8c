//! Checks a request against its API model, as AWS does before it looks at any resource.
//!
//! A `ValidationException` lists every breach, each with the offending value.

use std::sync::LazyLock;

use serde_json::Value;

use crate::{
    constraint::{NOT_NULL, Rule},
    wire::{Error, Result, items},
};

/// Paths, with what must hold there. In a path, `*` is each item of a list or value of a map, and
/// `#` each key of a map.
pub type Table = LazyLock<Vec<(&'static str, Vec<Rule>)>>;

pub fn check(members: &Value, table: &Table) -> Result<()> {
    refuse(&breaches(members, table))
}

pub fn violation(value: &str, path: &str, demand: &str) -> Error {
    validation_error(&[breach(&Value::from(value), path, &format!("Member must {demand}"))])
}

pub fn null_violation(path: &str) -> Error {
    validation_error(&[breach(&Value::Null, path, NOT_NULL)])
}

pub fn refuse(breaches: &[String]) -> Result<()> {
    if breaches.is_empty() { Ok(()) } else { Err(validation_error(breaches)) }
}

fn validation_error(breaches: &[String]) -> Error {
    let (count, list) = (breaches.len(), breaches.join("; "));
    let errors = if count == 1 { "error" } else { "errors" };
    Error::new(400, "ValidationException", format!("{count} validation {errors} detected: {list}"))
}

pub fn breaches(body: &Value, table: &Table) -> Vec<String> {
    let mut found = Vec::new();
    for (path, rules) in table.iter() {
        let (path, each) = match path.rsplit_once('.') {
            Some((collection, each @ ("*" | "#"))) => (collection, Some(each)),
            _ => (*path, None),
        };
        for (place, value) in select(body, path) {
            let demands: Vec<_> = match each {
                Some(each) => demand_of_collection(value, each, rules).into_iter().collect(),
                None => rules.iter().filter_map(|rule| rule.unmet(value)).collect(),
            };
            found.extend(demands.iter().map(|demand| breach(value, &place, demand)));
        }
    }
    found
}

/// If an item, key or value breaks a rule, AWS blames the whole collection and lists every rule.
fn demand_of_collection(collection: &Value, each: &str, rules: &[Rule]) -> Option<String> {
    let (subject, parts) = match (collection.as_object(), each) {
        (Some(map), "#") => ("Map keys", map.keys().cloned().map(Value::String).collect()),
        (Some(map), _) => ("Map value", map.values().cloned().collect()),
        (None, _) => ("Member", items(collection).to_vec()),
    };
    if parts.iter().all(|part| rules.iter().all(|rule| rule.unmet(part).is_none())) {
        return None;
    }
    let demands: Vec<_> = rules.iter().flat_map(Rule::demands).collect();
    Some(format!("{subject} must satisfy constraint: [{}]", demands.join(", ")))
}

/// The values at a path, each with its own path. A member that its parent lacks is null.
fn select<'a>(body: &'a Value, path: &str) -> Vec<(String, &'a Value)> {
    let mut found = vec![(String::new(), body)];
    for step in path.split('.') {
        let mut next = Vec::new();
        for (place, parent) in found {
            let children: Vec<_> = match (step, parent) {
                (_, Value::Null) => Vec::new(),
                ("*", Value::Object(map)) => map.iter().map(|(k, v)| (k.clone(), v)).collect(),
                ("*", _) => (1..).map(|n| format!("{n}.member")).zip(items(parent)).collect(),
                _ => vec![(step.to_owned(), &parent[step])],
            };
            next.extend(children.into_iter().map(|(name, v)| (format!("{place}.{name}"), v)));
        }
        found = next;
    }
    found
}

pub fn breach(value: &Value, path: &str, demand: &str) -> String {
    let steps = path.split('.').filter_map(|step| step.split_at_checked(1));
    let steps: Vec<_> = steps.map(|(initial, rest)| initial.to_lowercase() + rest).collect();
    let path = steps.join(".");
    let value = match value {
        Value::Null => "Value null".to_owned(),
        // The API model marks the variables as sensitive.
        _ if path.starts_with("environment") => "Value".to_owned(),
        _ => format!("Value '{}'", spell(value)),
    };
    format!("{value} at '{path}' failed to satisfy constraint: {demand}")
}

/// As Java prints it. The only numbers in a map are weights, which are doubles.
fn spell(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(list) => {
            format!("[{}]", list.iter().map(spell).collect::<Vec<_>>().join(", "))
        }
        Value::Object(map) => {
            let entries = map.iter().map(|(key, value)| match value.as_f64() {
                Some(number) => format!("{key}={number:?}"),
                None => format!("{key}={}", spell(value)),
            });
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}
