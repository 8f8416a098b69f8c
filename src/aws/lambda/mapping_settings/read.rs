//! Converts a mapping's settings from the SDK's types.

use aws_sdk_lambda::types as sdk;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;

use crate::api::mapping::{
    Access, DocumentDb, Endpoints, FailureDestination, Filter, FilterCriteria, KafkaConfig,
    MappingSettings, MetricsConfig, PollerLogging, Pollers, ScalingConfig, SchemaRegistry,
    SchemaValidation, SelfManaged,
};
use crate::aws::lambda::invoke_config::read_destination;
use crate::model::config::present;

pub fn settings(live: &sdk::EventSourceMappingConfiguration) -> MappingSettings {
    let brokers = live
        .self_managed_event_source()
        .and_then(|s| s.endpoints()?.get(&sdk::EndPointType::KafkaBootstrapServers));
    let filters = live.filter_criteria().map(sdk::FilterCriteria::filters).unwrap_or_default();
    let managed = live.amazon_managed_kafka_event_source_config();
    let self_managed = live.self_managed_kafka_event_source_config();
    MappingSettings {
        event_source_arn: present(live.event_source_arn()),
        self_managed_event_source: brokers.map(|brokers| SelfManaged {
            endpoints: Endpoints { kafka_bootstrap_servers: brokers.clone() },
        }),
        topics: live.topics().to_vec(),
        queues: live.queues().to_vec(),
        starting_position: text(live.starting_position()),
        starting_position_timestamp: live
            .starting_position_timestamp()
            .and_then(|at| Timestamp::from_second(at.secs()).ok())
            .map(Time),
        enabled: Some(live.state() != Some("Disabled")),
        batch_size: live.batch_size,
        maximum_batching_window_in_seconds: live.maximum_batching_window_in_seconds,
        filter_criteria: FilterCriteria {
            filters: filters
                .iter()
                .filter_map(|f| Some(Filter { pattern: f.pattern()?.into() }))
                .collect(),
        },
        kms_key_arn: present(live.kms_key_arn()),
        function_response_types: texts(live.function_response_types()),
        metrics_config: MetricsConfig {
            metrics: live.metrics_config().map(|c| texts(c.metrics())).unwrap_or_default(),
        },
        logging_config: PollerLogging {
            system_log_level: text(live.logging_config().and_then(|c| c.system_log_level())),
        },
        scaling_config: ScalingConfig {
            maximum_concurrency: live.scaling_config().and_then(|c| c.maximum_concurrency),
        },
        provisioned_poller_config: live
            .provisioned_poller_config()
            .map(|c| Pollers {
                minimum_pollers: c.minimum_pollers,
                maximum_pollers: c.maximum_pollers,
                poller_group_name: present(c.poller_group_name()),
            })
            .filter(|pollers| *pollers != Pollers::default()),
        parallelization_factor: live.parallelization_factor,
        tumbling_window_in_seconds: live.tumbling_window_in_seconds,
        maximum_record_age_in_seconds: live.maximum_record_age_in_seconds,
        maximum_retry_attempts: live.maximum_retry_attempts,
        bisect_batch_on_function_error: live.bisect_batch_on_function_error.unwrap_or_default(),
        destination_config: FailureDestination {
            on_failure: read_destination(
                live.destination_config().and_then(|c| c.on_failure()?.destination()),
            ),
        },
        source_access_configurations: live
            .source_access_configurations()
            .iter()
            .map(|a| access(a.r#type(), a.uri()))
            .collect(),
        amazon_managed_kafka_event_source_config: KafkaConfig {
            consumer_group_id: present(managed.and_then(|c| c.consumer_group_id())),
            consumption_mode: None,
            schema_registry_config: managed.and_then(|c| registry(c.schema_registry_config()?)),
        },
        self_managed_kafka_event_source_config: KafkaConfig {
            consumer_group_id: present(self_managed.and_then(|c| c.consumer_group_id())),
            consumption_mode: text(self_managed.and_then(|c| c.consumption_mode())),
            schema_registry_config: self_managed
                .and_then(|c| registry(c.schema_registry_config()?)),
        },
        document_db_event_source_config: live.document_db_event_source_config().map(|c| {
            DocumentDb {
                database_name: c.database_name().unwrap_or_default().into(),
                collection_name: present(c.collection_name()),
                full_document: text(c.full_document()),
            }
        }),
    }
}

fn registry(config: &sdk::KafkaSchemaRegistryConfig) -> Option<SchemaRegistry> {
    let validated = config.schema_validation_configs().iter().filter_map(|c| text(c.attribute()));
    Some(SchemaRegistry {
        schema_registry_uri: present(config.schema_registry_uri())?,
        event_record_format: text(config.event_record_format()).unwrap_or_default(),
        access_configs: config
            .access_configs()
            .iter()
            .map(|a| access(a.r#type(), a.uri()))
            .collect(),
        schema_validation_configs: validated
            .map(|attribute| SchemaValidation { attribute })
            .collect(),
    })
}

fn access(type_: Option<&impl ToString>, uri: Option<&str>) -> Access {
    Access { type_: text(type_).unwrap_or_default(), uri: present(uri) }
}

fn text(value: Option<&impl ToString>) -> Option<String> {
    value.map(ToString::to_string)
}

fn texts(values: &[impl ToString]) -> Vec<String> {
    values.iter().map(ToString::to_string).collect()
}
