//! What a test sees of roles and policies, and does to them. Everyone sees such a change at once.

use serde_json::{Value, json};

use super::{
    Permission,
    policy::Decision,
    rights::Right,
    role::{Origin, Role, SCHEDULER, Trust},
    store::Reader,
};
use crate::FakeAws;

impl FakeAws {
    /// The ARN that a role of this name has, or will have once it is added.
    pub fn role_arn(&self, name: &str) -> String {
        self.scope.global_arn("iam", &format!("role/{name}"))
    }

    /// Adds an execution role with every permission, and returns its ARN.
    pub fn add_role(&self, name: &str) -> String {
        self.insert_role(name, Origin::Unlimited, Trust::Lambda)
    }

    /// Adds a role for AssumeRole, and returns its ARN.
    pub fn add_assumable_role(&self, name: &str, external_id: Option<&str>) -> String {
        let external_id = external_id.map(str::to_owned);
        self.insert_role(name, Origin::Unlimited, Trust::Callers { external_id })
    }

    /// Adds a role with every permission that trusts EventBridge Scheduler, and returns its ARN.
    pub fn add_scheduler_role(&self, name: &str) -> String {
        let statement = json!({
            "Effect": "Allow", "Action": "sts:AssumeRole", "Principal": {"Service": SCHEDULER},
        });
        let trust = json!({"Version": "2012-10-17", "Statement": [statement]});
        self.insert_role(name, Origin::Unlimited, Trust::Policy(trust))
    }

    /// Adds or replaces a role that has these two documents, and returns its ARN.
    pub fn put_role(&self, name: &str, trust: Value, policy: Value) -> String {
        self.insert_role(name, Origin::WithPolicy(policy), Trust::Policy(trust))
    }

    /// Unlike DeleteRole, this takes a role that still has policies or an instance profile.
    pub fn delete_role(&self, arn: &str) {
        self.world().iam.roles.remove(arn, None);
    }

    pub fn revoke(&self, role_arn: &str, permission: Permission) {
        self.change_role(role_arn, |role| role.lacks.insert(permission));
    }

    pub fn grant(&self, role_arn: &str, permission: Permission) {
        self.change_role(role_arn, |role| role.lacks.remove(&permission));
    }

    /// Makes DeleteRole fail until `remove_from_instance_profile`.
    pub fn add_to_instance_profile(&self, role_arn: &str) {
        self.change_role(role_arn, |role| role.is_in_instance_profile = true);
    }

    pub fn remove_from_instance_profile(&self, role_arn: &str) {
        self.change_role(role_arn, |role| role.is_in_instance_profile = false);
    }

    /// The ARN that a managed policy of this name has, or will have once it is added.
    pub fn policy_arn(&self, name: &str) -> String {
        self.scope.global_arn("iam", &format!("policy/{name}"))
    }

    /// Adds a managed policy or replaces its document, and returns its ARN. One that is added in
    /// the account `aws` is AWS's own, which the roles of every account can use.
    pub fn add_policy(&self, name: &str, document: Value) -> String {
        let arn = self.policy_arn(name);
        self.world().iam.policies.insert(arn.clone(), document);
        arn
    }

    /// The true state of a role, which IAM's reads may not show yet.
    pub fn role(&self, arn: &str) -> Option<Value> {
        let world = self.world();
        let role = world.iam.roles.get(arn)?;
        let policies = role.inline.values().map(|it| (it.name.clone(), it.document.clone()));
        Some(json!({
            "Arn": role.arn,
            "RoleName": role.name(),
            "Path": role.path(),
            "RoleId": role.id,
            "Trust": role.trust_document(),
            "Boundary": role.boundary,
            "Tags": role.tags.values().cloned().collect::<Value>(),
            "Policies": policies.collect::<Value>(),
            "Attached": role.attached,
        }))
    }

    /// The sorted ARNs of this account's roles that CreateRole made, and that still exist.
    pub fn created_roles(&self) -> Vec<String> {
        let roles = &self.world().iam.roles;
        let is_created = |arn: &&String| roles.get(arn).unwrap().origin == Origin::CreateRole;
        let mut arns: Vec<_> =
            roles.beside(&self.role_arn("")).filter(is_created).cloned().collect();
        arns.sort();
        arns
    }

    /// Whether a role has a right as the services see it, which is `iam_propagation` late.
    pub fn role_allows(&self, arn: &str, right: &Right) -> bool {
        let world = self.world();
        let role = world.iam.roles.seen(arn, Reader::Services, &world.quirks);
        role.is_some_and(|role| role.decide(&world.iam.policies, right) == Decision::Allowed)
    }

    fn insert_role(&self, name: &str, origin: Origin, trusts: Trust) -> String {
        let arn = self.role_arn(name);
        self.world().iam.roles.put(Role::new(arn.clone(), origin, trusts), None);
        arn
    }

    fn change_role<T>(&self, arn: &str, change: impl FnOnce(&mut Role) -> T) {
        let roles = &mut self.world().iam.roles;
        let mut role = roles.get(arn).expect("no such role").clone();
        change(&mut role);
        roles.put(role, None);
    }
}
