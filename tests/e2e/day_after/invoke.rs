//! `invoke`

use serde_json::json;
use testkit::*;

use super::{ask, failure, json_of, start, text};

async fn deployed() -> World {
    let w = World::start().await;
    let spec = json!({"functionName": "in-aws", "aliases": [{"name": "live"}]});
    w.deploy("fn", with(inline("one"), spec)).await;
    w
}

#[tokio::test]
async fn the_function_that_the_object_names_gets_the_event() {
    let w = deployed().await;
    w.aws.answer_invocations("in-aws:1", json!({"ok": true}));
    let file = tempfile::NamedTempFile::new().unwrap();
    let utf16: Vec<_> = "\u{feff}{\"é\": 2}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(&file, utf16).unwrap();

    let elsewhere = [("AWS_REGION", "us-east-1")];
    let piped = ["-n", &w.namespace, "invoke", "fn", "--alias", "live", "--data", "-", "--logs"];
    let answer = w.command_with(&elsewhere, &piped, r#"{"a": 1}"#).await;
    assert_eq!((answer.code, answer.stdout.as_str()), (0, r#"{"ok":true}"#));
    assert_mentions(&answer.stderr, &["START RequestId", "version 1 has answered"]);
    let reply = json_of(&w, &format!("invoke fn --version 1 -d @{}", file.path().display())).await;
    assert_eq!((&reply["executedVersion"], &reply["payload"]), (&json!("1"), &json!({"ok": true})));
    assert_mentions(&ask(&w, "invoke fn --async").await.stderr, &["has taken the event"]);

    let got: Vec<_> = w
        .aws
        .invocations("in-aws")
        .into_iter()
        .map(|it| json!([it.qualifier, it.payload]))
        .collect();
    assert_eq!(json!(got), json!([["live", {"a": 1}], ["1", {"é": 2}], [null, {}]]));
}

#[tokio::test]
async fn the_exit_status_tells_a_failed_function_from_a_failed_call() {
    let w = deployed().await;
    w.aws.fail_invocations("in-aws:1", "boom");
    let answer = ask(&w, "invoke fn -a live").await;
    assert_eq!(answer.code, 1);
    assert_mentions(&answer.stdout, &["boom"]);

    assert_mentions(&failure(&w, "invoke fn -a absent", 2).await, &["check --alias"]);
    assert_mentions(&failure(&w, "invoke fn -d event.json", 2).await, &["not JSON", "@event.json"]);
    w.aws.clear_calls();
    w.aws.on("Invoke").drop_reply();
    assert_mentions(&failure(&w, "invoke fn", 2).await, &["it may have run"]);
    assert_eq!(w.aws.count("Invoke"), 1);

    w.apply("waits", with(inline("one"), json!({"env": [secret_var("KEY", "absent", "a")]}))).await;
    w.reconciling("waits", "DependencyMissing").await;
    assert_mentions(
        &failure(&w, "invoke waits", 2).await,
        &["no function in AWS yet", "Secret absent"],
    );
}

#[tokio::test]
async fn a_pipe_gets_the_whole_reply_and_a_terminal_gets_text() {
    let w = deployed().await;
    let large = json!("x".repeat(6_000_000));
    w.aws.answer_invocations("in-aws:1", large.clone());
    assert_eq!(text(&w, "invoke fn -a live").await.len(), large.to_string().len());

    w.aws.on("Invoke").reply(200, "one\n\u{1b}]0;title\u{7}\u{9b}2J");
    assert_eq!(text(&w, "invoke fn").await, "one\n\u{1b}]0;title\u{7}\u{9b}2J");
    let (_, shown) = start(&w, "invoke fn", Screen::Terminal, &[]).end().await;
    assert!(shown.ends_with("one\r\n\\u{1b}]0;title\\u{7}\\u{9b}2J\r\n"), "{shown:?}");
}
