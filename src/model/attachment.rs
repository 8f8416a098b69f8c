//! What hangs from a function. Unlike code and configuration, each of these is managed only where
//! it is declared, and removed only if it was claimed.

use std::collections::BTreeMap;
use std::fmt;

use super::problem::{Lookup, Problem};

/// Names one attachment. Its text is the path in `ignoreChanges`, `pendingChanges` and claims.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    CodeSigning,
    Tag(String),
    ReservedConcurrency,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Attachment {
    CodeSigning(String),
    Tag(String),
    ReservedConcurrency(i32),
}

/// What the spec declares; an `Err` is an input that is not there yet.
pub type Declared = BTreeMap<Key, Result<Attachment, Problem>>;

/// What AWS has. A key that is left out is absent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Found(pub BTreeMap<Key, Result<Attachment, Problem>>);

impl Found {
    pub fn get(&self, key: &Key) -> Lookup<&Attachment> {
        let found = self.0.get(key).map(Result::as_ref);
        found.transpose().map_err(Clone::clone)
    }

    pub fn note(&mut self, key: Key, answer: Lookup<Attachment>) {
        if let Some(answer) = answer.transpose() {
            self.0.insert(key, answer);
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CodeSigning => f.write_str("codeSigningConfigArn"),
            Self::Tag(name) => write!(f, "tags[{name}]"),
            Self::ReservedConcurrency => f.write_str("reservedConcurrentExecutions"),
        }
    }
}

impl Key {
    /// Empty for a kind of which a function has only one.
    pub fn name(&self) -> &str {
        match self {
            Self::Tag(name) => name,
            Self::CodeSigning | Self::ReservedConcurrency => "",
        }
    }

    /// `None` for a path that only a later release knows.
    pub fn from_path(path: &str) -> Option<Self> {
        match path {
            "codeSigningConfigArn" => Some(Self::CodeSigning),
            "reservedConcurrentExecutions" => Some(Self::ReservedConcurrency),
            _ => entry(path, "tags").map(|name| Self::Tag(name.into())),
        }
    }
}

/// The `name` in `list[name]`.
pub fn entry<'a>(path: &'a str, list: &str) -> Option<&'a str> {
    path.strip_prefix(list)?.strip_prefix('[')?.strip_suffix(']')
}
