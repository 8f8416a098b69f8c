//! Drift that the sweep finds with its cheap probes, and what that costs.

use std::time::Duration;

use lambda_operator::embedded::Settings;
use serde_json::json;
use testkit::{BUCKET, Drift, from_image, from_s3, running_file, standard, with};
use tokio::time::sleep;

use super::api_server::{FUNCTIONS, Id, LAYERS};
use super::operator::settings;
use super::simulate;
use super::world::World;

const ONE_SWEEP: Duration = Duration::from_secs(70);

/// So that whatever is found was found by the sweep.
fn without_resync() -> Settings {
    Settings { resync_interval: Duration::from_hours(24), ..settings() }
}

#[test]
fn a_disabled_mapping_and_a_repointed_alias_are_repaired_each_time() {
    simulate(1, async {
        let w = World::slow(without_resync(), 1);
        w.release(3, "one.zip").await;
        for drift in [Drift::DisabledMapping, Drift::RepointedAlias].repeat(2) {
            drift.cause(&w.aws, "fn-1");
            let took = w.until("the repair", |w| drift.is_repaired(&w.aws, "fn-1")).await;
            assert!(took < ONE_SWEEP, "{drift:?} {took:?}");
            sleep(Duration::from_secs(5)).await;
        }
        assert_eq!(w.events("DriftDetected").len(), 4);
        w.finish();
    });
}

#[test]
fn a_deleted_mapping_or_alias_comes_back_when_no_list_is_allowed_too() {
    for may_list in [true, false] {
        simulate(2, async {
            let w = World::slow(without_resync(), 1);
            if !may_list {
                w.aws.on("ListEventSourceMappings").resource("").deny();
            }
            w.release(1, "one.zip").await;

            w.aws.console(
                "DeleteEventSourceMapping",
                json!({"UUID": w.aws.mappings("fn-0")[0]["UUID"]}),
            );
            assert!(
                w.until("the mapping", |w| w.aws.mappings("fn-0").len() == 1).await < ONE_SWEEP
            );
            sleep(Duration::from_secs(5)).await;
            w.aws.console("DeleteAlias", json!({"FunctionName": "fn-0", "Name": "live"}));
            assert!(
                w.until("the alias", |w| w.aws.alias("fn-0", "live").is_some()).await < ONE_SWEEP
            );

            assert_eq!(w.log().contains("reads mappings one by one"), !may_list);
        });
    }
}

#[test]
fn an_overwritten_object_and_a_moved_tag_are_deployed() {
    simulate(3, async {
        let w = World::slow(without_resync(), 1);
        let layer = Id::new(LAYERS, "other", "shared");
        w.apply(layer.clone(), json!({"code": {"s3": {"bucket": BUCKET, "key": "one.zip"}}}));
        let function = Id::new(FUNCTIONS, "other", "image");
        w.apply(function.clone(), from_image(&w.aws.push_image("app", "v1").uri));
        w.release(2, "one.zip").await;
        w.until("the others", |w| w.is_ready(layer.clone()) && w.is_ready(function.clone())).await;

        w.upload("one.zip", "again");
        let image = w.aws.push_image("app", "v1");
        sleep(ONE_SWEEP).await;

        assert!(["fn-0", "fn-1"].iter().all(|it| running_file(&w.aws, it, "app.py") == "again"));
        assert_eq!(w.aws.layer_versions("shared").len(), 2);
        assert!(image.digest.ends_with(w.status(function)["codeSha256"].as_str().unwrap()));
    });
}

#[test]
fn at_rest_it_wakes_nothing_and_looks_at_a_shared_object_once() {
    simulate(4, async {
        let w = World::slow(without_resync(), 1);
        let mut encrypted = standard(&w.aws, from_s3("one.zip"));
        let mapping = &mut encrypted["aliases"][0]["eventSources"][0];
        mapping["kmsKeyArn"] = json!(testkit::kms_key(1));
        mapping["filterCriteria"] = json!({"filters": [{"pattern": "{\"a\": [1]}"}]});
        w.apply("encrypted", encrypted);
        w.release(20, "one.zip").await;
        sleep(Duration::from_secs(90)).await;
        assert!(w.is_ready("encrypted"));
        w.aws.clear_calls();

        sleep(Duration::from_mins(5)).await;

        let operations = ["ListFunctions", "ListEventSourceMappings", "HeadObject", "GetAlias"];
        assert_eq!(operations.map(|it| w.aws.count(it)), [5, 5, 5, 0]);
        assert_eq!(w.aws.count("GetFunction"), 5 * 21);
    });
}

