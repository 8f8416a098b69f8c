//! What is known of one alias that follows, and of the versions that it moves between.

use k8s_openapi::jiff::Timestamp;

use crate::api::rollout::{Rollout, RolloutNote};
use crate::api::status::{AliasStatus, Release};
use crate::model::attachment::{Key, Kind, Routing};
use crate::model::function::{Desired, Observed};
use crate::model::problem::Problem;
use crate::model::rollout::CanaryReport;
use crate::model::version::Version;
use crate::plan::guard::{self, Judgement};

/// Everything that one alias's rollout reads, besides its note.
pub struct ObservedAlias<'a> {
    pub name: &'a str,
    /// Without one, the alias has a note only after a rollback.
    pub policy: Option<&'a Rollout>,
    /// Where the alias points, if it exists and could be read.
    pub live: Option<&'a Routing>,
    /// What the status said of it before this reconcile.
    pub before: Option<&'a AliasStatus>,
    pub history: &'a [Release],
    pub desired: &'a Desired,
    pub observed: &'a Observed,
}

impl<'a> ObservedAlias<'a> {
    pub fn key(&self) -> Key {
        Key::of(Some(self.name), Kind::Alias)
    }

    /// Returns the time just before the alarms were read.
    pub fn now(&self) -> Timestamp {
        self.observed.guard.at
    }

    pub fn is_unreadable(&self) -> bool {
        self.observed.attachments.get(&self.key()).is_err()
    }

    /// Whether the alias could not be read, or waits for a reference. It then goes no further, but
    /// can still go back.
    pub fn is_blocked(&self) -> bool {
        let wanted = self.desired.attachments.get(&self.key());
        self.is_unreadable() || wanted.is_some_and(|wanted| wanted.value.is_err())
    }

    pub fn revision(&self) -> Option<&'a String> {
        Some(&self.observed.attachments.present.get(&self.key())?.handle)
    }

    /// Says why the alias's provisioned concurrency is not ready, if it is not.
    pub fn warming(&self) -> Option<&'a Problem> {
        self.observed.attachments.warming(self.name)
    }

    pub fn stable(&self) -> Option<&'a str> {
        self.observed.attachments.stable_version(self.name)
    }

    pub fn points_to(&self, version: &str) -> bool {
        self.live.is_some_and(|live| live.version == version)
    }

    /// Returns the version that has a share of the traffic as the alias's weight.
    pub fn weighted_version(&self) -> Option<&'a str> {
        let (version, _) = self.live?.weighted.as_ref()?;
        Some(version)
    }

    pub fn has_share(&self, version: &str) -> bool {
        self.weighted_version() == Some(version)
    }

    /// Whether the last status showed the version with a share.
    pub fn had_share(&self, version: &str) -> bool {
        self.before.and_then(AliasStatus::version_with_share) == Some(version)
    }

    /// Finds none if the function's versions could not be read.
    pub fn version(&self, number: &str) -> Option<&'a Version> {
        self.observed.versions.as_ref().ok()?.get(number)
    }

    /// Whether the version's managed role is gone, so that it cannot run.
    pub fn has_lost_its_role(&self, version: &Version) -> bool {
        let is_lost = |arn: &String| self.observed.roles.is_lost(&self.desired.location, arn);
        version.managed_role.as_ref().is_some_and(is_lost)
    }

    pub fn guard(&self, note: &RolloutNote) -> Option<&'a CanaryReport> {
        self.observed.guard.of(note)
    }

    /// Judges by the alarms as this reconcile has read them.
    pub fn judge(&self, note: &RolloutNote) -> Judgement {
        let names = self.policy.map_or(&[][..], |policy| &policy.alarms);
        guard::judge_alarms(names, note.began(), &self.observed.alarms)
    }
}
