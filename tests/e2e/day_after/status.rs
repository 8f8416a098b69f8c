//! `status` and `history`

use serde_json::{Value, json};
use testkit::*;

use super::{ask, failure, json_of, start, text};
use crate::rollouts::{ABORT, at, canary, manual, rolling, stable};

#[tokio::test]
async fn a_canary_is_shown_with_its_shares_and_its_steps() {
    let w = canary().await;
    let status = w.status("fn").await;
    let [old, new] = [&status["aliases"][0], &status].map(|it| it["shortDigest"].as_str().unwrap());
    w.aws.clear_calls();

    let expected = format!(
        "Status:    Progressing (AwaitingPromotion)
Message:   aliases[live] is at step 1 of 2, 10% to version 2: run `promote` to go on

{:<35}   arn:aws:lambda:eu-west-1:111122223333:function:fn
├─ alias live
│  ├─ version 1                       90%   {old}  stable
│  ├─ version 2                       10%   {new}  canary
│  └─ rollout of version 2
│     ├─ ✓ smoke test
│     ├─ ▸ 10% until it is promoted
│     ├─ · 50% until it is promoted
│     └─ · 100%
├─ $LATEST                            {new} from inline
└─ role                               {ROLE}
",
        format!("{}/fn", w.namespace)
    );
    assert_eq!(text(&w, "status lfn/fn").await, expected);

    let view = json_of(&w, "status lambdafunction.lambda-operator.dev/fn").await;
    assert_eq!(view["phase"], "Progressing");
    assert_eq!(
        view["aliases"][0]["versions"][1],
        json!({"version": "2", "percent": 10.0, "code": new})
    );
    assert_eq!(view["aliases"][0]["rollout"]["stages"][1]["state"], "Present");
    assert!(w.aws.calls().iter().all(|call| call.access_key != USER));
}

#[tokio::test]
async fn each_trigger_is_shown_and_is_synced_only_once_aws_has_it() {
    let w = World::with_triggers().await;
    w.of(API).apply("shop", json!({})).await;
    let url = w.of(API).ready("shop").await["url"].take();
    let role = json!({"role": null, "managedRole": {}, "url": {"authType": "NONE"}, "env": [{"name": "KEY", "value": SECRET}]});
    let spec = with(with(inline("one"), role), in_alias(triggers()));
    let status = w.deploy("fn", spec).await;

    let shown = text(&w, "status fn").await;
    let route = format!("GET {}/orders/{{id}}", url.as_str().unwrap());
    let own = format!("{} (public)", status["url"].as_str().unwrap());
    let role = status["roleArn"].as_str().unwrap();
    assert_mentions(
        &shown,
        &[&route, &own, role, "schedule nightly", "bus shop", TOPIC, "s3://uploads/incoming/*"],
    );
    let synced = |view: Value| -> Vec<_> {
        view["aliases"][0]["triggers"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["synced"].clone())
            .collect()
    };
    assert_eq!(synced(json_of(&w, "status fn").await), [true; 5]);
    assert_mentions(&text(&w, "status httpapi/shop").await, &["Ready", url.as_str().unwrap()]);

    let queue =
        json!([{"name": "jobs", "eventSourceArn": "arn:aws:sqs:eu-west-1:111122223333:absent"}]);
    w.edit("fn", in_alias(json!({"eventSources": queue}))).await;
    w.reconciling("fn", "DependencyMissing").await;
    assert_mentions(
        &text(&w, "status fn").await,
        &["(DependencyMissing)", "111122223333:absent  pending"],
    );
}

#[tokio::test]
async fn a_watch_never_ends_on_the_verdict_of_an_earlier_spec() {
    let mut w = World::start().await;
    w.deploy("fn", inline("one")).await;
    w.operator.kill();
    w.apply("fn", inline("two")).await;
    assert_mentions(&failure(&w, "status fn --watch --timeout 1s", 3).await, &["not ready"]);

    let mut watch = start(&w, "status fn --watch -o json", Screen::Pipe, &[]);
    watch.wait_for("has not looked at this spec").await;
    w.operator.start().await;

    let (status, printed) = watch.end().await;
    let last: Value = serde_json::from_str(printed.lines().last().unwrap()).unwrap();
    assert_eq!((status, &last["phase"]), (0, &json!("Ready")));
    assert_eq!(running_file(&w.aws, "fn", "app.py"), "two");
}

