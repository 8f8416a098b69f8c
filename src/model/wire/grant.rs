//! Whether one grant of an `AWSAccount` allows a wire.

use serde_json::Value;

use super::id::{WireId, route_shape};
use super::kind::WireKind;
use super::role;
use super::value::{Settings, Wire};
use crate::api::account::{Grant, HttpApisGrant, TriggersGrant};
use crate::api::status::Location;
use crate::model::attachment::Key;
use crate::model::grant::{any_matches, matches};
use crate::model::role::allowance::{Allowance, Excess};

/// Whether the grant lets the operator call the service of this kind at all.
pub fn reaches(grant: &Grant, kind: WireKind) -> Result<(), Excess> {
    let (is_there, list) = match kind {
        WireKind::Route => (grant.http_apis.is_some(), "httpApis"),
        WireKind::Schedule | WireKind::Rule | WireKind::Subscription | WireKind::Notification => {
            (grant.triggers.is_some(), "triggers")
        }
    };
    require(is_there, kind.field(), list)
}

pub fn allows(grant: &Grant, function: &Location, key: &Key, wire: &Wire) -> Result<(), Excess> {
    key.kind.wire().map_or(Ok(()), |kind| reaches(grant, kind))?;
    // A route has none while its `HTTPAPI` has not been looked up.
    let id = WireId::of(key);
    let triggers = &grant.triggers.clone().unwrap_or_default();
    let apis = &grant.http_apis.clone().unwrap_or_default();
    if let Some(WireId::Schedule { name, .. } | WireId::Rule { name, .. }) = id {
        let fits = any_matches(&grant.function_names, name) || !wire.is_named_by_spec;
        require(fits, &format!("the name {name}"), "functionNames")?;
    }
    match (id, &wire.settings) {
        (_, Settings::Schedule(schedule)) if role::is_used_by(function, schedule) => {
            let allowance = Allowance::of_grants([grant].into_iter(), function);
            let what = "a schedule with no roleArn, which gets a managed role";
            require(allowance.is_some(), what, "managedRoles.permissionsBoundary")?;
            let rights = role::rights(function, [schedule]);
            let fits = allowance.is_some_and(|allowance| allowance.within(&rights) == rights);
            require(fits, "the dead-letter queue of this schedule", "managedRoles.resources")
        }
        (_, Settings::Schedule(schedule)) => {
            let arn = schedule.role_arn.as_deref().unwrap_or_default();
            let what = format!("the role {arn}");
            require(any_matches(&grant.execution_roles, arn), &what, "executionRoles")
        }
        (Some(WireId::Rule { bus, .. }), Settings::Rule(rule)) => match &rule.event_pattern {
            Some(pattern) => allows_events(triggers, bus, pattern),
            None => Ok(()),
        },
        (Some(WireId::Subscription { topic }), _) => {
            let what = format!("the topic {topic}");
            require(any_matches(&triggers.topics, topic), &what, "triggers.topics")
        }
        (Some(WireId::Notification { bucket, .. }), _) => {
            let what = format!("the bucket {bucket}");
            require(any_matches(&triggers.buckets, bucket), &what, "triggers.buckets")
        }
        (Some(WireId::Route { api, shape }), Settings::Route(route)) if wire.is_named_by_spec => {
            allows_guest(apis, api, (shape, &route.route_key))
        }
        (_, Settings::Route(_)) if !wire.is_named_by_spec => match &wire.api_name {
            Some(name) => require(
                any_matches(&apis.names, name),
                &format!("a route on the API {name}"),
                "httpApis.names",
            ),
            None => require(!apis.names.is_empty(), "a route on an HTTPAPI", "httpApis.names"),
        },
        _ => require(false, "this trigger", "triggers"),
    }
}

fn allows_guest(apis: &HttpApisGrant, api: &str, (shape, key): (&str, &str)) -> Result<(), Excess> {
    require(any_matches(&apis.ids, api), &format!("a route on the API {api}"), "httpApis.ids")?;
    let fits = apis.route_keys.iter().any(|pattern| matches(&route_shape(pattern), shape));
    require(fits, &format!("the route {key} on another's API"), "httpApis.routeKeys")
}

fn allows_events(triggers: &TriggersGrant, bus: &str, pattern: &Value) -> Result<(), Excess> {
    let entries = triggers.event_buses.iter().filter(|entry| matches(&entry.name, bus));
    require(entries.clone().next().is_some(), &format!("the bus {bus}"), "triggers.eventBuses")?;
    let granted: Vec<_> = entries.flat_map(|entry| entry.sources.clone()).collect();
    if granted.iter().any(|source| source == "*") {
        return Ok(());
    }
    let list = "triggers.eventBuses[].sources";
    let Some(sources) = sources_of(pattern) else {
        let what = "this pattern, which must have source: [NAME] with plain texts, and no source \
                    under $or";
        return require(false, what, list);
    };
    sources.into_iter().try_for_each(|source| {
        require(any_matches(&granted, source), &format!("the source {source} on bus {bus}"), list)
    })
}

/// Returns the only sources whose events can fit the pattern. Where a pattern names a field twice,
/// EventBridge takes one of the two, so a `source` under `$or` could replace the top-level one.
fn sources_of(pattern: &Value) -> Option<Vec<&str>> {
    fn has_alternative_source(pattern: &Value) -> bool {
        let mut branches = pattern.get("$or").and_then(Value::as_array).into_iter().flatten();
        branches.any(|branch| branch.get("source").is_some() || has_alternative_source(branch))
    }
    let listed = pattern.get("source")?.as_array().filter(|list| !list.is_empty())?;
    listed
        .iter()
        .map(Value::as_str)
        .collect::<Option<_>>()
        .filter(|_| !has_alternative_source(pattern))
}

fn require(holds: bool, what: &str, list: &'static str) -> Result<(), Excess> {
    if holds { Ok(()) } else { Err(Excess { what: what.into(), list }) }
}
