//! The kinds of event source: what each takes, fills in by itself, and says when it is missing.

use serde_json::{Value, json};

use super::{destinations::service_of, execution_role::ExecutionRole, invalid};
use crate::{
    Permission,
    wire::{Error, Result, items, listed, text},
    world::World,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Sqs,
    Kinesis,
    DynamoDb,
    Msk,
    Kafka,
    Mq,
    DocumentDb,
}

use Source::{DocumentDb, DynamoDb, Kafka, Kinesis, Mq, Msk, Sqs};

/// The settings of a mapping, and the sources that take them.
#[rustfmt::skip]
pub const MEMBERS: &[(&str, &[Source])] = &[
    ("EventSourceArn", &[Sqs, Kinesis, DynamoDb, Msk, Mq, DocumentDb]),
    ("SelfManagedEventSource", &[Kafka]),
    ("BatchSize", &[Sqs, Kinesis, DynamoDb, Msk, Kafka, Mq, DocumentDb]),
    ("MaximumBatchingWindowInSeconds", &[Sqs, Kinesis, DynamoDb, Msk, Kafka, Mq, DocumentDb]),
    ("FilterCriteria", &[Sqs, Kinesis, DynamoDb, Msk, Kafka, Mq]),
    ("KMSKeyArn", &[Sqs, Kinesis, DynamoDb, Msk, Kafka, Mq]),
    ("MetricsConfig", &[Sqs, Kinesis, DynamoDb, Msk, Kafka]),
    ("FunctionResponseTypes", &[Sqs, Kinesis, DynamoDb, Msk, Kafka]),
    ("LoggingConfig", &[Msk, Kafka]),
    ("ScalingConfig", &[Sqs]),
    ("ProvisionedPollerConfig", &[Sqs, Msk, Kafka]),
    ("StartingPosition", &[Kinesis, DynamoDb, Msk, Kafka, DocumentDb]),
    ("StartingPositionTimestamp", &[Kinesis, DynamoDb, Msk, Kafka, DocumentDb]),
    ("ParallelizationFactor", &[Kinesis, DynamoDb]),
    ("TumblingWindowInSeconds", &[Kinesis, DynamoDb]),
    ("DestinationConfig", &[Kinesis, DynamoDb, Msk, Kafka]),
    ("MaximumRecordAgeInSeconds", &[Kinesis, DynamoDb, Msk, Kafka]),
    ("MaximumRetryAttempts", &[Kinesis, DynamoDb, Msk, Kafka]),
    ("BisectBatchOnFunctionError", &[Kinesis, DynamoDb, Msk, Kafka]),
    ("Topics", &[Msk, Kafka]),
    ("Queues", &[Mq]),
    ("SourceAccessConfigurations", &[Msk, Kafka, Mq, DocumentDb]),
    ("AmazonManagedKafkaEventSourceConfig", &[Msk]),
    ("SelfManagedKafkaEventSourceConfig", &[Kafka]),
    ("DocumentDBEventSourceConfig", &[DocumentDb]),
];

const STREAM_ACTIONS: &[&str] = &[
    "kinesis:DescribeStream",
    "kinesis:DescribeStreamSummary",
    "kinesis:GetRecords",
    "kinesis:GetShardIterator",
    "kinesis:ListShards",
];
const CONSUMER_ACTIONS: &[&str] = &["kinesis:SubscribeToShard", "kinesis:DescribeStreamConsumer"];
const TABLE_STREAM_ACTIONS: &[&str] =
    &["dynamodb:DescribeStream", "dynamodb:GetRecords", "dynamodb:GetShardIterator"];

pub fn is_create_only(member: &str) -> bool {
    let members = "EventSourceArn SelfManagedEventSource StartingPosition \
                   StartingPositionTimestamp Topics Queues";
    listed(members, member)
}

