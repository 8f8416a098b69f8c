//! Where the records of invocations are sent, by a mapping or an asynchronous invocation.

use super::{invalid, names::Target};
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
    let (exists, call) = match service_of(arn) {
        "lambda" => {
            // The request's Qualifier is not the destination's.
            let plain = Request::new(request.scope.clone(), serde_json::Value::Null);
            let target = Target::parse(arn, &plain);
            (target.is_ok_and(|t| t.resolve(world).is_ok()), "InvokeFunction")
        }
        "s3" => (world.buckets.contains_key(arn.rsplit(':').next().unwrap()), "PutObject"),
        "sqs" => (world.externals.contains(arn), "SendMessage"),
        "sns" => (world.externals.contains(arn), "Publish"),
        _ => (world.externals.contains(arn), "PutEvents"),
    };
    if !exists {
        return Err(invalid(format!("The destination ARN {arn} is invalid.")));
    }
    if world.iam.lacks(role, Permission::Destinations) {
        return Err(invalid(format!(
            "The function execution role does not have permissions to call {call} on {arn}"
        )));
    }
    Ok(())
}
