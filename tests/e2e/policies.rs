//! The ways to tell the operator to keep its hands off.

use fake_aws::zip_of;
use serde_json::json;
use testkit::*;

#[tokio::test]
async fn observe_reports_differences_and_writes_nothing() {
    let w = World::start().await;
    w.aws.add_bucket(BUCKET);
    upload(&w.aws, "app.zip", "one");
    w.apply("fn", with(from_s3("app.zip"), json!({"managementPolicy": "Observe"}))).await;
    assert_mentions(&w.reconciling("fn", "OutOfSync").await, &["does not exist"]);

    made_by_hand(&w.aws, "fn", "one", json!({"Timeout": 9}));
    let status = w.check("fn").await;
    assert_eq!(status["pendingChanges"], json!(["timeout"]));
    assert_eq!(condition(&status, "ConfigSynced")["reason"], "OutOfSync");
    assert_eq!(condition(&status, "CodeSynced")["status"], "True");

    w.edit("fn", json!({"timeout": 9})).await;
    w.ready("fn").await;
    w.delete("fn").await;
    w.gone("fn").await;
    assert_eq!(w.aws.writes().len(), 0);
}

#[tokio::test]
async fn ignored_fields_are_set_at_creation_and_then_left() {
    let w = World::start().await;
    let spec = json!({
        "ignoreChanges": ["code", "memorySize", "env[FLAG]", "tags[team]", "reservedConcurrentExecutions"],
        "memorySize": 256,
        "env": [{"name": "FLAG", "value": "off"}, {"name": "STAGE", "value": "one"}],
        "tags": {"team": "a"},
        "reservedConcurrentExecutions": 5,
    });
    w.deploy("fn", with(inline("one"), spec)).await;
    let created = w.aws.function("fn").unwrap();
    assert_eq!(created["Configuration"]["MemorySize"], 256);
    assert_eq!(created["Concurrency"]["ReservedConcurrentExecutions"], 5);
    assert_eq!(created["Tags"]["team"], "a");

    w.aws.upload_zip("fn", &zip_of(&[("app.py", "from CI")]));
    let variables = json!({"FLAG": "on", "STAGE": "drifted"});
    w.aws.update_configuration(
        "fn",
        json!({"MemorySize": 1024, "Environment": {"Variables": variables}}),
    );
    w.aws.untag("fn", "team");
    w.aws.set_concurrency("fn", None);
    let status = w.resync("fn").await;

    assert_eq!(w.writes(), ["UpdateFunctionConfiguration"]);
    let running = w.running("fn");
    assert_eq!(running["Environment"]["Variables"], json!({"FLAG": "on", "STAGE": "one"}));
    assert_eq!(running["MemorySize"], 1024);
    assert_eq!(status["codeSha256"], running["CodeSha256"]);
    assert!(status["source"].is_null());
}

#[tokio::test]
async fn code_may_be_left_out_for_a_function_that_exists() {
    let w = World::start().await;
    let spec = json!({"role": ROLE, "timeout": 9, "ignoreChanges": ["code"], "adoptionPolicy": "IfUnowned"});
    w.apply("fn", spec).await;
    assert_mentions(
        &w.reconciling("fn", "DependencyMissing").await,
        &["cannot be created without spec.code"],
    );

    made_by_hand(&w.aws, "fn", "from CI", json!({"Architectures": ["arm64"]}));
    w.ready("fn").await;

    assert_eq!(w.writes(), ["TagResource", "UpdateFunctionConfiguration"]);
    assert_eq!(w.running("fn")["Runtime"], "python3.13");
}

#[tokio::test]
async fn a_suspended_object_makes_no_call_and_its_deletion_waits() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;

    w.apply("fn", with(inline("two"), json!({"suspend": true}))).await;
    assert_eq!(condition(&w.check("fn").await, "Ready")["status"], "False");
    w.delete("fn").await;
    w.message("fn", "Ready", "Suspended").await;
    assert_eq!(w.aws.calls().len(), 0);

    w.edit("fn", json!({"suspend": null})).await;
    w.gone("fn").await;
    assert_eq!(w.writes(), ["DeleteFunction"]);
}

#[tokio::test]
async fn the_paused_tag_stops_every_write_until_it_is_removed() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;
    w.aws.tag("fn", PAUSED_TAG, "incident 7");
    w.aws.upload_zip("fn", &zip_of(&[("app.py", "hotfix")]));

    let status = w.check("fn").await;
    assert_eq!(condition(&status, "Ready")["reason"], "Suspended");
    assert_eq!(status["pendingChanges"], json!(["code"]));
    w.delete("fn").await;
    assert_mentions(&w.message("fn", "Ready", "Suspended").await, &[PAUSED_TAG]);
    assert_eq!(w.aws.writes().len(), 0);

    w.aws.untag("fn", PAUSED_TAG);
    w.gone("fn").await;
    assert_eq!(w.writes(), ["DeleteFunction"]);
}

#[tokio::test]
async fn an_observer_forgets_a_failed_update_once_another_has_succeeded() {
    let w = World::start().await;
    w.aws.add_bucket(BUCKET);
    upload(&w.aws, "app.zip", "one");
    made_by_hand(&w.aws, "fn", "one", json!({}));
    w.aws.fail_upload("fn", &zip_of(&[("app.py", "one")]));
    w.apply("fn", with(from_s3("app.zip"), json!({"managementPolicy": "Observe"}))).await;
    w.reconciling("fn", "OutOfSync").await;

    w.aws.upload_zip("fn", &zip_of(&[("app.py", "one")]));
    w.resync("fn").await;
}
