//! An error, and how each service's protocol spells it.

use axum::response::Response;
use serde_json::{Value, json};

use super::{Service, element, json_reply, nested, reply, rpc_reply, text};
use crate::cbor;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub struct Error {
    pub status: u16,
    pub code: String,
    pub message: String,
    headers: Vec<(&'static str, String)>,
    /// Members of Lambda's or S3's body that differ from the usual. A client reads null as absent.
    members: Vec<(String, Value)>,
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

    pub fn with_member(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.members.push((name.to_owned(), value.into()));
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
        let rest = |body: Value| {
            let mut response = json_reply(*status, &body);
            response.headers_mut().insert("x-amzn-errortype", code.parse().unwrap());
            response
        };
        let mut response = match service {
            Service::Lambda => rest(self.lambda_body()),
            Service::Scheduler => rest(json!({"Message": self.message})),
            Service::ApiGateway => rest(json!({"message": self.message})),
            Service::Ecr | Service::Logs | Service::Sqs | Service::Events => {
                rpc_reply(*status, &json!({"__type": code, "message": self.message}))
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
                let members = self.members.iter().map(|(name, value)| element(name, text(value)));
                let body = nested("Error", &(xml() + &members.collect::<String>()));
                reply(*status, "application/xml", body)
            }
            Service::Sts | Service::Iam | Service::Sns => {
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
