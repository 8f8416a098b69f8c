//! The smoke test of a rollout, which is one invocation of the new version.

use aws_sdk_lambda::operation::RequestId;
use aws_sdk_lambda::primitives::Blob;

use crate::api::rollout::SmokeTest;
use crate::aws::error::{AwsError, required};
use crate::aws::session::Session;
use crate::model::config::Config;
use crate::model::smoke_test::Reply;

impl Session {
    /// Invokes `version`, which has the settings `config`, and returns why it failed, if it did.
    pub(in crate::aws) async fn smoke_test(
        &self,
        name: &str,
        version: &str,
        test: &SmokeTest,
        config: &Config,
    ) -> Result<Option<String>, AwsError> {
        let response = self
            .invoke()
            .function_name(name)
            .qualifier(version)
            .payload(Blob::new(test.payload.as_deref().unwrap_or("{}")))
            .set_tenant_id(test.tenant_id.clone())
            .send()
            .await?;
        required(response.executed_version(), "version that ran")?;
        let reply = Reply {
            is_error: response.function_error().is_some(),
            payload: response.payload().map_or(&[], Blob::as_ref),
            request_id: response.request_id(),
        };
        Ok(reply.failure(test, config))
    }
}
