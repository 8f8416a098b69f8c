//! A canary that is judged by Lambda's metrics, which come by the minute and late.

use std::time::Duration;

use serde_json::{Value, json};
use testkit::{assert_mentions, with};
use tokio::time::{Instant, sleep};

use super::canary::{invoke, rolling, routing};
use super::simulate;
use super::world::World;

fn minutes(count: u64) -> Duration {
    Duration::from_mins(count)
}

fn analysed(analysis: Value) -> Value {
    json!({"steps": [{"percent": 10, "pause": "5m"}], "analysis": analysis})
}

/// The invocations of a version in 10 s, how many of them fail, and their milliseconds.
type Load = (u32, u32, u64);

const SOUND: Load = (100, 0, 50);

/// Sends traffic until the canary has no share, or for at most `limit`. Returns how long that was.
async fn serve(w: &World, canary: Load, stable: Load, limit: Duration) -> Duration {
    let began = Instant::now();
    while let (main, Some((weighted, _))) = routing(&w.aws, "fn")
        && began.elapsed() < limit
    {
        invoke(&w.aws, &weighted, canary.0, canary.1, canary.2);
        invoke(&w.aws, &main, stable.0, stable.1, stable.2);
        sleep(Duration::from_secs(10)).await;
    }
    sleep(Duration::from_secs(5)).await;
    began.elapsed()
}

#[test]
fn a_sound_canary_passes_once_the_metrics_of_its_whole_pause_have_come() {
    for (delay, expected) in [(1, 8..11), (3, 8..11), (10, 14..17)] {
        simulate(delay, async {
            let w = World::with_canary(&analysed(json!({"maxP99Duration": "800ms"}))).await;
            w.aws.quirks(|quirks| {
                (quirks.metrics_delay, quirks.page_size) = (minutes(delay), Some(2));
            });

            let took = serve(&w, (100, 5, 700), (900, 45, 50), minutes(60)).await;

            assert!(w.is_ready("fn") && expected.contains(&(took.as_secs() / 60)), "{took:?}");
            w.finish();
        });
    }
}

#[test]
fn errors_or_slowness_roll_a_canary_back_before_its_pause_ends() {
    for (analysis, canary, stable, words) in [
        (json!({}), (10, 1, 50), SOUND, "10.0% against the stable version's 0.0%"),
        (json!({"maxErrorPercent": 2.5}), (100, 8, 50), (100, 5, 50), "maxErrorPercent is 2.5"),
        (json!({"maxP99Duration": "1s"}), (10, 0, 1200), SOUND, "p99 duration is 1200 ms"),
    ] {
        simulate(1, async {
            let w = World::with_canary(&analysed(analysis)).await;

            assert!(serve(&w, canary, stable, minutes(60)).await < minutes(4));

            assert_eq!(w.reason("fn").unwrap(), "RolledBack");
            assert_mentions(&w.message("fn"), &[words]);
            assert_eq!(w.metric(r#"rollbacks_total{cause="analysis"}"#), "1");
        });
    }
}

#[test]
fn a_time_out_at_the_end_of_the_pause_is_waited_for() {
    simulate(2, async {
        let w = World::new();
        let spec = |text: &str| with(rolling(text, &analysed(json!({}))), json!({"timeout": 900}));
        w.start_canaries(&["fn".into()], spec).await;
        serve(&w, (1, 0, 50), SOUND, Duration::from_secs(290)).await;
        invoke(&w.aws, "2", 5, 5, 900_000);

        serve(&w, (1, 0, 50), SOUND, minutes(60)).await;

        assert_eq!(w.reason("fn").unwrap(), "RolledBack");
    });
}

#[test]
fn no_data_holds_the_step_at_no_cost_until_there_is_some_or_it_is_promoted() {
    for is_promoted in [false, true] {
        simulate(3, async {
            let w = World::with_canary(&analysed(json!({}))).await;
            serve(&w, (0, 0, 0), SOUND, minutes(15)).await;
            assert_eq!(w.reason("fn").unwrap(), "InsufficientData");
            assert_eq!(w.metric(r#"canaries{state="insufficient_data"}"#), "1");
            w.aws.clear_calls();
            sleep(minutes(60)).await;
            assert_eq!(w.events("InsufficientData").len(), 1);
            assert_eq!(w.aws.count("GetMetricData"), 60);
            assert!(w.aws.count("GetAlias") <= 8 && w.has_share("fn"));

            if is_promoted {
                w.request("fn", "promote");
            } else {
                invoke(&w.aws, "2", 10, 0, 50);
            }
            assert!(w.until_reason("Synced").await < minutes(6));
        });
    }
}

#[test]
fn each_step_needs_data_of_its_own() {
    simulate(4, async {
        let steps = json!([{"percent": 10, "pause": "1m"}, {"percent": 50, "pause": "1m"}]);
        let w = World::with_canary(&json!({"steps": steps, "analysis": {}})).await;
        serve(&w, SOUND, SOUND, minutes(2)).await;
        serve(&w, (0, 0, 0), SOUND, minutes(20)).await;

        assert_eq!(w.reason("fn").unwrap(), "InsufficientData");
        assert_eq!(w.status("fn")["rollout"], "live: 50% (2/2)");
    });
}

#[test]
fn metrics_that_cannot_be_read_hold_the_start_and_then_the_step() {
    simulate(5, async {
        let w = World::new();
        w.aws.on("GetMetricData").deny();
        for (text, reason) in [("one", "Synced"), ("two", "AccessDenied")] {
            w.apply("fn", rolling(text, &analysed(json!({}))));
            w.until_reason(reason).await;
        }
        assert!(!w.has_share("fn"));

        w.aws.clear_faults();
        w.until("the first step", |w| w.has_share("fn")).await;
        w.aws.on("GetMetricData").reply_empty();
        serve(&w, SOUND, SOUND, minutes(30)).await;
        assert_mentions(&w.message("fn"), &["is held", "metrics"]);

        w.aws.clear_faults();
        assert!(serve(&w, SOUND, SOUND, minutes(30)).await > minutes(7));
        assert!(w.is_ready("fn"));
    });
}

#[test]
fn a_retry_is_not_rejected_for_the_errors_of_the_rollout_before() {
    simulate(6, async {
        let w = World::with_canary(&analysed(json!({}))).await;
        serve(&w, (100, 100, 50), SOUND, minutes(60)).await;
        invoke(&w.aws, "2", 100, 100, 50);
        w.request("fn", "retry");
        w.until("the first step", |w| w.has_share("fn")).await;

        serve(&w, SOUND, SOUND, minutes(60)).await;

        assert!(w.is_ready("fn"));
    });
}

#[test]
fn the_progress_deadline_spares_a_pause_and_its_metrics_and_not_a_lack_of_data() {
    simulate(7, async {
        let w = World::new();
        let deadline = json!({"progressDeadline": "2m"});
        let spec = |text: &str| with(rolling(text, &analysed(json!({}))), deadline.clone());
        w.start_canaries(&["fn".into()], spec).await;

        assert!(w.until_reason("InsufficientData").await > minutes(8));
        let took = w.until_reason("ProgressDeadlineExceeded").await;
        assert!((90..130).contains(&took.as_secs()), "{took:?}");
        assert_mentions(&w.message("fn"), &["2m", "InsufficientData", "send traffic"]);

        serve(&w, SOUND, SOUND, minutes(60)).await;
        assert!(w.is_ready("fn"));
    });
}
