//! The resolver's view of a cluster, made of files first and then of a real cluster, if any.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::api::DynamicObject;
use kube::core::GroupVersion;
use kube::discovery::Scope;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::document::{API_VERSION, Document};
use crate::api::layer::LambdaLayer;
use crate::cluster::{Discovery, ObjectKind, api, call};
use crate::model::problem::{Lookup, Problem, Reason};
use crate::resolve::{Cluster, Data, Input, InputKind, ObjectId};

/// All the documents that a command was given, and the cluster to ask for what they lack.
pub struct Files {
    pub documents: Vec<Document>,
    /// The namespace of objects that name none.
    pub namespace: String,
    pub client: Option<kube::Client>,
    /// What the layers in the files would be after a sync, by namespace and name.
    pub layers: Mutex<BTreeMap<(String, String), Result<LambdaLayer, Problem>>>,
    discovery: Discovery,
}

/// The files and the cluster as an object of one namespace sees them.
pub struct InNamespace<'a> {
    files: &'a Files,
    namespace: &'a str,
    client: Option<&'a kube::Client>,
}

impl Files {
    pub fn new(documents: Vec<Document>, namespace: String, client: Option<kube::Client>) -> Self {
        Self {
            documents,
            namespace,
            client,
            layers: Mutex::default(),
            discovery: Discovery::default(),
        }
    }

    pub fn within<'a>(&'a self, namespace: &'a str) -> InNamespace<'a> {
        InNamespace { files: self, namespace, client: self.client.as_ref() }
    }

    /// Like [`Self::within`], but never asks the cluster.
    pub fn offline<'a>(&'a self, namespace: &'a str) -> InNamespace<'a> {
        InNamespace { client: None, ..self.within(namespace) }
    }
}

impl InNamespace<'_> {
    /// Finds an object in the files. If several match, the last wins.
    fn in_files(&self, id: ObjectId) -> Option<Value> {
        let is_cluster_scoped =
            ObjectKind::all().any(|kind| kind.as_str() == id.kind && !kind.is_namespaced());
        let is_match = |document: &&Document| {
            document.text("/apiVersion") == id.api_version
                && document.kind() == id.kind
                && document.name() == id.name
                && (is_cluster_scoped
                    || document.namespace(&self.files.namespace) == self.namespace)
        };
        self.files.documents.iter().rfind(is_match).map(|document| document.object.clone())
    }

    /// Reads an object from the cluster. With no cluster that is an error, as it is unknown whether
    /// the object exists.
    pub async fn in_cluster(&self, id: ObjectId<'_>) -> Lookup<Value> {
        let unknown = || {
            Reason::DependencyMissing.because(format!(
                "{} {} is known only to a cluster, and there is none to ask",
                id.kind, id.name
            ))
        };
        let client = self.client.ok_or_else(|| unknown().unsure())?;
        let Ok(version) = id.api_version.parse::<GroupVersion>() else { return Ok(None) };
        let kind = version.with_kind(id.kind);
        let Some((resource, scope)) = self.files.discovery.find(client, &kind).await? else {
            return Ok(None);
        };
        let namespace = if scope == Scope::Cluster { "" } else { self.namespace };
        let objects = api::<DynamicObject>(client, &resource, namespace);
        let read = objects.get_opt(id.name);
        Ok(call(&format!("read {} {}", id.kind, id.name), read).await?.map(|object| json!(object)))
    }

    /// Finds an object in the files, or else in the cluster, and parses it.
    pub async fn find<T: DeserializeOwned>(&self, id: ObjectId<'_>) -> Lookup<T> {
        let object = match self.in_files(id) {
            Some(object) => Some(object),
            None => self.in_cluster(id).await?,
        };
        // The parser's message could quote a Secret.
        let unreadable = |_| {
            Reason::InvalidValue.because(format!(
                "{} {} is not valid: check that its values are strings, and base64 where they \
                 must be",
                id.kind, id.name
            ))
        };
        object.map(serde_json::from_value).transpose().map_err(unreadable)
    }
}

impl Cluster for InNamespace<'_> {
    async fn read(&self, input: &Input) -> Lookup<Data> {
        let id = ObjectId { api_version: "v1", kind: input.kind.into(), name: &input.name };
        Ok(match input.kind {
            InputKind::Secret => self.find::<Secret>(id).await?.map(Data::from),
            InputKind::ConfigMap => self.find::<ConfigMap>(id).await?.map(Data::from),
        })
    }

    /// Prefers the files for a ConfigMap. For other kinds it prefers the cluster, because what is
    /// read of them is their status, which only a cluster has.
    async fn object(&self, id: ObjectId<'_>) -> Lookup<Value> {
        match id.kind {
            "ConfigMap" => self.find(id).await,
            _ => Ok(self.in_cluster(id).await?.or_else(|| self.in_files(id))),
        }
    }

    async fn layer(&self, name: &str) -> Lookup<LambdaLayer> {
        let previewed =
            self.files.layers.lock().get(&(self.namespace.into(), name.into())).cloned();
        match previewed {
            Some(layer) => layer.map(Some),
            None => self.find(own_object(ObjectKind::LambdaLayer, name)).await,
        }
    }

    async fn account(&self, name: &str) -> Lookup<DynamicObject> {
        self.find(own_object(ObjectKind::Account, name)).await
    }
}

fn own_object(kind: ObjectKind, name: &str) -> ObjectId<'_> {
    ObjectId { api_version: API_VERSION, kind: kind.as_str(), name }
}
