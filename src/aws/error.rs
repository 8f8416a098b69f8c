//! From an SDK error to a reason and a cure.
//!
//! Lambda answers most faults with the same 400, so the message decides. What is not recognised is
//! retried: `Stalled` fails a GitOps sync at once, and so is never the guess.

use std::error::Error;
use std::sync::LazyLock;

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use regex::Regex;

use crate::model::env::Env;
use crate::model::problem::{Problem, Reason, causes};

/// A failed call. `message` may quote the request, secrets included.
pub struct Fault {
    /// Absent when no answer came.
    pub status: Option<u16>,
    pub code: String,
    message: String,
}

const APPEARS: &str = "it is tried again until that exists; check the spelling if this lasts";
const GRANT: &str = "give the execution role that permission, and it goes on by itself";
const CORRECT: &str = "correct the spec";
const RETRIED: &str = "it is tried again";
const ARTIFACT: &str = "replace the artifact";
const CREDENTIALS: &str = "renew the operator's AWS credentials";
const QUOTA: &str = "free some of that quota, or have it raised";

pub const TOO_LARGE_UNZIPPED: &str = "Unzipped size must be smaller";

/// Fragments of messages. The first that is found decides.
const BY_MESSAGE: &[(&str, Reason, &str)] = &[
    ("throttled by EC2", Reason::Throttled, RETRIED),
    (
        "cannot be assumed by Lambda",
        Reason::DependencyMissing,
        "create the role, and let lambda.amazonaws.com assume it",
    ),
    ("execution role does not have permissions", Reason::DependencyMissing, GRANT),
    ("ensure the role can perform", Reason::DependencyMissing, GRANT),
    ("KMS key is invalid for CreateGrant", Reason::DependencyMissing, APPEARS),
    (
        "does not have permission to access the ECR image",
        Reason::AccessDenied,
        "let lambda.amazonaws.com pull it in the repository's policy",
    ),
    ("PermanentRedirect", Reason::InvalidSpec, "use a bucket in the function's region"),
    ("NoSuchBucket", Reason::DependencyMissing, APPEARS),
    ("NoSuchKey", Reason::DependencyMissing, APPEARS),
    ("NoSuchVersion", Reason::DependencyMissing, APPEARS),
    ("InvalidSubnetID.NotFound", Reason::DependencyMissing, APPEARS),
    ("InvalidGroup.NotFound", Reason::DependencyMissing, APPEARS),
    ("not all are in the available life cycle state", Reason::DependencyMissing, APPEARS),
    ("Stream not found", Reason::DependencyMissing, APPEARS),
    ("The destination ARN", Reason::DependencyMissing, APPEARS),
    ("principal was invalid", Reason::DependencyMissing, APPEARS),
    ("should not be lower than", Reason::LimitExceeded, "reserve at least what is provisioned"),
    ("should not be greater than", Reason::LimitExceeded, "reserve at least what is provisioned"),
    ("does not exist", Reason::DependencyMissing, APPEARS),
    ("Could not unzip uploaded file", Reason::InvalidValue, ARTIFACT),
    ("media type for the source image", Reason::InvalidValue, ARTIFACT),
    (TOO_LARGE_UNZIPPED, Reason::InvalidValue, "make the code or the layers smaller"),
    (
        "Zipped size must be smaller",
        Reason::InvalidValue,
        "make the zip smaller, or deploy it from S3",
    ),
    ("exceeded the 4KB limit", Reason::InvalidValue, "shorten or remove some variables"),
    (
        "below its minimum value",
        Reason::LimitExceeded,
        "reserve less, or have the account's concurrency raised",
    ),
    ("exceeds resource tag limit", Reason::LimitExceeded, "remove some tags"),
    ("enum value set", Reason::InvalidSpec, CORRECT),
    ("is no longer supported", Reason::InvalidSpec, "write a runtime that Lambda supports"),
    (
        "Two different versions of the same layer",
        Reason::InvalidSpec,
        "list each layer once in spec.layers",
    ),
    (
        "Layers are not in the same region",
        Reason::InvalidSpec,
        "list layers of the function's region in spec.layers",
    ),
    ("reserved keys", Reason::InvalidSpec, CORRECT),
    ("when updating a function with packageType", Reason::InvalidSpec, CORRECT),
    ("not reachable in this region", Reason::InvalidSpec, "write an ARN of the function's region"),
];

