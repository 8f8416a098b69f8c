//! As much of an API server as the operator needs, with resource versions, finalizers and watches
//! of all namespaces.

use std::collections::BTreeMap;

use bytes::Bytes;
use futures::channel::mpsc;
use futures::{Stream, StreamExt};
use serde_json::{Value, json};
use testkit::{ACCOUNT, API, FUNCTION, LAYER};

pub const FUNCTIONS: &str = "lambdafunctions";
pub const LAYERS: &str = "lambdalayers";
pub const APIS: &str = "httpapis";
pub const ACCOUNTS: &str = "awsaccounts";
pub const SECRETS: &str = "secrets";
pub const CONFIG_MAPS: &str = "configmaps";
/// A kind that the operator watches only while a reference names it.
pub const SERVICES: &str = "services";

const OURS: &str = "lambda-operator.dev/v1alpha1";
const KINDS: [(&str, &str, &str); 7] = [
    (FUNCTIONS, OURS, FUNCTION),
    (LAYERS, OURS, LAYER),
    (APIS, OURS, API),
    (ACCOUNTS, OURS, ACCOUNT),
    (SECRETS, "v1", "Secret"),
    (CONFIG_MAPS, "v1", "ConfigMap"),
    (SERVICES, "v1", "Service"),
];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Id {
    pub resource: String,
    /// Empty for an account.
    pub namespace: String,
    pub name: String,
}

impl Id {
    pub fn new(resource: &str, namespace: &str, name: &str) -> Self {
        Self { resource: resource.into(), namespace: namespace.into(), name: name.into() }
    }

    /// Reads a request's path. The name is empty for a list or a watch.
    pub fn in_path(path: &str) -> Self {
        let rest = path.split_once("/v1alpha1/").or(path.split_once("/v1/"));
        match rest.map_or("", |(_, rest)| rest).split('/').collect::<Vec<_>>()[..] {
            ["namespaces", namespace, resource] => Self::new(resource, namespace, ""),
            ["namespaces", namespace, resource, name, ..] => Self::new(resource, namespace, name),
            [resource, name, ..] => Self::new(resource, "", name),
            ref resource => Self::new(resource[0], "", ""),
        }
    }
}

/// A name alone is that of a function in the namespace `default`.
impl<T: AsRef<str> + ?Sized> From<&T> for Id {
    fn from(name: &T) -> Self {
        Self::new(FUNCTIONS, "default", name.as_ref())
    }
}

#[derive(Clone, Default)]
pub struct ApiServer {
    pub objects: BTreeMap<Id, Value>,
    revision: u64,
    /// Every event so far, with its revision and its resource.
    events: Vec<(u64, String, Bytes)>,
    /// By resource. `None` makes the task that reads the watch panic.
    watches: Vec<(String, mpsc::UnboundedSender<Option<Bytes>>)>,
}

pub fn failure(code: u16, reason: &str) -> (u16, Value) {
    let status = json!({
        "kind": "Status", "status": "Failure", "code": code, "reason": reason, "message": reason,
    });
    (code, status)
}

impl ApiServer {
    /// Creates the object or changes it, so that its `spec` or `data` is `value`.
    pub fn put(&mut self, id: &Id, field: &str, value: Value) {
        let (_, version, kind) = KINDS.iter().find(|kind| kind.0 == id.resource).unwrap();
        let namespace = Some(&id.namespace).filter(|namespace| !namespace.is_empty());
        let uid = self.revision.to_string();
        let new = json!({
            "apiVersion": version, "kind": kind,
            "metadata": {"name": id.name, "namespace": namespace, "uid": uid, "generation": 0},
            "status": {"observedGeneration": -1},
        });
        let object = self.objects.entry(id.clone()).or_insert(new);
        if object[field] != value {
            object[field] = value;
            object["metadata"]["generation"] =
                json!(object["metadata"]["generation"].as_u64().unwrap() + 1);
            self.change(id, |_| {});
        }
    }

    /// Returns the object, which is gone if it is being deleted and has no finalizer.
    pub fn change(&mut self, id: &Id, change: impl FnOnce(&mut Value)) -> Option<Value> {
        let object = self.objects.get_mut(id)?;
        change(object);
        self.revision += 1;
        object["metadata"]["resourceVersion"] = json!(self.revision.to_string());
        let object = object.clone();
        let is_gone = is_deleted(&object) && object["metadata"]["finalizers"][0].is_null();
        if is_gone {
            self.objects.remove(id);
        }
        let change = if is_gone { "DELETED" } else { "MODIFIED" };
        self.announce(&id.resource, change, &object["metadata"]);
        Some(object)
    }

    fn announce(&mut self, resource: &str, change: &str, metadata: &Value) {
        let line = format!("{{\"type\":\"{change}\",\"object\":{{\"metadata\":{metadata}}}}}\n");
        let line = Bytes::from(line);
        self.watches.retain(|(watched, sender)| {
            watched != resource || sender.unbounded_send(Some(line.clone())).is_ok()
        });
        self.events.push((self.revision, resource.into(), line));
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

    pub fn is_watched(&self, resource: &str) -> bool {
        self.watches.iter().any(|(watched, sender)| watched == resource && !sender.is_closed())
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

    /// The only PUT is that of a status, and the only PATCH that of the finalizers.
    pub fn answer(&mut self, method: &str, id: &Id, mut body: Value) -> (u16, Value) {
        let found = match method {
            "POST" if id.resource == "events" => Some(body),
            "GET" if id.resource.is_empty() => Some(core_kinds()),
            "GET" if id.name.is_empty() => Some(self.list(&id.resource)),
            "GET" => self.objects.get(id).cloned(),
            _ if self.is_stale(id, &body) => return failure(409, "Conflict"),
            "PUT" => self.change(id, |object| object["status"] = body["status"].take()),
            "PATCH" => self.change(id, |object| {
                object["metadata"]["finalizers"] = body["metadata"]["finalizers"].take();
            }),
            _ => panic!("the API server's stand-in cannot {method} {id:?}"),
        };
        found.map_or_else(|| failure(404, "NotFound"), |object| (200, object))
    }

    fn list(&self, resource: &str) -> Value {
        let metadata = json!({"resourceVersion": self.revision.to_string()});
        let items = self.objects.iter().filter(|(id, _)| id.resource == resource);
        json!({"metadata": metadata, "items": items.map(|item| item.1).collect::<Vec<_>>()})
    }

    fn is_stale(&self, id: &Id, sent: &Value) -> bool {
        let version = |object: &Value| object["metadata"]["resourceVersion"].clone();
        self.objects.get(id).is_some_and(|object| version(object) != version(sent))
    }
}

/// The answer to the discovery of `v1`.
fn core_kinds() -> Value {
    let resources = KINDS.iter().filter(|kind| kind.1 == "v1").map(|(name, _, kind)| {
        json!({"name": name, "singularName": "", "kind": kind, "namespaced": true, "verbs": []})
    });
    json!({"groupVersion": "v1", "resources": resources.collect::<Vec<_>>()})
}

pub fn is_deleted(object: &Value) -> bool {
    object["metadata"]["deletionTimestamp"].is_string()
}

/// A panic that a test asks for. It skips the panic message.
pub fn panic_quietly() -> ! {
    std::panic::resume_unwind(Box::new(()))
}
