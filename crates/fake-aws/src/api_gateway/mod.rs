//! API Gateway's HTTP APIs, none of which ever serves a request.
//!
//! An API has *parts*: stages, authorizers, integrations and routes. `parts` has the calls that are
//! alike for all four, and each kind's module has its rules. A *mapping* belongs to a domain, and
//! leads to a stage. Everything is kept as the reply to its Get call.
//!
//! An update keeps each member that it leaves out, so a client must clear a setting explicitly.

mod apis;
mod authorizers;
mod console;
mod integrations;
mod mappings;
mod operations;
mod parts;
mod routes;
mod stages;
mod tags;

use std::collections::BTreeMap;

use axum::response::Response;
use serde_json::Value;

pub use self::operations::{OPERATIONS, name_resource, route};
use crate::{
    paging,
    shapes::{self, Table},
    time::timestamp,
    wire::{Error, Request, Result, json_reply},
    world::World,
};

/// By id. A stage's id is its name.
type Views = BTreeMap<String, Value>;

#[derive(Clone, Default)]
pub struct ApiGateway {
    pub apis: BTreeMap<String, Api>,
    /// The mappings of each domain, by its name.
    domains: BTreeMap<String, Views>,
    /// How many APIs and mappings there have ever been.
    made: u64,
}

#[derive(Clone, Default)]
pub struct Api {
    view: Value,
    stages: Views,
    authorizers: Views,
    integrations: Views,
    routes: Views,
    /// How many parts it has ever had.
    made: u64,
}

fn find<'a>(world: &'a mut World, request: &Request, id: &str) -> Result<&'a mut Api> {
    let account = &request.scope.account;
    let api = world.region(&request.scope).api_gateway.apis.get_mut(id);
    api.ok_or_else(|| not_found(format!("Invalid API identifier specified {account}:{id}")))
}

fn page(world: &World, request: &Request, all: Views) -> Result<Response> {
    let Ok(size @ 1..) = request.parameter("maxResults").map_or(Ok(25_usize), str::parse) else {
        return Err(invalid("maxResults must be a positive integer"));
    };
    let page = paging::page(all, request.parameter("nextToken"), size.min(500), &world.quirks);
    let page = page.ok_or_else(|| invalid("Invalid nextToken specified"))?;
    Ok(json_reply(200, &page.into_body("items", "nextToken")))
}

fn check_shapes(view: &Value, table: &Table) -> Result<()> {
    shapes::check(view, table).map_err(|error| invalid(error.message))
}

/// An empty text or list clears a member, which is then absent.
fn drop_cleared(view: &mut Value) {
    let is_empty = |value: &Value| value == "" || value.as_array().is_some_and(Vec::is_empty);
    view.as_object_mut().unwrap().retain(|_, value| !is_empty(value));
}

fn now(world: &World) -> String {
    timestamp(world.now()) + "Z"
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(400, "BadRequestException", message)
}

fn not_found(message: impl Into<String>) -> Error {
    Error::new(404, "NotFoundException", message)
}

fn conflict(message: impl Into<String>) -> Error {
    Error::new(409, "ConflictException", message)
}
