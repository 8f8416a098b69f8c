//! An invocation that a person asks for.

use std::time::Duration;

use aws_config::timeout::TimeoutConfig;
use aws_sdk_lambda::config::Builder;
use aws_sdk_lambda::operation::RequestId;
use aws_sdk_lambda::primitives::Blob;
use aws_sdk_lambda::types::{InvocationType, LogType};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;

use crate::aws::error::AwsError;
use crate::aws::reply_limit::WholeReply;
use crate::aws::session::Session;

/// A little over the longest `timeout` that a function can have.
const DEADLINE: Duration = Duration::from_mins(91);

pub struct Invocation<'a> {
    pub arn: &'a str,
    pub payload: String,
    pub is_async: bool,
    pub with_log: bool,
    pub tenant_id: Option<&'a str>,
}

pub struct Answer {
    pub request_id: Option<String>,
    /// Absent if the event was only queued.
    pub executed_version: Option<String>,
    pub function_error: Option<String>,
    pub payload: Vec<u8>,
    pub log: Option<String>,
}

impl Session {
    /// It is never tried again, as the function may have run. An error has its cause and its cure.
    pub async fn invoke_once(&self, invocation: Invocation<'_>) -> Result<Answer, String> {
        let Invocation { arn, payload, is_async, with_log, tenant_id } = invocation;
        let timeouts = TimeoutConfig::builder().operation_attempt_timeout(DEADLINE).build();
        let request = (self.invoke().function_name(arn).payload(Blob::new(payload)))
            .set_invocation_type(is_async.then_some(InvocationType::Event))
            .set_log_type(with_log.then_some(LogType::Tail))
            .set_tenant_id(tenant_id.map(Into::into))
            .customize()
            .config_override(Builder::default().timeout_config(timeouts))
            .interceptor(WholeReply);
        let response = request.send().await.map_err(|error| failure(arn, &error.into()))?;
        let log = response.log_result().and_then(|encoded| STANDARD.decode(encoded).ok());
        Ok(Answer {
            request_id: response.request_id().map(Into::into),
            executed_version: response.executed_version.filter(|_| !is_async),
            function_error: response.function_error,
            payload: response.payload.map(Blob::into_inner).unwrap_or_default(),
            log: log.map(|log| String::from_utf8_lossy(&log).into()),
        })
    }
}

fn failure(arn: &str, error: &AwsError) -> String {
    let cure = match error.status {
        Some(403) => "use credentials of its account that are allowed lambda:InvokeFunction",
        Some(404) => "check --alias or --version, which `status` and `history` show",
        Some(409 | 429) => "it has not run, so run the command again",
        Some(400..500) => "it has not run, so correct the request",
        _ => "it may have run, so look at its logs before you run the command again",
    };
    format!("could not invoke {arn} ({}): {cure}", error.words())
}
