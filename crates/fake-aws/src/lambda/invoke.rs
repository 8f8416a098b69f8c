//! Invoke. No code runs: a function answers `null` unless a test has said otherwise.

use std::{collections::HashMap, time::Duration};

use axum::response::Response;
use serde_json::{Value, json};

use super::{
    Function, Lambda, execution_role, invalid,
    lifecycle::Deployment,
    names::{LATEST, LATEST_PUBLISHED, Target},
    too_large,
};
use crate::{
    FakeAws, Traffic,
    archive::base64_of,
    logs::LogGroup,
    wire::{Error, Request, Result, json_reply, no_content, reply, text},
    world::{World, uuid},
};

const PAYLOAD_LIMIT: usize = 6_291_456;

/// An invocation that reached the code.
#[derive(Clone, Debug)]
pub struct Invocation {
    pub function: String,
    /// As the caller gave it.
    pub qualifier: Option<String>,
    pub executed_version: String,
    pub digest: String,
    pub payload: Value,
    pub failed: bool,
}

/// The maps are keyed by `CodeSha256` or by `name:version`.
#[derive(Clone, Default)]
pub struct Behaviour {
    /// Each with its type and its message.
    errors: HashMap<String, (String, String)>,
    replies: HashMap<String, Value>,
    invocations: Vec<Invocation>,
}

pub fn invoke(world: &mut World, request: &Request) -> Result<Response> {
    let target = Target::of(request)?;
    check_payload(request)?;
    let function = target.resolve(world).map_err(|_| target.clone().or_latest().missing())?;
    match request.header("x-amz-invocation-type") {
        None | Some("RequestResponse" | "Event") => {}
        Some("DryRun") => return Ok(no_content()),
        Some(other) => return Err(Error::unimplemented(format!("InvocationType {other}"))),
    }
    let (version, deployment) = choose(function, &target)?;
    check_callable(function, &deployment, &target, request)?;
    execution_role::check_can_start(world, &deployment)?;

    let region = world.region(&request.scope);
    // Lambda makes the log group, with no retention, if it is not there by now.
    let group = text(&deployment.settings["LoggingConfig"]["LogGroup"]);
    let entry = region.log_groups.entry(group.to_owned());
    entry.or_insert_with(|| LogGroup::new(&request.scope, group));

    let digest = deployment.code.sha256();
    let outcome = outcome(&region.lambda, &format!("{}:{version}", target.name), &digest);
    let (Ok(payload) | Err(payload)) = &outcome;
    let mut response = json_reply(200, payload);
    let headers = response.headers_mut();
    headers.insert("x-amz-executed-version", version.parse().unwrap());
    if outcome.is_err() {
        headers.insert("x-amz-function-error", "Unhandled".parse().unwrap());
    }
    if request.header("x-amz-invocation-type") == Some("Event") {
        response = reply(202, "application/json", "");
    } else if request.header("x-amz-log-type") == Some("Tail") {
        let id = uuid();
        let log = format!("START RequestId: {id} Version: {version}\nEND RequestId: {id}\n");
        headers.insert("x-amz-log-result", base64_of(log.as_bytes()).parse().unwrap());
    }
    region.lambda.behaviour.invocations.push(Invocation {
        function: target.name.clone(),
        qualifier: target.qualifier.clone(),
        executed_version: version.clone(),
        digest,
        payload: request.body.clone(),
        failed: outcome.is_err(),
    });
    // Only an invocation through an alias has the dimension `ExecutedVersion`.
    if let Some(alias) = target.qualifier.filter(|qualifier| *qualifier != version) {
        let traffic = Traffic {
            alias,
            version,
            at: world.now(),
            invocations: 1,
            errors: outcome.is_err().into(),
            duration: Duration::from_millis(1),
        };
        world.record_traffic(&request.scope, &target.name, traffic);
    }
    Ok(response)
}

fn check_payload(request: &Request) -> Result<()> {
    if request.body_size > PAYLOAD_LIMIT {
        return Err(too_large(format!(
            "Request must be smaller than {PAYLOAD_LIMIT} bytes for the InvokeFunction operation"
        )));
    }
    if request.is_malformed {
        let message = "Could not parse request body into json: Could not parse payload into json";
        return Err(Error::new(400, "InvalidRequestContentException", message));
    }
    Ok(())
}

