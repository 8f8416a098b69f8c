//! The CustomResourceDefinitions: what the derives give, plus what they cannot express.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::CustomResourceExt;
use serde_json::{Value, json};

use super::account::Account;
use super::function::LambdaFunction;
use super::layer::LambdaLayer;
use super::rules::Rule;
use super::transitions;

/// Every CRD, as a manifest.
pub fn all() -> serde_json::Result<Vec<Value>> {
    Ok(vec![
        finish(&LambdaFunction::crd(), &transitions::function_rules())?,
        finish(&LambdaLayer::crd(), &transitions::location_rules("layerName", "layerVersionArn"))?,
        finish(&Account::crd(), &[])?,
    ])
}

fn finish(crd: &CustomResourceDefinition, rules: &[Rule]) -> serde_json::Result<Value> {
    let mut crd = serde_json::to_value(crd)?;
    if let Some(root) = crd.pointer_mut("/spec/versions/0/schema/openAPIV3Schema") {
        tidy(root);
        for rule in rules {
            rule.add_to(root);
        }
        if let Some(Value::Object(properties)) = root.get_mut("properties") {
            // Bounds the cost of the rules that read the name.
            let name = json!({"type": "string", "maxLength": 253});
            let metadata = json!({"type": "object", "properties": {"name": name}});
            properties.insert("metadata".into(), metadata);
        }
        // kstatus reads an object with no status as healthy.
        if let Some(Value::Object(status)) = root.pointer_mut("/properties/status") {
            status.insert("default".into(), json!({"observedGeneration": -1}));
        }
    }
    if let Some(Value::Object(metadata)) = crd.get_mut("metadata") {
        // Deleting a CRD deletes its objects, and with them every function in AWS.
        let keep = json!({
            "helm.sh/resource-policy": "keep",
            "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
            "kustomize.toolkit.fluxcd.io/prune": "disabled",
        });
        metadata.insert("annotations".into(), keep);
    }
    // Argo CD shows an empty list, which the API server drops, as a lasting difference.
    drop_empty(&mut crd);
    Ok(crd)
}

/// Removes defaults, which live in code, and `nullable`, so that the API server drops a key with no
/// value. Joins the lines of descriptions.
fn tidy(schema: &mut Value) {
    let Some(schema) = schema.as_object_mut() else {
        return;
    };
    schema.shift_remove("default");
    schema.shift_remove("nullable");
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.split_whitespace().collect::<Vec<_>>().join(" ");
    }
    for (key, value) in schema {
        match (key.as_str(), value) {
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(tidy),
            ("items" | "additionalProperties", item) => tidy(item),
            _ => {}
        }
    }
}

/// Removes every null and empty list from the objects in `value`.
pub fn drop_empty(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|_, v| !v.is_null() && v.as_array().is_none_or(|v| !v.is_empty()));
            members.values_mut().for_each(drop_empty);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_empty),
        _ => {}
    }
}
