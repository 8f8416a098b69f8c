//! One version for each change, and none besides.

use fake_aws::{External, Slow, zip_of};
use serde_json::{Value, json};
use testkit::*;

pub fn following(text: &str) -> Value {
    with(inline(text), json!({"aliases": [{"name": "live"}]}))
}

pub fn live(w: &World) -> Value {
    w.aws.alias("fn", "live").unwrap()["FunctionVersion"].take()
}

#[tokio::test]
async fn code_and_a_variable_make_one_version_that_holds_both() {
    let w = World::start().await;
    assert_eq!(w.deploy("fn", with(inline("one"), json!({"publish": true}))).await["version"], "1");

    w.edit(
        "fn",
        json!({"code": {"inline": {"app.py": "two"}}, "env": [{"name": "STAGE", "value": "two"}]}),
    )
    .await;
    let status = w.ready("fn").await;

    assert_eq!(w.writes(), ["UpdateFunctionConfiguration", "UpdateFunctionCode", "PublishVersion"]);
    let (guards, version) = (w.aws.writes().remove(2).body, w.aws.versions("fn").remove(1));
    assert!(guards["CodeSha256"] == status["codeSha256"] && guards["RevisionId"].is_string());
    assert_eq!(
        (&version["Version"], &version["CodeSha256"]),
        (&status["version"], &status["codeSha256"])
    );
    assert_eq!(version["Environment"]["Variables"]["STAGE"], "two");
}

#[tokio::test]
async fn a_variable_or_a_description_makes_a_version_and_a_tag_makes_none() {
    let w = World::start().await;
    w.deploy("fn", following("one")).await;

    for (change, version) in [
        (json!({"env": [{"name": "STAGE", "value": "two"}]}), "2"),
        (json!({"tags": {"team": "a"}, "reservedConcurrentExecutions": 5}), "2"),
        (json!({"description": "orders"}), "3"),
    ] {
        w.edit("fn", change).await;
        let status = w.ready("fn").await;
        assert_eq!(
            status["aliases"],
            json!([{"name": "live", "version": version, "shortDigest": status["shortDigest"], "upToDate": true}])
        );
        assert_eq!(live(&w), version);
    }
    assert_eq!(w.aws.count("PublishVersion"), 2);
}

#[tokio::test]
async fn a_drift_repair_a_restart_or_a_lost_status_makes_no_version() {
    let mut w = World::start().await;
    w.deploy("fn", with(following("one"), json!({"loggingConfig": {"logFormat": "JSON"}}))).await;

    w.aws.upload_zip("fn", &zip_of(&[("app.py", "theirs")]));
    w.aws.console("PublishVersion", json!({"FunctionName": "fn"}));
    w.resync("fn").await;
    w.operator.restart().await;
    w.wipe_status("fn").await;
    let status = w.resync("fn").await;

    assert_eq!(w.writes(), ["UpdateFunctionCode"]);
    assert_eq!((live(&w), &status["version"]), (json!("1"), &json!("1")));
}

#[tokio::test]
async fn going_back_to_earlier_content_goes_back_to_its_version() {
    let w = World::start().await;
    for text in ["one", "two", "one"] {
        w.deploy("fn", following(text)).await;
    }
    assert_eq!((live(&w), w.aws.version_numbers("fn")), (json!("1"), vec![1, 2]));
}

#[tokio::test]
async fn a_publish_that_fails_or_loses_its_reply_ends_in_one_version() {
    let w = World::start().await;
    w.aws.on("PublishVersion").once().server_error();
    w.aws.on("PublishVersion").once().drop_reply();
    w.deploy("fn", following("one")).await;
    assert_eq!((live(&w), w.aws.version_numbers("fn")), (json!("1"), vec![1]));
}

#[tokio::test]
async fn code_that_slips_in_before_the_publish_is_not_published() {
    let w = World::start().await;
    w.aws
        .on("PublishVersion")
        .once()
        .before(|aws| aws.upload_zip("fn", &zip_of(&[("app.py", "theirs")])));
    let status = w.deploy("fn", following("one")).await;
    let digests: Vec<_> =
        w.aws.versions("fn").iter().map(|version| version["CodeSha256"].clone()).collect();
    assert_eq!(digests, [status["codeSha256"].clone()]);
}

#[tokio::test]
async fn a_referenced_object_with_no_digest_still_gets_a_version_for_each_change() {
    let w = World::start().await;
    w.aws.quirks(|q| q.reference_reports_digest = false);
    w.aws.add_versioned_bucket(BUCKET);
    upload(&w.aws, "app.zip", "one");
    w.deploy(
        "fn",
        with(
            from_s3("app.zip"),
            json!({"publish": true, "code": {"s3ObjectStorageMode": "REFERENCE"}}),
        ),
    )
    .await;
    upload(&w.aws, "app.zip", "two");
    assert_eq!(w.resync("fn").await["version"], "2");
}

#[tokio::test]
async fn the_alias_stays_while_a_snapstart_version_is_pending_and_after_it_fails() {
    let w = World::start().await;
    let snap = json!({"snapStart": {"applyOn": "PublishedVersions"}});
    w.deploy("fn", with(following("one"), snap.clone())).await;
    w.aws.hold_part("fn", Slow::Versions);
    w.aws
        .on("PublishVersion")
        .once()
        .fail_later("FunctionError", "An error occurred during function initialization.");

    w.apply("fn", with(following("two"), snap.clone())).await;
    w.until("fn", "the wait", |s| condition(s, "Ready")["message"] == "AWS is preparing version 2")
        .await;
    w.aws.release_part("fn", Slow::Versions);
    assert_mentions(
        &w.reconciling("fn", "UpdateFailed").await,
        &["version 2 failed", "during function initialization"],
    );
    assert_eq!(
        w.status("fn").await["aliases"],
        json!([{"name": "live", "version": "1", "shortDigest": "fa353a1793ef", "upToDate": false}])
    );

    w.deploy("fn", with(following("three"), snap)).await;
    assert_eq!(live(&w), "3");
}

#[tokio::test]
async fn pruning_spares_what_is_in_use_and_what_others_published() {
    let w = World::start().await;
    w.aws.quirks(|q| q.page_size = Some(2));
    for number in 1..=7 {
        w.deploy("fn", following(&number.to_string())).await;
    }
    w.aws.update_configuration("fn", json!({"Timeout": 60}));
    w.aws.console("PublishVersion", json!({"FunctionName": "fn"}));
    let weighted = json!({"AdditionalVersionWeights": {"2": 0.1}});
    w.aws.console("CreateAlias", json!({"FunctionName": "fn", "Name": "theirs", "FunctionVersion": "1", "RoutingConfig": weighted}));
    let queue = w.aws.add_external(External::Queue, "jobs");
    w.aws.console(
        "CreateEventSourceMapping",
        json!({"FunctionName": "fn:3", "EventSourceArn": queue}),
    );
    w.aws.console(
        "PutProvisionedConcurrencyConfig",
        json!({"FunctionName": "fn", "Qualifier": "4", "ProvisionedConcurrentExecutions": 1}),
    );

    w.deploy("fn", with(following("9"), json!({"versionHistoryLimit": 2}))).await;

    assert_eq!(w.aws.version_numbers("fn"), [1, 2, 3, 4, 7, 8, 9]);
    assert_eq!(w.refusals(), [""; 0]);
}
