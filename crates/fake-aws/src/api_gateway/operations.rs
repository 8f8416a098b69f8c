//! Which operation a request is for.

use super::{
    apis,
    authorizers::Authorizer,
    integrations::Integration,
    mappings,
    parts::{create, delete, get, list, update},
    routes::Route,
    stages::{self, Stage},
    tags,
};
use crate::{
    rest,
    wire::{Operation, Request},
};

#[rustfmt::skip]
pub const OPERATIONS: &[Operation] = &[
    Operation::write("CreateApi", "POST /v2/apis", apis::create),
    Operation::read("GetApis", "GET /v2/apis", apis::list),
    Operation::read("GetApi", "GET /v2/apis/{apiId}", apis::get),
    Operation::write("UpdateApi", "PATCH /v2/apis/{apiId}", apis::update),
    Operation::write("DeleteApi", "DELETE /v2/apis/{apiId}", apis::delete),
    Operation::write("DeleteCorsConfiguration", "DELETE /v2/apis/{apiId}/cors", apis::delete_cors),
    Operation::write("TagResource", "POST /v2/tags/{resourceArn}", tags::tag),
    Operation::write("UntagResource", "DELETE /v2/tags/{resourceArn}", tags::untag),
    Operation::write("CreateStage", "POST /v2/apis/{apiId}/stages", create::<Stage>),
    Operation::read("GetStages", "GET /v2/apis/{apiId}/stages", list::<Stage>),
    Operation::read("GetStage", "GET /v2/apis/{apiId}/stages/{stageName}", get::<Stage>),
    Operation::write("UpdateStage", "PATCH /v2/apis/{apiId}/stages/{stageName}", update::<Stage>),
    Operation::write("DeleteStage", "DELETE /v2/apis/{apiId}/stages/{stageName}", delete::<Stage>),
    Operation::write("DeleteAccessLogSettings",
        "DELETE /v2/apis/{apiId}/stages/{stageName}/accesslogsettings", stages::delete_access_logs),
    Operation::write("CreateAuthorizer", "POST /v2/apis/{apiId}/authorizers", create::<Authorizer>),
    Operation::read("GetAuthorizers", "GET /v2/apis/{apiId}/authorizers", list::<Authorizer>),
    Operation::read("GetAuthorizer",
        "GET /v2/apis/{apiId}/authorizers/{authorizerId}", get::<Authorizer>),
    Operation::write("UpdateAuthorizer",
        "PATCH /v2/apis/{apiId}/authorizers/{authorizerId}", update::<Authorizer>),
    Operation::write("DeleteAuthorizer",
        "DELETE /v2/apis/{apiId}/authorizers/{authorizerId}", delete::<Authorizer>),
    Operation::write("CreateIntegration",
        "POST /v2/apis/{apiId}/integrations", create::<Integration>),
    Operation::read("GetIntegrations", "GET /v2/apis/{apiId}/integrations", list::<Integration>),
    Operation::read("GetIntegration",
        "GET /v2/apis/{apiId}/integrations/{integrationId}", get::<Integration>),
    Operation::write("UpdateIntegration",
        "PATCH /v2/apis/{apiId}/integrations/{integrationId}", update::<Integration>),
    Operation::write("DeleteIntegration",
        "DELETE /v2/apis/{apiId}/integrations/{integrationId}", delete::<Integration>),
    Operation::write("CreateRoute", "POST /v2/apis/{apiId}/routes", create::<Route>),
    Operation::read("GetRoutes", "GET /v2/apis/{apiId}/routes", list::<Route>),
    Operation::read("GetRoute", "GET /v2/apis/{apiId}/routes/{routeId}", get::<Route>),
    Operation::write("UpdateRoute", "PATCH /v2/apis/{apiId}/routes/{routeId}", update::<Route>),
    Operation::write("DeleteRoute", "DELETE /v2/apis/{apiId}/routes/{routeId}", delete::<Route>),
    Operation::write("CreateApiMapping",
        "POST /v2/domainnames/{domainName}/apimappings", mappings::create),
    Operation::read("GetApiMappings",
        "GET /v2/domainnames/{domainName}/apimappings", mappings::list),
    Operation::write("UpdateApiMapping",
        "PATCH /v2/domainnames/{domainName}/apimappings/{apiMappingId}", mappings::update),
    Operation::write("DeleteApiMapping",
        "DELETE /v2/domainnames/{domainName}/apimappings/{apiMappingId}", mappings::delete),
];

pub fn route(request: &mut Request) -> Option<&'static Operation> {
    let operation = rest::route(OPERATIONS, request)?;
    name_resource(request);
    Some(operation)
}

/// The first label is an API's id, a domain's name, or the ARN of an API or of one of its stages.
pub fn name_resource(request: &mut Request) {
    let label = request.labels.first().map_or("", String::as_str);
    request.resource = tags::parse(label).map_or(label, |(api, _)| api).to_owned();
}
