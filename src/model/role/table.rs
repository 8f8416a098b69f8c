//! The one table of the rights that the operator gives a role. The derived rights, `access`,
//! `iam/boundary.json` and `docs/role-rights.md` all come from it.
//!
//! In a resource or a condition, `<name>` is a place for a value.

use strum::IntoEnumIterator;

use super::rights::{self, Caseless, Condition, Right, Rights};
use crate::api::role::{Effect, Verb};

/// Some actions of one service, on some resources.
#[derive(Clone, Copy)]
pub struct Line {
    pub effect: Effect,
    pub service: &'static str,
    /// Separated by spaces, as the resources are.
    pub actions: &'static str,
    pub resources: &'static str,
    /// An operator, a key and a value.
    pub condition: Option<[&'static str; 3]>,
}

/// Something in a spec that needs rights of the execution role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumIter)]
pub enum Feature {
    Logs,
    LogGroupCreation,
    Vpc,
    Tracing,
    QueueDestination,
    TopicDestination,
    BusDestination,
    FunctionDestination,
    BucketDestination,
    KafkaDestination,
    QueueSource,
    StreamSource,
    StreamConsumer,
    TableSource,
    Poller,
    MskSource,
    MskConnection,
    MskScram,
    MskIam,
    BrokerSource,
    DocumentDbSource,
    SourceSecret,
    GlueRegistry,
    Efs,
    S3Files,
    Durable,
    DurableKey,
}

/// What an entry of `access` can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumIter)]
pub enum Resource {
    Table,
    Bucket,
    Prefix,
    Queue,
    Topic,
    Bus,
    Stream,
    Secret,
    Parameter,
    ParameterTree,
    Key,
    Function,
    QualifiedFunction,
    StateMachine,
}

const VPC: &str = "CreateNetworkInterface DeleteNetworkInterface DescribeNetworkInterfaces \
                   DescribeSubnets AssignPrivateIpAddresses UnassignPrivateIpAddresses";
const POLLER: &str = "CreateNetworkInterface DeleteNetworkInterface DescribeNetworkInterfaces \
                      DescribeSubnets DescribeVpcs DescribeSecurityGroups";
const READ_STREAM: &str =
    "DescribeStream DescribeStreamSummary GetRecords GetShardIterator ListShards";
const CONSUME_STREAM: &str = "SubscribeToShard DescribeStreamConsumer";
const READ_OBJECTS: &str = "GetObject GetObjectVersion";
const WRITE_OBJECTS: &str = "PutObject DeleteObject AbortMultipartUpload";

const fn allow(service: &'static str, actions: &'static str, resources: &'static str) -> Line {
    Line { effect: Effect::Allow, service, actions, resources, condition: None }
}

/// Lambda sets this key for the function's own code, and not for its own work on the network.
const fn deny_to_the_code(actions: &'static str) -> Line {
    let line =
        allow("ec2", actions, "*").when("ArnEquals", "lambda:SourceFunctionArn", "<function>");
    Line { effect: Effect::Deny, ..line }
}

fn network(actions: &'static str) -> Vec<Line> {
    let detach = deny_to_the_code("DetachNetworkInterface");
    vec![allow("ec2", actions, "*"), deny_to_the_code(actions), detach]
}

impl Feature {
    pub fn lines(self) -> Vec<Line> {
        let one = |service, actions, resources| vec![allow(service, actions, resources)];
        match self {
            Self::Logs => one("logs", "CreateLogStream PutLogEvents", "<group>:*"),
            Self::LogGroupCreation => one("logs", "CreateLogGroup", "<group> <group>:*"),
            Self::Vpc => network(VPC),
            Self::Tracing => one("xray", "PutTraceSegments PutTelemetryRecords", "*"),
            Self::QueueDestination => one("sqs", "SendMessage", "<arn>"),
            Self::TopicDestination => one("sns", "Publish", "<arn>"),
            Self::BusDestination => one("events", "PutEvents", "<arn>"),
            Self::FunctionDestination => one("lambda", "InvokeFunction", "<arn>"),
            // Lambda refuses a right on a prefix.
            Self::BucketDestination => {
                vec![allow("s3", "ListBucket", "<arn>"), allow("s3", "PutObject", "<arn>/*")]
            }
            Self::KafkaDestination => one("kafka-cluster", "DescribeTopic WriteData", "<topic>"),
            Self::QueueSource => {
                one("sqs", "ReceiveMessage DeleteMessage GetQueueAttributes", "<arn>")
            }
            Self::StreamSource => one("kinesis", READ_STREAM, "<stream>"),
            Self::StreamConsumer => one("kinesis", CONSUME_STREAM, "<arn>"),
            Self::TableSource => {
                one("dynamodb", "DescribeStream GetRecords GetShardIterator", "<arn>")
            }
            Self::Poller => network(POLLER),
            Self::MskSource => vec![
                allow("kafka", "DescribeClusterV2", "<arn>"),
                allow("kafka", "GetBootstrapBrokers", "*"),
            ],
            Self::MskConnection => one("kafka", "DescribeVpcConnection", "<arn>"),
            Self::MskScram => one("kafka", "ListScramSecrets", "<arn>"),
            Self::MskIam => vec![
                allow("kafka-cluster", "Connect DescribeClusterDynamicConfiguration", "<arn>"),
                allow("kafka-cluster", "DescribeTopic ReadData", "<topic>"),
                allow("kafka-cluster", "DescribeGroup AlterGroup", "<group>"),
            ],
            Self::BrokerSource => one("mq", "DescribeBroker", "<arn>"),
            Self::DocumentDbSource => vec![
                allow("rds", "DescribeDBClusters", "<arn>"),
                allow("rds", "DescribeDBClusterParameters", "<rds>cluster-pg:*"),
                allow("rds", "DescribeDBSubnetGroups", "<rds>subgrp:*"),
            ],
            Self::SourceSecret => one("secretsmanager", "GetSecretValue", "<arn>"),
            Self::GlueRegistry => vec![
                allow("glue", "GetRegistry", "<arn>"),
                allow("glue", "GetSchemaVersion", "<arn> <schemas>/*"),
            ],
            // An access point's ARN does not say which file system it is of.
            Self::Efs => vec![allow("elasticfilesystem", "ClientMount ClientWrite", "*").when(
                "StringEquals",
                "elasticfilesystem:AccessPointArn",
                "<arn>",
            )],
            Self::S3Files => vec![
                allow("s3files", "ClientMount ClientWrite", "<filesystem>"),
                allow("s3files", "ClientMount", "<arn>"),
            ],
            Self::Durable => {
                one("lambda", "CheckpointDurableExecution GetDurableExecutionState", "<function>:*")
            }
            Self::DurableKey => one("kms", "Decrypt", "<arn>"),
        }
    }
}

impl Resource {
    /// Returns no lines for a verb that this kind lacks.
    pub fn lines(self, verb: Verb) -> Vec<Line> {
        match verb {
            Verb::Read => self.to_read(),
            Verb::Write => self.to_write(),
        }
    }

