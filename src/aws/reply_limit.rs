//! Bounds the responses that the SDK reads into memory, which by itself it does not.

use aws_smithy_runtime_api::box_error::BoxError;
use aws_smithy_runtime_api::client::interceptors::Intercept;
use aws_smithy_runtime_api::client::interceptors::context::BeforeTransmitInterceptorContextMut;
use aws_smithy_runtime_api::client::orchestrator::HttpResponse;
use aws_smithy_runtime_api::client::runtime_components::RuntimeComponents;
use aws_smithy_types::body::SdkBody;
use aws_smithy_types::config_bag::{ConfigBag, Storable, StoreReplace};
use http_body_util::{BodyExt, LengthLimitError, Limited};

use crate::limits::{AWS_REPLY_BYTES, MIB, NOTICES_REPLY_BYTES, SMOKE_TEST_REPLY_BYTES};

/// Marks an invocation whose reply is wanted as it is.
#[derive(Debug)]
pub struct WholeReply;

impl Storable for WholeReply {
    type Storer = StoreReplace<Self>;
}

impl Intercept for WholeReply {
    fn name(&self) -> &'static str {
        "whole reply"
    }

    fn modify_before_transmit(
        &self,
        _: &mut BeforeTransmitInterceptorContextMut<'_>,
        _: &RuntimeComponents,
        config: &mut ConfigBag,
    ) -> Result<(), BoxError> {
        config.interceptor_state().store_put(Self);
        Ok(())
    }
}

/// Makes reading the body fail once it is too long.
pub fn apply(operation: &str, config: &ConfigBag, response: &mut HttpResponse) {
    // A download is streamed through a hash, and is limited there.
    if operation == "GetObject" && response.status().is_success() {
        return;
    }
    let limit = if operation == "ReceiveMessage" { NOTICES_REPLY_BYTES } else { AWS_REPLY_BYTES };
    // What a function answers is up to its author, so that is cut and not refused.
    let is_cut = operation == "Invoke" && config.load::<WholeReply>().is_none();
    let mut room = if is_cut { SMOKE_TEST_REPLY_BYTES } else { limit };
    let body = Limited::new(response.take_body(), limit)
        .map_frame(move |frame| {
            frame.map_data(|mut data| {
                data.truncate(room);
                room -= data.len();
                data
            })
        })
        .map_err(move |error| {
            if error.is::<LengthLimitError>() {
                return format!("the answer has over {} MiB", limit / MIB).into();
            }
            error
        });
    *response.body_mut() = SdkBody::from_body_1_x(body);
}
