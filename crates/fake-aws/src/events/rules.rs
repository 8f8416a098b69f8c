//! PutRule and its kin.

use std::{sync::LazyLock, time::Duration};

use axum::response::Response;
use serde_json::{Value, json};

use super::{
    DEFAULT_BUS, Rule, find, invalid, key, lag, listed_rules, over_limit, page, rule_arn, save,
};
use crate::{
    constraint::Rule::{Length, OneOf},
    event_pattern, expressions,
    shapes::{self, Table},
    wire::{Error, Request, Result, merge, pick, rpc_reply, text},
    world::World,
};

const RULES_ON_A_BUS: usize = 300;
/// The default quota, which is below the API model's limit.
const PATTERN_LENGTH: usize = 2048;
const STATES: &[&str] = &["ENABLED", "DISABLED", "ENABLED_WITH_ALL_CLOUDTRAIL_MANAGEMENT_EVENTS"];

static SHAPES: Table = LazyLock::new(|| {
    vec![
        ("ScheduleExpression", vec![Length(0, 256)]),
        ("EventPattern", vec![Length(0, 4096)]),
        ("State", vec![OneOf(STATES)]),
        ("Description", vec![Length(0, 512)]),
        ("RoleArn", vec![Length(1, 1600)]),
    ]
});

/// It overwrites a rule of that name, clears what the request leaves out, and keeps the targets.
pub fn put(world: &mut World, request: &Request) -> Result<Response> {
    let body = &request.body;
    shapes::check(body, &SHAPES)?;
    let key = key(world, request)?;
    check_cause(body, &key.bus)?;

    let rules = &world.region(&request.scope).rules;
    let targets = rules.seen(&key, Duration::ZERO).map(|rule| rule.targets.clone());
    let on_bus = || rules.all(Duration::ZERO).filter(|(other, _)| other.bus == key.bus).count();
    if targets.is_none() && on_bus() >= RULES_ON_A_BUS {
        return Err(over_limit());
    }
    let arn = rule_arn(&request.scope, body, &key.name);
    let mut view = json!({
        "Name": key.name, "Arn": arn, "State": "ENABLED", "EventBusName": key.bus,
        "CreatedBy": request.scope.account,
    });
    merge(&mut view, &pick(body, "EventPattern ScheduleExpression State Description RoleArn"));
    view.as_object_mut().unwrap().retain(|_, value| value != "");
    save(world, request, Some(Rule { view, targets: targets.unwrap_or_default() }))?;
    Ok(rpc_reply(200, &json!({"RuleArn": arn})))
}

pub fn describe(world: &mut World, request: &Request) -> Result<Response> {
    Ok(rpc_reply(200, &find(world, request, lag(world, request))?.view))
}

/// Deleting a rule that does not exist succeeds.
pub fn delete(world: &mut World, request: &Request) -> Result<Response> {
    let (key, lag) = (key(world, request)?, lag(world, request));
    let rules = &world.region(&request.scope).rules;
    let has_targets = |lag| rules.seen(&key, lag).is_some_and(|rule| !rule.targets.is_empty());
    if has_targets(lag) || has_targets(Duration::ZERO) {
        return Err(invalid("Rule can't be deleted since it has targets."));
    }
    save(world, request, None)?;
    Ok(rpc_reply(200, &json!({})))
}

pub fn list(world: &mut World, request: &Request) -> Result<Response> {
    let mut rules = listed_rules(world, request)?;
    rules.retain(|(name, _)| name.starts_with(text(&request.body["NamePrefix"])));
    let entries = rules.into_iter().map(|(name, mut rule)| {
        rule.view.as_object_mut().unwrap().shift_remove("CreatedBy");
        (name, rule.view)
    });
    page(world, request, "Rules", entries)
}

/// Checks what sets the rule off: a schedule, a pattern or both.
fn check_cause(body: &Value, bus: &str) -> Result<()> {
    let schedule = text(&body["ScheduleExpression"]);
    let pattern = text(&body["EventPattern"]);
    if schedule.is_empty() && pattern.is_empty() {
        return Err(invalid("Parameter(s) EventPattern or ScheduleExpression must be specified."));
    }
    if !schedule.is_empty() && bus != DEFAULT_BUS {
        return Err(invalid("ScheduleExpression is supported only on the default event bus."));
    }
    if !schedule.is_empty() && !expressions::suits_a_rule(schedule) {
        return Err(invalid("Parameter ScheduleExpression is not valid."));
    }
    if pattern.chars().count() > PATTERN_LENGTH {
        let name = text(&body["Name"]);
        return Err(invalid(format!(
            "Parameter EventPattern for rule {name} exceeds limit of {PATTERN_LENGTH}."
        )));
    }
    if pattern.is_empty() {
        return Ok(());
    }
    let parsed = serde_json::from_str(pattern).map_err(|error| error.to_string());
    parsed.and_then(|pattern| event_pattern::check(&pattern)).map_err(|reason| {
        let message = format!("Event pattern is not valid. Reason: {reason}");
        Error::new(400, "InvalidEventPatternException", message)
    })
}
