//! A function URL, named and shaped as in Lambda's API.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rules::{choices, each, text};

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
        transform = each(text(
            16,
            "[*]|[A-Za-z]{1,6}",
            "a method such as GET, or *; Lambda answers OPTIONS itself",
        )),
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
