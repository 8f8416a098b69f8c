//! An event source mapping in normal form: AWS's defaults filled in, and lists in order.

use crate::api::mapping::{Access, KafkaConfig, MappingSettings};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mapping {
    /// The alias that it feeds.
    pub qualifier: Option<String>,
    pub settings: MappingSettings,
}

impl Mapping {
    pub fn new(qualifier: Option<&str>, mut s: MappingSettings) -> Self {
        let service = s.event_source_arn.as_deref().and_then(|arn| arn.split(':').nth(2));
        let is_sqs = service == Some("sqs");
        // The others wait 500 ms by default, which cannot be written in seconds.
        if matches!(service, Some("sqs" | "kinesis" | "dynamodb")) {
            s.maximum_batching_window_in_seconds.get_or_insert(0);
        }
        let mode = &mut s.self_managed_kafka_event_source_config.consumption_mode;
        mode.take_if(|mode| mode == "Stream");
        s.maximum_retry_attempts.get_or_insert(if mode.is_some() { 0 } else { -1 });
        s.enabled.get_or_insert(true);
        s.batch_size.get_or_insert(if is_sqs { 10 } else { 100 });
        s.parallelization_factor.get_or_insert(1);
        s.tumbling_window_in_seconds.get_or_insert(0);
        s.maximum_record_age_in_seconds.get_or_insert(-1);
        if let Some(pollers) = &mut s.provisioned_poller_config {
            pollers.minimum_pollers.get_or_insert(if is_sqs { 2 } else { 1 });
            pollers.maximum_pollers.get_or_insert(200);
        }
        if let Some(database) = &mut s.document_db_event_source_config {
            database.full_document.get_or_insert_with(|| "Default".into());
        }
        if let Some(cluster) = &mut s.self_managed_event_source {
            cluster.endpoints.kafka_bootstrap_servers.sort();
        }
        for registry in kafka(&mut s).into_iter().filter_map(|k| k.schema_registry_config.as_mut())
        {
            registry.access_configs.sort();
            registry.schema_validation_configs.sort();
        }
        s.filter_criteria.filters.sort_by(|a, b| a.pattern.cmp(&b.pattern));
        s.metrics_config.metrics.sort();
        s.source_access_configurations.sort();
        Self { qualifier: qualifier.map(Into::into), settings: s }
    }

    /// What it reads. AWS allows one mapping for each source and target, so this identifies it, also
    /// after a lost reply. Claims store this text.
    pub fn source(&self) -> String {
        let s = &self.settings;
        let brokers = s
            .self_managed_event_source
            .as_ref()
            .map(|c| c.endpoints.kafka_bootstrap_servers.join(","));
        let database = s.document_db_event_source_config.iter();
        let collection =
            database.flat_map(|d| [Some(&d.database_name), d.collection_name.as_ref()]).flatten();
        let parts = (s.event_source_arn.iter().chain(&brokers))
            .chain(&s.topics)
            .chain(&s.queues)
            .chain(collection);
        parts.map(String::as_str).collect::<Vec<_>>().join(" ")
    }

    /// What a mapping of this source has when nothing else is asked for.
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

    /// This mapping as an update of `live`, taking from it what AWS chose at creation. The error
    /// names a field that no update can make what this asks for.
    pub fn over(&self, live: &Self) -> Result<Self, &'static str> {
        let (mut target, mut theirs) = (self.clone(), live.settings.clone());
        let ours = &mut target.settings;
        let same = |equal: bool, field| if equal { Ok(()) } else { Err(field) };

        if ours.starting_position.is_none() {
            ours.starting_position.clone_from(&theirs.starting_position);
            ours.starting_position_timestamp.clone_from(&theirs.starting_position_timestamp);
        }
        same(ours.starting_position == theirs.starting_position, "startingPosition")?;
        same(
            ours.starting_position_timestamp == theirs.starting_position_timestamp,
            "startingPositionTimestamp",
        )?;

        if ours.maximum_batching_window_in_seconds.is_none() {
            let window = theirs.maximum_batching_window_in_seconds;
            same(window.unwrap_or(0) == 0, "maximumBatchingWindowInSeconds, back to its default,")?;
            ours.maximum_batching_window_in_seconds = window;
        }
        let host = |s: &MappingSettings| {
            s.source_access_configurations.iter().find(|a| is_virtual_host(a)).cloned()
        };
        same(host(ours) == host(&theirs), "VIRTUAL_HOST")?;

        for (ours, theirs) in kafka(ours).into_iter().zip(kafka(&mut theirs)) {
            ours.consumer_group_id =
                ours.consumer_group_id.take().or(theirs.consumer_group_id.clone());
            same(ours.consumer_group_id == theirs.consumer_group_id, "consumerGroupId")?;
            same(ours.consumption_mode == theirs.consumption_mode, "consumptionMode")?;
        }
        Ok(target)
    }
}

pub fn is_virtual_host(access: &Access) -> bool {
    access.type_ == "VIRTUAL_HOST"
}

fn kafka(settings: &mut MappingSettings) -> [&mut KafkaConfig; 2] {
    [
        &mut settings.amazon_managed_kafka_event_source_config,
        &mut settings.self_managed_kafka_event_source_config,
    ]
}
