//! The constraints of IAM's API model, whose breach is a `ValidationError`.

use std::{collections::HashMap, sync::LazyLock};

use serde_json::Value;

use crate::{
    constraint::{Rule, whole},
    wire::{Error, Request, Result, text},
};

const NAME: &str = r"[\w+=,.@-]+";
const DOCUMENT: &str = r"[\u0009\u000A\u000D\u0020-\u00FF]+";
const DESCRIPTION: &str = r"[\u0009\u000A\u000D\u0020-\u007E\u00A1-\u00FF]*";
const PATH: &str = r"(\u002F)|(\u002F[\u0021-\u007E]+\u002F)";

#[rustfmt::skip]
static RULES: LazyLock<HashMap<&str, Vec<Rule>>> = LazyLock::new(|| {
    use Rule::{Length, Range, Required};
    HashMap::from([
        ("RoleName", vec![Required, Length(1, 64), pattern(NAME)]),
        ("PolicyName", vec![Required, Length(1, 128), pattern(NAME)]),
        ("Path", vec![Length(1, 512), pattern(PATH)]),
        ("Description", vec![Length(0, 1000), pattern(DESCRIPTION)]),
        ("MaxSessionDuration", vec![Range(3600, 43_200)]),
        ("MaxItems", vec![Range(1, 1000)]),
        ("AssumeRolePolicyDocument", vec![Required, Length(1, 131_072), pattern(DOCUMENT)]),
        ("PolicyDocument", vec![Required, Length(1, 131_072), pattern(DOCUMENT)]),
        ("PolicyArn", vec![Required, Length(20, 2048)]),
        ("PermissionsBoundary", vec![Length(20, 2048)]),
        ("Key", vec![Length(1, 128), pattern(r"[\p{L}\p{Z}\p{N}_.:/=+\-@]+"), Required]),
        ("Value", vec![Length(0, 256), pattern(r"[\p{L}\p{Z}\p{N}_.:/=+\-@]*"), Required]),
    ])
});

/// In AWS's patterns, which are Java's, a word has only ASCII letters.
fn pattern(source: &str) -> Rule {
    Rule::Pattern(source.to_owned(), whole(&source.replace(r"\w", "[A-Za-z0-9_]")))
}

/// Checks these members of a request.
pub fn check(request: &Request, members: &[&str]) -> Result<()> {
    members.iter().try_for_each(|member| {
        let (initial, rest) = member.split_at(1);
        check_value(member, &request.body[member], &(initial.to_lowercase() + rest))
    })
}

/// Checks a value by the rules for `member`. The error calls it `place`.
pub fn check_value(member: &str, value: &Value, place: &str) -> Result<()> {
    // The query protocol sends a number as text.
    let number = text(value).parse::<i64>().ok().map(Value::from);
    let unmet = RULES[member].iter().find_map(|rule| match (rule, &number) {
        (Rule::Range(..), Some(number)) => rule.unmet(number),
        _ => rule.unmet(value),
    });
    unmet.map_or(Ok(()), |demand| Err(violation(place, &demand)))
}

/// The error for a list of plain values names every rule, and not the one that was broken.
pub fn check_item(member: &str, item: &str, list: &str) -> Result<()> {
    check_value(member, &item.into(), list).map_err(|_| {
        let demands: Vec<_> = RULES[member].iter().flat_map(Rule::demands).collect();
        violation(list, &format!("Member must satisfy constraint: [{}]", demands.join(", ")))
    })
}

pub fn violation(place: &str, demand: &str) -> Error {
    let message = format!(
        "1 validation error detected: Value at '{place}' failed to satisfy constraint: {demand}"
    );
    Error::new(400, "ValidationError", message)
}
