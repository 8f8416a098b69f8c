//! The grammar that EventBridge's patterns and SNS's filter policies share.
//!
//! A pattern is an object whose leaves are lists. Each item of a list is a value to match, or an
//! object with one operator. `$or` has a list of patterns.

use serde_json::Value;

use crate::wire::listed;

const OPERATORS: &str =
    "prefix suffix anything-but numeric exists cidr equals-ignore-case wildcard";

/// The error is the reason that AWS gives.
pub fn check(pattern: &Value) -> Result<(), String> {
    let members = pattern.as_object().ok_or("Filter is not an object")?;
    if members.is_empty() {
        return Err("Empty objects are not allowed".into());
    }
    members.iter().try_for_each(|(key, value)| match value {
        Value::Object(_) => check(value),
        Value::Array(list) if list.is_empty() => Err("Empty arrays are not allowed".into()),
        Value::Array(list) if key == "$or" => list.iter().try_for_each(check),
        Value::Array(list) => list.iter().try_for_each(check_match),
        _ => Err(format!("\"{key}\" must be an object or an array")),
    })
}

fn check_match(item: &Value) -> Result<(), String> {
    match item {
        Value::Array(_) => Err("Match value must be String, number, true, false, or null".into()),
        Value::Object(operators) => match operators.keys().collect::<Vec<_>>()[..] {
            [name] if listed(OPERATORS, name) => Ok(()),
            [name] => Err(format!("Unrecognized match type {name}")),
            _ => Err("Only one key allowed in match expression".into()),
        },
        _ => Ok(()),
    }
}
