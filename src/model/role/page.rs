//! Writes the tables of `docs/role-rights.md`, and fails if they are not current.

use std::fmt::Write;

use strum::IntoEnumIterator;

use super::table::{Feature, Line, Resource};
use crate::api::role::{Effect, Verb};

const PAGE: &str = include_str!("../../../docs/role-rights.md");
const MARK: &str = "<!-- The rest is generated from src/model/role/table.rs. -->\n";

fn when(feature: Feature) -> &'static str {
    match feature {
        Feature::Logs => "Every function. `<group>` is the group that it logs to",
        Feature::LogGroupCreation => "No `managedLogGroup`",
        Feature::Vpc => "`vpcConfig`",
        Feature::Tracing => "`tracingConfig.mode: Active`",
        Feature::QueueDestination => "A queue for dead letters, or as a destination",
        Feature::TopicDestination => "A topic for dead letters, or as a destination",
        Feature::BusDestination => "An event bus as a destination",
        Feature::FunctionDestination => "A function as a destination",
        Feature::BucketDestination => "A bucket as a destination",
        Feature::KafkaDestination => "A `kafka://` destination on MSK with IAM authentication",
        Feature::QueueSource => "An SQS source",
        Feature::StreamSource => "A Kinesis source",
        Feature::StreamConsumer => "A Kinesis consumer as the source",
        Feature::TableSource => "A DynamoDB stream as the source",
        Feature::Poller => "An MSK, MQ or DocumentDB source, or Kafka with a `VPC_SUBNET`",
        Feature::MskSource => "An MSK cluster as the source",
        Feature::MskConnection => "A connection to another account's MSK cluster as the source",
        Feature::MskScram => "MSK with a SCRAM secret",
        Feature::MskIam => "MSK with no secret. `<group>` ends in `*` without a `consumerGroupId`",
        Feature::BrokerSource => "An MQ source",
        Feature::DocumentDbSource => "A DocumentDB source. `<rds>` is how its ARN starts",
        Feature::SourceSecret => "Each secret of a source, or of its schema registry",
        Feature::GlueRegistry => "A Glue schema registry",
        Feature::Efs => "An EFS access point",
        Feature::S3Files => "An S3 Files access point",
        Feature::Durable => "`durableConfig`",
        Feature::DurableKey => "`durableConfig.kmsKeyArn`",
    }
}

fn example(resource: Resource) -> &'static str {
    match resource {
        Resource::Table => "A table: `dynamodb:…:table/orders`",
        Resource::Bucket => "A bucket: `s3:::uploads`",
        Resource::Prefix => "A prefix or an object: `s3:::uploads/incoming/`",
        Resource::Queue => "A queue: `sqs:…:orders`",
        Resource::Topic => "A topic: `sns:…:news`",
        Resource::Bus => "An event bus: `events:…:event-bus/shop`",
        Resource::Stream => "A stream: `kinesis:…:stream/clicks`",
        Resource::Secret => "A secret: `secretsmanager:…:secret:db`",
        Resource::Parameter => "A parameter: `ssm:…:parameter/shop/url`",
        Resource::ParameterTree => "A path of parameters: `ssm:…:parameter/shop/`",
        Resource::Key => "A key: `kms:…:key/1234abcd-…`",
        Resource::Function => "A function: `lambda:…:function:cart`",
        Resource::QualifiedFunction => "An alias or version: `lambda:…:function:cart:live`",
        Resource::StateMachine => "A state machine: `states:…:stateMachine:refund`",
    }
}

fn cell(lines: &[Line]) -> String {
    let describe = |line: &Line| {
        let verb = if line.effect == Effect::Deny { "**Deny** " } else { "" };
        let actions = line.actions.replace(' ', ", ").replace('*', r"\*");
        let resources = line.resources.replace(' ', "` and `");
        let condition = line.condition.map(|[_, key, value]| format!(", if `{key}` is `{value}`"));
        let condition = condition.unwrap_or_default();
        format!("{verb}`{}:` {actions} on `{resources}`{condition}", line.service)
    };
    let all: Vec<_> = lines.iter().map(describe).collect();
    if all.is_empty() { "Refused".into() } else { all.join("<br>") }
}

#[test]
fn the_generated_page_of_rights_is_current() {
    let mut page = format!("{}{MARK}", PAGE.split(MARK).next().unwrap());
    page.push_str("\n## Derived rights\n\n| The spec has | The role gets |\n|---|---|\n");
    for feature in Feature::iter() {
        writeln!(page, "| {} | {} |", when(feature), cell(&feature.lines())).unwrap();
    }
    page.push_str("\n## Access\n\n| `resource` | `read` | `write` |\n|---|---|---|\n");
    for resource in Resource::iter() {
        let [read, write] = [Verb::Read, Verb::Write].map(|verb| cell(&resource.lines(verb)));
        writeln!(page, "| {} | {read} | {write} |", example(resource)).unwrap();
    }
    if std::env::var_os("UPDATE").is_some() {
        std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/role-rights.md"), page).unwrap();
    } else {
        assert!(page == PAGE, "run UPDATE=1 scripts/test generated");
    }
}
