//! Turns the errors of the SDK into problems.
//!
//! An [`AwsError`] is a failed call. `wordings.rs` says what it means.

use std::error::Error;
use std::sync::LazyLock;
use std::time::Duration;

use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::result::SdkError;
use aws_smithy_types::error::metadata::ProvideErrorMetadata;
use aws_smithy_types::error::operation::BuildError;
use regex::Regex;

use super::wordings::{self, LACKS_A_RIGHT, Meaning, NOT_ASSUMABLE, NOT_AVAILABLE, TOO_LARGE};
use crate::model::env::Env;
use crate::model::problem::{Class, Problem, Reason, causes};

/// What follows these words quotes the request: all of its variables, or its session token.
const QUOTE_FOLLOWS: [&str; 2] = ["String measured:", "The Canonical String"];

pub const LINE_IS_LONG: &str = "other functions are ahead in the line";

/// A failed call to any service.
pub struct AwsError {
    /// The HTTP status, or `None` if no usable response came.
    pub status: Option<u16>,
    pub code: String,
    /// Private, because it may quote the request, secrets included.
    message: String,
    /// Set where the caller knows better than `wordings.rs`.
    known_meaning: Option<Meaning>,
}

impl AwsError {
    fn new(status: Option<u16>, code: &str, message: &str) -> Self {
        let end = QUOTE_FOLLOWS.iter().filter_map(|words| message.find(words)).min();
        let message = end.and_then(|end| message.get(..end)).unwrap_or(message);
        Self { status, code: code.into(), message: message.into(), known_meaning: None }
    }

    /// Wraps an error that AWS reports inside a successful response.
    pub fn embedded(code: Option<&str>, message: Option<&str>) -> Self {
        Self::new(Some(403), code.unwrap_or_default(), message.unwrap_or_default())
    }

    /// Wraps the failure of one entry of a batch that AWS has answered with a 200.
    pub fn of_entry(code: Option<&str>, message: Option<&str>) -> Self {
        Self::new(Some(400), code.unwrap_or_default(), message.unwrap_or_default())
    }

    /// Stands for a call that is not made, as it is known what would come of it.
    pub fn foreseen(cause: &str, meaning: Meaning) -> Self {
        Self { known_meaning: Some(meaning), ..Self::new(Some(409), "", cause) }
    }

    /// Stands for a call that time will make possible.
    pub fn not_yet(cause: &str) -> Self {
        Self::foreseen(cause, (Reason::Progressing, "it is tried again"))
    }

    /// Gives a refusal that has these words, in lower case, a meaning of its own.
    pub fn if_it_says(self, words: &str, meaning: Meaning) -> Self {
        let applies = self.is_client_error() && self.mentions(&[words]);
        Self { known_meaning: applies.then_some(meaning).or(self.known_meaning), ..self }
    }

    /// Whether the service has not answered, or could not be asked for now.
    pub fn is_silence(&self) -> bool {
        self.status.is_none() || self.mentions(&[LINE_IS_LONG])
    }

    /// Wraps an error that is not a response from AWS, such as a time-out.
    pub fn without_response(error: &dyn Error) -> Self {
        Self::unusable(&causes(error))
    }

    /// Stands for a successful response that cannot be used, and says why.
    pub fn unusable(why: &str) -> Self {
        Self::new(None, "", why)
    }

    pub fn mentions(&self, fragments: &[&str]) -> bool {
        wordings::has_any(&self.message.to_lowercase(), fragments)
    }

    /// Whether AWS said that the thing does not exist. A 404 from a proxy, or for a function in
    /// another region, does not say that.
    pub fn is_not_found(&self) -> bool {
        matches!(
            self.code.as_str(),
            "ResourceNotFoundException"
                | "ProvisionedConcurrencyConfigNotFoundException"
                | "NotFoundException"
                | "NotFound"
        ) && !self.mentions(&["not reachable in this region"])
    }

