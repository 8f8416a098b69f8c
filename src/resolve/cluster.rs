//! What the resolver needs of a cluster: the other objects in the namespace of the object that is
//! being resolved.

use std::collections::BTreeMap;
use std::fmt;

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::api::DynamicObject;

use crate::api::http_api::HttpApi;
use crate::api::layer::LambdaLayer;
use crate::model::problem::{Lookup, Problem, Reason};

/// Reads inputs. The operator reads them from the API server, and the commands from files first.
pub trait Cluster: Sync {
    fn read(&self, input: &Input) -> impl Future<Output = Lookup<Data>> + Send;

    /// Reads any object of this namespace but a Secret, or one that is cluster-scoped. It is
    /// absent if its kind is not installed.
    fn object(&self, id: ObjectId<'_>) -> impl Future<Output = Lookup<serde_json::Value>> + Send;

    fn layer(&self, name: &str) -> impl Future<Output = Lookup<LambdaLayer>> + Send;

    fn http_api(&self, name: &str) -> impl Future<Output = Lookup<HttpApi>> + Send;

    /// Reads an `AWSAccount`. It is left unparsed, as the caller must also be able to put a
    /// finalizer on it.
    fn account(&self, name: &str) -> impl Future<Output = Lookup<DynamicObject>> + Send;
}

/// Names an object of any kind in the namespace.
#[derive(Clone, Copy)]
pub struct ObjectId<'a> {
    pub api_version: &'a str,
    pub kind: &'a str,
    pub name: &'a str,
}

/// Names a Secret or ConfigMap in the namespace.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Input {
    pub kind: InputKind,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
pub enum InputKind {
    Secret,
    ConfigMap,
}

/// The content of a Secret or ConfigMap. It has no `Debug`, so that it cannot be printed.
#[derive(Clone, Default)]
pub struct Data {
    pub data: BTreeMap<String, Vec<u8>>,
    /// A ConfigMap's `binaryData`. As in a Pod, these can be files but never variables.
    pub binary_data: BTreeMap<String, Vec<u8>>,
}

impl Input {
    pub fn new(kind: InputKind, name: &str) -> Self {
        Self { kind, name: name.into() }
    }

    /// Returns the problem to report when this input does not exist. `field` is the path under
    /// `spec` that names it.
    pub fn missing(&self, field: &str) -> Problem {
        let message =
            format!("waiting for {self}, which spec.{field} names: create it in this namespace");
        Reason::DependencyMissing.because(message).unpolled()
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} {}", self.kind, self.name)
    }
}

impl From<Secret> for Data {
    /// `stringData` is found only in files. It wins, as it does in the API server.
    fn from(secret: Secret) -> Self {
        let mut data = bytes(secret.data);
        data.extend(texts(secret.string_data));
        Self { data, ..Self::default() }
    }
}

impl From<ConfigMap> for Data {
    fn from(map: ConfigMap) -> Self {
        Self { data: texts(map.data), binary_data: bytes(map.binary_data) }
    }
}

fn bytes(data: Option<BTreeMap<String, ByteString>>) -> BTreeMap<String, Vec<u8>> {
    data.into_iter().flatten().map(|(key, value)| (key, value.0)).collect()
}

fn texts(data: Option<BTreeMap<String, String>>) -> BTreeMap<String, Vec<u8>> {
    data.into_iter().flatten().map(|(key, value)| (key, value.into_bytes())).collect()
}
