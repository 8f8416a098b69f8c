//! What goes into a zip, and what is refused.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::time::SystemTime;

use fake_aws::{zip_declaring, zip_of};
use serde_json::json;
use testkit::*;

use super::{HANDLER, Project, layer, names, set_mode, sourced, utf16};

fn sparse(project: &Project, name: &str, mebibytes: u64) {
    project.write(name, "");
    File::create(project.path(name)).unwrap().set_len(mebibytes << 20).unwrap();
}

#[tokio::test]
async fn the_same_files_give_the_same_bytes_in_another_folder_and_on_another_day() {
    let (one, other) = (Project::new().await, Project::new().await);
    let text = "many of the same words ".repeat(1000);
    let files =
        [("src/z.txt", 0o644, 0o600), ("src/lib/größe.sh", 0o755, 0o700), ("src/a", 0o664, 0o444)];
    for (name, mode, _) in files {
        one.write(name, &text);
        set_mode(&one.path(name), mode);
    }
    for (name, _, mode) in files.into_iter().rev() {
        other.write(name, &text);
        File::open(other.path(name)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        set_mode(&other.path(name), mode);
    }

    let digest = one.digest(&[]).await;
    assert_eq!(other.digest(&[]).await, digest);

    let modes: Vec<_> = one.zip().await.into_iter().map(|(name, (mode, _))| (name, mode)).collect();
    let expected = [("a", 0o644), ("app.py", 0o644), ("lib/größe.sh", 0o755), ("z.txt", 0o644)];
    assert_eq!(modes, expected.map(|(name, mode)| (name.to_owned(), mode)));
    let stored = one.aws.object(BUCKET, &format!("{}.zip", digest.as_str().unwrap())).unwrap();
    assert!(stored.len() < text.len() / 10, "it is not compressed");
}

#[tokio::test]
async fn secrets_and_environments_stay_out_and_an_ignore_file_has_the_last_word() {
    let project = Project::new().await;
    for name in [
        ".git/config",
        ".env",
        ".env.local",
        "config/prod.env",
        ".npmrc",
        ".venv/x",
        "any/pyvenv.cfg",
        "any/lib/x.py",
        "__pycache__/app.pyc",
        "tests/test_app.py",
        "lib/tests/kept.py",
        "lib/a.log",
        "lib/keep.log",
        "lib/draft.py",
        "draft.py",
        ".env.example",
        "venv/not_one.py",
    ] {
        project.write(&format!("src/{name}"), "x");
    }
    project.write("src/.lambdaignore", utf16("/tests/\n# logs\n*.log\n!keep.log\n!.env.example\n"));
    project.write("src/lib/.lambdaignore", "draft.py");

    assert_eq!(
        names(&project.zip().await),
        [
            ".env.example",
            "app.py",
            "draft.py",
            "lib/keep.log",
            "lib/tests/kept.py",
            "venv/not_one.py"
        ]
    );
}

#[tokio::test]
async fn a_link_is_followed_inside_the_folder_and_refused_where_it_leaves() {
    let project = Project::new().await;
    // A hidden folder is not searched for manifests, which has a refusal of its own for a loop.
    project.declare(&[sourced("fn", ".src", json!({}))]);
    project.write(".src/app.py", HANDLER);
    project.write(".src/lib/util.py", "util");
    project.write("outside.txt", SECRET);
    project.write(".src/.env", SECRET);
    symlink("lib", project.path(".src/alias")).unwrap();
    assert_eq!(project.zip().await["alias/util.py"].1, b"util");

    for (target, words) in [
        ("../../outside.txt", "leaves the folder"),
        ("../.env", "stays out"),
        ("absent", "leads nowhere"),
        ("..", "loop"),
    ] {
        symlink(target, project.path(".src/lib/link")).unwrap();
        assert_mentions(&project.refusal().await, &["link", words, ".lambdaignore"]);
        project.write(".src/.lambdaignore", "link");
        project.digest(&[]).await;
        fs::remove_file(project.path(".src/.lambdaignore")).unwrap();
        fs::remove_file(project.path(".src/lib/link")).unwrap();
    }
}

#[tokio::test]
async fn a_zip_is_uploaded_as_it_is() {
    let project = Project::new().await;
    let zip = zip_of(&[("app.py", HANDLER)]);
    project.write("built.zip", &zip);
    project.declare(&[sourced("fn", "built.zip", json!({}))]);
    let key = format!("{}.zip", project.digest(&[]).await.as_str().unwrap());
    assert_eq!(project.aws.object(BUCKET, &key).unwrap(), zip);

    for (bytes, words) in [
        (zip_of(&[("src/app.py", HANDLER)]), "zip the files in it, and not the folder"),
        (zip[..zip.len() - 9].to_vec(), "no whole zip"),
        (zip_declaring(300 << 20), "padding (300.00 MiB)"),
    ] {
        project.write("built.zip", bytes);
        assert_mentions(&project.refusal().await, &[words]);
    }
}

#[tokio::test]
async fn a_layer_is_laid_out_as_its_runtime_expects() {
    let project = Project::new().await;
    for name in [
        "flat/util.py",
        "flat/bin/tool",
        "flat/lib/libz.so.1",
        "flat/lib/own.socket.py",
        "ready/python/a.py",
        "ready/ca.pem",
    ] {
        project.write(name, "x");
    }
    let of = |runtimes| json!({"compatibleRuntimes": runtimes});
    project.declare(&[
        layer("python", "flat", of(json!(["python3.12", "python3.13"]))),
        layer("node", "flat", of(json!(["nodejs22.x"]))),
        layer("any", "flat", json!({})),
        layer("ready", "ready", of(json!(["python3.13"]))),
    ]);
    let (layers, _) = project.packaged(&[]).await;
    let expected: [&[&str]; 4] = [
        &["bin/tool", "lib/libz.so.1", "python/lib/own.socket.py", "python/util.py"],
        &["bin/tool", "lib/libz.so.1", "nodejs/lib/own.socket.py", "nodejs/util.py"],
        &["bin/tool", "lib/libz.so.1", "lib/own.socket.py", "util.py"],
        &["ca.pem", "python/a.py"],
    ];
    for (layer, expected) in layers.iter().zip(expected) {
        assert_eq!(names(&project.zip_of(layer)), expected);
    }

    project.write("flat/requirements.txt", "six");
    project.declare(&[layer("any", "flat", json!({}))]);
    assert_mentions(&project.refusal().await, &["write compatibleRuntimes"]);
}

#[tokio::test]
async fn a_package_over_the_limit_is_refused_with_its_largest_parts() {
    let project = Project::new().await;
    sparse(&project, "src/models/a.bin", 120);
    sparse(&project, "src/models/b.bin", 100);
    sparse(&project, "src/video.mp4", 30);
    assert_mentions(
        &project.refusal().await,
        &["less than 250.00 MiB", "models/ (220.00 MiB), video.mp4 (30.00 MiB)", ".lambdaignore"],
    );
    assert_eq!(project.aws.count("PutObject"), 0);
}

#[tokio::test]
async fn a_function_and_its_layers_count_together() {
    let project = Project::new().await;
    project.write("fn.zip", zip_declaring(200 << 20));
    project.write("lib.zip", zip_declaring(60 << 20));
    project.declare(&[
        sourced("fn", "fn.zip", json!({"layers": [{"name": "lib"}]})),
        layer("lib", "lib.zip", json!({})),
    ]);
    assert_mentions(
        &project.refusal().await,
        &["lambdafunction/fn", "260.00 MiB", "lib (60.00 MiB)"],
    );
}

#[tokio::test]
async fn a_handler_that_is_not_there_is_refused_with_the_likely_one() {
    let project = Project::new().await;
    project.write("src/index.ts", "export const handler = () => {}");
    project.digest(&[]).await;
    for (spec, words) in [
        (json!({"handler": "ap.handler"}), "did you mean app.handler?"),
        (json!({"handler": "app.handle"}), "app.py has no function handle: did you mean handler?"),
        (json!({"runtime": "nodejs22.x", "handler": "index.handler"}), "are not compiled here"),
        (json!({"runtime": "provided.al2023"}), "a file named bootstrap"),
        (json!({"runtime": "java21"}), "no .class or .jar file"),
    ] {
        project.declare(&[sourced("fn", "src", spec)]);
        assert_mentions(&project.refusal().await, &[words]);
    }

    let from_a_layer = json!({"handler": "apps.handler", "layers": [{"name": "wrapper"}]});
    project.declare(&[sourced("fn", "src", from_a_layer)]);
    project.digest(&[]).await;
}

#[tokio::test]
async fn a_bootstrap_is_executable_and_must_be_for_the_functions_architecture() {
    let project = Project::new().await;
    project.write("out/bootstrap", [&b"\x7fELF"[..], &[0; 14], &[0xb7, 0], &[0; 44]].concat());
    let on = |architecture| json!({"runtime": "provided.al2023", "architectures": [architecture]});
    project.declare(&[sourced("fn", "out", on("arm64"))]);
    assert_eq!(project.zip().await["bootstrap"].0, 0o755);

    project.declare(&[sourced("fn", "out", on("x86_64"))]);
    assert_mentions(&project.refusal().await, &["not built for Linux on x86_64"]);
}

#[tokio::test]
async fn what_is_for_the_cluster_stays_out_of_a_zip_of_the_manifests_own_folder() {
    let project = Project::new().await;
    project.declare(&[sourced("fn", ".", json!({"handler": "src/app.handler"}))]);
    project
        .write("secret.yaml", format!("apiVersion: v1\nkind: Secret\nstringData: {{a: {SECRET}}}"));
    project.write("kustomization.yaml", "resources: [app.yaml]");
    project.write("settings.json", r#"{"apiVersion": 2, "tag": "lambda-operator.dev/owner"}"#);
    assert_eq!(names(&project.zip().await), ["settings.json", "src/app.py"]);
}
