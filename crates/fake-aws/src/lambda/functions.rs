//! Creating, reading, updating and deleting functions.

use std::collections::BTreeMap;

use axum::response::Response;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    code::Code,
    conflict, dependencies, execution_role, invalid,
    lifecycle::{Deployment, Function, Reason},
    limits, listing,
    names::{self, Target},
    rules, settings, shapes, signing, tags, too_large, versions,
};
use crate::{
    faults::Fate,
    paging,
    wire::{Error, Request, Result, json_reply, no_content, text},
    world::World,
};

pub const CODE_REQUEST_LIMIT: usize = 70_167_211;
const CONFIGURATION_REQUEST_LIMIT: usize = 5120;

pub fn create(world: &mut World, request: &Request) -> Result<Response> {
    let (body, scope) = (&request.body, &request.scope);
    check_request_size(request, CODE_REQUEST_LIMIT)?;
    shapes::check(body, &["FunctionName", "Role", "Code"])?;
    shapes::check(&body["Code"], &[])?;
    check_no_publish_to(body)?;
    let target = Target::parse(text(&body["FunctionName"]), request)?;
    if target.name.len() > 64 {
        // Worded as a ValidationException, but not one.
        let demand = "have length less than or equal to 64";
        return Err(invalid(shapes::violation(&target.name, "FunctionName", demand).message));
    }
    if target.qualifier.is_some() {
        return Err(invalid("A new function's name cannot have a qualifier."));
    }

    let initial = settings::initial(&target.name, body);
    let settings = configure(world, request, &target, &initial)?;
    check_package_type(&settings, &body["Code"], "creating")?;
    let code = Code::fetch(world, scope, &body["Code"], None)?;
    let mut next = Deployment { settings, code, role_id: None };
    settings::drop_unused_key(&mut next);
    rules::check_unzipped_size(world, &next)?;
    let tags = tags::merged(&BTreeMap::new(), &body["Tags"])?;
    let signing_config = body["CodeSigningConfigArn"].as_str();
    if let Some(arn) = signing_config {
        signing::check_exists(world, scope, arn)?;
        signing::check_supported(&next)?;
    }
    if target.find(world).is_ok() {
        return Err(conflict(format!("Function already exist: {}", target.name)));
    }
    limits::check_storage(world, scope, next.code.stored_size(), 0)?;

    let blank = Deployment { settings: initial, ..next.clone() };
    let failure = meet_fate(world, request, &blank, &mut next);
    execution_role::bind(world, None, &mut next);
    let name = target.name.clone();
    let mut function = Function::create(name, target.arn(), next, failure, &world.quirks);
    function.tags = tags;
    function.signing_config = signing_config.map(str::to_owned);
    let mut view = function.configuration(&world.quirks);
    world.region(scope).lambda.functions.insert(target.name.clone(), function);
    if body["Publish"] == true {
        // The reply is the version, but with the function's ARN.
        view = versions::publish_with_code(world, request, &target)?;
        view["FunctionArn"] = json!(target.arn());
    }
    Ok(json_reply(201, &view))
}

pub fn get(world: &mut World, request: &Request) -> Result<Response> {
    Ok(json_reply(200, &describe(world, request)?))
}

pub fn get_configuration(world: &mut World, request: &Request) -> Result<Response> {
    Ok(json_reply(200, &describe(world, request)?["Configuration"]))
}

fn describe(world: &mut World, request: &Request) -> Result<Value> {
    let (target, quirks) = (Target::of(request)?, world.quirks.clone());
    let function = target.resolve(world).map_err(|_| target.missing())?;
    if Instant::now() < function.visible_from {
        return Err(target.missing());
    }
    Ok(function.describe_at(target.qualifier(), &quirks))
}

pub fn list(world: &mut World, request: &Request) -> Result<Response> {
    if request.parameter("FunctionVersion").is_some() {
        return Err(Error::unimplemented("FunctionVersion"));
    }
    let quirks = world.quirks.clone();
    let functions = world.region(&request.scope).lambda.functions.values();
    // Only those that can be on the page are spelt out, as there may be thousands.
    let after = request.parameter("Marker").and_then(paging::last_key).unwrap_or_default();
    let rest = functions.skip_while(|function| function.name.as_bytes() <= after.as_slice());
    let all = rest.take(51).map(|function| (function.name.clone(), function.summary(&quirks)));
    listing::reply(request, &quirks, "Functions", listing::CAPPED, all)
}

pub fn update_configuration(world: &mut World, request: &Request) -> Result<Response> {
    // A limit of this call alone: CreateFunction takes a configuration that cannot be sent again.
    check_request_size(request, CONFIGURATION_REQUEST_LIMIT)?;
    let (target, current) = updatable(world, request)?;
    rules::check_kind_is_kept(&current.settings, &request.body)?;
    let mut next = Deployment {
        settings: configure(world, request, &target, &current.settings)?,
        ..current.clone()
    };
    settings::drop_unused_key(&mut next);
    Ok(json_reply(200, &start_update(world, request, &target, &current, next)?))
}

