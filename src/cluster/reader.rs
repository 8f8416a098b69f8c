//! Reading an object's inputs from the API server.
//!
//! Nothing is cached, so a Secret is in memory only while a reconcile uses it.

use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::{ApiResource, DynamicObject};
use kube::core::GroupVersion;
use kube::discovery::Scope;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::discovery::Discovery;
use super::fetch::Fetcher;
use super::key::ObjectKind;
use super::references::ClusterReferences;
use super::watch::{Watches, WatchesInUse};
use crate::api::http_api::HttpApi;
use crate::api::layer::LambdaLayer;
use crate::model::problem::{Lookup, Problem, Reason};
use crate::resolve::{Cluster, Data, Input, InputKind, ObjectId};

/// The cluster as the objects of one namespace may see it.
pub struct Reader<'a> {
    pub fetcher: &'a Fetcher,
    pub discovery: &'a Discovery,
    pub watches: &'a Watches,
    /// The watches of the foreign kinds that were read, which run for as long as this is kept.
    pub in_use: &'a WatchesInUse,
    pub cluster_references: &'a ClusterReferences,
    pub namespace: &'a str,
}

impl Cluster for Reader<'_> {
    async fn read(&self, input: &Input) -> Lookup<Data> {
        Ok(match input.kind {
            InputKind::Secret => self.typed::<Secret>(&input.name).await?.map(Data::from),
            InputKind::ConfigMap => self.typed::<ConfigMap>(&input.name).await?.map(Data::from),
        })
    }

    /// A foreign kind is watched from its first read. While it is absent, the CRDs are watched.
    async fn object(&self, id: ObjectId<'_>) -> Lookup<Value> {
        let Some((resource, namespace)) = self.readable_kind(id).await? else {
            let definitions = ApiResource::erase::<CustomResourceDefinition>(&());
            self.watches.request(definitions, "", self.in_use);
            return Ok(None);
        };
        let object = match self.fetcher.object(&resource, namespace, id.name).await {
            Err(problem) if problem.reason == Reason::AccessDenied => {
                let value =
                    if namespace.is_empty() { "clusterReferences" } else { "rbac.references" };
                return Err(forbidden(id, &resource, value));
            }
            answer => answer,
        };
        self.watches.request(resource, namespace, self.in_use);
        object
    }

    async fn layer(&self, name: &str) -> Lookup<LambdaLayer> {
        self.typed(name).await
    }

    async fn http_api(&self, name: &str) -> Lookup<HttpApi> {
        self.typed(name).await
    }

    async fn account(&self, name: &str) -> Lookup<DynamicObject> {
        self.fetcher.object(&ObjectKind::Account.resource(), "", name).await
    }
}

impl Reader<'_> {
    pub async fn typed<K>(&self, name: &str) -> Lookup<K>
    where
        K: kube::Resource<DynamicType = ()> + DeserializeOwned,
    {
        self.fetcher.object(&ApiResource::erase::<K>(&()), self.namespace, name).await
    }

    /// Finds the kind of a foreign object, and refuses the kinds that a reference may not read.
    /// Also returns the object's namespace, which is empty for a cluster-scoped kind.
    async fn readable_kind(&self, id: ObjectId<'_>) -> Lookup<(ApiResource, &str)> {
        let invalid = |why: &str| {
            let message = format!("spec.references names {} {}, {why}", id.kind, id.name);
            Err(Reason::InvalidSpec.because(message))
        };
        let Ok(version) = id.api_version.parse::<GroupVersion>() else {
            return invalid("with no valid apiVersion: write one like v1");
        };
        match self.discovery.find(&self.fetcher.client, &version.with_kind(id.kind)).await? {
            None => Ok(None),
            Some((resource, Scope::Cluster)) => match self.cluster_references.check(&resource) {
                Ok(()) => Ok(Some((resource, ""))),
                Err(cure) => invalid(&format!("which is in no namespace: {cure}")),
            },
            Some((resource, _)) if resource.group.is_empty() && resource.plural == "secrets" => {
                invalid("which no reference may read: use env")
            }
            Some((resource, Scope::Namespaced)) => Ok(Some((resource, self.namespace))),
        }
    }
}

fn forbidden(id: ObjectId, resource: &ApiResource, chart_value: &str) -> Problem {
    let message = format!(
        "the operator may not read {} {}: give it the RBAC rule {{apiGroups: [\"{}\"], \
         resources: [{}], verbs: [get, list, watch]}}, through {chart_value} in the chart",
        id.kind, id.name, resource.group, resource.plural
    );
    Reason::AccessDenied.because(message).unsure()
}
