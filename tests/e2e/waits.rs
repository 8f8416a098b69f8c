//! No step waits for ever, and no edit keeps an object from being deleted.

use serde_json::{Value, json};
use testkit::*;

use crate::accounts::{put_account, shop};

fn rule(name: &str) -> Value {
    let arn = format!("arn:aws:events:eu-west-1:111122223333:rule/{name}");
    json!({"principal": "events.amazonaws.com", "sourceArn": arn})
}

fn allowing(permissions: Value) -> Value {
    with(inline("one"), json!({"permissions": permissions}))
}

fn publishing(text: &str, limit: u8) -> Value {
    with(inline(text), json!({"aliases": [{"name": "live"}], "versionHistoryLimit": limit}))
}

#[tokio::test]
async fn a_full_policy_loses_only_as_many_statements_as_their_replacement_needs() {
    let w = World::start().await;
    let many: Value =
        (0..64).map(|number| rule(&format!("{}-{number}", "r".repeat(200)))).collect();
    w.apply("fn", allowing(many)).await;
    assert_mentions(&w.reconciling("fn", "LimitExceeded").await, &["20 KB"]);
    let full = w.aws.statements("fn").len();
    w.aws.clear_calls();

    w.apply("fn", allowing(json!([rule(&format!("{}*", "r".repeat(210)))]))).await;
    w.ready("fn").await;

    let writes = w.writes();
    assert_eq!(
        (writes[..2].to_vec(), writes.len()),
        (vec!["RemovePermission", "AddPermission"], full + 1)
    );
    assert_eq!(w.aws.statements("fn").len(), 1);
}

#[tokio::test]
async fn old_versions_go_first_when_new_code_has_no_room() {
    let w = World::start().await;
    for text in ["1", "2", "3", "4"] {
        w.deploy("fn", publishing(text, 9)).await;
    }
    let full = "Code storage limit exceeded.";
    // The first try is made before the versions are read.
    w.aws.on("UpdateFunctionCode").times(3).refuse(400, "CodeStorageExceededException", full);

    w.apply("fn", publishing("5", 1)).await;
    w.ready("fn").await;

    assert_eq!(w.writes()[..3], ["DeleteFunction", "DeleteFunction", "UpdateFunctionCode"]);
    assert_eq!(w.aws.version_numbers("fn"), [5]);
}

#[tokio::test]
async fn a_version_that_aws_will_not_delete_is_a_warning_and_is_tried_again() {
    let w = World::start().await;
    w.deploy("fn", publishing("1", 1)).await;
    w.aws.replicate("fn", 1);

    w.deploy("fn", publishing("2", 1)).await;
    let status = w.deploy("fn", publishing("3", 1)).await;

    assert_mentions(&status["warnings"].to_string(), &["version 1", "replicated function"]);
    w.event("fn", "Warning VersionKept").await;
    assert_eq!(w.aws.version_numbers("fn"), [1, 3]);
    let statuses = w.history("fn").len();
    w.check("fn").await;
    assert!(w.history("fn")[statuses..].iter().all(|s| condition(s, "Ready")["status"] == "True"));

    w.aws.release_replicas("fn", 1);
    assert_eq!(w.resync("fn").await["warnings"], Value::Null);
    assert_eq!(w.aws.version_numbers("fn"), [3]);
}

#[tokio::test]
async fn a_read_that_only_pruning_needs_holds_up_no_release() {
    let w = World::start().await;
    w.deploy("fn", publishing("1", 1)).await;
    w.aws.on("ListAliases").deny();

    let status = w.deploy("fn", publishing("2", 1)).await;

    assert_mentions(&status["warnings"].to_string(), &["old versions are kept", "ListAliases"]);
    assert_eq!(w.aws.alias("fn", "live").unwrap()["FunctionVersion"], "2");
}

#[tokio::test]
async fn what_could_never_be_read_holds_up_neither_its_removal_nor_a_deletion() {
    let w = World::start().await;
    let queue = w.aws.add_external(fake_aws::External::Queue, "jobs");
    let triggers = json!({
        "url": {"authType": "AWS_IAM"},
        "eventSources": [{"name": "in", "eventSourceArn": queue}],
        "managedLogGroup": {"deletionPolicy": "Delete"},
    });
    for operation in ["GetFunctionUrlConfig", "ListEventSourceMappings", "DescribeLogGroups"] {
        w.aws.on(operation).deny();
    }
    let blocked = async || {
        w.apply("fn", with(inline("one"), triggers.clone())).await;
        w.until("fn", "the function", |s| condition(s, "CodeSynced")["status"] == "True").await;
        w.reconciling("fn", "AccessDenied").await;
    };

    blocked().await;
    w.deploy("fn", inline("one")).await;
    blocked().await;
    w.delete("fn").await;

    w.gone("fn").await;
    assert_eq!(w.aws.function_names(), [""; 0]);
}

#[tokio::test]
async fn an_edit_of_the_account_does_not_keep_an_object_from_being_deleted() {
    let w = World::start().await;
    let (theirs, spec) = shop(&w);
    put_account(&w, json!({})).await;

    for (account, reason) in
        [(json!({"name": "typo"}), "DependencyMissing"), (Value::Null, "LocationChanged")]
    {
        w.deploy("shop-fn", spec.clone()).await;
        w.edit("shop-fn", json!({"accountRef": account})).await;
        w.message("shop-fn", "Ready", reason).await;

        w.delete("shop-fn").await;

        w.gone("shop-fn").await;
        assert_eq!(theirs.function_names(), [""; 0]);
    }
}

#[tokio::test]
async fn a_dozen_kept_versions_come_to_rest_and_make_room_once_they_can_go() {
    let w = World::start().await;
    w.deploy("fn", publishing("0", 20)).await;
    for number in 1..=12 {
        w.aws.replicate("fn", number);
        w.deploy("fn", publishing(&number.to_string(), 20)).await;
    }

    let status = w.deploy("fn", publishing("12", 1)).await;
    assert_eq!(status["warnings"].as_array().unwrap().len(), 12);

    let full = "Code storage limit exceeded.";
    w.aws.on("UpdateFunctionCode").once().before(|aws| aws.release_replicas("fn", 1));
    w.aws.on("UpdateFunctionCode").times(2).refuse(400, "CodeStorageExceededException", full);
    w.apply("fn", publishing("13", 1)).await;
    w.ready("fn").await;
    assert_eq!(w.writes()[..2], ["DeleteFunction", "UpdateFunctionCode"]);
}

#[tokio::test]
async fn a_mistake_in_one_event_source_does_not_keep_another_from_being_removed() {
    let w = World::start().await;
    let source = |name: &str, batch_size: u32| {
        let queue = w.aws.add_external(fake_aws::External::Queue, name);
        let source = json!({"name": name, "eventSourceArn": queue, "batchSize": batch_size});
        with(inline("one"), json!({"eventSources": [source]}))
    };
    w.deploy("fn", source("old", 5)).await;

    w.apply("fn", source("new", 500)).await;

    w.stalled("fn", "InvalidSpec").await;
    w.called("DeleteEventSourceMapping", 1).await;
}
