//! The log group that the operator manages for a function.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::policy::DeletionPolicy;
use super::rules::kms_key_arn;

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ManagedLogGroup {
    /// Default: logs are kept for ever.
    #[schemars(extend("enum" = [
        1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557,
        2922, 3288, 3653,
    ]))]
    pub retention_in_days: Option<i32>,
    /// The KMS key that encrypts new logs.
    #[schemars(transform = kms_key_arn())]
    pub kms_key_id: Option<String>,
    /// Whether the group and its logs are deleted with the function, or once the spec no longer
    /// names it. Default: Retain.
    pub deletion_policy: Option<DeletionPolicy>,
}
