//! Steps happen in an order that works, and what is not there yet is waited for.

use std::time::Duration;

use fake_aws::{Checksum, Permission, zip_declaring};
use serde_json::json;
use testkit::*;

#[tokio::test]
async fn a_role_that_is_applied_with_its_function_is_waited_for() {
    let w = World::start().await;
    w.apply("fn", with(inline("one"), json!({"role": w.aws.role_arn("late")}))).await;
    assert_mentions(
        &w.reconciling("fn", "DependencyMissing").await,
        &["cannot be assumed", "create the role"],
    );

    w.aws.add_role("late");
    w.ready("fn").await;
}

#[tokio::test]
async fn each_missing_dependency_is_waited_for() {
    let w = World::start().await;
    let missing = json!({
        "layers": [{"arn": w.aws.layer_arn("late", 1)}],
        "vpcConfig": {"subnetIds": ["subnet-1"], "securityGroupIds": ["sg-1"]},
        "codeSigningConfigArn": w.aws.signing_config_arn(1),
    });
    for (field, value) in missing.as_object().unwrap() {
        let name = field.to_lowercase();
        w.apply(&name, with(inline("one"), json!({field: value}))).await;
        w.reconciling(&name, "DependencyMissing").await;
    }

    w.aws.add_layer("late", 1);
    w.aws.add_subnet("subnet-1");
    w.aws.add_security_group("sg-1");
    w.aws.add_signing_config(1);
    for field in missing.as_object().unwrap().keys() {
        w.ready(&field.to_lowercase()).await;
    }
}

#[tokio::test]
async fn new_code_waits_for_a_vpc_that_the_role_may_not_use_yet() {
    let w = World::start().await;
    w.aws.add_subnet("subnet-1");
    w.aws.add_security_group("sg-1");
    w.aws.revoke(ROLE, Permission::NetworkInterfaces);
    let before = w.deploy("fn", inline("one")).await;

    let vpc = json!({"vpcConfig": {"subnetIds": ["subnet-1"], "securityGroupIds": ["sg-1"]}});
    w.apply("fn", with(inline("two"), vpc)).await;
    w.reconciling("fn", "DependencyMissing").await;
    let waiting = w.object("fn").await;
    w.called("UpdateFunctionConfiguration", 3).await;

    assert_eq!(w.object("fn").await, waiting, "tries that find nothing new write nothing");
    assert_eq!(waiting["status"]["codeSha256"], before["codeSha256"]);
    assert_eq!(waiting["status"]["pendingChanges"], json!(["code", "vpcConfig"]));
    assert_eq!(w.aws.count("UpdateFunctionCode"), 0);

    w.aws.grant(ROLE, Permission::NetworkInterfaces);
    w.ready("fn").await;
    assert_eq!(running_file(&w.aws, "fn", "app.py"), "two");
    assert_eq!(w.running("fn")["VpcConfig"]["SubnetIds"], json!(["subnet-1"]));
}

#[tokio::test]
async fn a_key_that_vanishes_under_the_update_leaves_the_old_source_in_status() {
    let w = World::start().await;
    w.aws.add_bucket(BUCKET);
    upload(&w.aws, "v1.zip", "one");
    upload(&w.aws, "v2.zip", "two");
    let before = w.deploy("fn", from_s3("v1.zip")).await;
    w.aws.on("UpdateFunctionCode").once().before(|aws| drop(aws.delete_object(BUCKET, "v2.zip")));

    w.apply("fn", from_s3("v2.zip")).await;
    assert_mentions(&w.event("fn", "Warning DependencyMissing").await, &["NoSuchKey"]);
    let status = w.check("fn").await;
    assert_eq!(
        (&status["source"], &status["codeSha256"]),
        (&before["source"], &before["codeSha256"])
    );

    let object = upload(&w.aws, "v2.zip", "two");
    let status = w.ready("fn").await;
    assert_eq!(status["codeSha256"], object.sha256);
    assert_eq!(status["source"]["uri"], "s3://artifacts/v2.zip");
}

