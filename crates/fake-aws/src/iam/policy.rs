//! Judges a request by a policy, as IAM does: a Deny wins, and without an Allow nothing goes.
//!
//! It panics on any element or operator that it does not know, so that none is passed over.

use serde_json::Value;

use super::rights::Right;
use crate::wire::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decision {
    Allowed,
    ImplicitDeny,
    ExplicitDeny,
}

/// `principal` is the ARN or the service that asks, and matters only to a trust policy.
pub fn decide(policy: &Value, principal: &str, right: &Right) -> Decision {
    let statements = each(&policy["Statement"]).iter();
    let effects: Vec<_> = statements
        .filter(|statement| is_about(statement, principal, right))
        .filter(|statement| conditions(statement).all(|condition| holds(condition, right)))
        .map(|statement| text(&statement["Effect"]))
        .collect();
    match (effects.contains(&"Deny"), effects.contains(&"Allow")) {
        (true, _) => Decision::ExplicitDeny,
        (false, true) => Decision::Allowed,
        (false, false) => Decision::ImplicitDeny,
    }
}

/// The condition keys that the statements about this right ask for, and that it does not have.
pub fn missing_keys<'a>(policy: &'a Value, right: &Right) -> Vec<&'a str> {
    let statements = each(&policy["Statement"]).iter().filter(|it| is_about(it, "", right));
    let keys = statements.flat_map(conditions).map(|(_, key, _)| key);
    keys.filter(|key| right.value_of(key).is_none()).collect()
}

fn is_about(statement: &Value, principal: &str, right: &Right) -> bool {
    statement.as_object().unwrap().iter().all(|(element, value)| {
        let mut patterns = each(value).iter().map(text);
        match element.as_str() {
            "Sid" | "Effect" | "Condition" => true,
            "Action" => patterns.any(|it| fits(&it.to_lowercase(), &right.action.to_lowercase())),
            "Resource" => patterns.any(|pattern| arn_fits(pattern, &right.resource)),
            "Principal" => {
                let mut named = value.as_object().unwrap().values().flat_map(each);
                named.any(|name| name == principal)
            }
            other => panic!("the fake knows no policy element {other}"),
        }
    })
}

/// Each operator, with a key and the values for it.
fn conditions(statement: &Value) -> impl Iterator<Item = (&str, &str, &[Value])> {
    let operators = statement["Condition"].as_object().into_iter().flatten();
    operators.flat_map(|(operator, keys)| {
        let keys = keys.as_object().unwrap().iter();
        keys.map(move |(key, values)| (operator.as_str(), key.as_str(), each(values)))
    })
}

fn holds((operator, key, values): (&str, &str, &[Value]), right: &Right) -> bool {
    let equals = right.value_of(key).is_some_and(|got| values.iter().any(|value| value == got));
    match operator {
        "StringEquals" => equals,
        "StringNotEquals" => !equals,
        other => panic!("the fake knows no condition operator {other}"),
    }
}

/// One value stands for a list of it.
fn each(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// A wildcard stays within one of the first five parts of an ARN.
fn arn_fits(pattern: &str, arn: &str) -> bool {
    let [wanted, got] = [pattern, arn].map(|it| it.splitn(6, ':').collect::<Vec<_>>());
    pattern == "*"
        || (wanted.len() == got.len() && wanted.iter().zip(got).all(|(want, got)| fits(want, got)))
}

fn fits(pattern: &str, text: &str) -> bool {
    match pattern.split_once('*') {
        None => pattern == text,
        Some((start, rest)) => text.strip_prefix(start).is_some_and(|text| {
            (0..=text.len()).filter_map(|skip| text.get(skip..)).any(|text| fits(rest, text))
        }),
    }
}
