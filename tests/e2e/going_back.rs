//! Reverts, the rollback annotation, the history, and how long a rejection lasts.

use fake_aws::AlarmState;
use serde_json::{Value, json};
use testkit::*;

use crate::rollouts::{PROMOTE, RETRY, all_on, at, manual, moves, rolling, stable, traffic};

pub const ROLLBACK: &str = "lambda-operator.dev/rollback";

fn timed() -> Value {
    json!({"smokeTest": {}, "steps": [{"percent": 10, "pause": "1s"}], "alarms": ["errors"]})
}

fn following(text: &str) -> Value {
    with(inline(text), json!({"aliases": [{"name": "live"}]}))
}

fn with_password(spec: Value) -> Value {
    with(spec, json!({"env": [secret_var("PASSWORD", "db", "password")]}))
}

async fn rotate(w: &World, number: u8) {
    w.secret("db", json!({"password": format!("{SECRET}-{number}")})).await;
}

/// Each release as its version and its outcome at the first alias, newest first.
async fn history(w: &World) -> String {
    let status = w.status("fn").await;
    let releases = status["history"].as_array().unwrap().iter();
    let each = releases.map(|it| format!("{} {}", it["version"], it["aliases"][0]["outcome"]));
    each.collect::<Vec<_>>().join(", ").replace('"', "")
}

async fn roll_back_to(w: &World, version: &str) -> String {
    w.annotate("fn", ROLLBACK).await;
    w.until("fn", version, |status| status["aliases"][0]["version"] == version).await;
    w.stalled("fn", "RolledBack").await
}

#[tokio::test]
async fn a_revert_gets_all_traffic_at_once_whatever_rings_and_what_it_left_does_not() {
    let w = stable(&timed()).await;
    w.deploy("fn", rolling("bad", &timed())).await;
    w.aws.set_alarm("errors", AlarmState::Alarm);

    let preview = crate::diff::diff(&w, &[manifest("fn", rolling("one", &timed()))], &[]).await;
    assert_mentions(&preview.stdout, &["give it all traffic of aliases[live] at once"]);
    w.apply("fn", rolling("one", &timed())).await;
    w.ready("fn").await;
    assert_eq!((moves(&w), w.aws.count("Invoke")), (json!([["1", {}]]), 0));
    assert_eq!(history(&w).await, "1 Serving, 2 Reverted, 1 Superseded");

    w.apply("fn", rolling("bad", &timed())).await;
    w.reconciling("fn", "AlarmRinging").await;
    assert_eq!(history(&w).await, "2 RollingOut, 1 Serving, 2 Reverted, 1 Superseded");
}

#[tokio::test]
async fn the_window_counts_releases_and_is_shut_where_a_person_approves_them() {
    let narrow = json!({"alarms": ["errors"], "rollbackWindow": 1});
    let w = stable(&narrow).await;
    for text in ["two", "three"] {
        w.deploy("fn", rolling(text, &narrow)).await;
    }
    w.aws.set_alarm("errors", AlarmState::Alarm);

    for held in [rolling("one", &narrow), rolling("two", &manual())] {
        w.apply("fn", held).await;
        w.reconciling("fn", "AlarmRinging").await;
    }
    w.deploy("fn", rolling("two", &with(manual(), json!({"rollbackWindow": 1})))).await;
    assert_eq!(traffic(&w), all_on("2"));

    w.wipe_status("fn").await;
    w.ready("fn").await;
    w.apply("fn", rolling("one", &narrow)).await;
    w.reconciling("fn", "AlarmRinging").await;
}

