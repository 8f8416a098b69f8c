//! `schemas/`, under the JSON Schema validator with which Helm checks a chart's values.

use serde_json::{Value, json};
use tempfile::TempDir;
use testkit::*;

async fn judge(object: &Value) -> Output {
    let kind = object["kind"].as_str().unwrap().to_lowercase();
    let schema = root().join(format!("schemas/lambda-operator.dev/{kind}_v1alpha1.json"));
    let chart = TempDir::new().unwrap();
    std::fs::copy(schema, chart.path().join("values.schema.json")).unwrap();
    std::fs::write(chart.path().join("Chart.yaml"), "{apiVersion: v2, name: a, version: 1.0.0}")
        .unwrap();
    let args = ["template", chart.path().to_str().unwrap(), "--values", "-"];
    run("helm", &args, &object.to_string()).await
}

#[tokio::test]
async fn the_schemas_take_the_examples_and_refuse_what_is_misspelt() {
    let aws = fake_aws::FakeAws::in_process();
    let mut objects = vec![manifest("fn", everything(&aws))];
    for example in ["hello", "s3", "api", "rollout", "image", "application", "accounts/shop"] {
        let yaml = std::fs::read_to_string(root().join(format!("examples/{example}.yaml")));
        objects.extend(chart::documents(&yaml.unwrap()));
    }
    objects.retain(|object| object["apiVersion"] == "lambda-operator.dev/v1alpha1");
    let kinds = objects.iter().map(|object| object["kind"].as_str().unwrap().to_owned());
    assert_eq!(kinds.collect::<std::collections::BTreeSet<_>>(), crate::generated::kinds());
    for object in &objects {
        judge(object).await.ok();
    }

    for (change, words) in [
        (json!({"memorySze": 512}), "memorySze"),
        (json!({"memorySize": 1}), "minimum"),
        (json!({"aliases": [{"name": "live", "url": {"authTyp": "NONE"}}]}), "authTyp"),
        (json!({"deletionPolicy": "Orphan"}), "Retain"),
        (json!({"role": null}), "role"),
    ] {
        assert_mentions(
            &judge(&manifest("fn", with(inline("one"), change))).await.error(),
            &[words],
        );
    }
}
