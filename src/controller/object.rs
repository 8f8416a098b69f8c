//! One object, as it was read for a pass. All kinds share this finalizer, status writer and way to
//! publish Events.

use k8s_openapi::api::core::v1::ObjectReference;
use k8s_openapi::api::events::v1 as events;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{MicroTime, ObjectMeta, OwnerReference};
use k8s_openapi::jiff::Timestamp;
use kube::api::{ApiResource, DynamicObject, Patch, PatchParams, PostParams};
use kube::{Api, ResourceExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::context::Context;
use super::key::{Key, Kind};
use super::kubernetes::{api, call};
use super::memory::Memory;
use crate::api::REQUESTED_AT;
use crate::api::account::Account;
use crate::api::crd::drop_empty;
use crate::api::function::{FunctionSpec, LambdaFunction};
use crate::api::layer::LambdaLayer;
use crate::api::rollout::{ABORT, PROMOTE, RETRY, Requests};
use crate::aws::Session;
use crate::model::owner;
use crate::model::problem::{Problem, Reason};
use crate::report::Moment;
use crate::report::events::Event;
use crate::resolve::{self, Cluster, Expanded};

const MANAGER: &str = "lambda-operator";

impl Kind {
    pub fn resource(self) -> ApiResource {
        match self {
            Self::LambdaFunction => ApiResource::erase::<LambdaFunction>(&()),
            Self::LambdaLayer => ApiResource::erase::<LambdaLayer>(&()),
            Self::Account => ApiResource::erase::<Account>(&()),
        }
    }
}

/// Holds the spec as JSON, so that one which cannot be parsed still gets a status.
pub struct Object<'a, Status> {
    context: &'a Context,
    pub key: &'a Key,
    api: Api<DynamicObject>,
    raw: DynamicObject,
    pub status: Status,
}

impl<'a, Status: Default + PartialEq + Serialize + DeserializeOwned> Object<'a, Status> {
    pub async fn fetch(context: &'a Context, key: &'a Key) -> Result<Option<Self>, Problem> {
        let api = api(&context.client, &key.kind.resource(), &key.namespace);
        let doing = format!("read {} {key}", <&str>::from(key.kind));
        let raw: Option<DynamicObject> = call(&doing, api.get_opt(&key.name)).await?;
        Ok(raw.map(|raw| {
            // The schema keeps a status readable. One that is not counts as wiped, which is safe.
            let status = raw.data.get("status").and_then(|s| Status::deserialize(s).ok());
            Self { context, key, api, raw, status: status.unwrap_or_default() }
        }))
    }

    pub fn spec<Spec: DeserializeOwned>(&self) -> Result<Spec, Problem> {
        parse(self.raw.data.get("spec").unwrap_or(&Value::Null))
    }

    pub fn requests(&self) -> Requests {
        let [promote, abort, retry] =
            [PROMOTE, ABORT, RETRY].map(|name| self.raw.annotations().get(name).cloned());
        Requests { promote, abort, retry }
    }

    pub fn as_owner(&self) -> OwnerReference {
        let resource = self.key.kind.resource();
        OwnerReference {
            api_version: resource.api_version,
            kind: resource.kind,
            name: self.key.name.clone(),
            uid: self.raw.uid().unwrap_or_default(),
            controller: Some(true),
            block_owner_deletion: None,
        }
    }

    pub fn generation(&self) -> i64 {
        self.raw.metadata.generation.unwrap_or_default()
    }

    pub fn deleted_at(&self) -> Option<Timestamp> {
        self.raw.metadata.deletion_timestamp.as_ref().map(|time| time.0)
    }

    pub fn owner(&self) -> String {
        owner::owner(&self.context.cluster_id, &self.key.namespace, &self.key.name)
    }

    /// Tells `memory` which state of the object this pass is about.
    pub fn moment(&self, memory: &mut Memory) -> Moment {
        let requested_at = self.raw.annotations().get(REQUESTED_AT).cloned();
        let uid = self.raw.metadata.uid.as_deref().unwrap_or_default();
        memory.begin(uid, self.generation(), requested_at.clone());
        Moment {
            generation: self.generation(),
            requested_at,
            now: (self.context.clock)(),
            failed_reads: memory.failed_reads,
        }
    }

    pub fn finalizers(&self) -> &[String] {
        self.raw.finalizers()
    }

    pub fn has_finalizer(&self, finalizer: &str) -> bool {
        self.finalizers().iter().any(|name| name == finalizer)
    }

