//! The two states of a function that the planner compares.
//!
//! [`Desired`] is what the object asks for. [`Observed`] is all that was read from AWS, and
//! [`Live`] is the part of it that describes the function itself, apart from most of its
//! attachments.

use std::collections::{BTreeMap, BTreeSet};

use super::attachment::{Attachment, Claims, Declared, Found, Key, Kind};
use super::code::{Artifact, LiveCode, Packaging};
use super::config::{Config, Field};
use super::digest::Digest;
use super::env::EnvSources;
use super::ignore::Ignored;
use super::owner::Marks;
use super::problem::{Lookup, Problem};
use super::role::desired::DesiredRole;
use super::role::state::Roles;
use super::rollout::GuardReport;
use super::signals::Alarms;
use super::versions::Versions;
use super::warning::Warning;
use super::wire::kind::WireKind;
use crate::api::policy::{AdoptionPolicy, ManagementPolicy};
use crate::api::rollout::Rollout;
use crate::api::scaling::Scaling;
use crate::api::status::Location;

/// What the spec asks for, once every input that it names (a Secret, a reference, an artifact) has
/// been read.
#[derive(Clone, Debug)]
pub struct Desired {
    pub location: Location,
    pub policy: Policy,
    pub config: Config,
    /// Fields of `config` whose inputs are missing or bad. Their values mean nothing.
    pub unresolved: BTreeMap<Field, Problem>,
    /// The code. It is `Ok(None)` when someone else deploys it.
    pub artifact: Lookup<Artifact>,
    pub is_image: bool,
    pub packaging: Packaging,
    pub attachments: Declared,
    pub role: DesiredRole,
    pub publish: bool,
    pub history_limit: Option<i32>,
    /// The versions that the aliases in the spec name, as their main ones or their weighted ones.
    pub pinned: BTreeSet<u64>,
    /// Each alias that follows, by its name, with its rollout if it has one.
    pub following: BTreeMap<String, Option<Rollout>>,
    pub env_sources: EnvSources,
    /// What the spec declares that the normal form has dropped.
    pub warnings: Vec<Warning>,
}

impl Desired {
    /// Returns the digest of the code that `live` shows. AWS may give none for a referenced S3
    /// object, and then it is the artifact's, if that is the same object.
    pub fn digest_of(&self, live: &Live) -> Option<Digest> {
        live.code.digest.or(self.shown_artifact(live).map(|artifact| artifact.digest))
    }

    /// Returns the artifact, if that is the code that `live` shows.
    pub fn shown_artifact(&self, live: &Live) -> Option<&Artifact> {
        let Ok(Some(artifact)) = &self.artifact else {
            return None;
        };
        live.code.shows(artifact).then_some(artifact)
    }

    /// Returns the rollout of each alias that has one, with the alias's name.
    pub fn rollouts(&self) -> impl Iterator<Item = (&String, &Rollout)> {
        self.following.iter().filter_map(|(name, rollout)| Some((name, rollout.as_ref()?)))
    }

    /// Whether someone else moves this alias, once it exists.
    pub fn leaves_version_of(&self, alias: &str) -> bool {
        self.policy.ignored.covers(&format!("aliases[{alias}].version"))
    }

    /// Whether callers reach the function by its plain name: it has triggers of its own, or no
    /// alias.
    pub fn is_invoked_unqualified(&self) -> bool {
        let is_own_trigger = |key: &Key| {
            key.qualifier.is_none()
                && (key.kind.lets_callers_in() || key.kind == Kind::InvokeConfig)
        };
        let mut keys = self.attachments.keys();
        keys.clone().any(is_own_trigger) || keys.all(|key| key.kind != Kind::Alias)
    }

    /// Whether a plan for `live` needs to know its versions.
    pub fn needs_versions(&self, live: &Live) -> bool {
        self.publish || self.history_limit.is_some() || live.config.capacity_provider.is_some()
    }

    /// Whether it has a URL, a permission or a route, a change to which could let strangers in.
    pub fn controls_access(&self) -> bool {
        let kinds = [Kind::Url, Kind::Permission, Kind::Wire(WireKind::Route)];
        self.attachments.keys().any(|key| kinds.contains(&key.kind))
    }

