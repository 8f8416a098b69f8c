//! Expanding `$(refs.NAME)` and `$(aws.…)` in the strings of a spec.
//!
//! A *gap* is a string that could not be expanded, as when the object of its reference does not
//! exist yet. The string keeps its `$(…)`, and only the part of the spec that has it is blocked.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::api::function::FunctionSpec;
use crate::model::problem::{Problem, Reason};

/// What each name stands for. An `Err` is a value that is not there yet.
pub type Values = BTreeMap<String, Result<Value, Problem>>;

/// The fields that are never expanded: inline code, the function's location, `ignoreChanges`, and
/// the references themselves.
const LITERAL: [&str; 6] =
    ["/code/inline", "/functionName", "/region", "/accountRef", "/references", "/ignoreChanges"];

/// A spec with its `$(…)` expanded.
pub struct Expanded {
    pub spec: FunctionSpec,
    pub gaps: Gaps,
}

/// The gaps of a spec, each with its JSON pointer and the reason for it.
#[derive(Debug, Default)]
pub struct Gaps(Vec<(String, Problem)>);

impl Gaps {
    pub fn all(&self) -> impl Iterator<Item = &(String, Problem)> {
        self.0.iter()
    }

    /// Returns the problem of the first gap at or under `pointer`.
    pub fn under(&self, pointer: &str) -> Option<&Problem> {
        let is_under = |gap: &str| {
            gap.strip_prefix(pointer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        self.0.iter().find(|(gap, _)| is_under(gap)).map(|(_, problem)| problem)
    }
}

/// Escapes `key` for use as one step of a JSON pointer.
pub fn pointer_token(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// Expands `spec` in place, and returns its gaps.
pub fn expand(spec: &mut Value, values: &Values) -> Gaps {
    let mut gaps = Gaps::default();
    walk(spec, "", values, &mut gaps);
    gaps
}

fn walk(value: &mut Value, pointer: &str, values: &Values, gaps: &mut Gaps) {
    match value {
        _ if LITERAL.contains(&pointer) => {}
        Value::Object(members) => {
            for (key, member) in members {
                walk(member, &format!("{pointer}/{}", pointer_token(key)), values, gaps);
            }
        }
        Value::Array(items) => {
            for (index, mut item) in std::mem::take(items).into_iter().enumerate() {
                if let Some(list) = spliced(&item, values) {
                    items.extend(list);
                } else {
                    walk(&mut item, &format!("{pointer}/{index}"), values, gaps);
                    items.push(item);
                }
            }
        }
        Value::String(text) => match substitute(text, values) {
            Ok(expanded) => *text = expanded,
            Err(problem) => gaps.0.push((pointer.into(), problem)),
        },
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

/// Returns the items to put in place of `item`, if it is nothing but a reference to a list of
/// scalars.
fn spliced(item: &Value, values: &Values) -> Option<Vec<Value>> {
    let name = item.as_str()?.strip_prefix("$(")?.strip_suffix(')')?;
    let list = values.get(name)?.as_ref().ok()?.as_array()?;
    list.iter().map(|item| scalar(item).map(Value::from)).collect()
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

/// Expands one string. `$$(` stands for a literal `$(`, and a value that is put in is never
/// expanded again.
fn substitute(mut rest: &str, values: &Values) -> Result<String, Problem> {
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once("$(") {
        text.push_str(before);
        rest = after;
        if before.ends_with('$') {
            text.push('(');
            continue;
        }
        match after.split_once(')').map(|(name, after)| (name, values.get(name), after)) {
            Some((name, Some(value), after)) => {
                text.push_str(&scalar(&value.clone()?).ok_or_else(|| not_a_scalar(name))?);
                rest = after;
            }
            Some((name, None, _)) if is_reference(name) => return Err(undeclared(name)),
            _ => text.push_str("$("),
        }
    }
    Ok(text + rest)
}

fn not_a_scalar(name: &str) -> Problem {
    let message = format!(
        "$({name}) is no text: point its fieldPath at one value, or use a list as a whole item of \
         a list"
    );
    Reason::InvalidValue.because(message).unpolled()
}

fn undeclared(name: &str) -> Problem {
    Reason::InvalidSpec.because(format!(
        "$({name}) is not in spec.references: add it, or write $$({name}) for that very text"
    ))
}

fn is_reference(name: &str) -> bool {
    let name = name.strip_prefix("refs.").unwrap_or_default();
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn values() -> Values {
        let known =
            [("refs.A", json!("$(refs.N)")), ("refs.N", json!(7)), ("refs.L", json!(["x", "y"]))];
        let late = ("refs.LATE".to_owned(), Err(Reason::DependencyMissing.because("late")));
        known.map(|(name, value)| (name.to_owned(), Ok(value))).into_iter().chain([late]).collect()
    }

    #[test]
    fn references_are_expanded_once_and_lists_are_spliced() {
        let mut spec = json!({
            "text": "a$(refs.A)b$(refs.N) $$(refs.N) $(date) $(aws.other) $($(refs.N)) $(",
            "list": ["w", "$(refs.L)", "z$(refs.N)"],
            "code": {"inline": {"run.sh": "$(refs.N) $$(x)"}},
        });
        assert!(expand(&mut spec, &values()).under("").is_none());
        assert_eq!(spec["text"], "a$(refs.N)b7 $(refs.N) $(date) $(aws.other) $(7) $(");
        assert_eq!(spec["list"], json!(["w", "x", "y", "z7"]));
        assert_eq!(spec["code"]["inline"]["run.sh"], "$(refs.N) $$(x)");
    }

    #[test]
    fn a_gap_is_found_under_its_own_field_only() {
        let mut spec = json!({
            "env": [{"value": "$(refs.LATE)"}],
            "envFrom": [],
            "role": "$(refs.TYPO)",
            "tags": {"a/b": "$(refs.L)"},
        });
        let gaps = expand(&mut spec, &values());
        let reason = |pointer: &str| gaps.under(pointer).map(|problem| problem.reason);
        assert_eq!(reason("/env"), Some(Reason::DependencyMissing));
        assert_eq!(reason("/role"), Some(Reason::InvalidSpec));
        assert_eq!(reason(&format!("/tags/{}", pointer_token("a/b"))), Some(Reason::InvalidValue));
        assert_eq!((reason("/envFrom"), reason("/en")), (None, None));
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn any_text_can_be_escaped(text in r"(\$|\(|\)|refs\.N|é){0,10}") {
            prop_assert_eq!(substitute(&text.replace("$(", "$$("), &values()), Ok(text));
        }
    }
}
