//! `LambdaLayer`, and the functions that name one.

use fake_aws::{sha256_base64, zip_of};
use serde_json::{Value, json};
use testkit::*;

fn content(text: &str) -> Value {
    json!({"code": {"inline": {"python/deps.py": text}}})
}

async fn publish(w: &World, spec: Value) -> Value {
    w.of(LAYER).apply("deps", spec).await;
    w.of(LAYER).ready("deps").await
}

fn numbers(w: &World) -> Vec<Value> {
    w.aws.layer_versions("deps").iter().map(|version| version["Version"].clone()).collect()
}

#[tokio::test]
async fn a_layer_is_waited_for_and_each_new_version_rolls_out() {
    let w = World::start().await;
    let theirs = w.aws.add_layer("certs", 1);
    w.apply(
        "fn",
        with(
            inline("one"),
            json!({"publish": true, "layers": [{"name": "deps"}, {"arn": theirs}]}),
        ),
    )
    .await;
    assert_mentions(
        &w.reconciling("fn", "DependencyMissing").await,
        &["LambdaLayer deps", "does not exist"],
    );
    w.of(LAYER).apply("deps", json!({"code": {"configMap": {"name": "absent"}}})).await;
    w.until("fn", "the layer's reason", |s| {
        s.to_string().contains("is not ready (DependencyMissing)")
    })
    .await;

    for (text, version) in [("one", "1"), ("two", "2")] {
        let layer = publish(&w, content(text)).await;
        w.until("fn", "the new layer", |s| s["version"] == version).await;
        let layers = w.running("fn")["Layers"].take();
        assert_eq!(
            (&layers[0]["Arn"], &layers[1]["Arn"]),
            (&layer["layerVersionArn"], &json!(theirs))
        );
    }
    assert!(!w.events("fn").await.iter().any(|e| e.contains("Drift")));

    w.of(LAYER).edit("deps", json!({"suspend": true})).await;
    w.of(LAYER).message("deps", "Ready", "Suspended").await;
    w.resync("fn").await;
}

#[tokio::test]
async fn equal_content_is_never_published_twice() {
    let mut w = World::start().await;
    w.aws.quirks(|q| q.page_size = Some(1));
    w.aws.on("PublishLayerVersion").once().drop_reply();
    publish(&w, content("one")).await;
    w.aws.add_layer("deps", 1);

    w.operator.kill();
    w.of(LAYER).wipe_status("deps").await;
    w.operator.start().await;
    let status = w.of(LAYER).ready("deps").await;

    assert_eq!((w.aws.count("PublishLayerVersion"), &status["version"]), (1, &json!("1")));
    assert_eq!(status["codeSha256"], w.aws.layer_versions("deps")[0]["Content"]["CodeSha256"]);
    w.aws.quirks(|q| q.page_size = None);
    w.aws.clear_calls();
    w.of(LAYER).check("deps").await;
    assert_eq!(w.aws.calls().len(), 1);
}

#[tokio::test]
async fn each_setting_makes_a_version_and_one_that_is_deleted_comes_back() {
    let w = World::start().await;
    let mut spec = content("one");
    for change in [
        json!({"description": "Shared"}),
        json!({"compatibleRuntimes": ["python3.13"]}),
        json!({"compatibleArchitectures": ["arm64"]}),
        json!({"licenseInfo": "MIT"}),
    ] {
        spec = with(spec, change);
        publish(&w, spec.clone()).await;
    }
    w.aws.delete_layer(&w.aws.layer_arn("deps", 4));

    assert_eq!(w.of(LAYER).resync("deps").await["version"], "5");
    let version = w.aws.layer_versions("deps").pop().unwrap().to_string();
    assert_mentions(&version, &["Shared [lambda-operator ", "python3.13", "arm64", "MIT"]);
    w.of(LAYER).event("deps", "Warning DriftDetected").await;
}

