//! Hundreds of functions under AWS's quotas. The clock is virtual, so the times are exact.

use std::time::Duration;

use fake_aws::{AlarmState, Service, zip_of};
use serde_json::json;
use testkit::{
    SECRET, everything, from_s3, inline, made_by_hand, running_file, secret_var, upload, with,
};
use tokio::time::{Instant, sleep};

use super::operator::settings;
use super::simulate;
use super::world::World;

fn names(count: usize) -> impl Iterator<Item = String> {
    (0..count).map(|number| format!("fn-{number:03}"))
}

async fn deploy(w: &World, count: usize) -> Duration {
    w.upload("app.zip", "one");
    names(count).for_each(|name| w.apply(&name, from_s3("app.zip")));
    w.until("all to be ready", |w| names(count).all(|name| w.is_ready(&name))).await
}

fn lambda_calls(w: &World) -> Vec<&'static str> {
    let calls = w.aws.calls().into_iter().filter(|call| call.service == Service::Lambda);
    calls.map(|call| call.operation).collect()
}

#[test]
fn many_functions_are_created_at_the_quota_with_no_call_wasted() {
    simulate(1, async {
        let mut settings = settings();
        settings.aws.quota_percent = 100;
        let w = World::with(settings);

        let took = deploy(&w, 450).await;

        assert!((30.0..33.0).contains(&took.as_secs_f64()), "{took:?}");
        assert_eq!((lambda_calls(&w).len(), w.aws.count("GetObject")), (3 * 450, 1));
        assert!(w.aws.count("HeadObject") < 45, "{}", w.aws.count("HeadObject"));
    });
}

#[test]
fn a_canary_is_rolled_back_in_time_while_edits_take_all_of_the_quota() {
    simulate(7, async {
        let w = World::new();
        w.aws.set_alarm("errors", AlarmState::Ok);
        let mut spec = everything(&w.aws);
        spec["aliases"][0]["rollout"] = json!({"steps": [{"percent": 10}], "alarms": ["errors"]});
        w.apply("fn", spec.clone());
        w.until("the first version", |w| w.is_ready("fn")).await;
        w.apply("fn", with(spec, inline("two")));
        w.until("the canary", |w| {
            w.reason("fn").is_some_and(|reason| reason == "AwaitingPromotion")
        })
        .await;
        names(600).for_each(|name| w.apply(&name, inline("one")));
        sleep(Duration::from_secs(12)).await;

        w.aws.set_alarm("errors", AlarmState::Alarm);
        let took = w
            .until("the rollback", |w| {
                w.aws.alias("fn", "live").unwrap()["RoutingConfig"].is_null()
            })
            .await;

        assert!(took < Duration::from_secs(15) && w.aws.function_names().len() < 600, "{took:?}");
    });
}

#[test]
fn a_shared_look_up_lets_no_overwritten_object_past_sha256() {
    simulate(8, async {
        let w = World::new();
        let sha256 = upload(&w.aws, "app.zip", "one").sha256;
        names(400).for_each(|name| {
            w.apply(&name, with(from_s3("app.zip"), json!({"code": {"sha256": sha256}})));
        });
        sleep(Duration::from_secs(5)).await;

        w.upload("app.zip", "overwritten");
        sleep(Duration::from_secs(6)).await;
        let created = w.aws.count("CreateFunction");
        sleep(Duration::from_secs(20)).await;

        // Only those that were already waiting for their turn to write.
        assert_eq!(
            (w.aws.count("CreateFunction"), w.reason("fn-399")),
            (created, Some("DigestMismatch".into()))
        );
    });
}

#[test]
fn an_edit_is_not_held_up_by_objects_that_keep_failing() {
    simulate(9, async {
        let w = World::new();
        let waiting = with(inline("one"), json!({"role": w.aws.role_arn("missing")}));
        (0..500).for_each(|number| w.apply(&format!("a-{number}"), waiting.clone()));
        w.until("all to wait", |w| w.aws.count("CreateFunction") >= 550).await;

        for name in names(50) {
            w.apply(&name, inline("one"));
            let took = w.until("its creation", |w| w.aws.function(&name).is_some()).await;
            assert!(took <= Duration::from_millis(400), "{name}: {took:?}");
        }
    });
}

