//! Aliases, and their provisioned concurrency.

use aws_sdk_lambda::types::{
    AliasRoutingConfiguration, ProvisionedConcurrencyStatusEnum as Status,
};

use super::Place;
use crate::aws::Session;
use crate::aws::error::Fault;
use crate::model::attachment::{Attachment, Existing, Routing};
use crate::model::problem::{Lookup, Reason};

impl Session {
    pub(super) async fn alias(&self, place: Place<'_>) -> Lookup<Existing> {
        let request =
            self.lambda().await.get_alias().function_name(place.name).set_name(place.qualifier());
        Ok(place.found(request.send().await)?.map(|alias| {
            let weights = alias.routing_config.and_then(|config| config.additional_version_weights);
            let routing = Routing {
                version: alias.function_version.unwrap_or_default(),
                weighted: weights.into_iter().flatten().next(),
                description: alias.description.unwrap_or_default(),
            };
            Existing {
                handle: alias.revision_id.unwrap_or_default(),
                ..Attachment::Alias(routing).into()
            }
        }))
    }

    pub(super) async fn put_alias(
        &self,
        place: Place<'_>,
        routing: &Routing,
        over: Option<&Existing>,
    ) -> Result<(), Fault> {
        // An empty map is what clears the weights.
        let weights = AliasRoutingConfiguration::builder()
            .set_additional_version_weights(Some(routing.weighted.clone().into_iter().collect()))
            .build();
        if let Some(existing) = over {
            self.lambda()
                .await
                .update_alias()
                .function_name(place.name)
                .set_name(place.qualifier())
                .function_version(&routing.version)
                .description(&routing.description)
                .routing_config(weights)
                .revision_id(&existing.handle)
                .send()
                .await?;
        } else {
            self.lambda()
                .await
                .create_alias()
                .function_name(place.name)
                .set_name(place.qualifier())
                .function_version(&routing.version)
                .description(&routing.description)
                .set_routing_config(routing.weighted.is_some().then_some(weights))
                .send()
                .await?;
        }
        Ok(())
    }

    pub(super) async fn provisioned(&self, place: Place<'_>) -> Lookup<Existing> {
        let request =
            self.lambda().await.get_provisioned_concurrency_config().function_name(place.name);
        let answer = place.found(request.set_qualifier(place.qualifier()).send().await)?;
        Ok(answer.map(|config| {
            let path = place.key.path("");
            let trouble = match config.status() {
                Some(Status::Ready) => None,
                Some(Status::Failed) => Some(Reason::UpdateFailed.because(format!(
                    "AWS could not provide {path}: {}",
                    config.status_reason().unwrap_or("it gave no reason")
                ))),
                _ => Some(Reason::Progressing.because(format!("AWS is preparing {path}"))),
            };
            let count = config.requested_provisioned_concurrent_executions.unwrap_or_default();
            Existing { trouble, ..Attachment::ProvisionedConcurrency(count).into() }
        }))
    }

    pub(super) async fn put_provisioned(&self, place: Place<'_>, count: i32) -> Result<(), Fault> {
        let request =
            self.lambda().await.put_provisioned_concurrency_config().function_name(place.name);
        request
            .set_qualifier(place.qualifier())
            .provisioned_concurrent_executions(count)
            .send()
            .await?;
        Ok(())
    }
}
