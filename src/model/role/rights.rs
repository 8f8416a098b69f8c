//! A policy in normal form: a set of rights.
//!
//! Two documents that group, order or spell their statements differently give equal sets.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::api::role::Effect;

pub type Rights = BTreeSet<Right>;

/// One action on one resource. A statement has one for each pair, so the texts are shared.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Right {
    pub effect: Effect,
    pub condition: Arc<Condition>,
    pub resource: Arc<str>,
    pub action: Caseless,
}

/// The values for each key of each operator.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Condition(BTreeMap<String, BTreeMap<String, BTreeSet<String>>>);

/// A name that IAM takes in either case: an action, or a managed policy's ARN.
#[derive(Clone, Debug)]
pub struct Caseless(Arc<str>);

/// Returns the rights of one statement.
pub fn of_statement<'a>(
    effect: Effect,
    actions: impl IntoIterator<Item = &'a str>,
    resources: impl IntoIterator<Item = &'a str>,
    condition: Condition,
) -> Rights {
    let actions: Vec<_> = actions.into_iter().map(Caseless::from).collect();
    let condition = Arc::new(condition);
    let mut rights = Rights::new();
    for resource in resources.into_iter().map(Arc::<str>::from) {
        rights.extend(actions.iter().map(|action| Right {
            effect,
            condition: Arc::clone(&condition),
            resource: Arc::clone(&resource),
            action: action.clone(),
        }));
    }
    rights
}

impl Right {
    pub fn allows(&self) -> bool {
        self.effect == Effect::Allow
    }

    /// Whether both may be about the same call. Only their services are compared.
    pub fn may_concern(&self, other: &Self) -> bool {
        let services = [self, other].map(|right| right.action.as_str().split_once(':'));
        match services {
            [Some((ours, _)), Some((theirs, _))] => ours.eq_ignore_ascii_case(theirs),
            _ => true,
        }
    }
}

impl Condition {
    pub fn one(operator: &str, key: &str, value: &str) -> Self {
        Self([(operator.into(), [(key.into(), [value.into()].into())].into())].into())
    }

    /// Returns `None` unless each operator has a key, and each key a string, number or boolean, or
    /// a list of those.
    pub fn parse(json: &Value) -> Option<Self> {
        let mut condition = Self::default();
        for (operator, keys) in json.as_object()? {
            for (key, values) in keys.as_object().filter(|keys| !keys.is_empty())? {
                let values: BTreeSet<_> = items(values).iter().map(text).collect::<Option<_>>()?;
                if values.is_empty() {
                    return None;
                }
                condition.0.entry(operator.clone()).or_default().insert(key.clone(), values);
            }
        }
        Some(condition)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn values(&self) -> impl Iterator<Item = &String> {
        self.0.values().flat_map(BTreeMap::values).flatten()
    }

    pub fn to_json(&self) -> Value {
        json!(self.0)
    }
}

/// In a policy, one value stands for a list of it.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

impl Caseless {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn lower_case(&self) -> impl Iterator<Item = u8> {
        self.0.bytes().map(|byte| byte.to_ascii_lowercase())
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tests = Vec::new();
        for (operator, keys) in &self.0 {
            for (key, values) in keys {
                let values: Vec<_> = values.iter().map(String::as_str).collect();
                tests.push(format!("{key} {operator} {}", values.join(" or ")));
            }
        }
        f.write_str(&tests.join(" and "))
    }
}

impl From<&str> for Caseless {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl fmt::Display for Caseless {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Ord for Caseless {
    fn cmp(&self, other: &Self) -> Ordering {
        self.lower_case().cmp(other.lower_case())
    }
}

impl PartialOrd for Caseless {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Caseless {
    fn eq(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(&other.0)
    }
}

impl Eq for Caseless {}
