//! The one list of a spec's inputs: the other objects in the cluster that it names.
//!
//! A change to any of them triggers a reconcile. So a new field that names an object must be added
//! here, or its changes are seen only at the resync.

use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::api::ApiResource;
use serde::Deserialize;
use serde_json::Value;

use crate::api::code::{Code, FLUX_API_VERSION};
use crate::api::function::{FunctionSpec, Lifecycle};
use crate::api::http_api::HttpApiSpec;
use crate::api::layer::LayerSpec;
use crate::api::reference::Reference;
use crate::cluster::{Address, ObjectKey, ObjectKind};

/// Lists the inputs of a spec as it is stored. A spec that cannot be parsed names only its account,
/// which its deletion still needs.
pub fn of(key: &ObjectKey, spec: &Value) -> Vec<Address> {
    let mut inputs = Inputs { namespace: &key.namespace, all: Vec::new() };
    if let Some(account) = Lifecycle::deserialize(spec).unwrap_or_default().account_ref {
        inputs.all.push(Address::new(&ObjectKind::Account.resource(), "", &account.name));
    }
    match key.kind {
        ObjectKind::LambdaFunction => {
            if let Ok(spec) = FunctionSpec::deserialize(spec) {
                inputs.function(&spec);
            }
        }
        ObjectKind::LambdaLayer => {
            if let Ok(spec) = LayerSpec::deserialize(spec) {
                inputs.code(&spec.code);
            }
        }
        ObjectKind::HttpApi => {
            if let Ok(spec) = HttpApiSpec::deserialize(spec) {
                inputs.references(&spec.references);
            }
        }
        ObjectKind::Account => {}
    }
    inputs.all
}

/// Lists the inputs of a function in its own namespace. A name may hold a `$(…)`, so call this
/// again once the spec is expanded.
pub fn of_function(namespace: &str, spec: &FunctionSpec) -> Vec<Address> {
    let mut inputs = Inputs { namespace, all: Vec::new() };
    inputs.function(spec);
    inputs.all
}

pub fn of_api(namespace: &str, spec: &HttpApiSpec) -> Vec<Address> {
    let mut inputs = Inputs { namespace, all: Vec::new() };
    inputs.references(&spec.references);
    inputs.all
}

pub fn config_map(namespace: &str, name: &str) -> Address {
    Address::new(&ApiResource::erase::<ConfigMap>(&()), namespace, name)
}

struct Inputs<'a> {
    namespace: &'a str,
    all: Vec<Address>,
}

impl Inputs<'_> {
    fn function(&mut self, spec: &FunctionSpec) {
        for from in &spec.env_from {
            self.secret(from.secret_ref.as_ref().map(|secret| &secret.name));
            self.config_map(from.config_map_ref.as_ref().map(|map| &map.name));
        }
        for from in spec.env.iter().filter_map(|variable| variable.value_from.as_ref()) {
            self.secret(from.secret_key_ref.as_ref().map(|secret| &secret.name));
            self.config_map(from.config_map_key_ref.as_ref().map(|map| &map.name));
        }
        for name in spec.layers.iter().filter_map(|layer| layer.name.as_ref()) {
            self.all.push(Address::new(&ObjectKind::LambdaLayer.resource(), self.namespace, name));
        }
        for name in spec.http_api_names() {
            self.all.push(Address::new(&ObjectKind::HttpApi.resource(), self.namespace, name));
        }
        self.references(&spec.references);
        if let Some(code) = &spec.code {
            self.code(code);
        }
    }

    fn references(&mut self, references: &[Reference]) {
        for object in references.iter().map(|reference| &reference.object_ref) {
            let address = self.foreign(&object.api_version, &object.kind, &object.name);
            // Whether the kind is cluster-scoped is known only once it is installed.
            self.all.push(Address { namespace: String::new(), ..address });
        }
    }

    fn code(&mut self, code: &Code) {
        self.config_map(code.config_map.as_ref().map(|map| &map.name));
        if let Some(source) = &code.source_ref {
            self.foreign(FLUX_API_VERSION, &source.kind, &source.name);
        }
    }

    fn secret(&mut self, name: Option<&String>) {
        if let Some(name) = name {
            self.all.push(Address::new(&ApiResource::erase::<Secret>(&()), self.namespace, name));
        }
    }

    fn config_map(&mut self, name: Option<&String>) {
        if let Some(name) = name {
            self.all.push(config_map(self.namespace, name));
        }
    }

    fn foreign(&mut self, api_version: &str, kind: &str, name: &str) -> Address {
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        self.all.push(Address::of_definitions(group));
        let address = Address {
            api_version: api_version.into(),
            kind: kind.into(),
            namespace: self.namespace.into(),
            name: name.into(),
        };
        self.all.push(address.clone());
        address
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn listed(kind: ObjectKind, spec: &Value) -> Vec<String> {
        let inputs = of(&ObjectKey::new(kind, "shop", "fn"), spec).into_iter();
        inputs.map(|input| format!("{} {}/{}", input.kind, input.namespace, input.name)).collect()
    }

    #[test]
    fn every_field_that_names_an_object_is_listed() {
        let queue =
            json!({"apiVersion": "sqs.example/v1", "kind": "Queue", "name": "f", "fieldPath": "x"});
        let spec = json!({
            "role": "role",
            "accountRef": {"name": "production"},
            "envFrom": [{"secretRef": {"name": "a"}}, {"configMapRef": {"name": "b"}}],
            "env": [
                {"name": "C", "valueFrom": {"secretKeyRef": {"name": "c", "key": "k"}}},
                {"name": "D", "valueFrom": {"configMapKeyRef": {"name": "d", "key": "k"}}},
            ],
            "layers": [{"name": "e"}, {"arn": "arn"}],
            "references": [{"name": "F", "objectRef": queue}],
            "code": {"configMap": {"name": "g"}},
        });
        assert_eq!(
            listed(ObjectKind::LambdaFunction, &spec),
            [
                "AWSAccount /production",
                "Secret shop/a",
                "ConfigMap shop/b",
                "Secret shop/c",
                "ConfigMap shop/d",
                "LambdaLayer shop/e",
                "CustomResourceDefinition /sqs.example",
                "Queue shop/f",
                "Queue /f",
                "ConfigMap shop/g",
            ]
        );
        let layer = json!({"code": {"sourceRef": {"kind": "Bucket", "name": "h"}}});
        assert_eq!(
            listed(ObjectKind::LambdaLayer, &layer),
            ["CustomResourceDefinition /source.toolkit.fluxcd.io", "Bucket shop/h"]
        );
    }

    #[test]
    fn a_spec_that_cannot_be_parsed_still_names_its_account() {
        let spec = json!({"accountRef": {"name": "production"}, "timeout": "long"});
        assert_eq!(listed(ObjectKind::LambdaFunction, &spec), ["AWSAccount /production"]);
    }
}