#[tokio::test]
async fn a_watch_fails_on_a_rejection_and_on_a_deletion() {
    let w = canary().await;
    let mut watch = start(&w, "status fn -w", Screen::Pipe, &[]);
    watch.wait_for("10% to version 2").await;
    w.annotate("fn", ABORT).await;
    let (status, printed) = watch.end().await;
    assert_eq!(status, 1);
    assert!(printed.lines().last().unwrap().starts_with("Stalled (RolledBack): version 2 gets no"));
    assert!(!printed.contains('\u{1b}'));

    w.apply("waits", with(inline("one"), json!({"env": [secret_var("KEY", "absent", "a")]}))).await;
    let mut watch = start(&w, "status waits -w", Screen::Pipe, &[]);
    watch.wait_for("Secret absent").await;
    w.delete("waits").await;
    assert_eq!(watch.end().await.0, 1);
}

#[tokio::test]
async fn only_a_terminal_has_colour_and_a_tree_that_is_drawn_again() {
    let w = canary().await;
    let colour = "\u{1b}[33m";
    for (variables, has_colour) in
        [(&[][..], true), (&[("NO_COLOR", "1")], false), (&[("NO_COLOR", "")], true)]
    {
        let (_, shown) = start(&w, "status fn", Screen::Terminal, variables).end().await;
        assert_eq!((shown.contains(colour), shown.contains('\u{1b}')), (has_colour, has_colour));
    }

    let mut watch = start(&w, "status fn -w", Screen::Terminal, &[("NO_COLOR", "1")]);
    watch.wait_for("▸ 10%").await;
    text(&w, "promote fn --full").await;
    let (status, shown) = watch.end().await;
    let last = shown.rsplit("\u{1b}[").next().unwrap();
    assert_eq!(status, 0);
    assert!(last.contains("Status:    Ready") && !last.contains("canary"), "{last:?}");
}

#[tokio::test]
async fn a_watch_ends_quietly_when_no_one_reads() {
    let w = canary().await;
    let mut watch = start(&w, "status fn -w", Screen::Pipe, &[]);
    watch.wait_for("10%").await;
    watch.stop_reading();
    assert_eq!(watch.end_quietly().await, 141);
}

#[tokio::test]
async fn with_no_name_the_functions_of_one_namespace_are_listed() {
    let (w, others) = World::with_two_namespaces().await;
    assert_mentions(&ask(&w, "status").await.stderr, &["no functions"]);
    w.deploy("fn", inline("one")).await;
    let labelled = json!({"metadata": {"labels": {"team": w.namespace}}, "spec": inline("one")});
    others.try_put(FUNCTION, "theirs", labelled).await.unwrap();

    let listed = text(&w, "status").await;
    assert!(
        listed.starts_with("NAME   STATUS   SERVING") && !listed.contains("theirs"),
        "{listed}"
    );
    let all = json_of(&w, &format!("status -A -l team={}", w.namespace)).await;
    assert_eq!(all["items"].as_array().unwrap().len(), 1);
    assert_eq!(all["items"][0]["namespace"], others.namespace);
    assert_mentions(
        &failure(&w, "status theirs", 2).await,
        &["no LambdaFunction theirs", "pass -n"],
    );
    assert_mentions(&failure(&w, "status ../secrets/db", 2).await, &["write NAME"]);
    assert_mentions(&failure(&w, "history httpapi/shop", 2).await, &["name a LambdaFunction"]);
}

#[tokio::test]
async fn the_history_has_each_release_with_its_outcome() {
    let w = stable(&manual()).await;
    w.apply(
        "fn",
        with(rolling("two", &manual()), json!({"env": [{"name": "KEY", "value": SECRET}]})),
    )
    .await;
    let status = at(&w, "10% (1/2)").await;

    let listed = text(&w, "history fn").await;
    let columns = |line: &str| -> Vec<String> {
        let cells = line.split("   ").map(str::trim).filter(|cell| !cell.is_empty());
        cells.enumerate().filter(|(at, _)| ![1, 2].contains(at)).map(|(_, it)| it.into()).collect()
    };
    assert_eq!(
        listed.lines().map(columns).collect::<Vec<_>>(),
        [
            ["VERSION", "OUTCOME", "CHANGED", "SOURCE"],
            ["2", "live: RollingOut", "code, env[KEY]", "inline"],
            ["1", "live: Serving", "-", "inline"]
        ]
    );
    let history = json_of(&w, "history fn").await["history"].take();
    assert_eq!(history[0]["codeSha256"], status["history"][0]["codeSha256"]);
}
