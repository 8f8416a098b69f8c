//! A function's published versions.
//!
//! The description of each version that the operator publishes ends in a *mark*, `[lambda-operator
//! <note>]`. The mark tells the operator's versions from others. For a function, the *note* in it
//! is the start of the code's digest.

use std::collections::{BTreeMap, BTreeSet};

use super::code::LiveCode;
use super::config::{Config, Field};
use super::digest::Digest;
use super::fingerprint::Fingerprint;
use super::role;
use crate::api::status::Inventory;

/// Starts the mark. It is stored in AWS, so it cannot change.
const MARK: &str = "[lambda-operator ";
const MAX_DESCRIPTION: usize = 200;

/// A function can have thousands of versions, so only fingerprints of their settings are kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Version {
    pub number: u64,
    pub code: LiveCode,
    description: String,
    /// In the order of [`Field::ALL`].
    settings: Vec<Fingerprint>,
    /// Its role, if that is a managed one.
    pub managed_role: Option<String>,
    /// Kept only for the current version and for those that the status names.
    pub variables: Option<BTreeMap<String, Fingerprint>>,
}

/// Everything that one PublishVersion sends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Publish {
    pub description: String,
    pub code_sha256: Option<String>,
    /// It goes to the published latest of Managed Instances, and gets no number.
    pub to_latest: bool,
}

impl Inventory {
    /// Whether AWS has refused to delete this version.
    pub fn keeps(&self, number: u64) -> bool {
        self.kept_versions.iter().any(|kept| kept.version.parse() == Ok(number))
    }
}

/// Returns `text`, followed by the operator's mark with `note` in it.
pub fn marked(text: &str, note: &str) -> String {
    let text: String = text.chars().take(MAX_DESCRIPTION).collect();
    format!("{text} {MARK}{note}]").trim_start().to_owned()
}

/// Returns the note in a description that ends in the mark.
pub fn note_in(description: &str) -> Option<&str> {
    description.rsplit_once(MARK)?.1.strip_suffix(']')
}

/// Returns the description of a new version. It takes the place of the function's description, so
/// it starts with that.
pub fn description(of_function: &str, digest: Option<Digest>) -> String {
    let note = digest.map_or("-".into(), |digest| digest.short(12));
    marked(of_function, &note)
}

impl Version {
    pub fn new(number: u64, config: &Config, code: LiveCode) -> Self {
        let settings = Field::ALL.iter().map(|field| config.fingerprint(*field)).collect();
        let variables = Some(config.env.fingerprints());
        let managed_role = role::name::is_managed(&config.role).then(|| config.role.clone());
        let description = config.description.clone();
        Self { number, code, description, settings, managed_role, variables }
    }

    /// Returns `$LATEST` in the form of a version, to compare others with.
    pub fn latest(config: &Config, code: &LiveCode) -> Self {
        Self::new(0, config, code.clone())
    }

    pub fn is_ours(&self) -> bool {
        note_in(&self.description).is_some()
    }

    /// Whether this version holds what `latest` does. `digest` is that of its code, which AWS may
    /// not show for an object that it only references.
    pub fn has_content(&self, latest: &Self, digest: Option<Digest>) -> bool {
        let described_alike = if self.is_ours() {
            self.description == description(&latest.description, digest)
        } else {
            latest.code.digest.is_some()
        };
        described_alike && self.is_like(latest)
    }

    /// Whether the code and all settings but the description are the same.
    pub fn is_like(&self, other: &Self) -> bool {
        self.has_code_of(other) && self.differing_settings(other).is_empty()
    }

    pub fn has_code_of(&self, other: &Self) -> bool {
        // Where AWS shows no digest, the marks of two versions tell their code apart.
        let marks = note_in(&self.description).zip(note_in(&other.description));
        self.code.digest == other.code.digest
            && (other.code.digest.is_some() || marks.is_none_or(|(ours, theirs)| ours == theirs))
            && self.code.packaging.architecture == other.code.packaging.architecture
    }

    /// Returns the names of the variables that differ, unless those of either were not kept.
    pub fn differing_variables<'a>(&'a self, other: &'a Self) -> Option<BTreeSet<&'a String>> {
        let (ours, theirs) = self.variables.as_ref().zip(other.variables.as_ref())?;
        let names = ours.keys().chain(theirs.keys());
        Some(names.filter(|name| ours.get(*name) != theirs.get(*name)).collect())
    }

    /// Returns the variables that differ, if nothing else does and none of them is `literal`.
    pub fn differing_inputs<'a>(
        &'a self,
        other: &'a Self,
        literal: &BTreeSet<String>,
    ) -> Option<BTreeSet<&'a String>> {
        let names = self.differing_variables(other)?;
        let is_otherwise_alike = self.has_code_of(other)
            && self.differing_settings(other).iter().all(|field| *field == Field::Env)
            && names.iter().all(|name| !literal.contains(*name));
        is_otherwise_alike.then_some(names)
    }

    /// Returns the settings that differ, other than the description.
    pub fn differing_settings(&self, other: &Self) -> BTreeSet<Field> {
        let pairs = Field::ALL.iter().zip(self.settings.iter().zip(&other.settings));
        let differing = pairs.filter(|(_, (ours, theirs))| ours != theirs);
        differing.map(|(field, _)| *field).filter(|field| *field != Field::Description).collect()
    }
}

/// Returns the versions that are beyond the history limit, oldest first: all of `numbers` but the
/// `limit` newest and `current`.
pub fn beyond(limit: Option<i32>, mut numbers: Vec<u64>, current: Option<u64>) -> Vec<u64> {
    let limit = limit.and_then(|limit| usize::try_from(limit).ok()).unwrap_or(usize::MAX);
    numbers.sort_unstable();
    numbers.truncate(numbers.len().saturating_sub(limit));
    numbers.retain(|number| Some(*number) != current);
    numbers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mark_is_the_same_in_every_release_and_always_fits() {
        let mut config = Config::defaults("fn");
        assert_eq!(
            description(&config.description, Some(Digest::of(""))),
            "[lambda-operator e3b0c44298fc]"
        );
        config.description = "é".repeat(256);
        let long = description(&config.description, Some(Digest::of("")));
        assert!(long.chars().count() <= 256);
        assert_eq!(note_in(&long), Some("e3b0c44298fc"));
    }

    #[test]
    fn the_newest_and_the_current_are_never_beyond_the_limit() {
        assert_eq!(beyond(Some(2), vec![10, 9, 2, 1, 3], Some(2)), [1, 3]);
        assert_eq!(beyond(None, vec![1, 2], None), [0; 0]);
    }
}