impl Fault {
    pub fn mentions(&self, fragment: &str) -> bool {
        self.message.contains(fragment)
    }

    /// AWS said that the thing is not there. A 404 from a proxy, or for another region, does not.
    pub fn is_absence(&self) -> bool {
        matches!(
            self.code.as_str(),
            "ResourceNotFoundException" | "ProvisionedConcurrencyConfigNotFoundException"
        ) && !self.mentions("not reachable in this region")
    }

    /// AWS is known not to have acted. After a 5xx or a lost reply, it may have.
    pub fn is_refusal(&self) -> bool {
        self.status.is_some_and(|status| (400..500).contains(&status))
    }

    /// For a read of `what`.
    pub fn unread(&self, what: &str) -> Problem {
        let (reason, cure) = self.by_code();
        // A read has no input that a person could correct.
        let reason = match reason {
            Reason::AccessDenied | Reason::Throttled => reason,
            _ => Reason::AwsError,
        };
        let cause = self.cause(&self.message);
        let message = format!("could not read {what} ({cause}): {cure}");
        reason.because(message).unsure()
    }

    /// For a write, where `doing` completes "could not …" and the request carried `secrets`.
    pub fn unwritten(&self, doing: &str, secrets: &Env) -> Problem {
        let known = BY_MESSAGE.iter().find(|(text, ..)| self.mentions(text));
        let (reason, cure) = match known {
            Some((_, reason, cure)) if self.is_refusal() && !self.is_absence() => (*reason, *cure),
            _ => self.by_code(),
        };
        let cause = self.cause(&secrets.redact(&self.message));
        reason.because(format!("could not {doing} ({cause}): {cure}"))
    }

    fn by_code(&self) -> (Reason, &'static str) {
        match (self.code.as_str(), self.status) {
            // The SDK assumes the role on its way to the call, and reports that as no answer.
            (_, None) if self.mentions("AccessDenied") => (
                Reason::AccessDenied,
                "let the operator assume the role, in its IAM policy and in the role's trust policy, and check externalId",
            ),
            (_, None) if self.mentions("ExpiredToken") => (Reason::AccessDenied, CREDENTIALS),
            (_, Some(429))
            | ("Throttling" | "ThrottlingException" | "SlowDown" | "EC2ThrottledException", _) => {
                (Reason::Throttled, RETRIED)
            }
            (
                "ExpiredToken"
                | "ExpiredTokenException"
                | "InvalidClientTokenId"
                | "UnrecognizedClientException",
                _,
            ) => (Reason::AccessDenied, CREDENTIALS),
            ("AccessDenied" | "AccessDeniedException", _) | (_, Some(403)) => {
                (Reason::AccessDenied, "allow it in the operator's IAM policy")
            }
            ("ResourceNotFoundException" | "CodeSigningConfigNotFoundException", _) => {
                (Reason::DependencyMissing, APPEARS)
            }
            (
                "ValidationException" | "PublicPolicyException" | "InvalidRequestContentException",
                _,
            ) => (Reason::InvalidSpec, CORRECT),
            ("RequestEntityTooLargeException", _) => (Reason::InvalidValue, "make it smaller"),
            ("InvalidCodeSignatureException" | "CodeVerificationFailedException", _) => {
                (Reason::InvalidValue, "sign the artifact as the signing configuration demands")
            }
            (
                "CodeStorageExceededException"
                | "PolicyLengthExceededException"
                | "AliasLimitExceededException",
                _,
            ) => (Reason::LimitExceeded, QUOTA),
            _ => (Reason::AwsError, RETRIED),
        }
    }

