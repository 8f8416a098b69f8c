//! The flags and chart values for quotas and sweeps. `tests/simulation/` has their behaviour at scale.

use fake_aws::zip_of;
use serde_json::json;
use testkit::*;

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
