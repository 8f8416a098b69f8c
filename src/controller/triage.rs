//! After a start, first checks are spread out. This finds the objects that must not wait for theirs.

use std::time::Duration;

use kube::ResourceExt;
use kube::api::{DynamicObject, ListParams};
use serde::Deserialize;
use serde_json::Value;

use super::context::Context;
use super::inputs::Address;
use super::key::{Key, Kind};
use super::kubernetes::{api, call};
use super::watch::{Target, targets};
use crate::api::REQUESTED_AT;
use crate::api::status::Health;
use crate::model::priority::Priority;
use crate::model::problem::{Problem, Reason};

const PAGE: u32 = 100;

/// If this fails, each object still gets its check, only later.
pub async fn run(context: &Context) {
    for target in targets(&context.settings) {
        while let Err(problem) = list(context, &target).await {
            tracing::warn!("edits from before the start may be late: {}", problem.message);
            if problem.reason == Reason::AccessDenied {
                break;
            }
            tokio::time::sleep(Duration::from_secs(10)).await;
        }
    }
}

async fn list(context: &Context, target: &Target) -> Result<(), Problem> {
    let Some(kind) = target.kind else { return Ok(()) };
    let api = api::<DynamicObject>(&context.client, &target.resource, &target.namespace);
    let mut params =
        ListParams { label_selector: target.selector.clone(), ..ListParams::default().limit(PAGE) };
    loop {
        let page = call(&format!("list {}", target.resource.plural), api.list(&params)).await?;
        for object in &page {
            let key = Key::new(kind, &object.namespace().unwrap_or_default(), &object.name_any());
            // Until its first pass has read them, nothing else knows whom they concern.
            for address in inputs(&key.namespace, object.data.get("spec").unwrap_or(&Value::Null)) {
                context.dependents.add(&key, address);
            }
            if let Some(priority) = haste(object) {
                context.queue.hasten(&key, priority);
            }
        }
        params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
        if params.continue_token.is_none() {
            return Ok(());
        }
    }
}

fn haste(object: &DynamicObject) -> Option<Priority> {
    let has = |pointer| object.data.pointer(pointer).is_some();
    let health = object
        .data
        .get("status")
        .and_then(|status| Health::deserialize(status).ok())
        .unwrap_or_default();
    let ready = health.ready_at(object.metadata.generation.unwrap_or_default());
    let requested = object.annotations().get(REQUESTED_AT);
    let is_requested =
        requested.is_some() && requested != health.last_handled_reconcile_at.as_ref();
    if has("/status/rollout") {
        Some(Priority::Guard)
    } else if ready.is_some_and(|ready| ready.reason == Reason::Progressing.as_str()) {
        Some(Priority::Ongoing)
    } else if ready.is_none() || is_requested || object.metadata.deletion_timestamp.is_some() {
        Some(Priority::Edit)
    } else {
        // Other kinds are watched only once a pass has read them.
        (has("/spec/references") || has("/spec/code/sourceRef")).then_some(Priority::Routine)
    }
}

fn inputs(namespace: &str, spec: &Value) -> Vec<Address> {
    let items = |field| spec.get(field).and_then(Value::as_array).into_iter().flatten();
    let mut all = Vec::new();
    let mut add = |kind: &str, namespace: &str, name: Option<&Value>| {
        let address = |name: &str| Address {
            kind: kind.into(),
            namespace: namespace.into(),
            name: name.into(),
        };
        all.extend(name.and_then(Value::as_str).map(address));
    };
    for item in items("env").chain(items("envFrom")) {
        let either = |one, other| item.pointer(one).or(item.pointer(other));
        add("Secret", namespace, either("/valueFrom/secretKeyRef/name", "/secretRef/name"));
        add(
            "ConfigMap",
            namespace,
            either("/valueFrom/configMapKeyRef/name", "/configMapRef/name"),
        );
    }
    for layer in items("layers") {
        add(Kind::LambdaLayer.into(), namespace, layer.get("name"));
    }
    add("ConfigMap", namespace, spec.pointer("/code/configMap/name"));
    add(Kind::Account.into(), "", spec.pointer("/accountRef/name"));
    all
}
