//! A function called `fn` with one of everything.

use fake_aws::{External, FakeAws};
use serde_json::{Value, json};

use super::specs::{inline, kms_key, with};

pub fn everything(aws: &FakeAws) -> Value {
    let triggers = |queue| {
        json!({
            "url": {"authType": "NONE"},
            "permissions": [{"principal": "sns.amazonaws.com", "statementId": "topic"}],
            "eventSources": [{"name": "in", "eventSourceArn": aws.add_external(External::Queue, queue), "tags": {"team": "a"}}],
            "eventInvokeConfig": {"maximumRetryAttempts": 1, "destinationConfig": {"onFailure": {"destination": aws.add_external(External::Topic, "failed")}}},
        })
    };
    with(
        with(inline("one"), triggers("latest")),
        json!({
            "aliases": [with(triggers("live"), json!({"name": "live", "provisionedConcurrentExecutions": 1}))],
            "managedLogGroup": {"retentionInDays": 7, "kmsKeyId": kms_key(1), "deletionPolicy": "Delete"},
            "recursiveLoop": "Allow",
            "runtimeManagementConfig": {"updateRuntimeOn": "FunctionUpdate"},
            "codeSigningConfigArn": aws.add_signing_config(1),
            "reservedConcurrentExecutions": 5,
        }),
    )
}

/// What AWS holds of all that, without ids and times.
pub fn picture(aws: &FakeAws) -> Value {
    let pick = |value: Option<Value>, members: &[&str]| {
        value.map(|v| members.iter().map(|m| v[m].clone()).collect::<Vec<_>>())
    };
    let triggers = ["fn", "fn:live"].map(|target| {
        let mut statements: Vec<_> = aws.statements(target).iter().map(Value::to_string).collect();
        statements.sort();
        let invoke = pick(
            aws.invoke_config(target),
            &["MaximumRetryAttempts", "MaximumEventAgeInSeconds", "DestinationConfig"],
        );
        json!([pick(aws.url_config(target), &["AuthType"]), statements, invoke])
    });
    let mut mappings: Vec<_> = (aws.mappings("fn").into_iter())
        .map(|m| {
            json!([
                aws.mapping_tags(m["UUID"].as_str().unwrap()).unwrap()["team"],
                pick(Some(m), &["FunctionArn", "State", "BatchSize"])
            ])
            .to_string()
        })
        .collect();
    mappings.sort();
    json!({
        "triggers": triggers,
        "mappings": mappings,
        "alias": pick(aws.alias("fn", "live"), &["Description"]),
        "provisioned": pick(aws.provisioned_config("fn:live"), &["RequestedProvisionedConcurrentExecutions"]),
        "group": pick(aws.log_group("/aws/lambda/fn"), &["retentionInDays", "kmsKeyId"]),
        "settings": [aws.recursion_config("fn"), pick(aws.runtime_management("fn"), &["UpdateRuntimeOn"]), aws.signing_config_of("fn")],
    })
}
