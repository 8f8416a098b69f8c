//! An HTTP API: what its object asks for, what AWS shows, and the writes to it.
//!
//! Its *configuration* is its own settings and those of its `$default` stage. Its authorizers,
//! mappings and tags are attachments.

use std::collections::BTreeMap;

use serde::Serialize;

use super::attachment::{ApiPart, Declared, Found, Key, Kind};
use super::function::Policy;
use super::owner::Marks;
use super::problem::Problem;
use super::wire::value::as_set;
use crate::api::http_api::{
    AccessLogSettings, AuthorizerSettings, CorsConfiguration, DefaultRouteSettings,
};
use crate::api::status::Location;

pub const STAGE: &str = "$default";

/// The usual limits of an account. A stage's own cannot be removed, only set to these.
const BURST_LIMIT: i32 = 5000;
const RATE_LIMIT: f64 = 10_000.0;

const ACCESS_LOG_FORMAT: &str = "{\"requestId\":\"$context.requestId\",\
    \"time\":\"$context.requestTime\",\"ip\":\"$context.identity.sourceIp\",\
    \"route\":\"$context.routeKey\",\"status\":\"$context.status\",\
    \"latency\":\"$context.responseLatency\",\"error\":\"$context.integrationErrorMessage\"}";

/// Its fields have the names that they have in a spec.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ApiConfig {
    pub api_name: String,
    pub description: String,
    pub cors_configuration: Option<CorsConfiguration>,
    pub disable_execute_api_endpoint: bool,
    /// Whether the stage deploys each change by itself. It is absent if there is no stage.
    pub auto_deploy: Option<bool>,
    pub access_log_settings: Option<AccessLogSettings>,
    pub default_route_settings: DefaultRouteSettings,
}

pub struct DesiredApi {
    pub location: Location,
    pub policy: Policy,
    pub config: ApiConfig,
    /// Why `config` is not known yet.
    pub unresolved: Option<Problem>,
    pub attachments: Declared,
}

#[derive(Clone, Debug)]
pub struct LiveApi {
    pub id: String,
    pub url: String,
    pub marks: Marks,
    /// The settings of the stage are in it only once that has been read.
    pub config: ApiConfig,
    /// Why the stage's last deployment failed, if it did.
    pub failed_deployment: Option<String>,
    pub attachments: Found,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ApiWrite {
    /// Creates the API with no stage.
    Create {
        config: ApiConfig,
        tags: BTreeMap<String, String>,
    },
    Adopt {
        id: String,
        owner: String,
    },
    /// Changes what differs from `over`, and creates the stage if that has none.
    Configure {
        id: String,
        config: ApiConfig,
        over: Box<ApiConfig>,
    },
    Delete {
        id: String,
    },
}

impl ApiConfig {
    pub fn normal(mut self) -> Self {
        if let Some(cors) = &mut self.cors_configuration {
            for header in cors.allow_headers.iter_mut().chain(&mut cors.expose_headers) {
                header.make_ascii_lowercase();
            }
            cors.allow_methods.iter_mut().for_each(|method| method.make_ascii_uppercase());
            as_set(&mut cors.allow_headers);
            as_set(&mut cors.expose_headers);
            as_set(&mut cors.allow_methods);
            as_set(&mut cors.allow_origins);
        }
        self.cors_configuration.take_if(|cors| *cors == CorsConfiguration::default());
        if let Some(logs) = &mut self.access_log_settings {
            logs.destination_arn = logs.destination_arn.trim_end_matches(":*").into();
            logs.format.get_or_insert_with(|| ACCESS_LOG_FORMAT.into());
        }
        self.default_route_settings.throttling_burst_limit.get_or_insert(BURST_LIMIT);
        self.default_route_settings.throttling_rate_limit.get_or_insert(RATE_LIMIT);
        self
    }

    /// Returns the fields in which the API itself differs, and then those of its stage.
    pub fn differing(&self, other: &Self) -> [Vec<&'static str>; 2] {
        let of_api = [
            ("apiName", self.api_name != other.api_name),
            ("description", self.description != other.description),
            ("corsConfiguration", self.cors_configuration != other.cors_configuration),
            (
                "disableExecuteApiEndpoint",
                self.disable_execute_api_endpoint != other.disable_execute_api_endpoint,
            ),
        ];
        let of_stage = [
            ("stage", self.auto_deploy != other.auto_deploy),
            ("accessLogSettings", self.access_log_settings != other.access_log_settings),
            ("defaultRouteSettings", self.default_route_settings != other.default_route_settings),
        ];
        [&of_api[..], &of_stage]
            .map(|fields| fields.iter().filter(|(_, differs)| *differs).map(|it| it.0).collect())
    }

    /// Returns the name of the log group that gets the access logs.
    pub fn log_group(&self) -> Option<&str> {
        let arn = &self.access_log_settings.as_ref()?.destination_arn;
        Some(arn.split_once(":log-group:").map_or(arn, |(_, name)| name))
    }
}

impl AuthorizerSettings {
    pub fn normal(mut self) -> Self {
        if self.identity_source.is_empty() {
            self.identity_source.push("$request.header.Authorization".into());
        }
        as_set(&mut self.jwt_configuration.audience);
        self
    }
}

pub fn key(part: ApiPart, name: &str) -> Key {
    Key::of(None, Kind::OfApi(part)).named(name)
}

/// Returns the host and the path in the key of a mapping, which is `host/path`.
pub fn host_and_path(mapping: &Key) -> (&str, &str) {
    mapping.name.split_once('/').unwrap_or((&mapping.name, ""))
}
