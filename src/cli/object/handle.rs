//! Reading, watching and patching one object, with the rights of the person at the command line.

use std::collections::BTreeMap;

use anyhow::{Context, anyhow};
use futures::{Stream, StreamExt};
use kube::api::{DynamicObject, ListParams, Patch, PatchParams};
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Client};
use serde_json::Value;

use super::snapshot::Snapshot;
use super::view::View;
use crate::cluster::{ObjectKey, ObjectKind, api, call};
use crate::model::problem::{Problem, Reason, cause_and_cure};

/// Flux removes what kubectl has set, and leaves alone what has this manager.
const FIELD_MANAGER: &str = "flux-client-side-apply";

pub struct Handle {
    pub client: Client,
    pub key: ObjectKey,
}

/// A problem's cure is worded for the operator.
fn for_a_person(problem: Problem) -> anyhow::Error {
    if problem.reason == Reason::AccessDenied {
        anyhow!("{}: ask for that right", cause_and_cure(&problem.message).0)
    } else {
        anyhow!(problem.message)
    }
}

impl Handle {
    fn api(&self, kind: ObjectKind) -> Api<DynamicObject> {
        api(&self.client, &kind.resource(), &self.key.namespace)
    }

    pub async fn get(&self) -> anyhow::Result<Snapshot> {
        let ObjectKey { kind, namespace, name } = &self.key;
        let (api, what) = (self.api(*kind), kind.as_str());
        let object = call(&format!("read {what} {name}"), api.get_opt(name)).await;
        let object = object.map_err(for_a_person)?.with_context(|| {
            format!(
                "there is no {what} {name} in the namespace {namespace}: see `kubectl get lambda \
                 --all-namespaces`, and pass -n"
            )
        })?;
        Ok(Snapshot::new(*kind, object))
    }

    pub async fn patch(&self, patch: Value) -> anyhow::Result<Snapshot> {
        let ObjectKey { kind, name, .. } = &self.key;
        let params =
            PatchParams { field_manager: Some(FIELD_MANAGER.into()), ..Default::default() };
        let (api, patch) = (self.api(*kind), Patch::Merge(patch));
        let doing = format!("change {} {name}", kind.as_str());
        let object = call(&doing, api.patch(name, &params, &patch)).await.map_err(for_a_person)?;
        Ok(Snapshot::new(*kind, object))
    }

    /// Yields the object as it is and after each change, and `None` once `first` is gone. It
    /// outlasts a restart of the API server.
    pub fn watch(
        &self,
        first: &Snapshot,
    ) -> impl Stream<Item = anyhow::Result<Option<Snapshot>>> + use<> {
        let (kind, uid) = (self.key.kind, first.metadata.uid.clone());
        let changes = watcher::watch_object(self.api(kind), &self.key.name).default_backoff();
        changes.filter_map(move |change| {
            std::future::ready(match change {
                Ok(object) => {
                    let same = object.filter(|object| object.metadata.uid == uid);
                    Some(Ok(same.map(|object| Snapshot::new(kind, object))))
                }
                Err(error) => refusal(&error).map(Err),
            })
        })
    }

    /// Returns the view of a snapshot. A route's URL is its API's, and is left out where that
    /// cannot be read.
    pub async fn view(&self, snapshot: &Snapshot) -> View {
        let apis = self.api(ObjectKind::HttpApi);
        let mut urls = BTreeMap::new();
        for name in snapshot.spec.http_api_names() {
            let api = call("read an HTTPAPI", apis.get_opt(name)).await.ok().flatten();
            let url = api.and_then(|api| Snapshot::new(ObjectKind::HttpApi, api).status.url);
            urls.extend(url.map(|url| (name, url)));
        }
        View::of(snapshot, &urls)
    }
}

/// Returns the errors of a watch that no other try would cure.
fn refusal(error: &watcher::Error) -> Option<anyhow::Error> {
    let (watcher::Error::InitialListFailed(kube::Error::Api(status))
    | watcher::Error::WatchStartFailed(kube::Error::Api(status))
    | watcher::Error::WatchError(status)) = error
    else {
        return None;
    };
    matches!(status.code, 401 | 403)
        .then(|| anyhow!("could not watch it: {}: log in, or ask for that right", status.message))
}

/// Lists the functions of a namespace, or with an empty one of all.
pub async fn list(
    client: &Client,
    namespace: &str,
    selector: Option<&str>,
) -> anyhow::Result<Vec<View>> {
    let kind = ObjectKind::LambdaFunction;
    let api = api::<DynamicObject>(client, &kind.resource(), namespace);
    let mut params = ListParams::default().limit(200).labels(selector.unwrap_or_default());
    let mut views = Vec::new();
    loop {
        let page =
            call("list the LambdaFunctions", api.list(&params)).await.map_err(for_a_person)?;
        let snapshots = page.items.into_iter().map(|object| Snapshot::new(kind, object));
        views.extend(snapshots.map(|snapshot| View::of(&snapshot, &BTreeMap::new())));
        params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
        if params.continue_token.is_none() {
            return Ok(views);
        }
    }
}
