//! The flags and chart values for quotas, sweeps and notices. `tests/simulation/` has their behaviour at scale.

use fake_aws::zip_of;
use serde_json::{Value, json};
use testkit::*;

const QUEUE: &str = "arn:aws:sqs:eu-west-1:111122223333:lambda-operator-events";

/// Starts an operator with these values for the chart, and a queue that hears of every change.
pub async fn with_notices(values: Value) -> World {
    let mut w = World::installed_with(with(values, json!({"eventsQueue": QUEUE}))).await;
    w.aws.send_events_to(&w.aws.add_queue("lambda-operator-events"));
    w.operator.start().await;
    w
}

#[tokio::test]
async fn a_notice_has_a_public_url_closed_and_a_waiting_reader_delays_no_stop() {
    let mut w = with_notices(json!({})).await;
    w.deploy("fn", standard(&w.aws, inline("one"))).await;

    Drift::PublicUrl.cause(&w.aws, "fn");

    w.event("fn", "Warning DriftDetected").await;
    w.ready("fn").await;
    assert!(Drift::PublicUrl.is_repaired(&w.aws, "fn"));
    w.aws.on("ReceiveMessage").hang();
    w.aws.send_message(QUEUE, "");
    eventually("a call that hangs", async || w.aws.last_call().filter(|it| it.status.is_none()))
        .await;
    w.operator.signal("TERM");
    assert!(w.operator.exit().await.success());
}

#[tokio::test]
async fn a_queue_that_is_not_a_standard_queues_arn_is_refused_with_an_example() {
    let w = World::without_operator().await;
    for queue in [&format!("{QUEUE}.fifo"), "https://sqs.eu-west-1.amazonaws.com/111122223333/a"] {
        let output = w.command(&["run", "--events-queue", queue], "").await;
        assert_eq!(output.code, 2);
        assert_mentions(
            &output.stderr,
            &["write the ARN of a standard SQS queue (not FIFO)", QUEUE],
        );

        let account = json!({"spec": {"eventsQueueArn": queue}});
        let refusal = w.try_put(ACCOUNT, &w.namespace, account).await.unwrap_err();
        assert_mentions(&refusal, &["must be the ARN of a standard SQS queue"]);
    }
}

#[tokio::test]
async fn the_sweep_repairs_drift_long_before_the_resync() {
    let w = World::with_values(json!({"driftInterval": "1s"})).await;
    w.deploy("fn", inline("one")).await;

    w.aws.upload_zip("fn", &zip_of(&[("app.py", "by hand")]));

    w.event("fn", "Warning DriftDetected").await;
    w.ready("fn").await;
    assert_eq!(running_file(&w.aws, "fn", "app.py"), "one");
    assert_mentions(&w.operator.get("/metrics").await, &[r#"drift_sweeps_total{result="listed"}"#]);
}

#[tokio::test]
async fn a_burst_of_edits_is_not_throttled() {
    let w = World::with_values(json!({"aws": {"quotaPercent": 30}})).await;
    w.aws.quirks(|quirks| quirks.quotas = true);
    let names: Vec<_> = (0..40).map(|number| format!("fn-{number}")).collect();

    futures::future::join_all(names.iter().map(|name| w.apply(name, inline("one")))).await;
    for name in &names {
        w.ready(name).await;
    }

    assert_eq!((w.aws.count("CreateFunction"), w.refusals()), (40, vec![]));
    assert_mentions(
        &w.operator.get("/metrics").await,
        &[r#"aws_quota_wait_seconds_count{quota="Other"} 40"#],
    );
}
