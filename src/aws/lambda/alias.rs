//! Aliases, each of which sends its traffic to one version or splits it between two.

use std::collections::HashMap;
use std::time::Duration;

use aws_sdk_lambda::operation::get_alias::GetAliasOutput;
use aws_sdk_lambda::types as sdk;

use crate::aws::error::{AwsError, none_if_not_found, required, within};
use crate::aws::paging::{every_page, page};
use crate::aws::place::Place;
use crate::aws::session::Session;
use crate::model::attachment::{Attachment, Existing, Routing};
use crate::model::env::Env;
use crate::model::problem::{Lookup, Problem};

/// Reads an alias from any answer that shows one. The SDK has a type of its own for each.
macro_rules! shown {
    ($answer:ident) => {
        existing(
            $answer.function_version,
            $answer.routing_config,
            $answer.description,
            $answer.revision_id,
        )
    };
}

impl Session {
    pub(in crate::aws) async fn read_alias(&self, place: Place<'_>) -> Lookup<Existing> {
        let request = self.lambda().await.get_alias().function_name(place.name);
        let response = place.lookup(request.set_name(place.qualifier()).send().await)?;
        response.map(read).transpose().map_err(|error| place.read_problem(&error))
    }

    pub(in crate::aws) async fn put_alias(
        &self,
        place: Place<'_>,
        routing: &Routing,
        over: Option<&Existing>,
    ) -> Result<Option<Existing>, AwsError> {
        // In an update, an empty map clears the weights.
        let weights = sdk::AliasRoutingConfiguration::builder()
            .set_additional_version_weights(Some(routing.weighted.clone().into_iter().collect()))
            .build();
        if let Some(over) = over {
            let answer = self
                .lambda()
                .await
                .update_alias()
                .function_name(place.name)
                .set_name(place.qualifier())
                .function_version(&routing.version)
                .description(&routing.description)
                .routing_config(weights)
                .revision_id(&over.handle)
                .send()
                .await?;
            Ok(shown!(answer).ok())
        } else {
            let answer = self
                .lambda()
                .await
                .create_alias()
                .function_name(place.name)
                .set_name(place.qualifier())
                .function_version(&routing.version)
                .description(&routing.description)
                .set_routing_config(routing.weighted.is_some().then_some(weights))
                .send()
                .await?;
            Ok(shown!(answer).ok())
        }
    }

    pub(in crate::aws) async fn remove_alias(&self, place: Place<'_>) -> Result<(), AwsError> {
        let request = self.lambda().await.delete_alias().function_name(place.name);
        request.set_name(place.qualifier()).send().await?;
        Ok(())
    }

    /// Reads an alias for the guard. `deadline` counts from when the call has its slot.
    pub async fn alias(&self, name: &str, alias: &str, deadline: Duration) -> Lookup<Existing> {
        let request = self.lambda().await.get_alias().function_name(name).name(alias);
        let response = none_if_not_found(within(deadline, request.send()).await);
        let existing = response.and_then(|response| response.map(read).transpose());
        existing.map_err(|error| error.read_problem(&format!("aliases[{alias}]")))
    }

    /// Puts all traffic on the version that an alias points to, and changes nothing else. Returns
    /// false, with no change, if the alias is no longer at `revision`.
    ///
    /// `deadline` counts from when the call has its slot.
    pub async fn drop_weight(
        &self,
        (name, alias): (&str, &str),
        revision: Option<&str>,
        deadline: Duration,
    ) -> Result<bool, Problem> {
        let no_weights = sdk::AliasRoutingConfiguration::builder()
            .set_additional_version_weights(Some(HashMap::new()))
            .build();
        let request = self.lambda().await.update_alias().function_name(name).name(alias);
        let request = request.routing_config(no_weights).set_revision_id(revision.map(Into::into));
        match within(deadline, request.send()).await {
            Ok(_) => Ok(true),
            Err(error) if error.status == Some(412) || error.is_not_found() => Ok(false),
            Err(error) => {
                Err(error.write_problem(&format!("roll back aliases[{alias}]"), &Env::default()))
            }
        }
    }

    /// Returns the names of all aliases of the function, whoever made them.
    pub async fn alias_names(&self, name: &str) -> Result<Vec<String>, Problem> {
        let aliases =
            self.list_aliases(name).await.map_err(|error| error.read_problem("its aliases"))?;
        Ok(aliases.into_iter().filter_map(|alias| alias.name).collect())
    }

    /// Returns the versions that any alias points to or gives a weight.
    pub(super) async fn aliased_versions(&self, name: &str) -> Result<Vec<String>, AwsError> {
        let mut versions = Vec::new();
        for alias in self.list_aliases(name).await? {
            let weights = alias.routing_config.and_then(|config| config.additional_version_weights);
            versions.extend(alias.function_version);
            versions.extend(weights.unwrap_or_default().into_keys());
        }
        Ok(versions)
    }

    async fn list_aliases(&self, name: &str) -> Result<Vec<sdk::AliasConfiguration>, AwsError> {
        every_page(|marker| async {
            let request = self.lambda().await.list_aliases().function_name(name);
            let response = request.set_marker(marker).send().await?;
            page(response.aliases, response.next_marker)
        })
        .await
    }
}

fn read(alias: GetAliasOutput) -> Result<Existing, AwsError> {
    shown!(alias)
}

fn existing(
    version: Option<String>,
    routing: Option<sdk::AliasRoutingConfiguration>,
    description: Option<String>,
    revision: Option<String>,
) -> Result<Existing, AwsError> {
    let weights = routing.and_then(|config| config.additional_version_weights);
    let routing = Routing {
        version: required(version, "FunctionVersion")?,
        weighted: weights.into_iter().flatten().next(),
        description: description.unwrap_or_default(),
    };
    Ok(Existing { handle: revision.unwrap_or_default(), ..Attachment::Alias(routing).into() })
}
