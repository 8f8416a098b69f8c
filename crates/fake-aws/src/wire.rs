//! Requests, replies and errors, and how each service's protocol spells them.

use axum::{
    body::Body,
    http::{HeaderMap, Method},
    response::Response,
};
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::{
    cbor,
    world::{Scope, World, uuid},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
pub enum Service {
    Lambda,
    S3,
    Ecr,
    Sts,
    Iam,
    Logs,
    CloudWatch,
    Sqs,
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

/// A reply in the query protocol of STS and IAM.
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

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub struct Error {
    pub status: u16,
    pub code: String,
    pub message: String,
    headers: Vec<(&'static str, String)>,
    /// Members of Lambda's body that differ from the usual. A client reads null as absent.
    members: Vec<(&'static str, Value)>,
}

impl Error {
    pub fn new(status: u16, code: &str, message: impl Into<String>) -> Self {
        Self {
            status,
            code: code.to_owned(),
            message: message.into(),
            headers: Vec::new(),
            members: Vec::new(),
        }
    }

    pub fn unimplemented(what: impl Into<String>) -> Self {
        Self::new(501, "NotImplemented", what)
    }

    pub fn with_header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub fn with_member(mut self, name: &'static str, value: impl Into<Value>) -> Self {
        self.members.push((name, value.into()));
        self
    }

    /// A few of Lambda's errors do not say whose fault they are.
    pub fn without_type(self) -> Self {
        self.with_member("Type", Value::Null)
    }

    pub fn without_message(self) -> Self {
        self.with_member("Message", Value::Null)
    }

    pub fn render(&self, service: Service) -> Response {
        let Self { status, code, .. } = self;
        let xml = || element("Code", code) + &element("Message", &self.message);
        let party = if *status < 500 { "Sender" } else { "Receiver" };
        let mut response = match service {
            Service::Lambda => {
                let mut response = json_reply(*status, &self.lambda_body());
                let headers = response.headers_mut();
                headers.insert("x-amzn-errortype", code.parse().unwrap());
                response
            }
            Service::Ecr | Service::Logs | Service::Sqs => {
                let body = json!({"__type": code, "message": self.message});
                reply(*status, "application/x-amz-json-1.1", body.to_string())
            }
            // CloudWatch once spoke the query protocol, and clients still take the code from here.
            Service::CloudWatch => {
                let body = json!({"__type": code, "message": self.message});
                let mut response = cbor::reply(*status, &body);
                let value = format!("{code};{party}").parse().unwrap();
                response.headers_mut().insert("x-amzn-query-error", value);
                response
            }
            // The server strips the body from the reply to a HEAD, which leaves only the status.
            Service::S3 => {
                let body = format!("<Error>{}</Error>", xml());
                reply(*status, "application/xml", body)
            }
            Service::Sts | Service::Iam => {
                let error = element("Type", party) + &xml();
                let body = format!("<ErrorResponse><Error>{error}</Error></ErrorResponse>");
                reply(*status, "text/xml", body)
            }
        };
        for (name, value) in &self.headers {
            response.headers_mut().insert(*name, value.parse().unwrap());
        }
        response
    }

    fn lambda_body(&self) -> Value {
        let message = &self.message;
        let mut body = match self.status {
            429 => json!({"Type": "User", "message": message, "Reason": "CallerRateLimitExceeded"}),
            // Lambda's errors disagree on the case of this member.
            404 if self.code.starts_with("Provisioned") => {
                json!({"Type": "User", "message": message})
            }
            403 | 404 => json!({"Type": "User", "Message": message}),
            500.. => json!({"Type": "Service", "Message": message}),
            _ => json!({"Type": "User", "message": message}),
        };
        for (name, value) in &self.members {
            body[name] = value.clone();
        }
        body
    }
}
