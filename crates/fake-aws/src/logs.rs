//! CloudWatch Logs, as far as log groups go, and the reading of their events.

use std::{
    collections::BTreeMap,
    time::{SystemTime, UNIX_EPOCH},
};

use axum::response::Response;
use serde_json::{Value, json};

use super::{
    FakeAws, paging,
    wire::{Error, Operation, Request, Result, items, reply, rpc_reply, text},
    world::{Scope, World},
};

#[rustfmt::skip]
pub const OPERATIONS: &[Operation] = &[
    Operation::write("CreateLogGroup", "Logs_20140328.CreateLogGroup", create),
    Operation::read("DescribeLogGroups", "Logs_20140328.DescribeLogGroups", describe),
    Operation::write("DeleteLogGroup", "Logs_20140328.DeleteLogGroup", delete),
    Operation::write("PutRetentionPolicy", "Logs_20140328.PutRetentionPolicy", put_retention),
    Operation::write("DeleteRetentionPolicy",
        "Logs_20140328.DeleteRetentionPolicy", delete_retention),
    Operation::write("AssociateKmsKey", "Logs_20140328.AssociateKmsKey", associate_key),
    Operation::write("DisassociateKmsKey", "Logs_20140328.DisassociateKmsKey", disassociate_key),
    Operation::read("FilterLogEvents", "Logs_20140328.FilterLogEvents", filter_events),
    Operation::read("ListTagsForResource", "Logs_20140328.ListTagsForResource", list_tags),
    Operation::write("TagResource", "Logs_20140328.TagResource", tag),
    Operation::write("UntagResource", "Logs_20140328.UntagResource", untag),
];

const RETENTIONS: &[u64] = &[
    1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922,
    3288, 3653,
];

type Tags = BTreeMap<String, String>;

#[derive(Clone)]
pub struct LogGroup {
    /// Its entry in DescribeLogGroups.
    view: Value,
    tags: Tags,
    /// As FilterLogEvents has them, in the order of their arrival.
    events: Vec<Value>,
}

impl LogGroup {
    pub fn new(scope: &Scope, name: &str) -> Self {
        let arn = scope.arn("logs", &format!("log-group:{name}"));
        let view = json!({
            "logGroupName": name,
            "creationTime": SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() * 1000,
            "metricFilterCount": 0,
            "arn": format!("{arn}:*"),
            "storedBytes": 0,
            "logGroupClass": "STANDARD",
            "logGroupArn": arn,
            "deletionProtectionEnabled": false,
        });
        Self { view, tags: Tags::new(), events: Vec::new() }
    }
}

pub fn route(request: &mut Request) -> Option<&'static Operation> {
    let target = request.header("x-amz-target")?;
    let operation = OPERATIONS.iter().find(|known| known.route == target)?;
    let body = &request.body;
    let named = body["logGroupName"].as_str().or(body["logGroupNamePrefix"].as_str());
    let in_arn = text(&body["resourceArn"]).split(':').nth(6);
    request.resource = named.or(in_arn).unwrap_or_default().to_owned();
    Some(operation)
}

fn create(world: &mut World, request: &Request) -> Result<Response> {
    let (body, name) = (&request.body, name(request)?);
    let mut group = LogGroup::new(&request.scope, name);
    group.tags = merged(&group.tags, &body["tags"])?;
    if !body["kmsKeyId"].is_null() {
        check_key(request)?;
    }
    for member in ["kmsKeyId", "logGroupClass", "deletionProtectionEnabled"] {
        if !body[member].is_null() {
            group.view[member] = body[member].clone();
        }
    }
    let groups = &mut world.region(&request.scope).log_groups;
    if groups.contains_key(name) {
        let message = "The specified log group already exists";
        return Err(Error::new(400, "ResourceAlreadyExistsException", message));
    }
    groups.insert(name.to_owned(), group);
    Ok(done())
}

