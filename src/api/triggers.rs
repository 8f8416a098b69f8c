//! *Triggers* are the ways in which a function or an alias is invoked.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::invoke_config::EventInvokeConfig;
use super::mapping::EventSource;
use super::permission::Permission;
use super::rules::keyed_by;
use super::url::Url;

/// The unqualified function and each alias can have the same four attachments.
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
