//! `spec.env` and `spec.envFrom`, in the shape that a Pod has them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RESERVED_VARIABLES;
use super::rules::{cel_list, object_name, one_of, rule, text};

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule(
    "!(has(self.value) && has(self.valueFrom))",
    "write value or valueFrom, not both",
))]
pub struct EnvVar {
    /// The variable's name.
    #[schemars(
        transform = text(
            256,
            "[a-zA-Z][a-zA-Z0-9_]+",
            "a letter followed by at least one more letter, digit or '_', such as LOG_LEVEL",
        ),
        transform = rule(
            format!("!(self in {})", cel_list(&RESERVED_VARIABLES)),
            "Lambda reserves this name and sets the variable itself: remove it or choose another \
             name",
        ),
    )]
    pub name: String,
    /// The value. Default: the empty string.
    pub value: Option<String>,
    /// Where to read the value.
    pub value_from: Option<ValueFrom>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = one_of(&["secretKeyRef", "configMapKeyRef"]))]
pub struct ValueFrom {
    /// A key of a Secret in this namespace.
    pub secret_key_ref: Option<KeyRef>,
    /// A key of a ConfigMap in this namespace.
    pub config_map_key_ref: Option<KeyRef>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct KeyRef {
    /// The object's name.
    #[schemars(transform = object_name())]
    pub name: String,
    /// The key that holds the value.
    #[schemars(length(min = 1, max = 253))]
    pub key: String,
    /// Leave the variable out, and do not wait, when the object or the key is missing.
    #[serde(default)]
    pub optional: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = one_of(&["secretRef", "configMapRef"]))]
pub struct EnvFrom {
    /// A Secret in this namespace.
    pub secret_ref: Option<SourceRef>,
    /// A ConfigMap in this namespace.
    pub config_map_ref: Option<SourceRef>,
    /// Text to put before each key.
    #[schemars(transform = text(
        128,
        "([a-zA-Z][a-zA-Z0-9_]*)?",
        "the start of a variable's name: a letter, then letters, digits or '_'",
    ))]
    pub prefix: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct SourceRef {
    /// The object's name.
    #[schemars(transform = object_name())]
    pub name: String,
    /// Do not wait when the object is missing.
    #[serde(default)]
    pub optional: bool,
}
