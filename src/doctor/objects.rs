//! The objects that an installation works on.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::Client;
use serde::Deserialize;
use serde_json::Value;

use super::finding::{Findings, Level};
use super::installation::Installation;
use crate::api::account::AccountSpec;
use crate::api::function::Lifecycle;
use crate::api::status::FunctionStatus;
use crate::cluster::{Fetcher, ObjectKey, ObjectKind, Stored, for_each_of_kind, for_each_stored};
use crate::model::grant::any_matches;
use crate::model::problem::{Problem, listing};

#[derive(Default)]
pub struct Present {
    /// Functions and layers.
    pub objects: Vec<Object>,
    pub accounts: BTreeMap<String, Object>,
}

pub struct Object {
    pub key: ObjectKey,
    /// Without its inline code. Null if it is over the limit.
    pub spec: Value,
    /// The `Ready` condition, if it is about the present generation.
    pub ready: Option<Condition>,
    /// Where the operator has found it to be.
    pub region: Option<String>,
}

impl Object {
    fn of(kind: ObjectKind, stored: &Stored) -> Self {
        let meta = stored.meta();
        // Every kind has its conditions, and its inventory if any, in the same place.
        let FunctionStatus { health, inventory, .. } = stored.status();
        let mut spec = stored.spec().unwrap_or_default();
        if let Some(Value::Object(files)) = spec.pointer_mut("/code/inline") {
            files.clear();
        }
        let is_current = health.observed_generation == meta.generation;
        Self {
            key: ObjectKey::new(kind, &meta.namespace, &meta.name),
            spec,
            ready: health.condition("Ready").filter(|_| is_current).cloned(),
            region: inventory.location.map(|location| location.region),
        }
    }

    pub fn is_ready(&self) -> bool {
        self.ready.as_ref().is_some_and(|ready| ready.status == "True")
    }

    pub fn lifecycle(&self) -> Lifecycle {
        Lifecycle::deserialize(&self.spec).unwrap_or_default()
    }

    pub fn as_account(&self) -> AccountSpec {
        AccountSpec::deserialize(&self.spec).unwrap_or_default()
    }
}

impl Present {
    pub fn users_of<'a>(&'a self, account: &'a str) -> impl Iterator<Item = &'a Object> {
        let names_it = move |object: &&Object| {
            object.spec.pointer("/accountRef/name").is_some_and(|name| name == account)
        };
        self.objects.iter().filter(names_it)
    }
}

pub async fn list(
    client: &Client,
    installation: &Installation,
    mut findings: Findings<'_>,
) -> Option<Present> {
    let present = read(client, installation).await;
    let present = present.map_err(|problem| findings.unread("which there are", &problem)).ok()?;
    let mut unready: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for object in present.objects.iter().filter(|object| !object.is_ready()) {
        let reason = object.ready.as_ref().map_or("not looked at yet", |ready| &ready.reason);
        unready.entry(reason).or_default().push(object.key.to_string());
    }
    let total = present.objects.len();
    if unready.is_empty() {
        findings.ok(format!("{total} of {total} functions and layers are ready"));
    }
    for (reason, names) in unready {
        findings.add(
            Level::Warning,
            format!("{} of {total} are not ready ({reason}): {}", names.len(), listing(&names)),
            "`kubectl get lambda --all-namespaces -o wide` names the cause and the cure of each",
        );
    }
    Some(present)
}

/// Finds the objects that are outside the namespaces or the selector of every installation.
pub async fn check_all_are_served(client: &Client, served: &[Present], mut findings: Findings<'_>) {
    let served: BTreeSet<_> = served.iter().flat_map(|it| &it.objects).map(|it| &it.key).collect();
    let fetcher = Fetcher::new(client.clone());
    let mut unserved = Vec::new();
    for kind in ObjectKind::all().filter(|kind| kind.is_namespaced()) {
        let visit = |stored: &Stored| {
            let meta = stored.meta();
            let key = ObjectKey::new(kind, &meta.namespace, &meta.name);
            if !served.contains(&key) {
                unserved.push(key.to_string());
            }
        };
        if let Err(problem) = for_each_of_kind(&fetcher, (kind, ""), None, visit).await {
            return findings.unread("whether each has an operator", &problem);
        }
    }
    if !unserved.is_empty() {
        findings.add(
            Level::Warning,
            format!("no operator works on {}, so their status is stale", listing(&unserved)),
            "add their namespaces to a release's `namespaces`, or label them to fit its `selector`",
        );
    }
}

async fn read(client: &Client, installation: &Installation) -> Result<Present, Problem> {
    let fetcher = Fetcher::new(client.clone());
    let selector = installation.setting("selector");
    let mut present = Present::default();
    for kind in ObjectKind::all() {
        let resource = kind.resource();
        if !kind.is_namespaced() {
            let keep = |stored: &Stored| {
                present.accounts.insert(stored.meta().name, Object::of(kind, stored));
            };
            for_each_stored(&fetcher, (&resource, ""), None, keep).await?;
            continue;
        }
        for namespace in installation.scopes() {
            let keep = |stored: &Stored| present.objects.push(Object::of(kind, stored));
            for_each_of_kind(&fetcher, (kind, namespace), selector.as_deref(), keep).await?;
        }
    }
    let mut accounts = std::mem::take(&mut present.accounts);
    accounts.retain(|name, account| {
        let grants = account.as_account().grants;
        let is_granted = |namespace| grants.iter().any(|it| any_matches(&it.namespaces, namespace));
        installation.scopes().any(|namespace| namespace.is_empty() || is_granted(namespace))
            || present.users_of(name).next().is_some()
    });
    Ok(Present { accounts, ..present })
}
