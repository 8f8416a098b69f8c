//! Code from Flux: its real CRDs, and artifacts that its own tool has built. The tests play the
//! part of source-controller.

use std::os::unix::fs::PermissionsExt;

use fake_aws::zip_of;
use serde_json::json;
use testkit::flux::{SourceController, from};
use testkit::*;

async fn build(files: &[(&str, &[u8])]) -> Vec<u8> {
    build_with_mode(files, 0o700).await
}

async fn build_with_mode(files: &[(&str, &[u8])], of_bootstrap: u32) -> Vec<u8> {
    let folder = tempfile::TempDir::new().unwrap();
    let (tree, output) = (folder.path().join("tree"), folder.path().join("artifact.tgz"));
    for (path, bytes) in files {
        let file = tree.join(path);
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(&file, bytes).unwrap();
        let mode = if path.ends_with("bootstrap") { of_bootstrap } else { 0o600 };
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

#[tokio::test]
async fn a_source_that_hangs_holds_up_no_other_namespace_and_says_so() {
    let ((w, other), flux) = tokio::join!(World::with_two_namespaces(), SourceController::start());
    flux.hang(&w, "GitRepository").await;
    for number in 0..40 {
        w.apply(&format!("hangs-{number}"), from("GitRepository", "")).await;
    }
    eventually("a download", async || (*flux.downloads.lock() > 0).then_some(())).await;

    let artifact = build(&[("app.py", b"one")]).await;
    flux.publish(&other, "GitRepository", "a", &artifact, json!({})).await;
    other.apply("fn", from("GitRepository", "")).await;
    other.ready("fn").await;

    let statuses = other.history("fn");
    assert!(statuses.iter().all(|status| !status.to_string().contains("its turn")), "{statuses:?}");
    assert_mentions(&w.reconciling("hangs-39", "Progressing").await, &["waits for its turn"]);
    assert_mentions(&w.reconciling("hangs-0", "DependencyMissing").await, &["timed out"]);
}

#[tokio::test]
async fn a_bootstrap_from_a_bucket_runs_and_one_from_git_keeps_its_mode() {
    let (w, flux) = tokio::join!(World::start(), SourceController::start());
    let tree = build_with_mode(&[("bootstrap", b"#!/bin/sh")], 0o600).await;
    for (name, kind, mode) in [("a", "Bucket", 0o755), ("b", "GitRepository", 0o644)] {
        flux.publish(&w, kind, "v1", &tree, json!({})).await;
        w.deploy(name, from(kind, "")).await;
        let zip = zip::ZipArchive::new(std::io::Cursor::new(w.aws.running_zip(name).unwrap()));
        assert_eq!(zip.unwrap().by_name("bootstrap").unwrap().unix_mode().unwrap() & 0o777, mode);
    }
}

#[tokio::test]
async fn digest_warns_of_all_that_flux_leaves_out_and_gives_the_digest_without_it() {
    let (w, flux) = tokio::join!(World::start(), SourceController::start());
    let (tree, output) =
        (tempfile::TempDir::new().unwrap(), tempfile::NamedTempFile::new().unwrap());
    let path = tree.path().to_str().unwrap();
    let dropped = ["logo.png", "deps/a.tar.gz", "deps/.gitignore", "a.zip/b"];
    for name in dropped.iter().chain(&["app.py", "LOGO.PNG", "zip"]) {
        std::fs::create_dir_all(tree.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(tree.path().join(name), name).unwrap();
    }
    std::os::unix::fs::symlink("app.py", tree.path().join("main.py")).unwrap();
    let args = ["build", "artifact", "--path", path, "--output", output.path().to_str().unwrap()];
    run("flux", &args, "").await.ok();
    flux.publish(&w, "GitRepository", "v1", &std::fs::read(&output).unwrap(), json!({})).await;

    let digest = offline(&["digest", path], "").await;

    assert_mentions(&digest.stderr, &dropped);
    assert_mentions(&digest.stderr, &["leaves out links", "main.py", "spec.ignore"]);
    let without = digest.stderr.split("the digest is ").nth(1).unwrap().split('.').next().unwrap();
    assert_ne!(without, digest.stdout.trim());
    w.deploy("fn", with(from("GitRepository", ""), json!({"code": {"sha256": without}}))).await;
}
