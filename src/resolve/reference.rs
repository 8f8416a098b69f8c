//! The values that `$(…)` stands for.
//!
//! A *reference* is an entry of `spec.references`. It gives a name to one field of another object
//! in the namespace, such as the ARN in the status of a queue.

use serde_json::Value;

use super::cluster::{Cluster, ObjectId};
use super::expand::{Gaps, Values, expand, size_of};
use crate::api::reference::{FieldRef, Reference};
use crate::api::status::Location;
use crate::limits::{EXPANSION_BYTES, KIB, REFERENCE_BYTES};
use crate::model::partition;
use crate::model::problem::{Lookup, Problem, Reason};

/// Returns a spec of any kind with its `$(…)` expanded, and its gaps.
pub async fn expanded<C: Cluster>(
    cluster: &C,
    spec: &Value,
    references: &[Reference],
    at: &Location,
) -> (Value, Gaps) {
    let values = values(cluster, references, &at.account_id, &at.region).await;
    let mut spec = spec.clone();
    let gaps = expand(&mut spec, &values);
    (spec, gaps)
}

/// Returns the value of each `$(aws.…)` and `$(refs.NAME)`.
pub async fn values<C: Cluster>(
    cluster: &C,
    references: &[Reference],
    account_id: &str,
    region: &str,
) -> Values {
    let partition = partition::of(region);
    let of_aws =
        [("aws.accountId", account_id), ("aws.region", region), ("aws.partition", partition)];
    let mut values: Values = of_aws.map(|(name, value)| (name.into(), Ok(value.into()))).into();
    let mut room = EXPANSION_BYTES;
    // Each object is read once, and only one is in memory at a time.
    let mut references: Vec<_> = references.iter().collect();
    references.sort_by_key(|reference| object_of(reference));
    for same_object in references.chunk_by(|a, b| object_of(a) == object_of(b)) {
        let Some([api_version, kind, name]) = same_object.first().copied().map(object_of) else {
            continue;
        };
        let object = cluster.object(ObjectId { api_version, kind, name }).await;
        for reference in same_object {
            values.insert(format!("refs.{}", reference.name), read(&object, reference, &mut room));
        }
    }
    values
}

fn object_of(reference: &Reference) -> [&str; 3] {
    let FieldRef { api_version, kind, name, .. } = &reference.object_ref;
    [api_version, kind, name]
}

/// Reads one reference. Its default applies only if the value is known to be absent, and not if the
/// read is forbidden or fails.
fn read(object: &Lookup<Value>, reference: &Reference, room: &mut usize) -> Result<Value, Problem> {
    let FieldRef { api_version, kind, name, field_path } = &reference.object_ref;
    let object = object.as_ref().map_err(Problem::clone)?;
    let value = object.as_ref().and_then(|object| field(object, field_path));
    let Some(value) = value.or(reference.default.as_ref()) else {
        let what = if object.is_some() {
            format!("{field_path} of {kind} {name}")
        } else {
            format!("{kind} {name} ({api_version})")
        };
        let message = format!(
            "waiting for {what}, which spec.references[{}] names: check the spelling if this lasts",
            reference.name
        );
        return Err(Reason::DependencyMissing.because(message).unpolled());
    };
    let size = size_of(value);
    if size > REFERENCE_BYTES.min(*room) {
        let excess = if size > REFERENCE_BYTES {
            format!("the limit is {} KiB for one reference", REFERENCE_BYTES / KIB)
        } else {
            format!("with it all references have over {} KiB", EXPANSION_BYTES / KIB)
        };
        let message = format!(
            "the value of spec.references[{}] has {size} bytes, and {excess}: point its fieldPath \
             at a shorter value",
            reference.name
        );
        return Err(Reason::InvalidValue.because(message).unpolled());
    }
    *room -= size;
    Ok(value.clone())
}

/// Returns the value at `path`. An empty text or list counts as absent, because controllers write
/// those for what they have not made yet.
pub fn field<'a>(object: &'a Value, mut path: &str) -> Option<&'a Value> {
    let mut value = object;
    while !path.is_empty() {
        let (step, rest) = match path.strip_prefix('[') {
            Some(bracketed) => bracketed.split_once(']')?,
            None => path.split_at(path.find(['.', '[']).unwrap_or(path.len())),
        };
        value = if let Value::Array(items) = value {
            items.get(step.parse::<usize>().ok()?)?
        } else {
            value.get(step.trim_matches(['\'', '"']))?
        };
        path = rest.strip_prefix('.').unwrap_or(rest);
    }
    let is_empty = value.is_null() || *value == "" || value.as_array().is_some_and(Vec::is_empty);
    if is_empty { None } else { Some(value) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_path_goes_through_maps_lists_and_keys_with_dots() {
        let object = json!({"status": {"ids": [{"a.b": "x"}], "arn": "", "none": []}});
        for path in ["status.ids[0][a.b]", "status.ids[0]['a.b']"] {
            assert_eq!(field(&object, path), Some(&json!("x")), "{path}");
        }
        for path in
            ["status.arn", "status.none", "status.ids[1]", "status.ids.a", "spec.x", "status.ids[0"]
        {
            assert_eq!(field(&object, path), None, "{path}");
        }
    }
}
