//! Functions on Managed Instances, where each version that is not deactivated costs money.

use fake_aws::Slow;
use serde_json::{Value, json};
use testkit::*;

const PUBLISHED: &str = "$LATEST.PUBLISHED";

fn managed(text: &str, more: Value) -> Value {
    let arn = "arn:aws:lambda:eu-west-1:111122223333:capacity-provider:general";
    let provider =
        json!({"lambdaManagedInstancesCapacityProviderConfig": {"capacityProviderArn": arn}});
    with(with(inline(text), json!({"capacityProviderConfig": provider})), more)
}

fn following(text: &str, limits: Value) -> Value {
    managed(text, json!({"aliases": [{"name": "live"}], "functionScalingConfig": limits}))
}

fn at_least(count: u32) -> Value {
    json!({"minExecutionEnvironments": count})
}

fn minimum(w: &World, version: &str) -> Value {
    let mut config = w.aws.scaling_config(&format!("fn:{version}")).unwrap();
    config["AppliedFunctionScalingConfig"]["MinExecutionEnvironments"].take()
}

async fn in_states(w: &World, expected: &[&str]) {
    let state = |number: &u64| w.aws.version("fn", &number.to_string()).unwrap()["State"].take();
    let states = || w.aws.version_numbers("fn").iter().map(state).collect::<Vec<_>>();
    eventually(&format!("{expected:?}"), async || (states() == expected).then_some(())).await;
}

#[tokio::test]
async fn what_has_no_qualifier_runs_the_specs_code_once_the_object_is_ready() {
    let w = World::start().await;
    let queue = w.aws.add_external(fake_aws::External::Queue, "jobs");
    let more = json!({
        "eventSources": [{"name": "in", "eventSourceArn": queue}],
        "loggingConfig": {"logGroup": "/shop"},
        "functionScalingConfig": at_least(5),
    });

    for text in ["one", "two"] {
        let status = w.deploy("fn", managed(text, more.clone())).await;
        let published = w.aws.version("fn", PUBLISHED).unwrap();
        assert_eq!(
            [&published["CodeSha256"], &published["State"], &published["LastUpdateStatus"]],
            [&status["codeSha256"], &json!("Active"), &json!("Successful")]
        );
        assert_eq!(minimum(&w, PUBLISHED), 5);
    }

    w.resync("fn").await;
    assert_eq!(w.aws.writes().len(), 0);
    assert_eq!(w.running("fn")["LoggingConfig"]["LogFormat"], "JSON");
    w.edit("fn", json!({"loggingConfig": {"logFormat": "Text"}})).await;
    assert_mentions(&w.stalled("fn", "InvalidSpec").await, &["write JSON"]);
}

#[tokio::test]
async fn an_unused_version_is_deactivated_and_is_activated_before_it_serves_again() {
    let w = World::start().await;
    w.deploy("fn", following("one", at_least(5))).await;
    w.deploy("fn", following("two", at_least(6))).await;
    w.resync("fn").await;
    in_states(&w, &["Deactivated", "Active"]).await;
    assert_eq!((minimum(&w, "2"), w.aws.version("fn", PUBLISHED)), (json!(6), None));

    w.aws
        .on("UpdateAlias")
        .before(|aws| assert_eq!(aws.version("fn", "1").unwrap()["State"], "Active"));
    w.deploy("fn", following("one", at_least(7))).await;
    w.aws.clear_faults();
    w.resync("fn").await;
    in_states(&w, &["Active", "Deactivated"]).await;
    assert_eq!(minimum(&w, "1"), 7);

    let pinned = json!({"aliases": [{"name": "live"}, {"name": "old", "version": "2"}]});
    w.deploy("fn", managed("one", pinned)).await;
    in_states(&w, &["Active", "Active"]).await;
    assert_eq!([minimum(&w, "1"), minimum(&w, "2")], [3, 3]);
    w.resync("fn").await;
    assert_eq!(w.aws.writes().len(), 0);
}

#[tokio::test]
async fn the_last_version_is_deactivated_with_no_further_check() {
    let w = World::start().await;
    for text in ["one", "two"] {
        w.deploy("fn", following(text, Value::Null)).await;
    }
    in_states(&w, &["Deactivated", "Active"]).await;
}

