//! The resolver's view of a cluster, made of files first and then of a real cluster, if any.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::api::DynamicObject;
use kube::core::GroupVersion;
use kube::discovery::Scope;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::content::Content;
use super::document::{API_VERSION, Document};
use crate::api::http_api::HttpApi;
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
    /// The same for the APIs.
    pub apis: Mutex<BTreeMap<(String, String), HttpApi>>,
    discovery: Discovery,
    /// Where each object is in `documents`. If several have one name, the last wins.
    positions: HashMap<Identity, usize>,
    /// The objects that the cluster may have now, and that a sync would prune.
    pruned: HashSet<Identity>,
    /// The Secrets and ConfigMaps that have been parsed, by position. Many objects may name one.
    contents: Mutex<HashMap<usize, Result<Arc<Content>, Problem>>>,
}

/// An object's API version, kind, namespace and name.
type Identity = [Box<str>; 4];

fn identity(id: ObjectId, namespace: &str) -> Identity {
    let is_cluster_scoped =
        ObjectKind::all().any(|kind| kind.as_str() == id.kind && !kind.is_namespaced());
    [id.api_version, id.kind, if is_cluster_scoped { "" } else { namespace }, id.name]
        .map(Into::into)
}

/// The files and the cluster as an object of one namespace sees them.
pub struct InNamespace<'a> {
    files: &'a Files,
    namespace: &'a str,
    client: Option<&'a kube::Client>,
}

impl Files {
    pub fn new(documents: Vec<Document>, namespace: String, client: Option<kube::Client>) -> Self {
        let positions = documents.iter().enumerate().map(|(position, document)| {
            (identity(id_of(document), document.namespace(&namespace)), position)
        });
        Self {
            positions: positions.collect(),
            pruned: HashSet::new(),
            contents: Mutex::default(),
            documents,
            namespace,
            client,
            layers: Mutex::default(),
            apis: Mutex::default(),
            discovery: Discovery::default(),
        }
    }

    /// Returns the objects of `base` that are not among these, which from now on count as absent.
    /// An account does not, as it is not deleted while it is in use.
    pub fn prune<'a>(&mut self, base: &'a Self) -> Vec<&'a Document> {
        let gone =
            base.positions.iter().filter(|(identity, _)| !self.positions.contains_key(*identity));
        let mut gone: Vec<_> =
            gone.filter(|([_, kind, ..], _)| **kind != *ObjectKind::Account.as_str()).collect();
        gone.sort_by_key(|(_, position)| **position);
        self.pruned = gone.iter().map(|(identity, _)| (*identity).clone()).collect();
        gone.iter().filter_map(|(_, position)| base.documents.get(**position)).collect()
    }

    pub fn within<'a>(&'a self, namespace: &'a str) -> InNamespace<'a> {
        InNamespace { files: self, namespace, client: self.client.as_ref() }
    }

    /// Like [`Self::within`], but never asks the cluster.
    pub fn offline<'a>(&'a self, namespace: &'a str) -> InNamespace<'a> {
        InNamespace { client: None, ..self.within(namespace) }
    }

    pub(super) fn find(&self, namespace: &str, id: ObjectId) -> Option<&Document> {
        self.documents.get(*self.positions.get(&identity(id, namespace))?)
    }

    /// Returns a Secret or ConfigMap of the files.
    pub(super) fn content(&self, namespace: &str, input: &Input) -> Lookup<Arc<Content>> {
        let id = id_of_input(input);
        let Some(&position) = self.positions.get(&identity(id, namespace)) else { return Ok(None) };
        let mut contents = self.contents.lock();
        let content = contents.entry(position).or_insert_with(|| {
            let object = self.documents.get(position).map(Document::object).unwrap_or_default();
            Ok(Arc::new(Content::new(parse_input(input, object)?)))
        });
        content.clone().map(Some)
    }
}

impl InNamespace<'_> {
    fn in_files(&self, id: ObjectId) -> Option<Value> {
        self.files.find(self.namespace, id).map(Document::object)
    }

    /// Reads an object from the cluster. With no cluster that is an error, as it is unknown whether
    /// the object exists.
    pub async fn in_cluster(&self, id: ObjectId<'_>) -> Lookup<Value> {
        if self.files.pruned.contains(&identity(id, self.namespace)) {
            return Ok(None);
        }
        let client = self.client.ok_or_else(|| unknown(id))?;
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
    async fn find<T: DeserializeOwned>(&self, id: ObjectId<'_>) -> Lookup<T> {
        let object = match self.in_files(id) {
            Some(object) => Some(object),
            None => self.in_cluster(id).await?,
        };
        object.map(|object| parse(id, object)).transpose()
    }
}

impl Cluster for InNamespace<'_> {
    async fn read(&self, input: &Input) -> Lookup<Data> {
        if let Some(content) = self.files.content(self.namespace, input)? {
            return Ok(Some(content.data.clone()));
        }
        let object = self.in_cluster(id_of_input(input)).await?;
        object.map(|object| parse_input(input, object)).transpose()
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

    async fn http_api(&self, name: &str) -> Lookup<HttpApi> {
        let previewed = self.files.apis.lock().get(&(self.namespace.into(), name.into())).cloned();
        match previewed {
            Some(api) => Ok(Some(api)),
            None => self
                .object(own_object(ObjectKind::HttpApi, name))
                .await?
                .map(|object| parse(own_object(ObjectKind::HttpApi, name), object))
                .transpose(),
        }
    }

    async fn account(&self, name: &str) -> Lookup<DynamicObject> {
        self.find(own_object(ObjectKind::Account, name)).await
    }
}

pub(super) fn own_object(kind: ObjectKind, name: &str) -> ObjectId<'_> {
    ObjectId { api_version: API_VERSION, kind: kind.as_str(), name }
}

fn id_of(document: &Document) -> ObjectId<'_> {
    ObjectId { api_version: document.api_version(), kind: document.kind(), name: document.name() }
}

pub(super) fn id_of_input(input: &Input) -> ObjectId<'_> {
    ObjectId { api_version: "v1", kind: input.kind.into(), name: &input.name }
}

/// Returns the problem of an object of which it is not known whether it exists.
pub(super) fn unknown(id: ObjectId) -> Problem {
    let message =
        format!("{} {} is known only to a cluster, and there is none to ask", id.kind, id.name);
    Reason::DependencyMissing.because(message).unsure()
}

fn parse_input(input: &Input, object: Value) -> Result<Data, Problem> {
    let id = id_of_input(input);
    match input.kind {
        InputKind::Secret => parse::<Secret>(id, object).map(Data::from),
        InputKind::ConfigMap => parse::<ConfigMap>(id, object).map(Data::from),
    }
}

fn parse<T: DeserializeOwned>(id: ObjectId, object: Value) -> Result<T, Problem> {
    // The parser's message could quote a Secret.
    serde_json::from_value(object).map_err(|_| {
        Reason::InvalidValue.because(format!(
            "{} {} is not valid: check that its values are strings, and base64 where they must be",
            id.kind, id.name
        ))
    })
}
