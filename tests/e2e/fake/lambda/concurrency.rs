//! Reserved concurrency, in which 0 is a value like any other.

use axum::response::Response;
use serde_json::json;

use super::{invalid, names::Target, shapes};
use crate::fake::{
    wire::{Request, Result, json_reply, no_content},
    world::World,
};

const MEMBER: &str = "ReservedConcurrentExecutions";
const ACCOUNT_LIMIT: u64 = 1000;
const MIN_UNRESERVED: u64 = 100;

pub fn put(world: &mut World, request: &Request) -> Result<Response> {
    shapes::check(&request.body, &[MEMBER])?;
    let wanted = request.body[MEMBER].as_u64().unwrap_or_default();
    let target = Target::unqualified(request)?;
    let functions = world.region(&request.scope).lambda.functions.values();
    let others = functions.filter(|function| function.name != target.name);
    let taken: u64 = others.filter_map(|f| f.reserved_concurrency).sum();
    let function = target.find_to_write(world)?;
    if taken + wanted + MIN_UNRESERVED > ACCOUNT_LIMIT {
        return Err(invalid(format!(
            "Specified {MEMBER} for function decreases account's UnreservedConcurrentExecution \
             below its minimum value of [{MIN_UNRESERVED}]."
        )));
    }
    function.reserved_concurrency = Some(wanted);
    Ok(json_reply(200, &json!({MEMBER: wanted})))
}

pub fn get(world: &mut World, request: &Request) -> Result<Response> {
    let function = Target::unqualified(request)?.find(world)?;
    let reserved = function.reserved_concurrency;
    let body = reserved.map_or(json!({}), |reserved| json!({MEMBER: reserved}));
    Ok(json_reply(200, &body))
}

pub fn delete(world: &mut World, request: &Request) -> Result<Response> {
    let function = Target::unqualified(request)?.find_to_write(world)?;
    function.reserved_concurrency = None;
    Ok(no_content())
}