#[tokio::test]
async fn limits_that_fail_or_never_apply_can_be_corrected() {
    let w = World::start().await;
    w.deploy("fn", following("one", at_least(5))).await;
    let code = "CapacityProviderScalingLimitExceeded";
    w.aws.on("PutFunctionScalingConfig").fail_later(code, "No room.");
    w.apply("fn", following("one", at_least(5000))).await;
    assert_mentions(&w.reconciling("fn", "UpdateFailed").await, &[code, "write lower limits"]);
    w.aws.clear_faults();

    w.aws.hold_part("fn", Slow::Scaling);
    w.apply("fn", following("one", at_least(4000))).await;
    w.until("fn", "the wait", |status| status.to_string().contains("AWS is applying")).await;
    w.aws.clear_calls();
    w.apply("fn", following("one", at_least(6))).await;
    w.called("PutFunctionScalingConfig", 1).await;
    w.aws.release_part("fn", Slow::Scaling);

    w.ready("fn").await;
    assert_eq!(minimum(&w, "1"), 6);
}

#[tokio::test]
async fn a_function_that_is_scaled_to_nothing_says_so_and_can_be_scaled_up_again() {
    let w = World::start().await;
    let nothing = json!({"minExecutionEnvironments": 0, "maxExecutionEnvironments": 0});

    let status = w.deploy("fn", managed("one", json!({"functionScalingConfig": nothing}))).await;
    assert_mentions(&status["warnings"].to_string(), &["cannot be invoked"]);
    in_states(&w, &["Deactivated"]).await;

    w.deploy("fn", managed("one", json!({"functionScalingConfig": at_least(4)}))).await;
    assert_eq!(w.aws.version("fn", PUBLISHED).unwrap()["State"], "Active");
    in_states(&w, &["Active"]).await;
}

#[tokio::test]
async fn old_versions_go_first_when_the_capacity_provider_has_its_fill() {
    let w = World::start().await;
    w.aws.limits(|limits| limits.versions_per_capacity_provider = 2);
    for text in ["one", "two", "three"] {
        w.apply("fn", following(text, Value::Null)).await;
        w.message("fn", "Ready", if text == "three" { "LimitExceeded" } else { "Synced" }).await;
    }

    w.edit("fn", json!({"versionHistoryLimit": 1})).await;
    w.ready("fn").await;

    assert_eq!(w.aws.version_numbers("fn"), [3]);
}

#[tokio::test]
async fn a_failed_read_of_the_published_latest_leaves_its_limits_alone() {
    let w = World::start().await;
    w.deploy("fn", managed("one", json!({"functionScalingConfig": at_least(5)}))).await;
    w.resync("fn").await;
    let reads = w.aws.calls_to("GetFunction");
    let before = reads.iter().position(|call| call.qualifier() == Some(PUBLISHED)).unwrap();

    w.aws.on("GetFunction").skip(before).once().server_error();
    w.resync("fn").await;

    let mut reads = w.aws.calls_to("GetFunction").into_iter();
    assert_eq!(reads.find(|call| call.error.is_some()).unwrap().qualifier(), Some(PUBLISHED));
    assert_eq!(w.writes(), [""; 0]);
}

#[tokio::test]
async fn anothers_published_latest_is_left_alone_where_only_aliases_are_invoked() {
    let w = World::start().await;
    w.deploy("fn", following("one", Value::Null)).await;
    let by_hand = json!({"FunctionName": "fn", "PublishTo": "LATEST_PUBLISHED"});
    let published = w.aws.console("PublishVersion", by_hand);

    w.deploy("fn", following("two", Value::Null)).await;

    assert_eq!(w.aws.version("fn", PUBLISHED).unwrap()["CodeSha256"], published["CodeSha256"]);
}

#[tokio::test]
async fn a_rollback_makes_its_version_invocable_first() {
    let w = World::start().await;
    for text in ["one", "two"] {
        w.deploy("fn", following(text, at_least(5))).await;
    }
    in_states(&w, &["Deactivated", "Active"]).await;
    w.aws
        .on("UpdateAlias")
        .before(|aws| assert_eq!(aws.version("fn", "1").unwrap()["State"], "Active"));

    w.annotate("fn", crate::going_back::ROLLBACK).await;

    w.stalled("fn", "RolledBack").await;
    assert_eq!((crate::versions::live(&w), minimum(&w, "1")), (json!("1"), json!(5)));
    w.aws.clear_calls();
    w.check("fn").await;
    assert_eq!(w.aws.writes().len(), 0);
}
