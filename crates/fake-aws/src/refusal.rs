//! The refusals that any call can meet, in each service's own codes.

use crate::wire::{Error, Request, Service};

#[derive(Clone)]
pub enum Refusal {
    Exactly(Error),
    Throttle,
    ServerError,
    AccessDenied,
}

impl Refusal {
    pub fn error(&self, service: Service, request: &Request) -> Error {
        use Service::{
            ApiGateway, CloudWatch, Ecr, Events, Iam, Lambda, Logs, S3, Scheduler, Sns, Sqs, Sts,
        };
        let (status, code) = match (self, service) {
            (Self::Exactly(error), _) => return error.clone(),
            (Self::Throttle, Lambda | ApiGateway) => (429, "TooManyRequestsException"),
            (Self::Throttle, S3) => (503, "SlowDown"),
            (Self::Throttle, Ecr | Logs | Sqs | Events) => (400, "ThrottlingException"),
            (Self::Throttle, Scheduler) => (429, "ThrottlingException"),
            (Self::Throttle, Sts | Iam | CloudWatch | Sns) => (400, "Throttling"),
            (Self::ServerError, Lambda) => (500, "ServiceException"),
            (Self::ServerError, S3 | Sns) => (500, "InternalError"),
            (Self::ServerError, Ecr) => (500, "ServerException"),
            (Self::ServerError, Logs) => (503, "ServiceUnavailableException"),
            (Self::ServerError, Events) => (500, "InternalException"),
            (Self::ServerError, Scheduler) => (500, "InternalServerException"),
            (Self::ServerError, Sqs | Sts | Iam | CloudWatch | ApiGateway) => {
                (500, "InternalFailure")
            }
            (Self::AccessDenied, Lambda | Scheduler | ApiGateway) => (403, "AccessDeniedException"),
            (Self::AccessDenied, Sns) => (403, "AuthorizationError"),
            (Self::AccessDenied, Ecr | Logs | Events) => (400, "AccessDeniedException"),
            (Self::AccessDenied, S3 | Sqs | Sts | Iam | CloudWatch) => (403, "AccessDenied"),
        };
        let message = match self {
            Self::Throttle if service == ApiGateway => "Too Many Requests".to_owned(),
            Self::Throttle => "Rate exceeded".to_owned(),
            Self::AccessDenied => format!(
                "User: {} is not authorized to perform: {}:{} on resource: {}",
                request.scope.global_arn("iam", "user/test"),
                format!("{service:?}").to_lowercase(),
                request.operation,
                request.resource,
            ),
            _ => "The service encountered an internal error.".to_owned(),
        };
        Error::new(status, code, message)
    }
}
