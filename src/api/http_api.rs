//! The `HTTPAPI` kind: an HTTP API of API Gateway, with its `$default` stage. Its routes are
//! declared by the functions that serve them.

use std::collections::BTreeMap;

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::code::LocalRef;
use super::policy::{AdoptionPolicy, DeletionPolicy, ManagementPolicy};
use super::reference::{Outputs, Reference};
use super::rules::{arn, duration, each, free_text, keyed_by, region, rule, tags, text};
use super::status::{Health, Inventory};

/// What the API should be. A setting that is left out has AWS's default.
#[derive(Clone, Debug, Default, CustomResource, Deserialize, Serialize, JsonSchema)]
#[kube(
    group = "lambda-operator.dev",
    version = "v1alpha1",
    kind = "HTTPAPI",
    root = "HttpApi",
    plural = "httpapis",
    namespaced,
    category = "lambda",
    status = "HttpApiStatus",
    doc = "An HTTP API of API Gateway, to which the functions of its namespace add routes.",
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
    printcolumn(name = "URL", type_ = "string", json_path = ".status.url"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(name = "Region", type_ = "string", json_path = ".status.region", priority = "1"),
    printcolumn(
        name = "Message",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Ready")].message"#,
        priority = "1"
    )
)]
#[serde(rename_all = "camelCase", default)]
pub struct HttpApiSpec {
    /// The API's name in AWS. Default: metadata.name. It cannot change once the API exists.
    #[schemars(transform = text(
        128,
        "[A-Za-z0-9_.-]([A-Za-z0-9_. -]*[A-Za-z0-9_.-])?",
        "a name of letters, digits, spaces, '.', '-' and '_'",
    ))]
    pub api_name: Option<String>,
    /// The API's region. Default: the account's, or the operator's. It cannot change once the API
    /// exists.
    #[schemars(transform = region())]
    pub region: Option<String>,
    /// The AWSAccount whose credentials and grants apply. Default: the operator's own credentials.
    pub account_ref: Option<LocalRef>,
    /// Values from other objects in this namespace, as in a LambdaFunction.
    #[schemars(length(max = 64), transform = keyed_by("name"))]
    pub references: Vec<Reference>,
    /// Values for other objects.
    pub outputs: Option<Outputs>,

    /// A description of the API.
    #[schemars(length(max = 1024))]
    pub description: Option<String>,
    /// Cross-origin requests. With it, the API answers preflight requests itself.
    pub cors_configuration: Option<CorsConfiguration>,
    /// Turns status.url off, so that callers come through apiMappings alone.
    pub disable_execute_api_endpoint: bool,
    /// A line of log for each request.
    pub access_log_settings: Option<AccessLogSettings>,
    /// Throttling and metrics, for each route.
    pub default_route_settings: DefaultRouteSettings,
    /// JWT authorizers, which routes name. Those that this object never declared are left alone.
    #[schemars(length(max = 10), transform = keyed_by("name"))]
    pub authorizers: Vec<Authorizer>,
    /// The custom domains at which the API answers.
    #[schemars(length(max = 16))]
    pub api_mappings: Vec<ApiMapping>,
    /// Tags. Those that this object never declared are left alone.
    #[schemars(transform = tags())]
    pub tags: BTreeMap<String, String>,

    /// What to do about an API of this name that has no owner. Never (the default) leaves it,
    /// IfMatching takes it once nothing of it would change, IfUnowned takes and overwrites it.
    pub adoption_policy: Option<AdoptionPolicy>,
    /// Takes the API from the owner that its lambda-operator.dev/owner tag names, written exactly
    /// as in the tag.
    #[schemars(length(min = 1, max = 256))]
    pub adopt_from: Option<String>,
    /// Whether deleting this object deletes the API. Default: the operator's
    /// --default-deletion-policy.
    pub deletion_policy: Option<DeletionPolicy>,
    /// Manage (the default), or Observe to report differences and write nothing.
    pub management_policy: Option<ManagementPolicy>,
    /// Fields that are set at creation and then left to someone else, such as defaultRouteSettings
    /// or tags[team].
    #[schemars(length(max = 64), transform = each(text(
        300,
        "description|corsConfiguration|disableExecuteApiEndpoint|accessLogSettings\
         |defaultRouteSettings|(authorizers|apiMappings|tags)(\\[[^]]+\\])?",
        "a setting of the API, such as defaultRouteSettings, or an entry such as tags[team]",
    )))]
    pub ignore_changes: Vec<String>,
    /// Makes no AWS call for this object while true. Deleting the API waits, too.
    pub suspend: bool,
    /// The time between full checks. Default: the operator's --resync-interval.
    #[schemars(transform = duration())]
    pub interval: Option<String>,
    /// How long the object may be unready before it is Stalled with ProgressDeadlineExceeded.
    /// Default: the operator's --default-progress-deadline.
    #[schemars(transform = duration())]
    pub progress_deadline: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[schemars(transform = rule(
    "!has(self.allowCredentials) || !self.allowCredentials || !has(self.allowOrigins) \
     || !('*' in self.allowOrigins)",
    "allowCredentials cannot go with the origin *: name the origins",
))]
pub struct CorsConfiguration {
    /// Allow cookies and other credentials.
    pub allow_credentials: bool,
    /// Headers that requests may have.
    #[schemars(length(max = 100))]
    pub allow_headers: Vec<String>,
    /// Methods that requests may have, or *.
    #[schemars(length(max = 8))]
    pub allow_methods: Vec<String>,
    /// Origins that may call, or *.
    #[schemars(length(max = 100))]
    pub allow_origins: Vec<String>,
    /// Headers of the response that scripts may read.
    #[schemars(length(max = 100))]
    pub expose_headers: Vec<String>,
    /// The seconds for which browsers may keep the answer to a preflight request.
    #[schemars(range(min = -1, max = 86400))]
    pub max_age: i32,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AccessLogSettings {
    /// A log group that exists.
    #[schemars(transform = arn(
        "logs:[a-z0-9-]+:[0-9]{12}:log-group:[A-Za-z0-9._/#-]+(:[*])?",
        "a log group",
        "logs:eu-west-1:111122223333:log-group:/aws/vendedlogs/shop",
    ))]
    pub destination_arn: String,
    /// The line, made of $context variables. Default: JSON with the time, caller, route, status and
    /// latency.
    #[schemars(length(max = 1024), transform = rule(
        "self.contains('$context.requestId') && !self.contains('\\n')",
        "must be one line that has $context.requestId",
    ))]
    pub format: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct DefaultRouteSettings {
    /// Sends CloudWatch the metrics of each route.
    pub detailed_metrics_enabled: bool,
    /// The most requests at once. 0 refuses all. Default: 5000.
    #[schemars(range(min = 0))]
    pub throttling_burst_limit: Option<i32>,
    /// The most requests a second. 0 refuses all. Default: 10000.
    #[schemars(range(min = 0))]
    pub throttling_rate_limit: Option<f64>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Authorizer {
    /// The authorizer's name, in AWS and in routes.
    #[schemars(transform = text(128, "[A-Za-z0-9_-]+", "a name of letters, digits, '-' and '_'"))]
    pub name: String,
    #[serde(flatten)]
    pub settings: AuthorizerSettings,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AuthorizerSettings {
    /// Where a request has its token, as a list of one. Default: $request.header.Authorization.
    #[serde(default)]
    #[schemars(length(max = 1))]
    pub identity_source: Vec<String>,
    /// Which tokens are good.
    pub jwt_configuration: JwtConfiguration,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub struct JwtConfiguration {
    /// The URL of the OpenID Connect provider, which API Gateway fetches its keys from.
    #[schemars(transform = free_text(2048, "https://[!-~]+", "a URL that starts with https://"))]
    pub issuer: String,
    /// The token's aud or client_id must be one of these.
    #[schemars(length(min = 1, max = 50))]
    pub audience: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ApiMapping {
    /// A regional custom domain that API Gateway has in this account.
    #[schemars(transform = free_text(
        255,
        "([*][.])?[a-z0-9.-]+",
        "a host's name in lower case, such as api.shop.example",
    ))]
    pub domain_name: String,
    /// The path under which the API answers, such as v1. Default: the root.
    #[serde(default)]
    #[schemars(transform = free_text(
        300,
        "([A-Za-z0-9$_.+!*()-]+(/[A-Za-z0-9$_.+!*()-]+)*)?",
        "a path with no '/' at either end, such as v1 or shop/v1",
    ))]
    pub api_mapping_key: String,
}

/// What AWS last confirmed.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct HttpApiStatus {
    #[serde(flatten)]
    pub health: Health,
    /// The API's id.
    pub api_id: Option<String>,
    /// The address at which it answers.
    pub url: Option<String>,
    /// The API's region.
    pub region: Option<String>,
    /// The id of each declared authorizer that exists, by its name.
    pub authorizer_ids: BTreeMap<String, String>,
    /// The fields that still differ from AWS, spelled as in ignoreChanges.
    pub pending_changes: Vec<String>,
    /// What is worth knowing though it does not make the API unready.
    pub warnings: Vec<String>,
    /// What the operator manages or has set out to change. It records intent, and is never evidence
    /// of success.
    pub inventory: Inventory,
}
