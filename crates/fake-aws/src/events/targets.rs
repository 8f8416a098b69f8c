//! PutTargets and its kin. A target need not exist.

use std::{sync::LazyLock, time::Duration};

use axum::response::Response;
use serde_json::{Value, json};

use super::{find, invalid, lag, listed_rules, over_limit, page, required_name_shape, save};
use crate::{
    arn::Arn,
    constraint::Rule::{Length, Range, Required},
    shapes::{self, Table},
    wire::{Request, Result, items, rpc_reply, text},
    world::World,
};

const TARGETS_OF_A_RULE: usize = 5;

static PUT: Table = LazyLock::new(|| {
    vec![
        ("Targets", vec![Required, Length(1, 100)]),
        ("Targets.*.Id", required_name_shape()),
        ("Targets.*.Arn", vec![Required, Length(1, 1600)]),
        ("Targets.*.RoleArn", vec![Length(1, 1600)]),
        ("Targets.*.Input", vec![Length(0, 8192)]),
        ("Targets.*.InputPath", vec![Length(0, 256)]),
        ("Targets.*.InputTransformer.InputTemplate", vec![Required, Length(1, 8192)]),
        ("Targets.*.DeadLetterConfig.Arn", vec![Length(1, 1600)]),
        ("Targets.*.RetryPolicy.MaximumRetryAttempts", vec![Range(0, 185)]),
        ("Targets.*.RetryPolicy.MaximumEventAgeInSeconds", vec![Range(60, 86_400)]),
    ]
});
static REMOVE: Table = LazyLock::new(|| {
    vec![("Ids", vec![Required, Length(1, 100)]), ("Ids.*", required_name_shape())]
});

/// A target replaces the one with its id, settings and all.
pub fn put(world: &mut World, request: &Request) -> Result<Response> {
    shapes::check(&request.body, &PUT)?;
    let mut rule = find(world, request, Duration::ZERO)?;
    for target in items(&request.body["Targets"]) {
        check_arns(target, &request.scope.region)?;
        check_input(target)?;
        rule.targets.insert(text(&target["Id"]).to_owned(), target.clone());
    }
    if rule.targets.len() > TARGETS_OF_A_RULE {
        return Err(over_limit());
    }
    save(world, request, Some(rule))?;
    Ok(none_failed())
}

pub fn remove(world: &mut World, request: &Request) -> Result<Response> {
    shapes::check(&request.body, &REMOVE)?;
    let mut rule = find(world, request, Duration::ZERO)?;
    for id in items(&request.body["Ids"]) {
        rule.targets.remove(text(id));
    }
    save(world, request, Some(rule))?;
    Ok(none_failed())
}

pub fn list(world: &mut World, request: &Request) -> Result<Response> {
    let rule = find(world, request, lag(world, request))?;
    page(world, request, "Targets", rule.targets)
}

/// The ARN must be the same to the letter, so that of a function does not find its aliases.
pub fn list_rule_names(world: &mut World, request: &Request) -> Result<Response> {
    let arn = &request.body["TargetArn"];
    if arn.is_null() {
        return Err(shapes::null_violation("TargetArn"));
    }
    let mut rules = listed_rules(world, request)?;
    rules.retain(|(_, rule)| rule.targets.values().any(|target| target["Arn"] == *arn));
    page(
        world,
        request,
        "RuleNames",
        rules.into_iter().map(|(name, _)| (name.clone(), json!(name))),
    )
}

fn check_arns(target: &Value, region: &str) -> Result<()> {
    let refuse =
        |arn, reason| Err(invalid(format!("Parameter {arn} is not valid. Reason: {reason}")));
    let given = text(&target["Arn"]);
    let Some(arn) = Arn::parse(given) else {
        return refuse(given, "Provided Arn is not in correct format.");
    };
    if arn.service == "lambda" && arn.region != region {
        return refuse(given, "Creating cross-region target is not permitted.");
    }
    let Some(queue) = target["DeadLetterConfig"]["Arn"].as_str() else { return Ok(()) };
    if Arn::of("sqs", queue).is_none_or(|arn| arn.region != region || arn.is_fifo()) {
        return refuse(queue, "A dead-letter queue must be a standard queue in the rule's region.");
    }
    Ok(())
}

fn check_input(target: &Value) -> Result<()> {
    let id = text(&target["Id"]);
    let inputs = ["Input", "InputPath", "InputTransformer"];
    if inputs.iter().filter(|member| !target[member].is_null()).count() > 1 {
        return Err(invalid(format!(
            "Only one of Input, InputPath, or InputTransformer must be provided for target {id}."
        )));
    }
    if let Some(Err(error)) = target["Input"].as_str().map(serde_json::from_str::<Value>) {
        return Err(invalid(format!("JSON syntax error in input for target {id}: {error}")));
    }
    if target["InputPath"].as_str().is_some_and(|path| !path.starts_with('$')) {
        return Err(invalid(format!("InputPath for target {id} is invalid.")));
    }
    Ok(())
}

fn none_failed() -> Response {
    rpc_reply(200, &json!({"FailedEntryCount": 0, "FailedEntries": []}))
}
