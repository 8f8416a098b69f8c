//! A function with one of everything: through drift, adoption, loss and deletion.

use fake_aws::Service;
use serde_json::{Value, json};
use testkit::*;

const GROUP: &str = "/aws/lambda/fn";

#[tokio::test]
async fn everything_is_created_in_an_order_that_aws_takes_and_can_be_cleared() {
    let w = World::start().await;
    w.apply("fn", everything(&w.aws)).await;
    let status = w.ready("fn").await;

    assert_eq!(w.writes()[..3], ["CreateLogGroup", "PutRetentionPolicy", "CreateFunction"]);
    assert!(!picture(&w.aws).to_string().contains("[null"), "{:#}", picture(&w.aws));
    assert_eq!(status["aliases"][0]["url"], w.aws.url_config("fn:live").unwrap()["FunctionUrl"]);

    let status = w.deploy("fn", inline("one")).await;
    let nothing = json!({
        "triggers": [[null, [], null], [null, [], null]], "mappings": [], "alias": null, "provisioned": null, "group": null,
        "settings": [{"RecursiveLoop": "Terminate"}, ["Auto"], null],
    });
    assert_eq!((picture(&w.aws), w.refusals()), (nothing, vec![]));

    // With the last claim released, it is a plain function again.
    assert!(status["inventory"]["claims"].is_null());
    w.check("fn").await;
    assert_eq!(
        w.aws.calls().iter().map(|call| call.operation).collect::<Vec<_>>(),
        ["GetFunction", "GetPolicy"]
    );
}

#[tokio::test]
async fn everything_is_put_right_after_drift() {
    let w = World::start().await;
    w.deploy("fn", everything(&w.aws)).await;
    let (before, mappings) = (picture(&w.aws), w.aws.mappings("fn"));

    for (operation, input) in [
        ("UpdateFunctionUrlConfig", json!({"AuthType": "AWS_IAM"})),
        ("DeleteFunctionUrlConfig", json!({"Qualifier": "live"})),
        ("RemovePermission", json!({"StatementId": "topic"})),
        ("AddPermission", json!({"StatementId": "topic", "Principal": "*", "Action": "lambda:*"})),
        ("PutFunctionEventInvokeConfig", json!({"MaximumEventAgeInSeconds": 60})),
        ("DeleteFunctionEventInvokeConfig", json!({"Qualifier": "live"})),
        ("UpdateAlias", json!({"Name": "live", "Description": "drifted"})),
        ("DeleteProvisionedConcurrencyConfig", json!({"Qualifier": "live"})),
        ("PutFunctionRecursionConfig", json!({"RecursiveLoop": "Terminate"})),
        ("PutRuntimeManagementConfig", json!({"UpdateRuntimeOn": "Auto"})),
    ] {
        w.aws.console(operation, with(input, json!({"FunctionName": "fn"})));
    }
    w.aws.console(
        "UpdateEventSourceMapping",
        json!({"UUID": mappings[0]["UUID"], "Enabled": false}),
    );
    w.aws.console("DeleteEventSourceMapping", json!({"UUID": mappings[1]["UUID"]}));
    w.aws.console("DeleteRetentionPolicy", json!({"logGroupName": GROUP}));
    w.aws.console("DisassociateKmsKey", json!({"logGroupName": GROUP}));
    w.resync("fn").await;

    assert_eq!((picture(&w.aws), w.refusals()), (before, vec![]));
    assert_mentions(&w.event("fn", "Warning DriftDetected").await, &["aliases[live].url"]);
}

#[tokio::test]
async fn everything_is_back_before_ready_after_the_function_is_deleted_by_hand() {
    let w = World::start().await;
    w.deploy("fn", everything(&w.aws)).await;
    let before = picture(&w.aws);

    w.aws.delete_function("fn");
    let status = w.resync("fn").await;

    assert_eq!((picture(&w.aws), &status["version"]), (before, &json!("2")));
    assert_eq!(w.aws.count("CreateEventSourceMapping"), 0);
}

