//! Who is the operator in AWS?

use k8s_openapi::api::core::v1::{Container, Pod, ServiceAccount};
use kube::{Api, Client, ResourceExt};

use super::finding::{Findings, Level};
use super::installation::{operator_in, variable};
use super::pods::Process;
use crate::aws::Aws;
use crate::cluster::call;
use crate::model::identity::{Identity, RECREATE_THE_PODS};
use crate::model::problem::{cause_and_cure, listing};

const IRSA_ANNOTATION: &str = "eks.amazonaws.com/role-arn";
/// What EKS puts into a Pod under IRSA, and under Pod Identity.
const IRSA_VARIABLE: &str = "AWS_ROLE_ARN";
const POD_IDENTITY_VARIABLE: &str = "AWS_CONTAINER_CREDENTIALS_FULL_URI";

pub struct OperatorIdentity {
    pub identity: Identity,
    /// Its sessions carry tags.
    pub is_pod_identity: bool,
}

/// For an operator that would run with the user's own credentials.
pub async fn here(
    aws: &anyhow::Result<Aws>,
    named: Option<&Identity>,
    mut findings: Findings<'_>,
) -> Option<OperatorIdentity> {
    let found = match (named, aws) {
        (Some(named), _) => Ok(named.clone()),
        (None, Ok(aws)) => aws.session(None, None).await.identify().await.map_err(|it| it.message),
        (None, Err(error)) => Err(error.to_string()),
    };
    let cure = "set a region and credentials with which `aws sts get-caller-identity` works";
    let identity = found.map_err(|why| findings.add(Level::Fatal, why, cure)).ok()?;
    findings.ok(format!("it would call AWS as {}", identity.arn));
    let is_pod_identity = std::env::var_os(POD_IDENTITY_VARIABLE).is_some();
    Some(OperatorIdentity { identity, is_pod_identity })
}

/// For an operator that has a Deployment.
pub async fn in_pods(
    client: &Client,
    process: &Process,
    named: Option<&Identity>,
    mut findings: Findings<'_>,
) -> Option<OperatorIdentity> {
    let annotated = annotated_role(client, process, &mut findings).await;
    let is_pod_identity =
        process.pods.iter().any(|pod| value(pod, POD_IDENTITY_VARIABLE).is_some());
    let stated = process.aws_identity.as_deref().and_then(Identity::from_arn);
    check_pods(process, annotated.as_deref(), stated.as_ref(), &mut findings);

    match (&stated, &process.aws_error) {
        (_, Some(error)) => findings.add(
            Level::Fatal,
            format!("it {}", cause_and_cure(error).0),
            "give its role the trust policy that `lambda-operator policy` prints, and see that \
             its Pods can reach STS and the Pod Identity agent",
        ),
        (Some(node), None) if node.is_of_a_node() => findings.add(
            Level::Warning,
            format!("it calls AWS as {}, which is its node's role", node.arn),
            format!("if that is not meant, {RECREATE_THE_PODS}"),
        ),
        (Some(identity), None) => findings.ok(format!("it calls AWS as {}", identity.arn)),
        (None, None) => findings.unknown(
            "as whom it calls AWS, as no Lease was read on which a leader says so",
            "see its log; pass --role to have a role's rights checked all the same",
        ),
    }
    let identity =
        named.cloned().or(stated).or(annotated.as_deref().and_then(Identity::from_arn))?;
    Some(OperatorIdentity { identity, is_pod_identity })
}

async fn annotated_role(
    client: &Client,
    process: &Process,
    findings: &mut Findings<'_>,
) -> Option<String> {
    let (namespace, name) = &process.service_account;
    let api = Api::<ServiceAccount>::namespaced(client.clone(), namespace);
    match call("read the service account", api.get_opt(name)).await {
        Ok(Some(account)) => return account.annotations().get(IRSA_ANNOTATION).cloned(),
        Ok(None) => findings.add(
            Level::Fatal,
            format!("the service account {namespace}/{name} does not exist"),
            "create it, or set serviceAccount.create",
        ),
        Err(problem) => findings.unread("which role its service account has", &problem),
    }
    None
}

/// Finds the Pods that are older than the role of their service account.
fn check_pods(
    process: &Process,
    annotated: Option<&str>,
    stated: Option<&Identity>,
    findings: &mut Findings,
) {
    let names = |is_at_fault: &dyn Fn(&Pod) -> bool| -> Vec<String> {
        process.pods.iter().filter(|pod| is_at_fault(pod)).map(Pod::name_any).collect()
    };
    if let Some(role) = annotated {
        let stale = names(&|pod| {
            value(pod, IRSA_VARIABLE) != Some(role) && value(pod, POD_IDENTITY_VARIABLE).is_none()
        });
        if !stale.is_empty() {
            findings.add(
                Level::Fatal,
                format!("Pod {} lacks the service account's role {role}", listing(&stale)),
                "recreate the Pods with `kubectl rollout restart`, as only a new Pod gets it",
            );
        }
    } else if stated.is_none() {
        let without = names(&|pod| !may_have_credentials(pod));
        if !without.is_empty() {
            let message = format!("Pod {} was given no AWS credentials", listing(&without));
            findings.add(Level::Warning, message, RECREATE_THE_PODS);
        }
    }
}

fn may_have_credentials(pod: &Pod) -> bool {
    let ways = [IRSA_VARIABLE, POD_IDENTITY_VARIABLE, "AWS_ACCESS_KEY_ID", "AWS_CONFIG_FILE"];
    ways.iter().any(|name| value(pod, name).is_some())
        || container(pod).is_some_and(|container| container.env_from.is_some())
}

fn container(pod: &Pod) -> Option<&Container> {
    operator_in(pod.spec.as_ref()?)
}

fn value<'a>(pod: &'a Pod, name: &str) -> Option<&'a str> {
    variable(container(pod)?, name)
}
