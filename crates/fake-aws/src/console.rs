//! Any operation of Lambda, IAM or CloudWatch Logs, run by another user: unlogged, and meeting no
//! fault.

use std::{mem, time::Duration};

use axum::{body::to_bytes, response::Response};
use futures::FutureExt;
use serde_json::Value;

use super::{
    FakeAws, iam, lambda, logs,
    wire::{self, Operation, Request},
};

impl FakeAws {
    /// `input` has the members of the path, the query and the body side by side, named as in the
    /// API reference. Returns the reply's body, or null, and panics if the call is refused.
    ///
    /// For IAM they are named as in the query protocol, such as `Tags.member.1.Key`, the reply is
    /// null, and every reader sees the role's new state at once.
    ///
    /// A write first ends the work in progress on its function or mapping, and settles at once,
    /// except for what `hold_part` holds.
    pub fn console(&self, operation: &str, input: Value) -> Value {
        let result = self.try_console(operation, input);
        result.unwrap_or_else(|error| panic!("AWS refused {operation}: {error}"))
    }

    /// The error is `code: message`.
    pub fn try_console(&self, operation: &str, input: Value) -> Result<Value, String> {
        let mut known =
            lambda::OPERATIONS.iter().chain(logs::OPERATIONS).chain(iam::service::OPERATIONS);
        let mut request = Request::new(self.scope.clone(), input);
        // The two services share the names of their tagging calls, but not those of the members.
        let is_logs = !request.body["resourceArn"].is_null();
        let found = if is_logs {
            known.rfind(|known| known.name == operation)
        } else {
            known.find(|known| known.name == operation)
        };
        let found = found.unwrap_or_else(|| panic!("the console has no operation {operation}"));
        lambda::address(found, &mut request);

        let result = self.run_at_once(found, &request);
        let response = result.map_err(|error| format!("{}: {}", error.code, error.message))?;
        let body = to_bytes(response.into_body(), usize::MAX).now_or_never();
        Ok(serde_json::from_slice(&body.unwrap().unwrap()).unwrap_or_default())
    }

    pub(crate) fn run_at_once(
        &self,
        operation: &Operation,
        request: &Request,
    ) -> wire::Result<Response> {
        let mut world = self.world();
        if operation.is_write {
            world.region(&request.scope).lambda.finish_now(&request.resource);
        }
        let delay = mem::replace(&mut world.quirks.settle_delay, Duration::ZERO);
        let result = (operation.handler)(&mut world, request);
        world.quirks.settle_delay = delay;
        if operation.is_write {
            world.region(&request.scope).lambda.finish_now(&request.resource);
        }
        let is_lambda = !operation.route.starts_with("Logs_")
            && iam::service::operation(operation.name).is_none();
        if result.is_ok() && operation.is_write && is_lambda {
            let person = request.scope.global_arn("iam", "user/console");
            world.announce_call(operation.name, request, &person, None);
        }
        world.settle();
        result
    }
}
