//! The guard watches a canary whatever else goes wrong, or says that it cannot.

use fake_aws::AlarmState;
use serde_json::{Value, json};
use testkit::*;

use crate::rollouts::{ABORT, all_on, at, canary, manual, rolling, stable, traffic, unresolved};

async fn rolls_back_when_the_alarm_rings(w: &World) {
    assert_eq!(traffic(w).1, json!({"2": 0.1}));
    w.aws.set_alarm("errors", AlarmState::Alarm);
    eventually("the rollback", async || (traffic(w) == all_on("1")).then_some(())).await;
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
async fn a_rollout_of_an_alias_that_is_left_to_someone_else_gets_a_warning() {
    let w = canary().await;
    w.edit("fn", json!({"ignoreChanges": ["aliases[live].version"]})).await;
    assert_mentions(&w.event("fn", "Warning FieldWithoutEffect").await, &["nothing guards"]);
}
