//! Event source mappings, which are resources of their own and outlive their function.
//!
//! A request passes `mapping_settings` (echoes) and `mapping_rules` (limits), both of which depend
//! on the kind of source, described in `sources`.

use std::time::SystemTime;

use axum::response::Response;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    Feature, conflict, destinations,
    execution_role::ExecutionRole,
    invalid,
    lifecycle::Reason,
    listing,
    mapping_rules::{self, SHAPES},
    mapping_settings,
    names::{self, Target},
    no_such_resource,
    settings::set,
    shapes,
    sources::{self, Source},
    tags::{self, Tags},
};
use crate::{
    FakeAws, Quirks,
    faults::Fate,
    paging,
    time::epoch_seconds,
    wire::{Error, Request, Result, json_reply, text},
    world::{World, uuid},
};

#[derive(Clone)]
pub struct Mapping {
    /// EventSourceMappingConfiguration, with an update's values from the moment it is accepted.
    pub settings: Value,
    pub tags: Tags,
    source: Source,
    unreadable_filter: Option<Reason>,
    /// When its passing state ends, and the `State` that follows. With none, it is then gone.
    work: Option<(Instant, Option<&'static str>)>,
}

impl Mapping {
    pub fn uuid(&self) -> &str {
        text(&self.settings["UUID"])
    }

    pub fn function_name(&self) -> String {
        names::bare(text(&self.settings["FunctionArn"]))
    }

    pub fn view(&self, quirks: &Quirks) -> Value {
        let mut view = self.settings.clone();
        if quirks.every_mapping_echoes_on_failure && view["DestinationConfig"].is_null() {
            view["DestinationConfig"] = json!({"OnFailure": {}});
        }
        if let Some(reason) = &self.unreadable_filter {
            set(&mut view, "FilterCriteria", Value::Null);
            view["FilterCriteriaError"] = json!({"ErrorCode": reason.code, "Message": reason.text});
        }
        view
    }

    pub fn is_due(&self) -> bool {
        matches!(self.work, Some((due, _)) if due <= Instant::now())
    }

    /// Ends the work in progress, and returns whether the mapping still exists.
    pub fn finish(&mut self) -> bool {
        match self.work.take() {
            Some((_, None)) => return false,
            Some((_, Some(state))) => self.settings["State"] = json!(state),
            None => {}
        }
        true
    }

    fn start(&mut self, state: &str, then: Option<&'static str>, quirks: &Quirks) {
        self.settings["State"] = json!(state);
        self.settings["StateTransitionReason"] = json!(self.source.transition_reason());
        self.settings["LastModified"] = json!(epoch_seconds(SystemTime::now()));
        self.work = Some((Instant::now() + quirks.settle_delay, then));
    }

