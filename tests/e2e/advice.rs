//! What `validate` tells someone who writes what another tool would take.

use serde_json::{Value, json};
use testkit::*;

use crate::validate::{faults_at, stream, validate};

/// Asserts that each change to a valid function is a fault with the given cure.
async fn assert_cures(cases: Vec<(Value, &str)>) {
    let object = |(change, _): &(Value, _)| manifest("fn", with(inline("one"), change.clone()));
    let report = validate(stream(&cases.iter().map(object).collect::<Vec<_>>())).await.stdout;
    for (n, (change, cure)) in cases.iter().enumerate() {
        let faults: Vec<_> = faults_at(&report, 2 * n + 1).collect();
        assert!(faults.iter().any(|fault| fault.contains(cure)), "{change}: {faults:?}");
    }
}

fn event_source(fields: Value) -> Value {
    json!({"eventSources": [with(json!({"name": "in"}), fields)]})
}

#[tokio::test]
async fn another_tools_field_gets_the_one_that_does_this_here() {
    assert_cures(vec![
        (
            json!({"environment": {"A": "b"}}),
            "spec.environment: there is no such field: write env,",
        ),
        (json!({"Environment": {}}), "write env,"),
        (json!({"events": []}), "write eventSources for queues and streams"),
        (json!({"CodeUri": "src/"}), "write code,"),
        (json!({"AutoPublishAlias": "live"}), "write aliases,"),
        (json!({"DeploymentPreference": {}}), "write rollout in an entry of aliases"),
        (json!({"Policies": []}), "write managedRole"),
        (json!({"reservedConcurrency": 1}), "write reservedConcurrentExecutions"),
        (json!({"logRetentionInDays": 1}), "managedLogGroup.retentionInDays"),
        (json!({"memory_size": 128}), "did you mean memorySize?"),
        (json!({"source_code_hash": "x"}), "write code.sha256"),
        (json!({"s3_bucket": "x"}), "write code.s3,"),
        (json!({"kmsKeyARN": "x"}), "did you mean kmsKeyArn?"),
        (json!({"name": "x"}), "write functionName"),
        (json!({"code": {"imageURI": "x"}}), "write image.uri"),
        (json!({"subnetIds": []}), "did you mean vpcConfig.subnetIds?"),
        (json!({"rollout": {}}), "did you mean aliases[].rollout?"),
        (json!({"url": {"authorization_type": "NONE"}}), "write authType"),
        (json!({"aliases": [{"name": "a", "functionVersion": "1"}]}), "write version"),
        (event_source(json!({"arn": "x"})), "write eventSourceArn"),
    ])
    .await;
}

#[tokio::test]
async fn another_tools_value_gets_its_cure() {
    let source = |arn: &str| event_source(json!({"eventSourceArn": arn}));
    assert_cures(vec![
        (source("arn:aws:sns:eu-west-1:111122223333:news"), "principal: sns.amazonaws.com"),
        (source("arn:aws:s3:::uploads"), "principal: s3.amazonaws.com"),
        (source("https://sqs.example/111122223333/jobs"), "a queue's URL"),
        (json!({"reservedConcurrentExecutions": -1}), "for no reservation, remove the field"),
        (
            json!({"reservedConcurrentExecutions": 1_u64 << 31}),
            "Executions: has a number over 2147483647",
        ),
        (json!({"managedLogGroup": {"retentionInDays": 0}}), "for ever, remove the field"),
        (json!({"interval": "1d"}), "the units are h, m and s"),
        (json!({"env": {"STAGE": "prod"}}), "write [{name: STAGE, value: prod}]"),
        (json!({"layers": ["arn:aws:lambda:eu-west-1:111122223333:layer:a:1"]}), "{arn: ARN}"),
        (json!({"url": true}), "write {authType: AWS_IAM}"),
        (json!({"role": "orders"}), "$(aws.accountId):role/NAME"),
        (json!({"role": {"Fn::GetAtt": "Role.Arn"}}), "CloudFormation's functions"),
    ])
    .await;
}

#[tokio::test]
async fn another_tools_kind_gets_the_field_that_does_this_here() {
    let alias = with(manifest("live", json!({})), json!({"kind": "Alias"}));
    assert_mentions(&validate(alias.to_string()).await.stdout, &["write spec.aliases"]);
}