    /// Whether the region or partition lacks what was asked for.
    pub fn is_not_available(&self) -> bool {
        self.is_client_error() && self.code != "ValidationException" && self.mentions(NOT_AVAILABLE)
    }

    /// Whether a function that runs an image was asked for what only a zip has.
    pub fn is_not_for_images(&self) -> bool {
        self.is_client_error() && self.mentions(&["created with container images"])
    }

    /// Whether the code and the layers together are too large.
    pub fn is_too_large(&self) -> bool {
        self.mentions(TOO_LARGE)
    }

    /// Whether Lambda could not use the execution role. KMS calls a new one no valid principal.
    pub fn blames_the_role(&self) -> bool {
        let all = [NOT_ASSUMABLE, LACKS_A_RIGHT, &["does not refer to a valid principal"]];
        self.is_client_error() && self.mentions(&all.concat())
    }

    /// Whether the status is a 4xx, so that AWS is known not to have acted. After a 5xx or a lost
    /// response, it may have.
    pub fn is_client_error(&self) -> bool {
        self.status.is_some_and(|status| (400..500).contains(&status))
    }

    /// Describes this error as a failure to read `what`.
    pub fn read_problem(&self, what: &str) -> Problem {
        let (mut reason, cure) = self.meaning();
        // A read carries only names. Unless AWS refuses one of those, a person has nothing to
        // correct. What was there a moment ago and is not found is read again.
        let is_about_a_name = self.code == "ValidationException";
        if (reason.class() == Class::Stall && !is_about_a_name) || self.status == Some(404) {
            reason = Reason::AwsError;
        }
        let cause = self.cause(&Env::default());
        reason.because(format!("could not read {what} ({cause}): {cure}")).unsure()
    }

    /// Describes this error as a failed write. `attempt` completes "could not …", and the values of
    /// `secrets` are redacted.
    pub fn write_problem(&self, attempt: &str, secrets: &Env) -> Problem {
        let cause = self.cause(secrets);
        if self.is_not_available() {
            return Reason::InvalidSpec.because(format!(
                "could not {attempt}. Not available in this region ({cause}): take it out of the \
                 spec, or use a region that has it"
            ));
        }
        let (reason, cure) = self.meaning();
        reason.because(format!("could not {attempt} ({cause}): {cure}"))
    }

    fn meaning(&self) -> Meaning {
        if let Some(meaning) = self.known_meaning {
            return meaning;
        }
        let words = self.message.to_lowercase();
        let Some(status) = self.status else {
            return wordings::of_no_response(&words);
        };
        // A failed validation quotes the value, which may hold any words at all.
        let quotes_the_request = [
            "ValidationException",
            "ValidationError",
            "MalformedPolicyDocument",
            "InvalidEventPatternException",
        ]
        .contains(&self.code.as_str());
        let words_decide = self.is_client_error() && !self.is_not_found() && !quotes_the_request;
        let by_words = if words_decide { wordings::of_message(&words) } else { None };
        by_words.unwrap_or_else(|| wordings::of_code(&self.code, status))
    }

    /// Returns what AWS said, for a command that words its own cure.
    pub fn words(&self) -> String {
        self.cause(&Env::default())
    }

    /// Joins the error's code and message, or gives the HTTP status if both are empty.
    fn cause(&self, secrets: &Env) -> String {
        let message = without_what_changes(&secrets.redact(&self.message));
        match (self.code.as_str(), message.trim_end_matches(['.', ' ', '\n']), self.status) {
            ("", "", Some(status)) => format!("HTTP {status}"),
            ("", text, _) | (text, "", _) => text.to_owned(),
            (code, text, _) => format!("{code}: {text}"),
        }
    }
}

impl<E: ProvideErrorMetadata + Error + 'static> From<SdkError<E, HttpResponse>> for AwsError {
    fn from(error: SdkError<E, HttpResponse>) -> Self {
        let SdkError::ServiceError(response) = &error else {
            return Self::without_response(&error);
        };
        let status = Some(response.raw().status().as_u16());
        let error = response.err();
        Self::new(status, error.code().unwrap_or_default(), error.message().unwrap_or_default())
    }
}

