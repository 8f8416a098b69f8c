//! One constraint of the API model: whether a value meets it, and how AWS words it.

use std::fmt::Display;

use regex::Regex;
use serde_json::Value;

use crate::wire::{items, text};

pub const NOT_NULL: &str = "Member must not be null";

#[derive(Clone)]
pub enum Rule {
    /// Present whenever its parent is.
    Required,
    /// Of a string or a list.
    Length(usize, usize),
    Range(i32, i32),
    /// From 0.0 to 1.0.
    Fraction,
    Pattern(String, Regex),
    OneOf(&'static [&'static str]),
    /// Of a list, each of whose items is one of these.
    AllAmong(Vec<&'static str>),
}

/// `source` is spelt as in the API model, because the error quotes it.
pub fn pattern(source: &str) -> Rule {
    Rule::Pattern(source.to_owned(), whole(source))
}

pub fn whole(source: &str) -> Regex {
    // In AWS's patterns, which are Java's, a digit is an ASCII one.
    Regex::new(&format!("^(?:{})$", source.replace(r"\d", "[0-9]"))).unwrap()
}

impl Rule {
    /// The demand that the value does not meet, if there is one.
    pub fn unmet(&self, value: &Value) -> Option<String> {
        if value.is_null() {
            return matches!(self, Self::Required).then(|| NOT_NULL.to_owned());
        }
        let number = value.as_f64().unwrap_or(f64::MIN);
        let length = value.as_str().map_or(items(value).len(), |text| text.chars().count());
        let met: &[bool] = match self {
            Self::Required => &[true],
            Self::Length(min, max) => &[length <= *max, length >= *min],
            Self::Range(min, max) => &[number <= f64::from(*max), number >= f64::from(*min)],
            Self::Fraction => &[number <= 1.0, number >= 0.0],
            Self::Pattern(_, regex) => &[value.as_str().is_some_and(|text| regex.is_match(text))],
            Self::OneOf(choices) => &[choices.contains(&text(value))],
            Self::AllAmong(choices) => &[items(value).iter().all(|i| choices.contains(&text(i)))],
        };
        let index = met.iter().position(|met| !met)?;
        Some(self.demands().swap_remove(index))
    }

    /// In the order in which `unmet` tests them, which is the one in which AWS lists them.
    pub fn demands(&self) -> Vec<String> {
        let bounds = |what: &str, min: &dyn Display, max: &dyn Display| {
            vec![
                format!("Member must have {what} less than or equal to {max}"),
                format!("Member must have {what} greater than or equal to {min}"),
            ]
        };
        let among =
            |all: &[&str]| format!("Member must satisfy enum value set: [{}]", all.join(", "));
        match self {
            Self::Required => vec![NOT_NULL.to_owned()],
            Self::Length(min, max) => bounds("length", min, max),
            Self::Range(min, max) => bounds("value", min, max),
            Self::Fraction => bounds("value", &"0.0", &"1.0"),
            Self::Pattern(source, _) => {
                vec![format!("Member must satisfy regular expression pattern: {source}")]
            }
            Self::OneOf(choices) => vec![among(choices)],
            Self::AllAmong(choices) => vec![among(choices)],
        }
    }
}
