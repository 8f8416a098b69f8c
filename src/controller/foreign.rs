//! Objects of kinds that are known only once a spec names them: references and Flux's sources.
//!
//! A kind is discovered, and watched, from when it is first read. While it is absent, the CRDs are
//! watched instead.

use std::collections::{HashMap, HashSet};

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{ApiResource, DynamicObject, GroupVersionKind};
use kube::core::GroupVersion;
use kube::discovery::Scope;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::inputs::{Address, Reader};
use super::kubernetes::{api, call, find_kind};
use super::watch::Target;
use crate::model::problem::{Lookup, Problem, Reason};
use crate::resolve::ObjectId;

pub struct Kinds {
    discovered: Mutex<HashMap<GroupVersionKind, ApiResource>>,
    watched: Mutex<HashSet<(String, String)>>,
    to_watch: mpsc::UnboundedSender<Target>,
}

impl Kinds {
    /// Whoever holds the receiver starts the watches.
    pub fn new() -> (Self, mpsc::UnboundedReceiver<Target>) {
        let (to_watch, requests) = mpsc::unbounded_channel();
        (Self { discovered: Mutex::default(), watched: Mutex::default(), to_watch }, requests)
    }

    /// A new watch begins by waking all that read its kind, so no change falls between the two.
    fn watch(&self, target: Target) {
        if self.watched.lock().insert((target.name.clone(), target.namespace.clone())) {
            let _ = self.to_watch.send(target);
        }
    }
}

/// Stands for every CRD of a group.
pub fn definitions_of(group: &str) -> Address {
    Address { kind: definitions().name, namespace: String::new(), name: group.into() }
}

fn definitions() -> Target {
    Target::foreign(ApiResource::erase::<CustomResourceDefinition>(&()), "")
}

impl Reader<'_> {
    pub(super) async fn foreign(&self, id: ObjectId<'_>) -> Lookup<Value> {
        let (context, namespace) = (self.context, &self.key.namespace);
        let invalid = |why: &str| {
            Reason::InvalidSpec
                .because(format!("spec.references names {} {}, {why}", id.kind, id.name))
        };
        let version: GroupVersion = id
            .api_version
            .parse()
            .map_err(|_| invalid("with no valid apiVersion: write one like v1"))?;
        let kind = version.with_kind(id.kind);
        context.dependents.add(self.key, definitions_of(&kind.group));
        let Some(resource) = self.discover(&kind, invalid).await? else {
            context.kinds.watch(definitions());
            return Ok(None);
        };

        let everywhere = context.settings.namespaces.is_empty();
        let mut target = Target::foreign(resource.clone(), if everywhere { "" } else { namespace });
        let is_watched_already = kind.group.is_empty() && id.kind == "ConfigMap";
        if is_watched_already {
            target.name = id.kind.into();
        }
        let address = Address {
            kind: target.name.clone(),
            namespace: namespace.clone(),
            name: id.name.into(),
        };
        context.dependents.add(self.key, address);

        let objects = api::<DynamicObject>(&context.client, &resource, namespace);
        let object = call(&format!("read {} {}", id.kind, id.name), objects.get_opt(id.name)).await;
        let object = object.map_err(|problem| {
            if problem.reason == Reason::AccessDenied { forbidden(id, &resource) } else { problem }
        })?;
        if !is_watched_already {
            context.kinds.watch(target);
        }
        Ok(object.map(|object| json!(object)))
    }

    async fn discover(
        &self,
        kind: &GroupVersionKind,
        invalid: impl Fn(&str) -> Problem,
    ) -> Lookup<ApiResource> {
        let kinds = &self.context.kinds;
        if let Some(resource) = kinds.discovered.lock().get(kind) {
            return Ok(Some(resource.clone()));
        }
        let ask = find_kind(&self.context.client, kind);
        match call(&format!("discover the kind {}", kind.kind), ask).await? {
            None => Ok(None),
            Some((_, kind)) if kind.scope == Scope::Cluster => {
                Err(invalid("which is in no namespace: copy the value to a ConfigMap in this one"))
            }
            Some((resource, _)) if resource.group.is_empty() && resource.plural == "secrets" => {
                Err(invalid("which no reference may read: use env"))
            }
            Some((resource, _)) => {
                kinds.discovered.lock().insert(kind.clone(), resource.clone());
                Ok(Some(resource))
            }
        }
    }
}

fn forbidden(id: ObjectId, resource: &ApiResource) -> Problem {
    Reason::AccessDenied.because(format!(
        "the operator may not read {} {}: give it the RBAC rule {{apiGroups: [\"{}\"], resources: [{}], verbs: [get, list, watch]}}, through rbac.references in the chart",
        id.kind, id.name, resource.group, resource.plural
    )).unsure()
}
