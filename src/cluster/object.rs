//! One of the operator's own objects, as a reconcile has read it. All kinds share this way to set a
//! finalizer and to write a status.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use k8s_openapi::jiff::Timestamp;
use kube::api::{DynamicObject, Patch, PatchParams};
use kube::{Api, Client, ResourceExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::event;
use super::key::ObjectKey;
use super::request::{MANAGER, api, call, post_params};
use crate::api::crd::drop_empty;
use crate::model::problem::{Lookup, Problem};
use crate::report::events::Event;

/// The spec stays JSON, so that an object whose spec cannot be parsed still gets a status.
pub struct Object<Status> {
    pub key: ObjectKey,
    pub status: Status,
    client: Client,
    raw: DynamicObject,
}

impl<Status: Default + PartialEq + Serialize + DeserializeOwned> Object<Status> {
    /// Reads the object from the API server. A cache could predate the last write of the status.
    pub async fn fetch(client: &Client, key: &ObjectKey) -> Lookup<Self> {
        Ok(read(client, key).await?.map(|raw| Self::new(client, key.clone(), raw)))
    }

    pub fn new(client: &Client, key: ObjectKey, raw: DynamicObject) -> Self {
        // The schema keeps a status readable. One that is not counts as wiped, which is safe.
        let status = raw.data.get("status").and_then(|status| Status::deserialize(status).ok());
        Self { key, status: status.unwrap_or_default(), client: client.clone(), raw }
    }

    pub fn spec(&self) -> &Value {
        self.raw.data.get("spec").unwrap_or(&Value::Null)
    }

    pub fn annotation(&self, name: &str) -> Option<String> {
        self.raw.annotations().get(name).cloned()
    }

    pub fn uid(&self) -> &str {
        self.raw.metadata.uid.as_deref().unwrap_or_default()
    }

    pub fn generation(&self) -> i64 {
        self.raw.metadata.generation.unwrap_or_default()
    }

    pub fn deleted_at(&self) -> Option<Timestamp> {
        self.raw.metadata.deletion_timestamp.as_ref().map(|time| time.0)
    }

    /// Returns the reference that makes this object the owner of another.
    pub fn as_owner(&self) -> OwnerReference {
        let resource = self.key.kind.resource();
        OwnerReference {
            api_version: resource.api_version,
            kind: resource.kind,
            name: self.key.name.clone(),
            uid: self.uid().into(),
            controller: Some(true),
            block_owner_deletion: None,
        }
    }

    pub fn finalizers(&self) -> &[String] {
        self.raw.finalizers()
    }

    pub fn has_finalizer(&self, finalizer: &str) -> bool {
        self.finalizers().iter().any(|name| name == finalizer)
    }

    /// kube-runtime's `finalizer` helper is not used. It lets an object go after any `Ok`, even a
    /// requeue, and a deletion in AWS takes several reconciles.
    pub async fn add_finalizer(&mut self, finalizer: &str) -> Result<(), Problem> {
        if self.has_finalizer(finalizer) {
            return Ok(());
        }
        self.set_finalizers([self.finalizers(), &[finalizer.into()]].concat()).await
    }

    pub async fn remove_finalizer(&mut self, finalizer: &str) -> Result<(), Problem> {
        if !self.has_finalizer(finalizer) {
            return Ok(());
        }
        let others = self.finalizers().iter().filter(|name| *name != finalizer);
        self.set_finalizers(others.cloned().collect()).await
    }

    async fn set_finalizers(&mut self, finalizers: Vec<String>) -> Result<(), Problem> {
        // The resourceVersion keeps this from undoing someone else's change to the list.
        let patch = Patch::Merge(json!({"metadata": {
            "resourceVersion": self.raw.metadata.resource_version,
            "finalizers": finalizers,
        }}));
        let params = PatchParams { field_manager: Some(MANAGER.into()), ..PatchParams::default() };
        let api = api_of(&self.client, &self.key);
        self.raw = call("set the finalizer", api.patch(&self.key.name, &params, &patch)).await?;
        Ok(())
    }

    /// Stores a status unless it is unchanged, and then publishes its Events.
    ///
    /// The status is replaced whole, under the `resourceVersion` that was read. A partial or stale
    /// write could make an object read as healthy.
    pub async fn record(&mut self, (status, events): (Status, Vec<Event>)) -> Result<(), Problem> {
        if status != self.status {
            let mut json = json!(status);
            drop_empty(&mut json);
            let mut next = self.raw.clone();
            if let Some(members) = next.data.as_object_mut() {
                members.insert("status".into(), json);
            }
            let api = api_of(&self.client, &self.key);
            let params = post_params();
            let request = api.replace_status(&self.key.name, &params, &next);
            self.raw = call("write the status", request).await?;
            self.status = status;
        }
        for event in &events {
            self.publish(event).await;
        }
        Ok(())
    }

    pub async fn publish(&self, event: &Event) {
        event::publish(&self.client, &self.key, &self.raw.metadata, event).await;
    }
}

pub async fn read(client: &Client, key: &ObjectKey) -> Lookup<DynamicObject> {
    let doing = format!("read {} {key}", key.kind.as_str());
    call(&doing, api_of(client, key).get_opt(&key.name)).await
}

fn api_of(client: &Client, key: &ObjectKey) -> Api<DynamicObject> {
    api(client, &key.kind.resource(), &key.namespace)
}
