//! What a function with attachments costs in calls of the small quota, and what saving them risks.

use std::time::Duration;

use fake_aws::{External, Service, Slow};
use lambda_operator::embedded::Settings;
use serde_json::json;
use testkit::{Drift, condition, from_s3, inline, standard, with};
use tokio::time::sleep;

use super::operator::settings;
use super::simulate;
use super::world::World;

fn without_sweep() -> Settings {
    Settings { drift_interval: None, ..settings() }
}

#[test]
fn a_creation_reads_only_the_mappings() {
    for (seconds, looks) in [(5, 2), (30, 3)] {
        simulate(1, async {
            let w = World::slow(without_sweep(), seconds);
            w.release(1, "one.zip").await;

            let mut expected = vec![
                "CreateFunction",
                "PublishVersion",
                "CreateAlias",
                "ListEventSourceMappings",
                "CreateFunctionUrlConfig",
                "AddPermission",
                "AddPermission",
                "CreateEventSourceMapping",
            ];
            expected.extend(["ListEventSourceMappings"].repeat(looks));
            assert_eq!(w.small_calls(), expected);
            assert_eq!(w.aws.mappings("fn-0")[0]["State"], "Enabled");
            w.finish();
        });
    }
}

#[test]
fn new_code_costs_the_same_however_long_aws_takes() {
    for seconds in [0, 5, 30, 600] {
        simulate(2, async {
            let w = World::slow(without_sweep(), 0);
            w.release(1, "one.zip").await;
            w.aws.quirks(|quirks| quirks.settle_delay = Duration::from_secs(seconds));

            w.release(1, "two.zip").await;

            let expected = [
                "UpdateFunctionCode",
                "ListVersionsByFunction",
                "PublishVersion",
                "GetAlias",
                "GetFunctionUrlConfig",
                "ListEventSourceMappings",
                "UpdateAlias",
                "ListAliases",
                "ListProvisionedConcurrencyConfigs",
                "ListEventSourceMappings",
                "DeleteFunction",
            ];
            assert_eq!(w.small_calls(), expected);
            assert_eq!(w.aws.version_numbers("fn-0"), [2]);
            w.finish();
        });
    }
}

#[test]
fn a_bare_function_costs_three_calls_to_create_or_update_and_one_to_check() {
    simulate(3, async {
        let w = World::slow(without_sweep(), 0);
        w.aws.quirks(|quirks| quirks.settle_delay = Duration::from_millis(500));
        let to_lambda = || w.aws.calls().iter().filter(|it| it.service == Service::Lambda).count();
        for (text, calls) in [("one", 3), ("two", 6)] {
            w.apply("fn", inline(text));
            w.until("the function", |w| w.is_ready("fn")).await;
            assert_eq!(to_lambda(), calls);
        }
        sleep(Duration::from_mins(10)).await;
        assert_eq!(to_lambda(), 7);
    });
}

const FLEET: usize = 200;

/// Creates a fleet and gives it new code, each within its budget of calls. Returns the world, and
/// how many times longer than its calls alone the slower release took.
async fn released_fleet(quota_percent: u32, update_seconds: u64) -> (World, f64) {
    let mut flags = settings();
    flags.aws.quota_percent = quota_percent;
    let w = World::slow(flags, update_seconds);
    let mut slowest = 0.0_f64;
    for (key, most) in [("one.zip", 10), ("two.zip", 11)] {
        let took = w.release(FLEET, key).await;
        let calls = w.small_calls().len();
        assert!(calls <= most * FLEET, "{calls}");
        assert!(w.aws.calls().iter().all(|call| call.status != Some(429)));
        let floor = f64::from(u32::try_from(calls).unwrap()) / (0.15 * f64::from(quota_percent));
        slowest = slowest.max(took.as_secs_f64() / floor);
    }
    (w, slowest)
}

/// Functions wait over ten minutes for a permit here, and over a minute for a slot.
#[test]
fn a_long_wait_for_the_quota_makes_a_release_no_dearer() {
    simulate(4, async {
        let (w, times_the_floor) = released_fleet(20, 5).await;
        assert!(times_the_floor <= 1.05, "{times_the_floor}");
        w.finish();
    });
}

#[test]
fn a_fleet_stays_at_the_floor_and_its_resyncs_cost_two_calls_after_a_restart_too() {
    simulate(4, async {
        let (w, _) = released_fleet(100, 30).await;

        w.aws.clear_calls();
        w.kill();
        w.until("the first checks", |w| w.aws.count("GetFunctionUrlConfig") == FLEET).await;

        assert!(w.small_calls().len() * 10 <= 21 * FLEET, "{:?}", w.small_calls());
        assert!(w.aws.writes().is_empty());
        w.finish();
    });
}