fn describe(world: &mut World, request: &Request) -> Result<Response> {
    let (body, quirks) = (&request.body, world.quirks.clone());
    if !body["logGroupNamePattern"].is_null() {
        return Err(Error::unimplemented("logGroupNamePattern"));
    }
    let Ok(size @ 1..=50) = usize::try_from(body["limit"].as_i64().unwrap_or(50)) else {
        return Err(violation(&body["limit"].to_string(), "limit", "be from 1 to 50"));
    };
    if !body["logGroupNamePrefix"].is_null() {
        name_in(request, "logGroupNamePrefix")?;
    }
    let (prefix, wanted) = (text(&body["logGroupNamePrefix"]), items(&body["logGroupIdentifiers"]));
    let is_wanted = |view: &Value| {
        wanted.is_empty()
            || wanted.contains(&view["logGroupName"])
            || wanted.contains(&view["logGroupArn"])
    };
    let all = world.region(&request.scope).log_groups.iter();
    let all = all
        .filter(|(name, group)| name.starts_with(prefix) && is_wanted(&group.view))
        .map(|(name, group)| (name.clone(), group.view.clone()));
    let page = paging::page(all, body["nextToken"].as_str(), size, &quirks)
        .ok_or_else(|| invalid("The specified nextToken is invalid."))?;
    Ok(answer(&page.into_body("logGroups", "nextToken")))
}

/// Of the filter patterns, only a single word is known here.
fn filter_events(world: &mut World, request: &Request) -> Result<Response> {
    let (body, quirks) = (&request.body, world.quirks.clone());
    let pattern = text(&body["filterPattern"]);
    if !pattern.chars().all(|c| c.is_ascii_alphanumeric()) {
        return Err(Error::unimplemented("a filterPattern of more than a word"));
    }
    let mut events = named(world, request)?.events.clone();
    events.retain(|event| {
        event["timestamp"].as_i64() >= body["startTime"].as_i64()
            && body["endTime"].as_i64().is_none_or(|end| event["timestamp"].as_i64() <= Some(end))
            && text(&event["message"]).contains(pattern)
    });
    events.sort_by(|a, b| text(&a["eventId"]).cmp(text(&b["eventId"])));
    let all = events.into_iter().map(|event| (text(&event["eventId"]).to_owned(), event));
    let page = paging::page(all, body["nextToken"].as_str(), 10_000, &quirks)
        .ok_or_else(|| invalid("The specified nextToken is invalid."))?;
    Ok(answer(&page.into_body("events", "nextToken")))
}

fn delete(world: &mut World, request: &Request) -> Result<Response> {
    if named(world, request)?.view["deletionProtectionEnabled"] == true {
        let message = "Cannot delete a log group that has deletion protection enabled.";
        return Err(Error::new(400, "ValidationException", message));
    }
    world.region(&request.scope).log_groups.remove(name(request)?);
    Ok(done())
}

fn put_retention(world: &mut World, request: &Request) -> Result<Response> {
    let days = request.body["retentionInDays"].as_u64().unwrap_or_default();
    if !RETENTIONS.contains(&days) {
        return Err(invalid(format!("Invalid retention value. Valid values are: {RETENTIONS:?}")));
    }
    named(world, request)?.view["retentionInDays"] = json!(days);
    Ok(done())
}

fn delete_retention(world: &mut World, request: &Request) -> Result<Response> {
    unset(world, request, "retentionInDays")
}

fn associate_key(world: &mut World, request: &Request) -> Result<Response> {
    check_key(request)?;
    named(world, request)?.view["kmsKeyId"] = request.body["kmsKeyId"].clone();
    Ok(done())
}

fn disassociate_key(world: &mut World, request: &Request) -> Result<Response> {
    unset(world, request, "kmsKeyId")
}

fn list_tags(world: &mut World, request: &Request) -> Result<Response> {
    Ok(answer(&json!({"tags": by_arn(world, request)?.tags})))
}

fn tag(world: &mut World, request: &Request) -> Result<Response> {
    let group = by_arn(world, request)?;
    group.tags = merged(&group.tags, &request.body["tags"])?;
    Ok(done())
}

fn untag(world: &mut World, request: &Request) -> Result<Response> {
    let keys = items(&request.body["tagKeys"]);
    by_arn(world, request)?.tags.retain(|key, _| !keys.contains(&json!(key)));
    Ok(done())
}

fn unset(world: &mut World, request: &Request, member: &str) -> Result<Response> {
    named(world, request)?.view.as_object_mut().unwrap().remove(member);
    Ok(done())
}

fn name(request: &Request) -> Result<&str> {
    name_in(request, "logGroupName")
}

