//! Attachments that the schema admits and that AWS is known to refuse.
//!
//! The schema cannot be made stricter: an API server that checks the whole of an object at each
//! write would then refuse to remove the finalizer of one that is stored already. So each mistake
//! blocks its own attachment before any call, and `validate` reports it too. In each function,
//! `path` is the entry's path in the spec.

use serde::de::IgnoredAny;

use crate::api::alias::Alias;
use crate::api::mapping::MappingSettings;
use crate::api::permission::Permission;
use crate::model::arn;
use crate::model::config::is_log_group_name;
use crate::model::problem::{Problem, Reason};

const MAX_TAG_KEY: usize = 128;

pub fn of_mapping(path: &str, settings: &MappingSettings) -> Option<Problem> {
    let service = settings.event_source_arn.as_deref().and_then(arn::service);
    let is_sqs = service == Some("sqs");
    let mut filters = settings.filter_criteria.filters.iter();
    let cause = if is_sqs
        && settings.batch_size > Some(10)
        && settings.maximum_batching_window_in_seconds < Some(1)
    {
        "a batchSize over 10 needs a window on SQS: write maximumBatchingWindowInSeconds: 1 or more"
    } else if is_sqs && settings.starting_position.is_some() {
        "a queue has no startingPosition: remove it"
    } else if service == Some("dynamodb") && settings.starting_position_timestamp.is_some() {
        "a DynamoDB stream cannot start AT_TIMESTAMP: write LATEST or TRIM_HORIZON"
    } else if settings.amazon_managed_kafka_event_source_config.consumption_mode.is_some() {
        "consumptionMode is for self-managed Kafka only: remove it"
    } else if filters.any(|filter| !is_json_object(&filter.pattern)) {
        r#"a filter's pattern must be a JSON object: write it like {"body": {"kind": ["order"]}}"#
    } else {
        return None;
    };
    Some(invalid(path, cause))
}

pub fn of_mapping_tag(path: &str, key: &str) -> Option<Problem> {
    let is_allowed = |c: char| c.is_alphanumeric() || c.is_whitespace() || "_.:/=+-@".contains(c);
    let is_valid = (1..=MAX_TAG_KEY).contains(&key.chars().count()) && key.chars().all(is_allowed);
    let cause = || {
        format!("the tag key {key:?} must be 1 to 128 letters, digits, spaces or _ . : / = + - @")
    };
    (!is_valid).then(|| invalid(path, &cause()))
}

pub fn of_permission(path: &str, permission: &Permission) -> Option<Problem> {
    let has_dot = permission.statement_id.as_ref()?.contains('.');
    has_dot.then(|| invalid(path, "Lambda takes no '.' in a statementId: write '-' or '_'"))
}

pub fn of_alias(path: &str, alias: &Alias) -> Option<Problem> {
    let expect = alias.rollout.as_ref()?.smoke_test.as_ref()?.expect.as_ref()?;
    let error = serde_json::from_str::<serde_json::Value>(expect).err()?;
    let cause = format!(r#"it is not JSON ({error}): write it like '{{"statusCode": 200}}'"#);
    Some(invalid(&format!("{path}.rollout.smokeTest.expect"), &cause))
}

/// The schema has checked a name that is written out, so a bad one is the value of a reference.
pub fn of_log_group(name: &str) -> Option<Problem> {
    let message = || {
        format!(
            "{name:?} cannot be a log group's name, which is up to 512 letters, digits or \
             . - _ / #: correct the value that spec.loggingConfig.logGroup refers to"
        )
    };
    let is_valid = name.is_empty() || is_log_group_name(name);
    (!is_valid).then(|| Reason::InvalidValue.because(message()).unpolled())
}

fn is_json_object(text: &str) -> bool {
    text.trim_start().starts_with('{') && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

fn invalid(path: &str, cause: &str) -> Problem {
    Reason::InvalidSpec.because(format!("spec.{path}: {cause}"))
}
