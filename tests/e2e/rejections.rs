//! What makes a rollout reject a version, and that it stays rejected.

use fake_aws::AlarmState;
use serde_json::json;
use testkit::*;

use crate::rollouts::{ABORT, RETRY, all_on, at, canary, manual, moves, rolling, stable, traffic};

#[tokio::test]
async fn an_alarm_rolls_back_and_the_content_is_not_tried_again_unless_asked() {
    let mut w = stable(&manual()).await;
    w.aws.delete_alarm("errors");
    w.aws.set_composite_alarm("errors", AlarmState::Ok);
    w.apply("fn", rolling("two", &manual())).await;
    at(&w, "10% (1/2)").await;

    w.aws.set_alarm("errors", AlarmState::Alarm);
    assert_mentions(
        &w.stalled("fn", "RolledBack").await,
        &["version 2", "alarm errors rang", RETRY],
    );
    assert_eq!(traffic(&w), all_on("1"));

    w.aws.set_alarm("errors", AlarmState::Ok);
    w.aws.clear_calls();
    w.operator.restart().await;
    w.edit("fn", json!({"tags": {"team": "a"}})).await;
    w.aws.update_configuration("fn", json!({"Timeout": 3}));
    w.until("fn", "the tag", |status| status["pendingChanges"].is_null()).await;
    w.aws.console("PublishVersion", json!({"FunctionName": "fn"}));
    assert_eq!(w.check("fn").await["version"], "3");
    assert_mentions(&w.stalled("fn", "RolledBack").await, &["version 3"]);
    assert_eq!((moves(&w), w.aws.count("Invoke")), (json!([]), 0));

    w.annotate("fn", RETRY).await;
    at(&w, "10% (1/2)").await;
    w.annotate("fn", ABORT).await;
    assert_mentions(&w.stalled("fn", "RolledBack").await, &["aborted"]);

    // Going back to what runs ends the stall, and the new generation never shows it.
    let status = w.deploy("fn", rolling("one", &manual())).await;
    let history = w
        .history("fn")
        .into_iter()
        .filter(|s| s["observedGeneration"] == status["observedGeneration"]);
    assert!(history.into_iter().all(|s| condition(&s, "Stalled").is_null()));
    assert_eq!(traffic(&w), all_on("1"));
}

#[tokio::test]
async fn a_rejected_version_that_is_deleted_is_still_rejected() {
    let w = stable(&manual()).await;
    w.aws.fail_invocations("fn:2", "no");
    w.apply("fn", rolling("two", &manual())).await;
    w.stalled("fn", "RolledBack").await;

    w.aws.console("DeleteFunction", json!({"FunctionName": "fn", "Qualifier": "2"}));
    w.check("fn").await;

    w.until("fn", "the next number", |s| {
        s["version"] == "3" && condition(s, "Stalled")["reason"] == "RolledBack"
    })
    .await;
    assert_eq!((moves(&w), w.aws.count("Invoke")), (json!([]), 1));
}

#[tokio::test]
async fn a_version_that_fails_its_smoke_test_gets_no_traffic_even_as_the_first() {
    let w = World::start().await;
    w.aws.set_alarm("errors", AlarmState::Ok);
    w.aws.fail_invocations("fn:1", "login with s3cr3t failed");
    w.aws.on("Invoke").once().throttle();
    w.apply("fn", rolling("one", &manual())).await;

    assert_mentions(&w.stalled("fn", "RolledBack").await, &["its smoke test failed"]);
    assert_eq!(w.aws.alias("fn", "live"), None);

    w.deploy("fn", rolling("two", &manual())).await;
    assert_eq!(traffic(&w), all_on("2"));
}

#[tokio::test]
async fn a_rejection_outlasts_a_spell_of_observing() {
    let w = canary().await;
    w.annotate("fn", ABORT).await;
    w.stalled("fn", "RolledBack").await;

    for policy in ["Observe", "Manage"] {
        w.edit("fn", json!({"managementPolicy": policy})).await;
        w.check("fn").await;
    }

    w.stalled("fn", "RolledBack").await;
    assert_eq!(traffic(&w), all_on("1"));
}

#[tokio::test]
async fn a_failed_smoke_test_says_where_to_look_and_nothing_of_the_reply() {
    let rollout = json!({"smokeTest": {"expect": r#"{"statusCode": 200}"#}});
    let w = World::start().await;
    w.aws.answer_invocations("fn:1", json!({"statusCode": 200, "body": "fine"}));
    w.aws.answer_invocations("fn:2", json!({"statusCode": 500, "body": SECRET}));
    w.aws.fail_invocations_with("fn:3", "KeyError", SECRET);
    w.aws.fail_invocations_with("fn:4", "Runtime.ImportModuleError", "No module named 'requestz'");
    w.deploy("fn", rolling("one", &rollout)).await;

    for (text, words) in [
        ("two", "differs from smokeTest.expect at .statusCode"),
        ("three", "failed with KeyError"),
        ("four", "No module named 'requestz'"),
    ] {
        w.apply("fn", rolling(text, &rollout)).await;
        let message = w.stalled("fn", "RolledBack").await;
        assert_mentions(&message, &[words, "in log group /aws/lambda/fn"]);
        let request = message.split("(request ").nth(1).unwrap().split(' ').next().unwrap();
        assert_eq!((request.len(), traffic(&w)), (36, all_on("1")));
    }
    assert_mentions(&w.operator.get("/metrics").await, &[r#"{cause="smoke_test"} 3"#]);

    // The schema cannot see every mistake in JSON.
    w.apply("fn", rolling("five", &json!({"smokeTest": {"expect": r#"{"a": 1, 2}"#}}))).await;
    assert_mentions(&w.stalled("fn", "InvalidSpec").await, &["smokeTest.expect: it is not JSON"]);
    assert_eq!(w.aws.invocations("fn").len(), 4);
}

#[tokio::test]
async fn a_share_that_is_taken_away_by_hand_is_not_given_back() {
    let w = canary().await;
    w.aws.console("DeleteAlias", json!({"FunctionName": "fn", "Name": "live"}));
    w.check("fn").await;

    assert_mentions(&w.stalled("fn", "RolledBack").await, &["its share was taken away"]);
    eventually("the alias", async || w.aws.alias("fn", "live")).await;
    assert_eq!(traffic(&w), all_on("1"));
}

#[tokio::test]
async fn the_status_says_rolled_back_only_once_that_is_so_and_also_while_an_input_is_missing() {
    let w = canary().await;
    w.edit("fn", json!({"env": [secret_var("PASSWORD", "absent", "key")]})).await;
    at(&w, "waiting").await;
    w.aws.on("UpdateAlias").deny();
    w.annotate("fn", ABORT).await;
    at(&w, "rolling back").await;

    w.aws.clear_faults();
    at(&w, "rolled back").await;
    assert_eq!(traffic(&w), all_on("1"));
}
