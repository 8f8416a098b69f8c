//! The steps of a canary rollout, and the scenes that other tests of rollouts start from.

use fake_aws::{AlarmState, External, Slow};
use serde_json::{Value, json};
use testkit::*;

use crate::versions::live;

pub const PROMOTE: &str = "lambda-operator.dev/promote";
pub const ABORT: &str = "lambda-operator.dev/abort";
pub const RETRY: &str = "lambda-operator.dev/retry";

pub fn rolling(text: &str, rollout: &Value) -> Value {
    with(inline(text), json!({"aliases": [{"name": "live", "rollout": rollout}]}))
}

/// Two steps that wait for a person, so that a test can look at each.
pub fn manual() -> Value {
    json!({"smokeTest": {"payload": r#"{"ping": true}"#}, "steps": [{"percent": 10}, {"percent": 50}], "alarms": ["errors"]})
}

/// A world whose alias is on version 1.
pub async fn stable(rollout: &Value) -> World {
    let w = World::start().await;
    w.aws.set_alarm("errors", AlarmState::Ok);
    w.deploy("fn", rolling("one", rollout)).await;
    w
}

pub fn traffic(w: &World) -> (Value, Value) {
    (
        live(w),
        w.aws.alias("fn", "live").unwrap()["RoutingConfig"]["AdditionalVersionWeights"].take(),
    )
}

pub fn all_on(version: &str) -> (Value, Value) {
    (json!(version), Value::Null)
}

pub async fn at(w: &World, progress: &str) -> Value {
    w.until("fn", progress, |status| status["rollout"] == format!("live: {progress}")).await
}

/// Each write to the alias, as its version and weights.
pub fn moves(w: &World) -> Value {
    let calls = w.aws.calls_to("UpdateAlias").into_iter();
    calls
        .map(|call| {
            json!([
                call.body["FunctionVersion"],
                call.body["RoutingConfig"]["AdditionalVersionWeights"]
            ])
        })
        .collect()
}

/// A world in which version 2 has 10%.
pub async fn canary() -> World {
    let w = stable(&manual()).await;
    w.apply("fn", rolling("two", &manual())).await;
    at(&w, "10% (1/2)").await;
    w
}

pub fn unresolved(aliases: &Value) -> Value {
    json!({"aliases": aliases, "references": [{"name": "NOTE", "objectRef": {"apiVersion": "v1", "kind": "ConfigMap", "name": "absent", "fieldPath": "data.k"}}]})
}

#[tokio::test]
async fn a_version_gets_the_smoke_test_then_each_step_then_all() {
    let timed = with(
        manual(),
        json!({"steps": [{"percent": 10, "pause": "1s"}, {"percent": 50, "pause": "1s"}]}),
    );
    let w = stable(&timed).await;
    assert_eq!((w.aws.invocations("fn").len(), traffic(&w)), (1, all_on("1")));

    w.apply("fn", rolling("two", &timed)).await;
    let status = w.ready("fn").await;

    assert_eq!(moves(&w), json!([["1", {"2": 0.1}], ["1", {"2": 0.5}], ["2", {}]]));
    let test = w.aws.invocations("fn").remove(1);
    assert_eq!((test.qualifier.as_deref(), test.payload), (Some("2"), json!({"ping": true})));
    assert!(
        w.aws.calls_to("Invoke")[0].at < w.aws.calls_to("UpdateAlias")[0].at
            && status["rollout"].is_null()
    );
    assert_mentions(&w.events("fn").await.join("\n"), &["10% to version 2", "50% to version 2"]);
    for status in w
        .history("fn")
        .iter()
        .filter(|s| s["observedGeneration"] == 2 && condition(s, "Ready")["status"] == "True")
    {
        assert_eq!(status["aliases"][0]["version"], "2");
    }
    w.aws.clear_calls();
    w.check("fn").await;
    assert_eq!(w.aws.count("DescribeAlarms"), 0);
}

#[tokio::test]
async fn each_promotion_goes_one_step_and_an_old_one_none() {
    let mut w = stable(&manual()).await;
    w.annotate("fn", PROMOTE).await;
    w.apply("fn", rolling("two", &manual())).await;
    at(&w, "10% (1/2)").await;
    assert_mentions(&w.reconciling("fn", "AwaitingPromotion").await, &[PROMOTE]);
    assert_mentions(&kubectl(&w.namespace, &["get", "lfn"]).await.ok(), &["live: 10% (1/2)"]);

    w.annotate("fn", PROMOTE).await;
    at(&w, "50% (2/2)").await;
    w.operator.restart().await;
    assert_eq!(w.check("fn").await["rollout"], "live: 50% (2/2)");

    w.annotate("fn", PROMOTE).await;
    w.ready("fn").await;
    assert_eq!((traffic(&w), w.aws.count("Invoke")), (all_on("2"), 1));
}

#[tokio::test]
async fn a_steps_clock_survives_a_restart() {
    let long = json!({"steps": [{"percent": 10, "pause": "1h"}]});
    let mut w = stable(&long).await;
    w.apply("fn", rolling("two", &long)).await;
    let before = at(&w, "10% (1/1)").await;

    w.operator.restart().await;

    assert!(before["inventory"]["rollouts"][0]["since"].is_string());
    assert_eq!(w.check("fn").await["inventory"], before["inventory"]);
}

#[tokio::test]
async fn an_alarm_that_is_missing_or_unreadable_holds_the_rollout_where_it_is() {
    let timed = with(manual(), json!({"steps": [{"percent": 10, "pause": "1s"}]}));
    let w = stable(&timed).await;
    w.aws.delete_alarm("errors");
    w.apply("fn", rolling("two", &timed)).await;
    assert_mentions(
        &w.reconciling("fn", "DependencyMissing").await,
        &["alarm errors does not exist"],
    );
    assert_eq!(traffic(&w), all_on("1"));

    w.aws.on("UpdateAlias").once().before(|aws| aws.on("DescribeAlarms").deny());
    w.aws.set_alarm("errors", AlarmState::InsufficientData);
    w.reconciling("fn", "AccessDenied").await;
    w.called("DescribeAlarms", w.aws.count("DescribeAlarms") + 3).await;
    assert_eq!(traffic(&w), (json!("1"), json!({"2": 0.1})));

    w.aws.clear_faults();
    w.ready("fn").await;
}

#[tokio::test]
async fn an_alarm_that_rings_already_holds_the_start_until_the_fix_is_promoted() {
    let w = stable(&manual()).await;
    w.aws.set_alarm("errors", AlarmState::Alarm);
    w.apply("fn", rolling("fix", &manual())).await;
    assert_mentions(&w.reconciling("fn", "AlarmRinging").await, &["alarm errors", PROMOTE]);

    w.annotate("fn", PROMOTE).await;
    w.ready("fn").await;

    assert_eq!((moves(&w), w.aws.count("Invoke")), (json!([["2", {}]]), 1));
}

#[tokio::test]
async fn a_newer_version_starts_again_from_the_stable_one() {
    let w = stable(&manual()).await;
    w.apply("fn", rolling("two", &manual())).await;
    at(&w, "10% (1/2)").await;
    w.annotate("fn", PROMOTE).await;
    at(&w, "50% (2/2)").await;

    w.apply("fn", rolling("three", &manual())).await;
    at(&w, "10% (1/2)").await;

    assert_eq!(traffic(&w), (json!("1"), json!({"3": 0.1})));
}

#[tokio::test]
async fn a_rotated_password_can_skip_the_steps_and_code_cannot() {
    let w = World::start().await;
    let rollout = with(manual(), json!({"onEnvChange": "Immediate"}));
    let spec = |text| {
        with(rolling(text, &rollout), json!({"env": [secret_var("PASSWORD", "db", "password")]}))
    };
    w.secret("db", json!({"password": "old-s3cr3t"})).await;
    w.aws.set_alarm("errors", AlarmState::Alarm);
    w.deploy("fn", spec("one")).await;

    w.secret("db", json!({"password": "new-s3cr3t"})).await;
    w.until("fn", "the new password", |status| status["aliases"][0]["version"] == "2").await;
    assert_eq!(moves(&w), json!([["2", {}]]));

    w.apply("fn", spec("two")).await;
    w.reconciling("fn", "AlarmRinging").await;
}

#[tokio::test]
async fn a_new_role_cannot_share_traffic_and_waits_for_a_promotion() {
    let w = stable(&manual()).await;
    w.edit("fn", json!({"role": w.aws.add_role("other")})).await;
    assert_mentions(&w.reconciling("fn", "AwaitingPromotion").await, &["another role"]);

    w.annotate("fn", PROMOTE).await;
    w.ready("fn").await;

    assert_eq!((moves(&w), w.refusals()), (json!([["2", {}]]), vec![]));
}

#[tokio::test]
async fn a_rollout_works_with_provisioned_concurrency() {
    let w = World::start().await;
    let spec = |text, count| {
        let rollout = json!({"steps": [{"percent": 10, "pause": "1s"}]});
        with(
            inline(text),
            json!({"aliases": [{"name": "live", "provisionedConcurrentExecutions": count, "rollout": rollout}]}),
        )
    };
    w.deploy("fn", spec("one", 2)).await;
    w.aws.hold_part("fn", Slow::Provisioning);
    w.apply("fn", spec("two", 4)).await;
    w.called("UpdateAlias", 1).await;
    w.check("fn").await;
    w.aws.release_part("fn", Slow::Provisioning);
    w.ready("fn").await;

    assert_eq!((moves(&w), w.refusals()), (json!([["1", {"2": 0.1}], ["2", {}]]), vec![]));
    assert_eq!(
        w.aws.provisioned_config("fn:live").unwrap()["AvailableProvisionedConcurrentExecutions"],
        4
    );
}

#[tokio::test]
async fn a_promotion_counts_once_while_another_alias_is_stuck() {
    let w = canary().await;
    let stuck = json!({"name": "beta", "description": "$(refs.NOTE)", "rollout": manual()});
    w.edit("fn", unresolved(&json!([{"name": "live", "rollout": manual()}, stuck]))).await;
    w.check("fn").await;

    w.annotate("fn", PROMOTE).await;
    at(&w, "50% (2/2)").await;

    assert_eq!(w.check("fn").await["rollout"], "live: 50% (2/2)");
}

#[tokio::test]
async fn an_alias_keeps_its_old_source_until_the_rollout_lets_in_the_new_one() {
    let w = stable(&manual()).await;
    let reading = |text, queue: &str| {
        let source =
            json!({"name": queue, "eventSourceArn": w.aws.add_external(External::Queue, queue)});
        let alias = json!({"name": "live", "rollout": manual(), "eventSources": [source]});
        with(inline(text), json!({"aliases": [alias]}))
    };
    w.deploy("fn", reading("one", "old")).await;

    w.apply("fn", reading("two", "new")).await;
    for step in ["10% (1/2)", "50% (2/2)"] {
        at(&w, step).await;
        assert_eq!(w.aws.count("DeleteEventSourceMapping"), 0);
        w.annotate("fn", PROMOTE).await;
    }

    w.ready("fn").await;
    assert_eq!(w.aws.count("DeleteEventSourceMapping"), 1);
}

#[tokio::test]
async fn a_request_that_applies_to_nothing_gets_an_event_that_says_why() {
    let w = stable(&manual()).await;
    let together = json!({
        "metadata": {"annotations": {PROMOTE: "1"}}, "spec": rolling("two", &manual()),
    });
    w.try_put(FUNCTION, "fn", together).await.unwrap();
    at(&w, "10% (1/2)").await;
    w.annotate("fn", RETRY).await;
    w.event("fn", "Warning RequestIgnored: lambda-operator.dev/retry").await;
    w.deploy("fn", rolling("one", &manual())).await;
    w.annotate("fn", ABORT).await;
    w.event("fn", "Warning RequestIgnored: lambda-operator.dev/abort").await;
    w.check("fn").await;

    let mut events = w.events("fn").await;
    events.retain(|event| event.contains("RequestIgnored"));
    assert_eq!(events.len(), 3);
    assert_mentions(&events[0], &[PROMOTE, "no rollout was at a step"]);
    assert_mentions(&events[2], &["no rollout is under way", "revert it in Git"]);
}

#[tokio::test]
async fn fewer_steps_leave_a_canary_at_the_last_one() {
    let w = canary().await;
    w.annotate("fn", PROMOTE).await;
    at(&w, "50% (2/2)").await;

    w.apply("fn", rolling("two", &json!({"steps": [{"percent": 5}]}))).await;

    at(&w, "5% (1/1)").await;
    assert_eq!(traffic(&w), (json!("1"), json!({"2": 0.05})));
}
