//! CreateApi and its kin. Names need not be unique, so a create that is sent again makes another.

use std::sync::LazyLock;

use axum::response::Response;
use serde_json::{Value, json};

use super::{Api, check_shapes, drop_cleared, find, invalid, now, page, stages, tags};
use crate::{
    constraint::Rule::{Length, OneOf, Range, Required},
    shapes::Table,
    wire::{Error, Request, Result, items, json_reply, merge, no_content, pick, text},
    world::{Scope, World, derived_hex},
};

const MEMBERS: &str =
    "name description version corsConfiguration disableExecuteApiEndpoint ipAddressType";
const METHODS: &[&str] = &["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "*"];

static SHAPES: Table = LazyLock::new(|| {
    vec![
        ("name", vec![Required, Length(1, 128)]),
        ("protocolType", vec![Required, OneOf(&["HTTP", "WEBSOCKET"])]),
        ("description", vec![Length(0, 1024)]),
        ("ipAddressType", vec![OneOf(&["ipv4", "dualstack"])]),
        ("corsConfiguration.allowMethods.*", vec![OneOf(METHODS)]),
        ("corsConfiguration.maxAge", vec![Range(-1, 86_400)]),
    ]
});

pub fn create(world: &mut World, request: &Request) -> Result<Response> {
    let body = &request.body;
    if body["protocolType"] == "WEBSOCKET" || !body["target"].is_null() {
        return Err(Error::unimplemented("a WebSocket API, or quick create"));
    }
    let created = now(world);
    let gateway = &mut world.region(&request.scope).api_gateway;
    let Scope { account, region } = &request.scope;
    let id = derived_hex(&format!("{account} {region} {}", gateway.made), 10);
    let suffix = if request.scope.partition() == "aws-cn" { ".cn" } else { "" };
    let view = json!({
        "apiId": id,
        "apiEndpoint": format!("https://{id}.execute-api.{region}.amazonaws.com{suffix}"),
        "protocolType": body["protocolType"],
        "createdDate": created,
        "apiKeySelectionExpression": "$request.header.x-api-key",
        "routeSelectionExpression": "$request.method $request.path",
        "disableExecuteApiEndpoint": false,
        "ipAddressType": "ipv4",
        "tags": tags::merged(&json!({}), &body["tags"])?,
    });
    let view = changed(view, body)?;
    let response = json_reply(201, &view);
    gateway.made += 1;
    gateway.apis.insert(id, Api { view, ..Api::default() });
    Ok(response)
}

pub fn get(world: &mut World, request: &Request) -> Result<Response> {
    Ok(json_reply(200, &find(world, request, &request.resource)?.view))
}

pub fn list(world: &mut World, request: &Request) -> Result<Response> {
    let apis = world.region(&request.scope).api_gateway.apis.iter();
    let all = apis.map(|(id, api)| (id.clone(), api.view.clone())).collect();
    page(world, request, all)
}

pub fn update(world: &mut World, request: &Request) -> Result<Response> {
    let api = find(world, request, &request.resource)?;
    api.view = changed(api.view.clone(), &request.body)?;
    stages::deploy(api);
    Ok(json_reply(200, &api.view))
}

/// Its parts go with it, but a mapping keeps it.
pub fn delete(world: &mut World, request: &Request) -> Result<Response> {
    let id = &request.resource;
    find(world, request, id)?;
    let gateway = &mut world.region(&request.scope).api_gateway;
    if gateway.mappings_to(id).next().is_some() {
        let message = "Please remove all API mappings for the API from your custom domain names.";
        return Err(invalid(message));
    }
    gateway.apis.remove(id);
    Ok(no_content())
}

pub fn delete_cors(world: &mut World, request: &Request) -> Result<Response> {
    let api = find(world, request, &request.resource)?;
    api.view.as_object_mut().unwrap().shift_remove("corsConfiguration");
    stages::deploy(api);
    Ok(no_content())
}

/// A CORS configuration that is sent replaces the whole of the one before.
fn changed(mut view: Value, body: &Value) -> Result<Value> {
    merge(&mut view, &pick(body, MEMBERS));
    check_shapes(&view, &SHAPES)?;
    drop_cleared(&mut view);
    let Some(cors) = view.get_mut("corsConfiguration") else { return Ok(view) };
    if cors["allowCredentials"] == true && items(&cors["allowOrigins"]).contains(&json!("*")) {
        return Err(invalid("allow-credentials is not supported if 'allow-origin' is *"));
    }
    for member in ["allowHeaders", "exposeHeaders"] {
        if let Some(names) = cors.get_mut(member) {
            *names = items(names).iter().map(|name| text(name).to_lowercase()).collect();
        }
    }
    Ok(view)
}
