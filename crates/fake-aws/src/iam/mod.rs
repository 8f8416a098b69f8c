//! Roles and access keys. A key that nobody registered belongs to the default account.
//!
//! A role with a policy may do only what that allows. Any other caller may do everything.

pub mod policy;
pub mod rights;
pub mod service;

use std::{
    collections::{HashMap, HashSet},
    time::{Duration, SystemTime},
};

use serde_json::Value;

use self::{policy::Decision, rights::Right};
use super::{
    ACCOUNT, Call, FakeAws,
    faults::Refusal,
    wire::{Error, Request, Result, Service},
};

#[derive(Clone, Default)]
pub struct Iam {
    /// By ARN.
    pub roles: HashMap<String, Role>,
    pub keys: HashMap<String, Key>,
    /// Overrides the lifetime that AssumeRole is asked for.
    pub lifetime: Option<Duration>,
}

#[derive(Clone)]
pub struct Role {
    pub account: String,
    pub trusts: Trust,
    pub lacks: HashSet<Permission>,
    pub policy: Option<Value>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Trust {
    Lambda,
    Callers { external_id: Option<String> },
    Policy(Value),
}

/// The rights of an execution role that Lambda checks before it accepts a configuration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Permission {
    NetworkInterfaces,
    DeadLetters,
    /// Reading from the source of a mapping.
    EventSources,
    /// Sending to the destination of a mapping or of asynchronous invocations.
    Destinations,
}

#[derive(Clone)]
pub struct Key {
    pub account: String,
    pub session: Option<Session>,
}

#[derive(Clone)]
pub struct Session {
    pub arn: String,
    pub role: String,
    /// Its tags pass on to each role that it assumes, as those of Pod Identity do.
    pub has_transitive_tags: bool,
    pub token: String,
    pub expires: SystemTime,
}

impl Iam {
    pub fn account_of(&self, access_key: &str) -> String {
        let key = self.keys.get(access_key);
        key.map_or(ACCOUNT, |key| &key.account).to_owned()
    }

    pub fn lacks(&self, role_arn: &str, permission: Permission) -> bool {
        let role = self.roles.get(role_arn);
        role.is_none_or(|role| role.lacks.contains(&permission))
    }

    pub fn session(&self, access_key: &str) -> Option<&Session> {
        self.keys.get(access_key)?.session.as_ref()
    }

    /// Judges a right by the policy of a role.
    pub fn decide(&self, role_arn: &str, right: &Right) -> Decision {
        let policy = self.roles.get(role_arn).and_then(|role| role.policy.as_ref());
        policy.map_or(Decision::Allowed, |policy| policy::decide(policy, "", right))
    }

    /// Whether a role's trust policy lets `principal` in with this right.
    pub fn trusts(&self, role_arn: &str, principal: &str, right: &Right) -> bool {
        self.roles.get(role_arn).is_some_and(|role| match &role.trusts {
            Trust::Lambda => false,
            Trust::Callers { external_id } => {
                right.action != "sts:AssumeRole"
                    || external_id.is_none()
                    || external_id.as_deref() == right.value_of("sts:ExternalId")
            }
            Trust::Policy(trust) => policy::decide(trust, principal, right) == Decision::Allowed,
        })
    }

    pub fn authorize(&self, call: &Call, request: &Request) -> Result<()> {
        let Some(session) = self.session(&call.access_key) else {
            return Ok(());
        };
        if self.roles.get(&session.role).is_none_or(|role| role.policy.is_none()) {
            return Ok(());
        }
        let mut required = call.rights().into_iter().filter(|right| !right.is_optional);
        match required.find(|right| self.decide(&session.role, right) != Decision::Allowed) {
            None => Ok(()),
            Some(right) => {
                let mut error = Refusal::AccessDenied.error(call.service, request);
                error.message = not_authorized(&session.arn, &right);
                Err(error)
            }
        }
    }

