//! An *installation* is one operator with its settings: a Deployment, or else a process that the
//! user runs beside their own kubeconfig.

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::{Container, PodSpec};
use kube::api::ListParams;
use kube::{Api, Client, ResourceExt};

use super::access::user_is_the_operator;
use super::finding::{Findings, Level};
use crate::api::policy::DeletionPolicy;
use crate::cluster::{ClusterReferences, call};
use crate::model::problem::Reason;

const LABEL: &str = "app.kubernetes.io/name=lambda-operator";
const MAX_DEPLOYMENTS: u32 = 100;

pub struct Installation {
    pub deployment: Option<Deployment>,
    /// Empty for all.
    namespaces: Vec<String>,
    /// The operator's container, of which only the arguments and variables are read.
    container: Container,
}

/// Returns the Deployments' installations. If the cluster is known to have none, or the user has
/// the operator's own credentials, it returns the one that would run here.
pub async fn find(
    client: &Client,
    namespace: Option<&str>,
    namespaces_here: &[String],
    mut findings: Findings<'_>,
) -> Vec<Installation> {
    let api: Api<Deployment> = match namespace {
        Some(namespace) => Api::namespaced(client.clone(), namespace),
        None => Api::all(client.clone()),
    };
    let params = ListParams::default().labels(LABEL).limit(MAX_DEPLOYMENTS);
    let instead = "so your own credentials are checked, as for an operator that runs here";
    match (call("list Deployments", api.list(&params)).await, namespace) {
        (Ok(list), _) if !list.items.is_empty() => {
            if list.metadata.continue_.is_some_and(|token| !token.is_empty()) {
                let what = format!("of any Deployment but the first {MAX_DEPLOYMENTS}");
                findings.unknown(what, "pass --namespace");
            }
            let all: Vec<_> = list.items.into_iter().map(Installation::of).collect();
            report_overlaps(&all, &mut findings);
            return all;
        }
        (Ok(_), Some(namespace)) => {
            let message =
                format!("the namespace {namespace} has no Deployment with the label {LABEL}");
            findings.add(Level::Fatal, message, "install the chart there, or correct --namespace");
            return Vec::new();
        }
        (Ok(_), None) => findings.add(
            Level::Warning,
            format!("no Deployment has the label {LABEL}, {instead}"),
            "install the chart, unless you run `lambda-operator run` yourself",
        ),
        (Err(problem), _)
            if problem.reason == Reason::AccessDenied && user_is_the_operator(client).await =>
        {
            findings.unread(&format!("where it is installed, {instead}"), &problem);
        }
        (Err(problem), _) => {
            findings.unread("where it is installed, so nothing more is checked", &problem);
            return Vec::new();
        }
    }
    let namespaces = namespaces_here.to_vec();
    vec![Installation { deployment: None, namespaces, container: Container::default() }]
}

fn report_overlaps(all: &[Installation], findings: &mut Findings) {
    for (index, one) in all.iter().enumerate() {
        if let Some(other) = all.iter().take(index).find(|other| one.overlaps(other)) {
            findings.add(
                Level::Fatal,
                format!("{} and {} work on the same objects", other.name(), one.name()),
                "uninstall one, or give them `namespaces` or `selector` values that do not overlap",
            );
        }
    }
}

/// Returns the container that runs the operator, beside which a mesh may have put others.
pub fn operator_in(pod: &PodSpec) -> Option<&Container> {
    pod.containers.iter().find(|it| it.name == "operator").or(pod.containers.first())
}

/// Returns a variable's value, which is empty if it comes from another object.
pub fn variable<'a>(container: &'a Container, name: &str) -> Option<&'a str> {
    let variable = container.env.iter().flatten().rfind(|variable| variable.name == name)?;
    Some(variable.value.as_deref().unwrap_or_default())
}

impl Installation {
    fn of(deployment: Deployment) -> Self {
        let pod = deployment.spec.as_ref().and_then(|spec| spec.template.spec.as_ref());
        let container = pod.and_then(operator_in).cloned().unwrap_or_default();
        let mut this = Self { deployment: Some(deployment), namespaces: Vec::new(), container };
        this.namespaces = this.list("namespaces");
        this
    }

