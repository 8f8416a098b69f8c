//! Reading and writing what hangs from a function.

use super::Session;
use super::error::Fault;
use crate::model::attachment::{Attachment, Found, Key};
use crate::model::config::present;

impl Session {
    /// Adds to `found` those of `keys` that GetFunction does not bring along.
    pub async fn read_attachments(&self, name: &str, keys: &[Key], found: &mut Found) {
        if keys.contains(&Key::CodeSigning) {
            let request = self.lambda.get_function_code_signing_config();
            let answer = match request.function_name(name).send().await {
                Ok(answer) => Ok(present(Some(answer.code_signing_config_arn()))),
                Err(error) => Err(Fault::from(error).unread("codeSigningConfigArn")),
            };
            found.note(Key::CodeSigning, answer.map(|arn| arn.map(Attachment::CodeSigning)));
        }
    }

    pub(super) async fn put(&self, arn: &str, key: &Key, value: &Attachment) -> Result<(), Fault> {
        let lambda = &self.lambda;
        match value {
            Attachment::Tag(value) => self.tag(arn, key.name(), value).await?,
            Attachment::ReservedConcurrency(count) => {
                let request = lambda.put_function_concurrency().function_name(arn);
                request.reserved_concurrent_executions(*count).send().await?;
            }
            Attachment::CodeSigning(config) => {
                let request = lambda.put_function_code_signing_config().function_name(arn);
                request.code_signing_config_arn(config).send().await?;
            }
        }
        Ok(())
    }

    pub(super) async fn remove(&self, arn: &str, key: &Key) -> Result<(), Fault> {
        let lambda = &self.lambda;
        match key {
            Key::Tag(name) => {
                lambda.untag_resource().resource(arn).tag_keys(name).send().await?;
            }
            Key::ReservedConcurrency => {
                lambda.delete_function_concurrency().function_name(arn).send().await?;
            }
            Key::CodeSigning => {
                let request = lambda.delete_function_code_signing_config();
                request.function_name(arn).send().await?;
            }
        }
        Ok(())
    }

    pub(super) async fn tag(&self, arn: &str, key: &str, value: &str) -> Result<(), Fault> {
        self.lambda.tag_resource().resource(arn).tags(key, value).send().await?;
        Ok(())
    }
}
