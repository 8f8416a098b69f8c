//! What triggers cost in calls.

use super::*;

fn wired(number: usize, code: &str) -> Value {
    let mut lists = triggers();
    lists["s3Notifications"][0]["prefix"] = json!(format!("{number}/"));
    lists["httpRoutes"][0]["routeKey"] = json!(format!("GET /{number}"));
    with(inline(code), in_alias(lists))
}

async fn release(w: &World, count: usize, spec: impl Fn(usize) -> Value) -> Duration {
    w.aws.clear_calls();
    (0..count).for_each(|n| w.apply(&format!("fn-{n}"), spec(n)));
    w.until("the release", |w| (0..count).all(|n| w.is_ready(&format!("fn-{n}")))).await
}

#[test]
fn new_code_touches_no_trigger_and_reads_none_that_was_just_seen() {
    story(async |w| {
        release(w, 1, |n| wired(n, "one")).await;
        release(w, 1, |n| wired(n, "two")).await;
        assert_eq!(format!("{:?}", w.trigger_calls()), "[]");

        // Each release would otherwise vouch for the next, and drift would never be seen.
        w.aws.console("DeleteSchedule", json!({"Name": w.aws.schedules()[0]["Name"]}));
        for number in 0..4 {
            sleep(Duration::from_secs(20)).await;
            release(w, 1, |n| wired(n, &number.to_string())).await;
        }
        assert_eq!(w.aws.schedules().len(), 1);

        sleep(Duration::from_mins(3)).await;
        w.aws.quirks(|quirks| quirks.settle_delay = Duration::from_secs(10));
        release(w, 1, |n| wired(n, "three")).await;
        let mut reads: Vec<_> = w.trigger_calls().iter().map(|it| it.operation).collect();
        reads.sort_unstable();
        assert!(
            w.trigger_writes().is_empty() && reads.windows(2).all(|it| it[0] != it[1]),
            "{reads:?}"
        );
    });
}

#[test]
fn a_resync_reads_what_is_shared_once_for_all() {
    story(async |w| {
        release(w, 20, |n| wired(n, "one")).await;
        w.two_resyncs().await;
        w.aws.clear_calls();
        sleep(Duration::from_mins(100)).await;
        let shared = [
            "GetBucketNotificationConfiguration",
            "ListSubscriptionsByTopic",
            "GetRoutes",
            "GetIntegrations",
        ];
        for operation in shared {
            let count = w.aws.count(operation);
            assert!((9..=13).contains(&count), "{count} calls of {operation} in ten intervals");
        }
    });
}

#[test]
fn three_hundred_routes_cost_two_writes_each() {
    story(async |w| {
        release(w, 100, |_| inline("one")).await;
        w.aws.on_any().delay(Duration::from_millis(50));
        let routes =
            |n| ["GET", "PUT", "POST"].map(|it| route(&it.to_lowercase(), &format!("{it} /{n}")));
        release(w, 100, |n| function(json!({"httpRoutes": routes(n)}))).await;

        let calls = w.trigger_calls();
        assert_eq!((w.aws.routes(&api_id(&w.aws)).len(), w.trigger_writes().len()), (300, 600));
        assert!(calls.len() < 640 && calls.iter().all(|it| it.error.is_none()), "{}", calls.len());
        assert_eq!(w.aws.overlapping_writes(), [""; 0]);
    });
}
