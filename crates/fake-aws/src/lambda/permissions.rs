//! AddPermission and its kin. A function, each version and each alias has a policy of its own.

use std::sync::LazyLock;

use axum::response::Response;
use serde_json::{Value, json};

use super::{
    Function, invalid,
    names::{self, LATEST, Target},
    no_such_resource, not_found, policy,
    shapes::{self, Rule, Table, pattern},
};
use crate::{
    Decision, FakeAws, Right,
    arn::Arn,
    decide,
    wire::{Request, Result, json_reply, no_content, text},
    world::{World, uuid},
};

#[rustfmt::skip]
static SHAPES: Table = LazyLock::new(|| vec![
    ("Action", vec![pattern("(lambda:[*]|lambda:[a-zA-Z]+|[*])")]),
    ("Principal", vec![Rule::Length(0, 2048), pattern(r"[^\s]+")]),
    ("SourceArn", vec![pattern(&shapes::arn())]),
    ("SourceAccount", vec![pattern("[0-9]{12}")]),
    ("EventSourceToken", vec![Rule::Length(0, 256), pattern(r"[a-zA-Z0-9._\-]+")]),
    ("PrincipalOrgID", vec![pattern("o-[a-z0-9]{10,32}")]),
    ("FunctionUrlAuthType", vec![Rule::OneOf(&["NONE", "AWS_IAM"])]),
]);

/// An argument, and the operator and key of the condition that it becomes.
#[rustfmt::skip]
const CONDITIONS: &[(&str, &str, &str)] = &[
    ("SourceAccount", "StringEquals", "AWS:SourceAccount"),
    ("PrincipalOrgID", "StringEquals", "aws:PrincipalOrgID"),
    ("FunctionUrlAuthType", "StringEquals", "lambda:FunctionUrlAuthType"),
    ("EventSourceToken", "StringEquals", "lambda:EventSourceToken"),
    ("InvokedViaFunctionUrl", "Bool", "lambda:InvokedViaFunctionUrl"),
    ("SourceArn", "ArnLike", "AWS:SourceArn"),
];

pub fn add(world: &mut World, request: &Request) -> Result<Response> {
    let body = &request.body;
    shapes::check_with(body, &["StatementId", "Action", "Principal"], &SHAPES)?;
    let target = Target::of(request)?;
    if target.qualifier() == LATEST {
        return Err(invalid("We currently do not support adding policies for $LATEST."));
    }
    let new_revision = world.quirks.permissions_change_revision;
    let function = target.resolve_to_write(world)?;
    let statement = statement(body, &target)?;
    let response = json_reply(201, &json!({"Statement": statement.to_string()}));
    let policy = function.attached.policies.entry(target.qualifier().to_owned()).or_default();
    // Until an alias has a policy, the alias's own id is taken in place of the policy's.
    let alias = function.attached.aliases.get(target.qualifier());
    if let Some(alias) = alias.filter(|_| policy.statements.is_empty()) {
        policy.revision.clone_from(&alias.revision);
    }
    policy.add(statement, body["RevisionId"].as_str(), "GetPolicy")?;
    if new_revision {
        revise(function, target.qualifier());
    }
    Ok(response)
}

pub fn remove(world: &mut World, request: &Request) -> Result<Response> {
    let target = Target::of(request)?;
    if target.qualifier.is_none() && target.resolve(world).is_err() {
        return Err(not_found(format!("No policy found for: {}", target.arn())));
    }
    let new_revision = world.quirks.permissions_change_revision;
    let function = target.resolve_to_write(world)?;
    let policy = function.attached.policies.entry(target.qualifier().to_owned());
    policy.or_default().remove(&request.labels[1], request.parameter("RevisionId"), "GetPolicy")?;
    if new_revision {
        revise(function, target.qualifier());
    }
    Ok(no_content())
}

/// A missing function and an empty policy give the same 404.
pub fn get(world: &mut World, request: &Request) -> Result<Response> {
    let target = Target::of(request)?;
    let function = target.resolve(world).ok();
    let view = function.and_then(|f| f.attached.policies.get(target.qualifier())?.view());
    Ok(json_reply(200, &view.ok_or_else(no_such_resource)?))
}

/// Whether the function or alias exists, and its own policy lets a service invoke it. `context` has
/// the condition keys that the service sends.
pub fn admits(world: &World, arn: &str, principal: &str, context: &[(&str, &str)]) -> bool {
    let Some(statements) = statements_of(world, arn) else { return false };
    let right = Right::new("lambda:InvokeFunction", arn);
    let right = context.iter().fold(right, |right, (key, value)| right.with(key, value));
    decide(&json!({"Statement": statements}), principal, &right) == Decision::Allowed
}

/// The statements of a function, version or alias. None if it does not exist.
pub fn statements_of<'a>(world: &'a World, arn: &str) -> Option<&'a [Value]> {
    let arn = Arn::parse(arn)?;
    let (name, qualifier) = names::split(arn.resource.strip_prefix("function:")?);
    let attached = &world.regions.get(&arn.scope())?.lambda.functions.get(name)?.attached;
    let statements = attached.policies.get(qualifier).map(|policy| policy.statements.as_slice());
    attached.has(qualifier).then(|| statements.unwrap_or_default())
}

fn statement(body: &Value, target: &Target) -> Result<Value> {
    let principal =
        policy::principal(text(&body["Principal"]), &target.scope).ok_or_else(|| {
            invalid("The provided principal was invalid. Please check the principal and try again.")
        })?;
    for (argument, action) in [
        ("FunctionUrlAuthType", "lambda:InvokeFunctionUrl"),
        ("InvokedViaFunctionUrl", "lambda:InvokeFunction"),
    ] {
        if !body[argument].is_null() && body["Action"] != action {
            return Err(invalid(format!("{argument} is only supported for {action} action")));
        }
    }
    let mut statement = json!({
        "Sid": body["StatementId"],
        "Effect": "Allow",
        "Principal": principal,
        "Action": body["Action"],
        "Resource": target.arn(),
    });
    for (argument, operator, key) in CONDITIONS {
        statement["Condition"][operator][key] = match &body[argument] {
            Value::Null => continue,
            Value::Bool(flag) => json!(flag.to_string()),
            value => value.clone(),
        };
    }
    Ok(statement)
}

/// Gives a new `RevisionId` to whatever the policy belongs to.
fn revise(function: &mut Function, qualifier: &str) {
    if let Some(alias) = function.attached.aliases.get_mut(qualifier) {
        alias.revision = uuid();
    } else if let Some(version) = function.attached.versions.get_mut(qualifier) {
        version.revision = uuid();
    } else {
        function.revision = uuid();
    }
}

impl FakeAws {
    /// Adds a statement of any shape, unchecked, to the policy of `name` or `name:qualifier`.
    pub fn add_raw_statement(&self, target: &str, statement: Value) {
        let (name, qualifier) = names::split(target);
        self.with_function(name, |function| {
            assert!(function.attached.has(qualifier), "there is no {target}");
            let policy = function.attached.policies.entry(qualifier.to_owned());
            policy.or_default().push(statement);
        });
    }
}
