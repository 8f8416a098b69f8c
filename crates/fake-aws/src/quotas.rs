//! Lambda's quotas on calls: 100 GetFunction, 15 GetPolicy and 15 others a second.
//!
//! AWS does not say how it counts. Here each is a bucket that holds one second's worth.

use std::collections::HashMap;

use tokio::time::Instant;

use super::{
    faults::Refusal,
    wire::{Request, Result, Service},
    world::World,
};

/// What was left of each quota, and when.
pub type Allowances = HashMap<&'static str, (f64, Instant)>;

pub fn check(world: &mut World, service: Service, request: &Request) -> Result<()> {
    if !world.quirks.quotas || service != Service::Lambda || request.operation == "Invoke" {
        return Ok(());
    }
    let (quota, rate) = match request.operation {
        "GetFunction" => ("GetFunction", 100.0),
        "GetPolicy" => ("GetPolicy", 15.0),
        _ => ("other", 15.0),
    };
    let now = Instant::now();
    let (left, at) = world.region(&request.scope).allowances.entry(quota).or_insert((rate, now));
    (*left, *at) = (rate.min(*left + rate * (now - *at).as_secs_f64()), now);
    if *left < 1.0 {
        return Err(Refusal::Throttle.error(service, request));
    }
    *left -= 1.0;
    Ok(())
}
