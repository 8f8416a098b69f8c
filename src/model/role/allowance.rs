//! The *allowance* of an object: the boundary that its roles get, and what its grant lets them
//! have. An object without one has no managed role, and makes no call to IAM.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::derived::log_group_arn;
use super::pattern::{covers_action, covers_resource};
use super::rights::{Caseless, Right, Rights};
use super::table::{self, Feature, Line};
use super::wanted::WantedRole;
use crate::api::account::{Grant, ManagedRolesGrant};
use crate::api::status::Location;
use crate::model::config::Config;
use crate::model::grant::any_matches;

static TABLE: LazyLock<Vec<Line>> = LazyLock::new(table::allowed);

#[derive(Clone, Debug, Hash)]
pub struct Allowance {
    pub function: Location,
    /// Only a command can lack it, as it may not know the operator's flag.
    pub boundary: Option<String>,
    /// Those of each grant that the object fits. Only the ones with this boundary count, as a right
    /// may have been granted on the strength of its boundary. With no `AWSAccount` there are none.
    pub limits: Vec<Limits>,
}

#[derive(Clone, Debug, Hash)]
pub struct Limits {
    roles: ManagedRolesGrant,
    log_groups: Vec<String>,
    function: Location,
}

/// Something that a role or a wire would have, and that its grant does not list.
#[derive(Debug, PartialEq, Eq)]
pub struct Excess {
    pub what: String,
    /// The list of the grant that it would have to fit.
    pub list: &'static str,
}

impl Allowance {
    /// It has the boundary of the first of these grants that has one.
    pub fn of_grants<'a>(grants: impl Iterator<Item = &'a Grant>, at: &Location) -> Option<Self> {
        let limits: Vec<_> = grants.filter_map(|grant| Limits::of(grant, at)).collect();
        let boundary = Some(limits.first()?.roles.permissions_boundary.clone());
        Some(Self { function: at.clone(), boundary, limits })
    }

    /// Returns the allowance for a role with this boundary, if a grant has that one.
    pub fn under(&self, boundary: Option<&String>) -> Option<Self> {
        let other = Self { boundary: boundary.cloned(), ..self.clone() };
        let is_granted = other.counting().next().is_some();
        is_granted.then_some(other)
    }

    /// Checks all that a spec asks for. It must fit one grant whole.
    pub fn check(&self, wanted: &WantedRole) -> Result<(), Excess> {
        let verdicts = self.counting().map(|limits| limits.check(wanted));
        verdicts.reduce(|first, next| if next.is_ok() { next } else { first }).unwrap_or(Ok(()))
    }

    /// Returns those of `rights` that some spec could get under this allowance.
    pub fn within(&self, rights: &Rights) -> Rights {
        if self.limits.is_empty() {
            return rights.clone();
        }
        self.counting().flat_map(|limits| limits.within(rights)).collect()
    }

    pub fn has_policy(&self, policy: &Caseless) -> bool {
        self.limits.is_empty() || self.counting().any(|limits| limits.has_policy(policy))
    }

    /// Whether a role with these rights and managed policies has nothing beyond the allowance.
    pub fn admits(&self, rights: &Rights, policies: &BTreeSet<Caseless>) -> bool {
        self.within(rights) == *rights && policies.iter().all(|policy| self.has_policy(policy))
    }

    fn counting(&self) -> impl Iterator<Item = &Limits> {
        let counts = |it: &&Limits| Some(&it.roles.permissions_boundary) == self.boundary.as_ref();
        self.limits.iter().filter(counts)
    }
}

impl Limits {
    fn of(grant: &Grant, function: &Location) -> Option<Self> {
        let (roles, log_groups) = (grant.managed_roles.clone()?, grant.log_group_names.clone());
        Some(Self { roles, log_groups, function: function.clone() })
    }

