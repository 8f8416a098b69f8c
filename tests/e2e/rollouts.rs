//! Canary rollouts.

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
async fn a_canary_is_still_guarded_while_the_next_update_is_stuck() {
    let w = stable(&manual()).await;
    w.apply("fn", rolling("two", &manual())).await;
    at(&w, "10% (1/2)").await;
    w.aws.hold("fn");
    w.apply("fn", rolling("three", &manual())).await;
    w.called("UpdateFunctionCode", 2).await;

    w.aws.set_alarm("errors", AlarmState::Alarm);

    eventually("the rollback", async || (traffic(&w) == all_on("1")).then_some(())).await;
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

/// A world in which version 2 has 10%.
pub async fn canary() -> World {
    let w = stable(&manual()).await;
    w.apply("fn", rolling("two", &manual())).await;
    at(&w, "10% (1/2)").await;
    w
}

async fn rolls_back_when_the_alarm_rings(w: &World) {
    assert_eq!(traffic(w).1, json!({"2": 0.1}));
    w.aws.set_alarm("errors", AlarmState::Alarm);
    eventually("the rollback", async || (traffic(w) == all_on("1")).then_some(())).await;
}

fn unresolved(aliases: &Value) -> Value {
    json!({"aliases": aliases, "references": [{"name": "NOTE", "objectRef": {"apiVersion": "v1", "kind": "ConfigMap", "name": "absent", "fieldPath": "data.k"}}]})
}

#[tokio::test]
async fn a_canary_is_guarded_while_its_alias_waits_for_a_reference() {
    let w = canary().await;
    let alias = json!({"name": "live", "description": "$(refs.NOTE)", "rollout": manual()});
    w.edit("fn", unresolved(&json!([alias]))).await;
    w.reconciling("fn", "DependencyMissing").await;

    rolls_back_when_the_alarm_rings(&w).await;
}

#[tokio::test]
async fn a_canary_is_guarded_while_the_next_update_gets_server_errors() {
    let w = canary().await;
    w.aws.on("UpdateFunctionCode").server_error();
    w.aws.clear_calls();
    w.apply("fn", rolling("three", &manual())).await;
    w.called("UpdateFunctionCode", 1).await;

    rolls_back_when_the_alarm_rings(&w).await;
}

#[tokio::test]
async fn a_canary_is_guarded_while_provisioned_concurrency_cannot_be_read() {
    let w = canary().await;
    w.aws.on("GetProvisionedConcurrencyConfig").deny();

    rolls_back_when_the_alarm_rings(&w).await;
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
async fn an_analysis_needs_no_alarm_and_asks_for_the_version_behind_the_alias() {
    let rollout = json!({"steps": [{"percent": 10}], "analysis": {"maxP99Duration": "800ms"}});
    let w = stable(&rollout).await;
    w.apply("fn", rolling("two", &rollout)).await;
    at(&w, "10% (1/1)").await;
    // One read before the start, and the guard's first.
    w.called("GetMetricData", 2).await;
    let asked = w.aws.calls_to("GetMetricData").pop().unwrap().body;
    assert_eq!(
        asked["MetricDataQueries"][0]["MetricStat"]["Metric"]["Dimensions"],
        json!([
            {"Name": "FunctionName", "Value": "fn"},
            {"Name": "Resource", "Value": "fn:live"},
            {"Name": "ExecutedVersion", "Value": "2"},
        ])
    );
    assert_eq!(w.aws.count("DescribeAlarms"), 0);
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
async fn a_share_that_is_taken_away_by_hand_is_not_given_back() {
    let w = canary().await;
    w.aws.console("DeleteAlias", json!({"FunctionName": "fn", "Name": "live"}));
    w.check("fn").await;

    assert_mentions(&w.stalled("fn", "RolledBack").await, &["its share was taken away"]);
    eventually("the alias", async || w.aws.alias("fn", "live")).await;
    assert_eq!(traffic(&w), all_on("1"));
}

#[tokio::test]
async fn each_alias_of_another_account_is_guarded_until_its_grant_is_taken_back() {
    let w = World::start().await;
    let (theirs, spec) = crate::accounts::shop(&w);
    crate::accounts::put_account(&w, json!({})).await;
    let aliases = ["beta", "edge", "live"].map(|name| {
        let alarm = if name == "live" { "late" } else { "early" };
        theirs.set_log_alarm(alarm, AlarmState::Ok);
        json!({"name": name, "rollout": {"steps": [{"percent": 10}], "alarms": [alarm]}})
    });
    w.deploy("shop-fn", with(spec, json!({"aliases": aliases}))).await;
    w.edit("shop-fn", json!({"timeout": 9})).await;
    let rollout = |expected: &'static str| move |status: &Value| status["rollout"] == expected;
    let all = "beta: 10% (1/1), edge: 10% (1/1), live: 10% (1/1)";
    w.until("shop-fn", "the shares", rollout(all)).await;

    theirs.set_alarm("early", AlarmState::Alarm);
    let one = "beta: rolled back, edge: rolled back, live: 10% (1/1)";
    w.until("shop-fn", "two rollbacks", rollout(one)).await;
    w.stalled("shop-fn", "RolledBack").await;
    crate::accounts::put_account(&w, json!({"grants": []})).await;
    assert_mentions(&w.event("shop-fn", "Warning CanaryUnguarded").await, &["no grant"]);

    w.aws.clear_calls();
    theirs.set_alarm("late", AlarmState::Alarm);
    w.annotate("shop-fn", ABORT).await;
    w.check("shop-fn").await;
    assert_eq!(w.aws.writes().len(), 0);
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

#[tokio::test]
async fn a_rollout_of_an_alias_that_is_left_to_someone_else_gets_a_warning() {
    let w = canary().await;
    w.edit("fn", json!({"ignoreChanges": ["aliases[live].version"]})).await;
    assert_mentions(&w.event("fn", "Warning FieldWithoutEffect").await, &["nothing guards"]);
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
