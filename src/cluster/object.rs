//! One of the operator's own objects, as a reconcile has read it. All kinds share this way to set a
//! finalizer and to write a status.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use k8s_openapi::jiff::Timestamp;
use kube::Client;
use kube::api::{DynamicObject, Patch, PatchParams};
use kube::core::Request;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::event;
use super::fetch::{Fetcher, parse, requests};
use super::key::ObjectKey;
use super::request::{MANAGER, call, post_params};
use super::stored::{Meta, Stored};
use crate::api::crd::drop_empty;
use crate::api::rollout::{ABORT, PROMOTE, RETRY, ROLLBACK, Requests};
use crate::model::fingerprint::Fingerprint;
use crate::model::problem::{Lookup, Problem};
use crate::pool::Share;
use crate::report::events::Event;

/// The spec stays JSON, so that an object whose spec cannot be parsed still gets a status.
pub struct Object<Status> {
    pub key: ObjectKey,
    pub status: Status,
    client: Client,
    stored: Stored,
    meta: Meta,
    /// It has only its small fields until [`Self::parse_spec`] has succeeded.
    spec: Value,
    /// What accounts for the memory of a large object.
    share: Option<Share>,
}

/// The body of a write to the status.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct WithStatus<'a> {
    api_version: &'a str,
    kind: &'a str,
    metadata: &'a RawValue,
    spec: Option<&'a RawValue>,
    status: Value,
}

impl<Status: Default + PartialEq + Serialize + DeserializeOwned> Object<Status> {
    /// Reads the object from the API server. A cache could predate the last write of the status.
    pub async fn fetch(fetcher: &Fetcher, key: &ObjectKey) -> Lookup<Self> {
        let Some(answer) = fetcher.get(&key.kind.resource(), &key.namespace, &key.name).await?
        else {
            return Ok(None);
        };
        let object = Self::new(&fetcher.client, key.clone(), &answer.json)?;
        Ok(Some(Self { share: answer.turn, ..object }))
    }

    /// Takes an object that was read as another's input.
    pub fn from_input(
        client: &Client,
        key: ObjectKey,
        input: &DynamicObject,
    ) -> Result<Self, Problem> {
        Self::new(client, key, json!(input).to_string().as_bytes())
    }

    fn new(client: &Client, key: ObjectKey, json: &[u8]) -> Result<Self, Problem> {
        let stored: Stored = parse(json, &key.to_string())?;
        Ok(Self {
            key,
            status: stored.status(),
            client: client.clone(),
            meta: stored.meta(),
            spec: stored.small_fields_of_spec(),
            stored,
            share: None,
        })
    }

    /// Estimates the memory that a reconcile of it takes.
    pub fn weight(&self) -> usize {
        self.stored.weight()
    }

    /// Parses the whole spec. `room` is what its [`Self::weight`] has been given, if it needs any.
    pub fn parse_spec(&mut self, room: Option<Share>) -> Result<(), Problem> {
        self.share = room;
        self.spec = self.stored.spec()?;
        Ok(())
    }

    pub fn spec(&self) -> &Value {
        &self.spec
    }

    pub fn part_of_spec<Part: DeserializeOwned>(&self) -> Option<Part> {
        self.stored.part_of_spec()
    }

    pub fn requests_to_rollouts(&self) -> Requests {
        Requests {
            promote: self.annotation(PROMOTE),
            abort: self.annotation(ABORT),
            retry: self.annotation(RETRY),
            rollback: self.annotation(ROLLBACK),
        }
    }

    pub fn annotation(&self, name: &str) -> Option<String> {
        self.meta.annotations.as_ref()?.get(name).cloned()
    }

    pub fn uid(&self) -> &str {
        &self.meta.uid
    }

    pub fn generation(&self) -> i64 {
        self.meta.generation
    }

    pub fn resource_version(&self) -> &str {
        &self.meta.resource_version
    }

    pub fn deleted_at(&self) -> Option<Timestamp> {
        self.meta.deletion_timestamp.as_ref().map(|time| time.0)
    }

    /// Returns a fingerprint of the parts that the operator writes.
    pub fn own_parts(&self) -> Fingerprint {
        Fingerprint::of(&(self.stored.status_text(), self.finalizers()))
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
        self.meta.finalizers.as_deref().unwrap_or_default()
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
            "resourceVersion": self.resource_version(),
            "finalizers": finalizers,
        }}));
        let params = PatchParams { field_manager: Some(MANAGER.into()), ..PatchParams::default() };
        let request = self.requests().patch(&self.key.name, &params, &patch);
        self.write("set the finalizer", request).await
    }

    /// Stores a status unless it is unchanged, and then publishes its Events.
    ///
    /// The status is replaced whole, under the `resourceVersion` that was read. A partial or stale
    /// write could make an object read as healthy.
    pub async fn record(&mut self, (status, events): (Status, Vec<Event>)) -> Result<(), Problem> {
        if status != self.status {
            let request = self.request_to_store(&status);
            self.write("write the status", request).await?;
            self.status = status;
        }
        for event in &events {
            self.publish(event).await;
        }
        Ok(())
    }

    fn request_to_store(&self, status: &Status) -> BuiltRequest {
        let mut status = json!(status);
        drop_empty(&mut status);
        let resource = self.key.kind.resource();
        let body = serde_json::to_vec(&WithStatus {
            api_version: &resource.api_version,
            kind: &resource.kind,
            metadata: &self.stored.metadata,
            spec: self.stored.spec.as_deref(),
            status,
        });
        let body = body.map_err(kube::core::request::Error::SerializeBody)?;
        self.requests().replace_subresource("status", &self.key.name, &post_params(), body)
    }

    async fn write(&mut self, doing: &str, request: BuiltRequest) -> Result<(), Problem> {
        let client = &self.client;
        let answer = async { client.request(request.map_err(kube::Error::BuildRequest)?).await };
        self.stored = call(doing, answer).await?;
        self.meta = self.stored.meta();
        Ok(())
    }

    fn requests(&self) -> Request {
        requests(&self.key.kind.resource(), &self.key.namespace)
    }

    pub async fn publish(&self, event: &Event) {
        event::publish(&self.client, &self.key, self.uid(), event).await;
    }
}

type BuiltRequest = Result<http::Request<Vec<u8>>, kube::core::request::Error>;
