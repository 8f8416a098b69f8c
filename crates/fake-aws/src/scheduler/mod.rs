//! EventBridge Scheduler's schedules, none of which ever fires.

mod settings;

use std::collections::{BTreeMap, HashSet};

use axum::response::Response;
use serde_json::{Value, json};

pub use self::settings::can_assume;
use crate::{
    FakeAws, paging, rest, shapes,
    time::epoch_seconds,
    wire::{Error, Operation, Request, Result, json_reply, merge, pick, text},
    world::{Scope, World},
};

pub const OPERATIONS: &[Operation] = &[
    Operation::write("CreateSchedule", "POST /schedules/{Name}", create),
    Operation::read("GetSchedule", "GET /schedules/{Name}", get),
    Operation::write("UpdateSchedule", "PUT /schedules/{Name}", update),
    Operation::write("DeleteSchedule", "DELETE /schedules/{Name}", delete),
    Operation::read("ListSchedules", "GET /schedules", list),
];

const DEFAULT_GROUP: &str = "default";

#[derive(Clone, Default)]
pub struct Scheduler {
    /// Those beside the default one.
    groups: HashSet<String>,
    /// By ARN.
    schedules: BTreeMap<String, Schedule>,
}

#[derive(Clone)]
struct Schedule {
    /// The reply to GetSchedule.
    view: Value,
    /// The ClientToken of the call that created it.
    token: Option<String>,
}

impl Scheduler {
    pub fn views(&self) -> impl Iterator<Item = &Value> {
        self.schedules.values().map(|schedule| &schedule.view)
    }

    fn check_group(&self, name: &str) -> Result<()> {
        if name == DEFAULT_GROUP || self.groups.contains(name) {
            return Ok(());
        }
        Err(not_found(format!("Schedule group {name} does not exist.")))
    }
}

pub fn route(request: &mut Request) -> Option<&'static Operation> {
    let operation = rest::route(OPERATIONS, request)?;
    name_resource(request);
    Some(operation)
}

pub fn name_resource(request: &mut Request) {
    request.resource = request.labels.first().cloned().unwrap_or_default();
}

/// The group of a call about one schedule. A read or a delete has it in the query.
pub fn group_of<'a>(body: &'a Value, query: &'a [(String, String)]) -> &'a str {
    let in_query = query.iter().find(|(key, _)| key == "groupName").map(|(_, name)| name.as_str());
    body["GroupName"].as_str().or(in_query).unwrap_or(DEFAULT_GROUP)
}

pub fn schedule_arn(scope: &Scope, group: &str, name: &str) -> String {
    scope.arn("scheduler", &format!("schedule/{group}/{name}"))
}

fn create(world: &mut World, request: &Request) -> Result<Response> {
    let view = view_of(world, request)?;
    let arn = text(&view["Arn"]).to_owned();
    let token = request.body["ClientToken"].as_str().map(str::to_owned);
    let schedules = &mut world.region(&request.scope).scheduler.schedules;
    match schedules.get(&arn) {
        Some(existing) if token.is_some() && existing.token == token => {}
        Some(_) => {
            let message = format!("Schedule {} already exists.", request.resource);
            return Err(Error::new(409, "ConflictException", message));
        }
        None => {
            schedules.insert(arn.clone(), Schedule { view, token });
        }
    }
    Ok(json_reply(200, &json!({"ScheduleArn": arn})))
}

fn get(world: &mut World, request: &Request) -> Result<Response> {
    Ok(json_reply(200, &find(world, request)?.view))
}

/// It replaces the whole schedule, so what the request leaves out goes back to its default.
fn update(world: &mut World, request: &Request) -> Result<Response> {
    let mut view = view_of(world, request)?;
    let schedule = find(world, request)?;
    view["CreationDate"] = schedule.view["CreationDate"].take();
    schedule.view = view;
    Ok(json_reply(200, &json!({"ScheduleArn": schedule.view["Arn"]})))
}

fn delete(world: &mut World, request: &Request) -> Result<Response> {
    let arn = text(&find(world, request)?.view["Arn"]).to_owned();
    world.region(&request.scope).scheduler.schedules.remove(&arn);
    Ok(json_reply(200, &json!({})))
}

/// Unlike the other calls, this one covers every group unless it names one.
fn list(world: &mut World, request: &Request) -> Result<Response> {
    let group = request.parameter("ScheduleGroup").or(request.body["GroupName"].as_str());
    let prefix = request.parameter("NamePrefix");
    settings::check_names(&json!({"GroupName": group, "NamePrefix": prefix}))?;
    let asked = request.parameter("MaxResults").unwrap_or("100");
    let Ok(size @ 1..=100) = asked.parse() else {
        return Err(shapes::violation(asked, "MaxResults", "be from 1 to 100"));
    };
    let scheduler = &world.region(&request.scope).scheduler;
    scheduler.check_group(group.unwrap_or(DEFAULT_GROUP))?;
    let is_wanted = |view: &&Value| {
        group.is_none_or(|group| view["GroupName"] == group)
            && request.parameter("State").is_none_or(|state| view["State"] == state)
            && text(&view["Name"]).starts_with(prefix.unwrap_or_default())
    };
    let all: Vec<_> = scheduler.views().filter(is_wanted).map(summary).collect();
    let page = paging::page(all, request.parameter("NextToken"), size, &world.quirks);
    let page = page.ok_or_else(|| invalid("Invalid NextToken."))?;
    Ok(json_reply(200, &page.into_body("Schedules", "NextToken")))
}

/// A schedule's entry in a listing, with the key that it is sorted by.
fn summary(view: &Value) -> (String, Value) {
    let mut summary = pick(view, "Arn Name GroupName State CreationDate LastModificationDate");
    summary["Target"] = pick(&view["Target"], "Arn");
    (text(&view["Arn"]).to_owned(), summary)
}

/// The schedule that a create or an update asks for.
fn view_of(world: &mut World, request: &Request) -> Result<Value> {
    let (group, arn) = locate(world, request)?;
    let now = epoch_seconds(world.now());
    let mut view = json!({
        "Arn": arn, "Name": request.resource, "GroupName": group,
        "CreationDate": now, "LastModificationDate": now,
    });
    merge(&mut view, &settings::accept(world, request, group)?);
    Ok(view)
}

/// The group and the ARN of the request's schedule, whether or not that exists.
fn locate<'a>(world: &mut World, request: &'a Request) -> Result<(&'a str, String)> {
    let group = group_of(&request.body, &request.query);
    settings::check_names(&json!({"Name": request.resource, "GroupName": group}))?;
    world.region(&request.scope).scheduler.check_group(group)?;
    Ok((group, schedule_arn(&request.scope, group, &request.resource)))
}

fn find<'a>(world: &'a mut World, request: &Request) -> Result<&'a mut Schedule> {
    let (_, arn) = locate(world, request)?;
    let schedule = world.region(&request.scope).scheduler.schedules.get_mut(&arn);
    schedule.ok_or_else(|| not_found(format!("Schedule {} does not exist.", request.resource)))
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(400, "ValidationException", message)
}

fn not_found(message: String) -> Error {
    Error::new(404, "ResourceNotFoundException", message)
}

impl FakeAws {
    pub fn add_schedule_group(&self, name: &str) {
        self.world().region(&self.scope).scheduler.groups.insert(name.to_owned());
    }

    /// GetSchedule's reply for each schedule of each group.
    pub fn schedules(&self) -> Vec<Value> {
        self.world().region(&self.scope).scheduler.views().cloned().collect()
    }
}
