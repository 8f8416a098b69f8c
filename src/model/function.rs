//! The two pictures that the planner compares: what the object asks for, and what AWS has.

use std::collections::BTreeMap;

use super::attachment::{Declared, Found, Kind};
use super::code::{Artifact, LiveCode, Packaging};
use super::config::{Config, Field};
use super::digest::Digest;
use super::ignore::Ignored;
use super::owner::Marks;
use super::problem::{Lookup, Problem};
use super::rollout::Alarms;
use super::version::Versions;
use crate::api::policy::{AdoptionPolicy, ManagementPolicy};
use crate::api::rollout::Rollout;
use crate::api::status::Location;

/// The spec with every input read.
#[derive(Clone, Debug)]
pub struct Desired {
    pub location: Location,
    pub policy: Policy,
    pub config: Config,
    /// Fields of `config` whose inputs are missing or bad. Their values mean nothing.
    pub unresolved: BTreeMap<Field, Problem>,
    /// Absent when the code is someone else's.
    pub artifact: Lookup<Artifact>,
    pub is_image: bool,
    pub packaging: Packaging,
    pub attachments: Declared,
    pub publish: bool,
    pub history_limit: Option<i32>,
    /// By alias.
    pub rollouts: BTreeMap<String, Rollout>,
}

impl Desired {
    /// The digest of the code that `live` shows, which AWS may not give for a referenced object.
    pub fn digest_of(&self, live: &Live) -> Option<Digest> {
        live.code.digest.or(self.shown_artifact(live).map(|artifact| artifact.digest))
    }

    /// The artifact, if that is what `live` shows.
    pub fn shown_artifact(&self, live: &Live) -> Option<&Artifact> {
        self.artifact.as_ref().ok()?.as_ref().filter(|artifact| live.code.shows(artifact))
    }

    pub fn managed_log_group(&self) -> Option<&str> {
        self.attachments.keys().find(|key| key.kind == Kind::LogGroup).map(|key| key.name.as_str())
    }
}

/// All that was read of AWS for one function.
#[derive(Clone, Debug)]
pub struct Observed {
    pub function: Option<Live>,
    pub attachments: Found,
    pub versions: Result<Versions, Problem>,
    /// Read only while a rollout needs them.
    pub alarms: Alarms,
}

#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// This object's value of the owner tag.
    pub owner: String,
    pub adoption: AdoptionPolicy,
    pub adopt_from: Option<String>,
    pub management: ManagementPolicy,
    pub ignored: Ignored,
}

/// A function as AWS shows it. During and after a failed update, that may not be what runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Live {
    pub arn: String,
    pub revision: String,
    pub state: String,
    pub activity: Activity,
    pub marks: Result<Marks, Problem>,
    pub config: Config,
    /// Fields of `config` that AWS would not show. Their values mean nothing.
    pub unreadable: BTreeMap<Field, Problem>,
    pub code: LiveCode,
    /// The tags and reserved concurrency, which come in the same answer.
    pub attachments: Found,
}

/// `State` and `LastUpdateStatus`, read together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Activity {
    Settled,
    /// Being created or woken, or in a state that this release does not know.
    Pending,
    Updating,
    Deleting,
    /// The last update failed. Callers still get what ran before it.
    UpdateFailed(Failure),
    /// The function cannot be invoked at all.
    Down(Failure),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub code: String,
    pub text: String,
}

impl Activity {
    pub fn is_busy(&self) -> bool {
        matches!(self, Self::Pending | Self::Updating | Self::Deleting)
    }

    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::UpdateFailed(failure) | Self::Down(failure) => Some(failure),
            _ => None,
        }
    }
}
