//! Two writes to one function at the same time, of which AWS refuses the second.
//!
//! A write takes effect at once, but is answered only after `Quirks::write_duration`. So a caller
//! that waits for each reply is never refused.

use std::time::Duration;
use tokio::time::Instant;

use super::conflict;
use crate::{
    wire::{Operation, Request, Result},
    world::World,
};

pub fn check(world: &mut World, operation: &Operation, request: &Request) -> Result<()> {
    if !writes_to_function(operation, request) {
        return Ok(());
    }
    let name = &request.resource;
    let until = world.region(&request.scope).lambda.written_until.get(name);
    if until.is_none_or(|until| *until <= Instant::now()) {
        return Ok(());
    }
    world.overlaps.push(format!("{}({name})", operation.name));
    Err(conflict("The function could not be updated due to a concurrent update operation."))
}

/// Returns how long the reply to an accepted call must wait.
pub fn begin(world: &mut World, operation: &Operation, request: &Request) -> Duration {
    if !writes_to_function(operation, request) {
        return Duration::ZERO;
    }
    let duration = world.quirks.write_duration;
    let written_until = &mut world.region(&request.scope).lambda.written_until;
    written_until.insert(request.resource.clone(), Instant::now() + duration);
    duration
}

/// Mappings and layers are resources of their own.
fn writes_to_function(operation: &Operation, request: &Request) -> bool {
    let route = operation.route;
    let tags_one = route.contains("{Resource}") && request.labels[0].contains(":function:");
    operation.is_write && (route.contains("{FunctionName}") || tags_one)
}
