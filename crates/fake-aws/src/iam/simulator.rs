//! The policy simulator.

use axum::response::Response;

use super::{
    policy::{Decision, missing_keys},
    rights::Right,
    service::{members, no_such_role},
};
use crate::{
    wire::{Request, Result, element, query_reply, text},
    world::World,
};

/// One result for each action, with the strictest decision of those for its resources.
pub fn simulate(world: &mut World, request: &Request) -> Result<Response> {
    let principal = text(&request.body["PolicySourceArn"]);
    let role =
        world.iam.roles.get(principal).filter(|role| role.account() == request.scope.account);
    if role.is_none() && principal != request.scope.global_arn("iam", "user/test") {
        return Err(no_such_role(principal.rsplit('/').next().unwrap()));
    }
    let policies: Vec<_> =
        role.iter().flat_map(|role| role.policies(&world.iam.policies)).collect();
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
            let missing = policies.iter().flat_map(|policy| missing_keys(policy, &right));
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

fn spelling(decision: Decision) -> &'static str {
    match decision {
        Decision::Allowed => "allowed",
        Decision::ImplicitDeny => "implicitDeny",
        Decision::ExplicitDeny => "explicitDeny",
    }
}
