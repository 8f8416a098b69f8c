//! Parsing a spec, which arrives as JSON from a cluster or from a file.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::api::function::FunctionSpec;
use crate::api::http_api::HttpApiSpec;
use crate::api::status::Location;
use crate::model::problem::{Problem, Reason};
use crate::resolve::{self, Cluster, Expanded};

pub fn parse<Spec: DeserializeOwned>(spec: &Value) -> Result<Spec, Problem> {
    serde_path_to_error::deserialize(spec).map_err(|error| {
        let path = error.path().to_string();
        // The parser quotes what it finds, and anything under env may be a secret.
        let cause =
            if path.starts_with("env") { "wrong type".into() } else { error.inner().to_string() };
        Reason::InvalidSpec.because(format!(
            "this release cannot read spec.{path} ({cause}): correct it, or run the operator that \
             matches the installed CRDs"
        ))
    })
}

/// Parses a function's spec and expands its `$(…)`.
pub async fn expand(
    cluster: &impl Cluster,
    spec: &Value,
    location: &Location,
) -> Result<Expanded, Problem> {
    let references = parse::<FunctionSpec>(spec)?.references;
    let (spec, gaps) = resolve::expanded(cluster, spec, &references, location).await;
    let spec = parse(&spec)?;
    resolve::check_attachments(&spec)?;
    Ok(Expanded { spec, gaps })
}

pub async fn expand_api(
    cluster: &impl Cluster,
    spec: &Value,
    location: &Location,
) -> Result<Expanded<HttpApiSpec>, Problem> {
    let references = parse::<HttpApiSpec>(spec)?.references;
    let (spec, gaps) = resolve::expanded(cluster, spec, &references, location).await;
    Ok(Expanded { spec: parse(&spec)?, gaps })
}
