//! The tags of APIs and stages. No other part has any.

use std::sync::LazyLock;

use axum::response::Response;
use serde_json::{Value, json};

use super::{check_shapes, find, invalid, not_found};
use crate::{
    arn::Arn,
    constraint::{Rule::Length, pattern},
    shapes::Table,
    wire::{Request, Result, json_reply, merge, no_content},
    world::World,
};

const LIMIT: usize = 50;

static SHAPES: Table = LazyLock::new(|| {
    let allowed = pattern(r"[\p{L}\p{Z}\p{N}_.:/=+\-@]*");
    vec![
        ("tags.#", vec![Length(1, 128), allowed.clone()]),
        ("tags.*", vec![Length(0, 256), allowed]),
    ]
});

pub fn tag(world: &mut World, request: &Request) -> Result<Response> {
    let tags = tags_of(world, request)?;
    *tags = merged(tags, &request.body["tags"])?;
    Ok(json_reply(201, &json!({})))
}

pub fn untag(world: &mut World, request: &Request) -> Result<Response> {
    let tags = tags_of(world, request)?.as_object_mut().unwrap();
    for (_, key) in request.query.iter().filter(|(name, _)| name == "tagKeys") {
        tags.shift_remove(key);
    }
    Ok(no_content())
}

pub fn merged(tags: &Value, added: &Value) -> Result<Value> {
    check_shapes(&json!({"tags": added}), &SHAPES)?;
    if added.as_object().into_iter().flatten().any(|(key, _)| key.starts_with("aws:")) {
        return Err(invalid("Tag keys must not start with aws:"));
    }
    let mut tags = tags.clone();
    merge(&mut tags, added);
    if tags.as_object().unwrap().len() > LIMIT {
        return Err(invalid(format!("A resource can have at most {LIMIT} tags")));
    }
    Ok(tags)
}

/// The API's id in an ARN, and the stage's name if it has one. Such an ARN names no account.
pub fn parse(arn: &str) -> Option<(&str, Option<&str>)> {
    let arn = Arn::of("apigateway", arn).filter(|arn| arn.account.is_empty())?;
    match arn.resource.split('/').collect::<Vec<_>>()[..] {
        ["", "apis", api] => Some((api, None)),
        ["", "apis", api, "stages", stage] => Some((api, Some(stage))),
        _ => None,
    }
}

fn tags_of<'a>(world: &'a mut World, request: &Request) -> Result<&'a mut Value> {
    let arn = &request.labels[0];
    let is_here = Arn::parse(arn).is_some_and(|arn| arn.region == request.scope.region);
    let Some((api, stage)) = parse(arn).filter(|_| is_here) else {
        return Err(invalid(format!("Invalid ARN specified in the request: {arn}")));
    };
    let api = find(world, request, api)?;
    let view = stage.map_or(Some(&mut api.view), |name| api.stages.get_mut(name));
    Ok(&mut view.ok_or_else(|| not_found("Invalid Stage identifier specified"))?["tags"])
}
