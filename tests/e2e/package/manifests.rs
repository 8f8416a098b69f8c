//! What is read, printed and written back.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;
use testkit::*;

use super::{HANDLER, Project, SOURCE, layer, set_mode, sourced};

const FILE: &str = "\
# Ours.
apiVersion: lambda-operator.dev/v1alpha1
kind: LambdaFunction
metadata:
  name: fn   # in AWS too
  annotations: {lambda-operator.dev/source: .}
spec:
  runtime: 'python3.13'
  handler: app.handler

  # Why it is so.
  tags:
    team: shop
";

#[tokio::test]
async fn write_changes_only_its_own_lines_and_settles_in_the_manifests_own_folder() {
    let project = Project::new().await;
    project.write("app.py", HANDLER);
    let real = project.beside("real.yaml");
    fs::write(&real, FILE.replace('\n', "\r\n")).unwrap();
    set_mode(&real, 0o640);
    fs::remove_file(project.path("app.yaml")).unwrap();
    symlink(&real, project.path("app.yaml")).unwrap();

    for text in ["one", "two"] {
        project.write("data.txt", text);
        let digest = project.digest(&[]).await;
        let digest = digest.as_str().unwrap();
        let answer = project.package(&["--write"]).await;
        assert_eq!((answer.code, answer.stdout.as_str()), (0, ""));
        let code = format!(
            "app.handler\n  code:\n    s3:\n      bucket: artifacts\n      key: {digest}.zip\n    sha256: {digest}\n"
        );
        assert_eq!(
            project.read("app.yaml"),
            FILE.replace("app.handler\n", &code).replace('\n', "\r\n")
        );
        assert!(!project.package(&["--write"]).await.stderr.contains("wrote"));
    }
    assert!(project.path("app.yaml").is_symlink());
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[tokio::test]
async fn no_file_is_written_unless_all_can_be() {
    let project = Project::new().await;
    project.write(
        "later.yaml",
        sourced("broken", "src", json!({"handler": "no.handler"})).to_string(),
    );
    assert_mentions(&project.refusal().await, &["lambdafunction/broken"]);

    let shared = format!("{}---\n", sourced("fine", "src", json!({})));
    let head = format!(
        "apiVersion: lambda-operator.dev/v1alpha1\n  kind: LambdaFunction\n  metadata: {{name: a, annotations: {{{SOURCE}: src}}}}"
    );
    project.write(
        "later.yaml",
        format!(
            "{}- {head}\n  spec: &a {{runtime: python3.13}}\n- {{kind: Other, spec: *a}}",
            shared.replace("---", "\n---")
        ),
    );
    assert_mentions(&project.refusal().await, &["later.yaml cannot be edited", "anchor"]);
    assert_eq!(fs::read_dir(project.path("")).unwrap().count(), 3);
}

#[tokio::test]
async fn all_that_kubectl_takes_is_printed_and_a_secret_only_on_request() {
    let project = Project::new().await;
    let odd = json!({"a": "yes", "b": "0644", "c": "1e3", "d": "\u{1b}[2J", "e": "x\n y\n", "f": "12:30:45", "g": "2026-01-01"});
    let [map, plain] = [("odd", odd.clone()), ("plain", with(odd, json!({"d": null})))]
        .map(|(name, data)| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}));
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"a": SECRET}});
    let kept = json!({"code": {"s3ObjectStorageMode": "REFERENCE"}});
    project.write("more.json", json!([map, plain, secret]).to_string());
    project.declare(&[sourced("fn", "src", kept), manifest("other", inline("one"))]);
    project.write(
        "kustomization.yaml",
        "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n",
    );
    project.write("values.yaml", "replicas: 2\n");
    project.write("src/events/test.json", "{ not: [JSON");
    project.write("src/template.yaml", "apiVersion: v1\nkind: Pod\n");
    project.write("node_modules/x/broken.yml", "[");

    let answer = project.package(&[]).await;

    assert_mentions(&answer.stderr, &["secret/db is left out", "--with-secrets"]);
    crate::input::assert_is_text(&answer.stdout);
    let objects = another_namespace().await;
    let apply = ["create", "--dry-run=client", "-n", &objects.namespace, "-o", "json", "-f", "-"];
    let read = run("kubectl", &apply, &answer.stdout).await.ok();
    let read: Vec<serde_json::Value> =
        serde_json::Deserializer::from_str(&read).into_iter().map(Result::unwrap).collect();
    let names: Vec<_> = read.iter().map(|object| &object["metadata"]["name"]).collect();
    assert_eq!(names, ["fn", "other", "odd", "plain"]);
    assert_eq!(read[0]["spec"]["code"]["s3ObjectStorageMode"], "REFERENCE");
    assert_eq!([&read[2]["data"], &read[3]["data"]], [&map["data"], &plain["data"]]);
    assert!(project.package(&["--with-secrets"]).await.stdout.contains(SECRET));
}

