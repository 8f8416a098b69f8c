//! EventBridge's rules and their targets. No event is ever matched against them.
//!
//! A write acts on the true state of a rule. A read sees it as it was `events_read_delay` ago.

mod rules;
mod store;
mod targets;

use std::{sync::LazyLock, time::Duration};

use axum::response::Response;
use serde_json::{Value, json};

pub use self::store::Rules;
use self::store::{Key, Rule};
use crate::{
    FakeAws,
    arn::Arn,
    constraint::{
        self,
        Rule::{Length, Range, Required},
        pattern,
    },
    paging,
    shapes::{self, Table},
    wire::{Error, Operation, Request, Result, rpc_reply, text},
    world::{Scope, World},
};

#[rustfmt::skip]
pub const OPERATIONS: &[Operation] = &[
    Operation::write("PutRule", "AWSEvents.PutRule", rules::put),
    Operation::read("DescribeRule", "AWSEvents.DescribeRule", rules::describe),
    Operation::write("DeleteRule", "AWSEvents.DeleteRule", rules::delete),
    Operation::read("ListRules", "AWSEvents.ListRules", rules::list),
    Operation::write("PutTargets", "AWSEvents.PutTargets", targets::put),
    Operation::read("ListTargetsByRule", "AWSEvents.ListTargetsByRule", targets::list),
    Operation::write("RemoveTargets", "AWSEvents.RemoveTargets", targets::remove),
    Operation::read("ListRuleNamesByTarget",
        "AWSEvents.ListRuleNamesByTarget", targets::list_rule_names),
];

const DEFAULT_BUS: &str = "default";

/// The members that have one shape in every operation.
static SHAPES: Table = LazyLock::new(|| {
    let bus =
        r"(arn:aws[\w-]*:events:[a-z]+-[a-z]+-[\w-]+:[0-9]{12}:event-bus\/)?[/\.\-_A-Za-z0-9]+";
    vec![
        ("Name", name_shape()),
        ("Rule", name_shape()),
        ("NamePrefix", name_shape()),
        ("EventBusName", vec![Length(1, 1600), pattern(bus)]),
        ("Limit", vec![Range(1, 100)]),
    ]
});

/// Of a rule's name and of a target's id.
fn name_shape() -> Vec<constraint::Rule> {
    vec![Length(1, 64), pattern(r"[\.\-_A-Za-z0-9]+")]
}

fn required_name_shape() -> Vec<constraint::Rule> {
    [name_shape(), vec![Required]].concat()
}

pub fn route(request: &mut Request) -> Option<&'static Operation> {
    let target = request.header("x-amz-target")?;
    let operation = OPERATIONS.iter().find(|known| known.route == target)?;
    name_resource(request);
    Some(operation)
}

pub fn name_resource(request: &mut Request) {
    let body = &request.body;
    request.resource = body["Name"].as_str().unwrap_or(text(&body["Rule"])).to_owned();
}

/// The ARN of the rule `name`, on the bus that a request's body names.
pub fn rule_arn(scope: &Scope, body: &Value, name: &str) -> String {
    match bus_name(body) {
        DEFAULT_BUS => scope.arn("events", &format!("rule/{name}")),
        bus => scope.arn("events", &format!("rule/{bus}/{name}")),
    }
}

/// A request may name its bus by the ARN.
fn bus_name(body: &Value) -> &str {
    let given = body["EventBusName"].as_str().unwrap_or(DEFAULT_BUS);
    given.split_once(":event-bus/").map_or(given, |(_, name)| name)
}

/// Checks the common members of a request, and returns the name of its bus.
fn bus<'a>(world: &World, request: &'a Request) -> Result<&'a str> {
    shapes::check(&request.body, &SHAPES)?;
    let arn = Arn::parse(text(&request.body["EventBusName"]));
    if arn.is_some_and(|arn| arn.scope() != request.scope) {
        return Err(Error::unimplemented("a bus of another account or Region"));
    }
    let name = bus_name(&request.body);
    let arn = request.scope.arn("events", &format!("event-bus/{name}"));
    if name != DEFAULT_BUS && !world.externals.contains(&arn) {
        return Err(not_found(format!("Event bus {name} does not exist.")));
    }
    Ok(name)
}

fn key(world: &World, request: &Request) -> Result<Key> {
    let bus = bus(world, request)?.to_owned();
    if request.resource.is_empty() {
        return Err(shapes::null_violation("Name"));
    }
    Ok(Key { bus, name: request.resource.clone() })
}

/// What a test does at the console neither lags nor is lagged behind.
fn lag(world: &World, request: &Request) -> Duration {
    if request.operation.is_empty() { Duration::ZERO } else { world.quirks.events_read_delay }
}

/// A copy of the request's rule, as it was `lag` ago.
fn find(world: &mut World, request: &Request, lag: Duration) -> Result<Rule> {
    let key = key(world, request)?;
    let rule = world.region(&request.scope).rules.seen(&key, lag).cloned();
    rule.ok_or_else(|| {
        not_found(format!("Rule {} does not exist on EventBus {}.", key.name, key.bus))
    })
}

/// Adds or replaces the request's rule, or with None deletes it.
fn save(world: &mut World, request: &Request, rule: Option<Rule>) -> Result<()> {
    let (key, lag) = (key(world, request)?, lag(world, request));
    world.region(&request.scope).rules.set(key, rule, lag);
    Ok(())
}

/// The rules of the request's bus that a read finds, with their names.
fn listed_rules(world: &mut World, request: &Request) -> Result<Vec<(String, Rule)>> {
    let (bus, lag) = (bus(world, request)?, lag(world, request));
    let rules = world.region(&request.scope).rules.all(lag).filter(|(key, _)| key.bus == bus);
    Ok(rules.map(|(key, rule)| (key.name.clone(), rule.clone())).collect())
}

fn page(
    world: &World,
    request: &Request,
    list: &str,
    all: impl IntoIterator<Item = (String, Value)>,
) -> Result<Response> {
    let size = usize::try_from(request.body["Limit"].as_u64().unwrap_or(100)).unwrap();
    let page = paging::page(all, request.body["NextToken"].as_str(), size, &world.quirks);
    let page = page.ok_or_else(|| Error::new(400, "InvalidToken", "The NextToken is invalid."))?;
    Ok(rpc_reply(200, &page.into_body(list, "NextToken")))
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(400, "ValidationException", message)
}

fn not_found(message: String) -> Error {
    Error::new(400, "ResourceNotFoundException", message)
}

fn over_limit() -> Error {
    let message = "The requested resource exceeds the maximum number allowed.";
    Error::new(400, "LimitExceededException", message)
}

impl Rules {
    /// The true state of each rule, as `FakeAws::rules` gives it.
    pub fn views(&self) -> impl Iterator<Item = Value> {
        self.all(Duration::ZERO).map(|(_, rule)| {
            let mut view = rule.view.clone();
            view["Targets"] = json!(rule.targets.values().collect::<Vec<_>>());
            view
        })
    }
}

impl FakeAws {
    /// DescribeRule's reply for each rule of each bus, with a list of its `Targets` added.
    pub fn rules(&self) -> Vec<Value> {
        self.world().region(&self.scope).rules.views().collect()
    }
}