    fn check_idle(&self, doing: &str) -> Result<()> {
        if self.work.is_none() {
            return Ok(());
        }
        let message = format!("Cannot {doing} the event source mapping because it is in use.");
        Err(Error::new(400, "ResourceInUseException", message))
    }
}

pub fn create(world: &mut World, request: &Request) -> Result<Response> {
    let (body, quirks, id) = (&request.body, world.quirks.clone(), uuid());
    shapes::check_with(body, &["FunctionName"], &SHAPES)?;
    let source = Source::of(body)?;
    let mut settings = mapping_settings::apply(source, &source.defaults(&id, body), body, &quirks)?;
    mapping_rules::check_position(source, body)?;
    if !world.region(&request.scope).lambda.lacking.contains(&Feature::MappingArns) {
        let arn = request.scope.arn("lambda", &format!("event-source-mapping:{id}"));
        settings["EventSourceMappingArn"] = json!(arn);
    }
    settings["UUID"] = json!(id);
    accept(world, request, source, &mut settings)?;
    let tags = tags::merged(&Tags::new(), &body["Tags"])?;
    let mut mapping = Mapping { settings, tags, source, unreadable_filter: None, work: None };
    let then = if body["Enabled"] == false { "Disabled" } else { "Enabled" };
    mapping.start("Creating", Some(then), &quirks);
    // A disabled mapping from a queue is recorded as ready at once. Other sources are not recorded.
    if source == Source::Sqs && then == "Disabled" {
        mapping.finish();
    }
    let response = json_reply(202, &mapping.view(&quirks));
    world.region(&request.scope).lambda.mappings.push(mapping);
    Ok(response)
}

pub fn update(world: &mut World, request: &Request) -> Result<Response> {
    let (body, quirks) = (&request.body, world.quirks.clone());
    shapes::check_with(body, &[], &SHAPES)?;
    let mapping = find(world, request)?;
    mapping.check_idle("update")?;
    let (source, current) = (mapping.source, mapping.settings.clone());
    mapping_settings::check_changeable(source, &current, body)?;
    let mut next = mapping_settings::apply(source, &current, body, &quirks)?;
    accept(world, request, source, &mut next)?;
    if let Some(Fate::Ignore { field }) = world.faults.fate(request) {
        set(&mut next, &field, current[&field].clone());
    }
    let was_enabled = current["State"] == "Enabled";
    let (state, then) = match (was_enabled, body["Enabled"].as_bool().unwrap_or(was_enabled)) {
        (false, true) => ("Enabling", "Enabled"),
        (true, false) => ("Disabling", "Disabled"),
        (true, true) => ("Updating", "Enabled"),
        (false, false) => ("Updating", "Disabled"),
    };
    let mapping = find(world, request)?;
    mapping.settings = next;
    mapping.start(state, Some(then), &quirks);
    Ok(json_reply(202, &mapping.view(&quirks)))
}

pub fn get(world: &mut World, request: &Request) -> Result<Response> {
    let quirks = world.quirks.clone();
    Ok(json_reply(200, &find(world, request)?.view(&quirks)))
}

pub fn delete(world: &mut World, request: &Request) -> Result<Response> {
    let quirks = world.quirks.clone();
    let mapping = find(world, request)?;
    mapping.check_idle("delete")?;
    mapping.start("Deleting", None, &quirks);
    Ok(json_reply(202, &mapping.view(&quirks)))
}

pub fn list(world: &mut World, request: &Request) -> Result<Response> {
    let quirks = world.quirks.clone();
    let target = request.parameter("FunctionName").map(|name| Target::parse(name, request));
    let (target, source) = (target.transpose()?, request.parameter("EventSourceArn"));
    let arn = target.as_ref().map(Target::arn);
    let feeds = |mapping: &Mapping, target: &Target| {
        if target.qualifier.is_none() && quirks.mapping_list_includes_qualified {
            mapping.function_name() == target.name
        } else {
            mapping.settings["FunctionArn"].as_str() == arn.as_deref()
        }
    };
    let all = world.region(&request.scope).lambda.mappings.iter();
    let after = request.parameter("Marker").and_then(paging::last_key).unwrap_or_default();
    let mut all: Vec<_> = all
        .filter(|mapping| target.as_ref().is_none_or(|target| feeds(mapping, target)))
        .filter(|mapping| source.is_none_or(|arn| mapping.settings["EventSourceArn"] == arn))
        .map(|mapping| (mapping.uuid(), mapping))
        .filter(|(uuid, _)| uuid.as_bytes() > after.as_slice())
        .collect();
    // Only those that can be on the page are spelt out, as there may be thousands.
    all.sort_by_key(|(uuid, _)| *uuid);
    let all = all.into_iter().take(101).map(|(uuid, mapping)| {
        let mut view = mapping.view(&quirks);
        // Only a Get decrypts a filter.
        if !view["KMSKeyArn"].is_null() {
            set(&mut view, "FilterCriteria", Value::Null);
        }
        (uuid.to_owned(), view)
    });
    listing::reply(request, &quirks, "EventSourceMappings", listing::MAPPINGS, all)
}

fn find<'a>(world: &'a mut World, request: &Request) -> Result<&'a mut Mapping> {
    let mut mappings = world.region(&request.scope).lambda.mappings.iter_mut();
    mappings.find(|mapping| mapping.uuid() == request.labels[0]).ok_or_else(no_such_resource)
}