    pub fn name(&self) -> String {
        self.deployment.as_ref().map_or("the operator".into(), |deployment| {
            format!("{}/{}", deployment.namespace().unwrap_or_default(), deployment.name_any())
        })
    }

    /// Returns the namespace and the name of the Deployment's service account.
    pub fn service_account(&self) -> Option<(String, String)> {
        let deployment = self.deployment.as_ref()?;
        let pod = deployment.spec.as_ref()?.template.spec.as_ref()?;
        Some((
            deployment.namespace()?,
            pod.service_account_name.clone().unwrap_or("default".into()),
        ))
    }

    /// Returns the namespace and the name of the Lease, if there is an election.
    pub fn lease(&self) -> Option<(String, String)> {
        self.setting("leader-elect").filter(|value| value != "false")?;
        let namespace =
            self.setting("lease-namespace").or(self.deployment.as_ref()?.namespace())?;
        Some((namespace, self.setting("lease-name").unwrap_or("lambda-operator".into())))
    }

    /// Returns the namespaces that it works in, where an empty one stands for all.
    pub fn scopes(&self) -> impl Iterator<Item = &str> {
        let all = self.namespaces.is_empty().then_some("");
        self.namespaces.iter().map(String::as_str).chain(all)
    }

    pub fn region(&self) -> Option<&str> {
        variable(&self.container, "AWS_REGION").filter(|region| !region.is_empty())
    }

    pub fn default_deletion_policy(&self) -> DeletionPolicy {
        match self.setting("default-deletion-policy").as_deref() {
            Some("Retain") => DeletionPolicy::Retain,
            _ => DeletionPolicy::Delete,
        }
    }

    pub fn sweeps(&self) -> bool {
        let interval = self.setting("drift-interval");
        !interval.is_some_and(|text| humantime::parse_duration(&text).is_ok_and(|it| it.is_zero()))
    }

    pub fn cluster_references(&self) -> ClusterReferences {
        ClusterReferences(self.list("cluster-references"))
    }

    /// Returns the value of a flag of `run`, or else of its variable.
    pub fn setting(&self, flag: &str) -> Option<String> {
        self.values(flag).pop()
    }

    fn list(&self, flag: &str) -> Vec<String> {
        let values = self.values(flag);
        values.iter().flat_map(|value| value.split(',')).map(|item| item.trim().into()).collect()
    }

    /// The Deployment may be of another release, so its arguments are not given to `run`'s parser.
    fn values(&self, flag: &str) -> Vec<String> {
        let mut values = Vec::new();
        let mut arguments = self.container.args.iter().flatten().peekable();
        while let Some(argument) = arguments.next() {
            match argument.strip_prefix("--").and_then(|rest| rest.strip_prefix(flag)) {
                Some("") => {
                    let value = arguments.next_if(|next| !next.starts_with("--"));
                    values.push(value.cloned().unwrap_or("true".into()));
                }
                Some(rest) => values.extend(rest.strip_prefix('=').map(Into::into)),
                None => {}
            }
        }
        if values.is_empty() {
            let name = format!("LAMBDA_OPERATOR_{}", flag.to_uppercase().replace('-', "_"));
            values.extend(match self.deployment {
                Some(_) => variable(&self.container, &name).map(Into::into),
                None => std::env::var(name).ok(),
            });
        }
        values
    }

    /// Two different selectors may overlap too, which cannot be told from their text.
    fn overlaps(&self, other: &Self) -> bool {
        let share_a_namespace = self.namespaces.is_empty()
            || other.namespaces.is_empty()
            || self.namespaces.iter().any(|namespace| other.namespaces.contains(namespace));
        let share_labels = match (self.setting("selector"), other.setting("selector")) {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => true,
        };
        let share_a_lease = self.lease().is_some() && self.lease() == other.lease();
        share_a_namespace && share_labels && !share_a_lease
    }
}
