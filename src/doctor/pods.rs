//! Is the operator at work, and if not, what do its Pods say?

use std::collections::BTreeMap;

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use kube::api::ListParams;
use kube::{Api, Client, ResourceExt};

use super::finding::{Findings, Level};
use super::installation::Installation;
use crate::cluster::call;
use crate::model::identity::{IDENTITY_ANNOTATION, IDENTITY_ERROR_ANNOTATION};
use crate::model::problem::{Lookup, listing};

/// The Lease is renewed every few seconds. The rest is for the difference between two clocks.
const STALE_AFTER: SignedDuration = SignedDuration::from_secs(60);
const MAX_PODS: u32 = 50;

/// What the cluster shows of a Deployment's processes.
pub struct Process {
    /// Its namespace and name.
    pub service_account: (String, String),
    pub pods: Vec<Pod>,
    /// The ARN with which the leader says that it calls AWS.
    pub aws_identity: Option<String>,
    /// Why the leader says that it cannot call AWS.
    pub aws_error: Option<String>,
}

/// Returns `None` for an installation with no Deployment.
pub async fn check(
    client: &Client,
    installation: &Installation,
    mut findings: Findings<'_>,
) -> Option<Process> {
    let deployment = installation.deployment.as_ref()?;
    let name = installation.name();
    let pods = pods_of(client, deployment, &mut findings).await;
    let available = deployment.status.as_ref().and_then(|status| status.available_replicas);
    let (is_at_work, lease) = match installation.lease() {
        None => (Some(available.unwrap_or_default() > 0), None),
        Some((namespace, lease)) => match held_lease(client, &namespace, &lease).await {
            Ok(lease) => (Some(lease.is_some()), lease),
            Err(problem) => {
                findings.unread(&format!("whether {name} is at work"), &problem);
                (None, None)
            }
        },
    };

    let mut troubles: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for pod in &pods {
        if let Some(trouble) = trouble_of(pod) {
            troubles.entry(trouble).or_default().push(pod.name_any());
        }
    }
    match is_at_work {
        Some(true) => findings.ok(format!("{name} is at work")),
        Some(false) => findings.add(
            Level::Fatal,
            format!("{name} is not at work, so nothing is deployed and statuses are stale"),
            why_idle(deployment, !troubles.is_empty()),
        ),
        None => {}
    }
    for ((what, cure), pods) in troubles {
        findings.add(Level::Warning, format!("Pod {} {what}", listing(&pods)), cure);
    }
    let noted = |key| lease.as_ref()?.annotations().get(key).cloned();
    Some(Process {
        service_account: installation.service_account()?,
        pods,
        aws_identity: noted(IDENTITY_ANNOTATION),
        aws_error: noted(IDENTITY_ERROR_ANNOTATION),
    })
}

async fn pods_of(
    client: &Client,
    deployment: &Deployment,
    findings: &mut Findings<'_>,
) -> Vec<Pod> {
    let api = Api::<Pod>::namespaced(client.clone(), &deployment.namespace().unwrap_or_default());
    let selector = deployment.spec.as_ref().map(|spec| spec.selector.clone()).unwrap_or_default();
    let params = ListParams::default().labels_from(&selector.try_into().unwrap_or_default());
    match call("list Pods", api.list(&params.limit(MAX_PODS))).await {
        Ok(pods) => {
            pods.into_iter().filter(|pod| pod.metadata.deletion_timestamp.is_none()).collect()
        }
        Err(problem) => {
            findings.unread("how its Pods are", &problem);
            Vec::new()
        }
    }
}

async fn held_lease(client: &Client, namespace: &str, name: &str) -> Lookup<Lease> {
    let api = Api::<Lease>::namespaced(client.clone(), namespace);
    let is_held = |lease: &Lease| {
        let spec = lease.spec.clone().unwrap_or_default();
        spec.holder_identity.is_some_and(|holder| !holder.is_empty())
            && spec.renew_time.is_some_and(|at| Timestamp::now().duration_since(at.0) < STALE_AFTER)
    };
    Ok(call("read the Lease", api.get_opt(name)).await?.filter(is_held))
}

fn why_idle(deployment: &Deployment, pods_have_trouble: bool) -> String {
    let conditions = deployment.status.iter().filter_map(|status| status.conditions.as_ref());
    let refusal = conditions.flatten().find(|condition| condition.type_ == "ReplicaFailure");
    if deployment.spec.as_ref().and_then(|spec| spec.replicas) == Some(0) {
        "scale the Deployment up from 0".into()
    } else if let Some(message) = refusal.and_then(|condition| condition.message.as_ref()) {
        format!("mend what keeps its Pods from being created: {message}")
    } else if pods_have_trouble {
        "mend what is said of its Pods below".into()
    } else {
        format!(
            "if it was installed over a minute ago, see `kubectl describe` and `kubectl logs` for \
             deployment/{} in {}",
            deployment.name_any(),
            deployment.namespace().unwrap_or_default()
        )
    }
}

/// Returns what is wrong with a Pod, as the rest of a sentence, and the cure.
fn trouble_of(pod: &Pod) -> Option<(String, &'static str)> {
    let status = pod.status.as_ref()?;
    let mut conditions = status.conditions.iter().flatten();
    if let Some(condition) =
        conditions.find(|it| it.type_ == "PodScheduled" && it.status == "False")
    {
        let why = condition.message.as_deref().unwrap_or_default();
        let cure = "add a node, or correct nodeSelector, tolerations or resources";
        return Some((format!("has no node: {why}"), cure));
    }
    let container = status.container_statuses.iter().flatten().find(|it| !it.ready)?;
    let waiting = container.state.as_ref().and_then(|state| state.waiting.as_ref());
    if waiting.and_then(|it| it.reason.as_ref()).is_some_and(|reason| reason.contains("Image")) {
        let cure = "correct image.repository and image.tag, and let the nodes pull it";
        return Some((format!("cannot pull {}", container.image), cure));
    }
    let now_and_before = [&container.state, &container.last_state];
    let Some(ended) =
        now_and_before.into_iter().flatten().find_map(|state| state.terminated.as_ref())
    else {
        let why = waiting?.message.as_ref()?;
        return Some((format!("cannot start: {why}"), "see `kubectl describe pod`"));
    };
    let last_line = ended.message.as_deref().and_then(|log| log.lines().last()).unwrap_or_default();
    Some(if last_line.contains("exec format error") {
        let cure = "build the image with --platform linux/amd64,linux/arm64";
        ("has an image for another CPU than its node's".into(), cure)
    } else if ended.reason.as_deref() == Some("OOMKilled") {
        ("ran out of memory".into(), "raise resources.limits.memory")
    } else {
        let what = format!("ended with status {}, saying: {last_line}", ended.exit_code);
        (what, "do what it says, or see `kubectl logs --previous`")
    })
}
