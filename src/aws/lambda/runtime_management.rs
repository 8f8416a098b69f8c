//! Runtime management, which says when Lambda moves a function to a new patch of its runtime.

use crate::api::runtime_management::RuntimeManagement;
use crate::aws::error::AwsError;
use crate::aws::place::Place;
use crate::aws::session::Session;
use crate::model::attachment::{Attachment, Existing};
use crate::model::problem::Lookup;

impl Session {
    pub(in crate::aws) async fn read_runtime_management(
        &self,
        place: Place<'_>,
    ) -> Lookup<Existing> {
        let request = self.lambda().await.get_runtime_management_config().function_name(place.name);
        let Some(response) = place.optional_lookup(request.send().await)? else {
            return Ok(None);
        };
        let mode = place.required(response.update_runtime_on, "UpdateRuntimeOn")?;
        Ok(Some(read(mode.as_str(), response.runtime_version_arn)))
    }

    pub(in crate::aws) async fn put_runtime_management(
        &self,
        place: Place<'_>,
        config: &RuntimeManagement,
    ) -> Result<Option<Existing>, AwsError> {
        let answer = self
            .lambda()
            .await
            .put_runtime_management_config()
            .function_name(place.name)
            .update_runtime_on(config.update_runtime_on.as_str().into())
            .set_runtime_version_arn(config.runtime_version_arn.clone())
            .send()
            .await?;
        let is_shown = !answer.function_arn.is_empty();
        Ok(is_shown.then(|| read(answer.update_runtime_on.as_str(), answer.runtime_version_arn)))
    }

    /// Puts AWS's default back, as there is no call for deletion.
    pub(in crate::aws) async fn remove_runtime_management(
        &self,
        place: Place<'_>,
    ) -> Result<(), AwsError> {
        let default =
            RuntimeManagement { update_runtime_on: "Auto".into(), runtime_version_arn: None };
        self.put_runtime_management(place, &default).await?;
        Ok(())
    }
}

fn read(mode: &str, version: Option<String>) -> Existing {
    let runtime_version_arn = if mode == "Manual" { version } else { None };
    let config = RuntimeManagement { update_runtime_on: mode.into(), runtime_version_arn };
    Attachment::RuntimeManagement(config).into()
}
