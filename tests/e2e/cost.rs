//! What a reconcile costs in calls, writes and memory.

use fake_aws::{Checksum, Service};
use serde_json::json;
use testkit::*;

fn operations(w: &World) -> Vec<&'static str> {
    let calls = w.aws.calls().into_iter();
    calls.filter(|call| call.service != Service::Sts).map(|call| call.operation).collect()
}

#[tokio::test]
async fn a_resync_that_finds_nothing_is_one_lambda_call_and_no_write() {
    let w = World::start().await;
    w.aws.add_bucket(BUCKET);
    upload(&w.aws, "app.zip", "one");
    w.secret("db", json!({"password": SECRET})).await;
    let more = json!({
        "interval": "1s", "tags": {"team": "a"}, "reservedConcurrentExecutions": 5,
        "env": [secret_var("PASSWORD", "db", "password")],
    });
    w.deploy("fn", with(from_s3("app.zip"), more)).await;
    w.event("fn", "Normal Ready").await;
    let before = (w.object("fn").await, w.events("fn").await, w.operator.log());

    w.called("HeadObject", 4).await;

    let calls = operations(&w).into_iter().skip_while(|operation| *operation != "GetFunction");
    assert_eq!(calls.take(6).collect::<Vec<_>>(), ["GetFunction", "HeadObject"].repeat(3));
    assert_eq!((w.object("fn").await, w.events("fn").await, w.operator.log()), before);
}

#[tokio::test]
async fn a_pinned_artifact_is_not_looked_at_again() {
    let w = World::start().await;
    w.aws.add_versioned_bucket(BUCKET);
    let object = upload(&w.aws, "app.zip", "one");
    let image = w.aws.push_image("app", "v1");

    for (name, spec) in [
        ("digest", with(from_s3("app.zip"), json!({"code": {"sha256": object.sha256}}))),
        (
            "version",
            with(from_s3("app.zip"), json!({"code": {"s3": {"version": object.version_id}}})),
        ),
        ("image", from_image(&image.pinned_uri)),
    ] {
        w.deploy(name, spec).await;
        w.check(name).await;
        assert_eq!(operations(&w), ["GetFunction", "GetPolicy"], "{name}");
    }
}

#[tokio::test]
async fn an_object_is_downloaded_once_across_functions_and_restarts() {
    let mut w = World::start().await;
    w.aws.add_bucket(BUCKET);
    upload(&w.aws, "app.zip", "one");
    let waiting = with(from_s3("app.zip"), json!({"role": w.aws.role_arn("missing")}));
    tokio::join!(w.apply("deployed", from_s3("app.zip")), w.apply("waiting", waiting));
    w.ready("deployed").await;
    w.reconciling("waiting", "DependencyMissing").await;

    w.operator.restart().await;
    w.check("deployed").await;
    w.check("waiting").await;

    assert_eq!(w.aws.count("GetObject"), 1);
}

#[tokio::test]
async fn hashing_a_large_object_takes_constant_memory() {
    let w = World::start().await;
    w.aws.add_bucket(BUCKET);
    upload(&w.aws, "small.zip", "one");
    w.deploy("fn", from_s3("small.zip")).await;
    let before = w.operator.peak_memory();

    let object = w.aws.put_huge_object(BUCKET, "large.zip", 250_000_000, Checksum::None);
    w.apply("fn", from_s3("large.zip")).await;

    assert_eq!(w.ready("fn").await["codeSha256"], object.sha256);
    let grown = w.operator.peak_memory() - before;
    assert!(grown < 20, "it grew by {grown} MiB");
}

#[tokio::test]
async fn secrets_that_no_function_uses_are_not_kept() {
    let w = World::start().await;
    w.secret("db", json!({"password": SECRET})).await;
    w.deploy("fn", with(inline("one"), json!({"env": [secret_var("PASSWORD", "db", "password")]})))
        .await;
    let before = w.operator.peak_memory();

    // As kubectl apply leaves them, with their content in an annotation too: 40 MB in all.
    let filler = "AAAA".repeat(50_000);
    for number in 0..100 {
        let secret =
            json!({"metadata": {"annotations": {"last-applied": filler}}, "data": {"key": filler}});
        w.try_put("Secret", &format!("unused-{number}"), secret).await.unwrap();
    }
    // Events come in order, so the operator has seen the others when it acts on this one.
    w.secret("db", json!({"password": "new-s3cr3t"})).await;
    w.called("UpdateFunctionConfiguration", 1).await;

    let grown = w.operator.peak_memory() - before;
    assert!(grown < 12, "it grew by {grown} MiB");
    kubectl(
        &w.namespace,
        &["delete", "--raw", &format!("/api/v1/namespaces/{}/secrets", w.namespace)],
    )
    .await
    .ok();
}