#[tokio::test]
async fn a_revert_is_known_after_a_rotation_and_after_its_version_was_pruned() {
    let rollout = json!({"alarms": ["errors"]});
    for is_pruned in [false, true] {
        let w = World::start().await;
        let limit = json!({"versionHistoryLimit": is_pruned.then_some(1)});
        let spec = |text| with(with_password(rolling(text, &rollout)), limit.clone());
        w.aws.set_alarm("errors", AlarmState::Ok);
        rotate(&w, 1).await;
        w.deploy("fn", spec("one")).await;
        w.deploy("fn", spec("bad")).await;
        if !is_pruned {
            rotate(&w, 2).await;
            w.until("fn", "the password", |status| status["aliases"][0]["version"] == "3").await;
        }
        w.aws.set_alarm("errors", AlarmState::Alarm);

        w.deploy("fn", spec("one")).await;

        assert_eq!(traffic(&w), all_on(if is_pruned { "3" } else { "4" }));
        w.annotate("fn", ROLLBACK).await;
        if is_pruned {
            assert_mentions(&w.event("fn", "Warning RequestIgnored").await, &["pruned"]);
        } else {
            // Not to version 2, which has the code that was reverted.
            w.until("fn", "version 1", |status| status["aliases"][0]["version"] == "1").await;
        }
    }
}

