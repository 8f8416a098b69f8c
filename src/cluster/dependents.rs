//! Which objects to reconcile when an input changes. The objects that read an input are its
//! *dependents*. kube-runtime's stores have no secondary index, so this is that index.

use std::collections::{HashMap, HashSet};

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::ApiResource;
use parking_lot::Mutex;

use super::key::ObjectKey;

/// Identifies an object of any kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub api_version: String,
    pub kind: String,
    /// Empty for a cluster-scoped kind.
    pub namespace: String,
    pub name: String,
}

impl Address {
    pub fn new(resource: &ApiResource, namespace: &str, name: &str) -> Self {
        Self {
            api_version: resource.api_version.clone(),
            kind: resource.kind.clone(),
            namespace: namespace.into(),
            name: name.into(),
        }
    }

    /// Stands for every CRD of an API group. An object that names a foreign kind depends on these
    /// too, because the kind may be installed later.
    pub fn of_definitions(group: &str) -> Self {
        Self::new(&ApiResource::erase::<CustomResourceDefinition>(&()), "", group)
    }

    pub fn is_of_definitions(&self) -> bool {
        self.is_of(&ApiResource::erase::<CustomResourceDefinition>(&()))
    }

    pub fn is_of(&self, resource: &ApiResource) -> bool {
        self.api_version == resource.api_version && self.kind == resource.kind
    }
}

#[derive(Default)]
pub struct Dependents(Mutex<Index>);

#[derive(Default)]
struct Index {
    dependents: HashMap<Address, HashSet<ObjectKey>>,
    inputs: HashMap<ObjectKey, Vec<Address>>,
}

impl Dependents {
    /// Call this before the inputs are read, so that no change can fall between the two.
    pub fn add(&self, dependent: &ObjectKey, inputs: impl IntoIterator<Item = Address>) {
        let mut index = self.0.lock();
        for input in inputs {
            if index.dependents.entry(input.clone()).or_default().insert(dependent.clone()) {
                index.inputs.entry(dependent.clone()).or_default().push(input);
            }
        }
    }

    pub fn remove(&self, dependent: &ObjectKey) {
        let mut index = self.0.lock();
        for input in index.inputs.remove(dependent).unwrap_or_default() {
            if let Some(dependents) = index.dependents.get_mut(&input) {
                dependents.remove(dependent);
                if dependents.is_empty() {
                    index.dependents.remove(&input);
                }
            }
        }
    }

    pub fn of(&self, input: &Address) -> Vec<ObjectKey> {
        let index = self.0.lock();
        index.dependents.get(input).into_iter().flatten().cloned().collect()
    }

    /// Returns the dependents of every object of a kind.
    pub fn of_kind(&self, resource: &ApiResource) -> HashSet<ObjectKey> {
        let index = self.0.lock();
        let of_kind = index.dependents.iter().filter(|(input, _)| input.is_of(resource));
        of_kind.flat_map(|(_, dependents)| dependents).cloned().collect()
    }
}
