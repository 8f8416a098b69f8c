//! If the cluster has Argo CD, does that know how to judge the operator's kinds?

use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::ListParams;
use kube::{Api, Client, ResourceExt};

use super::finding::{Findings, Level};
use crate::cluster::{ObjectKind, call};
use crate::model::problem::listing;

pub async fn check(client: &Client, mut findings: Findings<'_>) {
    let api = Api::<ConfigMap>::all(client.clone());
    let params = ListParams::default().fields("metadata.name=argocd-cm").limit(20);
    let maps = match call("look for argocd-cm", api.list(&params)).await {
        Ok(maps) => maps,
        Err(problem) => return findings.unread("whether it has the health checks", &problem),
    };
    for map in maps {
        let namespace = map.namespace().unwrap_or_default();
        let data = map.data.unwrap_or_default();
        // Checks for a whole group can be written only under this key.
        let together = data.get("resource.customizations");
        let is_checked = |kind: &ObjectKind| {
            let group = kind.resource().group;
            data.contains_key(&format!("resource.customizations.health.{group}_{}", kind.as_str()))
                || together.is_some_and(|checks| checks.contains(&group))
        };
        let unchecked = ObjectKind::all().filter(|kind| !is_checked(kind));
        let unchecked: Vec<_> = unchecked.map(|kind| kind.as_str().to_owned()).collect();
        if unchecked.is_empty() {
            findings.ok(format!("it has the health checks, in {namespace}"));
        } else {
            findings.add(
                Level::Warning,
                format!("it takes any {} for healthy", listing(&unchecked)),
                format!(
                    "run `kubectl patch configmap argocd-cm --namespace {namespace} --patch-file \
                     examples/argocd/health.yaml`"
                ),
            );
        }
    }
}