/// Points the settings at the request's function, if it names one, and checks them.
fn accept(
    world: &mut World,
    request: &Request,
    source: Source,
    settings: &mut Value,
) -> Result<()> {
    mapping_rules::check(source, settings)?;
    let named = request.body["FunctionName"].as_str();
    let target = Target::parse(named.unwrap_or(text(&settings["FunctionArn"])), request)?;
    // A 400, although other calls answer 404.
    let function = target.resolve(world).map_err(|_| invalid("Function does not exist"))?;
    let role = function.deployment_at(target.qualifier()).settings["Role"].clone();
    let execution_role = ExecutionRole::new(world, &request.scope, text(&role));
    if settings["FunctionArn"] == target.arn() {
        source.check_secrets(&request.body, &execution_role)?;
    } else {
        source.check_readable(world, text(&settings["EventSourceArn"]), &execution_role)?;
        source.check_secrets(settings, &execution_role)?;
    }
    settings["FunctionArn"] = json!(target.arn());
    let destination = text(&request.body["DestinationConfig"]["OnFailure"]["Destination"]);
    if destination.starts_with("arn:") {
        destinations::check(world, request, text(&role), destination)?;
    }

    let any_qualifier = world.quirks.qualifiers_are_duplicates;
    let all = &world.region(&request.scope).lambda.mappings;
    for other in all.iter().filter(|other| other.settings["UUID"] != settings["UUID"]) {
        let is_same_function = other.settings["FunctionArn"] == settings["FunctionArn"]
            || (any_qualifier && other.function_name() == target.name);
        if is_same_function && sources::is_same(settings, &other.settings) {
            return Err(source.duplicate(settings, &other.settings, &target.name));
        }
        let group = consumer_group(source, settings);
        if group.is_some() && group == consumer_group(other.source, &other.settings) {
            return Err(conflict(format!(
                "An event source mapping with this consumer group id already exists. Please \
                 update or delete the existing mapping with UUID {}",
                other.uuid()
            )));
        }
    }
    Ok(())
}

fn consumer_group(source: Source, settings: &Value) -> Option<&str> {
    settings[source.kafka_member()?]["ConsumerGroupId"].as_str()
}

impl super::Lambda {
    /// The ARN of the function or alias that a mapping invokes.
    pub fn fed_by(&self, uuid: &str) -> Option<Value> {
        let mapping = self.mappings.iter().find(|mapping| mapping.uuid() == uuid)?;
        Some(mapping.settings["FunctionArn"].clone())
    }
}

impl FakeAws {
    /// Sets `State` and its reason, as when AWS disables a mapping by itself.
    pub fn force_mapping_state(&self, uuid: &str, state: &str, reason: &str) {
        self.with_mapping(uuid, |mapping| {
            mapping.work = None;
            mapping.settings["State"] = json!(state);
            mapping.settings["StateTransitionReason"] = json!(reason);
        });
    }

    /// Sets `LastProcessingResult`, such as `PROBLEM: Function call failed`.
    pub fn set_processing_result(&self, uuid: &str, result: &str) {
        self.with_mapping(uuid, |mapping| {
            mapping.settings["LastProcessingResult"] = json!(result);
        });
    }

    /// Shows a `FilterCriteriaError`, given as code and message, in place of the filter.
    pub fn set_filter_error(&self, uuid: &str, error: Option<(&str, &str)>) {
        let reason = error.map(|(code, message)| Reason::new(code, message));
        self.with_mapping(uuid, |mapping| mapping.unreadable_filter = reason);
    }

    fn with_mapping(&self, uuid: &str, change: impl FnOnce(&mut Mapping)) {
        self.with_lambda(|lambda| {
            let mapping = lambda.mappings.iter_mut().find(|m| m.uuid() == uuid);
            change(mapping.expect("no such mapping"));
        });
    }
}
