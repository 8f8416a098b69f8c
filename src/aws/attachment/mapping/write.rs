//! A mapping's settings, on a request. Only what differs is sent: each source refuses the settings
//! of the others, even empty ones that AWS has itself echoed.

use aws_sdk_lambda::operation::create_event_source_mapping::builders::CreateEventSourceMappingFluentBuilder as Create;
use aws_sdk_lambda::operation::update_event_source_mapping::builders::UpdateEventSourceMappingFluentBuilder as Update;
use aws_sdk_lambda::primitives::DateTime;
use aws_sdk_lambda::types as sdk;

use crate::api::mapping::{
    Access, DocumentDb, KafkaConfig, MappingSettings, Pollers, SchemaRegistry,
};
use crate::model::mapping::is_virtual_host;

/// `Some` of the field's new value, if that is not what it is in `$old`.
macro_rules! changed {
    ($new:ident, $old:ident, $field:ident) => {
        ($new.$field != $old.$field).then_some(&$new.$field)
    };
}

/// The settings that both requests have, on builders with no common trait. An empty value clears.
macro_rules! with_changes {
    ($request:expr, $new:ident, $old:ident) => {
        $request
            .set_enabled(changed!($new, $old, enabled).copied().flatten())
            .set_batch_size(changed!($new, $old, batch_size).copied().flatten())
            .set_maximum_batching_window_in_seconds(
                changed!($new, $old, maximum_batching_window_in_seconds).copied().flatten(),
            )
            .set_parallelization_factor(
                changed!($new, $old, parallelization_factor).copied().flatten(),
            )
            .set_tumbling_window_in_seconds(
                changed!($new, $old, tumbling_window_in_seconds).copied().flatten(),
            )
            .set_maximum_record_age_in_seconds(
                changed!($new, $old, maximum_record_age_in_seconds).copied().flatten(),
            )
            .set_maximum_retry_attempts(
                changed!($new, $old, maximum_retry_attempts).copied().flatten(),
            )
            .set_bisect_batch_on_function_error(
                changed!($new, $old, bisect_batch_on_function_error).copied(),
            )
            .set_kms_key_arn(
                changed!($new, $old, kms_key_arn).map(|arn| arn.clone().unwrap_or_default()),
            )
            .set_function_response_types(
                changed!($new, $old, function_response_types).map(|t| choices(t)),
            )
            .set_filter_criteria(changed!($new, $old, filter_criteria).map(|_| filters($new)))
            .set_metrics_config(changed!($new, $old, metrics_config).map(|c| {
                sdk::EventSourceMappingMetricsConfig::builder()
                    .set_metrics(Some(choices(&c.metrics)))
                    .build()
            }))
            .set_logging_config(changed!($new, $old, logging_config).map(|c| {
                let level = c.system_log_level.as_deref().map(Into::into);
                sdk::EventSourceMappingLoggingConfig::builder().set_system_log_level(level).build()
            }))
            .set_scaling_config(changed!($new, $old, scaling_config).map(|c| {
                sdk::ScalingConfig::builder().set_maximum_concurrency(c.maximum_concurrency).build()
            }))
            .set_provisioned_poller_config(
                changed!($new, $old, provisioned_poller_config).map(|c| pollers(c.as_ref())),
            )
            .set_destination_config(
                changed!($new, $old, destination_config).map(|_| destination($new)),
            )
            .set_document_db_event_source_config(
                changed!($new, $old, document_db_event_source_config)
                    .and_then(|c| c.as_ref().map(document_db)),
            )
    };
}

pub fn create(request: Create, new: &MappingSettings, defaults: &MappingSettings) -> Create {
    let brokers = new.self_managed_event_source.as_ref().map(|cluster| {
        let brokers = cluster.endpoints.kafka_bootstrap_servers.clone();
        sdk::SelfManagedEventSource::builder()
            .endpoints(sdk::EndPointType::KafkaBootstrapServers, brokers)
            .build()
    });
    let declared = |config: &KafkaConfig| {
        Some(config.clone()).filter(|config| *config != KafkaConfig::default())
    };
    let managed = declared(&new.amazon_managed_kafka_event_source_config).map(|c| {
        sdk::AmazonManagedKafkaEventSourceConfig::builder()
            .set_consumer_group_id(c.consumer_group_id)
            .set_schema_registry_config(
                c.schema_registry_config.as_ref().map(|r| registry(Some(r))),
            )
            .build()
    });
    let own = declared(&new.self_managed_kafka_event_source_config).map(|c| {
        sdk::SelfManagedKafkaEventSourceConfig::builder()
            .set_consumer_group_id(c.consumer_group_id)
            .set_consumption_mode(c.consumption_mode.as_deref().map(Into::into))
            .set_schema_registry_config(
                c.schema_registry_config.as_ref().map(|r| registry(Some(r))),
            )
            .build()
    });
    with_changes!(request, new, defaults)
        .set_event_source_arn(new.event_source_arn.clone())
        .set_self_managed_event_source(brokers)
        .set_topics(changed!(new, defaults, topics).cloned())
        .set_queues(changed!(new, defaults, queues).cloned())
        .set_starting_position(new.starting_position.as_deref().map(Into::into))
        .set_starting_position_timestamp(
            new.starting_position_timestamp
                .as_ref()
                .map(|at| DateTime::from_secs(at.0.as_second())),
        )
        .set_source_access_configurations(
            changed!(new, defaults, source_access_configurations)
                .map(|all| all.iter().map(access).collect()),
        )
        .set_amazon_managed_kafka_event_source_config(managed)
        .set_self_managed_kafka_event_source_config(own)
}

