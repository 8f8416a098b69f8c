//! A role's inline policies.

use axum::response::Response;

use super::{
    documents, grammar,
    role::InlinePolicy,
    service::{find, find_to_write, no_such_entity, page, save},
    shapes,
};
use crate::{
    wire::{Error, Request, Result, element, query_reply, text},
    world::World,
};

/// Of all the inline policies of one role together.
const MAX_SIZE: usize = 10_240;

pub fn put(world: &mut World, request: &Request) -> Result<Response> {
    let name = requested_name(request)?;
    shapes::check(request, &["PolicyDocument"])?;
    let mut role = find_to_write(world, request)?;
    let sent = text(&request.body["PolicyDocument"]);
    let document = grammar::parse(sent, grammar::Kind::Identity)?;
    let policy = InlinePolicy { name: name.to_owned(), text: sent.to_owned(), document };
    role.inline.insert(name.to_lowercase(), policy);
    if role.inline.values().map(|policy| documents::size(&policy.text)).sum::<usize>() > MAX_SIZE {
        let message =
            format!("Maximum policy size of {MAX_SIZE} bytes exceeded for role {}", role.name());
        return Err(Error::new(409, "LimitExceeded", message));
    }
    Ok(save(world, request, role))
}

pub fn get(world: &mut World, request: &Request) -> Result<Response> {
    let name = requested_name(request)?;
    let role = find(world, request)?;
    let policy = role.inline.get(&name.to_lowercase()).ok_or_else(|| no_such_policy(name))?;
    let document = if world.quirks.iam_reorders_policies {
        &documents::with_bare_statement(documents::reordered(&policy.document)).to_string()
    } else {
        &policy.text
    };
    let members = [
        element("RoleName", role.name()),
        element("PolicyName", &policy.name),
        element("PolicyDocument", &documents::encoded(document)),
    ];
    Ok(query_reply(request, &members.concat()))
}

pub fn delete(world: &mut World, request: &Request) -> Result<Response> {
    let name = requested_name(request)?;
    let mut role = find_to_write(world, request)?;
    role.inline.remove(&name.to_lowercase()).ok_or_else(|| no_such_policy(name))?;
    Ok(save(world, request, role))
}

pub fn list(world: &mut World, request: &Request) -> Result<Response> {
    let all = find(world, request)?.inline.iter();
    let all = all.map(|(key, policy)| (key.clone(), element("member", &policy.name)));
    page(world, request, "PolicyNames", all)
}

fn requested_name(request: &Request) -> Result<&str> {
    shapes::check(request, &["PolicyName"])?;
    Ok(text(&request.body["PolicyName"]))
}

fn no_such_policy(name: &str) -> Error {
    no_such_entity(format!("The role policy with name {name} cannot be found."))
}
