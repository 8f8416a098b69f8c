//! Where the records of invocations are sent, by a mapping or an asynchronous invocation.

use super::{execution_role::ExecutionRole, invalid, names::Target};
use crate::{
    Permission,
    wire::{Request, Result},
    world::World,
};

/// The service in an ARN, or `""`.
pub fn service_of(arn: &str) -> &str {
    arn.split(':').nth(2).unwrap_or_default()
}

/// The destination must exist, and the execution role be allowed to send to it.
pub fn check(world: &mut World, request: &Request, role: &str, arn: &str) -> Result<()> {
    let (exists, action) = match service_of(arn) {
        "lambda" => {
            // The request's Qualifier is not the destination's.
            let plain = Request::new(request.scope.clone(), serde_json::Value::Null);
            let target = Target::parse(arn, &plain);
            (target.is_ok_and(|t| t.resolve(world).is_ok()), "lambda:InvokeFunction")
        }
        "s3" => (world.buckets.contains_key(arn.rsplit(':').next().unwrap()), "s3:ListBucket"),
        "sqs" => (world.externals.contains(arn), "sqs:SendMessage"),
        "sns" => (world.externals.contains(arn), "sns:Publish"),
        _ => (world.externals.contains(arn), "events:PutEvents"),
    };
    if !exists {
        return Err(invalid(format!("The destination ARN {arn} is invalid.")));
    }
    let role = ExecutionRole::new(world, &request.scope, role);
    let denied =
        |action, resource: &str| role.first_denied(Permission::Destinations, &[action], resource);
    // Lambda asks for every object of a bucket, so a right to those under a prefix is refused.
    let of_objects = match service_of(arn) {
        "s3" => denied("s3:PutObject", &format!("{arn}/*")),
        _ => None,
    };
    if let Some(action) = of_objects.or_else(|| denied(action, arn)) {
        let (_, call) = action.split_once(':').unwrap();
        return Err(invalid(format!(
            "The function execution role does not have permissions to call {call} on {arn}"
        )));
    }
    Ok(())
}
