//! The code that runs is the code that was asked for: images.

use serde_json::json;
use testkit::*;

#[tokio::test]
async fn a_new_image_under_the_same_tag_is_deployed_once() {
    let w = World::start().await;
    let first = w.aws.push_image("app", "main");
    let status = w.deploy("fn", from_image(&first.uri)).await;
    assert_eq!(status["codeSha256"], first.hex);

    let second = w.aws.push_image("app", "main");
    w.resync("fn").await;
    let status = w.resync("fn").await;

    assert_eq!(w.writes(), ["UpdateFunctionCode"]);
    assert_eq!(w.aws.writes()[0].body["ImageUri"], second.pinned_uri);
    assert_eq!(status["codeSha256"], second.hex);
}

#[tokio::test]
async fn an_index_resolves_to_the_manifest_of_the_architecture() {
    let w = World::start().await;
    let index = w.aws.push_index("app", "main", &["amd64", "arm64"]);
    let pinned = with(from_image(&index.uri), json!({"code": {"sha256": index.digest}}));
    w.deploy("fn", pinned).await;
    assert_eq!(w.running("fn")["CodeSha256"], index.platforms["amd64"].hex);

    w.edit("fn", json!({"architectures": ["arm64"]})).await;
    w.ready("fn").await;
    assert_eq!(w.running("fn")["CodeSha256"], index.platforms["arm64"].hex);

    let intel_only = w.aws.push_index("app", "intel", &["amd64"]);
    w.edit("fn", json!({"code": {"image": {"uri": intel_only.pinned_uri}, "sha256": null}})).await;
    assert_mentions(&w.reconciling("fn", "InvalidValue").await, &["linux/arm64"]);
}

#[tokio::test]
async fn a_manifest_that_arrives_before_its_image_waits_and_touches_nothing() {
    let w = World::start().await;
    let next = format!("{}:v2", w.aws.repository_uri("app"));
    w.apply("early", from_image(&next)).await;
    w.reconciling("early", "DependencyMissing").await;
    w.deploy("fn", from_image(&w.aws.push_image("app", "v1").uri)).await;

    w.apply("fn", with(from_image(&next), json!({"memorySize": 512}))).await;
    assert_mentions(&w.reconciling("fn", "DependencyMissing").await, &[&next]);
    assert_eq!(w.writes(), [""; 0]);

    let image = w.aws.push_image("app", "v2");
    assert_eq!(w.ready("fn").await["codeSha256"], image.hex);
    assert_eq!(w.ready("early").await["codeSha256"], image.hex);
    assert_eq!(w.running("fn")["MemorySize"], 512);
}

#[tokio::test]
async fn code_goes_first_when_the_old_image_has_expired() {
    let w = World::start().await;
    let old = w.aws.push_image("app", "v1");
    w.deploy("fn", from_image(&old.pinned_uri)).await;
    w.aws.delete_image("app", &old.digest);
    w.aws.force_state(
        "fn",
        "Failed",
        "ImageDeleted",
        "The function is trying to use a deleted image.",
    );
    assert_eq!(condition(&w.check("fn").await, "Ready")["reason"], "DependencyMissing");

    let new = w.aws.push_image("app", "v2");
    w.apply("fn", with(from_image(&new.uri), json!({"timeout": 30}))).await;

    assert_eq!(w.ready("fn").await["codeSha256"], new.hex);
    assert_eq!(w.writes(), ["UpdateFunctionCode", "UpdateFunctionConfiguration"]);
    assert_eq!(w.running("fn")["Timeout"], 30);
}

#[tokio::test]
async fn an_image_of_another_region_is_refused_with_the_cure() {
    let w = World::start().await;
    let image = w.aws.in_region("us-east-1").push_image("app", "v1");
    w.apply("fn", from_image(&image.uri)).await;
    assert_mentions(
        &w.stalled("fn", "InvalidSpec").await,
        &["spec.code.image.uri", "push it to ECR in eu-west-1"],
    );
}

#[tokio::test]
async fn the_same_image_in_another_repository_is_deployed_from_there() {
    let w = World::start().await;
    let old = w.aws.push_image("old", "v1");
    w.deploy("fn", from_image(&old.uri)).await;

    let new = w.aws.copy_image("old", &old.digest, "new");
    w.apply("fn", from_image(&new.pinned_uri)).await;
    w.ready("fn").await;

    assert_eq!(w.aws.function("fn").unwrap()["Code"]["ImageUri"], new.pinned_uri);
}