pub fn update_code(world: &mut World, request: &Request) -> Result<Response> {
    let body = &request.body;
    check_request_size(request, CODE_REQUEST_LIMIT)?;
    check_no_publish_to(body)?;
    let (target, current) = updatable(world, request)?;
    check_package_type(&current.settings, body, "updating")?;
    let mut next = Deployment {
        code: Code::fetch(world, &request.scope, body, Some(&current.code))?,
        ..current.clone()
    };
    if !body["Architectures"].is_null() {
        next.settings["Architectures"] = body["Architectures"].clone();
    } else if world.quirks.omitted_architectures_reset {
        next.settings["Architectures"] = json!(["x86_64"]);
    }
    if body["DryRun"] == true {
        rules::check_unzipped_size(world, &next)?;
        let quirks = world.quirks.clone();
        return Ok(json_reply(200, &target.find(world)?.configuration(&quirks)));
    }
    let mut view = start_update(world, request, &target, &current, next)?;
    if body["Publish"] == true {
        view = versions::publish_with_code(world, request, &target)?;
    }
    Ok(json_reply(200, &view))
}

pub fn delete(world: &mut World, request: &Request) -> Result<Response> {
    let mut target = Target::of(request)?;
    let qualifier = target.qualifier.take();
    if qualifier.as_deref() == Some("$LATEST") {
        return Err(invalid("$LATEST version cannot be deleted without deleting the function."));
    }
    if qualifier.as_deref().is_some_and(names::is_alias) {
        return Err(invalid("Deletion of aliases is not currently supported."));
    }
    let linger = world.quirks.deletion_lingers;
    let function = target.find_to_write(world)?;
    versions::check_not_replicated(function, qualifier.as_deref())?;
    if let Some(version) = qualifier {
        versions::delete(function, &version)?;
    } else {
        function.start_deleting(linger);
        if linger.is_zero() {
            let functions = &mut world.region(&request.scope).lambda.functions;
            functions.remove(&target.name);
        }
    }
    Ok(no_content())
}

/// The settings after the request's are applied to `current`, if Lambda accepts them.
fn configure(
    world: &mut World,
    request: &Request,
    target: &Target,
    current: &Value,
) -> Result<Value> {
    let settings = settings::apply(world, &target.name, current, &request.body)?;
    rules::check(&request.body, &settings, &world.quirks)?;
    dependencies::check(world, request, &target.arn(), &settings)?;
    Ok(settings)
}

fn updatable(world: &mut World, request: &Request) -> Result<(Target, Deployment)> {
    shapes::check(&request.body, &[])?;
    let (target, quirks) = (Target::of(request)?, world.quirks.clone());
    let function = target.find(world)?;
    function.check_updatable(request.body["RevisionId"].as_str(), &quirks)?;
    Ok((target, function.shown.clone()))
}

fn start_update(
    world: &mut World,
    request: &Request,
    target: &Target,
    current: &Deployment,
    mut next: Deployment,
) -> Result<Value> {
    rules::check_unzipped_size(world, &next)?;
    let (added, freed) = (next.code.stored_size(), current.code.stored_size());
    limits::check_storage(world, &request.scope, added, freed)?;
    let failure = meet_fate(world, request, current, &mut next).or_else(|| {
        // New settings cannot help a function whose image has expired: only new code can.
        let gone = next.code.is_gone(world, &request.scope);
        gone.then(|| Reason::new("ImageDeleted", "The function's image has been deleted."))
    });
    execution_role::bind(world, Some(current), &mut next);
    let quirks = world.quirks.clone();
    let function = target.find(world)?;
    function.start_update(next, failure, &quirks);
    Ok(function.configuration(&quirks))
}

/// Applies what a test has in store for an accepted call, and returns why it will fail, if it will.
fn meet_fate(
    world: &mut World,
    request: &Request,
    current: &Deployment,
    next: &mut Deployment,
) -> Option<Reason> {
    if request.is_doomed {
        return Some(Reason::new("InternalError", "The update failed."));
    }
    match world.faults.fate(request)? {
        Fate::Fail { code, reason } => return Some(Reason::new(&code, &reason)),
        Fate::Ignore { field } if field == "Code" => next.code = current.code.clone(),
        Fate::Ignore { field } => {
            settings::set(&mut next.settings, &field, current.settings[&field].clone());
        }
    }
    None
}

pub fn check_request_size(request: &Request, limit: usize) -> Result<()> {
    if request.body_size < limit {
        return Ok(());
    }
    Err(too_large(format!(
        "Request must be smaller than {limit} bytes for the {} operation",
        request.operation
    )))
}

fn check_package_type(settings: &Value, source: &Value, doing: &str) -> Result<()> {
    let package = text(&settings["PackageType"]);
    let plea = match (package, source["ImageUri"].is_null()) {
        ("Image", true) => "provide",
        ("Zip", false) => "don't provide",
        _ => return Ok(()),
    };
    Err(invalid(format!(
        "Please {plea} ImageUri when {doing} a function with packageType {package}."
    )))
}

fn check_no_publish_to(body: &Value) -> Result<()> {
    if !body["PublishTo"].is_null() {
        return Err(Error::unimplemented("PublishTo"));
    }
    Ok(())
}