impl From<BuildError> for AwsError {
    fn from(error: BuildError) -> Self {
        Self::without_response(&error)
    }
}

/// Gives a call less time than the deadline that all have.
pub async fn within<T>(
    deadline: Duration,
    call: impl Future<Output = Result<T, impl Into<AwsError>>>,
) -> Result<T, AwsError> {
    let answer = tokio::time::timeout(deadline, call).await;
    answer.map_err(|elapsed| AwsError::without_response(&elapsed))?.map_err(Into::into)
}

/// Converts the result of a call, so that "not found" is `Ok(None)`.
pub fn none_if_not_found<T>(result: Result<T, impl Into<AwsError>>) -> Result<Option<T>, AwsError> {
    match result.map_err(Into::into) {
        Ok(response) => Ok(Some(response)),
        Err(error) if error.is_not_found() => Ok(None),
        Err(error) => Err(error),
    }
}

/// Like [`none_if_not_found`], for a feature that some regions lack. Nothing of it exists there.
pub fn none_if_not_offered<T>(
    result: Result<T, impl Into<AwsError>>,
) -> Result<Option<T>, AwsError> {
    match none_if_not_found(result) {
        Err(error) if error.is_not_available() || error.is_not_for_images() => Ok(None),
        other => other,
    }
}

/// Takes a member that AWS always sends. Without it the response is not believed: an empty 200, as
/// from a proxy, would otherwise read as "there is none", and cause writes.
pub fn required<T>(member: Option<T>, name: &str) -> Result<T, AwsError> {
    member.ok_or_else(|| AwsError::unusable(&format!("the answer has no {name}")))
}

/// Removes request ids and signing times, which differ at each try and would make each a new status
/// and a new Event.
fn without_what_changes(message: &str) -> String {
    static CHANGING: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(r"(?i)[;,]? ?(extended )?request ?id: [\w+/=-]+|: \d{8}T\d{6}Z is now .*").ok()
    });
    match CHANGING.as_ref() {
        Some(pattern) => pattern.replace_all(message, "").into_owned(),
        None => message.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(status: u16, code: &str, message: &str) -> AwsError {
        AwsError::new(Some(status), code, message)
    }

    #[test]
    fn errors_are_classed_by_what_cures_them() {
        let mut reason = "";
        for line in include_str!("wordings.txt").lines().filter(|line| !line.starts_with('#')) {
            let Some(case) = line.strip_prefix("  ") else {
                reason = line;
                continue;
            };
            let [status, code, message] = case.splitn(3, ' ').collect::<Vec<_>>()[..] else {
                panic!("{case}");
            };
            let code = if code == "-" { "InvalidParameterValueException" } else { code };
            let error = error(status.parse().unwrap(), code, message);
            let problem = error.write_problem("write", &Env::default());
            assert_eq!(problem.reason.as_str(), reason, "{message}");
        }
        assert_eq!(reason, "AWSError");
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
    fn a_message_contains_no_secret_and_nothing_that_changes_with_each_try() {
        let secrets = Env::from_iter([("PASSWORD", "hunter2")]);
        for (text, shown) in [
            (
                "Value 'hunter2' is bad (Code: 400; Request ID: 12-ab)",
                "Value '[redacted]' is bad (Code: 400)",
            ),
            (r#"Over the limit. String measured: {"OTHER":"not ours"}"#, "Over the limit"),
            ("No match.\n\nThe Canonical String was 'x-amz-security-token:FwoG'", "No match"),
            ("Expired: 20261018T223413Z is now earlier than 20261018T223507Z", "Expired"),
        ] {
            let message = error(400, "Code", text).write_problem("write", &secrets).message;
            assert_eq!(message, format!("could not write (Code: {shown}): it is tried again"));
        }
    }
}
