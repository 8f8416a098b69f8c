//! What happens around every call to AWS: the fence before it, and the count after it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use aws_smithy_runtime_api::box_error::BoxError;
use aws_smithy_runtime_api::client::interceptors::Intercept;
use aws_smithy_runtime_api::client::interceptors::context::{
    BeforeTransmitInterceptorContextMut, FinalizerInterceptorContextRef,
};
use aws_smithy_runtime_api::client::orchestrator::{HttpResponse, Metadata};
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::config_bag::{ConfigBag, Storable, StoreReplace};
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::fence::Fence;
use super::quota::{Meter, Quota};
use crate::metrics::Metrics;

#[derive(Clone, Debug)]
pub struct Interceptor {
    pub fence: Arc<Fence>,
    pub metrics: Arc<Metrics>,
    /// AWS called credentials expired that the SDK still takes for good.
    pub expired: Arc<AtomicBool>,
    pub meter: Meter,
}

/// Ends with the call.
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
        let reads = ["Get", "List", "Head", "Describe", "BatchGet"]
            .iter()
            .any(|verb| operation.starts_with(verb));
        if !reads {
            let token = self.fence.enter().ok_or("this process no longer leads")?;
            config.interceptor_state().store_put(InFlight { _token: token });
        }
        Ok(())
    }

    fn read_after_execution(
        &self,
        context: &FinalizerInterceptorContextRef<'_>,
        _: &RuntimeComponents,
        config: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        let result = context.response().map_or("no_answer", result);
        match result {
            "throttled" => drop(self.metrics.aws_throttles.inc()),
            "expired" => self.expired.store(true, Ordering::Relaxed),
            _ => {}
        }
        if let Some(call) = config.load::<Metadata>() {
            let service = call.service().to_lowercase().replace(' ', "");
            self.metrics.aws_call(&service, call.name(), result);
            let refusal = context.response().filter(|response| response.status().as_u16() == 429);
            if let (Some(refusal), Some(quota), "lambda") =
                (refusal, Quota::of(call.name()), service.as_str())
            {
                let seconds =
                    refusal.headers().get("retry-after").and_then(|text| text.parse().ok());
                self.meter.limiter(quota).throttled(seconds.map(Duration::from_secs));
            }
        }
        Ok(())
    }
}

fn result(response: &HttpResponse) -> &'static str {
    if response.status().is_success() {
        return "ok";
    }
    // Each protocol has its own place for the error's code.
    let header = response.headers().get("x-amzn-errortype").unwrap_or_default();
    let body = String::from_utf8_lossy(response.body().bytes().unwrap_or_default());
    let says =
        |words: &[&str]| words.iter().any(|word| header.contains(word) || body.contains(word));
    match response.status().as_u16() {
        429 => "throttled",
        _ if says(&["Throttling", "SlowDown", "throttled by EC2"]) => "throttled",
        _ if says(&["ExpiredToken"]) => "expired",
        403 => "denied",
        404 => "not_found",
        409 | 412 => "conflict",
        500.. => "server_error",
        _ => "refused",
    }
}
