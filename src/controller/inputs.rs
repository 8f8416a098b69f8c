//! Reading Secrets, ConfigMaps and layers for a pass, and knowing whom to wake when one changes.
//!
//! Their content is read when it is needed and is never cached.

use std::collections::{HashMap, HashSet};

use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::Api;
use parking_lot::Mutex;

use super::context::Context;
use super::key::{Key, Kind};
use super::kubernetes::call;
use crate::api::layer::LambdaLayer;
use crate::model::problem::Lookup;
use crate::resolve::{Cluster, Data, Input, InputKind, ObjectId};

/// An object that others depend on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Address {
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

impl Key {
    pub fn address(&self) -> Address {
        Address {
            kind: <&str>::from(self.kind).into(),
            namespace: self.namespace.clone(),
            name: self.name.clone(),
        }
    }
}

#[derive(Default)]
pub struct Dependents(Mutex<Index>);

#[derive(Default)]
struct Index {
    readers: HashMap<Address, HashSet<Key>>,
    read_by: HashMap<Key, Vec<Address>>,
}

impl Dependents {
    pub fn add(&self, reader: &Key, address: Address) {
        let mut index = self.0.lock();
        if index.readers.entry(address.clone()).or_default().insert(reader.clone()) {
            index.read_by.entry(reader.clone()).or_default().push(address);
        }
    }

    pub fn clear(&self, reader: &Key) {
        let mut index = self.0.lock();
        for address in index.read_by.remove(reader).unwrap_or_default() {
            if let Some(readers) = index.readers.get_mut(&address) {
                readers.remove(reader);
                if readers.is_empty() {
                    index.readers.remove(&address);
                }
            }
        }
    }

    pub fn of(&self, address: &Address) -> Vec<Key> {
        let index = self.0.lock();
        index.readers.get(address).into_iter().flatten().cloned().collect()
    }

    pub fn of_any(&self, kind: &str) -> Vec<Key> {
        let index = self.0.lock();
        let of_kind = index.readers.iter().filter(|(address, _)| address.kind == kind);
        of_kind.flat_map(|(_, readers)| readers).cloned().collect()
    }
}

/// The cluster as one object's pass sees it.
pub struct Reader<'a> {
    pub context: &'a Context,
    pub key: &'a Key,
}

impl Cluster for Reader<'_> {
    async fn object(&self, id: ObjectId<'_>) -> Lookup<serde_json::Value> {
        self.foreign(id).await
    }

    async fn layer(&self, name: &str) -> Lookup<LambdaLayer> {
        let namespace = &self.key.namespace;
        self.context
            .dependents
            .add(self.key, Key::new(Kind::LambdaLayer, namespace, name).address());
        let api = Api::namespaced(self.context.client.clone(), namespace);
        call(&format!("read LambdaLayer {name}"), api.get_opt(name)).await
    }

    async fn read(&self, input: &Input) -> Lookup<Data> {
        let (client, namespace) = (self.context.client.clone(), &self.key.namespace);
        // Before the read, so that no change can fall between the two.
        self.context.dependents.add(
            self.key,
            Address {
                kind: <&str>::from(input.kind).into(),
                namespace: namespace.clone(),
                name: input.name.clone(),
            },
        );
        let doing = format!("read {input}");
        Ok(match input.kind {
            InputKind::Secret => {
                let api = Api::<Secret>::namespaced(client, namespace);
                call(&doing, api.get_opt(&input.name)).await?.map(Data::from)
            }
            InputKind::ConfigMap => {
                let api = Api::<ConfigMap>::namespaced(client, namespace);
                call(&doing, api.get_opt(&input.name)).await?.map(Data::from)
            }
        })
    }
}