#[tokio::test]
async fn an_image_and_a_variable_both_land_with_no_ready_in_between() {
    let w = World::start().await;
    w.deploy("fn", from_image(&w.aws.push_image("app", "v1").uri)).await;

    let image = w.aws.push_image("app", "v2");
    w.apply(
        "fn",
        with(from_image(&image.uri), json!({"env": [{"name": "STAGE", "value": "two"}]})),
    )
    .await;
    w.ready("fn").await;

    assert_eq!(w.writes(), ["UpdateFunctionConfiguration", "UpdateFunctionCode"]);
    assert_eq!(w.aws.writes().len(), 2, "none was refused");
    assert_eq!(w.running("fn")["Environment"]["Variables"]["STAGE"], "two");
    for status in w.history("fn").iter().filter(|s| s["observedGeneration"] == 2) {
        let is_ready = condition(status, "Ready")["status"] == "True";
        assert_eq!(is_ready, status["codeSha256"] == image.hex, "{status:#}");
    }
}

#[tokio::test]
async fn an_edit_while_the_function_is_pending_is_carried_out_after() {
    let w = World::start().await;
    w.aws.hold("fn");
    w.apply("fn", inline("one")).await;
    w.until("fn", "Pending", |s| s["state"] == "Pending").await;

    w.apply("fn", with(inline("two"), json!({"tags": {"team": "a"}}))).await;
    let status = w.until("fn", "the edit", |s| !s["pendingChanges"].is_null()).await;
    assert!(status["codeSha256"].is_null());
    assert_eq!(w.aws.writes().len(), 1);

    w.aws.release("fn");
    w.ready("fn").await;
    assert_eq!(running_file(&w.aws, "fn", "app.py"), "two");
    assert_eq!(w.tags("fn")["team"], "a");
}

#[tokio::test]
async fn a_function_that_aws_does_not_show_yet_is_not_created_twice() {
    let w = World::start().await;
    w.aws.quirks(|q| q.invisible_after_create = Duration::from_secs(3));
    w.apply("fn", inline("one")).await;
    w.ready("fn").await;
    assert_eq!(w.aws.count("CreateFunction"), 1);
}

#[tokio::test]
async fn the_order_in_which_code_and_layers_fit_is_found() {
    const MB: u32 = 1_000_000;
    let w = World::start().await;
    w.aws.add_bucket(BUCKET);
    let big = w.aws.put_object(BUCKET, "big.zip", &zip_declaring(230 * MB), Checksum::None);
    let small = w.aws.put_object(BUCKET, "small.zip", &zip_declaring(50 * MB), Checksum::None);
    let layer = w.aws.add_layer("deps", (130 * MB).into());
    w.deploy("fn", from_s3("big.zip")).await;

    w.apply("fn", with(from_s3("small.zip"), json!({"layers": [{"arn": layer}]}))).await;
    assert_eq!(w.ready("fn").await["codeSha256"], small.sha256);
    assert_eq!(w.writes(), ["UpdateFunctionCode", "UpdateFunctionConfiguration"]);

    w.aws.clear_calls();
    w.apply("fn", from_s3("big.zip")).await;
    assert_eq!(w.ready("fn").await["codeSha256"], big.sha256);
    assert_eq!(w.writes(), ["UpdateFunctionConfiguration", "UpdateFunctionCode"]);
    assert!(!w.events("fn").await.iter().any(|e| e.starts_with("Warning")));
}

#[tokio::test]
async fn a_signing_requirement_is_in_place_before_the_code_that_it_checks() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;

    let signing = w.aws.add_signing_config(1);
    w.apply("fn", with(inline("two"), json!({"codeSigningConfigArn": signing}))).await;
    w.ready("fn").await;

    assert_eq!(w.writes(), ["PutFunctionCodeSigningConfig", "UpdateFunctionCode"]);
}

#[tokio::test]
async fn a_refused_tag_or_setting_holds_up_nothing_else() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;
    w.aws.on("TagResource").deny();

    w.edit("fn", json!({"tags": {"team": "a"}, "reservedConcurrentExecutions": 5, "timeout": 9}))
        .await;
    let status =
        w.until("fn", "all but the tag", |s| s["pendingChanges"] == json!(["tags[team]"])).await;
    assert_eq!(condition(&status, "ConfigSynced")["status"], "True");
    assert_eq!(condition(&status, "AttachmentsSynced")["reason"], "AccessDenied");

    // The cap is an emergency brake, and works while an update is stuck.
    w.edit("fn", json!({"role": w.aws.role_arn("missing"), "reservedConcurrentExecutions": 0}))
        .await;
    let stuck = json!(["role", "tags[team]"]);
    w.until("fn", "the cap", |s| s["pendingChanges"] == stuck).await;
    assert_eq!(w.aws.function("fn").unwrap()["Concurrency"]["ReservedConcurrentExecutions"], 0);
}
