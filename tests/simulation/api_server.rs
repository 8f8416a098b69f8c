//! As much of an API server as a pass needs: one namespace, with resource versions and finalizers.

use std::collections::BTreeMap;

use fake_aws::base64_of;
use serde_json::{Value, json};
use testkit::FUNCTION;

#[derive(Clone, Default)]
pub struct ApiServer {
    pub functions: BTreeMap<String, Value>,
    pub secrets: BTreeMap<String, String>,
    revision: u64,
}

pub fn failure(code: u16, reason: &str) -> (u16, Value) {
    (
        code,
        json!({"kind": "Status", "status": "Failure", "code": code, "reason": reason, "message": reason}),
    )
}

impl ApiServer {
    pub fn apply(&mut self, name: &str, spec: Value) {
        let new = json!({
            "apiVersion": "lambda-operator.dev/v1alpha1", "kind": FUNCTION,
            "metadata": {"name": name, "namespace": "default", "uid": self.revision.to_string(), "generation": 0},
            "status": {"observedGeneration": -1},
        });
        let object = self.functions.entry(name.into()).or_insert(new);
        if object["spec"] != spec {
            object["spec"] = spec;
            object["metadata"]["generation"] =
                json!(object["metadata"]["generation"].as_u64().unwrap() + 1);
            self.change(name, |_| {});
        }
    }

    /// Returns the object, which is gone if it is being deleted and has no finalizer.
    pub fn change(&mut self, name: &str, change: impl FnOnce(&mut Value)) -> Option<Value> {
        let object = self.functions.get_mut(name)?;
        change(object);
        self.revision += 1;
        object["metadata"]["resourceVersion"] = json!(self.revision.to_string());
        if is_deleted(object) && object["metadata"]["finalizers"][0].is_null() {
            return self.functions.remove(name);
        }
        Some(object.clone())
    }

    /// `path` is what follows the namespace.
    pub fn answer(&mut self, method: &str, path: &[&str], mut body: Value) -> (u16, Value) {
        let found = match (method, path) {
            ("POST", ["events"]) => Some(body),
            ("GET", ["secrets", name]) => self.secrets.get(*name).map(|value| {
                json!({"apiVersion": "v1", "kind": "Secret", "data": {"key": base64_of(value.as_bytes())}})
            }),
            ("GET", ["lambdafunctions"]) => {
                Some(json!({"metadata": {}, "items": self.functions.values().collect::<Vec<_>>()}))
            }
            ("GET", ["lambdalayers" | "awsaccounts"]) => Some(json!({"metadata": {}, "items": []})),
            ("GET", ["lambdafunctions", name]) => self.functions.get(*name).cloned(),
            (_, ["lambdafunctions", name, ..]) if self.is_stale(name, &body) => return failure(409, "Conflict"),
            ("PUT", ["lambdafunctions", name, "status"]) => self.change(name, |object| object["status"] = body["status"].take()),
            ("PATCH", ["lambdafunctions", name]) => self.change(name, |object| {
                object["metadata"]["finalizers"] = body["metadata"]["finalizers"].take();
            }),
            _ => panic!("the API server's stand-in cannot {method} {path:?}"),
        };
        found.map_or_else(|| failure(404, "NotFound"), |object| (200, object))
    }

    fn is_stale(&self, name: &str, sent: &Value) -> bool {
        let version = |object: &Value| object["metadata"]["resourceVersion"].clone();
        self.functions.get(name).is_some_and(|object| version(object) != version(sent))
    }
}

pub fn is_deleted(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}
