//! The guard, on the virtual clock: nothing that goes on elsewhere keeps a bad canary in service.

use std::time::Duration;

use fake_aws::{AlarmState, Service};
use serde_json::json;
use testkit::{BUCKET, PAUSED_TAG, assert_mentions, inline, with};
use tokio::time::sleep;

use super::api_server::{FUNCTIONS, Id};
use super::canary::{alarmed, rolling, routing};
use super::simulate;
use super::world::World;

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

async fn ring(w: &World, length: Duration) {
    w.aws.set_alarm("errors", AlarmState::Alarm);
    sleep(length).await;
    w.aws.set_alarm("errors", AlarmState::Ok);
}

/// Rings the alarm, and returns how long the canary of `fn` keeps its share.
async fn time_to_no_traffic(w: &World) -> Duration {
    assert!(w.has_share("fn"));
    w.aws.set_alarm("errors", AlarmState::Alarm);
    w.until("the rollback", |w| !w.has_share("fn")).await
}

fn many(namespace: &str, count: usize) -> Vec<Id> {
    (0..count).map(|number| Id::new(FUNCTIONS, namespace, &format!("many-{number}"))).collect()
}

fn calls_of_small_quotas(w: &World) -> Vec<&'static str> {
    let calls = w.aws.calls().into_iter().filter(|call| call.service == Service::Lambda);
    let names = calls.map(|call| call.operation);
    names.filter(|name| !["GetFunction", "ListFunctions"].contains(name)).collect()
}

