//! `spec.managedRole`: an execution role that the operator makes for one function.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::rules::{any_arn, arn, each, free_text};

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ManagedRole {
    /// What the function's code may read or write.
    #[schemars(length(max = 64))]
    pub access: Vec<ResourceAccess>,
    /// Rights that access cannot express, in IAM's own shape.
    #[schemars(length(max = 32))]
    pub statements: Vec<Statement>,
    /// Managed policies to attach. IAM takes 10 on a role, unless that quota was raised.
    #[schemars(length(max = 20), transform = each(arn(
        "iam::(aws|[0-9]{12}):policy/[!-~]+",
        "a managed policy",
        "iam::aws:policy/CloudWatchLambdaInsightsExecutionRolePolicy",
    )))]
    pub managed_policy_arns: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct ResourceAccess {
    /// The ARN of a table, bucket or prefix, queue, topic, event bus, stream, secret, parameter,
    /// key, function or state machine.
    #[schemars(transform = any_arn())]
    pub resource: String,
    /// read, write, or both. Neither implies the other.
    #[schemars(length(min = 1, max = 2))]
    pub allow: Vec<Verb>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Read,
    Write,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct Statement {
    /// A label for whoever reads the manifest. IAM does not get it.
    #[schemars(length(max = 128))]
    pub sid: Option<String>,
    /// Default: Allow.
    pub effect: Option<Effect>,
    /// Actions, such as ses:SendEmail. They may have the wildcards * and ?.
    #[schemars(length(min = 1, max = 64), transform = each(free_text(
        128,
        "[*]|[A-Za-z0-9-]+:[A-Za-z0-9*?]+",
        "a service and an action, such as ses:SendEmail",
    )))]
    pub action: Vec<String>,
    /// ARNs, or *. They may have wildcards and policy variables.
    #[schemars(length(min = 1, max = 32), transform = each(free_text(
        1024,
        "[*]|arn:.+",
        "an ARN, which starts with arn:, or *",
    )))]
    pub resource: Vec<String>,
    /// Condition operators, each with its keys and their values, as in IAM.
    #[serde(default)]
    #[schemars(schema_with = "condition")]
    pub condition: BTreeMap<String, Value>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
pub enum Effect {
    Allow,
    Deny,
}

/// A key has one value or a list of them, and a schema cannot name both types. The API server
/// would drop a null, as an empty value of a template is, and so widen the statement.
fn condition(_: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "type": "object",
        "maxProperties": 16,
        "additionalProperties": {
            "type": "object",
            "nullable": true,
            "maxProperties": 16,
            "additionalProperties": {
                "nullable": true,
                "x-kubernetes-preserve-unknown-fields": true,
            },
        },
    })
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct RoleNote {
    /// The role's ARN.
    pub arn: String,
    /// When it was last written to.
    pub changed_at: Option<Time>,
    /// That write was its deletion.
    pub removed: Option<bool>,
    /// A hash of what that write has left, from when IAM has accepted it until it shows it.
    pub written: Option<String>,
    /// A hash of what was asked of it, while IAM has last shown it to have all of that.
    pub satisfies: Option<String>,
    /// A hash of the rights that it had then.
    pub rights: Option<String>,
    /// It still had rights then that the spec no longer needs.
    pub has_more: Option<bool>,
    /// The managed policies that this object has attached to it.
    pub policies: Vec<String>,
    /// Until when it keeps the rights with which Lambda deletes network interfaces.
    pub network_until: Option<Time>,
    /// When it may be deleted, now that its function is gone.
    pub delete_after: Option<Time>,
}
