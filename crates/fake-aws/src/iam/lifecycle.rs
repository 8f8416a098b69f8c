//! Creating, reading and deleting roles, and changing whom they trust.

use axum::response::Response;

use super::{
    documents, grammar, managed,
    role::{Origin, Role, Trust},
    service::{find, find_to_write, lag, over_quota, save},
    shapes, tags,
};
use crate::{
    time::timestamp,
    wire::{Error, Request, Result, element, nested, query_reply, text},
    world::World,
};

const MAX_TRUST_SIZE: usize = 2048;

pub fn create(world: &mut World, request: &Request) -> Result<Response> {
    let body = &request.body;
    shapes::check(request, &["RoleName", "Path", "Description", "MaxSessionDuration"])?;
    let trust = requested_trust(request, "AssumeRolePolicyDocument")?;
    let mut role = Role::new(requested_arn(request), Origin::CreateRole, trust);
    tags::apply(&mut role, request)?;
    role.boundary = managed::requested_boundary(world, request)?;
    role.description = body["Description"].as_str().map(str::to_owned);
    if let Ok(seconds) = text(&body["MaxSessionDuration"]).parse() {
        role.max_session_seconds = seconds;
    }
    if world.iam.roles.named_as(&role.arn).is_some() {
        let message = format!("Role with name {} already exists.", role.name());
        return Err(Error::new(409, "EntityAlreadyExists", message));
    }
    if world.iam.roles.beside(&role.arn).len() >= world.quirks.max_roles {
        return Err(over_quota("RolesPerAccount", world.quirks.max_roles));
    }
    let members = common_members(&role, text(&body["AssumeRolePolicyDocument"]));
    save(world, request, role);
    Ok(query_reply(request, &nested("Role", &members)))
}

pub fn get(world: &mut World, request: &Request) -> Result<Response> {
    let role = find(world, request)?;
    let members = [
        common_members(role, &documents::reordered(&role.trust_document()).to_string()),
        role.description.as_ref().map(|it| element("Description", it)).unwrap_or_default(),
        element("MaxSessionDuration", &role.max_session_seconds.to_string()),
        element("RoleLastUsed", ""),
    ];
    Ok(query_reply(request, &nested("Role", &members.concat())))
}

pub fn delete(world: &mut World, request: &Request) -> Result<Response> {
    let role = find_to_write(world, request)?;
    let obstacles = [
        (role.is_in_instance_profile, "remove roles from instance profile"),
        (!role.attached.is_empty(), "detach all policies"),
        (!role.inline.is_empty(), "delete policies"),
    ];
    if let Some((_, cure)) = obstacles.iter().find(|(is_there, _)| *is_there) {
        let message = format!("Cannot delete entity, must {cure} first.");
        return Err(Error::new(409, "DeleteConflict", message));
    }
    let lag = lag(world, request);
    world.iam.roles.remove(&role.arn, lag);
    Ok(query_reply(request, ""))
}

pub fn update_trust(world: &mut World, request: &Request) -> Result<Response> {
    let trusts = requested_trust(request, "PolicyDocument")?;
    let role = Role { trusts, ..find_to_write(world, request)? };
    Ok(save(world, request, role))
}

/// The ARN of the role that a CreateRole asks for.
pub fn requested_arn(request: &Request) -> String {
    let path = request.body["Path"].as_str().unwrap_or("/");
    request.scope.global_arn("iam", &format!("role{path}{}", text(&request.body["RoleName"])))
}

fn requested_trust(request: &Request, member: &str) -> Result<Trust> {
    shapes::check(request, &[member])?;
    let sent = text(&request.body[member]);
    let document = grammar::parse(sent, grammar::Kind::Trust)?;
    if documents::size(sent) > MAX_TRUST_SIZE {
        return Err(over_quota("ACLSizePerRole", MAX_TRUST_SIZE));
    }
    Ok(Trust::Policy(document))
}

/// What the answers of CreateRole and GetRole both have.
fn common_members(role: &Role, trust: &str) -> String {
    let mut members = vec![
        element("Path", role.path()),
        element("RoleName", role.name()),
        element("RoleId", &role.id),
        element("Arn", &role.arn),
        element("CreateDate", &(timestamp(role.created) + "Z")),
        element("AssumeRolePolicyDocument", &documents::encoded(trust)),
    ];
    if let Some(arn) = &role.boundary {
        // This is the recorded type, although the API model's enum has no such value.
        let kind = element("PermissionsBoundaryType", "Policy");
        let boundary = kind + &element("PermissionsBoundaryArn", arn);
        members.push(nested("PermissionsBoundary", &boundary));
    }
    if !role.tags.is_empty() {
        members.push(nested("Tags", &role.tags.values().map(tags::member).collect::<String>()));
    }
    members.concat()
}
