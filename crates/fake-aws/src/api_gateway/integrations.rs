//! Integrations. The function of one need not exist, and two may be alike.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::{
    Api, Views, check_shapes, conflict, drop_cleared, invalid,
    parts::{Context, Part},
};
use crate::{
    arn::Arn,
    constraint::Rule::{Length, OneOf, Range, Required},
    shapes::Table,
    wire::{Result, merge, pick, text},
};

const MEMBERS: &str = "integrationType integrationUri integrationMethod payloadFormatVersion \
    timeoutInMillis description credentialsArn connectionType connectionId requestParameters \
    responseParameters";

static SHAPES: Table = LazyLock::new(|| {
    vec![
        ("integrationType", vec![Required, OneOf(&["AWS_PROXY", "HTTP_PROXY"])]),
        ("integrationUri", vec![Required, Length(1, 2048)]),
        ("payloadFormatVersion", vec![Required, OneOf(&["1.0", "2.0"])]),
        ("timeoutInMillis", vec![Range(50, 30_000)]),
        ("description", vec![Length(0, 1024)]),
    ]
});

pub struct Integration;

impl Part for Integration {
    const NOUN: &str = "Integration";
    const ID: &str = "integrationId";
    const LIMIT: usize = 300;

    fn all(api: &mut Api) -> &mut Views {
        &mut api.integrations
    }

    fn initial(_: &Context) -> Result<Value> {
        Ok(json!({
            "connectionType": "INTERNET", "integrationMethod": "POST", "timeoutInMillis": 30_000,
        }))
    }

    fn change(view: &mut Value, context: &Context) -> Result<()> {
        merge(view, &pick(&context.request.body, MEMBERS));
        drop_cleared(view);
        check_shapes(view, &SHAPES)?;
        if view["integrationType"] == "AWS_PROXY" && function_of(view).is_none() {
            return Err(invalid("Invalid function ARN or API Gateway invocation URI specified"));
        }
        Ok(())
    }

    fn check_unused(id: &str, context: &Context) -> Result<()> {
        let users = context.api.targets().filter(|(_, integration)| integration[Self::ID] == id);
        let keys: Vec<_> = users.map(|(route_key, _)| route_key).collect();
        if keys.is_empty() {
            return Ok(());
        }
        Err(conflict(format!(
            "Cannot delete Integration because it is referenced by the following Routes with \
             Route Keys: [{}]",
            keys.join(", ")
        )))
    }
}

/// The URI is a function's ARN, or the path of Lambda's Invoke around one.
fn function_of(integration: &Value) -> Option<&str> {
    let uri = text(&integration["integrationUri"]);
    let in_path = uri.split_once("/functions/").and_then(|(_, it)| it.strip_suffix("/invocations"));
    let arn = in_path.unwrap_or(uri);
    Arn::of("lambda", arn)?.resource.starts_with("function:").then_some(arn)
}

impl Api {
    /// The key of each route that leads to a function, with that function's ARN.
    pub fn functions(&self) -> impl Iterator<Item = (&str, &str)> {
        self.targets().filter_map(|(key, integration)| Some((key, function_of(integration)?)))
    }

    /// The key of each route that has an integration, with that integration.
    pub(super) fn targets(&self) -> impl Iterator<Item = (&str, &Value)> {
        let routes = self.routes.values();
        routes.filter_map(|route| Some((text(&route["routeKey"]), self.integration_of(route)?)))
    }

    pub(super) fn integration_of(&self, route: &Value) -> Option<&Value> {
        self.integrations.get(text(&route["target"]).strip_prefix("integrations/")?)
    }
}