impl Source {
    pub fn of(body: &Value) -> Result<Self> {
        Ok(match service_of(text(&body["EventSourceArn"])) {
            "sqs" => Sqs,
            "kinesis" => Kinesis,
            "dynamodb" => DynamoDb,
            "kafka" => Msk,
            "mq" => Mq,
            "rds" => DocumentDb,
            "" if !body["SelfManagedEventSource"].is_null() => Kafka,
            _ => return Err(invalid("Unrecognized event source.")),
        })
    }

    pub fn is_stream(self) -> bool {
        matches!(self, Kinesis | DynamoDb)
    }

    /// The member that holds a Kafka source's consumer group.
    pub fn kafka_member(self) -> Option<&'static str> {
        match self {
            Msk => Some("AmazonManagedKafkaEventSourceConfig"),
            Kafka => Some("SelfManagedKafkaEventSourceConfig"),
            _ => None,
        }
    }

    pub fn required(self) -> &'static [&'static str] {
        match self {
            Sqs | Kinesis | DynamoDb => &[],
            Msk => &["Topics"],
            Kafka => &["SourceAccessConfigurations", "Topics"],
            Mq => &["SourceAccessConfigurations", "Queues"],
            DocumentDb => &["SourceAccessConfigurations", "DocumentDBEventSourceConfig"],
        }
    }

    /// A default window of 500 ms cannot be written in seconds, and reads back as none.
    pub fn defaults(self, uuid: &str, body: &Value) -> Value {
        let mut defaults = match self {
            Sqs => {
                json!({
                    "BatchSize": 10,
                    "MaximumBatchingWindowInSeconds": 0,
                    "FunctionResponseTypes": [],
                })
            }
            Kinesis | DynamoDb => json!({
                "BatchSize": 100,
                "MaximumBatchingWindowInSeconds": 0,
                "ParallelizationFactor": 1,
                "MaximumRetryAttempts": -1,
                "MaximumRecordAgeInSeconds": -1,
                "BisectBatchOnFunctionError": false,
                "TumblingWindowInSeconds": 0,
                "DestinationConfig": {"OnFailure": {}},
                "FunctionResponseTypes": [],
            }),
            Kafka if is_share_group(body) => json!({"BatchSize": 100, "MaximumRetryAttempts": 0}),
            Msk | Kafka => json!({"BatchSize": 100, "StartingPosition": "TRIM_HORIZON"}),
            Mq => json!({"BatchSize": 100}),
            DocumentDb => json!({"BatchSize": 100, "StartingPosition": "LATEST"}),
        };
        if self != Sqs {
            defaults["LastProcessingResult"] = json!("No records processed");
        }
        if let Some(member) = self.kafka_member() {
            defaults[member] = json!({"ConsumerGroupId": uuid});
        }
        defaults
    }

    /// `StateTransitionReason` after a caller's change.
    pub fn transition_reason(self) -> &'static str {
        if self.is_stream() { "User action" } else { "USER_INITIATED" }
    }

    /// Nothing is asked of a self-managed cluster until it is polled.
    pub fn check_readable(self, world: &World, arn: &str, role: &ExecutionRole) -> Result<()> {
        let denied = self.first_denied(arn, role);
        let is_denied = denied.is_some();
        let is_missing = !world.externals.contains(arn);
        Err(invalid(match self {
            Kafka => return Ok(()),
            _ if !is_denied && !is_missing => return Ok(()),
            Sqs if is_denied => format!(
                "The function execution role does not have permissions to call {} on SQS",
                denied.unwrap().trim_start_matches("sqs:")
            ),
            Sqs => "Error occurred while ReceiveMessage. SQS Error Code: \
                    AWS.SimpleQueueService.NonExistentQueue. SQS Error Message: The specified \
                    queue does not exist."
                .to_owned(),
            Kinesis | DynamoDb if is_denied => format!(
                "Cannot access stream {arn}. Please ensure the role can perform the GetRecords, \
                 GetShardIterator, DescribeStream, and ListShards Actions on your stream in IAM."
            ),
            Kinesis | DynamoDb => format!("Stream not found: {arn}"),
            _ if is_denied => {
                format!("The function execution role does not have permissions to describe {arn}")
            }
            _ => format!("The event source {arn} does not exist."),
        }))
    }

    /// The first action that Lambda tries on the source, and that the role may not take.
    fn first_denied(self, arn: &str, role: &ExecutionRole) -> Option<&'static str> {
        let denied =
            |actions, resource| role.first_denied(Permission::EventSources, actions, resource);
        match self {
            Sqs => {
                denied(&["sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"], arn)
            }
            Kinesis => match arn.split_once("/consumer/") {
                Some((stream, _)) => {
                    denied(STREAM_ACTIONS, stream).or_else(|| denied(CONSUMER_ACTIONS, arn))
                }
                None => denied(STREAM_ACTIONS, arn),
            },
            DynamoDb => denied(TABLE_STREAM_ACTIONS, arn),
            Msk => denied(&["kafka:DescribeClusterV2"], arn),
            Mq => denied(&["mq:DescribeBroker"], arn),
            DocumentDb => denied(&["rds:DescribeDBClusters"], arn),
            Kafka => None,
        }
    }

    /// The role must be able to read the secrets that `settings` name, for the source itself and
    /// for its schema registry.
    pub fn check_secrets(self, settings: &Value, role: &ExecutionRole) -> Result<()> {
        let registry = self.kafka_member().map(|member| &settings[member]["SchemaRegistryConfig"]);
        let of_registry = registry.into_iter().flat_map(|it| items(&it["AccessConfigs"]));
        let all = items(&settings["SourceAccessConfigurations"]).iter().chain(of_registry);
        let mut secrets =
            all.map(|it| text(&it["URI"])).filter(|uri| service_of(uri) == "secretsmanager");
        match secrets.find(|arn| !role.allows("secretsmanager:GetSecretValue", arn)) {
            None => Ok(()),
            Some(arn) => Err(invalid(format!(
                "Cannot access secret manager value {arn}. Please ensure the role can perform the \
                 'secretsmanager:GetSecretValue' action on your broker in IAM."
            ))),
        }
    }

    /// The 409 for a mapping that repeats `existing`.
    pub fn duplicate(self, new: &Value, existing: &Value, function: &str) -> Error {
        let arn = text(&existing["EventSourceArn"]);
        let what = match self {
            Sqs => format!(
                "An event source mapping with SQS arn (\" {arn} \") and function (\" {function} \")"
            ),
            Msk | Kafka => format!(
                "An event source mapping with event source (\"{arn}{}\"), function (\"{}\"), \
                 topics (\"{}\")",
                brokers(new).join(","),
                text(&existing["FunctionArn"]),
                text(&existing["Topics"][0]),
            ),
            _ => format!(
                "The event source arn (\" {arn} \") and function (\" {function} \") provided \
                 mapping"
            ),
        };
        super::conflict(format!(
            "{what} already exists. Please update or delete the existing mapping with UUID {}",
            text(&existing["UUID"])
        ))
    }
}

/// Whether two mappings read the same events. One broker in common makes two clusters the same.
pub fn is_same(a: &Value, b: &Value) -> bool {
    let places = [
        "/EventSourceArn",
        "/Topics",
        "/Queues",
        "/DocumentDBEventSourceConfig/DatabaseName",
        "/DocumentDBEventSourceConfig/CollectionName",
    ];
    let (ours, theirs) = (brokers(a), brokers(b));
    places.iter().all(|place| a.pointer(place) == b.pointer(place))
        && (ours.is_empty() || ours.iter().any(|broker| theirs.contains(broker)))
}

/// Whether Kafka is read as a queue, which has no position.
pub fn is_share_group(settings: &Value) -> bool {
    settings["SelfManagedKafkaEventSourceConfig"]["ConsumptionMode"] == "Queue"
}

pub fn brokers(settings: &Value) -> Vec<&str> {
    let endpoints = &settings["SelfManagedEventSource"]["Endpoints"];
    items(&endpoints["KAFKA_BOOTSTRAP_SERVERS"]).iter().map(text).collect()
}
