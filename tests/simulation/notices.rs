//! Notices from a queue: how soon they are acted on, and what bad ones can cost.

use std::time::Duration;

use fake_aws::{ACCOUNT, AlarmState, REGION};
use lambda_operator::embedded::Settings;
use serde_json::json;
use testkit::{Drift, condition, from_image, inline, with};
use tokio::time::sleep;

use super::api_server::{ACCOUNTS, FUNCTIONS, Id};
use super::canary::{alarmed, rolling};
use super::fleet::names;
use super::operator::settings;
use super::world::World;
use super::{simulate, tenant};

pub const QUEUE: &str = "arn:aws:sqs:eu-west-1:111122223333:lambda-operator-events";
const PROMPTLY: Duration = Duration::from_secs(2);

/// Nothing but a notice shows a change here.
fn only_notices(queue: Option<&str>) -> World {
    let flags = Settings {
        resync_interval: Duration::from_hours(24),
        drift_interval: None,
        events_queue: queue.map(|arn| arn.parse().unwrap()),
        ..settings()
    };
    let w = World::slow(flags, 1);
    w.aws.send_events_to(&w.aws.add_queue("lambda-operator-events"));
    w
}

fn forged(function: &str) -> String {
    let detail = json!({"requestParameters": {"functionName": function}});
    json!({"source": "aws.lambda", "account": ACCOUNT, "region": REGION, "detail": detail})
        .to_string()
}

fn notices(w: &World, result: &str) -> usize {
    w.metric(&format!("notices_total{{result=\"{result}\"}}")).parse().unwrap_or(0)
}

#[test]
fn each_kind_of_change_is_acted_on_within_two_seconds() {
    simulate(1, async {
        let w = only_notices(Some(QUEUE));
        w.apply(
            Id::new(FUNCTIONS, "other", "image"),
            from_image(&w.aws.push_image("app", "v1").uri),
        );
        w.release(2, "one.zip").await;

        for drift in [Drift::DisabledMapping, Drift::RepointedAlias, Drift::PublicUrl] {
            sleep(Duration::from_secs(5)).await;
            drift.cause(&w.aws, "fn-1");
            let took = w.until("the repair", |w| drift.is_repaired(&w.aws, "fn-1")).await;
            assert!(took < PROMPTLY, "{drift:?} {took:?}");
        }
        w.aws.clear_calls();
        w.upload("one.zip", "again");
        w.aws.push_image("app", "v1");

        assert!(w.until("the code", |w| w.aws.count("UpdateFunctionCode") == 3).await < PROMPTLY);
        w.finish();
    });
}

#[test]
fn a_ringing_alarm_wakes_its_canary() {
    simulate(2, async {
        let w = only_notices(Some(QUEUE));
        w.start_canaries(&["fn".into()], |text| rolling(text, &alarmed("1h"))).await;
        let reads = w.aws.count("DescribeAlarms");
        w.until("the guard's read", |w| w.aws.count("DescribeAlarms") > reads).await;

        w.aws.set_alarm("errors", AlarmState::Alarm);

        assert!(w.until("the rollback", |w| !w.has_share("fn")).await < PROMPTLY);
    });
}

#[test]
fn the_operators_own_calls_wake_nothing() {
    simulate(3, async {
        let w = only_notices(Some(QUEUE));
        tenant::admit(&w, "shop");
        let id = Id::new(FUNCTIONS, "shop", "shop-a");
        let more = json!({"accountRef": {"name": "shop"}, "role": w.aws.role_arn("shop-app")});
        w.apply(id.clone(), with(inline("one"), more));
        w.release(1, "one.zip").await;
        sleep(Duration::from_mins(1)).await;

        assert!(w.is_ready(id));
        assert_eq!((notices(&w, "own"), notices(&w, "relevant")), (8, 0));
        assert_eq!(w.aws.messages_in(QUEUE), 0);
    });
}

#[test]
fn bad_messages_are_deleted_and_delay_no_good_one() {
    simulate(4, async {
        let w = only_notices(Some(QUEUE));
        w.release(1, "one.zip").await;
        w.aws.clear_calls();
        let huge = "\u{7f}\"".repeat(1 << 19);
        let elsewhere = forged("fn-0").replace(REGION, "us-east-1");

        for message in [&huge, "", "{", "[]", &"[".repeat(100_000), &forged("\0"), &elsewhere] {
            (0..10).for_each(|_| w.aws.send_message(QUEUE, message));
        }
        Drift::PublicUrl.cause(&w.aws, "fn-0");

        let took = w.until("the repair", |w| Drift::PublicUrl.is_repaired(&w.aws, "fn-0")).await;
        assert!(took < PROMPTLY, "{took:?}");
        w.until("an empty queue", |w| w.aws.messages_in(QUEUE) == 0).await;
        assert_eq!((notices(&w, "malformed"), notices(&w, "unrelated")), (50, 20));
        assert_eq!(w.aws.writes().len(), 1);
        w.finish();
    });
}

