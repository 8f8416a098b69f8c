//! The log of calls that arrived over HTTP, from every account and Region.

use std::fmt;

use axum::http::HeaderMap;
use serde_json::Value;
use tokio::time::Instant;

use super::{FakeAws, Service, server, world::Scope};

#[derive(Clone)]
pub struct Call {
    pub service: Service,
    pub operation: &'static str,
    pub account: String,
    pub region: String,
    pub access_key: String,
    /// The name of a function, layer, repository, log group, rule, schedule, bucket or domain, a
    /// mapping's UUID, an API's id, `bucket/key`, or a role's or topic's ARN; otherwise empty.
    pub resource: String,
    /// For a call to IAM, the permissions boundary that its role had when the call arrived.
    pub boundary: Option<String>,
    /// The variable parts of the path, such as a function's name and then an alias's.
    pub labels: Vec<String>,
    /// The JSON or CBOR body, or a form as an object, or S3's XML as a string; otherwise null.
    pub body: Value,
    pub query: Vec<(String, String)>,
    pub headers: HeaderMap,
    /// None if the call hangs. For a dropped reply, the status that was lost.
    pub status: Option<u16>,
    /// The error code, if the call was refused.
    pub error: Option<String>,
    /// Whether the operation is one that changes something, whatever came of this call.
    pub is_write: bool,
    pub at: Instant,
}

impl Call {
    pub fn partition(&self) -> &'static str {
        Scope::new(&self.account, &self.region).partition()
    }

    /// The version or alias that a call to Lambda names, in its query or after the function's name.
    pub fn qualifier(&self) -> Option<&str> {
        if let Some((_, qualifier)) = self.query.iter().find(|(key, _)| key == "Qualifier") {
            return Some(qualifier);
        }
        let in_body = self.body["FunctionName"].as_str();
        let named = in_body.or(self.labels.first().map(String::as_str))?;
        let name = named.rsplit_once(":function:").map_or(named, |(_, rest)| rest);
        let is_function = name != named || !named.starts_with("arn:");
        Some(name.split_once(':').filter(|_| is_function)?.1)
    }
}

/// One line, as a body can hold megabytes of code.
impl fmt::Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}({})", self.operation, self.resource)?;
        match (self.status, &self.error) {
            (None, _) => write!(f, " hangs"),
            (Some(status), None) => write!(f, " {status}"),
            (Some(status), Some(code)) => write!(f, " {status} {code}"),
        }
    }
}

impl FakeAws {
    pub fn calls(&self) -> Vec<Call> {
        self.calls_where(|_| true)
    }

    pub fn last_call(&self) -> Option<Call> {
        self.world().calls.last().cloned()
    }

    pub fn calls_to(&self, operation: &str) -> Vec<Call> {
        server::assert_known(operation);
        self.calls_where(|call| call.operation == operation)
    }

    /// Refused calls count too.
    pub fn count(&self, operation: &str) -> usize {
        server::assert_known(operation);
        self.world().calls.iter().filter(|call| call.operation == operation).count()
    }

    /// Refused writes are included.
    pub fn writes(&self) -> Vec<Call> {
        self.calls_where(|call| call.is_write)
    }

    pub fn clear_calls(&self) {
        let mut world = self.world();
        let mut calls = std::mem::take(&mut world.calls);
        world.cleared_calls.append(&mut calls);
    }

    /// Those that were cleared too.
    pub fn all_calls(&self) -> Vec<Call> {
        let world = self.world();
        [world.cleared_calls.clone(), world.calls.clone()].concat()
    }

    /// Every request so far that was answered with a 501.
    pub fn unimplemented(&self) -> Vec<String> {
        self.world().unimplemented.clone()
    }

    /// Every write so far that was refused because another to its function or API was under way.
    pub fn overlapping_writes(&self) -> Vec<String> {
        self.world().overlaps.clone()
    }

    fn calls_where(&self, keep: impl Fn(&Call) -> bool) -> Vec<Call> {
        let world = self.world();
        world.calls.iter().filter(|c| keep(c)).cloned().collect()
    }
}
