//! Judges a function's reply to its smoke test.
//!
//! A reply may hold a secret that the function fetched as it ran, and that no redaction can know.
//! So a failure is told without the reply's text, and says where the logs are.

use serde::Deserialize;
use serde_json::Value;

use super::config::Config;
use super::env::Env;
use super::json::count_values;
use super::text;
use crate::api::rollout::SmokeTest;
use crate::limits::{JSON_VALUES, KIB, SMOKE_TEST_REPLY_BYTES};

const MAX_NAME_BYTES: usize = 100;
const MAX_QUOTE_BYTES: usize = 200;

/// The runtime itself words these errors, from the names of a module and a handler.
const QUOTED_ERRORS: [&str; 2] = ["Runtime.ImportModuleError", "Runtime.HandlerNotFound"];

pub struct Reply<'a> {
    pub is_error: bool,
    /// It is cut at [`SMOKE_TEST_REPLY_BYTES`].
    pub payload: &'a [u8],
    pub request_id: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct FunctionError {
    error_type: String,
    error_message: String,
}

impl Reply<'_> {
    /// Says why the test has failed, if it has. `config` is that of the version that replied.
    pub fn failure(&self, test: &SmokeTest, config: &Config) -> Option<String> {
        let cause = if self.is_error {
            format!("with {}", self.error(&config.env))
        } else {
            format!("on a reply that {}", self.mismatch(test.expect.as_deref()?)?)
        };
        let request = self.request_id.filter(|id| is_a_name(id)).unwrap_or("unknown");
        let group = &config.logging.group;
        Some(format!("its smoke test failed {cause} (request {request} in log group {group})"))
    }

    fn error(&self, secrets: &Env) -> String {
        let error: FunctionError = serde_json::from_slice(self.payload).unwrap_or_default();
        if !is_a_name(&error.error_type) {
            return "an error".into();
        }
        if !QUOTED_ERRORS.contains(&error.error_type.as_str()) {
            return secrets.redact(&error.error_type);
        }
        let message = secrets.redact(&error.error_message);
        let first_line = message.lines().next().unwrap_or_default();
        format!("{}, \"{}\"", error.error_type, text::line(first_line, MAX_QUOTE_BYTES))
    }

    fn mismatch(&self, expect: &str) -> Option<String> {
        if self.payload.len() >= SMOKE_TEST_REPLY_BYTES || count_values(self.payload) > JSON_VALUES
        {
            return Some(format!(
                "is too large to compare, at {} KiB or {JSON_VALUES} values",
                SMOKE_TEST_REPLY_BYTES / KIB
            ));
        }
        let (Ok(expected), Ok(reply)) =
            (serde_json::from_str(expect), serde_json::from_slice(self.payload))
        else {
            return Some("is not JSON".into());
        };
        Some(match first_difference(&expected, &reply)?.as_str() {
            "" => "is not what smokeTest.expect has".into(),
            path => {
                format!("differs from smokeTest.expect at {}", text::line(path, MAX_QUOTE_BYTES))
            }
        })
    }
}

fn is_a_name(text: &str) -> bool {
    (1..=MAX_NAME_BYTES).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._:$<>/-".contains(c))
}

/// Returns the path of the first part of `expected` that `reply` does not contain. Any object of
/// the reply may have more keys. A list must have the same items in the same order.
fn first_difference(expected: &Value, reply: &Value) -> Option<String> {
    match (expected, reply) {
        (Value::Object(expected), Value::Object(reply)) => {
            expected.iter().find_map(|(key, expected)| {
                let rest = match reply.get(key) {
                    Some(reply) => first_difference(expected, reply)?,
                    None => String::new(),
                };
                Some(format!(".{key}{rest}"))
            })
        }
        (Value::Array(expected), Value::Array(reply)) if expected.len() == reply.len() => {
            expected.iter().zip(reply).enumerate().find_map(|(index, (expected, reply))| {
                Some(format!("[{index}]{}", first_difference(expected, reply)?))
            })
        }
        // JSON has one kind of number, and languages differ in whether they write 200 as 200.0.
        (Value::Number(expected), Value::Number(reply)) if expected.is_f64() || reply.is_f64() => {
            (expected.as_f64() != reply.as_f64()).then(String::new)
        }
        _ => (expected != reply).then(String::new),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn failure(is_error: bool, payload: &str, expect: Option<&str>) -> Option<String> {
        let config =
            Config { env: Env::from_iter([("PASSWORD", "hunter2")]), ..Config::defaults("fn") };
        let test = SmokeTest { expect: expect.map(Into::into), ..SmokeTest::default() };
        let reply = Reply { is_error, payload: payload.as_bytes(), request_id: Some("12-ab") };
        let failure = reply.failure(&test, &config)?;
        let cause = failure.strip_prefix("its smoke test failed ").unwrap();
        Some(cause.strip_suffix(" (request 12-ab in log group /aws/lambda/fn)").unwrap().into())
    }

    #[test]
    fn a_reply_must_contain_what_is_expected_at_any_depth() {
        let reply =
            r#"{"code": 200.0, "a": {"b": [1, {"c": null, "d": 2}], "id": 9007199254740993}}"#;
        for (expect, path) in [
            ("{}", None),
            (r#"{"code": 200, "a": {"b": [1, {"c": null}]}}"#, None),
            (r#"{"code": "200"}"#, Some(".code")),
            (r#"{"absent": null}"#, Some(".absent")),
            (r#"{"d": 2}"#, Some(".d")),
            (r#"{"a": {"b": [1]}}"#, Some(".a.b")),
            (r#"{"a": {"b": [1, {"d": 3}]}}"#, Some(".a.b[1].d")),
            (r#"{"a": {"id": 9007199254740992}}"#, Some(".a.id")),
        ] {
            let cause =
                path.map(|path| format!("on a reply that differs from smokeTest.expect at {path}"));
            assert_eq!(failure(false, reply, Some(expect)), cause, "{expect}");
        }
        assert_eq!(failure(false, r#""ok""#, Some(r#""ok""#)), None);
        assert_eq!(failure(false, "not even JSON", None), None);
        assert_eq!(failure(false, "ok", Some("{}")).unwrap(), "on a reply that is not JSON");
        let long = " ".repeat(SMOKE_TEST_REPLY_BYTES);
        assert!(failure(false, &long, Some("{}")).unwrap().contains("too large"));
    }

    #[test]
    fn only_the_runtimes_own_messages_are_quoted() {
        for (error_type, message, told) in [
            ("KeyError", "fetched-token", "with KeyError"),
            ("Bad token fetched-token", "", "with an error"),
            ("hunter2", "", "with [redacted]"),
            (
                "Runtime.ImportModuleError",
                "No module named 'hunter2'\nfetched-token",
                r#"with Runtime.ImportModuleError, "No module named '[redacted]'""#,
            ),
        ] {
            let payload = json!({"errorType": error_type, "errorMessage": message}).to_string();
            assert_eq!(failure(true, &payload, Some("{}")).unwrap(), told);
        }
    }
}
