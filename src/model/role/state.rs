//! A function's managed roles as IAM shows them, and the writes that change them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use k8s_openapi::jiff::Timestamp;

use super::document::{self, Document, Trusted};
use super::name;
use super::rights::Caseless;
use crate::api::role::RoleNote;
use crate::api::status::Location;
use crate::model::digest::Digest;
use crate::model::problem::Lookup;

/// The path of the role in `pendingChanges`.
pub const MANAGED_ROLE: &str = "managedRole";

/// After a write to a role, nothing is built on it for this long. IAM cannot say when every service
/// has heard of a change, and Lambda checks only some of the rights that a function needs.
pub const SETTLING: Duration = Duration::from_secs(10);

/// For this long after a write, what contradicts it is put down to IAM's delay.
pub const IAM_LAG: Duration = Duration::from_mins(1);

/// How long Lambda may take to delete network interfaces, for which it uses the role.
pub const NETWORK_CLEAN_UP: Duration = Duration::from_mins(20);

/// A role as it is in IAM, or as a write is to leave it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Role {
    /// The role of that name has another path, or is spelt in another case.
    pub is_elsewhere: bool,
    /// The value of its owner tag.
    pub owner: Option<String>,
    pub boundary: Option<String>,
    /// Absent if its trust policy is none that the operator writes.
    pub trusted: Option<Trusted>,
    pub document: Document,
    /// The names of the inline policies besides the operator's.
    pub other_documents: BTreeSet<String>,
    /// The managed policies that are attached.
    pub policies: BTreeSet<Caseless>,
}

/// The managed roles that a function has or may have. There are two while it changes roles.
#[derive(Clone, Debug, Default)]
pub struct Roles {
    pub arns: BTreeSet<String>,
    /// The one that `managedRole` stands for.
    pub current: Option<String>,
    /// What IAM has answered. A role that is known to be in order need not have been read.
    pub read: BTreeMap<String, Lookup<Role>>,
    /// A routine check was left out, as IAM's quota had no room for it.
    pub found_no_room: bool,
}

impl Roles {
    pub fn may_exist(&self, arn: &str) -> bool {
        self.arns.contains(arn) && self.read.get(arn) != Some(&Ok(None))
    }

    /// Whether `arn` was a managed role of this function, and is gone.
    pub fn is_lost(&self, function: &Location, arn: &str) -> bool {
        name::generation(function, arn).is_some() && !self.may_exist(arn)
    }
}

/// What a step or a problem of one role is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aspect {
    /// That it has all that the spec needs, and nothing that it must not. The function waits for
    /// this one alone.
    Fitness,
    /// A routine check, or the removal of what is no longer needed.
    Upkeep,
    /// What it keeps for now, because something that still runs may need it.
    Kept,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RoleWrite {
    /// Creates the role, or changes what differs from `over`.
    Put { role: Role, over: Option<Role> },
    /// Deletes the role. The operator may do that only to one that has its `boundary`.
    Delete { role: Role, boundary: Option<String> },
    /// Drops its owner tag.
    Release,
}

impl Role {
    fn hash_of_powers(&self) -> String {
        let policies: Vec<_> = self.policies.iter().map(|it| it.as_str().to_lowercase()).collect();
        Digest::of(format!("{} {policies:?}", document::hash(&self.document.rights))).short(12)
    }
}

impl RoleWrite {
    /// Returns the value of [`RoleNote::written`] after this write. No older read can be taken for
    /// the result of a creation, and no role has the hash of a deletion.
    pub fn result(&self) -> Option<String> {
        match self {
            Self::Put { role, over: Some(_) } => Some(role.hash_of_powers()),
            Self::Delete { .. } => Some("deleted".into()),
            Self::Put { over: None, .. } | Self::Release => None,
        }
    }
}

impl RoleNote {
    /// Whether IAM has accepted a write that `shown` does not have yet.
    pub fn is_newer_than(&self, shown: &Role, now: Timestamp) -> bool {
        self.left_of(IAM_LAG, now).is_some()
            && self.written.as_ref().is_some_and(|written| *written != shown.hash_of_powers())
    }

    /// Returns what is left of `period` since the last write, unless that is over.
    pub fn left_of(&self, period: Duration, now: Timestamp) -> Option<Duration> {
        let age = now.duration_since(self.changed_at.as_ref()?.0).unsigned_abs();
        period.checked_sub(age).filter(|left| !left.is_zero())
    }

    /// Whether IAM's "not found" may only mean that it does not show a new role yet.
    pub fn may_be_hidden(&self, now: Timestamp) -> bool {
        self.rights.is_none() && self.removed.is_none() && self.left_of(IAM_LAG, now).is_some()
    }
}
