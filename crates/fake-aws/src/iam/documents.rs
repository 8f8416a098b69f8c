//! How IAM measures a policy document, and how it hands one back.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

/// All but the unreserved characters of RFC 3986.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// White space counts towards no quota.
pub fn size(text: &str) -> usize {
    text.chars().filter(|c| !c.is_ascii_whitespace()).count()
}

pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

/// The same policy in other words: keys and lists are reversed, and a lone value has no list.
pub fn reordered(value: &Value) -> Value {
    match value {
        Value::Object(members) => {
            members.iter().rev().map(|(key, inner)| (key.clone(), reordered(inner))).collect()
        }
        Value::Array(items) => match items.as_slice() {
            [only] if !only.is_object() => only.clone(),
            _ => items.iter().rev().map(reordered).collect(),
        },
        _ => value.clone(),
    }
}

/// Takes a lone statement out of its list, which GetRole is recorded not to do.
pub fn with_bare_statement(mut document: Value) -> Value {
    if let Some([only]) = document["Statement"].as_array().map(Vec::as_slice) {
        document["Statement"] = only.clone();
    }
    document
}