    pub fn authenticate(&self, service: Service, request: &Request) -> Result<()> {
        let Some(session) = self.session(&request.access_key) else {
            return Ok(());
        };
        let (status, invalid, expired) = match service {
            Service::Lambda => (403, "UnrecognizedClientException", "ExpiredTokenException"),
            Service::Ecr | Service::Logs | Service::Sqs => {
                (400, "UnrecognizedClientException", "ExpiredTokenException")
            }
            Service::S3 => (400, "InvalidToken", "ExpiredToken"),
            Service::Sts | Service::Iam | Service::CloudWatch => {
                (403, "InvalidClientTokenId", "ExpiredToken")
            }
        };
        let (code, fault) = if request.header("x-amz-security-token") != Some(&session.token) {
            (invalid, "invalid")
        } else if session.expires <= SystemTime::now() {
            (expired, "expired")
        } else {
            return Ok(());
        };
        let message = format!("The security token included in the request is {fault}");
        Err(Error::new(status, code, message))
    }
}

pub fn not_authorized(caller: &str, Right { action, resource, .. }: &Right) -> String {
    format!("User: {caller} is not authorized to perform: {action} on resource: {resource}")
}

impl FakeAws {
    /// The ARN that a role of this name has, or will have once it is added.
    pub fn role_arn(&self, name: &str) -> String {
        self.scope.global_arn("iam", &format!("role/{name}"))
    }

    /// Adds an execution role with every permission, and returns its ARN.
    pub fn add_role(&self, name: &str) -> String {
        self.insert_role(name, Trust::Lambda)
    }

    /// Adds a role for AssumeRole, and returns its ARN.
    pub fn add_assumable_role(&self, name: &str, external_id: Option<&str>) -> String {
        let external_id = external_id.map(str::to_owned);
        self.insert_role(name, Trust::Callers { external_id })
    }

    /// Adds or replaces a role that has these two documents, and returns its ARN.
    pub fn put_role(&self, name: &str, trust: Value, policy: Value) -> String {
        let arn = self.insert_role(name, Trust::Policy(trust));
        self.world().iam.roles.get_mut(&arn).unwrap().policy = Some(policy);
        arn
    }

    pub fn delete_role(&self, arn: &str) {
        self.world().iam.roles.remove(arn).expect("no such role");
    }

    pub fn revoke(&self, role_arn: &str, permission: Permission) {
        let roles = &mut self.world().iam.roles;
        let role = roles.get_mut(role_arn).expect("no such role");
        role.lacks.insert(permission);
    }

    pub fn grant(&self, role_arn: &str, permission: Permission) {
        let roles = &mut self.world().iam.roles;
        let role = roles.get_mut(role_arn).expect("no such role");
        role.lacks.remove(&permission);
    }

    /// The ARN of the session that AssumeRole issued this key for.
    pub fn session_arn(&self, access_key: &str) -> Option<String> {
        Some(self.world().iam.session(access_key)?.arn.clone())
    }

    /// Makes a long-lived access key act in this handle's account.
    pub fn add_access_key(&self, access_key: &str) {
        let key = Key { account: self.scope.account.clone(), session: None };
        self.world().iam.keys.insert(access_key.to_owned(), key);
    }

    /// Sets how long the keys that AssumeRole issues from now on will last.
    pub fn set_credential_lifetime(&self, lifetime: Duration) {
        self.world().iam.lifetime = Some(lifetime);
    }

    /// Expires every temporary key issued so far, sooner than its holder was told.
    pub fn expire_credentials(&self) {
        for key in self.world().iam.keys.values_mut() {
            if let Some(session) = &mut key.session {
                session.expires = SystemTime::UNIX_EPOCH;
            }
        }
    }

    fn insert_role(&self, name: &str, trusts: Trust) -> String {
        let arn = self.role_arn(name);
        let role = Role {
            account: self.scope.account.clone(),
            trusts,
            lacks: HashSet::new(),
            policy: None,
        };
        self.world().iam.roles.insert(arn.clone(), role);
        arn
    }
}
