//! Permissions, which are the statements in the policy of a function, an alias or a layer version.

use crate::api::permission::Permission;
use crate::aws::error::AwsError;
use crate::aws::place::Place;
use crate::aws::quota::Quota;
use crate::aws::session::Session;
use crate::model::attachment::{Existing, Kind};
use crate::model::permission::{statement, statements};
use crate::model::problem::Problem;

impl Session {
    /// Returns the statements of the policy, each with its id. For a policy without statements, AWS
    /// answers "not found".
    pub(in crate::aws) async fn read_policy(
        &self,
        place: Place<'_>,
    ) -> Result<Vec<(String, Existing)>, Problem> {
        let policy = if let Some(version) = layer_version(place) {
            let request = self.lambda().await.get_layer_version_policy().layer_name(place.name);
            let result = request.version_number(version).send().await;
            place.lookup(result)?.map(|response| response.policy)
        } else {
            let request =
                self.lambda_for(Quota::GetPolicy).await.get_policy().function_name(place.name);
            let result = request.set_qualifier(place.qualifier()).send().await;
            place.lookup(result)?.map(|response| response.policy)
        };
        let policy = policy.map(|policy| place.required(policy, "Policy")).transpose()?;
        let all = statements(policy.as_deref().unwrap_or("{}"))
            .map_err(|error| place.read_problem(&AwsError::without_response(&error)))?;
        Ok(all.into_iter().map(|(id, statement)| (id, statement.into())).collect())
    }

    /// Adds a statement, whose id is the key's name.
    pub(in crate::aws) async fn put_permission(
        &self,
        place: Place<'_>,
        permission: &Permission,
    ) -> Result<Option<Existing>, AwsError> {
        // Every field is named, so that a new one does not compile until it is handled here.
        let Permission {
            statement_id: _,
            action,
            principal,
            source_arn,
            source_account,
            principal_org_id,
            event_source_token,
            function_url_auth_type,
            invoked_via_function_url,
        } = permission;
        if let Some(version) = layer_version(place) {
            self.lambda()
                .await
                .add_layer_version_permission()
                .layer_name(place.name)
                .version_number(version)
                .statement_id(&place.key.name)
                .set_action(action.clone())
                .principal(principal)
                .set_organization_id(principal_org_id.clone())
                .send()
                .await?;
            Ok(None)
        } else {
            let answer = self
                .lambda()
                .await
                .add_permission()
                .function_name(place.name)
                .set_qualifier(place.qualifier())
                .statement_id(&place.key.name)
                .set_action(action.clone())
                .principal(principal)
                .set_source_arn(source_arn.clone())
                .set_source_account(source_account.clone())
                .set_principal_org_id(principal_org_id.clone())
                .set_event_source_token(event_source_token.clone())
                .set_function_url_auth_type(function_url_auth_type.as_deref().map(Into::into))
                .set_invoked_via_function_url(invoked_via_function_url.then_some(true))
                .send()
                .await?;
            let added = answer.statement().and_then(statement);
            Ok(added.filter(|(id, _)| *id == place.key.name).map(|(_, added)| added.into()))
        }
    }

    pub(in crate::aws) async fn remove_permission(&self, place: Place<'_>) -> Result<(), AwsError> {
        if let Some(version) = layer_version(place) {
            let request =
                self.lambda().await.remove_layer_version_permission().layer_name(place.name);
            request.version_number(version).statement_id(&place.key.name).send().await?;
        } else {
            let request = self.lambda().await.remove_permission().function_name(place.name);
            request.set_qualifier(place.qualifier()).statement_id(&place.key.name).send().await?;
        }
        Ok(())
    }
}

/// Returns the number of the layer version that has the policy, or `None` for a function's policy.
fn layer_version(place: Place<'_>) -> Option<i64> {
    if place.key.kind != Kind::LayerPermission {
        return None;
    }
    place.key.qualifier.as_ref()?.parse().ok()
}
