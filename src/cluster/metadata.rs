//! The little that a watch reads of an object.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use kube::Resource;
use kube::api::{ApiResource, ObjectMeta};
use kube::core::DynamicResourceScope;
use serde::Deserialize;

use super::key::ObjectKey;
use crate::api::REQUESTED_AT;
use crate::api::rollout::{ABORT, PROMOTE, RETRY, ROLLBACK};
use crate::model::fingerprint::Fingerprint;

/// The annotations by which a user asks for something. A new value of one counts as an edit.
const REQUESTS: [&str; 5] = [REQUESTED_AT, PROMOTE, ABORT, RETRY, ROLLBACK];

/// An object's name, and a fingerprint of what its user has asked for.
///
/// This is kube's `PartialObjectMeta`, cut down further. It has no spec, so no object can break a
/// watch by being unparsable. It has no annotations, because the last-applied annotation holds a
/// copy of the whole object, even of a Secret. It has no `managedFields`, which are most of an
/// object's metadata.
#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Wire")]
pub struct Metadata {
    /// Only the name, the namespace and the `resourceVersion` are set.
    metadata: ObjectMeta,
    /// Changes with an edit, a deletion or a request, and not with the operator's own writes.
    pub edit: Fingerprint,
}

impl From<&ObjectKey> for Metadata {
    fn from(key: &ObjectKey) -> Self {
        let metadata = ObjectMeta {
            name: Some(key.name.clone()),
            namespace: key.kind.is_namespaced().then(|| key.namespace.clone()),
            ..ObjectMeta::default()
        };
        Self { metadata, edit: Fingerprint::of(&()) }
    }
}

#[derive(Deserialize)]
struct Wire {
    metadata: WireMetadata,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct WireMetadata {
    name: String,
    namespace: Option<String>,
    resource_version: Option<String>,
    uid: Option<String>,
    generation: Option<i64>,
    deletion_timestamp: Option<String>,
    annotations: Option<BTreeMap<String, String>>,
}

impl From<Wire> for Metadata {
    fn from(Wire { metadata: wire }: Wire) -> Self {
        let annotations = wire.annotations.unwrap_or_default();
        let requests = REQUESTS.map(|name| annotations.get(name));
        let is_deleted = wire.deletion_timestamp.is_some();
        Self {
            edit: Fingerprint::of(&(wire.uid, wire.generation, is_deleted, requests)),
            metadata: ObjectMeta {
                name: Some(wire.name),
                namespace: wire.namespace,
                resource_version: wire.resource_version,
                ..ObjectMeta::default()
            },
        }
    }
}

impl Resource for Metadata {
    /// Shared, because a `Controller` keeps several copies of it for each object.
    type DynamicType = Arc<ApiResource>;
    type Scope = DynamicResourceScope;

    fn kind(resource: &Self::DynamicType) -> Cow<'_, str> {
        Cow::from(&resource.kind)
    }

    fn group(resource: &Self::DynamicType) -> Cow<'_, str> {
        Cow::from(&resource.group)
    }

    fn version(resource: &Self::DynamicType) -> Cow<'_, str> {
        Cow::from(&resource.version)
    }

    fn plural(resource: &Self::DynamicType) -> Cow<'_, str> {
        Cow::from(&resource.plural)
    }

    /// Has the API server send metadata only.
    fn metadata_api() -> bool {
        true
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(field: &str, value: Value) -> Metadata {
        let mut object = json!({"metadata": {"name": "fn", "uid": "1", "generation": 1}});
        object["metadata"][field] = value;
        serde_json::from_value(object).unwrap()
    }

    #[test]
    fn nothing_of_the_last_applied_annotation_is_kept() {
        let annotations = json!({"kubectl.kubernetes.io/last-applied-configuration": "hunter2"});
        assert!(!format!("{:?}", read("annotations", annotations)).contains("hunter2"));
    }

    #[test]
    fn only_what_a_user_asks_for_counts_as_an_edit() {
        let before = read("resourceVersion", json!("1")).edit;
        for (field, value, is_edit) in [
            ("resourceVersion", json!("2"), false),
            ("finalizers", json!(["any"]), false),
            ("annotations", json!({"other": "1"}), false),
            ("annotations", json!({PROMOTE: "1"}), true),
            ("annotations", json!({REQUESTED_AT: "1"}), true),
            ("generation", json!(2), true),
            ("uid", json!("2"), true),
            ("deletionTimestamp", json!("2026-01-31T12:00:00Z"), true),
        ] {
            assert_eq!(read(field, value.clone()).edit != before, is_edit, "{field}: {value}");
        }
    }
}
