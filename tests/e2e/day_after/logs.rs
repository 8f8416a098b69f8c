//! `logs`

use k8s_openapi::jiff::Timestamp;
use serde_json::{Value, json};
use testkit::*;

use super::{ask, failure, start, text};
use crate::rollouts::canary;

const GROUP: &str = "/aws/lambda/fn";

fn log(w: &World, (group, stream): (&str, &str), seconds_ago: i64, message: &str) {
    let at = Timestamp::now().as_millisecond() - 1000 * seconds_ago;
    w.aws.add_log_event(group, &format!("2026/03/02/{stream}"), at, message);
}

/// Each line without its time.
async fn lines(w: &World, line: &str) -> Vec<String> {
    text(w, line).await.lines().map(|line| line.split_once(' ').unwrap().1.into()).collect()
}

#[tokio::test]
async fn events_are_chosen_by_time_version_and_pattern() {
    let w = canary().await;
    w.aws.quirks(|quirks| quirks.page_size = Some(2));
    for (stream, ago, message) in [
        ("[1]a", 7200, "old"),
        ("[2]b", 30, "ERROR two"),
        ("[1]a", 40, "one"),
        ("[$LATEST]c", 20, "latest"),
    ] {
        log(&w, (GROUP, stream), ago, message);
    }
    assert_eq!(lines(&w, "logs fn").await, ["[1] one", "[2] ERROR two", "[$LATEST] latest"]);
    assert_eq!(
        lines(&w, "logs fn --alias live --since 3h").await,
        ["[1] old", "[1] one", "[2] ERROR two"]
    );
    assert_eq!(
        lines(&w, "logs fn --version 1 --since-time 2020-01-01T00:00:00Z --tail 1").await,
        ["[1] one"]
    );
    let event: Value =
        serde_json::from_str(&text(&w, "logs fn --filter ERROR -o json").await).unwrap();
    assert_eq!((&event["version"], &event["message"]), (&json!("2"), &json!("ERROR two")));
    assert_mentions(&failure(&w, "logs fn --alias lvie", 2).await, &["no alias lvie: it has live"]);
}

#[tokio::test]
async fn a_message_stays_text_and_cannot_pass_for_another_event() {
    let w = canary().await;
    log(&w, (GROUP, "[1]a"), 1, "a\tb\u{1b}[2J\r2026-03-02T09:00:00.000Z [1] forged\u{202e}\n");
    let shown = text(&w, "logs fn").await;
    assert!(
        shown.ends_with(" [1] a\tb\\u{1b}[2J\n    2026-03-02T09:00:00.000Z [1] forged\\u{202e}\n"),
        "{shown:?}"
    );
    crate::input::assert_is_text(&text(&w, "logs fn -o json").await);
}

#[tokio::test]
async fn in_a_shared_group_only_the_functions_own_events_are_shown() {
    let w = World::start().await;
    w.deploy(
        "fn",
        with(inline("one"), json!({"loggingConfig": {"logGroup": "/shop/$(aws.region)"}})),
    )
    .await;
    assert_mentions(&ask(&w, "logs fn").await.stderr, &["/shop/eu-west-1 has no such events"]);

    w.aws.add_log_group("/shop/eu-west-1");
    for function in ["fn", "other-fn", "fn2"] {
        log(&w, ("/shop/eu-west-1", &format!("{function}[3][abc]")), 1, function);
    }
    assert_eq!(lines(&w, "logs fn").await, ["[3] fn"]);
}

#[tokio::test]
async fn following_shows_each_event_once_even_a_late_one_and_ends_with_its_reader() {
    let w = canary().await;
    log(&w, (GROUP, "[1]a"), 1, "first");
    let mut follow = start(&w, "logs fn -f", Screen::Pipe, &[]);
    follow.wait_for("first").await;
    w.aws.on("FilterLogEvents").once().throttle();
    log(&w, (GROUP, "[2]b"), 10, "late");
    follow.wait_for("late").await;
    log(&w, (GROUP, "[1]a"), 0, "last");
    assert_eq!(follow.wait_for("last\n").await.lines().count(), 3);

    follow.stop_reading();
    assert_eq!(follow.end_quietly().await, 0);
}

#[tokio::test]
async fn credentials_that_cannot_serve_are_refused_with_the_cure() {
    let w = canary().await;
    w.aws.on("FilterLogEvents").deny();
    assert_mentions(
        &failure(&w, "logs fn", 2).await,
        &["your own credentials logs:FilterLogEvents"],
    );

    let mut w = w;
    w.operator.kill();
    w.set_status("fn", json!({"functionArn": "arn:aws:lambda:eu-west-1:444455556666:function:fn"}))
        .await;
    assert_mentions(
        &failure(&w, "logs fn", 2).await,
        &["for account 111122223333", "444455556666", "AWS_PROFILE"],
    );
}
