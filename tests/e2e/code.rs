//! The code that runs is the code that was asked for: zips.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use fake_aws::{Checksum, base64_of, sha256_base64, zip_of};
use serde_json::json;
use testkit::*;

fn hex_of(base64: &str) -> String {
    hex::encode(STANDARD.decode(base64).unwrap())
}

#[tokio::test]
async fn inline_code_is_deployed_once_for_each_edit() {
    let w = World::start().await;
    w.deploy("fn", inline("one")).await;
    assert_eq!(running_file(&w.aws, "fn", "app.py"), "one");

    w.apply("fn", inline("two")).await;
    w.ready("fn").await;
    w.apply("fn", inline("two")).await;
    let status = w.resync("fn").await;

    assert_eq!(w.writes(), ["UpdateFunctionCode"]);
    assert_eq!(running_file(&w.aws, "fn", "app.py"), "two");
    assert_eq!(status["codeSha256"], w.running("fn")["CodeSha256"]);
    assert_eq!(status["functionArn"], w.aws.function_arn("fn"));
    assert_eq!(w.object("fn").await["spec"], inline("two"));
    assert_eq!(w.object("fn").await["metadata"]["generation"], 2);
}

#[tokio::test]
async fn kubectl_get_shows_readiness_and_the_short_digest() {
    let w = World::start().await;
    let status = w.deploy("fn", inline("one")).await;
    let digest: String = hex_of(status["codeSha256"].as_str().unwrap()).chars().take(12).collect();

    let table = kubectl(&w.namespace, &["get", "lfn", "-o", "wide"]).await.ok();
    let rows: Vec<Vec<&str>> = table.lines().map(|l| l.split_whitespace().collect()).collect();
    assert_eq!(
        rows[0],
        [
            "NAME", "READY", "REASON", "CODE", "VERSION", "SERVING", "ROLLOUT", "AGE", "REGION",
            "URL", "MESSAGE"
        ]
    );
    assert_eq!(rows[1][..5], ["fn", "True", "Synced", &digest, "$LATEST"]);
    assert_eq!(rows[1][5..7], ["$LATEST", &format!("({digest})")]);
    assert_eq!(rows[1][8], "eu-west-1");
}

#[tokio::test]
async fn config_map_code_follows_the_config_map() {
    let w = World::start().await;
    w.apply("fn", zip_spec(json!({"configMap": {"name": "code"}}))).await;
    assert_mentions(&w.reconciling("fn", "DependencyMissing").await, &["ConfigMap code"]);

    w.config_map("code", json!({"app.py": "files"})).await;
    w.ready("fn").await;
    assert_eq!(running_file(&w.aws, "fn", "app.py"), "files");

    let zip = zip_of(&[("app.py", "zipped")]);
    let only_a_zip = json!({"binaryData": {"code.zip": base64_of(&zip)}});
    w.try_put("ConfigMap", "code", only_a_zip).await.unwrap();
    w.until("fn", "the zip", |s| s["codeSha256"] == sha256_base64(&zip)).await;

    w.try_put("ConfigMap", "code", json!({})).await.unwrap();
    assert_mentions(&w.reconciling("fn", "InvalidValue").await, &["ConfigMap code", "no files"]);
    assert_eq!(w.aws.running_zip("fn"), Some(zip));
}

#[tokio::test]
async fn a_new_key_is_one_code_update_and_equal_bytes_are_none() {
    let w = World::start().await;
    w.aws.add_bucket(BUCKET);
    upload(&w.aws, "v1.zip", "one");
    let second = upload(&w.aws, "v2.zip", "two");
    upload(&w.aws, "copy.zip", "two");
    w.deploy("fn", from_s3("v1.zip")).await;

    w.apply("fn", from_s3("v2.zip")).await;
    w.ready("fn").await;
    w.apply("fn", from_s3("copy.zip")).await;
    let status = w.ready("fn").await;

    assert_eq!(w.writes(), ["UpdateFunctionCode"]);
    assert_eq!(w.running("fn")["CodeSha256"], second.sha256);
    assert_eq!(status["source"]["uri"], "s3://artifacts/copy.zip");
}

