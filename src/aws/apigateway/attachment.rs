//! The authorizers, mappings and tags of an API. In a step, the key's qualifier is the API's id.

use std::collections::BTreeSet;

use aws_sdk_apigatewayv2::types as sdk;

use super::api::PAGE_SIZE;
use crate::api::http_api::{AuthorizerSettings, JwtConfiguration};
use crate::aws::error::{AwsError, none_if_not_found};
use crate::aws::paging::{every_page, page};
use crate::aws::session::Session;
use crate::model::attachment::{ApiAttachment, ApiPart, Attachment, Existing, Key, Kind};
use crate::model::http_api::{LiveApi, host_and_path, key};
use crate::model::problem::Reason;

impl Session {
    /// Adds the attachments with these `keys` to `api`. Its tags have come with it.
    pub async fn read_api_attachments(&self, api: &mut LiveApi, keys: &BTreeSet<Key>) {
        let of = |part| keys.iter().filter(move |key| key.kind == Kind::OfApi(part));
        if of(ApiPart::Authorizer).next().is_some() {
            let all = self.authorizers(&api.id).await;
            let all = all.map_err(|error| error.read_problem("the API's authorizers"));
            api.attachments.note_all(&key(ApiPart::Authorizer, ""), all);
        }
        for key in of(ApiPart::Mapping) {
            let (host, path) = host_and_path(key);
            let answer = self.api_mapping(&api.id, host, path).await;
            let unread = |error: AwsError| error.read_problem(&format!("the mappings of {host}"));
            api.attachments.note(key.clone(), answer.map_err(unread));
        }
    }

    async fn authorizers(&self, api: &str) -> Result<Vec<(String, Existing)>, AwsError> {
        let list = every_page(|token| async {
            let request = self.api_gateway().await.get_authorizers().api_id(api);
            let answer = request.max_results(PAGE_SIZE).set_next_token(token).send().await?;
            page(answer.items, answer.next_token)
        });
        Ok(list.await?.into_iter().filter_map(read_authorizer).collect())
    }

    async fn api_mapping(
        &self,
        api: &str,
        host: &str,
        path: &str,
    ) -> Result<Option<Existing>, AwsError> {
        let list = every_page(|token| async {
            let request = self.api_gateway().await.get_api_mappings().domain_name(host);
            let answer = request.max_results(PAGE_SIZE).set_next_token(token).send().await?;
            page(answer.items, answer.next_token)
        });
        let Some(all) = none_if_not_found(list.await)? else {
            return Ok(Some(Existing::unavailable(Reason::DependencyMissing.because(format!(
                "waiting for the custom domain {host}, which API Gateway does not have: create \
                 it, or correct domainName"
            )))));
        };
        let mapping = all.into_iter().find(|it| it.api_mapping_key().unwrap_or_default() == path);
        Ok(mapping.map(|mapping| {
            if mapping.api_id() != Some(api) {
                return Existing::unavailable(Reason::NotOwned.because(
                    "another API is mapped there: write another apiMappingKey, or have that \
                     mapping removed",
                ));
            }
            let value = ApiAttachment::Mapping { stage: mapping.stage.unwrap_or_default() };
            let handle = mapping.api_mapping_id.unwrap_or_default();
            Existing { handle, ..Attachment::OfApi(value).into() }
        }))
    }

    pub(in crate::aws) async fn put_api_attachment(
        &self,
        key: &Key,
        value: &ApiAttachment,
        existing: Option<&Existing>,
    ) -> Result<(), AwsError> {
        let api = key.qualifier.as_deref().unwrap_or_default();
        let id = existing.map(|existing| existing.handle.as_str());
        match value {
            ApiAttachment::Tag(value) => self.tag_api(api, &key.name, Some(value)).await,
            ApiAttachment::Authorizer(settings) => {
                self.put_authorizer(api, &key.name, settings, id).await
            }
            ApiAttachment::Mapping { stage } => self.put_api_mapping(api, key, stage, id).await,
        }
    }

    async fn put_authorizer(
        &self,
        api: &str,
        name: &str,
        settings: &AuthorizerSettings,
        id: Option<&str>,
    ) -> Result<(), AwsError> {
        let _turn = self.turn_of_api(api).await?;
        let JwtConfiguration { issuer, audience } = settings.jwt_configuration.clone();
        let jwt = sdk::JwtConfiguration::builder().issuer(issuer).set_audience(Some(audience));
        let source = Some(settings.identity_source.clone());
        let client = self.api_gateway().await;
        if let Some(id) = id {
            let request = client.update_authorizer().api_id(api).authorizer_id(id);
            request.set_identity_source(source).jwt_configuration(jwt.build()).send().await?;
        } else {
            let request = client.create_authorizer().api_id(api).name(name);
            let request = request.authorizer_type(sdk::AuthorizerType::Jwt);
            request.set_identity_source(source).jwt_configuration(jwt.build()).send().await?;
        }
        Ok(())
    }

    async fn put_api_mapping(
        &self,
        api: &str,
        key: &Key,
        stage: &str,
        id: Option<&str>,
    ) -> Result<(), AwsError> {
        let _turn = self.turn_of_api(api).await?;
        let (host, path) = host_and_path(key);
        let client = self.api_gateway().await;
        if let Some(id) = id {
            let request = client.update_api_mapping().domain_name(host).api_mapping_id(id);
            request.api_id(api).stage(stage).send().await?;
        } else {
            let request = client.create_api_mapping().domain_name(host).api_id(api).stage(stage);
            request.set_api_mapping_key((!path.is_empty()).then(|| path.into())).send().await?;
        }
        Ok(())
    }

    pub(in crate::aws) async fn remove_api_attachment(
        &self,
        key: &Key,
        part: ApiPart,
        existing: Option<&Existing>,
    ) -> Result<(), AwsError> {
        let api = key.qualifier.as_deref().unwrap_or_default();
        let id = existing.map_or("", |existing| &existing.handle);
        match part {
            ApiPart::Tag => self.tag_api(api, &key.name, None).await?,
            ApiPart::Authorizer => {
                let _turn = self.turn_of_api(api).await?;
                let request = self.api_gateway().await.delete_authorizer().api_id(api);
                request.authorizer_id(id).send().await?;
            }
            ApiPart::Mapping => {
                let _turn = self.turn_of_api(api).await?;
                let request = self.api_gateway().await.delete_api_mapping().api_mapping_id(id);
                request.domain_name(host_and_path(key).0).send().await?;
            }
        }
        Ok(())
    }
}

fn read_authorizer(authorizer: sdk::Authorizer) -> Option<(String, Existing)> {
    let name = authorizer.name?;
    if authorizer.authorizer_type != Some(sdk::AuthorizerType::Jwt) {
        let message =
            "the API has an authorizer of this name that is no JWT one: write another name";
        return Some((name, Existing::unavailable(Reason::NotOwned.because(message))));
    }
    let jwt = authorizer.jwt_configuration?;
    let settings = AuthorizerSettings {
        identity_source: authorizer.identity_source.unwrap_or_default(),
        jwt_configuration: JwtConfiguration {
            issuer: jwt.issuer.unwrap_or_default(),
            audience: jwt.audience.unwrap_or_default(),
        },
    };
    let value = Attachment::OfApi(ApiAttachment::Authorizer(settings.normal()));
    Some((name, Existing { handle: authorizer.authorizer_id?, ..value.into() }))
}
