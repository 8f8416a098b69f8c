//! The *allowance* of an object: the boundary that its roles get, and what its grant lets them
//! have. An object without one has no managed role, and makes no call to IAM.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::derived::{function_arn, log_group_arn};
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
    /// With no `AWSAccount`, only the boundary sets limits.
    pub limits: Option<Limits>,
}

#[derive(Clone, Debug, Hash)]
pub struct Limits {
    roles: ManagedRolesGrant,
    log_groups: Vec<String>,
}

/// Something that a role would have, and that its grant does not list.
#[derive(Debug, PartialEq, Eq)]
pub struct Excess {
    pub what: String,
    /// The list of the grant that it would have to fit.
    pub list: &'static str,
}

impl Allowance {
    pub fn of_grant(grant: &Grant, function: &Location) -> Option<Self> {
        let roles = grant.managed_roles.clone()?;
        Some(Self {
            function: function.clone(),
            boundary: Some(roles.permissions_boundary.clone()),
            limits: Some(Limits { roles, log_groups: grant.log_group_names.clone() }),
        })
    }

    /// Checks all that a spec asks for.
    pub fn check(&self, wanted: &WantedRole) -> Result<(), Excess> {
        let Some(Limits { roles, log_groups }) = &self.limits else { return Ok(()) };
        let excess = |what: String, list| Err(Excess { what, list });
        let group = &wanted.log_group;
        if *group != self.default_log_group() && !any_matches(log_groups, group) {
            return excess(format!("the log group {group}"), "logGroupNames");
        }
        if let Some(policy) = wanted.policies.iter().find(|policy| !self.has_policy(policy)) {
            return excess(format!("the policy {policy}"), "managedRoles.managedPolicyArns");
        }
        let written = || wanted.written.iter().filter(|right| right.allows());
        let actions: BTreeSet<_> = written().map(|right| &right.action).collect();
        if let Some(action) = actions.into_iter().find(|action| !lists_action(roles, action)) {
            return excess(format!("the action {action}"), "managedRoles.actions");
        }
        let of_table = wanted.rights.iter().filter(|right| right.allows());
        let of_table = of_table.flat_map(|right| self.to_be_listed(right, &wanted.rights));
        let named: BTreeSet<_> = written().flat_map(names).chain(of_table).collect();
        match named.into_iter().find(|resource| !self.has_resource(resource)) {
            Some(resource) => excess(format!("the resource {resource}"), "managedRoles.resources"),
            None => Ok(()),
        }
    }

    /// Returns those of `rights` that some spec could get under this allowance.
    pub fn within(&self, rights: &Rights) -> Rights {
        let Some(Limits { roles, .. }) = &self.limits else { return rights.clone() };
        let allowed = || rights.iter().filter(|right| right.allows());
        let named: BTreeSet<_> = allowed().flat_map(names).collect();
        let unlisted: BTreeSet<_> = named.into_iter().filter(|it| !self.has_resource(it)).collect();
        let is_granted = |right: &&Right| {
            let is_of_table = TABLE.iter().any(|line| line.has(&right.action));
            (is_of_table || lists_action(roles, &right.action))
                && self.to_be_listed(right, rights).all(|resource| !unlisted.contains(resource))
        };
        let denied = rights.iter().filter(|right| !right.allows());
        allowed().filter(is_granted).chain(denied).cloned().collect()
    }

    pub fn has_policy(&self, policy: &Caseless) -> bool {
        let lists =
            |limits: &Limits| any_matches(&limits.roles.managed_policy_arns, policy.as_str());
        self.limits.as_ref().is_none_or(lists)
    }

    /// Whether a role with these rights and managed policies has nothing beyond the allowance.
    pub fn admits(&self, rights: &Rights, policies: &BTreeSet<Caseless>) -> bool {
        self.within(rights) == *rights && policies.iter().all(|policy| self.has_policy(policy))
    }

    fn has_resource(&self, resource: &str) -> bool {
        let Some(Limits { roles, log_groups }) = &self.limits else { return true };
        let groups = log_groups.iter().cloned().chain([self.default_log_group()]);
        let own = groups.map(|group| log_group_arn(&self.function, &group));
        let own = own.chain([function_arn(&self.function)]);
        let mut own = own.flat_map(|arn| [format!("{arn}:*"), arn]);
        roles.resources.iter().any(|pattern| covers_resource(pattern, resource))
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
        let function = function_arn(&self.function);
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

fn lists_action(roles: &ManagedRolesGrant, action: &Caseless) -> bool {
    roles.actions.iter().any(|pattern| covers_action(pattern, action.as_str()))
}
