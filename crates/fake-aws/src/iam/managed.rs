//! The two uses that a role has for a managed policy: attached to it, or as its boundary.

use axum::response::Response;

use super::{
    service::{find, find_to_write, no_such_entity, over_quota, page, save},
    shapes,
};
use crate::{
    constraint::NOT_NULL,
    wire::{Error, Request, Result, element, nested, text},
    world::World,
};

const MAX_ATTACHED: usize = 10;

pub fn attach(world: &mut World, request: &Request) -> Result<Response> {
    let arn = requested_policy(request)?;
    let mut role = find_to_write(world, request)?;
    check_attachable(world, request, "Policy", arn)?;
    role.attached.insert(arn.to_owned());
    if role.attached.len() > MAX_ATTACHED {
        return Err(over_quota("PoliciesPerRole", MAX_ATTACHED));
    }
    Ok(save(world, request, role))
}

pub fn detach(world: &mut World, request: &Request) -> Result<Response> {
    let arn = requested_policy(request)?;
    let mut role = find_to_write(world, request)?;
    if !role.attached.remove(arn) {
        return Err(no_such_entity(format!("Policy {arn} was not found.")));
    }
    Ok(save(world, request, role))
}

pub fn list(world: &mut World, request: &Request) -> Result<Response> {
    let all = find(world, request)?.attached.iter().map(|arn| {
        let name = element("PolicyName", arn.rsplit('/').next().unwrap());
        (arn.clone(), nested("member", &(name + &element("PolicyArn", arn))))
    });
    page(world, request, "AttachedPolicies", all)
}

pub fn put_boundary(world: &mut World, request: &Request) -> Result<Response> {
    let mut role = find_to_write(world, request)?;
    role.boundary = requested_boundary(world, request)?;
    if role.boundary.is_none() {
        return Err(shapes::violation("permissionsBoundary", NOT_NULL));
    }
    Ok(save(world, request, role))
}

pub fn delete_boundary(world: &mut World, request: &Request) -> Result<Response> {
    let mut role = find_to_write(world, request)?;
    if role.boundary.take().is_none() {
        let name = role.name();
        return Err(no_such_entity(format!("The role {name} has no permissions boundary.")));
    }
    Ok(save(world, request, role))
}

pub fn requested_boundary(world: &World, request: &Request) -> Result<Option<String>> {
    shapes::check(request, &["PermissionsBoundary"])?;
    let Some(arn) = request.body["PermissionsBoundary"].as_str() else { return Ok(None) };
    check_form(arn, "InvalidInput")?;
    check_attachable(world, request, "Scope ARN:", arn)?;
    Ok(Some(arn.to_owned()))
}

fn requested_policy(request: &Request) -> Result<&str> {
    shapes::check(request, &["PolicyArn"])?;
    let arn = text(&request.body["PolicyArn"]);
    check_form(arn, "ValidationError")?;
    Ok(arn)
}

fn check_form(arn: &str, code: &str) -> Result<()> {
    match arn.splitn(6, ':').collect::<Vec<_>>()[..] {
        ["arn", _, "iam", "", _, resource] if resource.starts_with("policy/") => Ok(()),
        _ => Err(Error::new(400, code, format!("ARN {arn} is not valid."))),
    }
}

/// A role can use the policies of its own account, and AWS's.
fn check_attachable(world: &World, request: &Request, called: &str, arn: &str) -> Result<()> {
    let owner = arn.split(':').nth(4).unwrap();
    if world.iam.policies.contains_key(arn) && (owner == "aws" || owner == request.scope.account) {
        return Ok(());
    }
    Err(no_such_entity(format!("{called} {arn} does not exist or is not attachable.")))
}
