//! The quotas on calls a second. Lambda has 100 GetFunction, 15 GetPolicy and 15 others, and
//! API Gateway has 10 for all calls. CloudWatch, its Logs, EventBridge, Scheduler and SNS have one
//! for each operation. AWS publishes no rate for IAM, so its 15 for all calls of an account are the
//! fake's own choice.
//!
//! AWS does not say how it counts. Here each is a bucket that holds one second's worth, except for
//! API Gateway's, whose burst is documented.

use std::collections::HashMap;

use tokio::time::Instant;

use super::{
    refusal::Refusal,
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
        (Service::Iam, _) => ("IAM", 15.0),
        (Service::Events, name) => (name, 50.0),
        (Service::Scheduler, name) => (name, 250.0),
        (Service::Sns, name @ "ListSubscriptionsByTopic") => (name, 30.0),
        (Service::Sns, name) => (name, 100.0),
        (Service::ApiGateway, _) => ("API Gateway", 10.0),
        _ => return Ok(()),
    };
    let burst: f64 = if service == Service::ApiGateway { 40.0 } else { rate };
    let now = Instant::now();
    let allowances = match service {
        Service::Iam => world.iam.allowances.entry(request.scope.account.clone()).or_default(),
        _ => &mut world.region(&request.scope).allowances,
    };
    let (left, at) = allowances.entry(quota).or_insert((burst, now));
    (*left, *at) = (burst.min(*left + rate * (now - *at).as_secs_f64()), now);
    if *left < 1.0 {
        return Err(Refusal::Throttle.error(service, request));
    }
    *left -= 1.0;
    Ok(())
}
