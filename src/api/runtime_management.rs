//! When a function gets a new version of its runtime.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rules::{any_arn, choices, rule};

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule(
    "(self.updateRuntimeOn == 'Manual') == has(self.runtimeVersionArn)",
    "write runtimeVersionArn with updateRuntimeOn: Manual, and only with it",
))]
pub struct RuntimeManagement {
    /// When the function gets a new runtime version.
    #[schemars(transform = choices(&["Auto", "FunctionUpdate", "Manual"]))]
    pub update_runtime_on: String,
    /// The runtime version to stay on.
    #[schemars(transform = any_arn())]
    pub runtime_version_arn: Option<String>,
}