#[test]
fn retry_after_holds_back_every_call_of_that_quota() {
    simulate(2, async {
        let w = World::new();
        w.aws.on("CreateFunction").once().throttle_for(20);
        deploy(&w, 5).await;

        let calls = w.aws.calls_to("CreateFunction");
        assert!(calls.len() == 6 && calls[1].at - calls[0].at >= Duration::from_secs(20));
    });
}

#[test]
fn the_sweep_wakes_only_what_changed_or_vanished() {
    simulate(3, async {
        let w = World::new();
        deploy(&w, 120).await;
        w.aws.upload_zip("fn-007", &zip_of(&[("app.py", "by hand")]));
        w.aws.update_configuration("fn-070", json!({"Timeout": 77}));
        w.aws.delete_function("fn-119");
        w.aws.on("ListFunctions").skip(1).once().server_error();
        w.aws.clear_calls();

        sleep(Duration::from_mins(2)).await;

        let mut read: Vec<_> =
            w.aws.calls_to("GetFunction").into_iter().map(|call| call.resource).collect();
        read.sort();
        assert_eq!(read, ["fn-007", "fn-007", "fn-070", "fn-070", "fn-119", "fn-119"]);
        assert_eq!(w.aws.count("ListFunctions"), 2 * 3 + 1);
        assert_eq!(
            ["fn-007", "fn-119"].map(|name| running_file(&w.aws, name, "app.py")),
            ["one"; 2]
        );
        assert_eq!(w.aws.running("fn-070").unwrap()["Timeout"], 3);
    });
}

#[test]
fn a_list_that_is_forbidden_or_too_long_is_done_without() {
    for (is_forbidden, why, pages) in [(true, "lambda:ListFunctions", 1), (false, "too long", 2)] {
        simulate(4, async {
            let w = World::new();
            (0..200).for_each(|number| {
                made_by_hand(&w.aws, &format!("another-{number}"), "one", json!({}));
            });
            if is_forbidden {
                w.aws.on("ListFunctions").deny();
            }
            deploy(&w, 3).await;
            sleep(Duration::from_mins(2)).await;
            w.aws.update_configuration("fn-001", json!({"Timeout": 77}));

            let took =
                w.until("the repair", |w| w.aws.running("fn-001").unwrap()["Timeout"] == 3).await;

            assert!(took < Duration::from_secs(65), "{took:?}");
            assert_eq!((w.aws.count("ListFunctions"), w.log().matches(why).count()), (pages, 1));
        });
    }
}

#[test]
fn a_suspended_function_is_not_swept() {
    simulate(5, async {
        let w = World::new();
        deploy(&w, 1).await;
        w.apply("fn-000", with(from_s3("app.zip"), json!({"suspend": true})));
        w.aws.clear_calls();

        sleep(Duration::from_mins(30)).await;

        assert_eq!(lambda_calls(&w), [""; 0]);
    });
}

#[test]
fn after_a_restart_checks_are_spread_out_and_edits_go_first() {
    simulate(6, async {
        let w = World::new();
        w.secret(SECRET);
        w.apply(
            "with-secret",
            with(inline("one"), json!({"env": [secret_var("PASSWORD", "db", "key")]})),
        );
        deploy(&w, 300).await;
        let waiting = with(inline("one"), json!({"role": w.aws.role_arn("missing")}));
        (0..100).for_each(|number| w.apply(&format!("a-{number}"), waiting.clone()));
        sleep(Duration::from_mins(1)).await;

        w.kill();
        w.apply("fn-299", inline("while it was down"));
        sleep(Duration::from_secs(2)).await;
        w.aws.clear_calls();
        sleep(Duration::from_secs(1)).await;
        assert_eq!(w.aws.count("UpdateFunctionCode"), 1);
        assert!(w.aws.count("GetFunction") < 55);

        sleep(Duration::from_secs(2)).await;
        let edited = Instant::now();
        w.secret(&format!("{SECRET}-2"));
        w.until("the update", |w| w.aws.count("UpdateFunctionConfiguration") == 1).await;
        assert!(edited.elapsed() < Duration::from_millis(500), "{:?}", edited.elapsed());
        w.finish();
    });
}
