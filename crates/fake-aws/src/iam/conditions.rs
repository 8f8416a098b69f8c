//! The operators of a policy's conditions.

use serde_json::Value;

use super::{
    patterns::{arn_fits, filled, fits},
    rights::Right,
};

pub struct Operator {
    test: Test,
    is_negated: bool,
    /// Whether it holds for a request that lacks the key.
    holds_without_key: bool,
}

#[derive(Clone, Copy)]
enum Test {
    Equals,
    EqualsIgnoringCase,
    Like,
    /// IAM's `ArnEquals` takes wildcards just as `ArnLike` does.
    Arn,
    Null,
    /// IAM has it, but the fake cannot judge it, so it never holds.
    Unsupported,
}

impl Operator {
    /// None if IAM has no operator of this name.
    pub fn parse(name: &str) -> Option<Self> {
        let (quantifier, name) = name.split_once(':').unwrap_or(("", name));
        let bare = name.strip_suffix("IfExists").filter(|bare| *bare != "Null").unwrap_or(name);
        let test = match bare {
            "StringEquals" | "StringNotEquals" => Test::Equals,
            "StringEqualsIgnoreCase" | "StringNotEqualsIgnoreCase" | "Bool" => {
                Test::EqualsIgnoringCase
            }
            "StringLike" | "StringNotLike" => Test::Like,
            "ArnEquals" | "ArnNotEquals" | "ArnLike" | "ArnNotLike" => Test::Arn,
            "Null" => Test::Null,
            "BinaryEquals" | "IpAddress" | "NotIpAddress" => Test::Unsupported,
            _ => match bare.strip_prefix("Numeric").or(bare.strip_prefix("Date"))? {
                "Equals" | "NotEquals" | "LessThan" | "LessThanEquals" | "GreaterThan"
                | "GreaterThanEquals" => Test::Unsupported,
                _ => return None,
            },
        };
        let is_negated = bare.contains("Not");
        // A key has at most one value here, so a quantifier matters only when it has none.
        let holds_for_none = match quantifier {
            "" => is_negated,
            "ForAllValues" => true,
            "ForAnyValue" => false,
            _ => return None,
        };
        Some(Self { test, is_negated, holds_without_key: holds_for_none || bare != name })
    }

    pub fn holds(&self, key: &str, values: &[Value], right: &Right) -> bool {
        let got = right.value_of(key);
        let mut values = values.iter().filter_map(|value| match value {
            Value::String(text) => filled(text, right),
            other => Some(other.to_string()),
        });
        let matches: fn(&str, &str) -> bool = match self.test {
            Test::Unsupported => return false,
            Test::Null => return values.any(|value| value == got.is_none().to_string()),
            Test::Equals => |wanted, got| wanted == got,
            Test::EqualsIgnoringCase => str::eq_ignore_ascii_case,
            Test::Like => fits,
            Test::Arn => arn_fits,
        };
        got.map_or(self.holds_without_key, |got| {
            values.any(|wanted| matches(&wanted, got)) != self.is_negated
        })
    }
}
