//! Authorizers. Those for JWTs are checked, and those that call a function are only stored.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::{
    Api, Views, check_shapes, conflict, invalid,
    parts::{Context, Part, is_taken},
};
use crate::{
    constraint::{
        Rule::{Length, OneOf, Required},
        pattern,
    },
    shapes::Table,
    wire::{Result, merge, pick, text},
};

const MEMBERS: &str = "name authorizerType identitySource authorizerUri authorizerCredentialsArn \
    authorizerPayloadFormatVersion authorizerResultTtlInSeconds enableSimpleResponses";

static SHAPES: Table = LazyLock::new(|| {
    vec![
        ("name", vec![Required, Length(1, 128), pattern("[a-zA-Z0-9._-]+")]),
        ("authorizerType", vec![Required, OneOf(&["REQUEST", "JWT"])]),
        ("identitySource", vec![Required]),
    ]
});
static JWT_SHAPES: Table = LazyLock::new(|| {
    vec![
        ("identitySource", vec![Length(1, 1)]),
        ("identitySource.*", vec![pattern(r"\$request\.(header|querystring)\.[^\s]+")]),
        ("jwtConfiguration", vec![Required]),
        ("jwtConfiguration.issuer", vec![Required]),
        ("jwtConfiguration.audience", vec![Required, Length(1, 50)]),
    ]
});

pub struct Authorizer;

impl Part for Authorizer {
    const NOUN: &str = "Authorizer";
    const ID: &str = "authorizerId";
    const LIMIT: usize = 10;

    fn all(api: &mut Api) -> &mut Views {
        &mut api.authorizers
    }

    fn initial(_: &Context) -> Result<Value> {
        Ok(json!({}))
    }

    fn change(view: &mut Value, context: &Context) -> Result<()> {
        let body = &context.request.body;
        merge(view, &pick(body, MEMBERS));
        if body["jwtConfiguration"].is_object() {
            merge(&mut view["jwtConfiguration"], &body["jwtConfiguration"]);
        }
        check_shapes(view, &SHAPES)?;
        if is_taken::<Self>(&context.api.authorizers, view, "name") {
            let name = text(&view["name"]);
            return Err(invalid(format!(
                "Authorizer name must be unique. Authorizer {name} already exists in this API."
            )));
        }
        if view["authorizerType"] == "JWT" {
            check_shapes(view, &JWT_SHAPES)?;
        }
        // API Gateway fetches the discovery document of an issuer that it is sent.
        let Some(issuer) = body["jwtConfiguration"]["issuer"].as_str() else { return Ok(()) };
        let is_down = context.world.issuers_down.contains(issuer.trim_end_matches('/'));
        if is_down || !issuer.starts_with("https://") {
            return Err(invalid(format!(
                "Invalid issuer: {issuer}. Issuer must have a valid discovery endpoint ended with \
                 '/.well-known/openid-configuration'"
            )));
        }
        Ok(())
    }

    fn check_unused(id: &str, context: &Context) -> Result<()> {
        let Some(route) = context.api.routes.values().find(|it| it["authorizerId"] == id) else {
            return Ok(());
        };
        let name = text(&context.api.authorizers[id]["name"]);
        let key = text(&route["routeKey"]);
        Err(conflict(format!("Cannot delete authorizer '{name}', is referenced in route: {key}")))
    }
}