#[tokio::test]
async fn everything_is_claimed_on_adoption_and_removed_with_the_object() {
    let w = World::start().await;
    let spec = with(everything(&w.aws), json!({"functionName": "fn"}));
    w.deploy("old", with(spec.clone(), json!({"deletionPolicy": "Retain"}))).await;
    w.delete("old").await;
    w.gone("old").await;

    w.apply("new", with(spec, json!({"adoptionPolicy": "IfMatching"}))).await;
    w.ready("new").await;
    assert_eq!(w.writes(), ["UntagResource", "TagResource"]);

    w.aws.clear_calls();
    w.delete("new").await;
    w.gone("new").await;
    let mut writes = w.writes();
    assert_eq!(writes.split_off(4), ["DeleteFunction", "DeleteLogGroup"]);
    writes.sort_unstable();
    writes.dedup();
    assert_eq!(writes, ["DeleteEventSourceMapping", "DeleteFunctionUrlConfig"]);
    assert_eq!((w.aws.mappings("fn"), w.aws.log_group(GROUP)), (vec![], None));
}

#[tokio::test]
async fn mappings_are_removed_when_the_function_and_its_role_are_gone_already() {
    let mut w = World::start().await;
    w.deploy("fn", everything(&w.aws)).await;
    w.operator.kill();
    w.aws.delete_function("fn");
    w.aws.delete_role(ROLE);
    w.delete("fn").await;

    w.operator.start().await;
    w.gone("fn").await;

    assert_eq!(w.aws.mappings("fn"), [""; 0]);
}

#[tokio::test]
async fn a_failed_read_of_an_attachment_is_not_taken_for_absence() {
    let w = World::start().await;
    let before = w.deploy("fn", everything(&w.aws)).await;
    w.check("fn").await;
    let reads = w
        .aws
        .calls()
        .into_iter()
        .filter(|call| call.service != Service::Sts && call.operation != "GetFunction");
    reads.for_each(|call| w.aws.on(call.operation).server_error());

    let status = w.check("fn").await;

    assert_eq!(condition(&status, "ConfigSynced")["status"], "True");
    assert_eq!(condition(&status, "AttachmentsSynced")["status"], "Unknown");
    assert_eq!(
        (&status["url"], &status["inventory"], w.aws.writes().len()),
        (&before["url"], &before["inventory"], 0)
    );
}

#[tokio::test]
async fn a_log_group_follows_the_logging_config_and_is_retained_by_default() {
    let w = World::start().await;
    w.goes_beyond_the_policy("log-group:/shop");
    w.goes_beyond_the_policy("log-group:/other");
    w.aws.add_log_group("/shop-longer");
    let logging = |group, managed: Value| {
        with(
            inline("one"),
            json!({"loggingConfig": {"logGroup": group}, "managedLogGroup": managed}),
        )
    };
    w.deploy("fn", logging("/shop", json!({"retentionInDays": 7, "kmsKeyId": kms_key(1)}))).await;
    w.deploy("fn", logging("/shop", json!({"deletionPolicy": "Retain"}))).await;
    let group = w.aws.log_group("/shop").unwrap();
    assert!(group["retentionInDays"].is_null() && group["kmsKeyId"].is_null());

    w.deploy("fn", logging("/other", json!({"retentionInDays": 30}))).await;
    w.delete("fn").await;
    w.gone("fn").await;

    assert!(w.aws.log_group("/shop").is_some());
    assert_eq!(w.aws.log_group("/other").unwrap()["retentionInDays"], 30);
}

#[tokio::test]
async fn a_log_group_that_is_retained_at_the_last_moment_is_kept() {
    let mut w = World::start().await;
    w.deploy("fn", with(inline("one"), json!({"managedLogGroup": {"deletionPolicy": "Delete"}})))
        .await;
    w.operator.kill();

    w.edit("fn", json!({"managedLogGroup": {"deletionPolicy": "Retain"}})).await;
    w.delete("fn").await;
    w.operator.start().await;
    w.gone("fn").await;

    assert!(w.aws.log_group("/aws/lambda/fn").is_some());
}
