//! Two writes to one function or HTTP API at the same time, of which AWS refuses the second.
//!
//! A write takes effect at once, but is answered only after `Quirks::write_duration`. So a caller
//! that waits for each reply is never refused.

use std::time::Duration;
use tokio::time::Instant;

use crate::{
    wire::{Error, Operation, Request, Result, Service},
    world::World,
};

pub fn check(world: &mut World, operation: &Operation, request: &Request) -> Result<()> {
    let Some(subject) = subject(operation, request) else { return Ok(()) };
    let until = world.region(&request.scope).written_until.get(&subject);
    if until.is_none_or(|until| *until <= Instant::now()) {
        return Ok(());
    }
    let (service, name) = subject;
    world.overlaps.push(format!("{}({name})", operation.name));
    Err(if service == Service::Lambda {
        let message = "The function could not be updated due to a concurrent update operation.";
        Error::new(409, "ResourceConflictException", message)
    } else {
        let message = "Unable to complete operation due to concurrent modification. Please try \
                       again later.";
        Error::new(409, "ConflictException", message)
    })
}

/// Returns how long the reply to an accepted call must wait.
pub fn begin(world: &mut World, operation: &Operation, request: &Request) -> Duration {
    let Some(subject) = subject(operation, request) else { return Duration::ZERO };
    let duration = world.quirks.write_duration;
    world.region(&request.scope).written_until.insert(subject, Instant::now() + duration);
    duration
}

/// The function or API that a call writes to. Layers and both kinds of mapping are resources of
/// their own.
fn subject(operation: &Operation, request: &Request) -> Option<(Service, String)> {
    let (service, route) = (request.service?, operation.route);
    let names_one = match service {
        Service::Lambda => {
            let tags_one = route.contains("{Resource}") && request.labels[0].contains(":function:");
            route.contains("{FunctionName}") || tags_one
        }
        Service::ApiGateway => route.contains("{apiId}") || route.contains("{resourceArn}"),
        _ => false,
    };
    (operation.is_write && names_one).then(|| (service, request.resource.clone()))
}
