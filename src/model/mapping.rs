//! An event source mapping in normal form: AWS's defaults are filled in, and lists are in order.
//!
//! Its *source* is the queue, stream, topic or collection that it reads.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;

use super::arn;
use crate::api::mapping::{Access, KafkaConfig, MappingSettings};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mapping {
    /// The alias that it invokes. `None` is the unqualified function.
    pub qualifier: Option<String>,
    pub settings: MappingSettings,
}

impl Mapping {
    /// Brings `settings` into normal form.
    pub fn new(qualifier: Option<&str>, mut settings: MappingSettings) -> Self {
        fill_in_defaults(&mut settings);
        sort_lists(&mut settings);
        // AWS is sent whole seconds.
        if let Some(Time(at)) = &mut settings.starting_position_timestamp {
            *at = Timestamp::from_second(at.as_second()).unwrap_or(*at);
        }
        Self { qualifier: qualifier.map(Into::into), settings }
    }

    /// Returns a text that names the source. AWS allows one mapping for each source and target, so
    /// this identifies the mapping, even after the reply to its creation was lost. Claims store
    /// this text.
    pub fn source(&self) -> String {
        let settings = &self.settings;
        let mut parts: Vec<String> = Vec::new();
        parts.extend(settings.event_source_arn.clone());
        if let Some(cluster) = &settings.self_managed_event_source {
            parts.push(cluster.endpoints.kafka_bootstrap_servers.join(","));
        }
        parts.extend_from_slice(&settings.topics);
        parts.extend_from_slice(&settings.queues);
        if let Some(database) = &settings.document_db_event_source_config {
            parts.push(database.database_name.clone());
            parts.extend(database.collection_name.clone());
        }
        parts.join(" ")
    }

    /// Whether its filters are encrypted, so that a list leaves them out.
    pub fn hides_filters(&self) -> bool {
        self.settings.kms_key_arn.is_some()
    }

    /// Returns what a mapping of this source has when nothing else is asked for.
    pub fn defaults(&self) -> Self {
        let mode = self.settings.self_managed_kafka_event_source_config.consumption_mode.clone();
        let bare = MappingSettings {
            event_source_arn: self.settings.event_source_arn.clone(),
            self_managed_kafka_event_source_config: KafkaConfig {
                consumption_mode: mode,
                ..KafkaConfig::default()
            },
            ..MappingSettings::default()
        };
        Self::new(self.qualifier.as_deref(), bare)
    }

    /// Returns this mapping as an update of `live`, from which it takes what AWS chose at creation.
    /// The error names a field that no update can change to what this mapping asks for.
    pub fn over(&self, live: &Self) -> Result<Self, &'static str> {
        let mut update = self.clone();
        let wanted = &mut update.settings;
        let live = &live.settings;

        inherit_starting_position(wanted, live)?;
        inherit_batching_window(wanted, live)?;
        if virtual_host(wanted) != virtual_host(live) {
            return Err("VIRTUAL_HOST");
        }
        inherit_consumer_group(
            &mut wanted.amazon_managed_kafka_event_source_config,
            &live.amazon_managed_kafka_event_source_config,
        )?;
        inherit_consumer_group(
            &mut wanted.self_managed_kafka_event_source_config,
            &live.self_managed_kafka_event_source_config,
        )?;
        Ok(update)
    }

    /// Returns the part of this update of `live` to send first. AWS documents no way to clear some
    /// settings, so those keep their live values until all else has landed.
    pub fn doubtful_last(self, live: &Self) -> Self {
        let mut first = self.clone();
        let (wanted, old) = (&mut first.settings, &live.settings);
        keep_if_cleared(
            &mut wanted.destination_config.on_failure,
            &old.destination_config.on_failure,
        );
        keep_if_cleared(
            &mut wanted.logging_config.system_log_level,
            &old.logging_config.system_log_level,
        );
        for (kafka, old) in [
            (
                &mut wanted.amazon_managed_kafka_event_source_config,
                &old.amazon_managed_kafka_event_source_config,
            ),
            (
                &mut wanted.self_managed_kafka_event_source_config,
                &old.self_managed_kafka_event_source_config,
            ),
        ] {
            keep_if_cleared(&mut kafka.schema_registry_config, &old.schema_registry_config);
        }
        if first == self {
            return self;
        }
        // On Kafka, each of those needs provisioned pollers for as long as it stays.
        keep_if_cleared(
            &mut first.settings.provisioned_poller_config,
            &old.provisioned_poller_config,
        );
        if first == *live { self } else { first }
    }
}

