//! The small settings with calls of their own: runtime management, recursion and scaling.

use std::sync::LazyLock;

use axum::response::Response;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    Function, invalid,
    names::{self, LATEST_PUBLISHED, Target},
    settings::{is_blank, set},
    shapes::{self, Rule, Table, pattern},
};
use crate::{
    wire::{Request, Result, json_reply},
    world::{World, uuid},
};

#[rustfmt::skip]
static SHAPES: Table = LazyLock::new(|| vec![
    ("UpdateRuntimeOn", vec![Rule::OneOf(&["Auto", "Manual", "FunctionUpdate"])]),
    ("RuntimeVersionArn", vec![Rule::Length(26, 2048), pattern("arn:(aws[a-zA-Z-]*):lambda:[a-z0-9-]+:(:runtime:.+|[0-9]{12}:runtime/[A-Za-z0-9_.-]+/version/[A-Za-z0-9_.-]+)")]),
    ("RecursiveLoop", vec![Rule::OneOf(&["Terminate", "Allow"])]),
    ("FunctionScalingConfig.*", vec![Rule::Range(0, 15_000)]),
]);

#[derive(Clone)]
pub struct Scaling {
    requested: Value,
    /// What stays applied until `due`.
    previous: Value,
    due: Instant,
}

pub fn put_management(world: &mut World, request: &Request) -> Result<Response> {
    let body = &request.body;
    shapes::check_with(body, &["UpdateRuntimeOn"], &SHAPES)?;
    let target = Target::of(request)?;
    let version = target.clone().or_latest();
    let function = target.resolve_to_write(world)?;
    check_manageable(function, &target)?;
    function.check_idle()?;
    if (body["UpdateRuntimeOn"] == "Manual") == body["RuntimeVersionArn"].is_null() {
        return Err(invalid(
            "RuntimeVersionArn must be given if, and only if, UpdateRuntimeOn is Manual.",
        ));
    }
    let mut config = json!({"UpdateRuntimeOn": body["UpdateRuntimeOn"]});
    set(&mut config, "RuntimeVersionArn", body["RuntimeVersionArn"].clone());
    function.attached.runtime_management.insert(version.qualifier().to_owned(), config);
    if version.qualifier() == names::LATEST {
        function.revision = uuid();
    }
    get_management(world, request)
}

pub fn get_management(world: &mut World, request: &Request) -> Result<Response> {
    let target = Target::of(request)?;
    let function = target.resolve(world)?;
    check_manageable(function, &target)?;
    let config = function.attached.runtime_management.get(target.clone().or_latest().qualifier());
    let mut view = config.cloned().unwrap_or(json!({"UpdateRuntimeOn": "Auto"}));
    view["FunctionArn"] = json!(target.arn());
    Ok(json_reply(200, &view))
}

fn check_manageable(function: &Function, target: &Target) -> Result<()> {
    if names::is_alias(target.qualifier()) {
        return Err(invalid("Runtime management is configured on versions, not aliases."));
    }
    if function.shown.is_image() {
        return Err(invalid(format!(
            "Lambda couldn't get or set a runtime management configuration because {} is a \
             container image function.",
            function.name
        )));
    }
    Ok(())
}

pub fn put_recursion(world: &mut World, request: &Request) -> Result<Response> {
    shapes::check_with(&request.body, &["RecursiveLoop"], &SHAPES)?;
    let function = Target::unqualified(request)?.find_to_write(world)?;
    function.attached.allows_recursion = request.body["RecursiveLoop"] == "Allow";
    get_recursion(world, request)
}

pub fn get_recursion(world: &mut World, request: &Request) -> Result<Response> {
    let allows = Target::unqualified(request)?.find(world)?.attached.allows_recursion;
    let value = if allows { "Allow" } else { "Terminate" };
    Ok(json_reply(200, &json!({"RecursiveLoop": value})))
}

/// An empty or absent FunctionScalingConfig goes back to the default.
pub fn put_scaling(world: &mut World, request: &Request) -> Result<Response> {
    shapes::check_with(&request.body, &[], &SHAPES)?;
    let due = Instant::now() + world.quirks.settle_delay;
    let target = scalable(world, request)?;
    let requested = request.body["FunctionScalingConfig"].clone();
    let limits = ["MinExecutionEnvironments", "MaxExecutionEnvironments"];
    if let [Some(min), Some(max)] = limits.map(|limit| requested[limit].as_u64())
        && (min > max || (min == 0 && max > 0))
    {
        return Err(invalid(
            "MinExecutionEnvironments cannot exceed MaxExecutionEnvironments, and can be 0 only \
             if that is too.",
        ));
    }
    let attached = &mut target.resolve_to_write(world)?.attached;
    let previous = applied(attached.scaling.get(target.qualifier()));
    let scaling = Scaling { requested, previous, due };
    attached.scaling.insert(target.qualifier().to_owned(), scaling);
    let state = &attached.versions[target.qualifier()].state.value;
    Ok(json_reply(202, &json!({"FunctionState": state})))
}

pub fn get_scaling(world: &mut World, request: &Request) -> Result<Response> {
    let target = scalable(world, request)?;
    let scaling = target.resolve(world)?.attached.scaling.get(target.qualifier());
    let mut view =
        json!({"FunctionArn": target.arn(), "AppliedFunctionScalingConfig": applied(scaling)});
    if let Some(scaling) = scaling.filter(|scaling| !is_blank(&scaling.requested)) {
        view["RequestedFunctionScalingConfig"] = scaling.requested.clone();
    }
    Ok(json_reply(200, &view))
}

fn applied(scaling: Option<&Scaling>) -> Value {
    let mut applied = match scaling {
        Some(scaling) if Instant::now() < scaling.due => scaling.previous.clone(),
        Some(scaling) => scaling.requested.clone(),
        None => Value::Null,
    };
    if applied["MinExecutionEnvironments"].is_null() {
        applied["MinExecutionEnvironments"] = json!(3);
    }
    applied
}

/// The API reference speaks of aliases, but the pattern of the qualifier admits none.
fn scalable(world: &mut World, request: &Request) -> Result<Target> {
    let qualifier = request.parameter("Qualifier");
    let qualifier = qualifier.ok_or_else(|| shapes::null_violation("Qualifier"))?;
    if !names::is_number(qualifier) && qualifier != LATEST_PUBLISHED {
        let demand = r"satisfy regular expression pattern: (\$LATEST\.PUBLISHED|[0-9]+)";
        return Err(shapes::violation(qualifier, "Qualifier", demand));
    }
    let target = Target::of(request)?;
    if !target.resolve(world)?.deployment_at(qualifier).is_managed() {
        return Err(invalid(
            "Scaling configuration is only supported for functions with a capacity provider.",
        ));
    }
    Ok(target)
}
