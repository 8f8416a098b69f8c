//! The `AWSAccount` kind.
//!
//! A *grant* is one entry of its allow list. It names some namespaces, and the function names,
//! layer names, execution roles and log groups that objects in those namespaces may use.

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rules::{Rule, each, region, role_arn, rule, text};
use super::status::Health;

/// A FIFO queue would hold all notices back behind one that cannot be deleted.
pub const QUEUE_ARN: &str = "arn:aws[a-z-]*:sqs:[a-z0-9-]{1,32}:[0-9]{12}:[A-Za-z0-9_-]{1,80}";
pub const QUEUE_ARN_IN_WORDS: &str = "the ARN of a standard SQS queue (not FIFO), such as \
                                      arn:aws:sqs:eu-west-1:111122223333:lambda-operator-events";

pub const BOUNDARY_ARN: &str = "arn:aws[a-z-]*:iam::(aws|[0-9]{12}):policy/[A-Za-z0-9_+=,.@/-]+";
pub const BOUNDARY_ARN_IN_WORDS: &str = "the ARN of a managed policy, such as \
                                         arn:aws:iam::111122223333:policy/lambda-operator-boundary";

/// How to reach an AWS account, and who may do what in it.
#[derive(Clone, Debug, Default, CustomResource, Deserialize, Serialize, JsonSchema)]
#[kube(
    group = "lambda-operator.dev",
    version = "v1alpha1",
    kind = "AWSAccount",
    root = "Account",
    status = "AccountStatus",
    doc = "An AWS account that namespaces are granted the use of.",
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
    printcolumn(name = "Account", type_ = "string", json_path = ".status.accountId"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(
        name = "Message",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Ready")].message"#,
        priority = "1"
    )
)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule(
    "!has(self.externalId) || has(self.roleArn)",
    "externalId is for assuming a role: add roleArn, or remove it",
))]
pub struct AccountSpec {
    /// The role that the operator assumes. Default: its own credentials.
    #[schemars(transform = role_arn())]
    pub role_arn: Option<String>,
    /// The external id that the role's trust policy asks for.
    #[schemars(transform = text(
        1224,
        "[A-Za-z0-9_+=,.@:/-]{2,}",
        "at least two letters, digits or _ + = , . @ : / -",
    ))]
    pub external_id: Option<String>,
    /// The region of objects that name none. Default: the operator's.
    #[schemars(transform = region())]
    pub region: Option<String>,
    /// An SQS queue with EventBridge's notices of changes in this account, so that they are seen
    /// within seconds. It is read with the account's role.
    #[schemars(transform = text(160, QUEUE_ARN, QUEUE_ARN_IN_WORDS))]
    pub events_queue_arn: Option<String>,
    /// Who may do what. One grant must allow all that an object asks for; with no grants, nothing
    /// is allowed.
    #[serde(default)]
    #[schemars(length(max = 128))]
    pub grants: Vec<Grant>,
}

/// Each list holds patterns in which `*` stands for any text. An empty list allows nothing.
#[derive(Clone, Debug, Default, Hash, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Grant {
    /// The namespaces that this grant is for.
    #[schemars(length(max = 64), transform = each(name_pattern("a-z0-9-", "team-*")))]
    pub namespaces: Vec<String>,
    /// The roles that their functions may run as, by ARN.
    #[schemars(length(max = 32), transform = each(text(
        700,
        "[*]|arn:[!-~]+",
        "a role's whole ARN, in which * stands for any text, such as \
         arn:aws:iam::111122223333:role/shop-*",
    )))]
    pub execution_roles: Vec<String>,
    /// The names that their functions may have in AWS.
    #[schemars(length(max = 64), transform = each(name_pattern("A-Za-z0-9_-", "shop-*")))]
    pub function_names: Vec<String>,
    /// The names that their layers may have in AWS.
    #[schemars(length(max = 64), transform = each(name_pattern("A-Za-z0-9_-", "shop-*")))]
    pub layer_names: Vec<String>,
    /// The log groups that their functions may manage, or log to through a managed role, besides
    /// /aws/lambda/ and their own name; and those that their HTTPAPIs may log to.
    #[schemars(length(max = 32), transform = each(name_pattern("A-Za-z0-9._/#-", "/shop/*")))]
    pub log_group_names: Vec<String>,
    /// Lets their functions have a managedRole, and says what that may have.
    pub managed_roles: Option<ManagedRolesGrant>,
    /// Lets their functions have schedules, and says what else may trigger them. {} allows
    /// schedules alone.
    pub triggers: Option<TriggersGrant>,
    /// Lets them have HTTPAPIs and routes.
    pub http_apis: Option<HttpApisGrant>,
}

