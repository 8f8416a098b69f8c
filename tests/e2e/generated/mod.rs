//! Files in the repository that must stay in step with the code.

mod component;
mod files;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use testkit::*;

/// The CRDs that the binary prints, each as YAML and parsed.
pub fn crds() -> Vec<(String, Value)> {
    let output = Command::new(binary()).arg("crds").output().unwrap();
    let yaml = String::from_utf8(output.stdout).unwrap();
    let documents = yaml.split("---\n").filter(|document| !document.is_empty());
    documents.map(|text| (text.to_owned(), serde_saphyr::from_str(text).unwrap())).collect()
}

pub fn kinds() -> BTreeSet<String> {
    crds()
        .iter()
        .map(|(_, crd)| crd["spec"]["names"]["kind"].as_str().unwrap().to_owned())
        .collect()
}

pub fn schema_of(crd: &Value) -> &Value {
    &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
}

/// The paths of the fields under a function's `spec`, or under `spec.<parent>` or its items.
pub fn spec_fields(parent: &str) -> Vec<String> {
    let (_, crd) = crds().remove(0);
    let mut schema = &schema_of(&crd)["properties"]["spec"];
    if !parent.is_empty() {
        schema = &schema["properties"][parent];
    }
    let names = schema.get("items").unwrap_or(schema)["properties"].as_object().unwrap().keys();
    names.map(|name| format!("{parent}.{name}").trim_start_matches('.').to_owned()).collect()
}

/// Compares a generated file, or with `UPDATE=1` writes it.
pub fn assert_current(path: &str, text: &str) {
    let file = root().join(path);
    if std::env::var_os("UPDATE").is_some() {
        std::fs::create_dir_all(file.parent().unwrap()).unwrap();
        std::fs::write(&file, text).unwrap();
    }
    let stored = std::fs::read_to_string(file).unwrap_or_default();
    assert!(stored == text, "{path} is stale: run `UPDATE=1 scripts/test generated`");
}

#[test]
fn the_crds_are_current() {
    for (yaml, crd) in crds() {
        let plural = crd["spec"]["names"]["plural"].as_str().unwrap();
        for folder in ["crds", "charts/lambda-operator/definitions"] {
            assert_current(&format!("{folder}/{plural}.yaml"), &yaml);
        }
        assert!(crd.to_string().len() < 250_000, "too large for a client-side apply");
    }
}

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(root().join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|e| e == extension)).collect()
}

#[tokio::test]
async fn the_examples_become_ready() {
    let w = World::with_triggers().await;
    for role in ["orders", "thumbnails", "legacy", "api", "checkout"] {
        w.aws.add_role(role);
    }
    w.secret("hello", serde_json::json!({"greeting": "Hello"})).await;
    w.aws.add_versioned_bucket("shop-artifacts");
    let zip = fake_aws::zip_of(&[("bootstrap", "")]);
    w.aws.put_object("shop-artifacts", "orders.zip", &zip, fake_aws::Checksum::None);
    w.aws.add_subnet("subnet-0123456789abcdef0");
    w.aws.add_security_group("sg-0123456789abcdef0");
    w.aws.add_layer("telemetry", 1);
    w.aws.add_external(fake_aws::External::Queue, "jobs");
    w.aws.add_external(fake_aws::External::Queue, "failed-events");
    w.aws.push_index("thumbnails", "main", &["arm64"]);
    made_by_hand(
        &w.aws,
        "legacy-reports",
        "",
        serde_json::json!({"Role": w.aws.role_arn("legacy"), "Timeout": 60}),
    );

    kubectl(&w.namespace, &["apply", "-f", "examples"]).await.ok();

    let wait = ["wait", "--for=condition=Ready", "lambda", "--all", "--timeout=60s"];
    let ready = kubectl(&w.namespace, &wait).await.ok();
    assert!(ready.lines().count() >= files("examples", "yaml").len(), "{ready}");
}