    pub fn scaling(&self) -> Option<&Scaling> {
        match &self.attachments.get(&Key::of(None, Kind::Scaling))?.value {
            Ok(Attachment::Scaling(limits)) => Some(limits),
            _ => None,
        }
    }

    pub fn scales_to_nothing(&self) -> bool {
        self.scaling() == Some(&Scaling::ZERO)
    }

    /// Returns the name of the log group that the spec asks the operator to manage.
    pub fn managed_log_group(&self) -> Option<&str> {
        self.attachments.keys().find(|key| key.kind == Kind::LogGroup).map(|key| key.name.as_str())
    }
}

/// All that was read from AWS for one function.
#[derive(Clone, Debug)]
pub struct Observed {
    /// Absent if the function does not exist.
    pub function: Option<Live>,
    pub attachments: Found,
    /// The policies in which the object declares and claims nothing. They only give warnings.
    pub other_policies: Found,
    /// The result of the search for wires whose claims were lost, if one was made.
    pub lost_claims: Option<Result<LostClaims, Problem>>,
    pub roles: Roles,
    /// Some reads were put off, so what they would show counts as unknown.
    pub is_partial: bool,
    pub versions: Result<Versions, Problem>,
    /// The alarms are read only while a rollout needs them.
    pub alarms: Alarms,
    /// It is tried only before a rollout with an analysis starts.
    pub metrics_access: Result<(), Problem>,
    /// It is taken after the aliases are read, and before the alarms are.
    pub guard: GuardReport,
}

#[derive(Clone, Debug, Default)]
pub struct LostClaims {
    pub claims: Claims,
    /// No read of the search was refused.
    pub is_complete: bool,
}

impl Observed {
    /// Returns the observation of a function that has nothing besides itself.
    pub fn only(function: Option<Live>, guard: GuardReport) -> Self {
        Self {
            function,
            attachments: Found::default(),
            other_policies: Found::default(),
            lost_claims: None,
            roles: Roles::default(),
            is_partial: false,
            versions: Ok(Versions::default()),
            alarms: Ok(BTreeMap::new()),
            metrics_access: Ok(()),
            guard,
        }
    }
}

/// Who the object is, and what it lets the operator do to the function.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// This object's value of the owner tag.
    pub owner: String,
    pub adoption: AdoptionPolicy,
    pub adopt_from: Option<String>,
    pub management: ManagementPolicy,
    pub ignored: Ignored,
}

impl Policy {
    /// Whether the function is known to be one that this object may neither change nor report on.
    pub fn is_off_limits(&self, live: &Live) -> bool {
        live.marks.as_ref().is_ok_and(|marks| self.is_anothers(marks))
    }

    /// The same for anything that has these marks.
    pub fn is_anothers(&self, marks: &Marks) -> bool {
        let may_take = match &marks.owner {
            Some(owner) => *owner == self.owner || Some(owner) == self.adopt_from.as_ref(),
            None => self.adoption != AdoptionPolicy::Never,
        };
        self.management != ManagementPolicy::Observe && !may_take
    }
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

impl Live {
    /// Returns the value of the owner tag, if it has one and that could be read.
    pub fn owner(&self) -> Option<&String> {
        self.marks.as_ref().ok()?.owner.as_ref()
    }
}

/// What AWS is doing with the function: its `State` and `LastUpdateStatus`, read together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Activity {
    /// Nothing is under way, and nothing has failed.
    Settled,
    /// It is being created or reactivated, or is in a state that this release does not know.
    Pending,
    Updating,
    Deleting,
    /// The last update failed. Callers still get what ran before it.
    UpdateFailed(Failure),
    /// The function cannot be invoked at all.
    Down(Failure),
}

/// AWS's reason code and text for a failure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub code: String,
    pub text: String,
}

impl Activity {
    pub fn is_busy(&self) -> bool {
        match self {
            Self::Pending | Self::Updating | Self::Deleting => true,
            Self::Settled | Self::UpdateFailed(_) | Self::Down(_) => false,
        }
    }

    pub fn failure(&self) -> Option<&Failure> {
        match self {
            Self::UpdateFailed(failure) | Self::Down(failure) => Some(failure),
            Self::Settled | Self::Pending | Self::Updating | Self::Deleting => None,
        }
    }
}
