//! `httpRoutes`: routes of an HTTP API of API Gateway, each with an integration of its own.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rules::{choices, entry_name, free_text, object_name, one_of, rule};

pub const ROUTE_KEY: &str = "[$]default|(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|ANY) /[!-~]*";
pub const ROUTE_KEY_IN_WORDS: &str = "a method in capitals, a space and a path in ASCII, such as \
                                      GET /orders/{id} or ANY /{proxy+}; or $default";

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(
    transform = rule(
        "has(self.authorizationType)",
        "write authorizationType: JWT, AWS_IAM or CUSTOM, or NONE for a route that is open to all",
    ),
    transform = rule(
        "!has(self.authorizationType) || (has(self.authorizer) || has(self.authorizerId)) \
         == (self.authorizationType in ['JWT', 'CUSTOM'])",
        "write authorizer or authorizerId with authorizationType: JWT or CUSTOM, and only with \
         those",
    ),
    transform = rule(
        "!has(self.authorizer) || !has(self.authorizationType) \
         || self.authorizationType in ['NONE', 'AWS_IAM'] \
         || (has(self.api.name) && !has(self.authorizerId) && self.authorizationType == 'JWT')",
        "authorizer names a JWT authorizer of the HTTPAPI in api.name: for any other, write \
         authorizerId in its place",
    ),
    transform = rule(
        "!has(self.authorizationScopes) || !has(self.authorizationType) \
         || self.authorizationType == 'JWT'",
        "only a JWT has scopes: remove authorizationScopes",
    ),
)]
pub struct Route {
    /// Names this entry in status and ignoreChanges; AWS does not see it.
    #[schemars(transform = entry_name())]
    pub name: String,
    /// The API, in the function's account and region.
    pub api: ApiRef,
    /// The name of one of the HTTPAPI's authorizers.
    #[schemars(length(min = 1, max = 128))]
    pub authorizer: Option<String>,
    #[serde(flatten)]
    pub settings: RouteSettings,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[schemars(transform = one_of(&["name", "id"]))]
pub struct ApiRef {
    /// An HTTPAPI in this namespace.
    #[schemars(transform = object_name())]
    pub name: Option<String>,
    /// The id of an HTTP API that someone else manages.
    #[schemars(transform = free_text(80, "[a-z0-9]+", "an API's id, such as a1b2c3d4e5"))]
    pub id: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RouteSettings {
    /// A method and a path, such as GET /orders/{id} or ANY /{proxy+}, or $default.
    #[schemars(transform = free_text(256, ROUTE_KEY, ROUTE_KEY_IN_WORDS))]
    pub route_key: String,
    /// Who may call. It is required, and NONE makes the route public.
    #[serde(default)]
    #[schemars(transform = choices(&["AWS_IAM", "CUSTOM", "JWT", "NONE"]))]
    pub authorization_type: String,
    /// The id of an authorizer that the API has.
    #[schemars(length(min = 1, max = 80))]
    pub authorizer_id: Option<String>,
    /// The token must have one of these scopes.
    #[serde(default)]
    #[schemars(length(max = 32))]
    pub authorization_scopes: Vec<String>,
    /// The shape of the event, in quotes. "1.0" is that of a REST API. Default: "2.0".
    #[schemars(transform = choices(&["1.0", "2.0"]))]
    pub payload_format_version: Option<String>,
    /// How long the API waits for the function. Default: 30000.
    #[schemars(range(min = 50, max = 30000))]
    pub timeout_in_millis: Option<i32>,
}