    fn to_read(self) -> Vec<Line> {
        let one = |service, actions, resources| vec![allow(service, actions, resources)];
        match self {
            Self::Table => vec![
                allow("dynamodb", "GetItem BatchGetItem ConditionCheckItem DescribeTable", "<arn>"),
                allow("dynamodb", "Query Scan", "<arn> <arn>/index/*"),
            ],
            Self::Bucket => {
                vec![allow("s3", READ_OBJECTS, "<bucket>/*"), allow("s3", "ListBucket", "<bucket>")]
            }
            Self::Prefix => vec![
                allow("s3", READ_OBJECTS, "<bucket>/<keys>"),
                allow("s3", "ListBucket", "<bucket>").when("StringLike", "s3:prefix", "<keys>"),
            ],
            Self::Queue => one(
                "sqs",
                "ReceiveMessage DeleteMessage ChangeMessageVisibility GetQueueAttributes \
                 GetQueueUrl",
                "<arn>",
            ),
            Self::Topic | Self::Bus | Self::Function | Self::QualifiedFunction => Vec::new(),
            Self::Stream => vec![
                allow("kinesis", READ_STREAM, "<arn>"),
                allow("kinesis", CONSUME_STREAM, "<arn>/consumer/*"),
            ],
            Self::Secret => one("secretsmanager", "GetSecretValue DescribeSecret", "<arn>"),
            Self::Parameter => one("ssm", "GetParameter GetParameters", "<arn>"),
            Self::ParameterTree => vec![
                allow("ssm", "GetParameter GetParameters", "<path>/*"),
                allow("ssm", "GetParametersByPath", "<path> <path>/*"),
            ],
            Self::Key => one("kms", "Decrypt DescribeKey", "<arn>"),
            Self::StateMachine => vec![
                allow("states", "DescribeStateMachine ListExecutions", "<arn>"),
                allow("states", "DescribeExecution GetExecutionHistory", "<executions>:*"),
            ],
        }
    }

