//! Which roles a function has, which of them `managedRole` stands for, and which must be read.

use std::collections::BTreeSet;

use k8s_openapi::jiff::Timestamp;

use crate::api::role::RoleNote;
use crate::api::status::Inventory;
use crate::model::digest::Digest;
use crate::model::function::{Desired, Live};
use crate::model::role::state::{Roles, SETTLING};
use crate::model::role::wanted::WantedRole;
use crate::model::role::{document, name};
use crate::model::version::Version;

/// What a role is to its function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// `managedRole` stands for it.
    Current,
    /// The function runs as it, because `role` names it or is ignored. It keeps its rights.
    Named,
    /// It goes once nothing needs it.
    Retired,
}

/// One function, as far as its roles are concerned.
#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub desired: &'a Desired,
    pub live: Option<&'a Live>,
    /// As it was before this reconcile.
    pub inventory: &'a Inventory,
    pub now: Timestamp,
}

impl<'a> Function<'a> {
    pub fn note(&self, arn: &str) -> Option<&'a RoleNote> {
        self.inventory.roles.iter().find(|note| note.arn == arn)
    }

    pub fn runs_as(&self, arn: &str) -> bool {
        self.live.is_some_and(|live| live.config.role == arn)
    }

    /// Whether it exists without this object's owner tag.
    pub fn is_unowned(&self) -> bool {
        self.live.is_some_and(|live| live.owner() != Some(&self.desired.policy.owner))
    }

    /// Returns its own roles that the inventory, the spec, the function or `versions` name.
    pub fn known_roles(&self, versions: &[Version]) -> BTreeSet<String> {
        let noted = self.inventory.roles.iter().map(|note| &note.arn);
        let in_spec = self.desired.role.wanted.is_none().then_some(&self.desired.config.role);
        let all = noted.chain(in_spec).chain(self.roles_in_use(versions));
        all.filter(|arn| name::generation(&self.desired.location, arn).is_some()).cloned().collect()
    }

    /// Returns the newest role that is not known to be gone.
    pub fn newest_role(&self, roles: &Roles) -> Option<String> {
        let is_hidden = |arn| self.note(arn).is_some_and(|note| note.may_be_hidden(self.now));
        roles.arns.iter().rfind(|arn| roles.may_exist(arn) || is_hidden(arn)).cloned()
    }

    /// Returns the ARN for a new role: one that neither the function nor a version has had.
    pub fn next_role(&self, versions: &[Version]) -> String {
        let at = &self.desired.location;
        let used = self.roles_in_use(versions).filter_map(|arn| name::generation(at, arn));
        name::arn(at, used.max().map_or(0, |last| last.wrapping_add(1)))
    }

    fn roles_in_use<'b>(&'b self, versions: &'b [Version]) -> impl Iterator<Item = &'b String> {
        let of_versions = versions.iter().filter_map(|version| version.managed_role.as_ref());
        of_versions.chain(self.live.map(|live| &live.config.role))
    }

    pub fn use_of(&self, roles: &Roles, arn: &str) -> Use {
        let Desired { role, config, policy, .. } = self.desired;
        let is_left_as_it_is = policy.ignored.covers("role") && self.runs_as(arn);
        if roles.current.as_deref() == Some(arn) {
            Use::Current
        } else if is_left_as_it_is || (role.wanted.is_none() && config.role == arn) {
            Use::Named
        } else {
            Use::Retired
        }
    }

    /// Returns what the spec asks of a role. It asks nothing of any but the current one.
    pub fn wanted(&self, use_: Use) -> Option<&'a WantedRole> {
        self.desired.role.wanted.as_ref().filter(|_| use_ == Use::Current)?.as_ref().ok()
    }

    /// Returns a hash of all that decides whether a role is fit. What it has beyond the spec's
    /// rights must be judged again when the grant changes, and so must a boundary that may be
    /// another grant's.
    pub fn request(&self, use_: Use, has_more: bool) -> String {
        let allowance = self.desired.role.allowance.as_ref();
        let boundary = allowance.map(|allowance| &allowance.boundary);
        let wanted = self.wanted(use_).map(|it| (document::hash(&it.rights), &it.policies));
        let limits = allowance.map(|it| &it.limits).filter(|limits| has_more || limits.len() > 1);
        Digest::of(format!("{boundary:?} {wanted:?} {limits:?}")).short(12)
    }

    pub fn is_in_order(&self, roles: &Roles, arn: &str) -> bool {
        let is_satisfied = |note: &RoleNote| {
            note.satisfies == Some(self.request(self.use_of(roles, arn), note.has_more.is_some()))
        };
        // While there is no function, its tag does not show that the role is still this object's.
        self.live.is_some() && !self.is_unowned() && self.note(arn).is_some_and(is_satisfied)
    }

    /// Whether a read of the role could tell the plan anything.
    pub fn is_worth_reading(&self, roles: &Roles, arn: &str) -> bool {
        let is_settling = self.note(arn).and_then(|it| it.left_of(SETTLING, self.now)).is_some();
        let is_blocked =
            self.use_of(roles, arn) == Use::Current && self.wanted(Use::Current).is_none();
        !roles.read.contains_key(arn) && !is_settling && !is_blocked
    }
}
