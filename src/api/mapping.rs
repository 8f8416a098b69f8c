//! `eventSources`: the settings of CreateEventSourceMapping.
//!
//! A *mapping* is an event source mapping: the resource in Lambda that polls a queue or a stream,
//! and invokes the function with its records.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::invoke_config::Destination;
use super::rules::{arn, choices, entry_name, kms_key_arn, one_of, rule};

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[schemars(
    transform = one_of(&["eventSourceArn", "selfManagedEventSource"]),
    transform = rule(
        "has(self.startingPosition) || !has(self.eventSourceArn) \
         || !self.eventSourceArn.matches('^arn:[a-z-]+:(kinesis|dynamodb):')",
        "a stream needs startingPosition: LATEST or TRIM_HORIZON",
    ),
    transform = rule(
        "has(self.startingPositionTimestamp) \
         == (has(self.startingPosition) && self.startingPosition == 'AT_TIMESTAMP')",
        "write startingPositionTimestamp with startingPosition: AT_TIMESTAMP, and only with it",
    ),
)]
pub struct EventSource {
    /// Names this entry in status and ignoreChanges; AWS does not see it.
    #[schemars(transform = entry_name())]
    pub name: String,
    /// Tags of the mapping. Those that this object never declared are left alone.
    #[serde(default)]
    #[schemars(extend("maxProperties" = 49))]
    pub tags: BTreeMap<String, String>,
    #[serde(flatten)]
    pub settings: MappingSettings,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct MappingSettings {
    /// The queue, stream, cluster or broker. Fixed at creation.
    #[schemars(
        transform = arn(
            "(sqs|kinesis|dynamodb|kafka|mq|rds):.+",
            "a queue, stream, cluster or broker",
            "sqs:eu-west-1:111122223333:orders",
        ),
        extend("maxLength" = 512),
    )]
    pub event_source_arn: Option<String>,
    /// A Kafka cluster outside MSK. Fixed at creation.
    pub self_managed_event_source: Option<SelfManaged>,
    /// The Kafka topic, as a list of one. Fixed at creation.
    #[schemars(length(max = 1))]
    pub topics: Vec<String>,
    /// The MQ queue, as a list of one. Fixed at creation.
    #[schemars(length(max = 1))]
    pub queues: Vec<String>,
    /// Where a new mapping starts to read. Fixed at creation.
    #[schemars(transform = choices(&["LATEST", "TRIM_HORIZON", "AT_TIMESTAMP"]))]
    pub starting_position: Option<String>,
    /// The time for AT_TIMESTAMP, such as 2026-01-31T12:00:00Z. Fixed at creation.
    pub starting_position_timestamp: Option<Time>,

    /// False pauses the polling. Default: true.
    pub enabled: Option<bool>,
    /// The most records in one invocation. Default: 10 for SQS, otherwise 100.
    #[schemars(range(min = 1, max = 10000))]
    pub batch_size: Option<i32>,
    /// How long to gather records. Default: 0; for Kafka, MQ and DocumentDB 500 ms, which cannot
    /// be had back once this was set.
    #[schemars(range(min = 0, max = 300))]
    pub maximum_batching_window_in_seconds: Option<i32>,
    /// Which records reach the function.
    pub filter_criteria: FilterCriteria,
    /// The KMS key that encrypts the filters.
    #[schemars(transform = kms_key_arn(), extend("maxLength" = 256))]
    pub kms_key_arn: Option<String>,
    /// ReportBatchItemFailures lets the function fail part of a batch.
    #[schemars(length(max = 1))]
    pub function_response_types: Vec<String>,
    /// The metrics to publish.
    pub metrics_config: MetricsConfig,
    /// The logs of a Kafka poller.
    pub logging_config: PollerLogging,
    /// A cap on the concurrency of an SQS source.
    pub scaling_config: ScalingConfig,
    /// Provisioned mode, for SQS and Kafka.
    pub provisioned_poller_config: Option<Pollers>,
    /// Batches at once from each shard of a stream. Default: 1.
    #[schemars(range(min = 1, max = 10))]
    pub parallelization_factor: Option<i32>,
    /// The length of a stream's processing window. Default: 0, for none.
    #[schemars(range(min = 0, max = 900))]
    pub tumbling_window_in_seconds: Option<i32>,
    /// Older records of a stream or topic are discarded. Default: -1, for none.
    #[schemars(range(min = -1, max = 604_800))]
    pub maximum_record_age_in_seconds: Option<i32>,
    /// Records of a stream or topic are discarded after this many retries. Default: -1, for never.
    #[schemars(range(min = -1, max = 10000))]
    pub maximum_retry_attempts: Option<i32>,
    /// Split a batch that failed, and try the halves.
    pub bisect_batch_on_function_error: bool,
    /// Where discarded records of a stream or topic go.
    pub destination_config: FailureDestination,
    /// Secrets, subnets and groups with which to reach the source. VIRTUAL_HOST is fixed at
    /// creation.
    #[schemars(length(max = 23))]
    pub source_access_configurations: Vec<Access>,
    /// Settings for MSK.
    pub amazon_managed_kafka_event_source_config: KafkaConfig,
    /// Settings for self-managed Kafka.
    pub self_managed_kafka_event_source_config: KafkaConfig,
    /// Settings for DocumentDB.
    pub document_db_event_source_config: Option<DocumentDb>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub struct SelfManaged {
    /// Where the cluster is.
    pub endpoints: Endpoints,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Endpoints {
    /// Brokers, each as host:port.
    #[schemars(length(min = 1, max = 10))]
    pub kafka_bootstrap_servers: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct FilterCriteria {
    /// A record passes if it matches any of them.
    #[schemars(length(max = 10))]
    pub filters: Vec<Filter>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub struct Filter {
    /// An event pattern, as JSON text.
    #[schemars(length(min = 2, max = 4096))]
    pub pattern: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct MetricsConfig {
    /// EventCount; for Kafka also ErrorCount and KafkaMetrics.
    #[schemars(length(max = 3))]
    pub metrics: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PollerLogging {
    /// The least level to keep.
    #[schemars(transform = choices(&["DEBUG", "INFO", "WARN"]))]
    pub system_log_level: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScalingConfig {
    /// The most invocations at once.
    #[schemars(range(min = 2, max = 1000))]
    pub maximum_concurrency: Option<i32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pollers {
    /// Default: 2 for SQS, 1 for Kafka.
    #[schemars(range(min = 1, max = 200))]
    pub minimum_pollers: Option<i32>,
    /// Default: 200.
    #[schemars(range(min = 1, max = 10000))]
    pub maximum_pollers: Option<i32>,
    /// Kafka mappings with one name share their pollers.
    #[schemars(length(min = 1, max = 128))]
    pub poller_group_name: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FailureDestination {
    /// A queue, topic or bucket.
    pub on_failure: Option<Destination>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
pub struct Access {
    /// Such as SASL_SCRAM_512_AUTH, BASIC_AUTH or VPC_SUBNET.
    #[serde(rename = "type")]
    pub type_: String,
    /// The secret's ARN, or what else the type takes.
    pub uri: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KafkaConfig {
    /// Default: one that AWS makes. Fixed at creation.
    pub consumer_group_id: Option<String>,
    /// For self-managed Kafka only. Default: Stream. Fixed at creation.
    #[schemars(transform = choices(&["Stream", "Queue"]))]
    pub consumption_mode: Option<String>,
    /// A schema registry with which to validate and decode records.
    pub schema_registry_config: Option<SchemaRegistry>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SchemaRegistry {
    /// A Glue registry's ARN, or a Confluent registry's URL.
    pub schema_registry_uri: String,
    /// The form in which the function gets records.
    #[schemars(transform = choices(&["JSON", "SOURCE"]))]
    pub event_record_format: String,
    /// Secrets with which to reach the registry.
    #[serde(default)]
    pub access_configs: Vec<Access>,
    /// The parts of a record to validate.
    #[serde(default)]
    pub schema_validation_configs: Vec<SchemaValidation>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema)]
pub struct SchemaValidation {
    /// Which part.
    #[schemars(transform = choices(&["KEY", "VALUE"]))]
    pub attribute: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DocumentDb {
    /// The database to follow. Another one is another source.
    pub database_name: String,
    /// Default: all collections. Another one is another source.
    pub collection_name: Option<String>,
    /// UpdateLookup sends the whole document with each change. Default: Default.
    #[schemars(transform = choices(&["Default", "UpdateLookup"]))]
    pub full_document: Option<String>,
}
