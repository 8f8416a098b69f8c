//! Stages, with their throttling, access logs and automatic deployments.

use std::sync::LazyLock;

use axum::response::Response;
use serde_json::{Value, json};

use super::{
    Api, Views, check_shapes, conflict, invalid, not_found, now,
    parts::{Context, Part, find_part},
    tags,
};
use crate::{
    arn::Arn,
    constraint::{
        Rule::{Length, Range, Required},
        pattern,
    },
    shapes::Table,
    wire::{Request, Result, merge, no_content, pick, text},
    world::{World, random_hex},
};

static SHAPES: Table = LazyLock::new(|| {
    vec![
        ("stageName", vec![Length(1, 128), pattern(r"\$default|[a-zA-Z0-9_-]+")]),
        ("description", vec![Length(0, 1024)]),
        ("accessLogSettings.destinationArn", vec![Required]),
        ("accessLogSettings.format", vec![Required, Length(1, 1024)]),
        ("defaultRouteSettings.throttlingBurstLimit", vec![Range(0, i32::MAX)]),
        ("defaultRouteSettings.throttlingRateLimit", vec![Range(0, i32::MAX)]),
    ]
});

pub struct Stage;

impl Part for Stage {
    const NOUN: &str = "Stage";
    const ID: &str = "stageName";
    const LIMIT: usize = 10;

    fn all(api: &mut Api) -> &mut Views {
        &mut api.stages
    }

    fn initial(context: &Context) -> Result<Value> {
        let body = &context.request.body;
        let name = text(&body["stageName"]);
        if context.api.stages.contains_key(name) {
            return Err(conflict("Stage already exists"));
        }
        Ok(json!({
            "stageName": name,
            "autoDeploy": false,
            "createdDate": now(context.world),
            "defaultRouteSettings": {"detailedMetricsEnabled": false},
            "routeSettings": {},
            "stageVariables": {},
            "tags": tags::merged(&json!({}), &body["tags"])?,
        }))
    }

    fn change(view: &mut Value, context: &Context) -> Result<()> {
        let body = &context.request.body;
        // The fake has no CreateDeployment, so any id is one of an automatic deployment.
        if !body["deploymentId"].is_null() {
            return Err(invalid(
                "DeploymentId cannot be set for a stage that deploys automatically",
            ));
        }
        merge(view, &pick(body, "autoDeploy"));
        // A description cannot be cleared.
        if !text(&body["description"]).is_empty() {
            view["description"] = body["description"].clone();
        }
        merge(&mut view["stageVariables"], &body["stageVariables"]);
        change_route_settings(&mut view["defaultRouteSettings"], &body["defaultRouteSettings"]);
        for (key, settings) in body["routeSettings"].as_object().into_iter().flatten() {
            if !context.api.routes.values().any(|route| route["routeKey"] == *key) {
                return Err(not_found(format!(
                    "Unable to find Route by key {key} within the provided RouteSettings"
                )));
            }
            change_route_settings(&mut view["routeSettings"][key], settings);
        }
        let logs = body["accessLogSettings"].as_object().filter(|logs| !logs.is_empty());
        if logs.is_some() {
            merge(&mut view["accessLogSettings"], &body["accessLogSettings"]);
        }
        check_shapes(view, &SHAPES)?;
        if logs.is_some() {
            accept_access_logs(&mut view["accessLogSettings"], context)?;
        }
        view["lastUpdatedDate"] = json!(now(context.world));
        Ok(())
    }

    fn check_unused(name: &str, Context { world, request, .. }: &Context) -> Result<()> {
        let gateway = &world.regions[&request.scope].api_gateway;
        if gateway.mappings_to(&request.resource).any(|mapping| mapping["stage"] == name) {
            return Err(invalid(format!(
                "Deleting stage {name} failed. Please remove all API mappings for the stage from \
                 your custom domain names."
            )));
        }
        Ok(())
    }
}

pub fn delete_access_logs(world: &mut World, request: &Request) -> Result<Response> {
    find_part::<Stage>(world, request)?.as_object_mut().unwrap().shift_remove("accessLogSettings");
    Ok(no_content())
}

/// Follows each change to an API. A deployment that fails does not fail the call that caused it.
pub fn deploy(api: &mut Api) {
    let can_deploy = api.targets().next().is_some();
    for stage in api.stages.values_mut().filter(|stage| stage["autoDeploy"] == true) {
        let message = if can_deploy {
            let id = random_hex(6);
            stage["deploymentId"] = json!(id);
            format!("Successfully deployed stage with deployment ID '{id}'")
        } else {
            "Deployment attempt failed: Unable to deploy API because no valid routes exist in this \
             API"
            .to_owned()
        };
        stage["lastDeploymentStatusMessage"] = json!(message);
    }
}

/// A limit that is left out beside the other becomes 0, which rejects every request. Limits that
/// are both left out stay as they are.
fn change_route_settings(settings: &mut Value, given: &Value) {
    merge(settings, given);
    let (rate, burst) = (&given["throttlingRateLimit"], &given["throttlingBurstLimit"]);
    if !rate.is_null() || !burst.is_null() {
        settings["throttlingRateLimit"] = json!(rate.as_f64().unwrap_or_default());
        settings["throttlingBurstLimit"] = json!(burst.as_i64().unwrap_or_default());
    }
}

/// The group's ARN reads back without a `:*` at its end.
fn accept_access_logs(logs: &mut Value, Context { world, request, .. }: &Context) -> Result<()> {
    let format = text(&logs["format"]);
    if !format.contains("$context.requestId") && !format.contains("$context.extendedRequestId") {
        return Err(invalid(
            "Access Log format must include either $context.requestId or \
             $context.extendedRequestId",
        ));
    }
    let given = text(&logs["destinationArn"]).trim_end_matches(":*");
    let arn = Arn::of("logs", given).filter(|arn| arn.scope() == request.scope);
    let Some(name) = arn.and_then(|arn| arn.resource.strip_prefix("log-group:")) else {
        return Err(invalid(format!("Invalid ARN specified in the request: {given}")));
    };
    if !world.regions[&request.scope].log_groups.contains_key(name) {
        return Err(invalid(format!(
            "Cannot enable logging. The log group {name} does not exist."
        )));
    }
    logs["destinationArn"] = json!(given);
    Ok(())
}
