//! The mappings of a custom domain, each of which leads a path, its *key*, to a stage of an API.

use std::sync::LazyLock;

use axum::response::Response;
use serde_json::{Value, json};

use super::{ApiGateway, Views, check_shapes, conflict, find, invalid, not_found, page};
use crate::{
    constraint::{
        Rule::{Length, Required},
        pattern,
    },
    shapes::Table,
    wire::{Request, Result, json_reply, merge, no_content, pick, text},
    world::{World, derived_hex},
};

static SHAPES: Table = LazyLock::new(|| {
    let segment = r"[a-zA-Z0-9$_.+!*'()-]+";
    vec![
        ("apiId", vec![Required]),
        ("stage", vec![Required]),
        ("apiMappingKey", vec![Length(0, 300), pattern(&format!("({segment}(/{segment})*)?"))]),
    ]
});

impl ApiGateway {
    /// Those of every domain.
    pub(super) fn mappings_to(&self, api: &str) -> impl Iterator<Item = &Value> {
        self.domains.values().flat_map(Views::values).filter(move |it| it["apiId"] == api)
    }
}

pub fn create(world: &mut World, request: &Request) -> Result<Response> {
    let made = world.region(&request.scope).api_gateway.made;
    let id = derived_hex(&format!("{} {made}", request.resource), 6);
    let view = save(world, request, json!({"apiMappingId": id, "apiMappingKey": ""}))?;
    world.region(&request.scope).api_gateway.made += 1;
    Ok(json_reply(201, &view))
}

pub fn list(world: &mut World, request: &Request) -> Result<Response> {
    let all = domain(world, request)?.clone();
    page(world, request, all)
}

pub fn update(world: &mut World, request: &Request) -> Result<Response> {
    let view = find_mapping(world, request)?;
    Ok(json_reply(200, &save(world, request, view)?))
}

pub fn delete(world: &mut World, request: &Request) -> Result<Response> {
    find_mapping(world, request)?;
    domain(world, request)?.remove(&request.labels[1]);
    Ok(no_content())
}

/// Applies the request to a mapping. An empty key is ignored, so an update cannot clear one.
fn save(world: &mut World, request: &Request, mut view: Value) -> Result<Value> {
    domain(world, request)?;
    let mut given = pick(&request.body, "apiId stage apiMappingKey");
    given.as_object_mut().unwrap().retain(|_, value| value != "");
    merge(&mut view, &given);
    check_shapes(&view, &SHAPES)?;
    if !find(world, request, text(&view["apiId"]))?.stages.contains_key(text(&view["stage"])) {
        return Err(invalid("Invalid stage identifier specified"));
    }
    let id = text(&view["apiMappingId"]);
    let mappings = domain(world, request)?;
    if mappings
        .iter()
        .any(|(other, it)| other != id && it["apiMappingKey"] == view["apiMappingKey"])
    {
        return Err(conflict("ApiMapping key already exists for this domain name"));
    }
    mappings.insert(id.to_owned(), view.clone());
    Ok(view)
}

fn domain<'a>(world: &'a mut World, request: &Request) -> Result<&'a mut Views> {
    let mappings = world.region(&request.scope).api_gateway.domains.get_mut(&request.resource);
    mappings.ok_or_else(|| not_found("Invalid domain name identifier specified"))
}

fn find_mapping(world: &mut World, request: &Request) -> Result<Value> {
    let view = domain(world, request)?.get(&request.labels[1]).cloned();
    view.ok_or_else(|| not_found("Invalid API mapping identifier specified"))
}
