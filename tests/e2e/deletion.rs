//! What deleting an object does.

use std::time::Duration;

use serde_json::json;
use testkit::*;

#[tokio::test]
async fn deletion_needs_no_secret_artifact_or_role() {
    let w = World::start().await;
    w.aws.add_bucket(BUCKET);
    upload(&w.aws, "app.zip", "one");
    w.secret("db", json!({"password": SECRET})).await;
    w.deploy(
        "fn",
        with(from_s3("app.zip"), json!({"env": [secret_var("PASSWORD", "db", "password")]})),
    )
    .await;

    w.of("Secret").delete("db").await;
    w.aws.delete_object(BUCKET, "app.zip");
    w.aws.delete_role(ROLE);
    w.delete("fn").await;
    w.gone("fn").await;

    assert_eq!(w.aws.function_names(), [""; 0]);
}

#[tokio::test]
async fn deletion_ends_only_when_aws_says_that_the_function_is_gone() {
    let w = World::start().await;
    w.aws.quirks(|q| q.deletion_lingers = Duration::from_millis(1));
    w.deploy("fn", inline("one")).await;
    w.aws.hold("fn");

    w.delete("fn").await;
    w.until("fn", "AWS at work", |s| {
        condition(s, "Ready")["message"] == "AWS is deleting the function"
    })
    .await;
    w.aws.release("fn");
    w.gone("fn").await;

    assert_eq!(w.writes(), ["DeleteFunction"]);
}

#[tokio::test]
async fn a_delete_while_the_function_is_pending_is_carried_out_when_aws_allows() {
    let scenario = async |busy_blocks| {
        let w = World::start().await;
        w.aws.quirks(|q| q.busy_blocks_every_write = busy_blocks);
        w.aws.hold("fn");
        w.apply("fn", inline("one")).await;
        w.until("fn", "Pending", |s| s["state"] == "Pending").await;

        w.delete("fn").await;
        w.called("DeleteFunction", 1).await;
        w.aws.release("fn");
        w.gone("fn").await;
        assert_eq!(w.aws.function_names(), [""; 0]);
    };
    tokio::join!(scenario(true), scenario(false));
}

#[tokio::test]
async fn a_function_that_aws_does_not_show_yet_is_not_orphaned() {
    let w = World::start().await;
    w.aws.quirks(|q| q.invisible_after_create = Duration::from_secs(3));
    w.apply("fn", inline("one")).await;
    w.called("CreateFunction", 1).await;

    w.delete("fn").await;
    w.gone("fn").await;

    assert_eq!(w.aws.function_names(), [""; 0]);
}

#[tokio::test]
async fn a_failed_read_does_not_end_a_deletion() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;
    w.aws.on("GetFunction").refuse(404, "UnknownOperationException", "no such page");

    w.delete("fn").await;
    w.reconciling("fn", "AWSError").await;
    w.aws.clear_faults();
    w.gone("fn").await;

    assert_eq!(w.aws.function_names(), [""; 0]);
}

#[tokio::test]
async fn an_object_with_no_status_still_deletes_its_function() {
    let mut w = World::start().await;
    w.deploy("fn", inline("one")).await;
    w.operator.kill();
    w.wipe_status("fn").await;
    w.delete("fn").await;

    w.operator.start().await;
    w.gone("fn").await;

    assert_eq!(w.aws.function_names(), [""; 0]);
}

#[tokio::test]
async fn retain_drops_the_owner_tag_and_nothing_else() {
    let w = World::with_values(json!({"defaultDeletionPolicy": "Retain"})).await;
    w.deploy("kept", with(inline("one"), json!({"tags": {"team": "a"}}))).await;
    w.deploy("deleted", with(inline("one"), json!({"deletionPolicy": "Delete"}))).await;
    w.aws.on("UntagResource").once().throttle();

    for name in ["kept", "deleted"] {
        w.delete(name).await;
        w.gone(name).await;
    }

    assert_eq!(w.aws.function_names(), ["kept"]);
    assert_eq!(w.tags("kept"), json!({"team": "a"}));
}

#[tokio::test]
async fn retain_lets_go_even_if_it_cannot_drop_the_tag() {
    let w = World::start().await;
    w.deploy("fn", with(inline("one"), json!({"deletionPolicy": "Retain"}))).await;
    w.aws.on_any().deny();

    w.delete("fn").await;
    w.gone("fn").await;

    assert_mentions(&w.event("fn", "Warning OwnerTagKept").await, &[&w.owner("fn")]);
}

#[tokio::test]
async fn a_namespace_that_holds_functions_and_their_secrets_can_be_deleted() {
    let mut w = World::start().await;
    w.secret("db", json!({"password": SECRET})).await;
    w.deploy("fn", with(inline("one"), json!({"env": [secret_var("PASSWORD", "db", "password")]})))
        .await;

    kubectl(&w.namespace, &["delete", "namespace", &w.namespace, "--timeout=60s"]).await.ok();

    assert_eq!(w.aws.function_names(), [""; 0]);
    // The chart still lists that namespace.
    w.operator.restart().await;
}
