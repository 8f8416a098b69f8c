//! What a cluster says about itself: which kinds it serves, and its id.

use std::collections::HashMap;

use anyhow::{Context, anyhow};
use k8s_openapi::api::core::v1::Namespace;
use kube::api::{ApiResource, GroupVersionKind};
use kube::discovery::{Scope, pinned_kind};
use kube::{Api, Client};
use parking_lot::Mutex;

use super::request::call;
use crate::model::problem::Lookup;

/// Finds kinds, and remembers those that it has found. A kind that is absent is asked for again.
#[derive(Default)]
pub struct Discovery(Mutex<HashMap<GroupVersionKind, (ApiResource, Scope)>>);

impl Discovery {
    pub async fn find(
        &self,
        client: &Client,
        kind: &GroupVersionKind,
    ) -> Lookup<(ApiResource, Scope)> {
        if let Some(known) = self.0.lock().get(kind) {
            return Ok(Some(known.clone()));
        }
        let request = async {
            match pinned_kind(client, kind).await {
                Ok((resource, capabilities)) => Ok(Some((resource, capabilities.scope))),
                Err(kube::Error::Api(status)) if status.code == 404 => Ok(None),
                Err(kube::Error::Discovery(_)) => Ok(None),
                Err(error) => Err(error),
            }
        };
        let found = call(&format!("discover the kind {}", kind.kind), request).await?;
        if let Some(found) = &found {
            self.0.lock().insert(kind.clone(), found.clone());
        }
        Ok(found)
    }
}

/// Returns the uid of `kube-system`, which is the default of `--cluster-id`.
pub async fn cluster_uid(client: &Client) -> anyhow::Result<String> {
    let api = Api::<Namespace>::all(client.clone());
    let namespace = call("read the namespace kube-system", api.get("kube-system"))
        .await
        .map_err(|problem| anyhow!("{}; or pass --cluster-id", problem.message))?;
    namespace.metadata.uid.context("kube-system has no uid: pass --cluster-id")
}
