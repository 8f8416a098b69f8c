//! What a user does to objects, and waiting for what comes of it.

use kube::Api;
use kube::api::{
    ApiResource, DeleteParams, DynamicObject, GroupVersionKind, ListParams, Patch, PatchParams,
};
use serde_json::{Value, json};

use super::{World, condition, eventually};

pub const FUNCTION: &str = "LambdaFunction";

pub fn resource(kind: &str) -> ApiResource {
    let (group, version) = match kind {
        "Secret" | "ConfigMap" | "Event" => ("", "v1"),
        _ => ("lambda-operator.dev", "v1alpha1"),
    };
    ApiResource::from_gvk(&GroupVersionKind::gvk(group, version, kind))
}

impl World {
    pub fn api(&self, kind: &str) -> Api<DynamicObject> {
        Api::namespaced_with(self.client.clone(), &self.namespace, &resource(kind))
    }

    /// Server-side apply. The error is the API server's message.
    pub async fn try_put(&self, kind: &str, name: &str, mut object: Value) -> Result<(), String> {
        object["apiVersion"] = resource(kind).api_version.into();
        object["kind"] = kind.into();
        object["metadata"]["name"] = name.into();
        let params = PatchParams::apply("user").force();
        match self
            .api(kind)
            .patch(name, &params, &Patch::Apply(object))
            .await
        {
            Ok(_) => Ok(()),
            Err(kube::Error::Api(status)) => Err(status.message),
            Err(error) => panic!("{error}"),
        }
    }

    pub async fn try_apply(&self, name: &str, spec: Value) -> Result<(), String> {
        self.try_put(FUNCTION, name, json!({"spec": spec})).await
    }

    /// Creates the function's object, or replaces its spec.
    pub async fn apply(&self, name: &str, spec: Value) {
        self.try_apply(name, spec).await.unwrap();
    }

    /// Applies, waits until it is ready, and forgets the calls that took.
    pub async fn deploy(&self, name: &str, spec: Value) -> Value {
        self.apply(name, spec).await;
        let status = self.ready(name).await;
        self.aws.clear_calls();
        status
    }

    /// Merges `changes` into the spec; null removes a field.
    pub async fn edit(&self, name: &str, changes: Value) {
        let spec = self.object(name).await["spec"].take();
        self.apply(name, super::with(spec, changes)).await;
    }

    pub async fn secret(&self, name: &str, data: Value) {
        let encoded = data.as_object().unwrap().iter().map(|(key, value)| {
            (
                key.clone(),
                crate::fake::base64_of(value.as_str().unwrap().as_bytes()).into(),
            )
        });
        let data = Value::Object(encoded.collect());
        self.try_put("Secret", name, json!({"data": data}))
            .await
            .unwrap();
    }

    pub async fn config_map(&self, name: &str, data: Value) {
        self.try_put("ConfigMap", name, json!({"data": data}))
            .await
            .unwrap();
    }

    pub async fn remove(&self, kind: &str, name: &str) {
        self.api(kind)
            .delete(name, &DeleteParams::default())
            .await
            .unwrap();
    }

    pub async fn delete(&self, name: &str) {
        self.remove(FUNCTION, name).await;
    }

    pub async fn gone(&self, name: &str) {
        let api = self.api(FUNCTION);
        let what = format!("{name} to go");
        eventually(&what, async || {
            api.get_opt(name).await.unwrap().is_none().then_some(())
        })
        .await;
    }

    pub async fn object(&self, name: &str) -> Value {
        json!(self.api(FUNCTION).get(name).await.unwrap())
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
            let checked = self.history(name).contains(status);
            (current && checked && wanted(status)).then(|| status.clone())
        })
        .await
    }

    pub async fn ready(&self, name: &str) -> Value {
        self.until(name, "Ready", |status| {
            condition(status, "Ready")["status"] == "True"
        })
        .await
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
        let status = self
            .until(name, &what, |s| condition(s, type_)["reason"] == reason)
            .await;
        condition(&status, type_)["message"]
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// Asks for a full check, without waiting for it. Returns the token.
    pub async fn request_check(&self, kind: &str, name: &str) -> String {
        let token = fastrand::u64(..).to_string();
        let patch =
            json!({"metadata": {"annotations": {"reconcile.fluxcd.io/requestedAt": token}}});
        self.api(kind)
            .patch(name, &PatchParams::default(), &Patch::Merge(patch))
            .await
            .unwrap();
        token
    }

    /// Has a full check made now, and returns the first status that follows from it.
    pub async fn check(&self, name: &str) -> Value {
        let token = self.request_check(FUNCTION, name).await;
        self.until(name, "the check", |status| {
            status["lastHandledReconcileAt"] == token
        })
        .await
    }

    /// A full check, and whatever it takes to be ready after it.
    pub async fn resync(&self, name: &str) -> Value {
        self.check(name).await;
        self.ready(name).await
    }

    /// As a restore from a backup does.
    pub async fn wipe_status(&self, name: &str) {
        let patch = Patch::Merge(json!({"status": null}));
        self.api(FUNCTION)
            .patch_status(name, &PatchParams::default(), &patch)
            .await
            .unwrap();
    }

    /// The object's Events as "Type Reason: message", oldest first.
    pub async fn events(&self, name: &str) -> Vec<String> {
        let about = ListParams::default().fields(&format!("involvedObject.name={name}"));
        let events = self
            .api("Event")
            .list(&about)
            .await
            .unwrap()
            .items
            .into_iter();
        let text = |event: &DynamicObject, key: &str| event.data[key].as_str().unwrap().to_owned();
        events
            .map(|e| {
                format!(
                    "{} {}: {}",
                    text(&e, "type"),
                    text(&e, "reason"),
                    text(&e, "message")
                )
            })
            .collect()
    }

    /// Waits for an Event that starts with "Type Reason".
    pub async fn event(&self, name: &str, start: &str) -> String {
        eventually(start, async || {
            self.events(name)
                .await
                .into_iter()
                .find(|e| e.starts_with(start))
        })
        .await
    }
}
