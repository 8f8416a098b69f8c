//! What a reconcile knows of all the versions of a function.
//!
//! On Managed Instances each of them keeps execution environments running, which are paid for,
//! until it is *deactivated* by scaling limits of 0 and 0. `$LATEST` is never invoked there. What
//! has no qualifier runs the *published latest*: a version with no number, which is published again
//! for each change.

use std::collections::BTreeMap;

use super::problem::{Lookup, Problem};
use super::version::Version;

/// The qualifier of the function as it was last updated.
pub const LATEST: &str = "$LATEST";

/// The qualifier of the published latest.
pub const PUBLISHED_LATEST: &str = "$LATEST.PUBLISHED";

/// What is known of the versions of a function.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Versions {
    pub all: Vec<Version>,
    /// The newest version whose content is what `$LATEST` shows.
    pub current: Option<Current>,
    /// The operator's versions that are beyond the history limit.
    pub old: Vec<u64>,
    /// Those of them that nothing uses.
    pub spare: Vec<u64>,
    /// Why it is not known which versions are used. Then none is spare, and none is idle.
    pub use_unknown: Option<Problem>,
    /// Present for a function on Managed Instances.
    pub instances: Option<Instances>,
}

impl Versions {
    pub fn get(&self, number: &str) -> Option<&Version> {
        let number: u64 = number.parse().ok()?;
        self.all.iter().find(|version| version.number == number)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Current {
    pub number: String,
    pub availability: Availability,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instances {
    pub published_latest: Lookup<PublishedLatest>,
    /// Of the current version, of those that the spec pins, and of the operator's others.
    pub availability: BTreeMap<u64, Availability>,
    /// The operator's versions that are not deactivated, and that the spec does not need.
    pub running: Vec<u64>,
    /// Those of them that nothing uses.
    pub idle: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PublishedLatest {
    pub content: Version,
    pub availability: Availability,
    /// Its last publication, or change of scaling limits, is under way or has failed.
    pub last_update: Option<Problem>,
}

/// Whether a version can be invoked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Availability {
    Invocable,
    /// It is deactivated, or is being so.
    Deactivated,
    /// AWS is still preparing it, or it has failed.
    Unavailable(Problem),
}
