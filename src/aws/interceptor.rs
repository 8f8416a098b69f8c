//! The hook that the SDK runs around every call to AWS.
//!
//! Before a write is sent, the interceptor checks the fence. It bounds every response. After any
//! call, it counts the result in the metrics, notes expired credentials, and slows the limiter down
//! if the call was throttled.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use aws_smithy_runtime_api::box_error::BoxError;
use aws_smithy_runtime_api::client::interceptors::Intercept;
use aws_smithy_runtime_api::client::interceptors::context::{
    BeforeDeserializationInterceptorContextMut, BeforeTransmitInterceptorContextMut,
    FinalizerInterceptorContextRef,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpResponse, Metadata};
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::config_bag::{ConfigBag, Storable, StoreReplace};
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::fence::Fence;
use super::quota::{Quota, SessionLimiters};
use super::reply_limit;
use crate::metrics::Metrics;

#[derive(Clone, Debug)]
pub struct Interceptor {
    pub fence: Arc<Fence>,
    pub metrics: Arc<Metrics>,
    /// Set when AWS rejects credentials as expired that the SDK still considers valid.
    pub credentials_expired: Arc<AtomicBool>,
    pub limiters: Arc<SessionLimiters>,
}

/// Keeps the fence's token among the state of a call, which the SDK drops when the call ends.
#[derive(Debug)]
struct InFlight {
    _token: TaskTrackerToken,
}

impl Storable for InFlight {
    type Storer = StoreReplace<Self>;
}

impl Intercept for Interceptor {
    fn name(&self) -> &'static str {
        "lambda-operator"
    }

    fn modify_before_transmit(
        &self,
        _: &mut BeforeTransmitInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        config: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let operation = config.load::<Metadata>().map_or("", Metadata::name);
        if !is_read(operation) {
            let token = self.fence.enter().ok_or("this process no longer leads")?;
            config.interceptor_state().store_put(InFlight { _token: token });
        }
        Ok(())
    }

    fn modify_before_deserialization(
        &self,
        context: &mut BeforeDeserializationInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        config: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let operation = config.load::<Metadata>().map_or("", Metadata::name);
        reply_limit::apply(operation, config, context.response_mut());
        Ok(())
    }

    fn read_after_execution(
        &self,
        context: &FinalizerInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        config: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let result = context.response().map_or("no_answer", result_label);
        if result == "throttled" {
            self.metrics.aws_throttles.inc();
        } else if result == "expired" {
            self.credentials_expired.store(true, Ordering::Relaxed);
        }
        let Some(call) = config.load::<Metadata>() else {
            return Ok(());
        };
        let service = call.service().to_lowercase().replace(' ', "");
        self.metrics.aws_call(&service, call.name(), result);
        // Lambda also passes on that EC2 has throttled it, which says nothing of its own quota.
        if let Some(response) = context.response()
            && result == "throttled"
            && (service != "lambda" || response.status().as_u16() == 429)
            && let Some(quota) = Quota::of(&service, call.name())
        {
            self.limiters.limiter(quota).throttled(retry_after(response));
        }
        Ok(())
    }
}

/// Whether the operation only reads. Any other counts as a write, and must pass the fence.
fn is_read(operation: &str) -> bool {
    let verbs = ["Get", "List", "Head", "Describe", "BatchGet", "Simulate", "Receive"];
    verbs.iter().any(|verb| operation.starts_with(verb))
}

fn retry_after(response: &HttpResponse) -> Option<Duration> {
    let seconds = response.headers().get("retry-after")?.parse().ok()?;
    Some(Duration::from_secs(seconds))
}

/// Returns the label under which the metrics count this response.
fn result_label(response: &HttpResponse) -> &'static str {
    if response.status().is_success() {
        return "ok";
    }
    // Each protocol has its own place for the error's code.
    let header = response.headers().get("x-amzn-errortype").unwrap_or_default();
    let body = String::from_utf8_lossy(response.body().bytes().unwrap_or_default());
    let mentions =
        |words: &[&str]| words.iter().any(|word| header.contains(word) || body.contains(word));
    match response.status().as_u16() {
        429 => "throttled",
        _ if mentions(&["Throttling", "SlowDown", "throttled by EC2"]) => "throttled",
        _ if mentions(&["ExpiredToken"]) => "expired",
        403 => "denied",
        404 => "not_found",
        409 | 412 => "conflict",
        500.. => "server_error",
        _ => "refused",
    }
}
