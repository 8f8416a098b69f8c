//! What AWS shows of one alias that has a rollout, and of the versions that it moves between.

use crate::api::rollout::Rollout;
use crate::model::attachment::{Key, Kind, Routing};
use crate::model::function::Observed;
use crate::model::problem::Problem;
use crate::model::rollout::Alarms;
use crate::model::version::Version;

/// The value of a note's `step` that stands for all of the traffic, however many canary steps the
/// spec has.
pub const ALL_TRAFFIC: i32 = i32::MAX;

/// The value of a note's `step` before the first canary step.
pub const NOT_STARTED: i32 = 0;

/// Everything that one alias's rollout reads, besides its note.
pub struct ObservedAlias<'a> {
    pub name: &'a str,
    pub policy: &'a Rollout,
    /// Where the alias points, if it exists and could be read.
    pub live: Option<&'a Routing>,
    /// Why the alias's provisioned concurrency is not ready, if it is not.
    pub warming: Option<&'a Problem>,
    pub alarms: &'a Alarms,
    /// Empty if the function's versions could not be read.
    versions: &'a [Version],
}

impl<'a> ObservedAlias<'a> {
    pub fn new(name: &'a str, policy: &'a Rollout, observed: &'a Observed) -> Self {
        let found = &observed.attachments;
        let provisioned = found.present.get(&Key::of(Some(name), Kind::ProvisionedConcurrency));
        Self {
            name,
            policy,
            live: found.routing(name),
            warming: provisioned.and_then(|provisioned| provisioned.trouble.as_ref()),
            alarms: &observed.alarms,
            versions: observed.versions.as_ref().map_or(&[], |versions| &versions.all),
        }
    }

    /// Returns the stable version. While AWS warms up another one, the alias points to that other
    /// one, and a weight of 1 keeps the traffic on the stable version.
    pub fn stable(&self) -> Option<&'a str> {
        match self.live? {
            Routing { weighted: Some((old, 1.0)), .. } if self.warming.is_some() => Some(old),
            routing => Some(&routing.version),
        }
    }

    pub fn points_to(&self, version: &str) -> bool {
        self.live.is_some_and(|live| live.version == version)
    }

    /// Returns the version that has a share of the traffic as the alias's weight.
    pub fn weighted_version(&self) -> Option<&'a str> {
        let (version, _) = self.live?.weighted.as_ref()?;
        Some(version)
    }

    pub fn version(&self, number: &str) -> Option<&'a Version> {
        self.versions.iter().find(|version| version.number.to_string() == number)
    }
}
