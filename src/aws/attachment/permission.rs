//! The statements in the policy of a function, an alias or a layer version.

use super::Place;
use crate::api::permission::Permission;
use crate::aws::Quota;
use crate::aws::Session;
use crate::aws::error::Fault;
use crate::model::attachment::{Existing, Kind};
use crate::model::permission::statements;
use crate::model::problem::Problem;

impl Place<'_> {
    fn layer_version(&self) -> Option<i64> {
        let qualifier =
            self.key.qualifier.as_ref().filter(|_| self.key.kind == Kind::LayerPermission);
        qualifier?.parse().ok()
    }
}

impl Session {
    /// With no statements, AWS answers "not found".
    pub(super) async fn statements(
        &self,
        place: Place<'_>,
    ) -> Result<Vec<(String, Existing)>, Problem> {
        let policy = if let Some(version) = place.layer_version() {
            let request = self.lambda().await.get_layer_version_policy().layer_name(place.name);
            place
                .found(request.version_number(version).send().await)?
                .and_then(|answer| answer.policy)
        } else {
            let request =
                self.lambda_for(Quota::GetPolicy).await.get_policy().function_name(place.name);
            place
                .found(request.set_qualifier(place.qualifier()).send().await)?
                .and_then(|answer| answer.policy)
        };
        let all = statements(policy.as_deref().unwrap_or("{}"))
            .map_err(|error| place.unread(&Fault::unanswered(&error)))?;
        Ok(all.into_iter().map(|(id, statement)| (id, statement.into())).collect())
    }

    pub(super) async fn add_statement(
        &self,
        place: Place<'_>,
        p: &Permission,
    ) -> Result<(), Fault> {
        if let Some(version) = place.layer_version() {
            self.lambda()
                .await
                .add_layer_version_permission()
                .layer_name(place.name)
                .version_number(version)
                .statement_id(&place.key.name)
                .set_action(p.action.clone())
                .principal(&p.principal)
                .set_organization_id(p.principal_org_id.clone())
                .send()
                .await?;
        } else {
            self.lambda()
                .await
                .add_permission()
                .function_name(place.name)
                .set_qualifier(place.qualifier())
                .statement_id(&place.key.name)
                .set_action(p.action.clone())
                .principal(&p.principal)
                .set_source_arn(p.source_arn.clone())
                .set_source_account(p.source_account.clone())
                .set_principal_org_id(p.principal_org_id.clone())
                .set_event_source_token(p.event_source_token.clone())
                .set_function_url_auth_type(p.function_url_auth_type.as_deref().map(Into::into))
                .set_invoked_via_function_url(p.invoked_via_function_url.then_some(true))
                .send()
                .await?;
        }
        Ok(())
    }

    pub(super) async fn remove_statement(&self, place: Place<'_>) -> Result<(), Fault> {
        if let Some(version) = place.layer_version() {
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
