//! STS: who is calling, and temporary keys that act in a role's account.

use std::time::{Duration, SystemTime};

use axum::response::Response;
use serde_json::{Value, json};

use super::{
    FakeAws,
    iam::{Key, Session, not_authorized, policy::Decision, rights::Right},
    time::timestamp,
    wire::{Error, Operation, Request, Result, element, query_reply, text},
    world::{Scope, World, random_hex},
};

const TAG_SESSION: &str = "sts:TagSession";

pub const OPERATIONS: &[Operation] = &[
    Operation::read("GetCallerIdentity", "GetCallerIdentity", identity),
    Operation::read("AssumeRole", "AssumeRole", assume_role),
];

pub fn route(request: &mut Request) -> Option<&'static Operation> {
    text(&request.body["RoleArn"]).clone_into(&mut request.resource);
    OPERATIONS.iter().find(|o| request.body["Action"] == o.route)
}

#[expect(clippy::unnecessary_wraps, reason = "the signature of every handler")]
fn identity(world: &mut World, request: &Request) -> Result<Response> {
    let members = [
        element("Arn", &caller_arn(world, request)),
        element("UserId", &request.access_key),
        element("Account", &request.scope.account),
    ];
    Ok(query_reply(request, &members.concat()))
}

fn assume_role(world: &mut World, request: &Request) -> Result<Response> {
    let body = &request.body;
    let (role_arn, name) = (text(&body["RoleArn"]), text(&body["RoleSessionName"]));
    let seconds = body["DurationSeconds"].as_str();
    let seconds = seconds.map_or(3600, |seconds| seconds.parse().unwrap_or(0));
    let external_id = body["ExternalId"].as_str();
    let fits = |text: &str, max: usize, others: &str| {
        let allowed = |c: char| c.is_ascii_alphanumeric() || others.contains(c);
        (2..=max).contains(&text.len()) && text.chars().all(allowed)
    };
    let external_id_fits = external_id.is_none_or(|id| fits(id, 1224, "_+=,.@-:/"));
    for (member, valid) in [
        ("roleArn", role_arn.len() >= 20),
        ("roleSessionName", fits(name, 64, "_+=,.@-")),
        ("externalId", external_id_fits),
        ("durationSeconds", (900..=43_200).contains(&seconds)),
    ] {
        if !valid {
            let message = format!(
                "1 validation error detected: Value at '{member}' failed to satisfy constraint"
            );
            return Err(Error::new(400, "ValidationError", message));
        }
    }

    let caller = world.iam.session(&request.access_key);
    let has_tags = caller.is_some_and(|session| session.has_transitive_tags);
    let principal = caller.map_or_else(|| caller_arn(world, request), |it| it.role.clone());
    let mut assume = Right::new("sts:AssumeRole", role_arn);
    if let Some(id) = external_id {
        assume = assume.with("sts:ExternalId", id);
    }
    // A missing role and a wrong external id look the same from outside.
    for right in [assume].into_iter().chain(has_tags.then(|| Right::new(TAG_SESSION, role_arn))) {
        if !world.iam.trusts(role_arn, &principal, &right)
            || world.iam.decide(&principal, &right) != Decision::Allowed
        {
            let message = not_authorized(&caller_arn(world, request), &right);
            return Err(Error::new(403, "AccessDenied", message));
        }
    }

    let (key, session) = issue(world, &request.scope, role_arn, name, seconds, has_tags);
    let members = format!(
        "<Credentials>{}{}{}{}</Credentials><AssumedRoleUser>{}{}</AssumedRoleUser>",
        element("AccessKeyId", &key),
        element("SecretAccessKey", &random_hex(40)),
        element("SessionToken", &session.token),
        element("Expiration", &(timestamp(session.expires) + "Z")),
        element("AssumedRoleId", &format!("AROAEXAMPLE:{name}")),
        element("Arn", &session.arn),
    );
    Ok(query_reply(request, &members))
}

/// Makes a session of a role, and returns it with its access key.
fn issue(
    world: &mut World,
    scope: &Scope,
    role_arn: &str,
    name: &str,
    seconds: u64,
    has_transitive_tags: bool,
) -> (String, Session) {
    let account = world.iam.roles.get(role_arn).expect("no such role").account().to_owned();
    let role_name = role_arn.rsplit('/').next().unwrap();
    let access_key = format!("ASIA{}", random_hex(16).to_uppercase());
    let session = Session {
        arn: Scope::new(&account, &scope.region)
            .global_arn("sts", &format!("assumed-role/{role_name}/{name}")),
        role: role_arn.into(),
        has_transitive_tags,
        token: random_hex(64),
        expires: SystemTime::now() + world.iam.lifetime.unwrap_or(Duration::from_secs(seconds)),
    };
    world.iam.keys.insert(access_key.clone(), Key { account, session: Some(session.clone()) });
    (access_key, session)
}

impl FakeAws {
    /// What the Pod Identity agent gives a Pod of this service account, or `None` if the role does
    /// not trust it.
    pub fn pod_identity(&self, role_arn: &str, namespace: &str, account: &str) -> Option<Value> {
        let is_trusted = ["sts:AssumeRole", TAG_SESSION].iter().all(|action| {
            let right = Right::new(action, role_arn)
                .with("aws:RequestTag/kubernetes-namespace", namespace)
                .with("aws:RequestTag/kubernetes-service-account", account);
            self.world().iam.trusts(role_arn, "pods.eks.amazonaws.com", &right)
        });
        is_trusted.then(|| self.credentials(role_arn, "eks-test-pod", true))
    }

    /// The credentials that EC2 has for an instance with this role.
    pub fn instance_credentials(&self, role_arn: &str) -> Value {
        self.credentials(role_arn, "i-0123456789abcdef0", false)
    }

    fn credentials(&self, role_arn: &str, name: &str, has_tags: bool) -> Value {
        let (key, session) =
            issue(&mut self.world(), &self.scope, role_arn, name, 21_600, has_tags);
        json!({
            "AccessKeyId": key,
            "SecretAccessKey": random_hex(40),
            "Token": session.token,
            "Expiration": timestamp(session.expires) + "Z",
        })
    }
}

pub fn caller_arn(world: &World, request: &Request) -> String {
    match world.iam.session(&request.access_key) {
        Some(session) => session.arn.clone(),
        None => request.scope.global_arn("iam", "user/test"),
    }
}
