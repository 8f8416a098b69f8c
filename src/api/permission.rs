//! A statement of a function's resource policy, in the terms of Lambda's AddPermission.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rules::{any_arn, choices, free_text, rule, text};

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Permission {
    /// Default: one that is made from the other fields.
    #[schemars(
        transform = text(100, "[A-Za-z0-9_.-]+", "made of letters, digits, '-', '_' and '.'"),
        transform = rule(
            "!self.startsWith('lambda-operator-')",
            "ids that start with lambda-operator- are reserved: choose another, or leave it out",
        ),
    )]
    pub statement_id: Option<String>,
    /// Default: lambda:InvokeFunction.
    #[schemars(transform = text(
        64,
        "(lambda:)?[*]|lambda:[a-zA-Z]+",
        "an action of Lambda's, such as lambda:InvokeFunction",
    ))]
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
    #[schemars(transform = free_text(
        80,
        "o-[a-z0-9]{10,32}",
        "an organization id, such as o-a1b2c3d4e5",
    ))]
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
