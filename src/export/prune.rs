//! Makes JSON from AWS fit for a spec: as short as a person would write it, and with no `$(…)`.

use serde_json::{Map, Value};

/// Replaces with null each part of `value` that is the same in `defaults`.
pub fn without_defaults(value: Value, defaults: &Value) -> Value {
    match value {
        _ if value == *defaults => Value::Null,
        Value::Object(members) => (members.into_iter())
            .map(|(key, member)| {
                let member = without_defaults(member, defaults.get(&key).unwrap_or(&Value::Null));
                (key, member)
            })
            .collect(),
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) | Value::Array(_) => {
            value
        }
    }
}

/// Removes what says nothing: nulls, empty texts, lists and objects, and switches that are off.
/// `enabled: false` stays, as that switch is on by default.
pub fn pruned(value: Value) -> Value {
    match value {
        Value::Object(members) => {
            let members = members.into_iter().map(|(key, member)| (key, pruned(member)));
            let is_meaningful = |(key, member): &(String, Value)| {
                !member.is_null() && (*member != false || key == "enabled")
            };
            let members: Map<_, _> = members.filter(is_meaningful).collect();
            if members.is_empty() { Value::Null } else { members.into() }
        }
        Value::Array(items) if items.is_empty() => Value::Null,
        Value::Array(items) => items
            .into_iter()
            .map(|item| if item.is_object() { pruned(item) } else { item })
            .collect(),
        Value::String(text) if text.is_empty() => Value::Null,
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => value,
    }
}

/// Escapes each `$(`. In a value from AWS it is plain text, and must not be read as a reference.
pub fn escaped(value: Value) -> Value {
    match value {
        Value::String(text) => text.replace("$(", "$$(").into(),
        Value::Array(items) => items.into_iter().map(escaped).collect(),
        Value::Object(members) => {
            members.into_iter().map(|(key, member)| (key, escaped(member))).collect()
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => value,
    }
}