#[derive(Clone, Debug, Default, Hash, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct TriggersGrant {
    /// The buckets whose notifications they may get, by name.
    #[schemars(length(max = 32), transform = each(name_pattern("A-Za-z0-9._-", "shop-*")))]
    pub buckets: Vec<String>,
    /// The topics that they may subscribe to, by ARN.
    #[schemars(length(max = 32), transform = each(arn_pattern("sns:*:111122223333:shop-*")))]
    pub topics: Vec<String>,
    /// The buses whose events they may take.
    #[schemars(length(max = 16))]
    pub event_buses: Vec<EventBusGrant>,
}

#[derive(Clone, Debug, Default, Hash, Deserialize, Serialize, JsonSchema)]
pub struct EventBusGrant {
    /// The bus's name, such as default.
    #[schemars(transform = name_pattern("A-Za-z0-9/._-", "shop-*"))]
    pub name: String,
    /// The sources that a pattern may ask for. Unless one of them is a lone *, a pattern must
    /// list its sources.
    #[schemars(length(max = 32))]
    pub sources: Vec<String>,
}

#[derive(Clone, Debug, Default, Hash, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct HttpApisGrant {
    /// The names that their HTTPAPIs may have in AWS. Their functions may add any route to those.
    #[schemars(length(max = 32), transform = each(name_pattern(" A-Za-z0-9._-", "shop-*")))]
    pub names: Vec<String>,
    /// The ids of other people's APIs that their functions may add routes to.
    #[schemars(length(max = 32), transform = each(name_pattern("a-z0-9", "a1b2c3d4e5")))]
    pub ids: Vec<String>,
    /// The routes that they may add to those, such as "* /shop/*".
    #[schemars(length(max = 64))]
    pub route_keys: Vec<String>,
    /// Where their HTTPAPIs may be mapped, as host/key, such as api.example.com/shop*.
    #[schemars(length(max = 32))]
    pub domains: Vec<String>,
}

#[derive(Clone, Debug, Default, Hash, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ManagedRolesGrant {
    /// The permissions boundary that each of those roles gets.
    #[schemars(transform = text(700, BOUNDARY_ARN, BOUNDARY_ARN_IN_WORDS))]
    pub permissions_boundary: String,
    /// The ARNs that their rights may name, whether derived or written. A wildcard in a right must
    /// be covered whole.
    #[serde(default)]
    #[schemars(length(max = 64), transform = each(arn_pattern("sqs:*:111122223333:shop-*")))]
    pub resources: Vec<String>,
    /// The actions that their statements may allow.
    #[serde(default)]
    #[schemars(length(max = 64), transform = each(text(
        128,
        "[*]|[A-Za-z0-9-]+:[A-Za-z0-9*?]+",
        "a service and an action, in which * stands for any text, such as ses:Send*",
    )))]
    pub actions: Vec<String>,
    /// The managed policies that they may attach.
    #[serde(default)]
    #[schemars(length(max = 32), transform = each(arn_pattern("iam::111122223333:policy/shop-*")))]
    pub managed_policy_arns: Vec<String>,
}

fn arn_pattern(example: &str) -> Rule {
    let expected = format!("an ARN in which * stands for any text, such as arn:aws:{example}");
    text(400, "[*]|arn:[ -~]+", &expected)
}

/// Requires a pattern that is made of `*` and the characters of `alphabet`.
fn name_pattern(alphabet: &str, example: &str) -> Rule {
    let expected = format!("a name in which * stands for any text, such as {example}");
    text(140, &format!("[*{alphabet}]+"), &expected)
}

/// What AWS last confirmed.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct AccountStatus {
    #[serde(flatten)]
    pub health: Health,
    /// The account that the credentials lead to.
    pub account_id: Option<String>,
}