#[test]
fn it_takes_a_fifth_of_the_share_and_says_how_far_behind_the_checks_are() {
    simulate(5, async {
        let mut flags = Settings { resync_interval: Duration::from_mins(1), ..settings() };
        flags.aws.quota_percent = 10;
        let w = World::slow(flags, 0);
        w.release(10, "one.zip").await;
        sleep(Duration::from_mins(3)).await;
        assert_eq!(["resync", "alias"].map(|it| lag(&w, it)), [0, 0]);
        assert!(!w.log().contains("drift is found late"));

        w.aws.quirks(|quirks| quirks.page_size = Some(5));
        w.release(200, "one.zip").await;
        sleep(Duration::from_mins(5)).await;
        w.aws.clear_calls();
        sleep(Duration::from_mins(5)).await;

        let calls = w.aws.calls();
        let lists =
            calls.iter().filter(|it| it.operation.starts_with("List") && it.resource.is_empty());
        let of_aliases = calls
            .iter()
            .filter(|it| it.operation == "GetFunction" && it.qualifier() == Some("live"));
        assert!((80..=92).contains(&lists.count()));
        assert!((250..=602).contains(&of_aliases.count()));
        assert!(lag(&w, "resync") > 120 && lag(&w, "alias") >= 39, "{}", w.metrics());
        assert!(
            w.log().contains("resyncs are overdue") && w.log().contains("overruns its interval")
        );
    });
}

fn lag(w: &World, check: &str) -> u64 {
    w.metric(&format!("check_lag_seconds{{check=\"{check}\"}}")).parse().unwrap()
}

#[test]
fn when_resyncs_are_behind_those_with_a_url_go_first() {
    simulate(6, async {
        let mut flags = Settings {
            drift_interval: None,
            resync_interval: Duration::from_mins(2),
            ..settings()
        };
        flags.aws.quota_percent = 10;
        let w = World::slow(flags, 0);
        for name in super::fleet::names(150) {
            let mut spec = from_s3("one.zip");
            spec["aliases"] = json!([{"name": "a"}, {"name": "b"}]);
            w.apply(&*name, spec);
        }
        w.apply("url", standard(&w.aws, from_s3("one.zip")));
        sleep(Duration::from_mins(20)).await;
        w.aws.clear_calls();

        sleep(Duration::from_mins(30)).await;

        let checks = |name: &str| {
            let reads = w.aws.calls_to("GetFunction");
            reads.iter().filter(|it| it.resource == name && it.qualifier().is_none()).count()
        };
        assert!(checks("url") >= checks("fn-7") + 2, "{} {}", checks("url"), checks("fn-7"));
    });
}

#[test]
fn a_namespace_with_many_aliases_or_a_failing_one_delays_no_others_sweep() {
    simulate(7, async {
        let mut flags = without_resync();
        flags.aws.quota_percent = 10;
        let w = World::slow(flags, 0);
        let aliases: Vec<_> = (0..20).map(|number| json!({"name": format!("a{number}")})).collect();
        for number in 0..20 {
            let id = Id::new(FUNCTIONS, "large", &format!("a-{number}"));
            w.apply(id, with(from_s3("one.zip"), json!({"aliases": aliases})));
        }
        w.release(12, "one.zip").await;
        sleep(Duration::from_mins(10)).await;
        for name in super::fleet::names(12).filter(|name| name != "fn-9") {
            w.aws.on("GetFunction").resource(&name).server_error();
        }

        for _ in 0..3 {
            Drift::RepointedAlias.cause(&w.aws, "fn-9");
            let took =
                w.until("the repair", |w| Drift::RepointedAlias.is_repaired(&w.aws, "fn-9")).await;
            assert!(took < ONE_SWEEP + Duration::from_secs(10), "{took:?}");
        }
        assert_eq!(w.log().matches("leaves out some aliases").count(), 1);
    });
}

#[test]
fn a_few_resyncs_that_wait_for_the_quota_count_as_behind() {
    simulate(8, async {
        let resync_interval = Duration::from_secs(10);
        let mut flags = Settings { drift_interval: None, resync_interval, ..settings() };
        flags.aws.quota_percent = 4;
        let w = World::slow(flags, 0);
        w.release(10, "one.zip").await;

        let took = w.until("the warning", |w| w.log().contains("resyncs are overdue")).await;

        assert!(took < Duration::from_mins(2), "{took:?}");
    });
}
