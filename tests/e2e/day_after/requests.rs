//! The commands that ask something of the operator. Each ends only once AWS shows the result.

use std::time::Duration;

use serde_json::{Value, json};
use testkit::*;

use super::{ask, failure, json_of, text};
use crate::gitops::sync_as;
use crate::rollouts::{all_on, at, canary, manual, rolling, stable, traffic};

#[tokio::test]
async fn promote_abort_and_retry_each_wait_for_aws() {
    let w = canary().await;
    w.aws.on("UpdateAlias").delay(Duration::from_millis(300));
    let share = |share| (json!("1"), json!({"2": share}));
    for (line, said, expected) in [
        ("promote fn", "promoted: live serves version 1, and 50% version 2", share(0.5)),
        ("abort fn", "aborted: live serves version 1", all_on("1")),
        ("retry fn", "retried: live serves version 1, and 10% version 2", share(0.1)),
        ("promote fn --full", "promoted: live serves version 2", all_on("2")),
    ] {
        assert_eq!(text(&w, line).await, format!("lambdafunction/fn {said}\n"));
        assert_eq!(traffic(&w), expected);
    }
    let managers = w.object("fn").await["metadata"]["managedFields"].to_string();
    assert!(managers.contains("flux-client-side-apply") && !managers.contains("kubectl"));
}

#[tokio::test]
async fn a_request_that_applies_to_nothing_says_why_and_spoils_no_later_one() {
    let w = stable(&manual()).await;
    for (line, why) in [
        ("promote fn", "no rollout was at a step"),
        ("abort fn", "no rollout is under way"),
        ("retry fn", "no version is rolled back"),
        ("rollback fn", "no earlier release"),
    ] {
        assert_mentions(&failure(&w, line, 1).await, &["is unchanged", why]);
    }
    w.apply("fn", rolling("two", &manual())).await;
    at(&w, "10% (1/2)").await;
    let view = json_of(&w, "promote fn").await;
    assert_eq!(view["aliases"][0]["versions"][1]["percent"], 50.0);
}

#[tokio::test]
async fn a_retry_that_is_rejected_again_fails() {
    let w = stable(&manual()).await;
    w.aws.fail_invocations("fn:2", "boom");
    w.apply("fn", rolling("two", &manual())).await;
    w.stalled("fn", "RolledBack").await;
    assert_mentions(
        &failure(&w, "retry fn", 1).await,
        &["has rejected version 2", "live serves version 1"],
    );
}

#[tokio::test]
async fn each_rollback_goes_one_release_back_and_a_retry_forward() {
    let w = World::start().await;
    for code in ["one", "two", "three"] {
        w.deploy("fn", with(inline(code), json!({"aliases": [{"name": "live"}]}))).await;
    }
    w.aws.on("UpdateAlias").delay(Duration::from_millis(300));
    for (line, version) in [("rollback fn", "2"), ("rollback fn", "1"), ("retry fn", "3")] {
        assert_mentions(&text(&w, line).await, &[&format!("live serves version {version}")]);
        assert_eq!(traffic(&w), all_on(version));
    }
}

#[tokio::test]
async fn the_history_is_right_as_soon_as_a_revert_after_a_rollback_is_ready() {
    let w = World::start().await;
    let spec = |code| with(inline(code), json!({"aliases": [{"name": "live"}]}));
    for code in ["one", "two"] {
        w.deploy("fn", spec(code)).await;
    }
    text(&w, "rollback fn").await;
    let newest = w.deploy("fn", spec("one")).await["history"][0].take();
    assert_eq!(
        (&newest["version"], &newest["aliases"][0]["outcome"]),
        (&json!("1"), &json!("Serving"))
    );
}

#[tokio::test]
async fn a_request_just_after_an_apply_meets_the_new_release() {
    let w = stable(&manual()).await;
    for operation in ["UpdateFunctionCode", "PublishVersion", "Invoke"] {
        w.aws.on(operation).delay(Duration::from_millis(500));
    }
    w.apply("fn", rolling("two", &manual())).await;
    text(&w, "abort fn").await;
    assert_mentions(&w.stalled("fn", "RolledBack").await, &["version 2"]);

    w.apply("fn", rolling("three", &manual())).await;
    at(&w, "10% (1/2)").await;
    w.apply("fn", rolling("four", &manual())).await;
    text(&w, "promote fn --full").await;
    assert_eq!(traffic(&w), all_on("4"));
    assert!(w.aws.calls_to("UpdateAlias").iter().all(|call| call.body["FunctionVersion"] != "3"));
}

