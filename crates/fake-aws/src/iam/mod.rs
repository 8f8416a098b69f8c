//! Roles, their policies, and access keys. A key that nobody registered belongs to the default
//! account.
//!
//! A role with a policy may do only what that allows. Any other caller may do everything.
//!
//! A call passes `shapes` (the API model's constraints) and, with a document, `grammar`. The `role`
//! that it changes goes to the `store`, which shows it to readers late. `policy` judges `rights`.

mod conditions;
mod console;
mod documents;
mod grammar;
mod inline;
mod lifecycle;
mod managed;
mod patterns;
pub mod policy;
pub mod rights;
pub mod role;
pub mod service;
mod shapes;
mod simulator;
pub mod store;
mod tags;
mod trigger_rights;

use std::{
    collections::HashMap,
    time::{Duration, SystemTime},
};

use self::{
    policy::Decision,
    rights::Right,
    role::{ManagedPolicies, Origin},
    store::Roles,
};
use super::{
    ACCOUNT, Call, FakeAws,
    quotas::Allowances,
    refusal::Refusal,
    wire::{Error, Request, Result, Service},
};

#[derive(Clone, Default)]
pub struct Iam {
    pub roles: Roles,
    pub policies: ManagedPolicies,
    pub keys: HashMap<String, Key>,
    /// Overrides the lifetime that AssumeRole is asked for.
    pub lifetime: Option<Duration>,
    /// By account, as IAM has no Regions.
    pub allowances: HashMap<String, Allowances>,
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

    pub fn session(&self, access_key: &str) -> Option<&Session> {
        self.keys.get(access_key)?.session.as_ref()
    }

    /// Judges a right by the policies of a role. A caller that is no role may do everything.
    pub fn decide(&self, role_arn: &str, right: &Right) -> Decision {
        let role = self.roles.get(role_arn);
        role.map_or(Decision::Allowed, |role| role.decide(&self.policies, right))
    }

    /// Whether a role's trust policy lets `principal` in with this right.
    pub fn trusts(&self, role_arn: &str, principal: &str, right: &Right) -> bool {
        self.roles.get(role_arn).is_some_and(|role| role.trusts(principal, right))
    }

    pub fn authorize(&self, call: &Call, request: &Request) -> Result<()> {
        let Some(session) = self.session(&call.access_key) else {
            return Ok(());
        };
        if self.roles.get(&session.role).is_none_or(|role| role.origin == Origin::Unlimited) {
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
            Service::Lambda | Service::Scheduler | Service::ApiGateway => {
                (403, "UnrecognizedClientException", "ExpiredTokenException")
            }
            Service::Ecr | Service::Logs | Service::Sqs | Service::Events => {
                (400, "UnrecognizedClientException", "ExpiredTokenException")
            }
            Service::S3 => (400, "InvalidToken", "ExpiredToken"),
            Service::Sts | Service::Iam | Service::CloudWatch | Service::Sns => {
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
}
