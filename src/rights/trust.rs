//! The trust policies, which say who may assume a role.

use serde_json::{Value, json};

use super::actions::{ASSUME, TAG_SESSION};
use super::policy::with_version;

/// The operator's service account.
pub struct ServiceAccount<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
}

/// For the operator's own role under EKS Pod Identity.
pub fn pod_identity(ServiceAccount { namespace, name }: &ServiceAccount) -> Value {
    let actions = [ASSUME, TAG_SESSION].concat();
    with_version(vec![json!({
        "Effect": "Allow",
        "Principal": {"Service": "pods.eks.amazonaws.com"},
        "Action": actions,
        "Condition": {"StringEquals": {
            "aws:RequestTag/kubernetes-namespace": namespace,
            "aws:RequestTag/kubernetes-service-account": name,
        }},
    })])
}

/// For the operator's own role under IRSA. `issuer` is the cluster's, without `https://`.
pub fn irsa(partition: &str, account: &str, issuer: &str, operator: &ServiceAccount) -> Value {
    let ServiceAccount { namespace, name } = operator;
    let provider = format!("arn:{partition}:iam::{account}:oidc-provider/{issuer}");
    with_version(vec![json!({
        "Effect": "Allow",
        "Principal": {"Federated": provider},
        "Action": ["sts:AssumeRoleWithWebIdentity"],
        "Condition": {"StringEquals": {
            format!("{issuer}:aud"): "sts.amazonaws.com",
            format!("{issuer}:sub"): format!("system:serviceaccount:{namespace}:{name}"),
        }},
    })])
}

/// For the role of an `AWSAccount`.
pub fn account(operator_role: &str, external_id: Option<&str>) -> Value {
    let principal = json!({"AWS": operator_role});
    let allow = |actions| json!({"Effect": "Allow", "Principal": principal, "Action": actions});
    let mut assume = allow(ASSUME);
    if let (Some(members), Some(id)) = (assume.as_object_mut(), external_id) {
        members.insert("Condition".into(), json!({"StringEquals": {"sts:ExternalId": id}}));
    }
    // Apart, because the external id is a condition key of sts:AssumeRole alone.
    with_version(vec![assume, allow(TAG_SESSION)])
}
