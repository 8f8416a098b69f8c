//! The settings for asynchronous invocations: their retries, and the destinations of their results.

use aws_sdk_lambda::types as sdk;

use crate::api::invoke_config::{Destination, Destinations, EventInvokeConfig};
use crate::aws::error::AwsError;
use crate::aws::place::Place;
use crate::aws::session::Session;
use crate::model::attachment::{Attachment, Existing};
use crate::model::config::present;
use crate::model::problem::Lookup;

impl Session {
    pub(in crate::aws) async fn read_invoke_config(&self, place: Place<'_>) -> Lookup<Existing> {
        let request =
            self.lambda().await.get_function_event_invoke_config().function_name(place.name);
        let result = request.set_qualifier(place.qualifier()).send().await;
        let Some(response) = place.optional_lookup(result)? else {
            return Ok(None);
        };
        place.required(response.function_arn(), "FunctionArn")?;
        Ok(Some(read(
            response.maximum_retry_attempts,
            response.maximum_event_age_in_seconds,
            response.destination_config(),
        )))
    }

    /// Uses Lambda's Put call, which replaces all settings. Its Update call would merge them.
    pub(in crate::aws) async fn put_invoke_config(
        &self,
        place: Place<'_>,
        config: &EventInvokeConfig,
    ) -> Result<Option<Existing>, AwsError> {
        let answer = self
            .lambda()
            .await
            .put_function_event_invoke_config()
            .function_name(place.name)
            .set_qualifier(place.qualifier())
            .set_maximum_retry_attempts(config.maximum_retry_attempts)
            .set_maximum_event_age_in_seconds(config.maximum_event_age_in_seconds)
            .set_destination_config(destinations(&config.destination_config))
            .send()
            .await?;
        Ok(answer.function_arn().map(|_| {
            read(
                answer.maximum_retry_attempts,
                answer.maximum_event_age_in_seconds,
                answer.destination_config(),
            )
        }))
    }

    pub(in crate::aws) async fn remove_invoke_config(
        &self,
        place: Place<'_>,
    ) -> Result<(), AwsError> {
        let request =
            self.lambda().await.delete_function_event_invoke_config().function_name(place.name);
        request.set_qualifier(place.qualifier()).send().await?;
        Ok(())
    }
}

fn read(
    maximum_retry_attempts: Option<i32>,
    maximum_event_age_in_seconds: Option<i32>,
    destinations: Option<&sdk::DestinationConfig>,
) -> Existing {
    let on_success = destinations.and_then(|all| all.on_success()?.destination());
    let on_failure = destinations.and_then(|all| all.on_failure()?.destination());
    let config = EventInvokeConfig {
        maximum_retry_attempts,
        maximum_event_age_in_seconds,
        destination_config: Destinations {
            on_success: read_destination(on_success),
            on_failure: read_destination(on_failure),
        },
    };
    Attachment::InvokeConfig(config).into()
}

/// Returns `None` for a destination that is not set, which AWS shows as an empty object.
pub fn read_destination(arn: Option<&str>) -> Option<Destination> {
    present(arn).map(|destination| Destination { destination })
}

fn destinations(destinations: &Destinations) -> Option<sdk::DestinationConfig> {
    let Destinations { on_success, on_failure } = destinations;
    if on_success.is_none() && on_failure.is_none() {
        return None;
    }
    let on_success = on_success
        .as_ref()
        .map(|to| sdk::OnSuccess::builder().destination(&to.destination).build());
    let on_failure = on_failure
        .as_ref()
        .map(|to| sdk::OnFailure::builder().destination(&to.destination).build());
    let builder = sdk::DestinationConfig::builder();
    Some(builder.set_on_success(on_success).set_on_failure(on_failure).build())
}