#[tokio::test]
async fn overwritten_object_is_deployed() {
    let w = World::start().await;
    w.aws.add_bucket(BUCKET);
    upload(&w.aws, "app.zip", "one");
    w.deploy("fn", with(from_s3("app.zip"), json!({"interval": "1s"}))).await;

    for (checksum, downloads) in
        [(Checksum::None, 1), (Checksum::FullObject, 0), (Checksum::Composite, 1)]
    {
        w.aws.clear_calls();
        let zip =
            zip_of(&[("app.py", &downloads.to_string()), ("n", &fastrand::u64(..).to_string())]);
        let object = w.aws.put_object(BUCKET, "app.zip", &zip, checksum);
        w.until("fn", "the new digest", |s| s["codeSha256"] == object.sha256).await;
        assert_eq!(w.writes(), ["UpdateFunctionCode"]);
        assert_eq!(w.aws.count("GetObject"), downloads);
    }
    assert!(!w.events("fn").await.iter().any(|e| e.contains("Drift")));
}

#[tokio::test]
async fn code_from_the_console_is_put_back() {
    let w = World::start().await;
    w.deploy("fn", inline("ours")).await;

    w.aws.upload_zip("fn", &zip_of(&[("app.py", "theirs")]));
    w.resync("fn").await;

    assert_eq!(running_file(&w.aws, "fn", "app.py"), "ours");
    assert_mentions(&w.event("fn", "Warning DriftDetected").await, &["code"]);
}

#[tokio::test]
async fn a_new_architecture_is_a_code_update_of_the_same_zip() {
    let w = World::start().await;
    w.aws.add_bucket(BUCKET);
    let object = upload(&w.aws, "app.zip", "one");
    w.deploy("fn", with(from_s3("app.zip"), json!({"code": {"sha256": object.sha256}}))).await;

    w.edit("fn", json!({"architectures": ["arm64"]})).await;
    w.ready("fn").await;

    assert_eq!(w.writes(), ["UpdateFunctionCode"]);
    assert_eq!(w.running("fn")["Architectures"], json!(["arm64"]));
}

#[tokio::test]
async fn every_spelling_of_the_digest_means_the_same() {
    let w = World::start().await;
    w.aws.add_bucket(BUCKET);
    let object = upload(&w.aws, "app.zip", "one");
    let hex = hex_of(&object.sha256);

    for spelling in [
        hex.clone(),
        hex.to_uppercase(),
        format!("sha256:{hex}"),
        base64_of(hex.as_bytes()),
        base64_of(hex.to_uppercase().as_bytes()),
        object.sha256,
    ] {
        w.apply("fn", with(from_s3("app.zip"), json!({"code": {"sha256": spelling}}))).await;
        w.ready("fn").await;
    }
    assert_eq!(w.writes(), ["CreateFunction"]);
}

#[tokio::test]
async fn a_new_key_beside_a_forgotten_digest_deploys_nothing() {
    let w = World::start().await;
    w.aws.add_bucket(BUCKET);
    let (old, new) = (upload(&w.aws, "v1.zip", "one"), upload(&w.aws, "v2.zip", "two"));
    w.deploy("fn", with(from_s3("v1.zip"), json!({"code": {"sha256": old.sha256}}))).await;

    w.edit("fn", json!({"code": {"s3": {"key": "v2.zip"}}, "memorySize": 512})).await;

    let message = w.reconciling("fn", "DigestMismatch").await;
    assert_mentions(&message, &[&old.sha256, &new.sha256, &hex_of(&new.sha256)]);
    assert_eq!(w.writes(), [""; 0]);
    assert_eq!(w.status("fn").await["pendingChanges"], json!(["memorySize"]));
}

#[tokio::test]
async fn the_version_that_was_hashed_is_the_one_deployed() {
    let w = World::start().await;
    w.aws.add_versioned_bucket(BUCKET);
    let hashed = upload(&w.aws, "app.zip", "one");
    w.aws.on("CreateFunction").once().before(|aws| drop(upload(aws, "app.zip", "two")));

    w.apply("fn", from_s3("app.zip")).await;
    w.ready("fn").await;

    let created = &w.aws.calls_to("CreateFunction")[0];
    assert_eq!(created.body["Code"]["S3ObjectVersion"], json!(hashed.version_id));
    assert_eq!(running_file(&w.aws, "fn", "app.py"), "two");
}

