//! Classifies the errors of the SDK.
//!
//! An [`AwsError`] is a failed call. It is reported as a `Problem`, with a reason that decides what
//! the operator does next, and a message that ends in a *cure*: what a person can do about it.
//!
//! Lambda answers most failures with the same 400, so its message decides the reason. An error that
//! is not recognised is retried. It is never guessed to be `Stalled`, because that fails a GitOps
//! sync at once.

use std::error::Error;
use std::sync::LazyLock;

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use aws_smithy_types::error::operation::BuildError;
use regex::Regex;

use crate::model::env::Env;
use crate::model::problem::{Problem, Reason, causes};

/// A failed call to any service.
pub struct AwsError {
    /// The HTTP status, or `None` if no response came.
    pub status: Option<u16>,
    pub code: String,
    /// Private, because it may quote the request, secrets included.
    message: String,
}

// The cures that several errors share.
const APPEARS: &str = "it is tried again until that exists; check the spelling if this lasts";
const GRANT: &str = "give the execution role that permission, and it goes on by itself";
const CORRECT: &str = "correct the spec";
const RETRIED: &str = "it is tried again";
const ARTIFACT: &str = "replace the artifact";
const CREDENTIALS: &str = "renew the operator's AWS credentials";
const QUOTA: &str = "free some of that quota, or have it raised";

pub const TOO_LARGE_UNZIPPED: &str = "Unzipped size must be smaller";

/// A fragment of AWS's message, with its reason and cure. The first fragment that is found decides.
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

impl AwsError {
    pub fn mentions(&self, fragment: &str) -> bool {
        self.message.contains(fragment)
    }

    /// Whether AWS said that the thing does not exist. A 404 from a proxy, or for a function in
    /// another region, does not say that.
    pub fn is_not_found(&self) -> bool {
        matches!(
            self.code.as_str(),
            "ResourceNotFoundException" | "ProvisionedConcurrencyConfigNotFoundException"
        ) && !self.mentions("not reachable in this region")
    }

    /// Whether the status is a 4xx, so that AWS is known not to have acted. After a 5xx or a lost
    /// response, it may have.
    pub fn is_client_error(&self) -> bool {
        self.status.is_some_and(|status| (400..500).contains(&status))
    }

    /// Describes this error as a failure to read `what`.
    pub fn read_problem(&self, what: &str) -> Problem {
        let (reason, cure) = self.classify_by_code();
        // A read has no input that a person could correct.
        let reason = if matches!(reason, Reason::AccessDenied | Reason::Throttled) {
            reason
        } else {
            Reason::AwsError
        };
        let cause = self.cause(&self.message);
        let message = format!("could not read {what} ({cause}): {cure}");
        reason.because(message).unsure()
    }

    /// Describes this error as a failed write. `attempt` completes "could not …", and the values of
    /// `secrets`, which the request carried, are redacted.
    pub fn write_problem(&self, attempt: &str, secrets: &Env) -> Problem {
        let (reason, cure) = self.classify_by_message().unwrap_or_else(|| self.classify_by_code());
        let cause = self.cause(&secrets.redact(&self.message));
        reason.because(format!("could not {attempt} ({cause}): {cure}"))
    }

    fn classify_by_message(&self) -> Option<(Reason, &'static str)> {
        if !self.is_client_error() || self.is_not_found() {
            return None;
        }
        let (_, reason, cure) = BY_MESSAGE.iter().find(|(fragment, ..)| self.mentions(fragment))?;
        Some((*reason, *cure))
    }

    fn classify_by_code(&self) -> (Reason, &'static str) {
        match (self.code.as_str(), self.status) {
            // The SDK assumes the role before the call, and reports a failure there as no response.
            (_, None) if self.mentions("AccessDenied") => (
                Reason::AccessDenied,
                "let the operator assume the role, in its IAM policy and in the role's trust \
                 policy, and check externalId",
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

    /// Joins the error's code and `message`, or gives the HTTP status if both are empty.
    fn cause(&self, message: &str) -> String {
        let message = without_request_ids(message);
        match (self.code.as_str(), message.trim_end_matches(['.', ' ']), self.status) {
            ("", "", Some(status)) => format!("HTTP {status}"),
            ("", text, _) | (text, "", _) => text.to_owned(),
            (code, text, _) => format!("{code}: {text}"),
        }
    }

    /// Wraps an error that AWS reports inside a successful response.
    pub fn embedded(code: Option<&str>, message: Option<&str>) -> Self {
        Self {
            status: Some(403),
            code: code.unwrap_or_default().into(),
            message: message.unwrap_or_default().into(),
        }
    }

    /// Wraps an error that is not a response from AWS, such as a time-out.
    pub fn without_response(error: &dyn Error) -> Self {
        Self { status: None, code: String::new(), message: causes(error) }
    }
}

impl<E: ProvideErrorMetadata + Error + 'static> From<SdkError<E, HttpResponse>> for AwsError {
    fn from(error: SdkError<E, HttpResponse>) -> Self {
        let SdkError::ServiceError(response) = &error else {
            return Self::without_response(&error);
        };
        Self {
            status: Some(response.raw().status().as_u16()),
            code: response.err().code().unwrap_or_default().into(),
            message: response.err().message().unwrap_or_default().into(),
        }
    }
}

impl From<BuildError> for AwsError {
    fn from(error: BuildError) -> Self {
        Self::without_response(&error)
    }
}

/// Converts the result of a call, so that "not found" is `Ok(None)`.
pub fn none_if_not_found<T>(result: Result<T, impl Into<AwsError>>) -> Result<Option<T>, AwsError> {
    match result.map_err(Into::into) {
        Ok(response) => Ok(Some(response)),
        Err(error) if error.is_not_found() => Ok(None),
        Err(error) => Err(error),
    }
}

/// Removes request ids, which differ at each try and would make each a new status and a new Event.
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

    fn error(status: u16, code: &str, message: &str) -> AwsError {
        AwsError { status: Some(status), code: code.into(), message: message.into() }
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
            let problem = error(status, code, message).write_problem("write", &Env::default());
            assert_eq!(problem.reason, reason, "{message}");
        }
    }

    #[test]
    fn only_lambdas_own_not_found_is_absence() {
        let not_found = "ResourceNotFoundException";
        assert!(error(404, not_found, "Function not found").is_not_found());
        assert!(
            !error(404, not_found, "Functions from 'x' are not reachable in this region")
                .is_not_found()
        );
        assert!(!error(404, "", "").is_not_found());
    }

    #[test]
    fn a_message_contains_no_secret_and_no_request_id() {
        let text = "Value 'hunter2' is bad (Status Code: 400; Request ID: 12-ab)";
        let secrets = Env::from_iter([("PASSWORD", "hunter2")]);
        assert_eq!(
            error(400, "ValidationException", text).write_problem("write", &secrets).message,
            "could not write (ValidationException: Value '[redacted]' is bad (Status Code: \
             400)): correct the spec"
        );
    }
}
