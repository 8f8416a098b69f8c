//! The small settings that have calls of their own.

use aws_sdk_lambda::types as sdk;

use super::Place;
use crate::api::invoke_config::{Destination, Destinations, EventInvokeConfig};
use crate::api::runtime_management::RuntimeManagement;
use crate::api::scaling::Scaling;
use crate::aws::Session;
use crate::aws::error::Fault;
use crate::model::attachment::{Attachment, Existing};
use crate::model::config::present;
use crate::model::problem::{Lookup, Reason};

impl Session {
    pub(super) async fn put_reserved(&self, place: Place<'_>, count: i32) -> Result<(), Fault> {
        let request = self.lambda().await.put_function_concurrency().function_name(place.name);
        request.reserved_concurrent_executions(count).send().await?;
        Ok(())
    }

    pub(super) async fn code_signing(&self, place: Place<'_>) -> Lookup<Existing> {
        let request =
            self.lambda().await.get_function_code_signing_config().function_name(place.name);
        let arn = place
            .found(request.send().await)?
            .and_then(|answer| present(Some(answer.code_signing_config_arn())));
        Ok(arn.map(|arn| Attachment::CodeSigning(arn).into()))
    }

    pub(super) async fn put_code_signing(&self, place: Place<'_>, arn: &str) -> Result<(), Fault> {
        let request =
            self.lambda().await.put_function_code_signing_config().function_name(place.name);
        request.code_signing_config_arn(arn).send().await?;
        Ok(())
    }

    pub(super) async fn runtime_management(&self, place: Place<'_>) -> Lookup<Existing> {
        let request = self.lambda().await.get_runtime_management_config().function_name(place.name);
        Ok(place.found(request.send().await)?.and_then(|answer| {
            let update_runtime_on = answer.update_runtime_on?.to_string();
            let runtime_version_arn =
                answer.runtime_version_arn.filter(|_| update_runtime_on == "Manual");
            Some(
                Attachment::RuntimeManagement(RuntimeManagement {
                    update_runtime_on,
                    runtime_version_arn,
                })
                .into(),
            )
        }))
    }

    pub(super) async fn put_runtime_management(
        &self,
        place: Place<'_>,
        config: Option<&RuntimeManagement>,
    ) -> Result<(), Fault> {
        self.lambda()
            .await
            .put_runtime_management_config()
            .function_name(place.name)
            .update_runtime_on(config.map_or("Auto", |config| &config.update_runtime_on).into())
            .set_runtime_version_arn(config.and_then(|config| config.runtime_version_arn.clone()))
            .send()
            .await?;
        Ok(())
    }

    pub(super) async fn recursion(&self, place: Place<'_>) -> Lookup<Existing> {
        let request = self.lambda().await.get_function_recursion_config().function_name(place.name);
        let mode = place.found(request.send().await)?.and_then(|answer| answer.recursive_loop);
        Ok(mode.map(|mode| Attachment::Recursion(mode.to_string()).into()))
    }

    pub(super) async fn put_recursion(&self, place: Place<'_>, mode: &str) -> Result<(), Fault> {
        let request = self.lambda().await.put_function_recursion_config().function_name(place.name);
        request.recursive_loop(mode.into()).send().await?;
        Ok(())
    }

    pub(super) async fn scaling(&self, place: Place<'_>) -> Lookup<Existing> {
        let request = self.lambda().await.get_function_scaling_config().function_name(place.name);
        let limits = |config: sdk::FunctionScalingConfig| Scaling {
            min_execution_environments: config.min_execution_environments,
            max_execution_environments: config.max_execution_environments,
        };
        Ok(place.found(request.qualifier(&place.key.name).send().await)?.and_then(|answer| {
            let asked = limits(answer.requested_function_scaling_config?);
            let applied = answer.applied_function_scaling_config.map(limits).unwrap_or_default();
            let lags = |asked: Option<i32>, applied| asked.is_some() && asked != applied;
            let trouble =
                (lags(asked.min_execution_environments, applied.min_execution_environments)
                    || lags(asked.max_execution_environments, applied.max_execution_environments))
                .then(|| Reason::Progressing.because("AWS is applying functionScalingConfig"));
            Some(Existing { trouble, ..Attachment::Scaling(asked).into() })
        }))
    }

    pub(super) async fn put_scaling(
        &self,
        place: Place<'_>,
        limits: &Scaling,
    ) -> Result<(), Fault> {
        let config = sdk::FunctionScalingConfig::builder()
            .set_min_execution_environments(limits.min_execution_environments)
            .set_max_execution_environments(limits.max_execution_environments);
        let request = self.lambda().await.put_function_scaling_config().function_name(place.name);
        request.qualifier(&place.key.name).function_scaling_config(config.build()).send().await?;
        Ok(())
    }

    pub(super) async fn invoke_config(&self, place: Place<'_>) -> Lookup<Existing> {
        let request =
            self.lambda().await.get_function_event_invoke_config().function_name(place.name);
        Ok(place.found(request.set_qualifier(place.qualifier()).send().await)?.map(|answer| {
            let to = answer.destination_config();
            let config = EventInvokeConfig {
                maximum_retry_attempts: answer.maximum_retry_attempts,
                maximum_event_age_in_seconds: answer.maximum_event_age_in_seconds,
                destination_config: Destinations {
                    on_success: destination(to.and_then(|to| to.on_success()?.destination())),
                    on_failure: destination(to.and_then(|to| to.on_failure()?.destination())),
                },
            };
            Attachment::InvokeConfig(config).into()
        }))
    }

    /// Put replaces the whole, where Update would merge.
    pub(super) async fn put_invoke_config(
        &self,
        place: Place<'_>,
        config: &EventInvokeConfig,
    ) -> Result<(), Fault> {
        let Destinations { on_success, on_failure } = &config.destination_config;
        let destinations = sdk::DestinationConfig::builder()
            .set_on_success(
                on_success
                    .as_ref()
                    .map(|to| sdk::OnSuccess::builder().destination(&to.destination).build()),
            )
            .set_on_failure(
                on_failure
                    .as_ref()
                    .map(|to| sdk::OnFailure::builder().destination(&to.destination).build()),
            );
        self.lambda()
            .await
            .put_function_event_invoke_config()
            .function_name(place.name)
            .set_qualifier(place.qualifier())
            .set_maximum_retry_attempts(config.maximum_retry_attempts)
            .set_maximum_event_age_in_seconds(config.maximum_event_age_in_seconds)
            .set_destination_config(
                (on_success.is_some() || on_failure.is_some()).then(|| destinations.build()),
            )
            .send()
            .await?;
        Ok(())
    }
}

/// AWS echoes a destination that is not set as an empty object.
pub(super) fn destination(arn: Option<&str>) -> Option<Destination> {
    present(arn).map(|destination| Destination { destination })
}
