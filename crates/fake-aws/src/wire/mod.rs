//! Requests, replies and errors, and how each service's protocol spells them.

mod error;

use axum::{
    body::{Body, Bytes},
    http::{HeaderMap, Method},
    response::Response,
};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::error::{Error, Result};
use super::world::{Scope, World, uuid};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub enum Service {
    Lambda,
    S3,
    Ecr,
    Sts,
    Iam,
    Logs,
    CloudWatch,
    Sqs,
    /// EventBridge's rules.
    Events,
    Scheduler,
    Sns,
    /// Version 2, for HTTP APIs.
    ApiGateway,
}

impl Service {
    pub const SIGNING_NAMES: &[(&str, Self)] = &[
        ("lambda", Self::Lambda),
        ("s3", Self::S3),
        ("ecr", Self::Ecr),
        ("sts", Self::Sts),
        ("sqs", Self::Sqs),
        ("iam", Self::Iam),
        ("logs", Self::Logs),
        ("monitoring", Self::CloudWatch),
        ("events", Self::Events),
        ("scheduler", Self::Scheduler),
        ("sns", Self::Sns),
        ("apigateway", Self::ApiGateway),
    ];
}

pub struct Operation {
    pub name: &'static str,
    /// What selects the operation, in a form that its service's `route` understands.
    pub route: &'static str,
    pub is_write: bool,
    pub handler: Handler,
}

pub type Handler = fn(&mut World, &Request) -> Result<Response>;

impl Operation {
    pub const fn read(name: &'static str, route: &'static str, handler: Handler) -> Self {
        Self { name, route, is_write: false, handler }
    }

    pub const fn write(name: &'static str, route: &'static str, handler: Handler) -> Self {
        Self { is_write: true, ..Self::read(name, route, handler) }
    }
}

pub struct Request {
    /// An update from the console that is to be accepted and then fail.
    pub is_doomed: bool,
    /// None for what a test does at the console.
    pub service: Option<Service>,
    pub scope: Scope,
    pub access_key: String,
    pub method: Method,
    /// Still percent-encoded, so that an encoded slash does not split a segment.
    pub path: String,
    pub query: Vec<(String, String)>,
    pub headers: HeaderMap,
    pub body: Value,
    pub body_size: usize,
    /// The body of an upload to S3, which is not parsed.
    pub object: Bytes,
    /// There is a body, but it could not be parsed.
    pub is_malformed: bool,
    /// Empty until the request is routed, and for what a test does at the console.
    pub operation: &'static str,
    /// The variable parts of the path, decoded.
    pub labels: Vec<String>,
    pub resource: String,
    /// The permissions boundary of the role that a call to IAM is about.
    pub boundary: Option<String>,
}

impl Request {
    pub fn new(scope: Scope, body: Value) -> Self {
        Self {
            is_doomed: false,
            service: None,
            scope,
            access_key: String::new(),
            method: Method::GET,
            path: String::new(),
            query: Vec::new(),
            headers: HeaderMap::new(),
            body,
            body_size: 0,
            object: Bytes::new(),
            is_malformed: false,
            operation: "",
            labels: Vec::new(),
            resource: String::new(),
            boundary: None,
        }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn parameter(&self, name: &str) -> Option<&str> {
        let (_, value) = self.query.iter().find(|(key, _)| key == name)?;
        Some(value)
    }
}

pub fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

/// The pairs of a query string or a form.
pub fn pairs(text: &str) -> Vec<(String, String)> {
    text.replace('+', " ")
        .split('&')
        .filter(|pair| !pair.is_empty())
        .map(|pair| pair.split_once('=').unwrap_or((pair, "")))
        .map(|(key, value)| (decode(key), decode(value)))
        .collect()
}

/// A JSON string, or `""` for anything else.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A JSON list, or no items for anything else.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Those of an object's members that are named in a list that spaces separate, and are not null.
pub fn pick(object: &Value, names: &str) -> Value {
    let present = names.split(' ').filter(|name| !object[name].is_null());
    present.map(|name| (name, object[name].clone())).collect()
}

/// Sets each member that `changes` has, and keeps the others.
pub fn merge(object: &mut Value, changes: &Value) {
    for (name, value) in changes.as_object().into_iter().flatten() {
        object[name] = value.clone();
    }
}

/// Whether a word is among those of a list that spaces separate.
pub fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry == word)
}

pub fn reply(status: u16, content_type: &str, body: impl Into<Body>) -> Response {
    Response::builder()
        .status(status)
        .header("content-type", content_type)
        .header("x-amzn-requestid", uuid())
        .body(body.into())
        .unwrap()
}

pub fn json_reply(status: u16, body: &Value) -> Response {
    reply(status, "application/json", body.to_string())
}

/// A reply in the JSON protocol, whose requests name their operation in a header.
pub fn rpc_reply(status: u16, body: &Value) -> Response {
    reply(status, "application/x-amz-json-1.1", body.to_string())
}

/// A reply in the query protocol of STS, IAM and SNS.
pub fn query_reply(request: &Request, members: &str) -> Response {
    let name = request.operation;
    let body = format!("<{name}Response><{name}Result>{members}</{name}Result></{name}Response>");
    reply(200, "text/xml", body)
}

pub fn no_content() -> Response {
    reply(204, "application/json", Body::empty())
}

pub fn element(name: &str, text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;");
    format!("<{name}>{}</{name}>", text.replace('>', "&gt;"))
}

/// An element around others, which are already escaped.
pub fn nested(name: &str, xml: &str) -> String {
    format!("<{name}>{xml}</{name}>")
}
