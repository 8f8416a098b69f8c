//! Reading an object's inputs from the API server.
//!
//! Nothing is cached, so a Secret is in memory only while a reconcile uses it.

use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{ApiResource, DynamicObject};
use kube::core::GroupVersion;
use kube::discovery::Scope;
use kube::{Api, Client};
use serde_json::{Value, json};

use super::discovery::Discovery;
use super::key::{ObjectKey, ObjectKind};
use super::object;
use super::request::{api, call};
use super::watch::Watches;
use crate::api::layer::LambdaLayer;
use crate::model::problem::{Lookup, Problem, Reason};
use crate::resolve::{Cluster, Data, Input, InputKind, ObjectId};

/// The cluster as the objects of one namespace may see it.
pub struct Reader<'a> {
    pub client: &'a Client,
    pub discovery: &'a Discovery,
    pub watches: &'a Watches,
    pub namespace: &'a str,
}

impl Cluster for Reader<'_> {
    async fn read(&self, input: &Input) -> Lookup<Data> {
        let client = self.client.clone();
        let doing = format!("read {input}");
        Ok(match input.kind {
            InputKind::Secret => {
                let api = Api::<Secret>::namespaced(client, self.namespace);
                call(&doing, api.get_opt(&input.name)).await?.map(Data::from)
            }
            InputKind::ConfigMap => {
                let api = Api::<ConfigMap>::namespaced(client, self.namespace);
                call(&doing, api.get_opt(&input.name)).await?.map(Data::from)
            }
        })
    }

    /// A foreign kind is watched from its first read. While it is absent, the CRDs are watched.
    async fn object(&self, id: ObjectId<'_>) -> Lookup<Value> {
        let Some(resource) = self.readable_kind(id).await? else {
            self.watches.request(ApiResource::erase::<CustomResourceDefinition>(&()), "");
            return Ok(None);
        };
        let objects = api::<DynamicObject>(self.client, &resource, self.namespace);
        let doing = format!("read {} {}", id.kind, id.name);
        let object = match call(&doing, objects.get_opt(id.name)).await {
            Err(problem) if problem.reason == Reason::AccessDenied => {
                return Err(forbidden(id, &resource));
            }
            answer => answer?,
        };
        self.watches.request(resource, self.namespace);
        Ok(object.map(|object| json!(object)))
    }

    async fn layer(&self, name: &str) -> Lookup<LambdaLayer> {
        let api = Api::namespaced(self.client.clone(), self.namespace);
        call(&format!("read LambdaLayer {name}"), api.get_opt(name)).await
    }

    async fn account(&self, name: &str) -> Lookup<DynamicObject> {
        object::read(self.client, &ObjectKey::new(ObjectKind::Account, "", name)).await
    }
}

impl Reader<'_> {
    /// Finds the kind of a foreign object, and refuses the kinds that a reference may not read.
    async fn readable_kind(&self, id: ObjectId<'_>) -> Lookup<ApiResource> {
        let invalid = |why: &str| {
            let message = format!("spec.references names {} {}, {why}", id.kind, id.name);
            Err(Reason::InvalidSpec.because(message))
        };
        let Ok(version) = id.api_version.parse::<GroupVersion>() else {
            return invalid("with no valid apiVersion: write one like v1");
        };
        match self.discovery.find(self.client, &version.with_kind(id.kind)).await? {
            None => Ok(None),
            Some((_, Scope::Cluster)) => {
                invalid("which is in no namespace: copy the value to a ConfigMap in this one")
            }
            Some((resource, _)) if resource.group.is_empty() && resource.plural == "secrets" => {
                invalid("which no reference may read: use env")
            }
            Some((resource, Scope::Namespaced)) => Ok(Some(resource)),
        }
    }
}

fn forbidden(id: ObjectId, resource: &ApiResource) -> Problem {
    let message = format!(
        "the operator may not read {} {}: give it the RBAC rule {{apiGroups: [\"{}\"], \
         resources: [{}], verbs: [get, list, watch]}}, through rbac.references in the chart",
        id.kind, id.name, resource.group, resource.plural
    );
    Reason::AccessDenied.because(message).unsure()
}
