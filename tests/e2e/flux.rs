//! Code from Flux: its real CRDs, and artifacts that its own tool has built. The tests play the
//! part of source-controller.

use std::collections::HashMap;
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;

use axum::http::{StatusCode, Uri};
use fake_aws::zip_of;
use parking_lot::Mutex;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use testkit::*;
use tokio::sync::OnceCell;

pub async fn definitions() -> String {
    let all =
        run("flux", &["install", "--export", "--components=source-controller"], "").await.ok();
    let mut items = chart::documents(&all);
    items.retain(|object| object["kind"] == "CustomResourceDefinition");
    json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string()
}

pub fn spec_of(kind: &str) -> Value {
    match kind {
        "GitRepository" => json!({"url": "https://git.example/shop.git", "interval": "1m"}),
        "OCIRepository" => json!({"url": "oci://registry.example/shop", "interval": "1m"}),
        "Bucket" => json!({"bucketName": "shop", "endpoint": "s3.example", "interval": "1m"}),
        _ => json!({}),
    }
}

async fn build(files: &[(&str, &[u8])]) -> Vec<u8> {
    let folder = tempfile::TempDir::new().unwrap();
    let (tree, output) = (folder.path().join("tree"), folder.path().join("artifact.tgz"));
    for (path, bytes) in files {
        let file = tree.join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(&file, bytes).unwrap();
        let mode = if path.ends_with("bootstrap") { 0o700 } else { 0o600 };
        std::fs::set_permissions(file, std::fs::Permissions::from_mode(mode)).unwrap();
    }
    let args = [
        "build",
        "artifact",
        "--ignore-paths=.git/",
        "--path",
        tree.to_str().unwrap(),
        "--output",
        output.to_str().unwrap(),
    ];
    run("flux", &args, "").await.ok();
    std::fs::read(output).unwrap()
}

struct SourceController {
    url: String,
    storage: Arc<Mutex<HashMap<String, Vec<u8>>>>,
    downloads: Arc<Mutex<usize>>,
}

impl SourceController {
    async fn start() -> Self {
        static INSTALLED: OnceCell<()> = OnceCell::const_new();
        let install = async || {
            run("kubectl", &["apply", "--server-side", "-f", "-"], &definitions().await).await.ok();
            run(
                "kubectl",
                &[
                    "wait",
                    "--for=condition=Established",
                    "crd",
                    "-l",
                    "app.kubernetes.io/part-of=flux",
                ],
                "",
            )
            .await
            .ok();
        };
        INSTALLED.get_or_init(install).await;

        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let this = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            storage: Arc::default(),
            downloads: Arc::default(),
        };
        let (storage, downloads) = (Arc::clone(&this.storage), Arc::clone(&this.downloads));
        let serve = async move |uri: Uri| {
            *downloads.lock() += 1;
            storage.lock().get(uri.path()).cloned().ok_or(StatusCode::NOT_FOUND)
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(serve)).into_future());
        this
    }

    /// `changes` are merged into what it would truly say of the artifact.
    async fn publish(
        &self,
        w: &Objects,
        kind: &'static str,
        revision: &str,
        bytes: &[u8],
        changes: Value,
    ) {
        let path = format!("/{kind}/{revision}.tar.gz");
        self.storage.lock().insert(path.clone(), bytes.to_vec());
        let artifact = json!({
            "url": format!("{}{path}", self.url), "path": path, "revision": revision, "size": bytes.len(),
            "digest": format!("sha256:{}", hex::encode(Sha256::digest(bytes))), "lastUpdateTime": "2026-01-31T12:00:00Z",
        });
        let generation = (kind != "ExternalArtifact").then_some(1);
        w.of(kind).apply("shop", spec_of(kind)).await;
        w.of(kind)
            .set_status(
                "shop",
                json!({"observedGeneration": generation, "artifact": with(artifact, changes)}),
            )
            .await;
    }
}

fn from(kind: &str, path: &str) -> Value {
    zip_spec(json!({"sourceRef": {"kind": kind, "name": "shop", "path": path}}))
}

async fn at_revision(w: &World, name: &str, revision: &str) {
    w.until(name, revision, |status| status["source"]["revision"] == revision).await;
    w.ready(name).await;
}

