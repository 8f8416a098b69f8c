//! What hangs from a function or an alias, named and shaped as in Lambda's API.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::mapping::EventSource;
use super::policy::DeletionPolicy;
use super::rules::{any_arn, choices, each, free_text, keyed_by, kms_key_arn, rule, text};

/// The same four things hang from the unqualified function and from each alias.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Triggers {
    /// An HTTPS endpoint.
    pub url: Option<Url>,
    /// Who may invoke. Statements that this object never declared are left alone.
    #[schemars(length(max = 64))]
    pub permissions: Vec<Permission>,
    /// Queues and streams that Lambda polls.
    #[schemars(length(max = 32), transform = keyed_by("name"))]
    pub event_sources: Vec<EventSource>,
    /// Retries and destinations of asynchronous invocations.
    pub event_invoke_config: Option<EventInvokeConfig>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Url {
    /// NONE makes it public, with the two statements that this needs.
    #[schemars(transform = choices(&["AWS_IAM", "NONE"]))]
    pub auth_type: String,
    /// Default: BUFFERED.
    #[schemars(transform = choices(&["BUFFERED", "RESPONSE_STREAM"]))]
    pub invoke_mode: Option<String>,
    /// Cross-origin requests.
    #[serde(default)]
    pub cors: Cors,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Cors {
    /// Allow cookies and other credentials.
    pub allow_credentials: bool,
    /// Headers that requests may have.
    #[schemars(length(max = 100))]
    pub allow_headers: Vec<String>,
    /// Methods that requests may have, or *.
    #[schemars(
        length(max = 6),
        transform = each(text(16, "[*]|[A-Za-z]{1,6}", "a method such as GET, or *; Lambda answers OPTIONS itself")),
    )]
    pub allow_methods: Vec<String>,
    /// Origins that may call, or *.
    #[schemars(length(max = 100))]
    pub allow_origins: Vec<String>,
    /// Headers of the response that scripts may read.
    #[schemars(length(max = 100))]
    pub expose_headers: Vec<String>,
    /// The seconds for which browsers may keep the answer to a preflight request.
    #[schemars(range(min = 0, max = 86400))]
    pub max_age: i32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Permission {
    /// Default: one that is made from the other fields.
    #[schemars(
        transform = text(100, "[A-Za-z0-9_.-]+", "made of letters, digits, '-', '_' and '.'"),
        transform = rule("!self.startsWith('lambda-operator-')", "ids that start with lambda-operator- are reserved: choose another, or leave it out"),
    )]
    pub statement_id: Option<String>,
    /// Default: lambda:InvokeFunction.
    #[schemars(transform = text(64, "(lambda:)?[*]|lambda:[a-zA-Z]+", "an action of Lambda's, such as lambda:InvokeFunction"))]
    pub action: Option<String>,
    /// A service such as events.amazonaws.com, an account id in quotes, an IAM ARN, or *.
    #[schemars(length(min = 1, max = 2048))]
    pub principal: String,
    /// The resource that the service must be acting for.
    #[schemars(transform = any_arn())]
    pub source_arn: Option<String>,
    /// The account that the service must be acting for.
    #[schemars(transform = free_text(80, "[0-9]{12}", "an account id of 12 digits, in quotes"))]
    pub source_account: Option<String>,
    /// The organization that the caller must belong to.
    #[schemars(transform = free_text(80, "o-[a-z0-9]{10,32}", "an organization id, such as o-a1b2c3d4e5"))]
    pub principal_org_id: Option<String>,
    /// The token that Alexa Smart Home must supply.
    #[schemars(length(min = 1, max = 256))]
    pub event_source_token: Option<String>,
    /// The authType that the URL must have, for the action lambda:InvokeFunctionUrl.
    #[schemars(transform = choices(&["AWS_IAM", "NONE"]))]
    pub function_url_auth_type: Option<String>,
    /// Allow lambda:InvokeFunction only through the URL.
    #[serde(default)]
    pub invoked_via_function_url: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[schemars(transform = rule(
    "has(self.maximumRetryAttempts) || has(self.maximumEventAgeInSeconds) || (has(self.destinationConfig) && (has(self.destinationConfig.onSuccess) || has(self.destinationConfig.onFailure)))",
    "write at least one setting, or leave eventInvokeConfig out",
))]
pub struct EventInvokeConfig {
    /// Default: 2.
    #[schemars(range(min = 0, max = 2))]
    pub maximum_retry_attempts: Option<i32>,
    /// Default: 21600.
    #[schemars(range(min = 60, max = 21600))]
    pub maximum_event_age_in_seconds: Option<i32>,
    /// Where records of invocations go.
    pub destination_config: Destinations,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Destinations {
    /// For invocations that succeeded.
    pub on_success: Option<Destination>,
    /// For invocations that failed for the last time.
    pub on_failure: Option<Destination>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub struct Destination {
    /// An ARN; for a Kafka source also kafka:// and a topic.
    #[schemars(transform = free_text(350, "(arn:|kafka://).+", "an ARN, or for a Kafka source kafka:// and a topic"))]
    pub destination: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ManagedLogGroup {
    /// Default: logs are kept for ever.
    #[schemars(extend("enum" = [1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653]))]
    pub retention_in_days: Option<i32>,
    /// The KMS key that encrypts new logs.
    #[schemars(transform = kms_key_arn())]
    pub kms_key_id: Option<String>,
    /// Whether the group and its logs are deleted with the function, or once the spec no longer
    /// names it. Default: Retain.
    pub deletion_policy: Option<DeletionPolicy>,
}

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