#[tokio::test]
async fn no_request_passes_for_having_stopped_a_release_that_has_not_begun() {
    let w = canary().await;
    let waiting = json!({"env": [secret_var("KEY", "absent", "a")]});
    w.apply("fn", with(rolling("three", &manual()), waiting)).await;
    w.reconciling("fn", "DependencyMissing").await;

    assert_mentions(&failure(&w, "promote fn", 1).await, &["has not begun", "Secret absent"]);
    assert_mentions(
        &failure(&w, "abort fn", 1).await,
        &["has aborted its canary", "a newer release"],
    );
    assert_eq!(traffic(&w), all_on("1"));
    assert_mentions(&failure(&w, "abort fn", 1).await, &["has not begun"]);
    assert_mentions(
        &failure(&w, "rollback fn", 1).await,
        &["a newer release is on its way", "--force"],
    );
}

#[tokio::test]
async fn a_rollback_after_a_rejection_needs_force() {
    let w = canary().await;
    text(&w, "promote fn --full").await;
    w.apply("fn", rolling("three", &manual())).await;
    at(&w, "10% (1/2)").await;
    text(&w, "abort fn").await;

    assert_mentions(
        &failure(&w, "rollback fn", 1).await,
        &["live has rejected version 3 already", "--force"],
    );
    assert_eq!(traffic(&w), all_on("2"));
    text(&w, "rollback fn --force").await;
    assert_eq!(traffic(&w), all_on("1"));
}

#[tokio::test]
async fn a_request_outlasts_its_time_out() {
    let mut w = canary().await;
    w.operator.kill();
    assert_mentions(&failure(&w, "abort fn --timeout 1s", 3).await, &["the request stands"]);
    assert_mentions(&text(&w, "reconcile fn --no-wait").await, &["lambdafunction/fn"]);
    w.operator.start().await;
    w.stalled("fn", "RolledBack").await;
}

#[tokio::test]
async fn reconcile_repairs_now_and_gives_the_verdict() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;
    w.aws.console("DeleteFunction", json!({"FunctionName": "fn"}));
    assert_eq!(
        text(&w, "reconcile fn").await,
        "lambdafunction/fn reconciled: AWS runs what the spec asks for\n"
    );
    assert_eq!(running_file(&w.aws, "fn", "app.py"), "one");

    w.apply("second", with(inline("one"), json!({"functionName": "fn"}))).await;
    assert_mentions(&failure(&w, "reconcile second", 1).await, &["NotOwned"]);
    w.of(LAYER).apply("lib", json!({"code": {"inline": {"a": "b"}}})).await;
    assert_mentions(&text(&w, "reconcile lambdalayer/lib").await, &["lambdalayer/lib reconciled"]);
    assert_mentions(&text(&w, "status layer/lib").await, &["Ready", "version 1"]);
}

#[tokio::test]
async fn a_suspended_object_takes_no_request_and_catches_up_when_it_is_resumed() {
    let w = canary().await;
    let answer = ask(&w, "suspend fn").await;
    assert_eq!(answer.stdout, "lambdafunction/fn suspended\n");
    assert_mentions(&answer.stderr, &["no alarm rolls it back"]);
    for line in ["abort fn", "reconcile fn"] {
        assert_mentions(&failure(&w, line, 2).await, &["resume it first"]);
    }
    failure(&w, "status fn --watch", 1).await;

    assert_mentions(&text(&w, "resume fn").await, &["resumed", "10% to version 2"]);
    let object = w.object("fn").await;
    assert_eq!(
        (&object["spec"]["suspend"], &object["metadata"]["annotations"]),
        (&Value::Null, &Value::Null)
    );
}

#[tokio::test]
async fn what_git_would_put_back_is_refused() {
    let w = World::start().await;
    let annotated = json!({"metadata": {"annotations": {"lambda-operator.dev/rollback": "1"}}});
    sync_as(&w, "kustomize-controller", with(manifest("fn", inline("one")), annotated)).await;
    w.ready("fn").await;
    assert_mentions(
        &failure(&w, "rollback fn", 2).await,
        &["Flux sets lambda-operator.dev/rollback"],
    );
    text(&w, "suspend fn").await;
    text(&w, "resume fn").await;

    let suspended = |value| manifest("fn", with(inline("one"), json!({"suspend": value})));
    sync_as(&w, "argocd-controller", suspended(false)).await;
    let brake = "function:fn --tags lambda-operator.dev/paused=";
    assert_mentions(&failure(&w, "suspend fn", 2).await, &["Argo CD sets spec.suspend", brake]);
    sync_as(&w, "argocd-controller", suspended(true)).await;
    assert_mentions(&failure(&w, "resume fn", 2).await, &["remove it there"]);
    assert_eq!(w.object("fn").await["spec"]["suspend"], true);
}