#[tokio::test]
async fn a_commit_deploys_only_if_it_touches_the_folder() {
    let (w, flux) = tokio::join!(World::start(), SourceController::start());
    w.apply("fn", from("GitRepository", "./orders/")).await;
    assert_mentions(&w.reconciling("fn", "DependencyMissing").await, &["GitRepository shop"]);

    for (revision, code, readme) in [("a", "one", "old"), ("b", "one", "new"), ("c", "two", "new")]
    {
        let files = [
            ("orders/app.py", code.as_bytes()),
            ("orders/bootstrap", b"binary"),
            ("README", readme.as_bytes()),
        ];
        flux.publish(&w, "GitRepository", revision, &build(&files).await, json!({})).await;
        at_revision(&w, "fn", revision).await;
    }

    assert_eq!(w.writes(), ["CreateFunction", "UpdateFunctionCode"]);
    assert_eq!(running_file(&w.aws, "fn", "app.py"), "two");
    let mut zip =
        zip::ZipArchive::new(std::io::Cursor::new(w.aws.running_zip("fn").unwrap())).unwrap();
    let modes =
        ["app.py", "bootstrap"].map(|name| zip.by_name(name).unwrap().unix_mode().unwrap() & 0o777);
    assert_eq!((modes, zip.len()), ([0o644, 0o755], 2));

    let downloads = *flux.downloads.lock();
    w.resync("fn").await;
    assert_eq!(*flux.downloads.lock(), downloads);
}

#[tokio::test]
async fn every_kind_of_source_serves_functions_and_layers() {
    let (w, flux) = tokio::join!(World::start(), SourceController::start());
    let zip = zip_of(&[("app.py", "built")]);
    let tree =
        build(&[("dist/app.zip", &zip), ("dist/notes", b""), ("deps/python/a.py", b"")]).await;
    for (name, kind, path, bytes) in [
        ("a", "OCIRepository", "", &zip),
        ("b", "Bucket", "dist/app.zip", &tree),
        ("c", "ExternalArtifact", "dist/app.zip", &tree),
    ] {
        flux.publish(&w, kind, "v1", bytes, json!({})).await;
        w.deploy(name, from(kind, path)).await;
        assert_eq!(w.aws.running_zip(name).as_ref(), Some(&zip));
    }

    w.of(LAYER).apply("deps", json!({"code": from("Bucket", "deps")["code"]})).await;
    assert_eq!(w.of(LAYER).ready("deps").await["source"]["revision"], "v1");
}

#[tokio::test]
async fn a_bad_artifact_is_a_clear_condition_and_nothing_is_lost() {
    let (w, flux) = tokio::join!(World::start(), SourceController::start());
    let (good, next) =
        tokio::join!(build(&[("orders/app.py", b"one")]), build(&[("orders/app.py", b"two")]));
    flux.publish(&w, "GitRepository", "good", &good, json!({})).await;
    w.deploy("fn", from("GitRepository", "orders")).await;

    let bomb = build(&[("orders/zeros", &vec![0; 46 << 20])]).await;
    let elsewhere = build(&[("moved/app.py", b"two")]).await;
    let understated = vec![0; 51 << 20];
    for (bytes, lie, reason, words) in [
        (
            &next,
            json!({"digest": format!("sha256:{}", "0".repeat(64))}),
            "DigestMismatch",
            "that Flux states",
        ),
        (&next, json!({"url": format!("{}/collected", flux.url)}), "DependencyMissing", "404"),
        (&next, json!({"size": 1 << 30}), "InvalidValue", "over 50 MiB"),
        (&bomb, json!({}), "InvalidValue", "over 45 MiB"),
        (&understated, json!({"size": 1}), "InvalidValue", "over 50 MiB"),
        (&elsewhere, json!({}), "DependencyMissing", "has nothing at"),
    ] {
        flux.publish(&w, "GitRepository", reason, bytes, lie).await;
        w.until("fn", words, |s| {
            condition(s, "Ready")["reason"] == reason && s.to_string().contains(words)
        })
        .await;
    }
    assert_eq!(w.aws.writes().len(), 0);

    // A source that names another branch now must not pass with the old one's code.
    flux.publish(&w, "GitRepository", "good", &good, json!({})).await;
    w.ready("fn").await;
    w.of("GitRepository").edit("shop", json!({"ref": {"branch": "next"}})).await;
    w.until("fn", "the wait", |status| status.to_string().contains("has not fetched")).await;
}

/// Together the two zips are more than the operator keeps in memory for uploads.
#[tokio::test]
async fn a_large_zip_that_aws_refused_holds_up_neither_itself_nor_another_namespace() {
    let (w, flux) = tokio::join!(World::with_two_namespaces(), SourceController::start());
    let (w, neighbour) = w;
    for (objects, revision) in [(&*w, "a"), (&neighbour, "b")] {
        let zip = zip_of(&[("app.py", revision), ("padding", &" ".repeat(26 << 20))]);
        flux.publish(objects, "OCIRepository", revision, &zip, json!({})).await;
    }
    let late_role = json!({"role": w.aws.role_arn("late")});
    w.apply("first", with(from("OCIRepository", "."), late_role)).await;
    assert_mentions(&w.reconciling("first", "DependencyMissing").await, &["cannot be assumed"]);

    neighbour.apply("second", from("OCIRepository", ".")).await;
    neighbour.ready("second").await;
    w.aws.add_role("late");
    w.ready("first").await;

    assert_eq!(["first", "second"].map(|name| running_file(&w.aws, name, "app.py")), ["a", "b"]);
}
