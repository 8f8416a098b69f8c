//! `--cluster-references`: the cluster-scoped kinds that a reference may read.
//!
//! Such an object belongs to no namespace, so every namespace could read it. That is why the
//! platform team must list its kind, and RBAC alone is not enough.

use kube::api::ApiResource;

/// Each entry is `GROUP/KIND`.
#[derive(Clone, Debug, Default)]
pub struct ClusterReferences(pub Vec<String>);

impl ClusterReferences {
    /// Checks one entry as a user has written it.
    pub(crate) fn entry(text: &str) -> Result<String, &'static str> {
        let fits = |(group, kind): (&str, &str)| {
            (1..=253).contains(&group.len())
                && group.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '.' | '-'))
                && kind.len() <= 63
                && kind.starts_with(|c: char| c.is_ascii_uppercase())
                && kind.chars().all(|c| c.is_ascii_alphanumeric())
        };
        let text = text.trim();
        if text.split_once('/').is_some_and(fits) {
            Ok(text.into())
        } else {
            Err("write an API group and a kind with no version, such as iam.aws.upbound.io/Role")
        }
    }

    /// Returns what to do if the kind is not listed.
    pub(crate) fn check(&self, resource: &ApiResource) -> Result<(), String> {
        let entry = format!("{}/{}", resource.group, resource.kind);
        if self.0.contains(&entry) {
            return Ok(());
        }
        let copy = "copy the value to a ConfigMap in the function's namespace";
        Err(if resource.group.is_empty() {
            copy.into()
        } else {
            format!(
                "have {entry} listed in the operator's --cluster-references (in the chart, \
                 clusterReferences), or {copy}"
            )
        })
    }
}