#[expect(clippy::ref_option, reason = "both are fields of the same type")]
fn keep_if_cleared<T: Clone>(wanted: &mut Option<T>, live: &Option<T>) {
    if wanted.is_none() {
        wanted.clone_from(live);
    }
}

fn fill_in_defaults(settings: &mut MappingSettings) {
    let service = settings.event_source_arn.as_deref().and_then(arn::service);
    let is_sqs = service == Some("sqs");
    // The other sources wait 500 ms by default, which cannot be written in seconds.
    if matches!(service, Some("sqs" | "kinesis" | "dynamodb")) {
        settings.maximum_batching_window_in_seconds.get_or_insert(0);
    }
    // The normal form of the default mode is to have none.
    let mode = &mut settings.self_managed_kafka_event_source_config.consumption_mode;
    if mode.as_deref() == Some("Stream") {
        *mode = None;
    }
    let is_kafka_queue = mode.is_some();
    settings.maximum_retry_attempts.get_or_insert(if is_kafka_queue { 0 } else { -1 });
    settings.enabled.get_or_insert(true);
    settings.batch_size.get_or_insert(if is_sqs { 10 } else { 100 });
    settings.parallelization_factor.get_or_insert(1);
    settings.tumbling_window_in_seconds.get_or_insert(0);
    settings.maximum_record_age_in_seconds.get_or_insert(-1);
    if let Some(pollers) = &mut settings.provisioned_poller_config {
        pollers.minimum_pollers.get_or_insert(if is_sqs { 2 } else { 1 });
        pollers.maximum_pollers.get_or_insert(200);
    }
    if let Some(database) = &mut settings.document_db_event_source_config {
        database.full_document.get_or_insert_with(|| "Default".into());
    }
}

fn sort_lists(settings: &mut MappingSettings) {
    if let Some(cluster) = &mut settings.self_managed_event_source {
        cluster.endpoints.kafka_bootstrap_servers.sort();
    }
    for kafka in [
        &mut settings.amazon_managed_kafka_event_source_config,
        &mut settings.self_managed_kafka_event_source_config,
    ] {
        if let Some(registry) = &mut kafka.schema_registry_config {
            registry.access_configs.sort();
            registry.schema_validation_configs.sort();
        }
    }
    settings.filter_criteria.filters.sort_by(|a, b| a.pattern.cmp(&b.pattern));
    settings.metrics_config.metrics.sort();
    settings.source_access_configurations.sort();
}

/// Takes the live starting position if the spec has none. It is fixed at creation.
fn inherit_starting_position(
    wanted: &mut MappingSettings,
    live: &MappingSettings,
) -> Result<(), &'static str> {
    if wanted.starting_position.is_none() {
        wanted.starting_position.clone_from(&live.starting_position);
        wanted.starting_position_timestamp.clone_from(&live.starting_position_timestamp);
    }
    if wanted.starting_position != live.starting_position {
        return Err("startingPosition");
    }
    if wanted.starting_position_timestamp != live.starting_position_timestamp {
        return Err("startingPositionTimestamp");
    }
    Ok(())
}

/// Takes the live window if the spec asks for the default of 500 ms. No update brings that default
/// back once a window has been set.
fn inherit_batching_window(
    wanted: &mut MappingSettings,
    live: &MappingSettings,
) -> Result<(), &'static str> {
    if wanted.maximum_batching_window_in_seconds.is_none() {
        let window = live.maximum_batching_window_in_seconds;
        if window.is_some_and(|seconds| seconds != 0) {
            return Err("maximumBatchingWindowInSeconds, back to its default,");
        }
        wanted.maximum_batching_window_in_seconds = window;
    }
    Ok(())
}

/// Takes the live consumer group if the spec has none. The group and its consumption mode are
/// fixed at creation.
fn inherit_consumer_group(
    wanted: &mut KafkaConfig,
    live: &KafkaConfig,
) -> Result<(), &'static str> {
    if wanted.consumer_group_id.is_none() {
        wanted.consumer_group_id.clone_from(&live.consumer_group_id);
    }
    if wanted.consumer_group_id != live.consumer_group_id {
        return Err("consumerGroupId");
    }
    if wanted.consumption_mode != live.consumption_mode {
        return Err("consumptionMode");
    }
    Ok(())
}

fn virtual_host(settings: &MappingSettings) -> Option<&Access> {
    settings.source_access_configurations.iter().find(|access| is_virtual_host(access))
}

pub fn is_virtual_host(access: &Access) -> bool {
    access.type_ == "VIRTUAL_HOST"
}
