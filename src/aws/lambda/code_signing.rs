//! The link from a function to the code signing configuration that its code must satisfy.

use crate::aws::error::AwsError;
use crate::aws::place::Place;
use crate::aws::session::Session;
use crate::model::attachment::{Attachment, Existing};
use crate::model::config::present;
use crate::model::problem::Lookup;

impl Session {
    pub(in crate::aws) async fn read_code_signing(&self, place: Place<'_>) -> Lookup<Existing> {
        let request =
            self.lambda().await.get_function_code_signing_config().function_name(place.name);
        let Some(response) = place.optional_lookup(request.send().await)? else {
            return Ok(None);
        };
        Ok(read(response.code_signing_config_arn()))
    }

    pub(in crate::aws) async fn put_code_signing(
        &self,
        place: Place<'_>,
        arn: &str,
    ) -> Result<Option<Existing>, AwsError> {
        let request =
            self.lambda().await.put_function_code_signing_config().function_name(place.name);
        let answer = request.code_signing_config_arn(arn).send().await?;
        Ok(read(answer.code_signing_config_arn()))
    }

    pub(in crate::aws) async fn remove_code_signing(
        &self,
        place: Place<'_>,
    ) -> Result<(), AwsError> {
        let request = self.lambda().await.delete_function_code_signing_config();
        request.function_name(place.name).send().await?;
        Ok(())
    }
}

fn read(arn: &str) -> Option<Existing> {
    present(Some(arn)).map(|arn| Attachment::CodeSigning(arn).into())
}