#[tokio::test]
async fn an_object_swapped_during_its_publication_is_never_offered() {
    let w = World::start().await;
    w.aws.add_bucket(BUCKET);
    let asked = upload(&w.aws, "deps.zip", "one");
    w.aws.on("PublishLayerVersion").once().before(|aws| drop(upload(aws, "deps.zip", "swapped")));
    w.of(LAYER)
        .apply(
            "deps",
            json!({"code": {"s3": {"bucket": BUCKET, "key": "deps.zip"}, "sha256": asked.sha256}}),
        )
        .await;
    w.of(LAYER).reconciling("deps", "DigestMismatch").await;

    upload(&w.aws, "deps.zip", "one");
    let status = w.of(LAYER).resync("deps").await;

    assert_eq!((numbers(&w), &status["version"]), (vec![json!(2)], &json!("2")));
    assert_eq!(status["codeSha256"], sha256_base64(&zip_of(&[("app.py", "one")])));
    assert!(w.of(LAYER).history("deps").iter().all(|status| status["version"] != "1"));
}

#[tokio::test]
async fn a_permission_is_given_on_each_version_and_taken_from_all() {
    let w = World::start().await;
    let shared = json!({"permissions": [{"principal": "444455556666"}, {"principal": "*", "organizationId": "o-a1b2c3d4e5"}]});
    publish(&w, with(content("one"), shared.clone())).await;
    publish(&w, with(content("two"), shared)).await;
    let id = w.aws.layer_statements("deps", 2)[0]["Sid"].clone();
    w.aws.console(
        "RemoveLayerVersionPermission",
        json!({"LayerName": "deps", "VersionNumber": 2, "StatementId": id}),
    );
    w.of(LAYER).resync("deps").await;
    assert_eq!([1, 2].map(|version| w.aws.layer_statements("deps", version).len()), [2, 2]);

    let theirs = json!({"LayerName": "deps", "VersionNumber": 1, "StatementId": "theirs", "Action": "lambda:GetLayerVersion", "Principal": "777788889999"});
    w.aws.console("AddLayerVersionPermission", theirs);
    publish(&w, content("two")).await;

    assert_eq!([1, 2].map(|version| w.aws.layer_statements("deps", version).len()), [1, 0]);
}

#[tokio::test]
async fn only_its_own_versions_are_pruned_or_deleted_and_by_default_none() {
    let w = World::start().await;
    w.aws.add_layer("deps", 1);
    for text in ["one", "two", "three"] {
        publish(&w, with(content(text), json!({"versionHistoryLimit": 2}))).await;
    }
    assert_eq!(numbers(&w), [1, 3, 4]);
    assert_mentions(
        &w.of(LAYER)
            .try_apply("deps", with(content("three"), json!({"layerName": "other"})))
            .await
            .unwrap_err(),
        &["cannot change"],
    );

    for (policy, left) in [(Value::Null, json!([1, 3, 4])), (json!("Delete"), json!([1]))] {
        publish(&w, with(content("three"), json!({"deletionPolicy": policy}))).await;
        w.of(LAYER).delete("deps").await;
        w.of(LAYER).gone("deps").await;
        assert_eq!(json!(numbers(&w)), left);
    }
}

#[tokio::test]
async fn new_code_waits_for_an_edited_layer_that_cannot_be_checked() {
    let w = World::start().await;
    let using = |text| with(inline(text), json!({"layers": [{"name": "deps"}]}));
    publish(&w, content("one")).await;
    w.deploy("fn", using("one")).await;
    w.aws.on("ListLayerVersions").server_error();
    w.of(LAYER).apply("deps", content("two")).await;
    w.of(LAYER).until("deps", "the edit", |status| status["observedGeneration"] == 2).await;

    w.apply("fn", using("two")).await;
    w.reconciling("fn", "DependencyMissing").await;

    assert_eq!(w.aws.count("UpdateFunctionCode"), 0);
}