#[test]
fn twenty_tags_of_a_mapping_are_read_with_one_call() {
    simulate(5, async {
        let w = World::slow(without_sweep(), 0);
        let mut spec = standard(&w.aws, inline("one"));
        spec["aliases"][0]["eventSources"][0]["tags"] =
            (0..20).map(|number| (format!("tag-{number}"), "a")).collect();
        w.apply("fn", spec);
        w.until("the function", |w| w.is_ready("fn")).await;
        w.aws.clear_calls();

        sleep(Duration::from_mins(10)).await;

        assert_eq!(w.aws.count("ListTags"), 1);
    });
}

#[test]
fn what_has_not_been_read_is_not_called_synced() {
    simulate(6, async {
        let w = World::slow(without_sweep(), 30);
        w.release(1, "one.zip").await;
        let before = w.status("fn-0");
        Drift::PublicUrl.cause(&w.aws, "fn-0");

        w.apply("fn-0", standard(&w.aws, from_s3("two.zip")));
        sleep(Duration::from_secs(10)).await;

        let status = w.status("fn-0");
        assert_eq!(condition(&status, "AttachmentsSynced")["status"], "Unknown");
        assert_eq!(w.message("fn-0"), "AWS is updating code");
        assert_eq!(status["servingUrl"], before["servingUrl"]);
        w.until("the release", |w| w.is_ready("fn-0")).await;
        assert!(Drift::PublicUrl.is_repaired(&w.aws, "fn-0"));
    });
}

#[test]
fn an_update_that_is_refused_or_fails_delays_no_repair() {
    for is_accepted in [false, true] {
        simulate(7, async {
            let w = World::slow(without_sweep(), 1);
            w.release(1, "one.zip").await;
            Drift::PublicUrl.cause(&w.aws, "fn-0");
            let update = w.aws.on("UpdateFunctionCode");
            if is_accepted {
                update.fail_later("InternalError", "It failed.");
            } else {
                update.refuse(
                    400,
                    "InvalidParameterValueException",
                    "Could not unzip uploaded file",
                );
            }

            w.apply("fn-0", standard(&w.aws, from_s3("two.zip")));

            let took =
                w.until("the repair", |w| Drift::PublicUrl.is_repaired(&w.aws, "fn-0")).await;
            assert!(took < Duration::from_secs(5), "{took:?}");
        });
    }
}

#[test]
fn what_was_seen_right_is_believed_for_a_minute_and_not_past_a_requested_check() {
    for (is_requested, most) in [(false, 95), (true, 2)] {
        simulate(8, async {
            let w = World::slow(without_sweep(), 1);
            w.aws.hold_part("fn", Slow::Mappings);
            w.apply("fn", standard(&w.aws, inline("one")));
            w.until("the mapping", |w| !w.aws.mappings("fn").is_empty()).await;
            sleep(Duration::from_secs(1)).await;

            Drift::PublicUrl.cause(&w.aws, "fn");
            if is_requested {
                w.change("fn", |it| {
                    it["metadata"]["annotations"]["reconcile.fluxcd.io/requestedAt"] = json!("1");
                });
            }

            let took = w.until("the repair", |w| Drift::PublicUrl.is_repaired(&w.aws, "fn")).await;
            assert!(took < Duration::from_secs(most), "{took:?}");
        });
    }
}

#[test]
fn a_function_that_is_made_again_on_its_way_to_ready_gets_all_its_attachments() {
    simulate(9, async {
        let w = World::slow(without_sweep(), 5);
        w.apply("fn", standard(&w.aws, inline("one")));
        w.until("the mapping", |w| !w.aws.mappings("fn").is_empty()).await;

        w.aws.delete_function("fn");

        w.until("the function", |w| w.is_ready("fn")).await;
        assert_eq!((w.aws.statements("fn:live").len(), w.aws.mappings("fn").len()), (2, 1));
        assert_eq!(
            w.status("fn")["servingUrl"],
            w.aws.url_config("fn:live").unwrap()["FunctionUrl"]
        );
    });
}

#[test]
fn what_a_new_function_has_after_all_is_found_and_put_right() {
    simulate(10, async {
        let w = World::slow(without_sweep(), 0);
        w.aws.on("CreateAlias").once().before(|aws| {
            let alias = json!({"FunctionName": "fn", "Name": "live", "FunctionVersion": "$LATEST"});
            aws.console("CreateAlias", alias);
            let url = json!({"FunctionName": "fn", "Qualifier": "live", "AuthType": "NONE"});
            aws.console("CreateFunctionUrlConfig", url);
        });

        w.apply("fn", standard(&w.aws, inline("one")));

        w.until("the function", |w| w.is_ready("fn")).await;
        assert!(
            [Drift::RepointedAlias, Drift::PublicUrl].iter().all(|it| it.is_repaired(&w.aws, "fn"))
        );
    });
}