/// The version that serves this call. During an update, `$LATEST` is still the old code.
fn choose(function: &mut Function, target: &Target) -> Result<(String, Deployment)> {
    let name = match (function.attached.aliases.get_mut(target.qualifier()), target.qualifier()) {
        (Some(alias), _) => alias.pick(),
        (None, "") if function.shown.is_managed() => LATEST_PUBLISHED.to_owned(),
        (None, "") => LATEST.to_owned(),
        (None, version) => version.to_owned(),
    };
    let (state, deployment) = match function.attached.versions.get(&name) {
        Some(version) => (&version.state, Some(version.running())),
        None if function.shown.is_managed() => return Err(not_published(function)),
        None if name == LATEST => (&function.state, function.running.as_ref()),
        None => return Err(target.at(&name).missing()),
    };
    let deployment = deployment.filter(|_| state.value == "Active");
    Ok((name, deployment.ok_or_else(|| state.refusal())?.clone()))
}

/// The answer to a call for `$LATEST` on Managed Instances, where only published versions run.
fn not_published(function: &Function) -> Error {
    if function.attached.has(LATEST_PUBLISHED) {
        return invalid(
            "Functions configured with capacity provider configuration can't be invoked with \
             $LATEST qualifier. To invoke this function, specify a published version qualifier or \
             $LATEST.PUBLISHED.",
        );
    }
    let message = "The function can't be invoked because no published version exists. For \
                   functions with capacity provider configuration, either publish a version to \
                   $LATEST.PUBLISHED, or specify a published version qualifier.";
    Error::new(400, "NoPublishedVersionException", message)
}

fn check_callable(
    function: &Function,
    deployment: &Deployment,
    target: &Target,
    request: &Request,
) -> Result<()> {
    let has = |member: &str| !deployment.settings[member].is_null();
    if has("TenancyConfig") != request.header("x-amz-tenant-id").is_some() {
        return Err(invalid(
            "A tenant id must be given if, and only if, the function has a tenancy configuration.",
        ));
    }
    if has("DurableConfig") && target.qualifier.is_none() {
        return Err(invalid("You cannot invoke a durable function using an unqualified ARN."));
    }
    // Provisioned concurrency that takes all that is reserved leaves nothing for other versions.
    let attached = &function.attached;
    let is_provisioned = attached.provisioned.keys().any(|qualifier| {
        let version = attached.version_at(qualifier).map(|version| &version.name);
        version == attached.version_at(target.qualifier()).map(|version| &version.name)
    });
    if function.reserved_concurrency == Some(attached.total_provisioned()) && !is_provisioned {
        let error = Error::new(429, "TooManyRequestsException", "Rate Exceeded.");
        return Err(
            error.with_member("Reason", "ReservedFunctionConcurrentInvocationLimitExceeded")
        );
    }
    Ok(())
}

/// The payload of the reply, or of the `FunctionError`.
fn outcome(lambda: &Lambda, version: &str, digest: &str) -> std::result::Result<Value, Value> {
    let Behaviour { errors, replies, .. } = &lambda.behaviour;
    let error = errors.get(version).or(errors.get(digest));
    let crash = ("Exception".to_owned(), "Runtime startup fails".to_owned());
    match lambda.cannot_start.contains(digest).then_some(&crash).or(error) {
        Some((type_, message)) => Err(json!({
            "errorMessage": message,
            "errorType": type_,
            "requestId": uuid(),
            "stackTrace": [],
        })),
        None => Ok(replies.get(version).or(replies.get(digest)).cloned().unwrap_or_default()),
    }
}

impl FakeAws {
    /// `code` is a `CodeSha256` or `name:version`. It answers with a `FunctionError` from now on.
    pub fn fail_invocations(&self, code: &str, message: &str) {
        self.fail_invocations_with(code, "Exception", message);
    }

    pub fn fail_invocations_with(&self, code: &str, error_type: &str, message: &str) {
        let error = (error_type.to_owned(), message.to_owned());
        self.with_lambda(|lambda| lambda.behaviour.errors.insert(code.to_owned(), error));
    }

    /// Sets the payload with which `code` answers when it does not fail.
    pub fn answer_invocations(&self, code: &str, payload: Value) {
        self.with_lambda(|lambda| lambda.behaviour.replies.insert(code.to_owned(), payload));
    }

    /// Undoes `fail_invocations` and `fail_to_start`.
    pub fn mend(&self, code: &str) {
        self.with_lambda(|lambda| {
            lambda.behaviour.errors.remove(code);
            lambda.cannot_start.remove(code);
        });
    }

    /// Oldest first. `clear_calls` leaves these alone.
    pub fn invocations(&self, name: &str) -> Vec<Invocation> {
        self.with_lambda(|lambda| {
            let all = lambda.behaviour.invocations.iter();
            all.filter(|invocation| invocation.function == name).cloned().collect()
        })
    }
}
