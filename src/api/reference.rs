//! `spec.references`, which reads values from other objects, and `spec.outputs`, which writes
//! values to a ConfigMap for other objects to read.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::rules::{object_name, rule, text};

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reference {
    /// What follows `refs.` in `$(refs.NAME)`.
    #[schemars(transform = text(
        63,
        "[A-Za-z_][A-Za-z0-9_-]*",
        "a name of letters, digits, '-' and '_', such as QUEUE",
    ))]
    pub name: String,
    /// The field that holds the value.
    pub object_ref: FieldRef,
    /// A text or a list to use while the kind, the object or the field is absent. Without one, it
    /// is waited for.
    #[serde(default)]
    #[schemars(schema_with = "any_json")]
    pub default: Option<Value>,
}

fn any_json(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"x-kubernetes-preserve-unknown-fields": true})
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule(
    "self.kind != 'Secret' || self.apiVersion != 'v1'",
    "a reference cannot read a Secret, as its value may show in status: use env with secretKeyRef",
))]
pub struct FieldRef {
    /// The object's API version.
    #[schemars(transform = text(
        320,
        "([a-z0-9.-]+/)?[a-z0-9]+",
        "an API version, such as v1 or sqs.services.k8s.aws/v1alpha1",
    ))]
    pub api_version: String,
    /// The object's kind. One that is cluster-scoped must be in the operator's
    /// --cluster-references.
    #[schemars(transform = text(63, "[A-Z][A-Za-z0-9]*", "a kind, such as Queue"))]
    pub kind: String,
    /// The object's name, in this namespace unless its kind is cluster-scoped.
    #[schemars(transform = object_name())]
    pub name: String,
    /// The way to the field, such as status.ackResourceMetadata.arn, status.subnets[0] or
    /// data[queue.arn].
    #[schemars(transform = text(
        512,
        r"[^\].\[]+([.][^\].\[]+|\[[^]]+\])*",
        "a path such as status.atProvider.arn, status.subnets[0] or data[queue.arn]",
    ))]
    pub field_path: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Outputs {
    /// A ConfigMap to create and keep, with a function's ARN, version and URLs, or an API's id
    /// and URL.
    #[schemars(transform = object_name())]
    pub config_map_name: String,
}
