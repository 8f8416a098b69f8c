//! The scaling limits of a version on Managed Instances.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Scaling {
    /// The fewest execution environments to keep.
    #[schemars(range(min = 0, max = 15000))]
    pub min_execution_environments: Option<i32>,
    /// The most execution environments to have.
    #[schemars(range(min = 0, max = 15000))]
    pub max_execution_environments: Option<i32>,
}
