//! An operation that another user runs: it is not logged, and meets no fault.

use std::{mem, time::Duration};

use axum::{body::to_bytes, response::Response};
use futures::FutureExt;
use serde_json::Value;

use super::{
    FakeAws, api_gateway, events, lambda, rest, scheduler, server, sns,
    wire::{self, Operation, Request, Service},
};

const SERVICES: [Service; 7] = [
    Service::Lambda,
    Service::Logs,
    Service::Iam,
    Service::Events,
    Service::Scheduler,
    Service::Sns,
    Service::ApiGateway,
];

impl FakeAws {
    /// `input` has the members of the path, the query and the body side by side, named as in the
    /// API reference. Returns the reply's body, or null, and panics if the call is refused.
    ///
    /// For IAM they are named as in the query protocol, such as `Tags.member.1.Key`, the reply is
    /// null, and every reader sees the role's new state at once. SNS's reply is null too, and its
    /// `Attributes` may be an object. For EventBridge, Scheduler and API Gateway the members are
    /// named as on the wire, but that of a tagged API is `resourceArn`.
    ///
    /// A write first ends the work in progress on its function or mapping, and settles at once,
    /// except for what `hold_part` holds.
    pub fn console(&self, operation: &str, input: Value) -> Value {
        let result = self.try_console(operation, input);
        result.unwrap_or_else(|error| panic!("AWS refused {operation}: {error}"))
    }

    /// The error is `code: message`.
    pub fn try_console(&self, operation: &str, input: Value) -> Result<Value, String> {
        let mut request = Request::new(self.scope.clone(), input);
        let (service, found) = find(operation, &request.body);
        address(service, found, &mut request);

        let result = self.run_at_once(service, found, &request);
        let response = result.map_err(|error| format!("{}: {}", error.code, error.message))?;
        let body = to_bytes(response.into_body(), usize::MAX).now_or_never();
        Ok(serde_json::from_slice(&body.unwrap().unwrap()).unwrap_or_default())
    }

    pub(crate) fn run_at_once(
        &self,
        service: Service,
        operation: &Operation,
        request: &Request,
    ) -> wire::Result<Response> {
        let mut world = self.world();
        let writes_to_lambda = service == Service::Lambda && operation.is_write;
        if writes_to_lambda {
            world.region(&request.scope).lambda.finish_now(&request.resource);
        }
        let delay = mem::replace(&mut world.quirks.settle_delay, Duration::ZERO);
        let result = (operation.handler)(&mut world, request);
        world.quirks.settle_delay = delay;
        if writes_to_lambda {
            world.region(&request.scope).lambda.finish_now(&request.resource);
        }
        if result.is_ok() && writes_to_lambda {
            let person = request.scope.global_arn("iam", "user/console");
            world.announce_call(operation.name, request, &person, None);
        }
        world.settle();
        result
    }
}

/// Three services share the names of their tagging calls, so the input tells which is meant.
fn find(name: &str, input: &Value) -> (Service, &'static Operation) {
    let tagged = input["resourceArn"]
        .as_str()
        .map(|arn| if arn.contains(":apigateway:") { Service::ApiGateway } else { Service::Logs });
    let found = tagged.into_iter().chain(SERVICES).find_map(|service| {
        Some((service, server::operations(service).iter().find(|known| known.name == name)?))
    });
    found.unwrap_or_else(|| panic!("the console has no operation {name}"))
}

/// Fills in what routing finds in a request that comes over HTTP.
fn address(service: Service, operation: &Operation, request: &mut Request) {
    if matches!(service, Service::Lambda | Service::Scheduler | Service::ApiGateway) {
        rest::address(operation, request);
    }
    match service {
        Service::Lambda => lambda::name_resource(request),
        Service::Events => events::name_resource(request),
        Service::Scheduler => scheduler::name_resource(request),
        Service::Sns => sns::name_resource(request),
        Service::ApiGateway => api_gateway::name_resource(request),
        _ => {}
    }
}
