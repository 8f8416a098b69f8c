//! The routes and integrations of one API, and which of them are a given function's.
//!
//! A route takes no mark. Each that the operator makes has an integration of its own, whose
//! description is the route's shape and the function's mark.

use std::collections::BTreeMap;

use aws_sdk_apigatewayv2::types as sdk;

use crate::api::route::RouteSettings;
use crate::api::status::Location;
use crate::model::wire::id::route_shape;
use crate::model::wire::mark;
use crate::model::wire::value::{Settings, Wire, as_set};

#[derive(Clone, Default)]
pub struct Routes {
    /// The value of the API's owner tag.
    pub owner: Option<String>,
    /// Both are by id.
    pub routes: BTreeMap<String, Route>,
    pub integrations: BTreeMap<String, Integration>,
}

#[derive(Clone, PartialEq)]
pub struct Route {
    pub key: String,
    pub shape: String,
    pub integration: String,
    pub authorization_type: String,
    pub authorizer_id: Option<String>,
    pub scopes: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub struct Integration {
    pub description: String,
    pub target: String,
    pub payload_format_version: Option<String>,
    pub timeout_in_millis: Option<i32>,
    /// It changes requests or responses, or calls with a role of its own.
    pub has_more: bool,
}

/// What a function has for the routes of one shape.
pub struct Holdings<'a> {
    pub route: Option<(&'a String, &'a Route)>,
    /// Someone else has a route of this shape.
    pub is_taken: bool,
    /// The ids of its marked integrations that no route uses.
    pub spare: Vec<&'a String>,
}

impl Routes {
    pub fn of<'a>(&'a self, function: &Location, shape: &str) -> Holdings<'a> {
        let description = mark::marked(function, Some(shape));
        let is_own = |route: &Route| {
            let integration = self.integrations.get(&route.integration);
            integration
                .is_some_and(|it| it.description == description || function.is_function(&it.target))
        };
        let mut routes = self.routes.iter().filter(|(_, route)| route.shape == shape);
        let route = routes.clone().find(|(_, route)| is_own(route));
        let marked = self.integrations.iter().filter(|(_, it)| it.description == description);
        Holdings {
            route,
            is_taken: route.is_none() && routes.next().is_some(),
            spare: marked.map(|(id, _)| id).filter(|id| !self.uses(id)).collect(),
        }
    }

    pub fn uses(&self, integration: &str) -> bool {
        self.routes.values().any(|route| route.integration == integration)
    }

    /// Returns the function's route of this shape. An integration that has no route is a wire that
    /// was left half made.
    pub fn wire(&self, function: &Location, shape: &str) -> Option<Wire> {
        let Holdings { route, spare, .. } = self.of(function, shape);
        let Some((_, route)) = route else {
            let settings = RouteSettings { route_key: shape.into(), ..RouteSettings::default() };
            return spare.first().map(|_| Wire::new("", Settings::Route(settings)));
        };
        let integration = self.integrations.get(&route.integration)?;
        let settings = RouteSettings {
            route_key: route.key.clone(),
            authorization_type: route.authorization_type.clone(),
            authorizer_id: route.authorizer_id.clone(),
            authorization_scopes: route.scopes.clone(),
            payload_format_version: integration.payload_format_version.clone(),
            timeout_in_millis: integration.timeout_in_millis,
        };
        Some(Wire {
            is_marked: mark::unmarked(function, &integration.description).1,
            is_irregular: integration.has_more || !spare.is_empty(),
            ..Wire::new(&integration.target, Settings::Route(settings))
        })
    }

    /// Returns the shape and the target of all that the function has.
    pub fn shapes_of<'a>(
        &'a self,
        function: &'a Location,
    ) -> impl Iterator<Item = (&'a str, &'a str)> {
        let routed = self.routes.values().filter_map(|route| {
            Some((route.shape.as_str(), self.integrations.get(&route.integration)?.target.as_str()))
        });
        let marked = self.integrations.values().filter_map(|it| {
            let (shape, is_marked) = mark::unmarked(function, &it.description);
            is_marked.then_some((shape, it.target.as_str()))
        });
        routed.chain(marked).filter(|(_, target)| function.is_function(target))
    }
}

impl Route {
    pub fn wanted(settings: &RouteSettings, integration: &str) -> Self {
        Self {
            key: settings.route_key.clone(),
            shape: route_shape(&settings.route_key),
            integration: integration.into(),
            authorization_type: settings.authorization_type.clone(),
            authorizer_id: settings.authorizer_id.clone(),
            scopes: settings.authorization_scopes.clone(),
        }
    }

    pub fn from_sdk(route: sdk::Route) -> Option<(String, Self)> {
        let key = route.route_key?;
        let mut scopes = route.authorization_scopes.unwrap_or_default();
        as_set(&mut scopes);
        let read = Self {
            shape: route_shape(&key),
            key,
            integration: integration_in(route.target.as_deref()).into(),
            authorization_type: route.authorization_type.map_or("NONE".into(), |it| it.to_string()),
            authorizer_id: route.authorizer_id.filter(|id| !id.is_empty()),
            scopes,
        };
        Some((route.route_id?, read))
    }
}

/// Returns the id of the integration in a route's target.
pub fn integration_in(target: Option<&str>) -> &str {
    target.and_then(|target| target.strip_prefix("integrations/")).unwrap_or_default()
}

impl Integration {
    pub fn wanted(function: &Location, target: &str, settings: &RouteSettings) -> Self {
        Self {
            description: mark::marked(function, Some(&route_shape(&settings.route_key))),
            target: target.into(),
            payload_format_version: settings.payload_format_version.clone(),
            timeout_in_millis: settings.timeout_in_millis,
            has_more: false,
        }
    }

    pub fn from_sdk(integration: sdk::Integration) -> Option<(String, Self)> {
        // Other tools name the function inside the ARN of Lambda's Invoke.
        let uri = integration.integration_uri.unwrap_or_default();
        let inner = uri.split_once("/functions/").and_then(|it| it.1.strip_suffix("/invocations"));
        let read = Self {
            description: integration.description.unwrap_or_default(),
            target: inner.unwrap_or(&uri).into(),
            payload_format_version: integration.payload_format_version,
            timeout_in_millis: integration.timeout_in_millis,
            has_more: integration.credentials_arn.is_some_and(|role| !role.is_empty())
                || integration.request_parameters.is_some_and(|it| !it.is_empty())
                || integration.response_parameters.is_some_and(|it| !it.is_empty()),
        };
        Some((integration.integration_id?, read))
    }
}
