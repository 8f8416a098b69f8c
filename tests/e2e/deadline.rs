//! `progressDeadline`, which lets a sync that waits for an object end.

use serde_json::json;
use testkit::*;

use crate::rollouts::{at, rolling};

#[tokio::test]
async fn an_object_stalls_at_its_deadline_and_recovers_by_itself() {
    let w = World::start().await;
    let spec = json!({"env": [secret_var("PASSWORD", "db", "key")], "progressDeadline": "2s"});
    w.apply("fn", with(inline("one"), spec)).await;

    let message = w.stalled("fn", "ProgressDeadlineExceeded").await;
    assert_mentions(&message, &["deadline of 2s", "DependencyMissing", "Secret db"]);
    let status = w.status("fn").await;
    assert_eq!(condition(&status, "ConfigSynced")["reason"], "DependencyMissing");
    w.event("fn", "Warning ProgressDeadlineExceeded").await;

    w.secret("db", json!({"key": SECRET})).await;
    assert!(w.ready("fn").await["progressingSince"].is_null());
}

#[tokio::test]
async fn the_default_applies_to_functions_and_layers_and_an_edit_starts_it_again() {
    let w = World::with_values(json!({"defaultProgressDeadline": "1s"})).await;
    let absent = json!({"configMap": {"name": "absent"}});
    w.apply("fn", zip_spec(absent.clone())).await;
    w.of(LAYER).apply("deps", json!({"code": absent})).await;
    w.stalled("fn", "ProgressDeadlineExceeded").await;
    w.of(LAYER).stalled("deps", "ProgressDeadlineExceeded").await;

    w.edit("fn", json!({"progressDeadline": "1h"})).await;
    w.reconciling("fn", "DependencyMissing").await;
    w.edit("fn", json!({"progressDeadline": null, "suspend": true})).await;
    w.message("fn", "Ready", "Suspended").await;
    assert!(w.status("fn").await["progressingSince"].is_null());
}

#[tokio::test]
async fn neither_a_pause_nor_the_wait_for_a_person_counts() {
    let w = World::start().await;
    let rollout = json!({"steps": [{"percent": 10, "pause": "1h"}, {"percent": 50}]});
    let spec = |text| with(rolling(text, &rollout), json!({"progressDeadline": "1m"}));
    w.deploy("fn", spec("one")).await;
    w.apply("fn", spec("two")).await;

    for step in ["10% (1/2)", "50% (2/2)"] {
        assert!(at(&w, step).await["progressingSince"].is_null());
        w.annotate("fn", crate::rollouts::PROMOTE).await;
    }
    assert!(w.history("fn").iter().any(|status| status["progressingSince"].is_string()));
}
