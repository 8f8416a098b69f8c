//! The attributes of a subscription that can be set. Each error here is the reason that SNS gives.

use serde_json::{Value, json};

use crate::{
    arn::Arn,
    event_pattern,
    wire::{items, listed, text},
};

const FILTER_KEYS: usize = 5;
const FILTER_COMBINATIONS: usize = 150;

#[derive(Clone, Default, PartialEq)]
pub struct Settings {
    is_raw: bool,
    filter: Option<Document>,
    /// It is remembered while there is no filter, but not shown.
    filters_body: bool,
    redrive: Option<Document>,
}

/// JSON that reads back as it was sent, and is compared by what it means.
#[derive(Clone)]
struct Document {
    text: String,
    value: Value,
}

impl PartialEq for Document {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl Document {
    fn parse(name: &str, text: &str) -> Result<Self, String> {
        let value = serde_json::from_str(text);
        let value = value.map_err(|error| format!("{name}: failed to parse JSON. {error}"))?;
        Ok(Self { text: text.to_owned(), value })
    }
}

impl Settings {
    pub fn has_filter(&self) -> bool {
        self.filter.is_some()
    }

    pub fn view(&self) -> Value {
        let mut view = json!({"RawMessageDelivery": self.is_raw.to_string()});
        if let Some(filter) = &self.filter {
            let scope = if self.filters_body { "MessageBody" } else { "MessageAttributes" };
            view["FilterPolicy"] = json!(filter.text);
            view["FilterPolicyScope"] = json!(scope);
        }
        if let Some(redrive) = &self.redrive {
            view["RedrivePolicy"] = json!(redrive.text);
        }
        view
    }

    /// A copy with these attributes set. `fixed` has the subscription's other attributes.
    pub fn changed(&self, changes: &[(&str, Option<&str>)], fixed: &Value) -> Result<Self, String> {
        let mut next = self.clone();
        for &(name, value) in changes {
            let given = value.unwrap_or_default();
            match name {
                "RawMessageDelivery" => next.is_raw = is_raw(given, text(&fixed["Protocol"]))?,
                "FilterPolicy" => next.filter = filter(given)?,
                "FilterPolicyScope" => next.filters_body = filters_body(given)?,
                // Only a value that is left out clears it. An empty one is refused.
                "RedrivePolicy" => next.redrive = value.map(|it| redrive(it, fixed)).transpose()?,
                _ => return Err("AttributeName".into()),
            }
        }
        if !next.filters_body && next.filter.as_ref().is_some_and(|it| is_nested(&it.value)) {
            let reason =
                "Filter policy scope MessageAttributes does not support nested filter policy";
            return Err(reason.into());
        }
        Ok(next)
    }
}

/// A protocol without raw delivery refuses the attribute, even as `false`.
fn is_raw(value: &str, protocol: &str) -> Result<bool, String> {
    if !listed("sqs http https firehose", protocol) {
        return Err(format!(
            "Delivery protocol [{protocol}] does not support raw message delivery."
        ));
    }
    let parsed = value.to_lowercase().parse();
    parsed
        .map_err(|_| format!("RawMessageDelivery: Invalid value [{value}]. Must be true or false."))
}

fn filters_body(scope: &str) -> Result<bool, String> {
    match scope {
        "MessageBody" => Ok(true),
        "MessageAttributes" => Ok(false),
        _ => Err(format!(
            "FilterPolicyScope: Invalid value [{scope}]. Please use either MessageBody or \
             MessageAttributes"
        )),
    }
}

/// An empty text or object is no filter.
fn filter(text: &str) -> Result<Option<Document>, String> {
    if text.is_empty() {
        return Ok(None);
    }
    let policy = Document::parse("FilterPolicy", text)?;
    if policy.value == json!({}) {
        return Ok(None);
    }
    event_pattern::check(&policy.value).map_err(|reason| format!("FilterPolicy: {reason}"))?;
    if keys(&policy.value) > FILTER_KEYS {
        return Err(format!(
            "FilterPolicy: Filter policy can not have more than {FILTER_KEYS} keys"
        ));
    }
    if combinations(&policy.value, 1) > FILTER_COMBINATIONS {
        return Err("FilterPolicy: Filter policy is too complex".into());
    }
    Ok(Some(policy))
}

fn redrive(given: &str, fixed: &Value) -> Result<Document, String> {
    let policy = Document::parse("RedrivePolicy", given)?;
    let Some(queue) = Arn::of("sqs", text(&policy.value["deadLetterTargetArn"])) else {
        return Err("RedrivePolicy: deadLetterTargetArn is an invalid arn".into());
    };
    if Arn::parse(text(&fixed["Endpoint"])).is_some_and(|it| it.is_fifo()) && !queue.is_fifo() {
        let reason = "must use a FIFO queue as DLQ for a FIFO Subscription to a FIFO Topic.";
        return Err(format!("RedrivePolicy: {reason}"));
    }
    Ok(policy)
}

fn members(policy: &Value) -> impl Iterator<Item = (&str, &Value)> {
    policy.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

fn is_nested(policy: &Value) -> bool {
    members(policy).any(|(key, value)| {
        value.is_object() || (key == "$or" && items(value).iter().any(is_nested))
    })
}

/// Only the leaves count, and of an `$or` only its largest branch.
fn keys(policy: &Value) -> usize {
    let counts = members(policy).map(|member| match member {
        ("$or", Value::Array(branches)) => branches.iter().map(keys).max().unwrap_or_default(),
        (_, Value::Array(_)) => 1,
        (_, inner) => keys(inner),
    });
    counts.sum()
}

/// SNS multiplies the lengths of the lists, each by the depth at which it lies.
fn combinations(policy: &Value, depth: usize) -> usize {
    let counts = members(policy).map(|member| match member {
        ("$or", Value::Array(branches)) => branches.iter().map(|it| combinations(it, depth)).sum(),
        (_, Value::Array(values)) => values.len() * depth,
        (_, inner) => combinations(inner, depth + 1),
    });
    counts.fold(1, usize::saturating_mul)
}