#[tokio::test]
async fn a_manifest_that_cannot_be_packaged_is_refused_with_the_cure() {
    let project = Project::new().await;
    let pinned = json!({"code": {"s3": {"bucket": "b", "key": "k", "version": "7"}}});
    let unquoted = json!({"metadata": {"annotations": {"lambda-operator.dev/install": false}}});
    for (object, words) in [
        (manifest("fn", inline("one")), "has the annotation lambda-operator.dev/source: add it"),
        (sourced("fn", "absent", json!({})), "relative to the manifest's folder"),
        (sourced("fn", "", json!({})), "is empty"),
        (sourced("fn", "src", inline("one")), "spec.code.inline says where the code comes from"),
        (sourced("fn", "src", pinned), "spec.code.s3.version"),
        (sourced("fn", "src", json!({"runtime": null})), "spec.runtime decides"),
        (sourced("fn", "src", json!({"architectures": ["aarch64"]})), "spec.architectures[0]"),
        (with(sourced("fn", "src", json!({})), unquoted), "with the quotes"),
    ] {
        project.declare(&[object]);
        assert_mentions(&project.refusal().await, &[words]);
    }

    let piped = sourced("fn", project.path("src").to_str().unwrap(), json!({})).to_string();
    let args = ["package", "--bucket", BUCKET, "-f", "-", "--write"];
    assert_mentions(&project.command(&args, &piped).await.stderr, &["cannot edit standard input"]);
    assert_eq!(project.command(&args[..5], &piped).await.code, 0);
}

#[tokio::test]
async fn validate_takes_a_source_for_code_and_diff_asks_for_the_package() {
    let project = Project::new().await;
    let validate = ["validate", "--strict", "-f", "-"];
    let both = json!([sourced("fn", "src", json!({})), layer("lib", "src", json!({}))]).to_string();
    assert_eq!(offline(&validate, &both).await.code, 0);

    let misspelt =
        json!({"metadata": {"annotations": {SOURCE: null, "lambda-operator.dev/sorce": "src"}}});
    for (object, words) in [
        (sourced("fn", "src", json!({"handler": null})), "a zip needs runtime and handler"),
        (sourced("fn", "src", inline("one")), "warning: spec.code.inline: `package` refuses it"),
        (
            with(sourced("fn", "src", json!({})), misspelt),
            "did you mean lambda-operator.dev/source?",
        ),
    ] {
        let answer = offline(&validate, object.to_string()).await;
        assert_eq!(answer.code, 1);
        assert_mentions(&answer.stdout, &[words]);
    }

    let diff = project.command(&["diff", "--no-cluster", "-f", "-"], &both).await;
    assert_eq!(diff.code, 2);
    assert_mentions(&diff.stderr, &["fn has a source and no code yet", "package"]);
    assert!(project.aws.all_calls().is_empty());
}

#[tokio::test]
async fn a_broken_manifest_is_not_passed_over_for_lying_in_a_source() {
    let project = Project::new().await;
    project.write("src/k8s/layer.yaml", "apiVersion: lambda-operator.dev/v1alpha1\nspec: [\n");
    assert_mentions(&project.refusal().await, &["k8s/layer.yaml"]);
}