#[test]
fn a_flood_of_forgeries_costs_a_bounded_amount_and_loses_no_change() {
    for (count, most_checks) in [(1, 6 + 6), (50, 200 + 120)] {
        simulate(5, async {
            let w = only_notices(Some(QUEUE));
            w.release(count, "one.zip").await;
            w.aws.clear_calls();
            let writes = w.state().writes;

            for name in names(count).cycle().take(3000) {
                w.aws.send_message(QUEUE, &forged(&name));
                sleep(Duration::from_millis(40)).await;
            }

            assert!(w.aws.count("GetAlias") <= most_checks + 1, "{}", w.aws.count("GetAlias"));
            assert!(w.aws.messages_in(QUEUE) < 50 && w.state().writes == writes);
            Drift::PublicUrl.cause(&w.aws, "fn-0");
            let took =
                w.until("the repair", |w| Drift::PublicUrl.is_repaired(&w.aws, "fn-0")).await;
            assert!(took.as_secs() <= 22 + count as u64, "{took:?}");
        });
    }
}

#[test]
fn a_notice_reaches_an_object_that_has_had_no_check_since_a_restart() {
    simulate(6, async {
        let w = only_notices(Some(QUEUE));
        w.release(100, "one.zip").await;
        w.kill();
        sleep(Duration::from_secs(3)).await;

        Drift::PublicUrl.cause(&w.aws, "fn-99");

        let took = w.until("the repair", |w| Drift::PublicUrl.is_repaired(&w.aws, "fn-99")).await;
        assert!(took < PROMPTLY, "{took:?}");
    });
}

#[test]
fn a_notice_from_before_a_start_waits_until_it_is_known_what_it_concerns() {
    simulate(6, async {
        let w = only_notices(Some(QUEUE));
        w.release(100, "one.zip").await;
        w.state().list_delay = Duration::from_secs(2);
        w.kill();
        sleep(Duration::from_secs(1)).await;

        Drift::PublicUrl.cause(&w.aws, "fn-99");

        let took = w.until("the repair", |w| Drift::PublicUrl.is_repaired(&w.aws, "fn-99")).await;
        // Its first check is the last of a hundred, and would come after twenty seconds.
        assert!(took < Duration::from_secs(10), "{took:?}");
        assert_eq!(notices(&w, "relevant"), 1);
    });
}

#[test]
fn an_accounts_queue_is_read_with_its_role_for_as_long_as_it_is_named() {
    simulate(7, async {
        let w = only_notices(None);
        let account = Id::new(ACCOUNTS, "", "shop");
        tenant::admit(&w, "shop");
        w.aws.on("ReceiveMessage").times(3).deny();
        w.change(account.clone(), |it| {
            it["spec"]["eventsQueueArn"] = json!(QUEUE);
            it["metadata"]["generation"] = json!(2);
        });

        w.until("the warning", |w| w.events("NoticesUnread").len() == 1).await;
        assert_eq!(w.metric("notice_queues{state=\"failing\"}"), "1");
        assert_eq!(condition(&w.status(account), "Ready")["status"], "True");
        w.until("an empty queue", |w| w.metric("notice_queues{state=\"read\"}") == "1").await;
        assert_eq!(w.metric("notice_queues{state=\"failing\"}"), "0");
        let last = w.aws.calls_to("ReceiveMessage").pop().unwrap();
        assert_eq!(tenant::tenant_of(&w.aws, &last), Some("shop"));

        tenant::admit(&w, "shop");
        sleep(Duration::from_secs(1)).await;
        w.aws.clear_calls();
        sleep(Duration::from_mins(1)).await;
        assert_eq!(w.aws.count("ReceiveMessage"), 0);
    });
}

#[test]
fn a_failed_read_does_not_lose_a_notice() {
    simulate(8, async {
        let w = only_notices(Some(QUEUE));
        w.apply("fn", inline("one"));
        w.until("the function", |w| w.is_ready("fn")).await;
        w.aws.on("GetFunction").once().server_error();

        let anyone = json!({
            "FunctionName": "fn", "StatementId": "a", "Action": "lambda:InvokeFunction", "Principal": "*",
        });
        w.aws.console("AddPermission", anyone);

        assert!(
            w.until("the warning", |w| w.events("PublicAccess").len() == 1).await < 2 * PROMPTLY
        );
    });
}

#[test]
fn a_tenants_queue_wakes_no_others_objects() {
    simulate(9, async {
        let w = only_notices(None);
        tenant::admit(&w, "shop");
        w.change(Id::new(ACCOUNTS, "", "shop"), |it| it["spec"]["eventsQueueArn"] = json!(QUEUE));
        let id = Id::new(FUNCTIONS, "shop", "shop-a");
        let more = json!({"accountRef": {"name": "shop"}, "role": w.aws.role_arn("shop-app")});
        w.apply(id, with(inline("one"), more));
        w.release(1, "one.zip").await;
        sleep(Duration::from_mins(1)).await;
        w.aws.clear_calls();

        ["fn-0", "shop-a"].map(forged).iter().for_each(|it| w.aws.send_message(QUEUE, it));
        sleep(PROMPTLY).await;

        let read: Vec<_> =
            w.aws.calls_to("GetFunction").into_iter().map(|it| it.resource).collect();
        assert_eq!(read, ["shop-a"]);
    });
}