/// What is fixed at creation is left out: AWS refuses it even when it is unchanged.
pub fn update(request: Update, new: &MappingSettings, live: &MappingSettings) -> Update {
    let schemas = |config: &KafkaConfig| registry(config.schema_registry_config.as_ref());
    let changeable =
        |all: &Vec<Access>| all.iter().filter(|a| !is_virtual_host(a)).map(access).collect();
    with_changes!(request, new, live)
        .set_source_access_configurations(
            changed!(new, live, source_access_configurations).map(changeable),
        )
        .set_amazon_managed_kafka_event_source_config(
            changed!(new, live, amazon_managed_kafka_event_source_config).map(|c| {
                sdk::AmazonManagedKafkaEventSourceConfig::builder()
                    .schema_registry_config(schemas(c))
                    .build()
            }),
        )
        .set_self_managed_kafka_event_source_config(
            changed!(new, live, self_managed_kafka_event_source_config).map(|c| {
                sdk::SelfManagedKafkaEventSourceConfig::builder()
                    .schema_registry_config(schemas(c))
                    .build()
            }),
        )
}

fn choices<T: for<'a> From<&'a str>>(texts: &[String]) -> Vec<T> {
    texts.iter().map(|text| text.as_str().into()).collect()
}

fn listed<T>(items: impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(items.collect::<Vec<_>>()).filter(|items| !items.is_empty())
}

fn filters(settings: &MappingSettings) -> sdk::FilterCriteria {
    let filters = settings
        .filter_criteria
        .filters
        .iter()
        .map(|f| sdk::Filter::builder().pattern(&f.pattern).build());
    sdk::FilterCriteria::builder().set_filters(listed(filters)).build()
}

fn pollers(pollers: Option<&Pollers>) -> sdk::ProvisionedPollerConfig {
    let pollers = pollers.cloned().unwrap_or_default();
    sdk::ProvisionedPollerConfig::builder()
        .set_minimum_pollers(pollers.minimum_pollers)
        .set_maximum_pollers(pollers.maximum_pollers)
        .set_poller_group_name(pollers.poller_group_name)
        .build()
}

/// How to clear it is not documented. This sends what AWS shows for none; if that has no effect,
/// the object says `NotConverging`.
fn destination(settings: &MappingSettings) -> sdk::DestinationConfig {
    let arn = settings.destination_config.on_failure.as_ref().map(|to| to.destination.clone());
    sdk::DestinationConfig::builder()
        .on_failure(sdk::OnFailure::builder().set_destination(arn).build())
        .build()
}

fn document_db(config: &DocumentDb) -> sdk::DocumentDbEventSourceConfig {
    sdk::DocumentDbEventSourceConfig::builder()
        .database_name(&config.database_name)
        .set_collection_name(config.collection_name.clone())
        .set_full_document(config.full_document.as_deref().map(Into::into))
        .build()
}

fn access(access: &Access) -> sdk::SourceAccessConfiguration {
    sdk::SourceAccessConfiguration::builder()
        .r#type(access.type_.as_str().into())
        .set_uri(access.uri.clone())
        .build()
}

fn registry(registry: Option<&SchemaRegistry>) -> sdk::KafkaSchemaRegistryConfig {
    let builder = sdk::KafkaSchemaRegistryConfig::builder();
    let Some(registry) = registry else {
        return builder.build();
    };
    let secrets = registry.access_configs.iter().map(|a| {
        sdk::KafkaSchemaRegistryAccessConfig::builder()
            .r#type(a.type_.as_str().into())
            .set_uri(a.uri.clone())
            .build()
    });
    let validated = (registry.schema_validation_configs.iter()).map(|c| {
        sdk::KafkaSchemaValidationConfig::builder().attribute(c.attribute.as_str().into()).build()
    });
    builder
        .schema_registry_uri(&registry.schema_registry_uri)
        .event_record_format(registry.event_record_format.as_str().into())
        .set_access_configs(listed(secrets))
        .set_schema_validation_configs(listed(validated))
        .build()
}