    fn check(&self, wanted: &WantedRole) -> Result<(), Excess> {
        let excess = |what: String, list| Err(Excess { what, list });
        let group = &wanted.log_group;
        if *group != self.default_log_group() && !any_matches(&self.log_groups, group) {
            return excess(format!("the log group {group}"), "logGroupNames");
        }
        if let Some(policy) = wanted.policies.iter().find(|policy| !self.has_policy(policy)) {
            return excess(format!("the policy {policy}"), "managedRoles.managedPolicyArns");
        }
        let written = || wanted.written.iter().filter(|right| right.allows());
        let actions: BTreeSet<_> = written().map(|right| &right.action).collect();
        if let Some(action) = actions.into_iter().find(|action| !self.has_action(action)) {
            return excess(format!("the action {action}"), "managedRoles.actions");
        }
        let of_table = wanted.rights.iter().filter(|right| right.allows());
        let of_table = of_table.flat_map(|right| self.to_be_listed(right, &wanted.rights));
        let named: BTreeSet<_> = written().flat_map(names).chain(of_table).collect();
        match named.into_iter().find(|resource| !self.has_resource(resource)) {
            Some("*") => excess(
                "the resource *".into(),
                "managedRoles.resources, or rather for a managed policy with that action",
            ),
            Some(resource) => excess(format!("the resource {resource}"), "managedRoles.resources"),
            None => Ok(()),
        }
    }

    fn within(&self, rights: &Rights) -> Rights {
        let allowed = || rights.iter().filter(|right| right.allows());
        let named: BTreeSet<_> = allowed().flat_map(names).collect();
        let unlisted: BTreeSet<_> = named.into_iter().filter(|it| !self.has_resource(it)).collect();
        let is_granted = |right: &&Right| {
            let is_of_table = TABLE.iter().any(|line| line.has(&right.action));
            (is_of_table || self.has_action(&right.action))
                && self.to_be_listed(right, rights).all(|resource| !unlisted.contains(resource))
        };
        let denied = rights.iter().filter(|right| !right.allows());
        allowed().filter(is_granted).chain(denied).cloned().collect()
    }

    fn has_policy(&self, policy: &Caseless) -> bool {
        any_matches(&self.roles.managed_policy_arns, policy.as_str())
    }

    fn has_action(&self, action: &Caseless) -> bool {
        self.roles.actions.iter().any(|pattern| covers_action(pattern, action.as_str()))
    }

    fn has_resource(&self, resource: &str) -> bool {
        let groups = self.log_groups.iter().cloned().chain([self.default_log_group()]);
        let own = groups.map(|group| log_group_arn(&self.function, &group));
        let own = own.chain([self.function.function_arn(None)]);
        let mut own = own.flat_map(|arn| [format!("{arn}:*"), arn]);
        self.roles.resources.iter().any(|pattern| covers_resource(pattern, resource))
            || own.any(|pattern| covers_resource(&pattern, resource))
    }

    /// Returns what a right names, less the `*` of a derived right that AWS offers on nothing else.
    fn to_be_listed<'a>(&self, right: &'a Right, all: &Rights) -> impl Iterator<Item = &'a str> {
        let is_derived = &*right.resource == "*" && self.is_derived_on_everything(right, all);
        names(right).skip(usize::from(is_derived))
    }

    /// Such a right counts only in the table's own form: with its condition, and with the Deny that
    /// keeps it from the code.
    fn is_derived_on_everything(&self, right: &Right, all: &Rights) -> bool {
        let function = self.function.function_arn(None);
        let arn = names(right).nth(1).unwrap_or_default();
        let places = [("function", function.as_str()), ("arn", arn)];
        <Feature as strum::IntoEnumIterator>::iter().any(|feature| {
            let mut lines = feature.lines();
            lines.retain(|line| line.resources == "*" && line.has(&right.action));
            let rights = table::rights(&lines, &places);
            let mut same_action = rights.iter().filter(|other| other.action == right.action);
            rights.contains(right) && same_action.all(|other| all.contains(other))
        })
    }

    fn default_log_group(&self) -> String {
        Config::defaults(&self.function.name).logging.group
    }
}

/// Returns the right's resource, and then the ARNs in its condition.
fn names(right: &Right) -> impl Iterator<Item = &str> {
    let is_an_arn = |value: &&str| value.get(..4).is_some_and(|it| it.eq_ignore_ascii_case("arn:"));
    let in_condition = right.condition.values().map(String::as_str).filter(is_an_arn);
    [&*right.resource].into_iter().chain(in_condition)
}
