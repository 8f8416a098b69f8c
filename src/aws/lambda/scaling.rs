//! The limits on the number of execution environments of one version, which the key's name gives.

use aws_sdk_lambda::types as sdk;

use crate::api::scaling::Scaling;
use crate::aws::error::AwsError;
use crate::aws::place::Place;
use crate::aws::session::Session;
use crate::model::attachment::{Attachment, Existing};
use crate::model::problem::{Lookup, Reason};

impl Session {
    /// Returns the limits that were requested. They are in progress until AWS has applied them.
    pub(in crate::aws) async fn read_scaling(&self, place: Place<'_>) -> Lookup<Existing> {
        let request = self.lambda().await.get_function_scaling_config().function_name(place.name);
        let response = place.lookup(request.qualifier(&place.key.name).send().await)?;
        Ok(response.and_then(|response| {
            let requested = read_limits(response.requested_function_scaling_config()?);
            let applied = response.applied_function_scaling_config().map(read_limits);
            let trouble = is_pending(&requested, &applied.unwrap_or_default())
                .then(|| Reason::Progressing.because("AWS is applying functionScalingConfig"));
            Some(Existing { trouble, ..Attachment::Scaling(requested).into() })
        }))
    }

    pub(in crate::aws) async fn put_scaling(
        &self,
        place: Place<'_>,
        limits: &Scaling,
    ) -> Result<(), AwsError> {
        let config = sdk::FunctionScalingConfig::builder()
            .set_min_execution_environments(limits.min_execution_environments)
            .set_max_execution_environments(limits.max_execution_environments);
        let request = self.lambda().await.put_function_scaling_config().function_name(place.name);
        request.qualifier(&place.key.name).function_scaling_config(config.build()).send().await?;
        Ok(())
    }

    /// Puts a configuration without limits, as there is no call for deletion.
    pub(in crate::aws) async fn remove_scaling(&self, place: Place<'_>) -> Result<(), AwsError> {
        self.put_scaling(place, &Scaling::default()).await
    }
}

fn read_limits(config: &sdk::FunctionScalingConfig) -> Scaling {
    Scaling {
        min_execution_environments: config.min_execution_environments,
        max_execution_environments: config.max_execution_environments,
    }
}

/// Whether a limit was requested that AWS has not applied yet.
fn is_pending(requested: &Scaling, applied: &Scaling) -> bool {
    let differs = |requested: Option<i32>, applied| requested.is_some() && requested != applied;
    differs(requested.min_execution_environments, applied.min_execution_environments)
        || differs(requested.max_execution_environments, applied.max_execution_environments)
}
