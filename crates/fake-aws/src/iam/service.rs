//! The calls of IAM itself: their routes, and the steps that their handlers share.
//!
//! A write acts on the true state of a role. A read sees it as it was `iam_read_delay` ago.

use axum::response::Response;
use serde_json::Value;

use super::{inline, lifecycle, managed, role::Role, shapes, simulator, store::Lag, tags};
use crate::{
    paging,
    wire::{Error, Handler, Operation, Request, Result, element, nested, query_reply, text},
    world::World,
};

pub const OPERATIONS: &[Operation] = &[
    write("CreateRole", lifecycle::create),
    read("GetRole", lifecycle::get),
    write("DeleteRole", lifecycle::delete),
    write("UpdateAssumeRolePolicy", lifecycle::update_trust),
    write("PutRolePermissionsBoundary", managed::put_boundary),
    write("DeleteRolePermissionsBoundary", managed::delete_boundary),
    write("AttachRolePolicy", managed::attach),
    write("DetachRolePolicy", managed::detach),
    read("ListAttachedRolePolicies", managed::list),
    write("PutRolePolicy", inline::put),
    read("GetRolePolicy", inline::get),
    write("DeleteRolePolicy", inline::delete),
    read("ListRolePolicies", inline::list),
    write("TagRole", tags::tag),
    write("UntagRole", tags::untag),
    read("ListRoleTags", tags::list),
    read("SimulatePrincipalPolicy", simulator::simulate),
];

const fn read(name: &'static str, handler: Handler) -> Operation {
    Operation::read(name, name, handler)
}

const fn write(name: &'static str, handler: Handler) -> Operation {
    Operation::write(name, name, handler)
}

pub fn route(request: &mut Request) -> Option<&'static Operation> {
    operation(text(&request.body["Action"]))
}

pub fn operation(name: &str) -> Option<&'static Operation> {
    OPERATIONS.iter().find(|operation| operation.name == name)
}

/// Notes the ARN that a call is about, and that role's boundary. A missing role has no path.
pub fn address(world: &World, operation: &Operation, request: &mut Request) {
    let roles = &world.iam.roles;
    let named = named_arn(request);
    // A role that a read still finds is not missing to it.
    let lingering = || roles.seen_named_as(&named, &world.quirks).filter(|_| !operation.is_write);
    let role = roles.named_as(&named).or_else(lingering);
    request.boundary = role.and_then(|role| role.boundary.clone());
    request.resource = match operation.name {
        "SimulatePrincipalPolicy" => text(&request.body["PolicySourceArn"]).to_owned(),
        "CreateRole" => lifecycle::requested_arn(request),
        _ => role.map_or(&named, |role| &role.arn).clone(),
    };
}

/// The role that a read finds.
pub fn find<'a>(world: &'a World, request: &Request) -> Result<&'a Role> {
    shapes::check(request, &["RoleName"])?;
    let (roles, arn) = (&world.iam.roles, named_arn(request));
    let role = match lag(world, request) {
        Some(_) => roles.seen_named_as(&arn, &world.quirks),
        None => roles.named_as(&arn),
    };
    role.ok_or_else(|| no_such_role(text(&request.body["RoleName"])))
}

/// A copy of the role's true state, for a write to change and then `save`.
pub fn find_to_write(world: &World, request: &Request) -> Result<Role> {
    shapes::check(request, &["RoleName"])?;
    let role = world.iam.roles.named_as(&named_arn(request));
    role.cloned().ok_or_else(|| no_such_role(text(&request.body["RoleName"])))
}

/// Stores a role, and returns the reply of a call that has no output.
pub fn save(world: &mut World, request: &Request, role: Role) -> Response {
    let lag = lag(world, request);
    world.iam.roles.put(role, lag);
    query_reply(request, "")
}

/// None for what a test does at the console, which neither lags nor is lagged behind.
pub fn lag(world: &World, request: &Request) -> Option<Lag> {
    (!request.operation.is_empty()).then(|| Lag::of(&world.quirks))
}

/// One page of the list `name`. Each item is a key to sort by, and the XML of a `member`.
pub fn page(
    world: &World,
    request: &Request,
    name: &str,
    all: impl Iterator<Item = (String, String)>,
) -> Result<Response> {
    shapes::check(request, &["MaxItems"])?;
    let size = text(&request.body["MaxItems"]).parse().unwrap_or(100);
    let all = all.map(|(key, member)| (key, Value::String(member)));
    let page = paging::page(all, request.body["Marker"].as_str(), size, &world.quirks);
    let page = page.ok_or_else(|| Error::new(400, "ValidationError", "Invalid Marker."))?;
    let members = [
        nested(name, &page.items.iter().map(text).collect::<String>()),
        element("IsTruncated", &page.next.is_some().to_string()),
        page.next.map(|marker| element("Marker", &marker)).unwrap_or_default(),
    ];
    Ok(query_reply(request, &members.concat()))
}

/// The query protocol numbers the members of a list from 1.
pub fn members<'a>(
    request: &'a Request,
    list: &'a str,
    field: &'a str,
) -> impl Iterator<Item = &'a str> {
    (1..=usize::MAX).map_while(move |n| request.body[format!("{list}.member.{n}{field}")].as_str())
}

pub fn no_such_role(name: &str) -> Error {
    no_such_entity(format!("The role with name {name} cannot be found."))
}

pub fn no_such_entity(message: String) -> Error {
    Error::new(404, "NoSuchEntity", message)
}

pub fn over_quota(quota: &str, limit: usize) -> Error {
    Error::new(409, "LimitExceeded", format!("Cannot exceed quota for {quota}: {limit}"))
}

fn named_arn(request: &Request) -> String {
    request.scope.global_arn("iam", &format!("role/{}", text(&request.body["RoleName"])))
}
