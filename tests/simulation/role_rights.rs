//! Enough, and no more. Each feature has a function of its own, which the fake must accept. Its role
//! must have that feature's rights on that resource, and no right that is only another's.

use std::collections::BTreeSet;

use fake_aws::{External, FakeAws, Right};
use serde_json::{Value, json};
use testkit::*;

use super::roles::vpc;
use super::simulate;
use super::world::World;

/// A part of a spec, and the actions that it needs on each resource.
type Case = (Value, Vec<(&'static str, String)>);

const IN_A_VPC: &str = "ec2:CreateNetworkInterface DeleteNetworkInterface DescribeSubnets";
const READ_STREAM: &str = "kinesis:GetRecords GetShardIterator DescribeStream ListShards";

fn arn(service: &str, resource: &str) -> String {
    format!("arn:aws:{service}:eu-west-1:111122223333:{resource}")
}

fn settings(aws: &FakeAws) -> Vec<Case> {
    let destination = |arn: &str| json!({"eventInvokeConfig": {"destinationConfig": {"onFailure": {"destination": arn}}}});
    let [dead, topic, bus] =
        [(External::Queue, "dead"), (External::Topic, "failed"), (External::EventBus, "bus")]
            .map(|(kind, name)| aws.add_external(kind, name));
    aws.add_bucket("failures");
    made_by_hand(aws, "next", "next", json!({}));
    let (bucket, next) = ("arn:aws:s3:::failures", aws.function_arn("next"));
    let files = arn("s3files", "file-system/fs-0123456789abcdef0");
    let access_point = format!("{files}/access-point/fsap-0123456789abcdef0");
    let mount = json!({"fileSystemConfigs": [{"arn": access_point, "localMountPath": "/mnt/a"}]});
    let network = || vec![(IN_A_VPC, "*".into()), ("ec2:AssignPrivateIpAddresses", "*".into())];
    vec![
        (vpc(), network()),
        (
            with(vpc(), mount),
            [network(), vec![("s3files:ClientMount ClientWrite", files)]].concat(),
        ),
        (json!({"tracingConfig": {"mode": "Active"}}), vec![("xray:PutTraceSegments", "*".into())]),
        (
            json!({"loggingConfig": {"logGroup": "/shop/all"}}),
            vec![("logs:PutLogEvents", arn("logs", "log-group:/shop/all:log-stream:a"))],
        ),
        (json!({"deadLetterConfig": {"targetArn": dead}}), vec![("sqs:SendMessage", dead)]),
        (destination(&topic), vec![("sns:Publish", topic)]),
        (destination(&bus), vec![("events:PutEvents", bus)]),
        (destination(&next), vec![("lambda:InvokeFunction", next)]),
        (
            destination(bucket),
            vec![("s3:PutObject", format!("{bucket}/a/b")), ("s3:ListBucket", bucket.into())],
        ),
        (
            json!({"durableConfig": {"executionTimeout": 60, "kmsKeyArn": kms_key(7)}}),
            vec![("kms:Decrypt", kms_key(7))],
        ),
    ]
}

fn sources(aws: &FakeAws) -> Vec<Case> {
    let source = |arn: &str, more| json!({"eventSources": [with(json!({"name": "in", "eventSourceArn": arn}), more)]});
    let latest = || json!({"startingPosition": "LATEST"});
    let secret = |name: &str| arn("secretsmanager", &format!("secret:{name}-Ab3dEf"));
    let auth = |type_: &str, name| json!({"sourceAccessConfigurations": [{"type": type_, "uri": secret(name)}]});
    let poller = || {
        vec![(IN_A_VPC, "*".to_owned()), ("ec2:DescribeVpcs DescribeSecurityGroups", "*".into())]
    };
    let polling = |more: Vec<_>| [poller(), more].concat();
    let queue = aws.add_external(External::Queue, "jobs");
    let stream = aws.add_external(External::Stream, "clicks");
    let changes = aws.add_external(External::TableStream, "orders");
    let [msk, scram] = ["iam", "scram"].map(|name| aws.add_external(External::KafkaCluster, name));
    let of_msk = |kind: &str, name: &str| {
        format!("{}/{name}", msk.replace(":cluster/", &format!(":{kind}/")))
    };
    let broker = aws.add_external(External::Broker, "rabbit");
    let database = aws.add_external(External::DocumentCluster, "docs");
    let topic = |more| with(with(latest(), json!({"topics": ["paid"]})), more);
    let own_kafka = json!({"name": "in", "selfManagedEventSource": {"endpoints": {"kafkaBootstrapServers": ["k:9092"]}}});
    let registry = json!({
        "provisionedPollerConfig": {},
        "selfManagedKafkaEventSourceConfig": {"schemaRegistryConfig": {
            "schemaRegistryUri": arn("glue", "registry/shop"), "eventRecordFormat": "JSON",
            "schemaValidationConfigs": [{"attribute": "VALUE"}],
        }},
    });
    let get = "secretsmanager:GetSecretValue";
    vec![
        (
            source(&queue, json!({})),
            vec![("sqs:ReceiveMessage DeleteMessage GetQueueAttributes", queue)],
        ),
        (source(&stream, latest()), vec![(READ_STREAM, stream)]),
        (
            source(&changes, latest()),
            vec![("dynamodb:GetRecords GetShardIterator DescribeStream", changes)],
        ),
        (
            source(
                &msk,
                topic(json!({"amazonManagedKafkaEventSourceConfig": {"consumerGroupId": "shop"}})),
            ),
            polling(vec![
                ("kafka:DescribeClusterV2", msk.clone()),
                ("kafka-cluster:Connect", msk.clone()),
                ("kafka-cluster:ReadData DescribeTopic", of_msk("topic", "paid")),
                ("kafka-cluster:AlterGroup DescribeGroup", of_msk("group", "shop")),
            ]),
        ),
        (
            source(&scram, topic(auth("SASL_SCRAM_512_AUTH", "scram"))),
            polling(vec![("kafka:DescribeClusterV2", scram), (get, secret("scram"))]),
        ),
        (
            json!({"eventSources": [topic(with(with(own_kafka, registry), auth("BASIC_AUTH", "kafka")))]}),
            vec![
                (get, secret("kafka")),
                ("glue:GetRegistry", arn("glue", "registry/shop")),
                ("glue:GetSchemaVersion", arn("glue", "schema/shop/paid")),
            ],
        ),
        (
            source(&broker, with(auth("BASIC_AUTH", "mq"), json!({"queues": ["jobs"]}))),
            polling(vec![("mq:DescribeBroker", broker), (get, secret("mq"))]),
        ),
        (
            source(
                &database,
                with(
                    auth("BASIC_AUTH", "docs"),
                    json!({"documentDbEventSourceConfig": {"databaseName": "shop"}}),
                ),
            ),
            polling(vec![
                ("rds:DescribeDBClusters", database),
                ("rds:DescribeDBSubnetGroups", arn("rds", "subgrp:a")),
                (get, secret("docs")),
            ]),
        ),
    ]
}

/// Each kind with `read`, and then with `write`, on the same resource.
fn access() -> Vec<Case> {
    let bucket = "arn:aws:s3:::uploads/incoming/".to_owned();
    let machine = arn("states", "stateMachine:refund");
    let kinds = [
        (table("carts"), "", "dynamodb:GetItem Query", "dynamodb:PutItem DeleteItem"),
        (bucket, "a.jpg", "s3:GetObject", "s3:PutObject DeleteObject"),
        (arn("sqs", "tasks"), "", "sqs:ReceiveMessage DeleteMessage", "sqs:SendMessage"),
        (arn("sns", "news"), "", "", "sns:Publish"),
        (arn("events", "event-bus/shop"), "", "", "events:PutEvents"),
        (arn("kinesis", "stream/views"), "", READ_STREAM, "kinesis:PutRecord ListShards"),
        (
            arn("secretsmanager", "secret:db"),
            "-Ab3dEf",
            "secretsmanager:GetSecretValue",
            "secretsmanager:PutSecretValue",
        ),
        (arn("ssm", "parameter/shop/"), "url", "ssm:GetParameter", "ssm:PutParameter"),
        (kms_key(8), "", "kms:Decrypt", "kms:Encrypt GenerateDataKeyWithoutPlaintext"),
        (arn("lambda", "function:cart"), ":live", "", "lambda:InvokeFunction"),
        (machine, "", "states:DescribeStateMachine", "states:StartExecution"),
    ];
    let mut cases = Vec::new();
    for (resource, end, read, write) in kinds {
        for (verb, actions) in
            [("read", read), ("write", write)].into_iter().filter(|(_, it)| !it.is_empty())
        {
            let role =
                json!({"managedRole": {"access": [{"resource": resource, "allow": [verb]}]}});
            cases.push((role, vec![(actions, format!("{resource}{end}"))]));
        }
    }
    cases
}

fn rights(needs: &[(&str, String)]) -> BTreeSet<Right> {
    let each = needs.iter().flat_map(|(actions, resource)| {
        let (service, names) = actions.split_once(':').unwrap();
        names.split(' ').map(move |name| Right::new(&format!("{service}:{name}"), resource))
    });
    each.collect()
}

#[test]
fn each_feature_has_its_rights_and_none_of_anothers() {
    simulate(1, async {
        let w = World::with_managed_roles();
        w.state().referee.is_absent = true;
        let cases =
            [settings(&w.aws), sources(&w.aws), access(), vec![(json!({}), vec![])]].concat();
        let all: BTreeSet<_> = cases.iter().flat_map(|(_, needs)| rights(needs)).collect();
        let name = |index| format!("case-{index}");
        for (index, (spec, _)) in cases.iter().enumerate() {
            w.apply(&name(index), with(managed(inline("one"), json!({})), spec.clone()));
        }

        for (index, (spec, needs)) in cases.iter().enumerate() {
            w.until(&format!("{spec} to be accepted"), |w| w.is_ready(&name(index))).await;
            let role = role_of(&w.aws, &name(index));
            let allowed = all.iter().filter(|right| w.aws.role_allows(&role, right)).cloned();
            assert_eq!(allowed.collect::<BTreeSet<_>>(), rights(needs), "{spec}");
            for right in rights(needs).into_iter().filter(|right| right.resource != "*") {
                let elsewhere = right
                    .resource
                    .replace(":111122223333:", ":444455556666:")
                    .replace(":::", ":::x");
                assert!(
                    !w.aws.role_allows(&role, &Right::new(&right.action, &elsewhere)),
                    "{right:?}"
                );
            }
        }
        assert!(w.aws.writes().iter().all(|call| call.error.is_none()));
        w.finish();
    });
}

#[test]
fn the_code_gets_no_right_in_ec2_and_only_its_own_access_point_and_logs() {
    simulate(1, async {
        let w = World::with_managed_roles();
        let access_point = arn("elasticfilesystem", "access-point/fsap-0123456789abcdef0");
        let mount =
            json!({"fileSystemConfigs": [{"arn": access_point, "localMountPath": "/mnt/a"}]});
        let durable = json!({"durableConfig": {"executionTimeout": 60}});
        w.deploy(with(with(with(managed(inline("one"), json!({})), vpc()), mount), durable)).await;

        let (role, function) = (role_of(&w.aws, "fn"), w.aws.function_arn("fn"));
        let interface = || Right::new("ec2:CreateNetworkInterface", "*");
        let mount = |through: &str| {
            Right::new(
                "elasticfilesystem:ClientMount",
                &arn("elasticfilesystem", "file-system/fs-1"),
            )
            .with("elasticfilesystem:AccessPointArn", through)
        };
        let log = |group| {
            Right::new(
                "logs:PutLogEvents",
                &arn("logs", &format!("log-group:{group}:log-stream:a")),
            )
        };
        let checkpoint = |of: &str| {
            Right::new(
                "lambda:CheckpointDurableExecution",
                &format!("{of}:1/durable-execution/a/b"),
            )
        };
        for (allowed, denied) in [
            (interface(), interface().with("lambda:SourceFunctionArn", &function)),
            (mount(&access_point), mount(&access_point.replace("f0", "f1"))),
            (log("/aws/lambda/fn"), log("/aws/lambda/fn-2")),
            (checkpoint(&function), checkpoint(&format!("{function}-2"))),
        ] {
            assert!(
                w.aws.role_allows(&role, &allowed) && !w.aws.role_allows(&role, &denied),
                "{allowed:?}"
            );
        }
    });
}
