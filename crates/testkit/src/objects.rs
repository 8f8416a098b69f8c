//! What a user does to the objects of one kind, and waiting for what comes of it.

use std::sync::Arc;

use kube::api::{
    ApiResource, DeleteParams, DynamicObject, GroupVersionKind, ListParams, Patch, PatchParams,
};
use kube::{Api, Client};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::record::Record;
use super::{ACCOUNT, condition, eventually};

pub fn api(client: &Client, namespace: &str, kind: &str) -> Api<DynamicObject> {
    let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(
        group_version(kind).0,
        group_version(kind).1,
        kind,
    ));
    match kind {
        ACCOUNT => Api::all_with(client.clone(), &resource),
        _ => Api::namespaced_with(client.clone(), namespace, &resource),
    }
}

fn group_version(kind: &str) -> (&'static str, &'static str) {
    match kind {
        "Secret" | "ConfigMap" | "Event" => ("", "v1"),
        "GitRepository" | "OCIRepository" | "Bucket" | "ExternalArtifact" => {
            ("source.toolkit.fluxcd.io", "v1")
        }
        _ => ("lambda-operator.dev", "v1alpha1"),
    }
}

#[derive(Clone)]
pub struct Objects {
    pub namespace: String,
    pub client: Client,
    pub(super) kind: &'static str,
    pub(super) record: Arc<Mutex<Record>>,
}

impl Objects {
    pub fn of(&self, kind: &'static str) -> Self {
        Self { kind, ..self.clone() }
    }

    pub fn api(&self) -> Api<DynamicObject> {
        api(&self.client, &self.namespace, self.kind)
    }

    /// Every status that the object has had, oldest first.
    pub fn history(&self, name: &str) -> Vec<Value> {
        let record = self.record.lock();
        let versions = record
            .objects
            .iter()
            .filter(|o| o["kind"] == self.kind && o["metadata"]["name"] == name);
        versions.map(|object| object["status"].clone()).collect()
    }

    /// Server-side apply. The error is the API server's message.
    pub async fn try_put(
        &self,
        kind: &'static str,
        name: &str,
        mut object: Value,
    ) -> Result<(), String> {
        let (group, version) = group_version(kind);
        object["apiVersion"] = format!("{group}/{version}").trim_start_matches('/').into();
        object["kind"] = kind.into();
        object["metadata"]["name"] = name.into();
        let params = PatchParams::apply("user").force();
        match self.of(kind).api().patch(name, &params, &Patch::Apply(object)).await {
            Ok(_) => Ok(()),
            Err(kube::Error::Api(status)) => Err(status.message),
            Err(error) => panic!("{error}"),
        }
    }

    pub async fn try_apply(&self, name: &str, spec: Value) -> Result<(), String> {
        self.try_put(self.kind, name, json!({"spec": spec})).await
    }

    /// Creates the object, or replaces its spec.
    pub async fn apply(&self, name: &str, spec: Value) {
        self.try_apply(name, spec).await.unwrap();
    }

    /// Merges `changes` into the spec; null removes a field.
    pub async fn edit(&self, name: &str, changes: Value) {
        let spec = self.object(name).await["spec"].take();
        self.apply(name, super::with(spec, changes)).await;
    }

    pub async fn secret(&self, name: &str, data: Value) {
        let encoded = data.as_object().unwrap().iter().map(|(key, value)| {
            (key.clone(), fake_aws::base64_of(value.as_str().unwrap().as_bytes()).into())
        });
        let data = Value::Object(encoded.collect());
        self.try_put("Secret", name, json!({"data": data})).await.unwrap();
    }

    pub async fn config_map(&self, name: &str, data: Value) {
        self.try_put("ConfigMap", name, json!({"data": data})).await.unwrap();
    }

    pub async fn delete(&self, name: &str) {
        self.api().delete(name, &DeleteParams::default()).await.unwrap();
    }

    pub async fn gone(&self, name: &str) {
        let what = format!("{name} to go");
        eventually(&what, async || self.api().get_opt(name).await.unwrap().is_none().then_some(()))
            .await;
    }

    pub async fn object(&self, name: &str) -> Value {
        json!(self.api().get(name).await.unwrap())
    }

    pub async fn status(&self, name: &str) -> Value {
        self.object(name).await["status"].take()
    }

    /// Waits for a status of the current generation for which `wanted` is true.
    pub async fn until(&self, name: &str, what: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        eventually(&format!("{name}: {what}"), async || {
            let object = self.object(name).await;
            let status = &object["status"];
            let current = status["observedGeneration"] == object["metadata"]["generation"];
            // No test goes on from a status that was not held against the invariants.
            (current && wanted(status) && self.history(name).contains(status))
                .then(|| status.clone())
        })
        .await
    }

    pub async fn ready(&self, name: &str) -> Value {
        self.until(name, "Ready", |status| condition(status, "Ready")["status"] == "True").await
    }

    /// Waits for `Reconciling` with this reason, and returns its message.
    pub async fn reconciling(&self, name: &str, reason: &str) -> String {
        self.message(name, "Reconciling", reason).await
    }

    pub async fn stalled(&self, name: &str, reason: &str) -> String {
        self.message(name, "Stalled", reason).await
    }

    pub async fn message(&self, name: &str, type_: &str, reason: &str) -> String {
        let what = format!("{type_} with {reason}");
        let status = self.until(name, &what, |s| condition(s, type_)["reason"] == reason).await;
        condition(&status, type_)["message"].as_str().unwrap().to_owned()
    }

    /// Gives the annotation a new value, and returns that.
    pub async fn annotate(&self, name: &str, annotation: &str) -> String {
        let token = fastrand::u64(..).to_string();
        let patch = json!({"metadata": {"annotations": {annotation: token}}});
        self.api().patch(name, &PatchParams::default(), &Patch::Merge(patch)).await.unwrap();
        token
    }

    /// Has a full check made now, and returns a status that follows from it.
    pub async fn check(&self, name: &str) -> Value {
        let token = self.annotate(name, "reconcile.fluxcd.io/requestedAt").await;
        self.until(name, "the check", |status| status["lastHandledReconcileAt"] == token).await
    }

    /// A full check, and whatever it takes to be ready after it.
    pub async fn resync(&self, name: &str) -> Value {
        self.check(name).await;
        self.ready(name).await
    }

    /// As a restore from a backup does.
    pub async fn wipe_status(&self, name: &str) {
        self.set_status(name, Value::Null).await;
    }

    pub async fn set_status(&self, name: &str, status: Value) {
        let patch = Patch::Merge(json!({"status": status}));
        self.api().patch_status(name, &PatchParams::default(), &patch).await.unwrap();
    }

    /// The object's Events as "Type Reason: message", oldest first.
    pub async fn events(&self, name: &str) -> Vec<String> {
        let about = format!("involvedObject.kind={},involvedObject.name={name}", self.kind);
        let events = self.of("Event").api().list(&ListParams::default().fields(&about)).await;
        let text = |event: &DynamicObject, key: &str| event.data[key].as_str().unwrap().to_owned();
        let line = |e| format!("{} {}: {}", text(e, "type"), text(e, "reason"), text(e, "message"));
        events.as_ref().unwrap().iter().map(line).collect()
    }

    /// Waits for an Event that starts with "Type Reason".
    pub async fn event(&self, name: &str, start: &str) -> String {
        eventually(start, async || {
            self.events(name).await.into_iter().find(|e| e.starts_with(start))
        })
        .await
    }
}
