//! `iam/`, `install.yaml` and `schemas/`.

use serde_json::{Value, json};
use testkit::chart::{CHART, RELEASE};
use testkit::*;

use super::{assert_current, crds, schema_of};

#[tokio::test]
async fn the_iam_files_are_what_the_policy_command_prints() {
    let printed = policy::printed(
        "--account 111122223333 --role-prefix EXECUTION-ROLE-PREFIX --bucket ARTIFACT-BUCKET \
         --kms-key KEY-ID --oidc-issuer oidc.eks.eu-west-1.amazonaws.com/id/CLUSTER-ISSUER-ID",
    );
    for (name, document) in printed.await.as_object().unwrap() {
        let file = if name == "operator" { "policy" } else { name };
        assert_current(&format!("iam/{file}.json"), &format!("{document:#}\n"));
    }
}

const INSTALL_HEADER: &str = "\
# lambda-operator without Helm: see docs/install.md. Set the image before you apply this.
# Never give this file to `kubectl delete`: deleting a CRD deletes every function.
# Generated from the chart by `UPDATE=1 scripts/test generated`.
apiVersion: v1
kind: Namespace
metadata:
  name: lambda-operator
  labels: {pod-security.kubernetes.io/enforce: restricted}
";

#[tokio::test]
async fn install_yaml_is_what_the_chart_renders() {
    let image = "--set=image.repository=lambda-operator";
    let rendered = run("helm", &["template", RELEASE, CHART, "-n", RELEASE, image], "").await.ok();
    let is_of_helm =
        |line: &str| line.starts_with("# Source: ") || line.contains("managed-by: Helm");
    let lines: Vec<_> = rendered.lines().filter(|line| !is_of_helm(line)).collect();
    assert_current("install.yaml", &format!("{INSTALL_HEADER}{}\n", lines.join("\n").trim_end()));
}

/// Makes a part of a CRD's schema a JSON Schema that refuses unknown fields, as `kubectl` does.
fn make_strict(schema: &mut Value) {
    let members = schema.as_object_mut().unwrap();
    members.retain(|key, _| !key.starts_with("x-kubernetes-") && key != "format");
    // Such a null is kept only so that the operator can refuse it.
    members.shift_remove("nullable");
    for (key, member) in members.iter_mut() {
        match key.as_str() {
            "properties" => member.as_object_mut().unwrap().values_mut().for_each(make_strict),
            "items" | "additionalProperties" => make_strict(member),
            _ => {}
        }
    }
    if members.contains_key("properties") {
        members.insert("additionalProperties".into(), false.into());
    }
    // The API server drops a key that has no value.
    let required = members.get("required").cloned().unwrap_or(json!([]));
    let fields = members.get_mut("properties").and_then(Value::as_object_mut);
    for (name, field) in fields.into_iter().flatten() {
        if field["type"].is_string() && !required.as_array().unwrap().contains(&json!(name)) {
            field["type"] = json!([field["type"], "null"]);
            if let Some(choices) = field.get_mut("enum").and_then(Value::as_array_mut) {
                choices.push(Value::Null);
            }
        }
    }
}

#[test]
fn the_json_schemas_are_current() {
    for (_, crd) in crds() {
        let spec = &crd["spec"];
        let [group, version, kind] =
            [&spec["group"], &spec["versions"][0]["name"], &spec["names"]["kind"]]
                .map(|it| it.as_str().unwrap());
        let mut spec = schema_of(&crd)["properties"]["spec"].clone();
        make_strict(&mut spec);
        // The CRD says this in a rule, which an editor does not run.
        if kind == "LambdaFunction" {
            let has = |field: &str, type_: &str| json!({"required": [field], "properties": {field: {"type": type_}}});
            spec["oneOf"] = json!([has("role", "string"), has("managedRole", "object")]);
        }
        let schema = json!({
            "$schema": "http://json-schema.org/draft-07/schema#",
            "title": kind,
            "type": "object",
            "required": ["apiVersion", "kind", "metadata", "spec"],
            "additionalProperties": false,
            "properties": {
                "apiVersion": {"const": format!("{group}/{version}")},
                "kind": {"const": kind},
                "metadata": {"type": "object"},
                "spec": spec,
                "status": {"description": "The operator writes this."},
            },
        });
        let file = format!("schemas/{group}/{}_{version}.json", kind.to_lowercase());
        assert_current(&file, &format!("{schema:#}\n"));
    }
}