#[test]
fn a_ring_of_one_second_is_never_missed_however_late_its_history_is() {
    for offset in 0..10 {
        simulate(offset, async {
            let w = World::with_canary(&alarmed("1h")).await;
            let delay = seconds(offset % 2 * 20);
            w.aws.quirks(|quirks| quirks.alarm_history_delay = delay);
            sleep(Duration::from_millis(10_000 + offset * 500)).await;

            ring(&w, seconds(1)).await;

            assert!(w.until("the rollback", |w| !w.has_share("fn")).await < delay + seconds(7));
            w.until_reason("RolledBack").await;
            assert_mentions(&w.message("fn"), &["alarm errors rang"]);
            assert_eq!(w.metric(r#"rollbacks_total{cause="alarm"}"#), "1");
        });
    }
}

#[test]
fn a_ring_at_the_end_of_a_pause_is_waited_for_while_its_history_is_late() {
    simulate(13, async {
        let w = World::with_canary(&alarmed("1m")).await;
        w.aws.quirks(|quirks| quirks.alarm_history_delay = seconds(40));
        sleep(Duration::from_millis(58_500)).await;

        ring(&w, Duration::from_millis(300)).await;

        w.until_reason("RolledBack").await;
    });
}

#[test]
fn one_rollback_takes_each_alias_back_once_though_a_read_fails() {
    for failing in ["GetAlias", "ListVersionsByFunction"] {
        for spared in 0..2 {
            simulate(14, async {
                let w = World::new();
                let aliases = json!({"aliases": [{"name": "beta"}, {"name": "live", "rollout": alarmed("1m")}]});
                let spec = |text: &str| with(inline(text), aliases.clone());
                w.apply("fn", spec("zero"));
                w.until_reason("Synced").await;
                w.start_canaries(&["fn".into()], spec).await;
                w.aws.on(failing).skip(spared).once().throttle();

                w.request("fn", "rollback");
                sleep(seconds(60)).await;

                let aliases = w.status("fn")["aliases"].take();
                assert_eq!([&aliases[0]["version"], &aliases[1]["version"]], ["2", "2"]);
                assert_eq!(w.reason("fn").unwrap(), "RolledBack");
            });
        }
    }
}

#[test]
fn the_weight_of_a_function_that_is_not_adopted_yet_is_not_guarded() {
    simulate(15, async {
        let w = World::with_canary(&alarmed("1h")).await;
        w.aws.untag("fn", testkit::OWNER_TAG);
        let matching = json!({"adoptionPolicy": "IfMatching", "timeout": 9});
        w.apply("fn", with(rolling("two", &alarmed("1h")), matching));
        w.until_reason("AdoptionPending").await;
        w.aws.on("GetFunction").server_error();
        w.aws.clear_calls();

        ring(&w, seconds(120)).await;

        assert_eq!((w.aws.writes().len(), w.events("CanaryUnguarded").len()), (0, 0));
    });
}

#[test]
fn a_canary_that_a_new_process_cannot_reach_counts_as_unguarded() {
    simulate(16, async {
        let w = World::with_canary(&alarmed("1h")).await;
        w.aws.on("GetCallerIdentity").server_error();
        w.kill();
        sleep(seconds(60)).await;
        assert_eq!(w.metric(r#"canaries{state="unguarded"}"#), "1");
        assert_eq!(w.events("CanaryUnguarded").len(), 1);

        w.aws.clear_faults();
        assert!(time_to_no_traffic(&w).await < seconds(7));
    });
}

#[test]
fn where_log_alarms_do_not_exist_the_others_still_count() {
    simulate(17, async {
        let w = World::with_canary(&alarmed("1h")).await;
        w.aws.on("DescribeAlarms").once().refuse(400, "ValidationError", "No such type.");
        sleep(seconds(20)).await;

        assert!(time_to_no_traffic(&w).await < seconds(7));
        let asked = w.aws.calls_to("DescribeAlarms").pop().unwrap().body;
        assert_eq!(asked["AlarmTypes"], json!(["MetricAlarm", "CompositeAlarm"]));
    });
}

#[test]
fn without_the_history_the_present_state_counts_and_one_warning_says_so() {
    simulate(1, async {
        let w = World::new();
        w.aws.on("DescribeAlarmHistory").deny();
        w.start_canaries(&["fn".into()], |text| rolling(text, &alarmed("1h"))).await;
        for state in [AlarmState::InsufficientData, AlarmState::Ok] {
            w.aws.set_alarm("errors", state);
            sleep(seconds(60)).await;
        }

        assert_eq!(w.events("AlarmHistoryDenied").len(), 1);
        assert_eq!(w.aws.count("DescribeAlarmHistory"), 3);
        assert!(time_to_no_traffic(&w).await < seconds(7));
    });
}

#[test]
fn nothing_that_goes_on_elsewhere_delays_a_rollback() {
    type Trouble = fn(&World);
    let troubles: [(&str, Trouble); 7] = [
        ("calls are throttled", |w| w.aws.on_any().percent(30).throttle()),
        ("the sweep must wait", |w| w.aws.on("ListFunctions").throttle_for(300)),
        ("GetFunction fails", |w| w.aws.on("GetFunction").server_error()),
        ("GetFunction hangs", |w| w.aws.on("GetFunction").hang()),
        ("the next download hangs", |w| {
            w.upload("next.zip", "three");
            w.aws.on("GetObject").hang();
            let code =
                json!({"code": {"inline": null, "s3": {"bucket": BUCKET, "key": "next.zip"}}});
            w.apply("fn", with(rolling("two", &alarmed("1h")), code));
        }),
        ("all others are deployed", |w| {
            for id in many("default", 1000) {
                w.apply(id, inline("one"));
            }
        }),
        ("the alias has changed and cannot be read", |w| {
            w.aws.console("UpdateAlias", json!({"FunctionName": "fn", "Name": "live"}));
            w.aws.on("GetAlias").server_error();
        }),
    ];
    for (seed, (what, trouble)) in (0..).zip(troubles) {
        for is_restarted in [false, true] {
            simulate(seed, async {
                let w = World::with_canary(&alarmed("1h")).await;
                trouble(&w);
                sleep(seconds(61)).await;
                if is_restarted {
                    w.kill();
                }
                let took = time_to_no_traffic(&w).await;
                assert!(took < seconds(10), "{what}: {took:?}");
            });
        }
    }
}

#[test]
fn a_region_that_hangs_delays_no_other() {
    simulate(2, async {
        let w = World::with_canary(&alarmed("1h")).await;
        w.aws.in_region("ap-south-1").set_alarm("errors", AlarmState::Ok);
        let elsewhere = json!({"region": "ap-south-1"});
        let spec = |text: &str| with(rolling(text, &alarmed("1h")), elsewhere.clone());
        w.start_canaries(&many("elsewhere", 40), spec).await;
        w.aws.on_any().region("ap-south-1").hang();
        w.kill();
        sleep(seconds(30)).await;

        assert!(time_to_no_traffic(&w).await < seconds(7));
    });
}

#[test]
fn an_abort_does_not_wait_for_a_reconcile_that_hangs() {
    simulate(3, async {
        let w = World::with_canary(&alarmed("1h")).await;
        w.aws.on("ListVersionsByFunction").hang();
        w.request("fn", "abort");
        assert!(w.until("the rollback", |w| !w.has_share("fn")).await < seconds(1));

        w.aws.clear_faults();
        w.until_reason("RolledBack").await;
        assert_mentions(&w.message("fn"), &["aborted"]);
        assert_eq!(w.metric(r#"rollbacks_total{cause="request"}"#), "1");
        assert_eq!(w.events("RequestIgnored"), [""; 0]);
    });
}

#[test]
fn many_canaries_cost_no_call_to_lambda_and_then_one_write_each_with_no_tenant_last() {
    simulate(4, async {
        let w = World::new();
        let ids = many("busy", 200);
        w.start_canaries(&ids, |text| rolling(text, &alarmed("9h"))).await;
        w.start_canaries(&["fn".into()], |text| rolling(text, &alarmed("9h"))).await;
        // A restart checks them all, so that no resync falls into the next minutes.
        w.kill();
        sleep(seconds(150)).await;
        w.aws.clear_calls();
        sleep(seconds(300)).await;
        assert_eq!((calls_of_small_quotas(&w), w.aws.count("DescribeAlarms")), (vec![], 60));

        assert!(time_to_no_traffic(&w).await < seconds(7));
        sleep(seconds(21)).await;

        assert!(ids.iter().all(|id| !w.has_share(&id.name)));
        w.until("the statuses", |w| {
            ids.iter().all(|id| w.reason(id.clone()).unwrap() == "RolledBack")
        })
        .await;
        assert_eq!(w.aws.writes().len(), 201);
        assert_eq!(w.metric(r#"rollbacks_total{cause="alarm"}"#), "201");
        assert_eq!(w.metric(r#"canaries{state="guarded"}"#), "0");
    });
}

#[test]
fn a_tenant_with_more_alarms_than_a_round_takes_delays_no_other() {
    simulate(5, async {
        let w = World::new();
        for id in many("greedy", 40) {
            let names: Vec<_> = (0..100).map(|number| format!("{}-{number}", id.name)).collect();
            for name in &names {
                w.aws.set_alarm(name, AlarmState::Ok);
            }
            let rollout = with(alarmed("9h"), json!({"alarms": names}));
            w.start_canaries(&[id], |text| rolling(text, &rollout)).await;
        }
        w.start_canaries(&["fn".into()], |text| rolling(text, &alarmed("9h"))).await;
        for id in many("greedy", 40) {
            w.aws.delete_alarm(&format!("{}-0", id.name));
        }
        sleep(seconds(60)).await;

        assert!(time_to_no_traffic(&w).await < seconds(7));
        w.aws.set_alarm("many-39-99", AlarmState::Alarm);
        assert!(w.until("its own rollback", |w| !w.has_share("many-39")).await < seconds(20));
    });
}

#[test]
fn a_crash_just_after_the_guards_write_never_gives_the_share_back() {
    simulate(6, async {
        let w = World::with_canary(&alarmed("1m")).await;
        w.aws.on("DescribeAlarmHistory").deny();
        w.aws.on("UpdateAlias").delay(seconds(2));
        time_to_no_traffic(&w).await;
        w.kill();
        w.aws.set_alarm("errors", AlarmState::Ok);
        w.aws.clear_calls();

        w.until_reason("RolledBack").await;
        sleep(seconds(900)).await;

        assert_mentions(&w.message("fn"), &["its share was taken away"]);
        assert_eq!(w.aws.writes().len(), 0);
    });
}

#[test]
fn a_step_that_was_planned_before_the_alarm_is_not_written_after_it() {
    simulate(7, async {
        let w = World::with_canary(&alarmed("20s")).await;
        // The last read of the reconcile that passes the step leaves its write waiting for a slot.
        sleep(seconds(15)).await;
        w.aws.on("GetProvisionedConcurrencyConfig").once().throttle_for(30);
        w.aws.on("UpdateAlias").times(20).server_error();
        sleep(seconds(10)).await;
        assert_eq!(w.status("fn")["inventory"]["rollouts"][0]["step"], i32::MAX);
        w.aws.clear_calls();
        ring(&w, seconds(10)).await;

        w.until_reason("RolledBack").await;
        let moves = w.aws.calls_to("UpdateAlias");
        assert!(moves.iter().all(|call| call.body["FunctionVersion"] != "2"));
    });
}

#[test]
fn time_without_signals_does_not_count_even_across_a_restart() {
    simulate(8, async {
        let w = World::with_canary(&alarmed("5m")).await;
        sleep(seconds(60)).await;
        w.aws.on("DescribeAlarms").server_error();
        sleep(seconds(300)).await;
        assert_mentions(&w.message("fn"), &["is held", "could not read the rollout's alarms"]);
        assert_eq!(w.metric(r#"canaries{state="unguarded"}"#), "1");
        assert_eq!(w.events("CanaryUnguarded").len(), 1);
        w.kill();
        sleep(seconds(300)).await;

        w.aws.clear_faults();
        let took = w.until("the end", |w| w.is_ready("fn")).await;
        assert!((seconds(230)..seconds(265)).contains(&took), "{took:?}");
    });
}

#[test]
fn the_guard_leaves_alone_what_the_operator_must_not_write_to() {
    let edit = |w: &World, change| w.apply("fn", with(rolling("two", &alarmed("1h")), change));
    let brakes: [&dyn Fn(&World); 5] = [
        &|w| edit(w, json!({"suspend": true})),
        &|w| edit(w, json!({"managementPolicy": "Observe"})),
        &|w| edit(w, json!({"accountRef": {"name": "absent"}})),
        &|w| w.aws.tag("fn", PAUSED_TAG, "on call"),
        &|w| w.aws.tag("fn", testkit::OWNER_TAG, "another/cluster/fn"),
    ];
    for brake in brakes {
        simulate(9, async {
            let w = World::with_canary(&alarmed("1h")).await;
            w.aws.clear_calls();
            brake(&w);
            w.aws.set_alarm("errors", AlarmState::Alarm);
            sleep(seconds(900)).await;

            assert_eq!(w.aws.writes().len(), 0);
            assert_eq!(w.events("CanaryUnguarded").len(), 1, "{:?}", w.state().events.clone());
            assert!(w.aws.count("GetFunction") < 25);
        });
    }
}

#[test]
fn a_pause_that_was_seen_holds_while_the_tags_cannot_be_read_and_a_ring_in_it_counts_afterwards() {
    simulate(10, async {
        let w = World::with_canary(&alarmed("1h")).await;
        w.aws.tag("fn", PAUSED_TAG, "on call");
        w.until_reason("Suspended").await;
        w.aws.on("GetFunction").server_error();
        w.kill();
        ring(&w, seconds(120)).await;
        assert!(w.has_share("fn"));

        w.aws.clear_faults();
        w.aws.untag("fn", PAUSED_TAG);
        w.until_reason("RolledBack").await;
        assert_eq!(routing(&w.aws, "fn"), ("1".into(), None));
    });
}

#[test]
fn a_write_that_is_refused_is_told_and_is_tried_again_at_a_pace() {
    simulate(11, async {
        let w = World::with_canary(&alarmed("1h")).await;
        w.aws.on("UpdateAlias").deny();
        w.aws.clear_calls();
        ring(&w, seconds(600)).await;

        assert_eq!(w.reason("fn").unwrap(), "AccessDenied");
        assert_eq!(w.metric(r#"canaries{state="unguarded"}"#), "1");
        assert_eq!(w.events("CanaryUnguarded").len(), 1);
        assert!(w.aws.count("UpdateAlias") < 30, "{}", w.aws.count("UpdateAlias"));
        w.aws.clear_faults();
        w.until_reason("RolledBack").await;
    });
}

#[test]
fn a_rollout_that_is_held_before_its_start_is_not_guarded() {
    simulate(12, async {
        let w = World::new();
        w.aws.set_alarm("errors", AlarmState::Alarm);
        w.apply("fn", rolling("one", &alarmed("1h")));
        w.until_reason("Synced").await;
        w.apply("fn", rolling("two", &alarmed("1h")));
        w.until_reason("AlarmRinging").await;
        sleep(seconds(120)).await;

        w.aws.clear_calls();
        sleep(seconds(600)).await;

        assert!(w.aws.count("DescribeAlarms") <= 14, "{}", w.aws.count("DescribeAlarms"));
    });
}
