//! A role, and what its policies let it do.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    time::SystemTime,
};

use serde_json::{Value, json};

use super::{
    Permission,
    policy::{self, Decision},
    rights::Right,
};
use crate::world::random_hex;

pub const LAMBDA: &str = "lambda.amazonaws.com";
pub const SCHEDULER: &str = "scheduler.amazonaws.com";

/// The documents of the managed policies, by ARN.
pub type ManagedPolicies = HashMap<String, Value>;

#[derive(Clone)]
pub struct Role {
    pub arn: String,
    /// Unlike the ARN, it differs between a role and a later one of the same name.
    pub id: String,
    pub origin: Origin,
    pub created: SystemTime,
    pub description: Option<String>,
    pub max_session_seconds: u32,
    pub trusts: Trust,
    pub boundary: Option<String>,
    /// By the name in lower case, as IAM ignores its case.
    pub inline: BTreeMap<String, InlinePolicy>,
    /// The ARNs of managed policies.
    pub attached: BTreeSet<String>,
    /// Each key as it was last spelt, with its value, by the key in lower case.
    pub tags: BTreeMap<String, (String, String)>,
    pub is_in_instance_profile: bool,
    /// What a test has revoked, whatever the policies say.
    pub lacks: HashSet<Permission>,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Origin {
    /// A test added it, and it may do everything.
    Unlimited,
    /// A test added it with this policy, which IAM's listings do not show.
    WithPolicy(Value),
    CreateRole,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Trust {
    Lambda,
    Callers { external_id: Option<String> },
    Policy(Value),
}

#[derive(Clone)]
pub struct InlinePolicy {
    pub name: String,
    /// As it was sent, white space and all.
    pub text: String,
    pub document: Value,
}

impl Role {
    pub fn new(arn: String, origin: Origin, trusts: Trust) -> Self {
        Self {
            arn,
            id: format!("AROA{}", random_hex(17).to_uppercase()),
            origin,
            created: SystemTime::now(),
            description: None,
            max_session_seconds: 3600,
            trusts,
            boundary: None,
            inline: BTreeMap::new(),
            attached: BTreeSet::new(),
            tags: BTreeMap::new(),
            is_in_instance_profile: false,
            lacks: HashSet::new(),
        }
    }

    pub fn account(&self) -> &str {
        self.arn.split(':').nth(4).unwrap()
    }

    pub fn name(&self) -> &str {
        self.arn.rsplit('/').next().unwrap()
    }

    pub fn path(&self) -> &str {
        self.arn.split_once(":role").unwrap().1.strip_suffix(self.name()).unwrap()
    }

    /// A right needs an Allow in the role's own policies, and another in its boundary.
    pub fn decide(&self, managed: &ManagedPolicies, right: &Right) -> Decision {
        if self.origin == Origin::Unlimited {
            return Decision::Allowed;
        }
        let own = policy::decide_together(self.policies(managed), "", right);
        let boundary = self.boundary.as_ref().map(|arn| policy::decide(&managed[arn], "", right));
        own.max(boundary.unwrap_or(Decision::Allowed))
    }

    /// The documents that give it rights, which the boundary does not.
    pub fn policies<'a>(&'a self, managed: &'a ManagedPolicies) -> impl Iterator<Item = &'a Value> {
        let given = match &self.origin {
            Origin::WithPolicy(document) => Some(document),
            Origin::Unlimited | Origin::CreateRole => None,
        };
        let inline = self.inline.values().map(|policy| &policy.document);
        given.into_iter().chain(inline).chain(self.attached.iter().map(|arn| &managed[arn]))
    }

    /// Whether its trust policy lets `principal` in with this right.
    pub fn trusts(&self, principal: &str, right: &Right) -> bool {
        match &self.trusts {
            Trust::Lambda => principal == LAMBDA,
            Trust::Callers { .. } if [LAMBDA, SCHEDULER].contains(&principal) => false,
            Trust::Callers { external_id } => {
                right.action != "sts:AssumeRole"
                    || external_id.is_none()
                    || external_id.as_deref() == right.value_of("sts:ExternalId")
            }
            Trust::Policy(trust) => policy::decide(trust, principal, right) == Decision::Allowed,
        }
    }

    pub fn trust_document(&self) -> Value {
        let mut statement = json!({"Effect": "Allow", "Action": "sts:AssumeRole"});
        match &self.trusts {
            Trust::Policy(document) => return document.clone(),
            Trust::Lambda => statement["Principal"] = json!({"Service": LAMBDA}),
            Trust::Callers { external_id } => {
                statement["Principal"] = json!({"AWS": "*"});
                if let Some(id) = external_id {
                    statement["Condition"] = json!({"StringEquals": {"sts:ExternalId": id}});
                }
            }
        }
        json!({"Version": "2012-10-17", "Statement": [statement]})
    }
}