    fn to_write(self) -> Vec<Line> {
        let one = |service, actions, resources| vec![allow(service, actions, resources)];
        match self {
            Self::Table => one(
                "dynamodb",
                "PutItem UpdateItem DeleteItem BatchWriteItem ConditionCheckItem DescribeTable",
                "<arn>",
            ),
            Self::Bucket => one("s3", WRITE_OBJECTS, "<bucket>/*"),
            Self::Prefix => one("s3", WRITE_OBJECTS, "<bucket>/<keys>"),
            Self::Queue => one("sqs", "SendMessage GetQueueAttributes GetQueueUrl", "<arn>"),
            Self::Topic => one("sns", "Publish", "<arn>"),
            Self::Bus => one("events", "PutEvents", "<arn>"),
            Self::Stream => one("kinesis", "PutRecord PutRecords ListShards", "<arn>"),
            Self::Secret => {
                one("secretsmanager", "PutSecretValue UpdateSecretVersionStage", "<arn>")
            }
            Self::Parameter => one("ssm", "PutParameter", "<arn>"),
            Self::ParameterTree => one("ssm", "PutParameter", "<path>/*"),
            Self::Key => one("kms", "Encrypt GenerateDataKey* ReEncrypt*", "<arn>"),
            Self::Function => one("lambda", "InvokeFunction", "<arn> <arn>:*"),
            Self::QualifiedFunction => one("lambda", "InvokeFunction", "<arn>"),
            Self::StateMachine => vec![
                allow("states", "StartExecution StartSyncExecution", "<arn>"),
                allow("states", "StopExecution", "<executions>:*"),
            ],
        }
    }
}

/// The value for each `<name>`.
pub type Places<'a> = &'a [(&'a str, &'a str)];

impl Line {
    const fn when(self, operator: &'static str, key: &'static str, value: &'static str) -> Self {
        Self { condition: Some([operator, key, value]), ..self }
    }

    /// Returns its actions, each with the service in front.
    pub fn full_actions(&self) -> impl Iterator<Item = String> {
        self.actions.split(' ').map(|action| format!("{}:{action}", self.service))
    }

    pub fn has(&self, action: &Caseless) -> bool {
        action.as_str().split_once(':').is_some_and(|(service, name)| {
            service.eq_ignore_ascii_case(self.service)
                && self.actions.split(' ').any(|ours| ours.eq_ignore_ascii_case(name))
        })
    }

    fn rights(&self, places: Places) -> Rights {
        let actions: Vec<_> = self.full_actions().collect();
        let resources: Vec<_> = self.resources.split(' ').map(|it| fill(it, places)).collect();
        let condition = self.condition.map_or_else(Condition::default, |[operator, key, value]| {
            Condition::one(operator, key, &fill(value, places))
        });
        let [actions, resources] = [&actions, &resources].map(|it| it.iter().map(String::as_str));
        rights::of_statement(self.effect, actions, resources, condition)
    }
}

pub fn rights(lines: &[Line], places: Places) -> Rights {
    lines.iter().flat_map(|line| line.rights(places)).collect()
}

/// Returns every line of the table that allows something.
pub fn allowed() -> Vec<Line> {
    let verbs = |kind: Resource| [kind.to_read(), kind.to_write()].concat();
    let all = Feature::iter().flat_map(Feature::lines).chain(Resource::iter().flat_map(verbs));
    all.filter(|line| line.effect == Effect::Allow).collect()
}

/// Whether it is one of the rights with which Lambda makes and deletes network interfaces.
pub fn is_for_the_network(right: &Right) -> bool {
    let is_listed = [VPC, POLLER].iter().any(|set| allow("ec2", set, "*").has(&right.action));
    right.allows() && &*right.resource == "*" && is_listed
}

/// A value that is put in is not looked at again.
fn fill(template: &str, places: Places) -> String {
    let pieces = template.split(['<', '>']).enumerate().map(|(index, piece)| {
        let value = places.iter().find(|(name, _)| index % 2 == 1 && *name == piece);
        value.map_or(piece, |(_, value)| value)
    });
    pieces.collect()
}
