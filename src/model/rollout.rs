//! The stored state of a rollout, and what the guard knows of it besides.

use std::time::Duration;

use k8s_openapi::jiff::{SignedDuration, Timestamp};

use super::problem::Problem;
use super::signals::Coverage;
use crate::api::rollout::{
    ABORT, PROMOTE, RETRY, ROLLBACK, Requests, Rollout, RolloutNote, RolloutStep, Unwatched,
};
use crate::api::status::{AliasStatus, FunctionStatus};

/// The value of a note's `step` before the first canary step.
pub const NOT_STARTED: i32 = 0;

/// The value of a note's `step` that stands for all of the traffic, however many canary steps the
/// spec has.
pub const ALL_TRAFFIC: i32 = i32::MAX;

const DEFAULT_ROLLBACK_WINDOW: i32 = 3;

/// Why a version must get no more traffic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub cause: Cause,
    /// It completes "the version gets no traffic, as …".
    pub text: String,
}

/// The label of `lambda_operator_rollbacks_total`. Its values are public.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr, strum::EnumString, strum::EnumIter,
)]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    Alarm,
    Analysis,
    SmokeTest,
    CannotStart,
    /// A person has asked for an abort or a rollback.
    Request,
    /// Its share was gone, and no reason is known.
    Unknown,
}

impl Cause {
    pub fn because(self, text: impl Into<String>) -> Verdict {
        Verdict { cause: self, text: text.into() }
    }
}

/// What the guard knows of one function's canaries at one moment.
#[derive(Clone, Debug, Default)]
pub struct GuardReport {
    pub at: Timestamp,
    pub canaries: Vec<CanaryReport>,
}

#[derive(Clone, Debug)]
pub struct CanaryReport {
    /// The note that the guard goes by, with the guard's own count of the unwatched time.
    pub note: RolloutNote,
    pub verdict: Option<Verdict>,
    /// The guard's write that takes the share away is on its way.
    pub is_rolling_back: bool,
    /// Why the guard cannot read the signals, while it cannot.
    pub trouble: Option<Problem>,
    /// Absent until the metrics of this step have been read.
    pub coverage: Option<Coverage>,
}

impl GuardReport {
    pub fn of(&self, note: &RolloutNote) -> Option<&CanaryReport> {
        self.canaries.iter().find(|canary| canary.note.is_same_rollout(note))
    }
}

impl RolloutNote {
    pub fn is_under_way(&self) -> bool {
        self.rejected.is_none()
    }

    /// Whether the rollback annotation holds the alias on an earlier release.
    pub fn is_rolled_back_on_request(&self) -> bool {
        !self.is_under_way() && self.back_to.is_some()
    }

    pub fn is_at_a_canary_step(&self) -> bool {
        self.is_under_way() && self.step > NOT_STARTED && self.step != ALL_TRAFFIC
    }

    /// A note from a release that stored no beginning has the start of its step in its place.
    pub fn began(&self) -> Option<Timestamp> {
        self.began.as_ref().map(|time| time.0).or(self.since.as_ref().map(|time| time.0))
    }

    /// A retry of the same version is another rollout.
    pub fn is_same_rollout(&self, other: &Self) -> bool {
        self.alias == other.alias && self.version == other.version && self.began() == other.began()
    }

    pub fn is_same_step(&self, other: &Self) -> bool {
        self.is_same_rollout(other) && self.step == other.step && self.since == other.since
    }

    pub fn reject(&mut self, verdict: Verdict) {
        self.rejected = Some(verdict.text);
        self.rejected_by = Some(<&str>::from(verdict.cause).into());
    }

    pub fn verdict(&self) -> Option<Verdict> {
        let cause = self.rejected_by.as_ref().and_then(|cause| cause.parse().ok());
        Some(cause.unwrap_or(Cause::Unknown).because(self.rejected.as_ref()?))
    }

    pub fn canary_step<'a>(&self, policy: &'a Rollout) -> Option<&'a RolloutStep> {
        policy.steps.get(usize::try_from(self.step.checked_sub(1)?).ok()?)
    }

    /// Returns when the pause of its step ends, if it has one and that has begun.
    pub fn pause_ends(&self, policy: &Rollout) -> Option<Timestamp> {
        let pause = self.canary_step(policy)?.pause_length()?;
        let unwatched = self.unwatched.as_ref().map_or(0, |unwatched| unwatched.seconds);
        let ends = self.since.as_ref()?.0.checked_add(pause).ok()?;
        ends.checked_add(SignedDuration::from_secs(unwatched)).ok()
    }

    /// Whether its signals cannot be read at present.
    pub fn is_unwatched(&self) -> bool {
        matches!(self.unwatched, Some(Unwatched { since: Some(_), .. }))
    }
}

impl Requests {
    pub fn get(&self, annotation: &str) -> Option<&String> {
        match annotation {
            PROMOTE => self.promote.as_ref(),
            ABORT => self.abort.as_ref(),
            RETRY => self.retry.as_ref(),
            ROLLBACK => self.rollback.as_ref(),
            _ => None,
        }
    }
}

impl RolloutStep {
    pub fn pause_length(&self) -> Option<Duration> {
        humantime::parse_duration(self.pause.as_ref()?).ok()
    }
}

impl Rollout {
    /// Where a person must approve each release, none goes past them unless the spec says so.
    pub fn releases_in_window(&self) -> usize {
        let waits_for_a_person = self.steps.iter().any(|step| step.pause.is_none());
        let default = if waits_for_a_person { 0 } else { DEFAULT_ROLLBACK_WINDOW };
        usize::try_from(self.rollback_window.unwrap_or(default)).unwrap_or_default()
    }
}

impl AliasStatus {
    /// Returns the version that has a part of the traffic. A weight of 1 is AWS's own, which keeps
    /// the traffic on the old version while the new one warms up.
    pub fn version_with_share(&self) -> Option<&str> {
        let (version, share) = self.additional_version_weights.as_ref()?.first_key_value()?;
        (*share < 1.0).then_some(version)
    }
}

impl FunctionStatus {
    /// The weights of a function that is not this object's are none of its concern.
    pub fn may_have_a_canary(&self) -> bool {
        let has_one = self.inventory.rollouts.iter().any(RolloutNote::is_at_a_canary_step)
            || self.aliases.iter().any(|alias| alias.version_with_share().is_some());
        has_one && self.inventory.unowned.is_none()
    }
}
