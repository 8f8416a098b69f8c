//! The calls of IAM itself: a role's ARN, and the policy simulator.

use axum::response::Response;

use super::policy::{Decision, missing_keys};
use super::rights::Right;
use crate::wire::{Error, Operation, Request, Result, element, query_reply, text};
use crate::world::World;

pub const OPERATIONS: &[Operation] = &[
    Operation::read("GetRole", "GetRole", get_role),
    Operation::read("SimulatePrincipalPolicy", "SimulatePrincipalPolicy", simulate),
];

pub fn route(request: &mut Request) -> Option<&'static Operation> {
    OPERATIONS.iter().find(|operation| request.body["Action"] == operation.route)
}

/// The ARN that a call is about. That of a role which does not exist has no path.
pub fn resource(world: &World, request: &Request) -> String {
    let Some(name) = request.body["RoleName"].as_str() else {
        return text(&request.body["PolicySourceArn"]).into();
    };
    let roles = world.iam.roles.iter().filter(|(_, role)| role.account == request.scope.account);
    let found = roles.map(|(arn, _)| arn).find(|arn| arn.ends_with(&format!("/{name}")));
    found.cloned().unwrap_or_else(|| request.scope.global_arn("iam", &format!("role/{name}")))
}

fn get_role(world: &mut World, request: &Request) -> Result<Response> {
    let name = text(&request.body["RoleName"]);
    if !world.iam.roles.contains_key(&request.resource) {
        return Err(no_such_role(name));
    }
    let path = request.resource.split_once(":role").unwrap().1.strip_suffix(name).unwrap();
    let members = [
        element("Path", path),
        element("RoleName", name),
        element("RoleId", "AROAEXAMPLE0123456789"),
        element("Arn", &request.resource),
        element("CreateDate", "2026-01-01T00:00:00Z"),
    ];
    Ok(query_reply(request, &format!("<Role>{}</Role>", members.concat())))
}

/// One result for each action, with the strictest decision of those for its resources.
fn simulate(world: &mut World, request: &Request) -> Result<Response> {
    let principal = &request.resource;
    let role = world.iam.roles.get(principal).filter(|role| role.account == request.scope.account);
    if role.is_none() && *principal != request.scope.global_arn("iam", "user/test") {
        return Err(no_such_role(principal.rsplit('/').next().unwrap()));
    }
    let policy = role.and_then(|role| role.policy.as_ref());
    let context: Vec<_> = members(request, "ContextEntries", ".ContextKeyName")
        .zip(members(request, "ContextEntries", ".ContextKeyValues.member.1"))
        .map(|(key, value)| (key.to_owned(), value.to_owned()))
        .collect();
    let mut results = Vec::new();
    for action in members(request, "ActionNames", "") {
        let mut strictest = Decision::Allowed;
        let mut of_resources = Vec::new();
        for resource in members(request, "ResourceArns", "") {
            let right = Right { context: context.clone(), ..Right::new(action, resource) };
            let decision = world.iam.decide(principal, &right);
            strictest = strictest.max(decision);
            let missing = policy.iter().flat_map(|policy| missing_keys(policy, &right));
            of_resources.push(format!(
                "<member>{}{}<MissingContextValues>{}</MissingContextValues></member>",
                element("EvalResourceName", resource),
                element("EvalResourceDecision", spelling(decision)),
                missing.map(|key| element("member", key)).collect::<String>(),
            ));
        }
        results.push(format!(
            "<member>{}{}<ResourceSpecificResults>{}</ResourceSpecificResults></member>",
            element("EvalActionName", action),
            element("EvalDecision", spelling(strictest)),
            of_resources.concat(),
        ));
    }
    let results = format!("<EvaluationResults>{}</EvaluationResults>", results.concat());
    Ok(query_reply(request, &(results + &element("IsTruncated", "false"))))
}

/// The query protocol numbers the members of a list from 1.
fn members<'a>(
    request: &'a Request,
    list: &'a str,
    field: &'a str,
) -> impl Iterator<Item = &'a str> {
    (1..=usize::MAX).map_while(move |n| request.body[format!("{list}.member.{n}{field}")].as_str())
}

fn spelling(decision: Decision) -> &'static str {
    match decision {
        Decision::Allowed => "allowed",
        Decision::ImplicitDeny => "implicitDeny",
        Decision::ExplicitDeny => "explicitDeny",
    }
}

fn no_such_role(name: &str) -> Error {
    Error::new(404, "NoSuchEntity", format!("The role with name {name} cannot be found."))
}