/// The API model gives a prefix the same shape as a whole name.
fn name_in<'a>(request: &'a Request, member: &str) -> Result<&'a str> {
    let name = text(&request.body[member]);
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || ".-_/#".contains(c);
    if !(1..=512).contains(&name.len()) || !name.chars().all(is_allowed) {
        let demand = r"satisfy regular expression pattern: [\.\-_/#A-Za-z0-9]+";
        return Err(violation(name, member, demand));
    }
    Ok(name)
}

fn named<'a>(world: &'a mut World, request: &Request) -> Result<&'a mut LogGroup> {
    let groups = &mut world.region(&request.scope).log_groups;
    groups.get_mut(name(request)?).ok_or_else(missing)
}

/// This is `logGroupArn`. A group's `arn`, which ends in `:*`, is refused.
fn by_arn<'a>(world: &'a mut World, request: &Request) -> Result<&'a mut LogGroup> {
    let prefix = request.scope.arn("logs", "log-group:");
    let name = text(&request.body["resourceArn"]).strip_prefix(&prefix);
    let Some(name) = name.filter(|name| !name.contains(':')) else {
        return Err(Error::new(400, "ValidationException", "Invalid resourceArn"));
    };
    let groups = &mut world.region(&request.scope).log_groups;
    groups.get_mut(name).ok_or_else(missing)
}

/// Despite the member's name, only a key's full ARN will do.
fn check_key(request: &Request) -> Result<()> {
    let parts: Vec<_> = text(&request.body["kmsKeyId"]).split(':').collect();
    match parts[..] {
        ["arn", _, "kms", region, _, key]
            if region == request.scope.region && key.starts_with("key/") =>
        {
            Ok(())
        }
        _ => Err(invalid("Specified KMS Key Id could not be found or is not a valid key ARN.")),
    }
}

fn merged(current: &Tags, sent: &Value) -> Result<Tags> {
    if *sent == json!({}) {
        return Err(violation("{}", "tags", "have length greater than or equal to 1"));
    }
    let is_allowed = |c: char| c.is_alphanumeric() || " _.:/=+-@".contains(c);
    let fits = |text: &str, max| text.chars().count() <= max && text.chars().all(is_allowed);
    let mut tags = current.clone();
    for (key, value) in sent.as_object().into_iter().flatten() {
        if key.is_empty() || key.starts_with("aws:") || !fits(key, 128) || !fits(text(value), 256) {
            return Err(invalid(format!("Invalid tag: {key}")));
        }
        tags.insert(key.clone(), text(value).to_owned());
    }
    if tags.len() > 50 {
        let message = "A resource can have no more than 50 tags.";
        return Err(Error::new(400, "TooManyTagsException", message));
    }
    Ok(tags)
}

fn answer(body: &Value) -> Response {
    rpc_reply(200, body)
}

fn done() -> Response {
    reply(200, "application/x-amz-json-1.1", "")
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(400, "InvalidParameterException", message)
}

fn violation(value: &str, member: &str, demand: &str) -> Error {
    invalid(format!(
        "1 validation error detected: Value '{value}' at '{member}' failed to satisfy constraint: \
         Member must {demand}"
    ))
}

/// A 400, unlike Lambda's error of the same name.
fn missing() -> Error {
    let message = "The specified log group does not exist.";
    Error::new(400, "ResourceNotFoundException", message)
}

impl FakeAws {
    /// Adds a group as Lambda does at a first invocation: with no tags, key or retention.
    pub fn add_log_group(&self, name: &str) {
        self.console("CreateLogGroup", json!({"logGroupName": name}));
    }

    /// `at` is in milliseconds since 1970, and may be before that of earlier events.
    pub fn add_log_event(&self, group: &str, stream: &str, at: i64, message: &str) {
        let mut world = self.world();
        let groups = &mut world.region(&self.scope).log_groups;
        let events = &mut groups.get_mut(group).expect("no such group").events;
        let id = format!("{at:020}{:010}", events.len());
        events.push(
            json!({"eventId": id, "timestamp": at, "logStreamName": stream, "message": message}),
        );
    }

    /// Its entry in DescribeLogGroups.
    pub fn log_group(&self, name: &str) -> Option<Value> {
        let mut world = self.world();
        Some(world.region(&self.scope).log_groups.get(name)?.view.clone())
    }

    pub fn log_group_tags(&self, name: &str) -> Option<Value> {
        let mut world = self.world();
        Some(json!(world.region(&self.scope).log_groups.get(name)?.tags))
    }
}
