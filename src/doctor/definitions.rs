//! Are the CRDs there, and are they this release's?

use std::collections::BTreeSet;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::Client;
use kube::api::ApiResource;
use serde_json::Value;

use super::finding::{Findings, Level};
use crate::api::crd;
use crate::cluster::{Fetcher, ObjectKind};
use crate::model::problem::listing;

const APPLY: &str = "install or upgrade the chart, or run `lambda-operator crds | kubectl apply \
                     --server-side -f -`";

/// Returns false if a CRD is known to be missing.
pub async fn check(client: &Client, mut findings: Findings<'_>) -> bool {
    let fetcher = Fetcher::new(client.clone());
    let resource = ApiResource::erase::<CustomResourceDefinition>(&());
    let mut current = Vec::new();
    let mut missing = Vec::new();
    for ours in crd::all().unwrap_or_default() {
        let name = ours.pointer("/metadata/name").and_then(Value::as_str).unwrap_or_default();
        match fetcher.object::<Value>(&resource, "", name).await {
            Err(problem) => findings.unread(&format!("whether {name} is installed"), &problem),
            Ok(None) if is_optional(&ours) => {
                let what = format!("the cluster lacks {name}, and so can have no such object");
                findings.add(Level::Warning, what, APPLY);
            }
            Ok(None) => missing.push(name.to_owned()),
            Ok(Some(theirs)) => match fault(&ours, &theirs) {
                Some((level, what, cure)) => findings.add(level, format!("{name} {what}"), cure),
                None => current.push(name.to_owned()),
            },
        }
    }
    if !missing.is_empty() {
        findings.add(Level::Fatal, format!("the cluster lacks {}", listing(&missing)), APPLY);
    }
    if !current.is_empty() {
        findings.ok(format!("installed and current: {}", listing(&current)));
    }
    missing.is_empty()
}

fn is_optional(crd: &Value) -> bool {
    let name = crd.pointer("/spec/names/kind").and_then(Value::as_str);
    ObjectKind::all().any(|kind| kind.is_optional() && Some(kind.as_str()) == name)
}

fn fault(ours: &Value, theirs: &Value) -> Option<(Level, String, &'static str)> {
    if theirs.pointer("/metadata/deletionTimestamp").is_some() {
        let cure = "to keep the functions, write deletionPolicy: Retain in each object now; \
                    install the CRD again once it has gone";
        return Some((Level::Fatal, "is being deleted, with all its objects".into(), cure));
    }
    let (our_fields, their_fields) = (fields(ours), fields(theirs));
    let lacking = Vec::from_iter(&our_fields - &their_fields);
    if !lacking.is_empty() {
        let what = format!("lacks {}, which the API server would drop", listing(&lacking));
        return Some((Level::Warning, what, APPLY));
    }
    if their_fields != our_fields {
        let cure = "run the doctor of the operator's release";
        return Some((Level::Warning, "is of a later release than this command".into(), cure));
    }
    let annotations = |crd: &Value| crd.pointer("/metadata/annotations")?.as_object().cloned();
    let present = annotations(theirs).unwrap_or_default();
    let lost = annotations(ours)?.into_iter().find(|(key, _)| !present.contains_key(key))?.0;
    let what = format!("lacks the annotation {lost}, so pruning it would delete every function");
    Some((Level::Warning, what, APPLY))
}

/// Returns the path of each field.
fn fields(crd: &Value) -> BTreeSet<String> {
    let root = crd.pointer("/spec/versions/0/schema/openAPIV3Schema");
    let mut pending: Vec<_> = root.map(|root| (String::new(), root)).into_iter().collect();
    let mut all = BTreeSet::new();
    while let Some((path, schema)) = pending.pop() {
        let properties = schema.get("items").unwrap_or(schema).get("properties");
        for (name, field) in properties.and_then(Value::as_object).into_iter().flatten() {
            all.insert(format!("{path}{name}"));
            pending.push((format!("{path}{name}."), field));
        }
    }
    all
}