    fn cause(&self, message: &str) -> String {
        let message = without_request_ids(message);
        match (self.code.as_str(), message.trim_end_matches(['.', ' ']), self.status) {
            ("", "", Some(status)) => format!("HTTP {status}"),
            ("", text, _) | (text, "", _) => text.to_owned(),
            (code, text, _) => format!("{code}: {text}"),
        }
    }

    /// A fault that AWS reports inside a successful answer.
    pub fn embedded(code: Option<&str>, message: Option<&str>) -> Self {
        Self {
            status: Some(403),
            code: code.unwrap_or_default().into(),
            message: message.unwrap_or_default().into(),
        }
    }

    pub fn unanswered(error: &dyn Error) -> Self {
        Self { status: None, code: String::new(), message: causes(error) }
    }
}

impl<E: ProvideErrorMetadata + Error + 'static> From<SdkError<E, HttpResponse>> for Fault {
    fn from(error: SdkError<E, HttpResponse>) -> Self {
        match &error {
            SdkError::ServiceError(answer) => Self {
                status: Some(answer.raw().status().as_u16()),
                code: answer.err().code().unwrap_or_default().into(),
                message: answer.err().message().unwrap_or_default().into(),
            },
            _ => Self::unanswered(&error),
        }
    }
}

/// An id that differs at each try would make each try a new status and a new Event.
fn without_request_ids(message: &str) -> String {
    static REQUEST_ID: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?i)[;,]? ?(extended )?request ?id: [\w+/=-]+").ok());
    match REQUEST_ID.as_ref() {
        Some(pattern) => pattern.replace_all(message, "").into_owned(),
        None => message.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(status: u16, code: &str, message: &str) -> Fault {
        Fault { status: Some(status), code: code.into(), message: message.into() }
    }

    #[test]
    fn errors_are_classed_by_what_cures_them() {
        let invalid = "InvalidParameterValueException";
        for (status, code, message, reason) in [
            (
                400,
                invalid,
                "The role defined for the function cannot be assumed by Lambda.",
                Reason::DependencyMissing,
            ),
            (400, invalid, "Your request has been throttled by EC2", Reason::Throttled),
            (
                400,
                invalid,
                "Layer version arn:aws:lambda:x does not exist.",
                Reason::DependencyMissing,
            ),
            (400, invalid, "Could not unzip uploaded file.", Reason::InvalidValue),
            (400, invalid, "python2.7 is no longer supported", Reason::InvalidSpec),
            (400, invalid, "something never seen before", Reason::AwsError),
            (400, "ValidationException", "1 validation error detected", Reason::InvalidSpec),
            (403, "AccessDeniedException", "not authorized", Reason::AccessDenied),
            (409, "ResourceConflictException", "An update is in progress", Reason::AwsError),
            (412, "PreconditionFailedException", "Revision Id", Reason::AwsError),
            (429, "TooManyRequestsException", "Rate exceeded", Reason::Throttled),
            (500, "ServiceException", "runtime is no longer supported", Reason::AwsError),
        ] {
            let problem = fault(status, code, message).unwritten("write", &Env::default());
            assert_eq!(problem.reason, reason, "{message}");
        }
    }

    #[test]
    fn only_lambdas_own_not_found_is_absence() {
        let not_found = "ResourceNotFoundException";
        assert!(fault(404, not_found, "Function not found").is_absence());
        assert!(
            !fault(404, not_found, "Functions from 'x' are not reachable in this region")
                .is_absence()
        );
        assert!(!fault(404, "", "").is_absence());
    }

    #[test]
    fn a_message_holds_no_secret_and_no_request_id() {
        let text = "Value 'hunter2' is bad (Status Code: 400; Request ID: 12-ab)";
        let secrets = Env::from_iter([("PASSWORD", "hunter2")]);
        assert_eq!(
            fault(400, "ValidationException", text).unwritten("write", &secrets).message,
            "could not write (ValidationException: Value '[redacted]' is bad (Status Code: 400)): correct the spec"
        );
    }
}