#[test]
fn a_list_from_before_a_write_does_not_confirm_its_undoing() {
    simulate(11, async {
        let w = World::slow(settings(), 0);
        let with_batch = |size: u32| {
            let mut spec = standard(&w.aws, inline("one"));
            spec["aliases"][0]["eventSources"][0]["batchSize"] = json!(size);
            spec
        };
        for size in [5, 7, 5] {
            w.apply("fn", with_batch(size));
            w.until("the function", |w| w.is_ready("fn")).await;
            assert_eq!(w.aws.mappings("fn")[0]["BatchSize"], size);
            sleep(Duration::from_secs(2)).await;
        }
    });
}

#[test]
fn a_resync_finds_a_deleted_version_and_prunes_one_that_is_no_longer_used() {
    simulate(12, async {
        let w = World::slow(without_sweep(), 0);
        let spec = |text| with(inline(text), json!({"publish": true, "versionHistoryLimit": 1}));
        w.apply("fn", spec("one"));
        w.until("version 1", |w| w.is_ready("fn")).await;
        let alias = json!({"FunctionName": "fn", "Name": "old", "FunctionVersion": "1"});
        w.aws.console("CreateAlias", alias.clone());
        w.apply("fn", spec("two"));
        w.until("version 2", |w| w.is_ready("fn")).await;
        let resync = Duration::from_mins(11);

        w.aws.console("DeleteAlias", alias);
        assert!(w.until("the pruning", |w| w.aws.version_numbers("fn") == [2]).await < resync);

        sleep(resync).await;
        w.aws.console("DeleteFunction", json!({"FunctionName": "fn", "Qualifier": "2"}));
        assert!(w.until("version 3", |w| w.aws.version_numbers("fn") == [3]).await < resync);
    });
}

#[test]
fn a_list_from_before_an_object_was_deleted_says_nothing_of_its_successor() {
    simulate(13, async {
        let w = World::slow(settings(), 0);
        w.release(1, "one.zip").await;
        sleep(Duration::from_secs(1)).await;
        w.delete("fn-0");
        w.until("the deletion", |w| w.object("fn-0").is_none()).await;

        w.release(1, "one.zip").await;

        assert_eq!(w.aws.mappings("fn-0").len(), 1);
    });
}

#[test]
fn a_strangers_busy_mapping_is_not_waited_for() {
    simulate(14, async {
        let w = World::slow(without_sweep(), 0);
        w.release(1, "one.zip").await;
        w.aws.hold_part("fn-0", Slow::Mappings);
        let queue = w.aws.add_external(External::Queue, "other");
        let mapping = json!({"FunctionName": "fn-0:live", "EventSourceArn": queue});
        w.aws.console("CreateEventSourceMapping", mapping);
        w.aws.clear_calls();

        sleep(Duration::from_mins(15)).await;

        assert_eq!((w.aws.count("GetAlias"), w.is_ready("fn-0")), (1, true));
    });
}

#[test]
fn an_alias_that_is_made_again_during_a_rollout_gets_its_permissions_again() {
    simulate(15, async {
        let w = World::slow(without_sweep(), 0);
        let spec = |text: &str| {
            let mut spec = standard(&w.aws, inline(text));
            spec["aliases"][0]["rollout"] = json!({"steps": [{"percent": 10, "pause": "10s"}]});
            spec
        };
        w.start_canaries(&["fn".into()], spec).await;

        w.aws.console("DeleteAlias", json!({"FunctionName": "fn", "Name": "live"}));

        let took = w.until("the permissions", |w| w.aws.statements("fn:live").len() == 2).await;
        assert!(took < Duration::from_secs(20), "{took:?}");
    });
}

#[test]
fn nothing_is_written_out_of_order_after_an_update_that_is_refused() {
    simulate(16, async {
        let w = World::slow(without_sweep(), 0);
        let spec = |count: u32| {
            let alias = json!({"name": "live", "provisionedConcurrentExecutions": count});
            let more = json!({"aliases": [alias], "reservedConcurrentExecutions": count, "timeout": count});
            with(inline("one"), more)
        };
        w.apply("fn", spec(9));
        w.until("the function", |w| w.is_ready("fn")).await;
        w.aws.on("UpdateFunctionConfiguration").once().throttle();

        w.apply("fn", spec(4));

        w.until("the change", |w| w.is_ready("fn")).await;
        assert!(w.aws.calls_to("PutFunctionConcurrency").iter().all(|call| call.error.is_none()));
    });
}
