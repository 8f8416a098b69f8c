//! The CustomResourceDefinitions: what the derives give, plus what they cannot express.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::CustomResourceExt;
use serde_json::{Value, json};

use super::account::Account;
use super::function::LambdaFunction;
use super::http_api::HttpApi;
use super::layer::LambdaLayer;
use super::rules::Rule;
use super::transitions;

/// Returns every CRD, as a manifest.
pub fn all() -> serde_json::Result<Vec<Value>> {
    Ok(vec![
        finish(&LambdaFunction::crd(), &transitions::function_rules())?,
        finish(&LambdaLayer::crd(), &transitions::layer_rules())?,
        finish(&HttpApi::crd(), &transitions::http_api_rules())?,
        finish(&Account::crd(), &[])?,
    ])
}

/// Turns a derived CRD into its manifest. `rules` apply to the object as a whole.
fn finish(crd: &CustomResourceDefinition, rules: &[Rule]) -> serde_json::Result<Value> {
    let mut crd = serde_json::to_value(crd)?;
    if let Some(root) = crd.pointer_mut("/spec/versions/0/schema/openAPIV3Schema") {
        tidy(root);
        for rule in rules {
            rule.add_to(root);
        }
        limit_name_length(root);
        add_default_status(root);
    }
    protect_from_pruning(&mut crd);
    // Argo CD shows an empty list, which the API server drops, as a lasting difference.
    drop_empty(&mut crd);
    Ok(crd)
}

/// Gives `metadata.name` a maximum length, which bounds the cost of the rules that read it.
fn limit_name_length(root: &mut Value) {
    if let Some(Value::Object(properties)) = root.get_mut("properties") {
        let name = json!({"type": "string", "maxLength": 253});
        let metadata = json!({"type": "object", "properties": {"name": name}});
        properties.insert("metadata".into(), metadata);
    }
}

/// Gives a new object a status, because kstatus reads an object with none as healthy.
fn add_default_status(root: &mut Value) {
    if let Some(Value::Object(status)) = root.pointer_mut("/properties/status") {
        status.insert("default".into(), json!({"observedGeneration": -1}));
    }
}

/// Tells Helm, Argo CD and Flux never to delete the CRD. That would delete its objects, and with
/// them every function in AWS.
fn protect_from_pruning(crd: &mut Value) {
    if let Some(Value::Object(metadata)) = crd.get_mut("metadata") {
        let keep = json!({
            "helm.sh/resource-policy": "keep",
            "argocd.argoproj.io/sync-options": "Prune=false,Delete=false",
            "kustomize.toolkit.fluxcd.io/prune": "disabled",
        });
        metadata.insert("annotations".into(), keep);
    }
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
            // Only the maps of a role's condition ask for this, and they have nothing to tidy.
            ("additionalProperties", entry) if entry.get("nullable").is_some() => {}
            ("items" | "additionalProperties", item) => tidy(item),
            _ => {}
        }
    }
}

/// Removes every null and empty list from the objects in `value`.
pub fn drop_empty(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|_, member| !is_empty(member));
            members.values_mut().for_each(drop_empty);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_empty),
        Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => {}
    }
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || value.as_array().is_some_and(Vec::is_empty)
}
