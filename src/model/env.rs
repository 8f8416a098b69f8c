//! A function's environment variables. Any value may be a secret, so none can be printed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::fingerprint::Fingerprint;

/// Lambda's limit on the variables, as compact JSON.
pub const MAX_BYTES: usize = 4096;

const REDACTED: &str = "[redacted]";

/// A shorter value, such as "1" or "on", is redacted only where it stands alone: a word that
/// contains it is not quoting it.
const MIN_BYTES_INSIDE_A_WORD: usize = 6;

/// No message has room for more of AWS's words.
const MAX_REDACTED_BYTES: usize = 2000;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Env(BTreeMap<String, String>);

/// Where the spec takes its variables from. It holds no value.
#[derive(Clone, Debug, Default)]
pub struct EnvSources {
    /// The variables whose values are written in the spec. All others come from inputs.
    pub literal: BTreeSet<String>,
    /// A hash of the names of the variables, and of their Secrets, ConfigMaps and keys. It is
    /// stored, so it must stay the same from release to release.
    pub id: String,
}

impl Env {
    pub fn set(&mut self, name: String, value: String) {
        self.0.insert(name, value);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Returns the values in the clear. This is for the request to AWS and for `import --env`, and
    /// for nothing else.
    pub fn expose(&self) -> impl Iterator<Item = (String, String)> {
        self.0.clone().into_iter()
    }

    /// Returns a stand-in for the value of each variable.
    pub fn fingerprints(&self) -> BTreeMap<String, Fingerprint> {
        self.0.iter().map(|(name, value)| (name.clone(), Fingerprint::of(value))).collect()
    }

    /// Makes `name` what it is in `other`, or absent if it is absent there.
    pub fn copy(&mut self, name: &str, other: &Self) {
        match other.0.get(name) {
            Some(value) => self.0.insert(name.to_owned(), value.clone()),
            None => self.0.remove(name),
        };
    }

    /// Returns the values of both, for [`Self::redact`]. The names of `other` are changed.
    pub fn beside(&self, other: &Self) -> Self {
        let others = other.expose().map(|(name, value)| (format!("other {name}"), value));
        self.expose().chain(others).collect()
    }

    /// Returns the names whose values differ, or that only one side has.
    pub fn differing<'a>(&'a self, other: &'a Self) -> BTreeSet<&'a str> {
        self.names()
            .chain(other.names())
            .filter(|name| self.0.get(*name) != other.0.get(*name))
            .collect()
    }

    /// Returns the size that Lambda compares with [`MAX_BYTES`].
    pub fn bytes(&self) -> usize {
        serde_json::to_vec(&self.0).map_or(usize::MAX, |json| json.len())
    }

    /// Takes every value out of a text from AWS, whose errors quote what they refuse.
    pub fn redact(&self, text: &str) -> String {
        let spellings = self.spellings();

        let mut clean = String::new();
        let mut rest = text;
        let mut in_word = false;
        while let Some(next) = rest.chars().next()
            && clean.len() < MAX_REDACTED_BYTES
        {
            if let Some(after) = strip_value(rest, &spellings, in_word) {
                clean.push_str(REDACTED);
                rest = after;
                in_word = false;
            } else {
                clean.push(next);
                rest = rest.strip_prefix(next).unwrap_or_default();
                in_word = next.is_alphanumeric();
            }
        }
        clean
    }

    /// Returns each value as it is and as JSON escapes it. The longest come first, so that a value
    /// which starts with another one is redacted whole.
    fn spellings(&self) -> Vec<String> {
        let mut spellings: Vec<String> = self
            .0
            .values()
            .flat_map(|value| [value.clone(), json_escaped(value)])
            .filter(|spelling| !spelling.trim().is_empty())
            .collect();
        spellings.sort_by_key(|spelling| Reverse(spelling.len()));
        spellings
    }
}

/// Returns the rest of `text`, if it starts with a value to redact. `in_word` says that a letter or
/// a digit comes just before `text`.
fn strip_value<'a>(text: &'a str, spellings: &[String], in_word: bool) -> Option<&'a str> {
    spellings.iter().find_map(|spelling| {
        let after = text.strip_prefix(spelling.as_str())?;
        let stands_alone = !in_word && !after.starts_with(char::is_alphanumeric);
        (stands_alone || spelling.len() >= MIN_BYTES_INSIDE_A_WORD).then_some(after)
    })
}

fn json_escaped(value: &str) -> String {
    let quoted = serde_json::Value::from(value).to_string();
    let inner = quoted.strip_prefix('"').and_then(|s| s.strip_suffix('"'));
    inner.unwrap_or(value).to_owned()
}

impl<K: Into<String>, V: Into<String>> FromIterator<(K, V)> for Env {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        let pairs = pairs.into_iter().map(|(k, v)| (k.into(), v.into()));
        Self(pairs.collect())
    }
}

impl fmt::Debug for Env {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.names()).finish()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn debug_output_has_names_only() {
        let env = Env::from_iter([("PASSWORD", "hunter2")]);
        assert_eq!(format!("{env:?}"), r#"{"PASSWORD"}"#);
    }

    #[test]
    fn size_is_that_of_compact_json() {
        let env = Env::from_iter([("AB", "é\""), ("CD", "")]);
        assert_eq!(env.bytes(), r#"{"AB":"é\"","CD":""}"#.len());
    }

    #[test]
    fn a_short_value_is_taken_out_only_where_it_stands_alone() {
        let env = Env::from_iter([("FLAG", "on")]);
        assert_eq!(env.redact("function online: 'on'"), "function online: '[redacted]'");
    }

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn no_value_survives_redaction(value in "[A-Z0-9\"\\\\é\n]{6,20}", noise in "[a-z ]{0,9}") {
            let env = Env::from_iter([("SECRET", value.as_str())]);
            let text = format!("{noise}{value}{noise}:{}.", json_escaped(&value));
            prop_assert_eq!(env.redact(&text), format!("{noise}{REDACTED}{noise}:{REDACTED}."));
        }
    }
}
