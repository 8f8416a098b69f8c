//! Routes, each of which leads a method and a path to an integration.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::{
    Api, Views, check_shapes, conflict, drop_cleared, invalid,
    parts::{Context, Part, is_taken},
};
use crate::{
    constraint::{
        Rule::{OneOf, Required},
        whole,
    },
    shapes::Table,
    wire::{Result, merge, pick, text},
};

const MEMBERS: &str =
    "routeKey target authorizationType authorizerId authorizationScopes operationName";

static SHAPES: Table = LazyLock::new(|| {
    vec![
        ("routeKey", vec![Required]),
        ("authorizationType", vec![OneOf(&["NONE", "AWS_IAM", "CUSTOM", "JWT"])]),
    ]
});

/// No segment is empty, a variable is a whole segment, and only the last may be greedy.
static KEY: LazyLock<Regex> = LazyLock::new(|| {
    let segment = r"/([^/{}\s]+|\{[\w.:-]+\})";
    let path = format!(r"/|({segment})+|({segment})*/\{{[\w.:-]+\+\}}");
    whole(&format!(r"\$default|(ANY|GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS) ({path})"))
});

pub struct Route;

impl Part for Route {
    const NOUN: &str = "Route";
    const ID: &str = "routeId";
    const LIMIT: usize = 300;

    fn all(api: &mut Api) -> &mut Views {
        &mut api.routes
    }

    fn initial(_: &Context) -> Result<Value> {
        Ok(json!({"apiKeyRequired": false, "authorizationType": "NONE"}))
    }

    fn change(view: &mut Value, Context { request, api, .. }: &Context) -> Result<()> {
        merge(view, &pick(&request.body, MEMBERS));
        drop_cleared(view);
        check_shapes(view, &SHAPES)?;
        let key = text(&view["routeKey"]);
        if !KEY.is_match(key) {
            return Err(invalid(
                "The provided route key is not formatted properly for HTTP protocol. Format should \
                 be \"<HTTP METHOD> /<RESOURCE PATH>\" or \"$default\"",
            ));
        }
        if is_taken::<Self>(&api.routes, view, "routeKey") {
            return Err(conflict(format!("Route with key {key} already exists for this API")));
        }
        if view.get("target").is_some() && api.integration_of(view).is_none() {
            return Err(invalid("Invalid Integration identifier specified"));
        }
        check_authorizer(view, api)
    }

    fn check_unused(_: &str, _: &Context) -> Result<()> {
        Ok(())
    }
}

/// A route that is changed to need no authorizer keeps its id, unless that is cleared too.
fn check_authorizer(route: &Value, api: &Api) -> Result<()> {
    let authorizer = api.authorizers.get(text(&route["authorizerId"]));
    let is_of = |kind: &str| authorizer.is_some_and(|it| it["authorizerType"] == kind);
    let is_valid = match text(&route["authorizationType"]) {
        "JWT" => is_of("JWT"),
        "CUSTOM" => is_of("REQUEST"),
        _ => route["authorizerId"].is_null() || authorizer.is_some(),
    };
    if is_valid {
        return Ok(());
    }
    Err(invalid(
        "Invalid authorizer ID specified. Setting the authorization type to CUSTOM or JWT requires \
         a valid authorizer.",
    ))
}
