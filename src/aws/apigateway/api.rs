//! An HTTP API itself, and its `$default` stage.

use std::collections::HashMap;

use aws_sdk_apigatewayv2::types as sdk;

use crate::api::http_api::{AccessLogSettings, CorsConfiguration, DefaultRouteSettings};
use crate::api::status::Location;
use crate::aws::error::{AwsError, none_if_not_found, required};
use crate::aws::paging::{every_page, page};
use crate::aws::session::Session;
use crate::aws::shared::Turn;
use crate::model::attachment::{ApiAttachment, ApiPart, Attachment, Found};
use crate::model::http_api::{ApiConfig, ApiWrite, LiveApi, STAGE, key};
use crate::model::owner::{Marks, OWNER_TAG, PAUSED_TAG};
use crate::model::partition;
use crate::model::problem::{Lookup, Problem};

pub(super) const PAGE_SIZE: &str = "500";

/// API Gateway refuses a write to an API while another is under way.
pub(super) fn turn_name(at: &Location, api: &str) -> String {
    at.arn("apigateway", api)
}

/// Reads the answer to GetApi, or an item of GetApis. The SDK has a type for each.
macro_rules! live_api {
    ($api:expr) => {{
        let api = $api;
        let config = ApiConfig {
            api_name: api.name.unwrap_or_default(),
            description: api.description.unwrap_or_default(),
            cors_configuration: api.cors_configuration.map(read_cors),
            disable_execute_api_endpoint: api.disable_execute_api_endpoint.unwrap_or_default(),
            ..ApiConfig::default()
        };
        let url = api.api_endpoint.unwrap_or_default();
        api.api_id.map(|id| with_tags(id, url, config, api.tags.unwrap_or_default()))
    }};
}

impl Session {
    /// Reads an API without its stage.
    pub async fn http_api(&self, id: &str) -> Lookup<LiveApi> {
        let read = async {
            let answer = self.api_gateway().await.get_api().api_id(id).send().await;
            none_if_not_found(answer)?.map(|api| required(live_api!(api), "ApiId")).transpose()
        };
        read.await.map_err(|error| error.read_problem(&format!("API {id}")))
    }

    /// Reads all HTTP APIs of the region, without their stages.
    pub async fn http_apis(&self) -> Result<Vec<LiveApi>, Problem> {
        let list = every_page(|token| async {
            let request = self.api_gateway().await.get_apis().max_results(PAGE_SIZE);
            let answer = request.set_next_token(token).send().await?;
            page(answer.items, answer.next_token)
        });
        let all = list.await.map_err(|error| error.read_problem("the list of APIs"))?;
        let http = all.into_iter().filter(|api| api.protocol_type == Some(sdk::ProtocolType::Http));
        Ok(http.filter_map(|api| live_api!(api)).collect())
    }

    /// Adds the settings of the stage to `api`.
    pub async fn read_stage(&self, api: &mut LiveApi) -> Result<(), Problem> {
        let request = self.api_gateway().await.get_stage().api_id(&api.id).stage_name(STAGE);
        let unread = |error: AwsError| error.read_problem("the API's stage");
        let Some(stage) = none_if_not_found(request.send().await).map_err(unread)? else {
            return Ok(());
        };
        required(stage.stage_name, "StageName").map_err(unread)?;
        let logs = stage.access_log_settings.and_then(|logs| {
            Some(AccessLogSettings { destination_arn: logs.destination_arn?, format: logs.format })
        });
        let routes = stage.default_route_settings.map(|it| DefaultRouteSettings {
            detailed_metrics_enabled: it.detailed_metrics_enabled.unwrap_or_default(),
            throttling_burst_limit: it.throttling_burst_limit,
            throttling_rate_limit: it.throttling_rate_limit,
        });
        api.config.auto_deploy = Some(stage.auto_deploy.unwrap_or_default());
        api.config.access_log_settings = logs;
        api.config.default_route_settings = routes.unwrap_or_default();
        api.config = api.config.clone().normal();
        // Until the first function has added a route, that is as it should be.
        api.failed_deployment = (stage.last_deployment_status_message)
            .filter(|words| words.contains("attempt failed") && !words.contains("routes"));
        Ok(())
    }

    pub(in crate::aws) async fn write_api(&self, write: &ApiWrite) -> Result<(), AwsError> {
        match write {
            ApiWrite::Create { config, tags } => {
                let request = (self.api_gateway().await.create_api())
                    .name(&config.api_name)
                    .protocol_type(sdk::ProtocolType::Http)
                    .set_description(Some(config.description.clone()).filter(|it| !it.is_empty()))
                    .set_cors_configuration(config.cors_configuration.as_ref().map(cors))
                    .disable_execute_api_endpoint(config.disable_execute_api_endpoint)
                    .set_tags(Some(tags.clone().into_iter().collect()));
                required(request.send().await?.api_id, "ApiId")?;
            }
            ApiWrite::Adopt { id, owner } => self.tag_api(id, OWNER_TAG, Some(owner)).await?,
            ApiWrite::Configure { id, config, over } => {
                let _turn = self.turn_of_api(id).await?;
                let [of_api, of_stage] = config.differing(over);
                if !of_api.is_empty() {
                    self.update_api(id, config, over).await?;
                }
                if !of_stage.is_empty() {
                    self.put_stage(id, config, over).await?;
                }
            }
            ApiWrite::Delete { id } => {
                let turn = self.turn_of_api(id).await?;
                turn.forget();
                none_if_not_found(self.api_gateway().await.delete_api().api_id(id).send().await)?;
            }
        }
        Ok(())
    }

