//! Judges a request by a policy, as IAM does: a Deny wins, and without an Allow nothing goes.
//!
//! It panics on an element or operator that IAM would have refused, so that none is passed over in
//! a document that a test hands in.

use serde_json::Value;

use super::{
    conditions::Operator,
    patterns::{arn_fits, filled, fits},
    rights::Right,
};
use crate::wire::text;

/// From the mildest to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decision {
    Allowed,
    ImplicitDeny,
    ExplicitDeny,
}

/// `principal` is the ARN or the service that asks, and matters only to a trust policy.
pub fn decide(policy: &Value, principal: &str, right: &Right) -> Decision {
    decide_together([policy], principal, right)
}

/// Judges by several policies as if they were one.
pub fn decide_together<'a>(
    policies: impl IntoIterator<Item = &'a Value>,
    principal: &str,
    right: &Right,
) -> Decision {
    let effects: Vec<_> = policies
        .into_iter()
        .flat_map(statements)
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
    let statements = statements(policy).iter().filter(|it| is_about(it, "", right));
    let keys = statements.flat_map(conditions).map(|(_, key, _)| key);
    keys.filter(|key| right.value_of(key).is_none()).collect()
}

/// One value stands for a list of it.
pub fn each(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn statements(policy: &Value) -> &[Value] {
    policy.get("Statement").map(each).unwrap_or_default()
}

fn is_about(statement: &Value, principal: &str, right: &Right) -> bool {
    let is_action = |pattern: &str| fits(&pattern.to_lowercase(), &right.action.to_lowercase());
    let is_resource =
        |pattern: &str| filled(pattern, right).is_some_and(|it| arn_fits(&it, &right.resource));
    statement.as_object().unwrap().iter().all(|(element, value)| {
        let mut patterns = each(value).iter().map(text);
        match element.as_str() {
            "Sid" | "Effect" | "Condition" => true,
            "Action" => patterns.any(is_action),
            "NotAction" => !patterns.any(is_action),
            "Resource" => patterns.any(is_resource),
            "NotResource" => !patterns.any(is_resource),
            "Principal" if value == "*" => true,
            "Principal" => {
                let mut named = value.as_object().unwrap().values().flat_map(each);
                named.any(|name| name == principal || name == "*")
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

fn holds((name, key, values): (&str, &str, &[Value]), right: &Right) -> bool {
    let operator = Operator::parse(name);
    operator.unwrap_or_else(|| panic!("IAM has no operator {name}")).holds(key, values, right)
}