#[tokio::test]
async fn each_rollback_goes_one_release_further_and_stays_until_git_follows() {
    let mut w = World::start().await;
    let spec = |text: &str| {
        let more = json!({"env": [{"name": "STAGE", "value": text}], "url": {"authType": "NONE"}});
        with(following(text), more)
    };
    for text in ["one", "two", "three", "four"] {
        w.deploy("fn", spec(text)).await;
    }
    w.aws.console("DeleteFunction", json!({"FunctionName": "fn", "Qualifier": "2"}));

    let message = roll_back_to(&w, "3").await;
    assert_mentions(
        &message,
        &["from version 4 to version 3", "values of STAGE go back", "callers of url stay"],
    );
    assert_mentions(&roll_back_to(&w, "1").await, &["version 2 was pruned, and is skipped"]);
    assert_eq!(history(&w).await, "4 RolledBack, 3 RolledBack, 2 Superseded, 1 Serving");
    assert_mentions(&w.operator.get("/metrics").await, &[r#"{cause="request"} 2"#]);
    w.annotate("fn", ROLLBACK).await;
    assert_mentions(&w.event("fn", "Warning RequestIgnored").await, &["no earlier release"]);
    assert!(!w.events("fn").await.concat().contains("DriftDetected"));

    w.operator.restart().await;
    w.aws.console(
        "UpdateAlias",
        json!({"FunctionName": "fn", "Name": "live", "FunctionVersion": "4"}),
    );
    w.check("fn").await;
    w.stalled("fn", "RolledBack").await;
    assert_eq!(traffic(&w), all_on("1"));

    w.deploy("fn", spec("five")).await;
    assert_eq!(traffic(&w), all_on("5"));
    roll_back_to(&w, "1").await;
    w.annotate("fn", RETRY).await;
    w.ready("fn").await;
    assert_eq!(traffic(&w), all_on("5"));
}

#[tokio::test]
async fn a_rollback_of_a_canary_goes_to_the_stable_version_and_the_table_shows_what_serves() {
    let w = stable(&json!({})).await;
    let spec = |text| {
        let alias = json!({"name": "live", "rollout": manual(), "url": {"authType": "AWS_IAM"}});
        with(inline(text), json!({"aliases": [alias]}))
    };
    w.deploy("fn", rolling("two", &json!({}))).await;
    let stable = w.deploy("fn", spec("two")).await;
    let serving = format!("live: 2 ({})", stable["shortDigest"].as_str().unwrap());
    w.apply("fn", spec("three")).await;
    assert_eq!(at(&w, "10% (1/2)").await["serving"], format!("{serving} + 10% 3"));

    roll_back_to(&w, "2").await;

    assert_eq!(history(&w).await, "3 Rejected, 2 Serving, 1 Superseded");
    let table = kubectl(&w.namespace, &["get", "lfn", "-o", "wide"]).await.ok();
    assert_mentions(
        &table,
        &[&format!("{serving}  "), stable["aliases"][0]["url"].as_str().unwrap()],
    );
    w.event("fn", "Normal Published: published version 3").await;
}

#[tokio::test]
async fn a_rollback_goes_ahead_while_the_next_update_is_stuck() {
    let w = World::start().await;
    for text in ["one", "two"] {
        w.deploy("fn", following(text)).await;
    }
    w.aws.hold("fn");
    w.apply("fn", following("fix")).await;
    w.called("UpdateFunctionCode", 1).await;

    w.annotate("fn", ROLLBACK).await;
    eventually("the rollback", async || (traffic(&w) == all_on("1")).then_some(())).await;

    w.aws.release("fn");
    w.ready("fn").await;
    assert_eq!(history(&w).await, "3 Serving, 2 RolledBack, 1 Superseded");
}

#[tokio::test]
async fn a_rollback_with_nowhere_to_go_is_used_up() {
    let w = World::start().await;
    w.deploy("plain", inline("one")).await;
    w.annotate("plain", ROLLBACK).await;
    assert_mentions(
        &w.event("plain", "Warning RequestIgnored").await,
        &["no alias follows", "Git"],
    );

    let restored =
        |text| json!({"metadata": {"annotations": {ROLLBACK: "old"}}, "spec": following(text)});
    for text in ["one", "two", "three"] {
        w.try_put(FUNCTION, "fn", restored(text)).await.unwrap();
        w.ready("fn").await;
        w.wipe_status("fn").await;
        w.ready("fn").await;
    }
    assert_eq!(traffic(&w), all_on("3"));
}

#[tokio::test]
async fn a_rotated_secret_does_not_ship_rejected_code_and_a_warning_names_it() {
    let w = World::start().await;
    w.aws.set_alarm("errors", AlarmState::Ok);
    rotate(&w, 1).await;
    w.deploy("fn", with_password(rolling("one", &manual()))).await;
    w.aws.fail_invocations("fn:2", "no");
    w.apply("fn", with_password(rolling("bad", &manual()))).await;
    w.stalled("fn", "RolledBack").await;

    rotate(&w, 2).await;
    assert_mentions(&w.event("fn", "Warning StaleVariables").await, &["old values for PASSWORD"]);
    // An edit that is not of the configuration, at the moment of the next rotation.
    w.edit("fn", json!({"suspend": true})).await;
    w.message("fn", "Ready", "Suspended").await;
    rotate(&w, 3).await;
    w.edit("fn", json!({"suspend": null, "tags": {"team": "a"}})).await;
    assert_mentions(&w.stalled("fn", "RolledBack").await, &["version 4"]);
    assert_eq!((moves(&w), w.aws.count("Invoke")), (json!([]), 1));

    w.secret("other", json!({"password": SECRET})).await;
    w.edit("fn", json!({"env": [secret_var("PASSWORD", "other", "password")]})).await;
    assert!(at(&w, "10% (1/2)").await["warnings"].is_null());
}

#[tokio::test]
async fn a_rejected_secret_is_cured_by_the_next_one() {
    let w = World::start().await;
    rotate(&w, 1).await;
    w.deploy("fn", with_password(rolling("one", &json!({"smokeTest": {}})))).await;
    w.aws.fail_invocations("fn:2", "wrong password");
    rotate(&w, 2).await;
    w.stalled("fn", "RolledBack").await;

    rotate(&w, 3).await;

    w.until("fn", "version 3", |status| status["aliases"][0]["version"] == "3").await;
    assert_eq!(w.status("fn").await["history"][0]["changed"], json!(["env[PASSWORD]"]));
}

#[tokio::test]
async fn the_history_has_ten_releases_and_keeps_those_that_the_alias_needs() {
    let w = stable(&json!({})).await;
    w.deploy("fn", rolling("two", &json!({}))).await;
    w.aws.set_alarm("errors", AlarmState::Alarm);
    for timeout in 4..14 {
        w.apply("fn", with(rolling("two", &manual()), json!({"timeout": timeout}))).await;
        w.reconciling("fn", "AlarmRinging").await;
    }
    assert!(history(&w).await.starts_with("12 RollingOut, 11 Abandoned"));
    assert!(history(&w).await.ends_with("5 Abandoned, 2 Serving, 1 Superseded"));

    w.annotate("fn", PROMOTE).await;
    let status = w.ready("fn").await;
    let mut newest = status["history"][0].clone();
    assert!(newest["at"].take().is_string());
    let expected = json!({
        "version": "12", "codeSha256": status["codeSha256"], "source": {"uri": "inline"}, "at": null,
        "changed": ["timeout"], "aliases": [{"name": "live", "outcome": "Serving"}],
    });
    assert_eq!(newest, expected);
}

#[tokio::test]
async fn a_function_that_publishes_nothing_has_a_history_of_its_updates() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;
    w.deploy("fn", with(inline("two"), json!({"timeout": 9}))).await;
    w.edit("fn", json!({"memorySize": 256, "tags": {"team": "a"}})).await;
    w.ready("fn").await;

    let status = w.check("fn").await;
    let changed: Vec<_> =
        status["history"].as_array().unwrap().iter().map(|it| &it["changed"]).collect();
    assert_eq!(json!(changed), json!([["memorySize"], ["code", "timeout"], null]));
    assert_eq!(status["serving"], format!("$LATEST ({})", status["shortDigest"].as_str().unwrap()));
}

#[tokio::test]
async fn a_rollback_waits_for_provisioned_concurrency_to_follow() {
    let w = World::start().await;
    let alias = json!({"aliases": [{"name": "live", "provisionedConcurrentExecutions": 2}]});
    for text in ["one", "two"] {
        w.deploy("fn", with(inline(text), alias.clone())).await;
    }
    w.aws.hold_part("fn", fake_aws::Slow::Provisioning);
    w.annotate("fn", ROLLBACK).await;
    w.called("UpdateAlias", 1).await;
    w.check("fn").await;
    assert_mentions(&w.reconciling("fn", "Progressing").await, &["rolling back"]);
    assert_eq!(history(&w).await, "2 Serving, 1 Superseded");

    w.aws.release_part("fn", fake_aws::Slow::Provisioning);
    w.stalled("fn", "RolledBack").await;
    assert_eq!((history(&w).await.as_str(), w.refusals()), ("2 RolledBack, 1 Serving", vec![]));
}

#[tokio::test]
async fn a_rollback_of_a_version_that_is_warming_up_goes_to_the_one_that_has_the_traffic() {
    let w = World::start().await;
    let alias = json!({"aliases": [{"name": "live", "provisionedConcurrentExecutions": 2}]});
    for text in ["one", "two"] {
        w.deploy("fn", with(inline(text), alias.clone())).await;
    }
    w.aws.hold_part("fn", fake_aws::Slow::Provisioning);
    w.apply("fn", with(inline("three"), alias)).await;
    w.called("UpdateAlias", 1).await;

    w.annotate("fn", ROLLBACK).await;
    w.called("UpdateAlias", 2).await;
    w.aws.release_part("fn", fake_aws::Slow::Provisioning);

    w.stalled("fn", "RolledBack").await;
    assert_eq!(history(&w).await, "3 Rejected, 2 Serving, 1 Superseded");
}

#[tokio::test]
async fn a_revert_with_a_password_that_has_not_served_goes_back_first_and_then_forward() {
    let w = World::start().await;
    let spec = |text| with_password(rolling(text, &json!({"alarms": ["errors"]})));
    w.aws.set_alarm("errors", AlarmState::Ok);
    rotate(&w, 1).await;
    w.deploy("fn", spec("one")).await;
    w.deploy("fn", spec("bad")).await;
    w.aws.set_alarm("errors", AlarmState::Alarm);
    rotate(&w, 2).await;
    w.reconciling("fn", "AlarmRinging").await;

    w.apply("fn", spec("one")).await;
    w.reconciling("fn", "AlarmRinging").await;
    assert_eq!(history(&w).await, "4 RollingOut, 3 Abandoned, 2 Reverted, 1 Serving");
    assert_mentions(&w.status("fn").await["warnings"].to_string(), &["old values for PASSWORD"]);

    w.aws.set_alarm("errors", AlarmState::Ok);
    w.ready("fn").await;
    assert_eq!(moves(&w), json!([["1", {}], ["4", {}]]));
}