#[tokio::test]
async fn an_object_swapped_during_its_deployment_is_never_called_ready() {
    let w = World::start().await;
    w.aws.add_bucket(BUCKET);
    upload(&w.aws, "v1.zip", "one");
    let asked = upload(&w.aws, "v2.zip", "two");
    w.deploy("fn", from_s3("v1.zip")).await;
    w.aws.on("UpdateFunctionCode").once().before(|aws| drop(upload(aws, "v2.zip", "swapped")));

    w.edit("fn", json!({"code": {"s3": {"key": "v2.zip"}, "sha256": asked.sha256}})).await;

    assert_mentions(
        &w.event("fn", "Warning DigestMismatch").await,
        &["changed while it was deployed"],
    );
    let swapped = sha256_base64(&zip_of(&[("app.py", "swapped")]));
    let status = w.until("fn", "the digest that runs", |s| s["codeSha256"] == swapped).await;
    assert_eq!(condition(&status, "Ready")["reason"], "DigestMismatch");
    assert!(status["source"].is_null());
}

#[tokio::test]
async fn an_expired_artifact_leaves_the_function_ready_and_editable() {
    let w = World::start().await;
    w.aws.add_bucket(BUCKET);
    upload(&w.aws, "app.zip", "one");
    w.deploy("fn", from_s3("app.zip")).await;

    w.aws.delete_object(BUCKET, "app.zip");
    assert_eq!(condition(&w.check("fn").await, "Ready")["status"], "True");
    w.edit("fn", json!({"memorySize": 256})).await;
    w.ready("fn").await;

    assert_eq!(w.running("fn")["MemorySize"], 256);
    let events = w.events("fn").await;
    assert_eq!(events.iter().filter(|e| e.starts_with("Warning ArtifactExpired")).count(), 1);

    w.aws.upload_zip("fn", &zip_of(&[("app.py", "theirs")]));
    assert_eq!(condition(&w.check("fn").await, "Ready")["reason"], "DependencyMissing");
}

#[tokio::test]
async fn an_object_that_may_not_be_read_is_not_taken_for_absent() {
    let w = World::start().await;
    w.aws.add_bucket(BUCKET);
    w.aws.set_listable(BUCKET, false);
    w.apply("fn", from_s3("app.zip")).await;
    assert_mentions(
        &w.reconciling("fn", "AccessDenied").await,
        &["s3://artifacts/app.zip", "s3:ListBucket"],
    );

    upload(&w.aws, "app.zip", "one");
    w.ready("fn").await;
}

#[tokio::test]
async fn an_object_that_is_no_zip_is_waited_out() {
    let w = World::start().await;
    w.aws.add_bucket(BUCKET);
    w.aws.put_object(BUCKET, "app.zip", b"<html>", Checksum::None);
    w.apply("fn", from_s3("app.zip")).await;
    assert_mentions(&w.reconciling("fn", "InvalidValue").await, &["Could not unzip"]);

    upload(&w.aws, "app.zip", "one");
    w.ready("fn").await;
}

#[tokio::test]
async fn a_referenced_object_is_followed_by_version_whether_or_not_aws_shows_a_digest() {
    for shows_digest in [true, false] {
        let w = World::start().await;
        w.aws.quirks(|q| q.reference_reports_digest = shows_digest);
        let far = w.aws.in_region("us-east-1");
        far.add_versioned_bucket(BUCKET);
        upload(&far, "app.zip", "one");
        let spec = with(from_s3("app.zip"), json!({"code": {"s3ObjectStorageMode": "REFERENCE"}}));
        w.deploy("fn", spec).await;

        let same_bytes = upload(&far, "app.zip", "one");
        w.resync("fn").await;
        let status = w.resync("fn").await;

        assert_eq!(w.writes(), ["UpdateFunctionCode"]);
        let read = &w.aws.function("fn").unwrap()["Code"]["ResolvedS3Object"];
        assert_eq!(read["S3ObjectVersion"], json!(same_bytes.version_id));
        assert_eq!(status["codeSha256"], same_bytes.sha256);
    }
}
