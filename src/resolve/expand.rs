//! Expanding `$(refs.NAME)` and `$(aws.…)` in the strings of a spec.
//!
//! A *gap* is a string that could not be expanded, as when the object of its reference does not
//! exist yet. The string keeps its `$(…)`, and only the part of the spec that has it is blocked.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use crate::api::function::FunctionSpec;
use crate::limits::{EXPANSION_BYTES, KIB};
use crate::model::fingerprint::Fingerprint;
use crate::model::problem::{Problem, Reason};

/// What each name stands for. An `Err` is a value that is not there yet.
pub type Values = BTreeMap<String, Result<Value, Problem>>;

/// The fields that are never expanded: inline code, the location in AWS, `ignoreChanges`, and
/// the references themselves.
const LITERAL: [&str; 7] = [
    "/code/inline",
    "/functionName",
    "/apiName",
    "/region",
    "/accountRef",
    "/references",
    "/ignoreChanges",
];

/// What an item of a list counts for beside its text, so that empty ones are not free.
const ITEM_BYTES: usize = 16;

/// A spec with its `$(…)` expanded.
pub struct Expanded<Spec = FunctionSpec> {
    pub spec: Spec,
    pub gaps: Gaps,
}

impl<Spec: Serialize> Expanded<Spec> {
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&(serde_json::to_string(&self.spec).ok(), &self.gaps))
    }
}

/// The gaps of a spec, each with the reason for it, by their JSON pointers.
#[derive(Clone, Debug, Default, Hash)]
pub struct Gaps(BTreeMap<String, Problem>);

impl Gaps {
    pub fn all(&self) -> impl Iterator<Item = (&String, &Problem)> {
        self.0.iter()
    }

    /// Returns the problem of the first gap at or under `pointer`.
    pub fn under(&self, pointer: &str) -> Option<&Problem> {
        // '0' is the character after '/'.
        let mut inside = self.0.range(format!("{pointer}/")..format!("{pointer}0"));
        self.0.get(pointer).or(inside.next().map(|(_, problem)| problem))
    }
}

/// Escapes `key` for use as one step of a JSON pointer.
pub fn pointer_token(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// Expands `spec` in place, and returns its gaps.
pub fn expand(spec: &mut Value, values: &Values) -> Gaps {
    let mut expander = Expander { values, room: EXPANSION_BYTES, gaps: Gaps::default() };
    expander.walk(spec, &mut String::new());
    expander.gaps
}

/// Returns the room that a reference's value takes, once it has been read or put in.
pub fn size_of(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(|item| ITEM_BYTES + size_of(item)).sum(),
        Value::Object(members) => {
            members.iter().map(|(key, member)| ITEM_BYTES + key.len() + size_of(member)).sum()
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => value.to_string().len(),
    }
}

struct Expander<'a> {
    values: &'a Values,
    /// How many more bytes may be put in.
    room: usize,
    gaps: Gaps,
}

