//! An *excerpt* is what one function takes from the Secrets and ConfigMaps of the files.
//!
//! The resolver copies each input that it reads. With an excerpt as its cluster, the check of a
//! function costs no more when that function shares a large ConfigMap with thousands of others.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use kube::api::DynamicObject;
use serde_json::{Map, Value, json};

use super::content::Content;
use super::document::API_VERSION;
use super::files::{Files, id_of_input, unknown};
use super::limits::MAX_TAKEN_BYTES;
use super::mentions::{self, Mention, Takes};
use super::path::select;
use crate::api::http_api::HttpApi;
use crate::api::layer::LambdaLayer;
use crate::limits::EXPANSION_BYTES;
use crate::model::problem::{Lookup, Problem};
use crate::resolve::{Cluster, Data, Input, InputKind, ObjectId};

/// The quotes, colon and comma that a variable takes in JSON, besides its name and value.
const PUNCTUATION_BYTES: usize = 6;

#[derive(Default)]
pub struct Excerpt {
    inputs: BTreeMap<Input, Data>,
    /// The variables that have been given a value.
    names: BTreeSet<String>,
    variable_bytes: usize,
    /// The keys that references read, by the name of their ConfigMap.
    referenced: BTreeMap<String, Map<String, Value>>,
    referenced_bytes: usize,
    /// ConfigMaps of which a reference reads something that is not in the excerpt.
    incomplete: BTreeSet<String>,
    /// Why some of the ConfigMaps that its references name cannot be read.
    pub unreadable: Vec<(String, Problem)>,
}

impl Excerpt {
    pub fn of(files: &Files, namespace: &str, spec: &Value) -> Self {
        let mut excerpt = Self::default();
        let mut mentions = mentions::of(spec);
        // A variable counts only where it is set last: in `env`, or else in the last of `envFrom`.
        mentions.sort_by_cached_key(|mention| Reverse(index_in_env_from(mention)));
        let variables = select(spec, "env[].name").into_iter();
        excerpt.names = variables.filter_map(|(_, name)| name.as_str()).map(Into::into).collect();
        for mention in mentions {
            let Some(input) = mention.input() else { continue };
            match (files.content(namespace, &input), mention.takes) {
                // A Secret that cannot be parsed may be encrypted, and valid once it is applied.
                (Ok(None), _)
                | (_, Takes::Whole)
                | (Err(_), Takes::Variable(_) | Takes::Variables(_)) => {}
                (Err(problem), _) => excerpt.unreadable.push((mention.field, problem)),
                (Ok(Some(content)), Takes::Variable(key)) => excerpt.add_key(input, &content, key),
                (Ok(Some(content)), Takes::Variables(prefix)) => {
                    excerpt.add_all(input, &content, prefix);
                }
                (Ok(Some(content)), Takes::Value(key)) => excerpt.add_value(input, &content, key),
                (Ok(Some(_)), Takes::Field) => {
                    excerpt.incomplete.insert(input.name);
                }
            }
        }
        excerpt
    }

    /// Whether the variables are so far over Lambda's limit that some were left out.
    pub fn lacks_variables(&self) -> bool {
        self.variable_bytes > MAX_TAKEN_BYTES
    }

    /// Whether the references read more than the operator allows, so that some were left out.
    pub fn lacks_references(&self) -> bool {
        self.referenced_bytes > EXPANSION_BYTES
    }

    fn add_key(&mut self, input: Input, content: &Content, key: &str) {
        let Some(value) = content.data.data.get(key) else { return };
        self.variable_bytes += value.len();
        if !self.lacks_variables() {
            self.inputs.entry(input).or_default().data.insert(key.into(), value.clone());
        }
    }

    fn add_all(&mut self, input: Input, content: &Content, prefix: &str) {
        let mut taken = self.inputs.remove(&input).unwrap_or_default();
        for (key, value) in &content.data.data {
            if self.names.insert(format!("{prefix}{key}")) {
                self.variable_bytes += key.len() + value.len() + PUNCTUATION_BYTES;
                if self.lacks_variables() {
                    return;
                }
                taken.data.insert(key.clone(), value.clone());
            }
        }
        self.inputs.insert(input, taken);
    }

    fn add_value(&mut self, input: Input, content: &Content, key: &str) {
        let value = content.data.data.get(key);
        self.referenced_bytes += value.map_or(0, Vec::len);
        if input.kind != InputKind::ConfigMap || self.lacks_references() {
            self.incomplete.insert(input.name);
            return;
        }
        let entry = value.map(|value| (key.into(), String::from_utf8_lossy(value).into()));
        self.referenced.entry(input.name).or_default().extend(entry);
    }
}

fn index_in_env_from(mention: &Mention) -> Option<usize> {
    mention.field.strip_prefix("spec.envFrom[")?.split_once(']')?.0.parse().ok()
}

/// What is not in the excerpt is unknown, which is never a fault.
impl Cluster for Excerpt {
    async fn read(&self, input: &Input) -> Lookup<Data> {
        self.inputs.get(input).cloned().map(Some).ok_or_else(|| unknown(id_of_input(input)))
    }

    async fn object(&self, id: ObjectId<'_>) -> Lookup<Value> {
        let is_known = id.kind == "ConfigMap" && !self.incomplete.contains(id.name);
        match self.referenced.get(id.name) {
            Some(data) if is_known => Ok(Some(json!({"data": data}))),
            _ => Err(unknown(id)),
        }
    }

    async fn layer(&self, name: &str) -> Lookup<LambdaLayer> {
        Err(unknown(ObjectId { api_version: API_VERSION, kind: "LambdaLayer", name }))
    }

    async fn http_api(&self, name: &str) -> Lookup<HttpApi> {
        Err(unknown(ObjectId { api_version: API_VERSION, kind: "HTTPAPI", name }))
    }

    async fn account(&self, name: &str) -> Lookup<DynamicObject> {
        Err(unknown(ObjectId { api_version: API_VERSION, kind: "AWSAccount", name }))
    }
}