    pub async fn set_finalizer(&mut self, finalizer: &str, held: bool) -> Result<(), Problem> {
        if self.has_finalizer(finalizer) == held {
            return Ok(());
        }
        let others = self.finalizers().iter().map(String::as_str).filter(|name| *name != finalizer);
        let finalizers: Vec<&str> = others.chain(held.then_some(finalizer)).collect();
        // The resourceVersion keeps this from undoing someone else's change to the list.
        let patch = Patch::Merge(json!({"metadata": {
            "resourceVersion": self.raw.metadata.resource_version,
            "finalizers": finalizers,
        }}));
        let params = PatchParams { field_manager: Some(MANAGER.into()), ..PatchParams::default() };
        self.raw =
            call("set the finalizer", self.api.patch(&self.key.name, &params, &patch)).await?;
        Ok(())
    }

    /// Replaces the status whole, under the resourceVersion that was read, unless it is the same.
    /// Then publishes the Events.
    pub async fn record(&mut self, (status, events): (Status, Vec<Event>)) -> Result<(), Problem> {
        if status != self.status {
            let mut json = json!(status);
            drop_empty(&mut json);
            let mut next = self.raw.clone();
            if let Some(members) = next.data.as_object_mut() {
                members.insert("status".into(), json);
            }
            let params = post_params();
            let request = self.api.replace_status(&self.key.name, &params, &next);
            self.raw = call("write the status", request).await?;
            self.status = status;
        }
        for event in &events {
            self.announce(event).await;
        }
        Ok(())
    }

    /// One log line and one Event. An Event can fail, as in a terminating namespace; no pass does
    /// because of it.
    pub async fn announce(&self, event: &Event) {
        let (kind, object, reason) = (<&str>::from(self.key.kind), self.key, &event.reason);
        if event.warning {
            tracing::warn!(kind, %object, reason, "{}", event.message);
        } else {
            tracing::info!(kind, %object, reason, "{}", event.message);
        }
        let now = Timestamp::now();
        let stem: String = self.key.name.chars().take(200).collect();
        let record = events::Event {
            metadata: ObjectMeta {
                name: Some(format!(
                    "{}.{:x}",
                    stem.trim_end_matches(['.', '-']),
                    now.as_nanosecond()
                )),
                ..ObjectMeta::default()
            },
            regarding: Some(ObjectReference {
                api_version: Some(self.key.kind.resource().api_version),
                kind: Some(kind.into()),
                namespace: self.raw.metadata.namespace.clone(),
                name: self.raw.metadata.name.clone(),
                uid: self.raw.metadata.uid.clone(),
                ..ObjectReference::default()
            }),
            event_time: Some(MicroTime(now)),
            type_: Some(if event.warning { "Warning" } else { "Normal" }.into()),
            action: Some("Reconcile".into()),
            reason: Some(event.reason.clone()),
            note: Some(event.message.clone()),
            reporting_controller: Some(MANAGER.into()),
            reporting_instance: Some(MANAGER.into()),
            ..events::Event::default()
        };
        // Events about an object with no namespace live in "default".
        let namespace = self.raw.metadata.namespace.as_deref().unwrap_or("default");
        let api = Api::namespaced(self.context.client.clone(), namespace);
        if let Err(problem) = call("publish an Event", api.create(&post_params(), &record)).await {
            tracing::debug!(%object, "{}", problem.message);
        }
    }
}

pub fn parse<Spec: DeserializeOwned>(spec: &Value) -> Result<Spec, Problem> {
    serde_path_to_error::deserialize(spec).map_err(|error| {
            // Nothing under env may be quoted.
            let path = error.path().to_string();
            let cause = if path.starts_with("env") { "wrong type".into() } else { error.inner().to_string() };
            Reason::InvalidSpec.because(format!(
                "this release cannot read spec.{path} ({cause}): correct it, or run the operator that matches the installed CRDs"
            ))
        })
}

/// A function's spec, with its `$(…)` expanded.
pub async fn expand(
    cluster: &impl Cluster,
    mut spec: Value,
    aws: &Session,
) -> Result<Expanded, Problem> {
    let references = parse::<FunctionSpec>(&spec)?.references;
    let values = resolve::values(cluster, &references, aws.account_id().await?, aws.region()).await;
    let gaps = resolve::expand(&mut spec, &values);
    Ok(Expanded { spec: parse(&spec)?, gaps })
}

fn post_params() -> PostParams {
    PostParams { field_manager: Some(MANAGER.into()), ..PostParams::default() }
}
