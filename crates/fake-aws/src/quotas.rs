//! The quotas on calls a second. Lambda has 100 GetFunction, 15 GetPolicy and 15 others, and
//! CloudWatch and its Logs have one for each operation.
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
    let (quota, rate) = match (service, request.operation) {
        _ if !world.quirks.quotas => return Ok(()),
        (Service::Lambda, "GetFunction") => ("GetFunction", 100.0),
        (Service::Lambda, "GetPolicy") => ("GetPolicy", 15.0),
        (Service::Lambda, operation) if operation != "Invoke" => ("other", 15.0),
        (Service::CloudWatch, "DescribeAlarms") => ("DescribeAlarms", 9.0),
        (Service::CloudWatch, "DescribeAlarmHistory") => ("DescribeAlarmHistory", 20.0),
        (Service::CloudWatch, "GetMetricData") => ("GetMetricData", 500.0),
        (Service::Logs, name @ ("DescribeLogGroups" | "CreateLogGroup" | "DeleteLogGroup")) => {
            (name, 10.0)
        }
        (Service::Logs, name) => (name, 5.0),
        _ => return Ok(()),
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
