//! As much of an API server as the operator needs: one namespace, with resource versions,
//! finalizers and watches.

use std::collections::BTreeMap;

use bytes::Bytes;
use fake_aws::base64_of;
use futures::channel::mpsc;
use futures::{Stream, StreamExt};
use serde_json::{Value, json};
use testkit::FUNCTION;

#[derive(Clone, Default)]
pub struct ApiServer {
    pub functions: BTreeMap<String, Value>,
    secrets: BTreeMap<String, String>,
    revision: u64,
    /// Every event so far, with its revision and its resource.
    events: Vec<(u64, &'static str, Bytes)>,
    /// By resource. `None` makes the task that reads the watch panic.
    watches: Vec<(String, mpsc::UnboundedSender<Option<Bytes>>)>,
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
        let object = object.clone();
        let is_gone = is_deleted(&object) && object["metadata"]["finalizers"][0].is_null();
        if is_gone {
            self.functions.remove(name);
        }
        let change = if is_gone { "DELETED" } else { "MODIFIED" };
        self.announce("lambdafunctions", change, &object["metadata"]);
        Some(object)
    }

    pub fn put_secret(&mut self, name: &str, value: &str) {
        self.secrets.insert(name.into(), value.into());
        self.revision += 1;
        let version = self.revision.to_string();
        let metadata = json!({"name": name, "namespace": "default", "resourceVersion": version});
        self.announce("secrets", "MODIFIED", &metadata);
    }

    fn announce(&mut self, resource: &'static str, change: &str, metadata: &Value) {
        let line = format!("{{\"type\":\"{change}\",\"object\":{{\"metadata\":{metadata}}}}}\n");
        let line = Bytes::from(line);
        self.watches.retain(|(watched, sender)| {
            watched != resource || sender.unbounded_send(Some(line.clone())).is_ok()
        });
        self.events.push((self.revision, resource, line));
    }

    /// Returns the events of a resource after a revision, one line each.
    pub fn watch(&mut self, resource: &str, after: u64) -> impl Stream<Item = Bytes> + use<> {
        let (sender, lines) = mpsc::unbounded();
        for (revision, _, line) in self.events.iter().filter(|event| event.1 == resource) {
            if *revision > after {
                sender.unbounded_send(Some(line.clone())).unwrap();
            }
        }
        self.watches.retain(|(_, sender)| !sender.is_closed());
        self.watches.push((resource.into(), sender));
        lines.map(|line| line.unwrap_or_else(|| panic_quietly()))
    }

    pub fn make_watches_panic(&mut self) {
        for (_, sender) in self.watches.drain(..) {
            let _ = sender.unbounded_send(None);
        }
    }

    /// A copy that no one watches yet.
    pub fn fork(&self) -> Self {
        Self { watches: Vec::new(), ..self.clone() }
    }

    /// `path` is what follows the namespace.
    pub fn answer(&mut self, method: &str, path: &[&str], mut body: Value) -> (u16, Value) {
        let found = match (method, path) {
            ("POST", ["events"]) => Some(body),
            ("GET", ["secrets", name]) => self.secrets.get(*name).map(|value| {
                json!({"apiVersion": "v1", "kind": "Secret", "data": {"key": base64_of(value.as_bytes())}})
            }),
            ("GET", ["lambdafunctions"]) => Some(self.list(self.functions.values())),
            ("GET", ["secrets"]) => {
                let metadata = |name| json!({"metadata": {"name": name, "namespace": "default"}});
                Some(self.list(&self.secrets.keys().map(metadata).collect::<Vec<_>>()))
            }
            ("GET", ["lambdalayers" | "awsaccounts" | "configmaps"]) => Some(self.list([])),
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

    fn list<'a>(&self, items: impl IntoIterator<Item = &'a Value>) -> Value {
        let metadata = json!({"resourceVersion": self.revision.to_string()});
        json!({"metadata": metadata, "items": Vec::from_iter(items)})
    }

    fn is_stale(&self, name: &str, sent: &Value) -> bool {
        let version = |object: &Value| object["metadata"]["resourceVersion"].clone();
        self.functions.get(name).is_some_and(|object| version(object) != version(sent))
    }
}

pub fn is_deleted(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

/// A panic that a test asks for. It skips the panic message.
pub fn panic_quietly() -> ! {
    std::panic::resume_unwind(Box::new(()))
}