    pub(super) async fn turn_of_api(&self, id: &str) -> Result<Turn, AwsError> {
        self.shared.turn(&turn_name(&self.location("")?, id)).await
    }

    /// Sets a tag, or with `None` removes it.
    pub(super) async fn tag_api(
        &self,
        id: &str,
        tag: &str,
        value: Option<&str>,
    ) -> Result<(), AwsError> {
        let turn = self.turn_of_api(id).await?;
        if tag == OWNER_TAG {
            turn.forget();
        }
        let region = self.region();
        let arn = format!("arn:{}:apigateway:{region}::/apis/{id}", partition::of(region));
        let client = self.api_gateway().await;
        if let Some(value) = value {
            client.tag_resource().resource_arn(arn).tags(tag, value).send().await?;
        } else {
            client.untag_resource().resource_arn(arn).tag_keys(tag).send().await?;
        }
        Ok(())
    }

    /// An update keeps what it leaves out, so what is removed takes a call of its own.
    async fn update_api(
        &self,
        id: &str,
        config: &ApiConfig,
        over: &ApiConfig,
    ) -> Result<(), AwsError> {
        if config.cors_configuration.is_none() && over.cors_configuration.is_some() {
            self.api_gateway().await.delete_cors_configuration().api_id(id).send().await?;
        }
        let request = (self.api_gateway().await.update_api())
            .api_id(id)
            .name(&config.api_name)
            .description(&config.description)
            .set_cors_configuration(config.cors_configuration.as_ref().map(cors))
            .disable_execute_api_endpoint(config.disable_execute_api_endpoint);
        request.send().await?;
        Ok(())
    }

    /// Both limits are always sent together, as one that is left out becomes 0 and refuses all.
    async fn put_stage(
        &self,
        id: &str,
        config: &ApiConfig,
        over: &ApiConfig,
    ) -> Result<(), AwsError> {
        let is_new = over.auto_deploy.is_none();
        let logs = config.access_log_settings.as_ref();
        let logs =
            logs.filter(|_| config.access_log_settings != over.access_log_settings).map(|it| {
                let builder =
                    sdk::AccessLogSettings::builder().destination_arn(&it.destination_arn);
                builder.set_format(it.format.clone()).build()
            });
        let routes = &config.default_route_settings;
        let routes = (*routes != over.default_route_settings).then(|| {
            sdk::RouteSettings::builder()
                .detailed_metrics_enabled(routes.detailed_metrics_enabled)
                .set_throttling_burst_limit(routes.throttling_burst_limit)
                .set_throttling_rate_limit(routes.throttling_rate_limit)
                .build()
        });
        let client = self.api_gateway().await;
        if is_new {
            let request = client.create_stage().api_id(id).stage_name(STAGE).auto_deploy(true);
            request.set_access_log_settings(logs).set_default_route_settings(routes).send().await?;
            return Ok(());
        }
        let request = client.update_stage().api_id(id).stage_name(STAGE).auto_deploy(true);
        request.set_access_log_settings(logs).set_default_route_settings(routes).send().await?;
        if config.access_log_settings.is_none() && over.access_log_settings.is_some() {
            let request = self.api_gateway().await.delete_access_log_settings().api_id(id);
            request.stage_name(STAGE).send().await?;
        }
        Ok(())
    }
}

fn with_tags(id: String, url: String, config: ApiConfig, tags: HashMap<String, String>) -> LiveApi {
    let marks =
        Marks { owner: tags.get(OWNER_TAG).cloned(), paused: tags.contains_key(PAUSED_TAG) };
    let mut attachments = Found::default();
    for (name, value) in tags {
        let tag = Attachment::OfApi(ApiAttachment::Tag(value));
        attachments.note(key(ApiPart::Tag, &name), Ok(Some(tag.into())));
    }
    LiveApi { id, url, marks, config: config.normal(), failed_deployment: None, attachments }
}

fn read_cors(cors: sdk::Cors) -> CorsConfiguration {
    CorsConfiguration {
        allow_credentials: cors.allow_credentials.unwrap_or_default(),
        allow_headers: cors.allow_headers.unwrap_or_default(),
        allow_methods: cors.allow_methods.unwrap_or_default(),
        allow_origins: cors.allow_origins.unwrap_or_default(),
        expose_headers: cors.expose_headers.unwrap_or_default(),
        max_age: cors.max_age.unwrap_or_default(),
    }
}

/// Every member is sent, so that none of the old ones stays.
fn cors(cors: &CorsConfiguration) -> sdk::Cors {
    sdk::Cors::builder()
        .allow_credentials(cors.allow_credentials)
        .set_allow_headers(Some(cors.allow_headers.clone()))
        .set_allow_methods(Some(cors.allow_methods.clone()))
        .set_allow_origins(Some(cors.allow_origins.clone()))
        .set_expose_headers(Some(cors.expose_headers.clone()))
        .max_age(cors.max_age)
        .build()
}
