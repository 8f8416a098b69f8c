//! A role's tags, whose keys are the same whatever their case.

use std::collections::HashSet;

use axum::response::Response;

use super::{
    role::Role,
    service::{find, find_to_write, members, page, save},
    shapes,
};
use crate::{
    wire::{Error, Request, Result, element, nested, text},
    world::World,
};

const MAX_TAGS: usize = 50;

pub fn tag(world: &mut World, request: &Request) -> Result<Response> {
    let mut role = find_to_write(world, request)?;
    apply(&mut role, request)?;
    Ok(save(world, request, role))
}

pub fn untag(world: &mut World, request: &Request) -> Result<Response> {
    let keys: Vec<_> = members(request, "TagKeys", "").collect();
    check_count("tagKeys", keys.len())?;
    keys.iter().try_for_each(|key| shapes::check_item("Key", key, "tagKeys"))?;
    let mut role = find_to_write(world, request)?;
    for key in keys {
        role.tags.remove(&key.to_lowercase());
    }
    Ok(save(world, request, role))
}

pub fn list(world: &mut World, request: &Request) -> Result<Response> {
    let all = find(world, request)?.tags.iter();
    page(world, request, "Tags", all.map(|(key, tag)| (key.clone(), member(tag))))
}

/// Adds the request's tags to the role's.
pub fn apply(role: &mut Role, request: &Request) -> Result<()> {
    let count = members(request, "Tags", ".Key").count();
    check_count("tags", count)?;
    let mut seen = HashSet::new();
    for n in 1..=count {
        let field = |name: &str| {
            let value = &request.body[format!("Tags.member.{n}.{name}")];
            let place = format!("tags.{n}.member.{}", name.to_lowercase());
            shapes::check_value(name, value, &place).map(|()| text(value).to_owned())
        };
        let (key, value) = (field("Key")?, field("Value")?);
        let folded = key.to_lowercase();
        if folded.starts_with("aws:") {
            return Err(invalid("Tag keys beginning with aws: are reserved for system use."));
        }
        if !seen.insert(folded.clone()) {
            return Err(invalid(
                "Duplicate tag keys found. Please note that Tag keys are case insensitive.",
            ));
        }
        role.tags.insert(folded, (key, value));
    }
    if role.tags.len() > MAX_TAGS {
        let message = "The number of tags has reached the maximum limit.";
        return Err(Error::new(409, "LimitExceeded", message));
    }
    Ok(())
}

/// A tag as an item of a list in a reply.
pub fn member((key, value): &(String, String)) -> String {
    nested("member", &(element("Key", key) + &element("Value", value)))
}

fn check_count(list: &str, count: usize) -> Result<()> {
    if count <= MAX_TAGS {
        return Ok(());
    }
    let demand = format!("Member must have length less than or equal to {MAX_TAGS}");
    Err(shapes::violation(list, &demand))
}

fn invalid(message: &str) -> Error {
    Error::new(400, "InvalidInput", message)
}
