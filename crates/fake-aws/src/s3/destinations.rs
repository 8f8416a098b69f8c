//! What S3 checks of the destinations of a bucket's notifications.

use super::{
    entries::Entry,
    notifications::{invalid, invalid_argument},
};
use crate::{
    arn::Arn,
    lambda,
    wire::Result,
    world::{Scope, World},
};

/// This holds even for a request that skips the validation of destinations.
pub fn check_arn(entry: Entry, region: &str) -> Result<()> {
    let (Some((element, service)), Some(given)) = (entry.destination(), entry.arn()) else {
        return Ok(());
    };
    let message = match Arn::of(service, given) {
        None => "The ARN could not be parsed",
        Some(arn) if arn.region != region => {
            "The notification destination service region is not valid for the bucket location \
             constraint"
        }
        Some(_) => return Ok(()),
    };
    Err(invalid_argument(message, element, given))
}

/// Tries every destination, whoever added it. The message names none of those that fail: they are
/// in numbered elements of the error.
pub fn validate(world: &World, bucket: &str, entries: &[Entry]) -> Result<()> {
    let failures = entries.iter().filter_map(|entry| failure(world, bucket, entry.arn()?));
    let failures: Vec<_> = failures.collect();
    if failures.is_empty() {
        return Ok(());
    }
    let mut error = invalid("Unable to validate the following destination configurations");
    for (number, (name, reason)) in (1..).zip(failures) {
        error = error
            .with_member(&format!("ArgumentName{number}"), name)
            .with_member(&format!("ArgumentValue{number}"), reason);
    }
    Err(error)
}

/// Whether the policy of this very function or alias lets the bucket's events in.
pub fn may_invoke(world: &World, bucket: &str, function: &str) -> bool {
    let owner: &Scope = &world.buckets[bucket].scope;
    let source = format!("arn:{}:s3:::{bucket}", owner.partition());
    let context = [("aws:SourceArn", source.as_str()), ("aws:SourceAccount", &owner.account)];
    lambda::admits(world, function, "s3.amazonaws.com", &context)
}

/// How the error names a destination that fails, and why it does.
fn failure(world: &World, bucket: &str, arn: &str) -> Option<(String, String)> {
    let noun = match Arn::parse(arn)?.service {
        "lambda" if may_invoke(world, bucket, arn) => return None,
        "lambda" => {
            let reason = format!("Not authorized to invoke function [{arn}]");
            return Some((format!("{arn}, null"), reason));
        }
        "sqs" => "queue",
        _ => "topic",
    };
    let exists = world.externals.contains(arn) || world.queues.contains_key(arn);
    (!exists).then(|| (arn.to_owned(), format!("The destination {noun} does not exist")))
}
