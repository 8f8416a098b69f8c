//! Two real processes, one Lease.

use std::time::Duration;

use serde_json::json;
use testkit::*;

/// The standby has keys of its own, so that AWS's log tells who wrote.
async fn standby(w: &World) -> Operator {
    w.operator.says("leading").await;
    let mut standby = w.operator.replica("pod-2");
    standby.set("AWS_ACCESS_KEY_ID", "standby");
    standby.start().await;
    standby.says("standing by while pod-1 leads").await;
    standby
}

fn writers(w: &World) -> Vec<String> {
    let mut keys: Vec<_> = w.aws.writes().into_iter().map(|call| call.access_key).collect();
    keys.dedup();
    keys
}

#[tokio::test]
async fn sigterm_finishes_the_call_in_flight_and_hands_over() {
    let mut w = World::start().await;
    let standby = standby(&w).await;
    w.deploy("fn", inline("one")).await;
    assert_mentions(&standby.get("/readyz").await, &["200 OK"]);
    assert_mentions(&standby.get("/metrics").await, &["lambda_operator_leader 0"]);
    let slow = Duration::from_secs(2);
    w.aws.on("UpdateFunctionConfiguration").delay(slow);
    w.apply("fn", with(inline("two"), json!({"timeout": 9}))).await;
    w.called("UpdateFunctionConfiguration", 1).await;

    w.operator.signal("TERM");
    assert!(w.operator.exit().await.success());

    assert!(w.aws.writes()[0].at.elapsed() >= slow, "it did not wait for the answer");
    let holder = ["get", "lease", RELEASE, "-o", "jsonpath={.spec.holderIdentity}"];
    assert_ne!(
        kubectl(&system_namespace(&w.namespace), &holder).await.ok(),
        "pod-1",
        "it did not release the Lease"
    );
    w.ready("fn").await;
    assert_eq!(w.writes(), ["UpdateFunctionConfiguration", "UpdateFunctionCode"]);
    assert_eq!(writers(&w), ["test", "standby"]);
}

#[tokio::test]
async fn after_sigkill_the_standby_takes_over_and_finishes_the_work() {
    let mut w = World::start().await;
    let _standby = standby(&w).await;
    w.aws.hold("fn");
    w.apply("fn", with(inline("one"), json!({"reservedConcurrentExecutions": 5}))).await;
    w.called("CreateFunction", 1).await;

    w.operator.kill();
    w.aws.release("fn");
    w.ready("fn").await;

    assert_eq!(w.writes(), ["CreateFunction", "PutFunctionConcurrency"]);
    assert_eq!(writers(&w), ["test", "standby"]);
}

#[tokio::test]
async fn a_leader_that_is_cut_off_stops_before_another_starts_and_comes_back_with_no_restart() {
    let mut w = World::without_operator().await;
    let direct = w.operator.kubeconfig.clone();
    let cable = Cable::lay(&mut w.operator.kubeconfig).await;
    w.operator.start().await;
    w.operator.kubeconfig = direct;
    let mut standby = standby(&w).await;
    w.deploy("fn", inline("one")).await;

    cable.set_cut(true);
    w.apply("fn", inline("two")).await;
    w.ready("fn").await;

    let stopped = w.operator.lines("no longer leading").remove(0);
    let started = standby.lines("leading").remove(0);
    assert!(stopped["timestamp"].as_str() < started["timestamp"].as_str());
    assert_eq!(writers(&w), ["standby"]);

    cable.set_cut(false);
    standby.signal("TERM");
    standby.exit().await;
    w.apply("fn", inline("three")).await;
    w.ready("fn").await;
    assert_eq!(writers(&w), ["standby", "test"]);
}

#[tokio::test]
async fn a_leader_that_was_frozen_in_mid_pass_writes_nothing_when_it_thaws() {
    let w = World::start().await;
    let standby = standby(&w).await;
    w.deploy("fn", inline("one")).await;
    // Its reconcile has stored the inventory and has one more tag to set, which needs no API server.
    w.aws.on("TagResource").deny();
    w.edit("fn", json!({"tags": {"a": "1", "b": "1"}})).await;
    w.reconciling("fn", "AccessDenied").await;
    w.aws.on("TagResource").once().delay(Duration::from_secs(2));
    w.aws.clear_calls();
    w.called("TagResource", 1).await;

    w.operator.signal("STOP");
    standby.says("leading").await;
    w.aws.clear_calls();
    w.operator.signal("CONT");
    w.operator.says("standing by while pod-2 leads").await;

    assert!(!writers(&w).contains(&"test".to_owned()));
}

#[tokio::test]
async fn deleting_the_lease_makes_no_second_leader() {
    let w = World::start().await;
    let standby = standby(&w).await;

    kubectl(&system_namespace(&w.namespace), &["delete", "lease", RELEASE, "--wait=false"])
        .await
        .ok();
    let holder = ["get", "lease", RELEASE, "-o", "jsonpath={.spec.holderIdentity}"];
    let back = eventually("the Lease", async || {
        Some(kubectl(&system_namespace(&w.namespace), &holder).await).filter(|o| o.success)
    })
    .await;

    assert_eq!((back.stdout.as_str(), standby.logged("leading")), ("pod-1", 0));
}
