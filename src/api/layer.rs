//! The `LambdaLayer` kind.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::code::{Architecture, Code, LocalRef};
use super::policy::DeletionPolicy;
use super::rules::{duration, region, rule, text};
use super::status::{CodeStatus, Health, Inventory};

/// What the layer's current version should be.
#[derive(Clone, Debug, Default, CustomResource, Deserialize, Serialize, JsonSchema)]
#[kube(
    group = "lambda-operator.dev",
    version = "v1alpha1",
    kind = "LambdaLayer",
    namespaced,
    category = "lambda",
    status = "LayerStatus",
    doc = "An AWS Lambda layer, which gets a new version whenever its content changes.",
    printcolumn(
        name = "Ready",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Ready")].status"#
    ),
    printcolumn(
        name = "Reason",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Ready")].reason"#
    ),
    printcolumn(name = "Code", type_ = "string", json_path = ".status.shortDigest"),
    printcolumn(name = "Version", type_ = "string", json_path = ".status.version"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(name = "Region", type_ = "string", json_path = ".status.region", priority = "1"),
    printcolumn(
        name = "Message",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Ready")].message"#,
        priority = "1"
    )
)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule(
    "!has(self.code.image) && !has(self.code.sourceKmsKeyArn)",
    "a layer is a zip with no key of its own: remove code.image and code.sourceKmsKeyArn",
))]
pub struct LayerSpec {
    /// The layer's name in AWS. Default: metadata.name. It cannot change once a version exists.
    #[schemars(transform = text(
        64,
        "[A-Za-z0-9_-]+",
        "a name of letters, digits, '-' and '_' (not an ARN)",
    ))]
    pub layer_name: Option<String>,
    /// The layer's region. Default: the account's, or the operator's.
    #[schemars(transform = region())]
    pub region: Option<String>,
    /// The AWSAccount whose credentials and grants apply. Default: the operator's own credentials.
    pub account_ref: Option<LocalRef>,
    /// The content, from exactly one source other than image.
    pub code: Code,
    /// A description of each version. The operator's mark is put after it.
    #[schemars(length(max = 200))]
    pub description: Option<String>,
    /// The runtimes that it is meant for.
    #[serde(default)]
    #[schemars(length(max = 15))]
    pub compatible_runtimes: Vec<String>,
    /// The instruction sets that it is meant for.
    #[serde(default)]
    #[schemars(length(max = 2))]
    pub compatible_architectures: Vec<Architecture>,
    /// An SPDX identifier, a URL, or the licence's text.
    #[schemars(length(max = 512))]
    pub license_info: Option<String>,
    /// Other accounts that may use it.
    #[serde(default)]
    #[schemars(length(max = 64))]
    pub permissions: Vec<LayerPermission>,
    /// How many of this object's newest versions to keep, besides the current. Default: all.
    #[schemars(range(min = 1))]
    pub version_history_limit: Option<i32>,
    /// Whether deleting this object deletes its versions. Default: Retain.
    pub deletion_policy: Option<DeletionPolicy>,
    /// Makes no AWS call for this object while true.
    #[serde(default)]
    pub suspend: bool,
    /// The time between full checks. Default: the operator's --resync-interval.
    #[schemars(transform = duration())]
    pub interval: Option<String>,
    /// How long the object may be unready before it is Stalled with ProgressDeadlineExceeded.
    /// Default: the operator's --default-progress-deadline.
    #[schemars(transform = duration())]
    pub progress_deadline: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule(
    "!has(self.organizationId) || self.principal == '*'",
    "organizationId narrows the principal '*': write principal: '*', or remove it",
))]
pub struct LayerPermission {
    /// An account id in quotes, or * for every account.
    #[schemars(transform = text(
        12,
        "[0-9]{12}|[*]",
        "an account id of 12 digits in quotes, or '*'",
    ))]
    pub principal: String,
    /// The organization that the account must belong to.
    #[schemars(transform = text(
        34,
        "o-[a-z0-9]{10,32}",
        "an organization id, such as o-a1b2c3d4e5",
    ))]
    pub organization_id: Option<String>,
}

/// What AWS last confirmed.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct LayerStatus {
    #[serde(flatten)]
    pub health: Health,
    /// The current version's ARN.
    pub layer_version_arn: Option<String>,
    /// The layer's region.
    pub region: Option<String>,
    /// The current version's number.
    pub version: Option<String>,
    #[serde(flatten)]
    pub code: CodeStatus,
    /// What still differs from AWS.
    pub pending_changes: Vec<String>,
    /// What is worth knowing though it does not make the layer unready.
    pub warnings: Vec<String>,
    /// What the operator manages or has set out to change. It records intent, and is never evidence
    /// of success.
    pub inventory: Inventory,
}