impl Expander<'_> {
    /// `pointer` is that of `value`. It is lengthened for each part, and put back afterwards.
    fn walk(&mut self, value: &mut Value, pointer: &mut String) {
        let length = pointer.len();
        match value {
            _ if LITERAL.contains(&pointer.as_str()) => {}
            Value::Object(members) => {
                for (key, member) in members {
                    pointer.extend(["/", &pointer_token(key)]);
                    self.walk(member, pointer);
                    pointer.truncate(length);
                }
            }
            Value::Array(items) => {
                for (index, mut item) in std::mem::take(items).into_iter().enumerate() {
                    pointer.extend(["/", &index.to_string()]);
                    match self.spliced(&item) {
                        Ok(Some(list)) => items.extend(list),
                        Ok(None) => {
                            self.walk(&mut item, pointer);
                            items.push(item);
                        }
                        Err(problem) => {
                            self.gaps.0.insert(pointer.clone(), problem);
                            items.push(item);
                        }
                    }
                    pointer.truncate(length);
                }
            }
            Value::String(text) => match self.substitute(text) {
                Ok(expanded) => *text = expanded,
                Err(problem) => {
                    self.gaps.0.insert(pointer.clone(), problem);
                }
            },
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    /// Returns the items to put in place of `item`, if it is nothing but a reference to a list of
    /// scalars.
    fn spliced(&mut self, item: &Value) -> Result<Option<Vec<Value>>, Problem> {
        let name = item.as_str().and_then(|text| text.strip_prefix("$(")?.strip_suffix(')'));
        let Some(Ok(value @ Value::Array(list))) = name.and_then(|name| self.values.get(name))
        else {
            return Ok(None);
        };
        self.use_room(value)?;
        Ok(list.iter().map(|item| scalar(item).map(Value::from)).collect())
    }

    /// Expands one string. `$$(` stands for a literal `$(`, and a value that is put in is never
    /// expanded again.
    fn substitute(&mut self, mut rest: &str) -> Result<String, Problem> {
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once("$(") {
            text.push_str(before);
            rest = after;
            if before.ends_with('$') {
                text.push('(');
                continue;
            }
            match split_name(after).map(|(name, after)| (name, self.values.get(name), after)) {
                Some((name, Some(value), after)) => {
                    let value = value.as_ref().map_err(Problem::clone)?;
                    let piece = scalar(value).ok_or_else(|| not_a_scalar(name))?;
                    self.use_room(value)?;
                    text.push_str(&piece);
                    rest = after;
                }
                Some((name, None, _)) if is_reference(name) => return Err(undeclared(name)),
                _ => text.push_str("$("),
            }
        }
        Ok(text + rest)
    }

    fn use_room(&mut self, value: &Value) -> Result<(), Problem> {
        // Once it is used up, no value is even measured.
        let left = if self.room == 0 { None } else { self.room.checked_sub(size_of(value)) };
        self.room = left.unwrap_or_default();
        left.map(drop).ok_or_else(too_much)
    }
}

/// Splits what follows a `$(` into a name and what follows its `)`. It stops at the first character
/// that no name has, so a text is read once however many `$(` it has.
fn split_name(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c))?;
    let (name, rest) = text.split_at(end);
    Some((name, rest.strip_prefix(')')?))
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        Value::Null | Value::Array(_) | Value::Object(_) => None,
    }
}

fn too_much() -> Problem {
    let message = format!(
        "the $(…) of this spec stand for over {} KiB in all: use fewer or shorter values",
        EXPANSION_BYTES / KIB
    );
    Reason::InvalidValue.because(message).unpolled()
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

    #[test]
    fn what_is_put_in_is_limited_whether_it_is_text_or_a_list() {
        let known = [("refs.T", json!("x".repeat(KIB))), ("refs.L", json!(vec![""; 64]))];
        let values = known.map(|(name, value)| (name.to_owned(), Ok(value))).into();
        for (count, fits) in [(128, true), (129, false)] {
            for mut spec in [json!("$(refs.T)".repeat(count)), json!(vec!["$(refs.L)"; count])] {
                let problem = expand(&mut spec, &values).under("").cloned();
                assert_eq!(problem, (!fits).then(too_much));
            }
        }
    }

    #[test]
    fn a_text_of_nothing_but_openings_is_left_as_it_is() {
        for text in ["$(".repeat(600_000), "$(".repeat(600_000) + ")"] {
            let mut spec = json!(text);
            assert!(expand(&mut spec, &values()).under("").is_none() && spec == text);
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(500))]

        #[test]
        fn any_text_can_be_escaped(text in r"(\$|\(|\)|refs\.N|é){0,10}") {
            let mut spec = json!(text.replace("$(", "$$("));
            prop_assert!(expand(&mut spec, &values()).under("").is_none());
            prop_assert_eq!(spec, json!(text));
        }
    }
}
