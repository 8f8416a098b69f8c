//! Calls to the API server, each with a deadline.

use std::time::Duration;

use kube::api::{ApiResource, GroupVersionKind};
use kube::discovery::{ApiCapabilities, pinned_kind};
use kube::{Api, Client, Resource};

use crate::model::problem::{Problem, Reason, causes};

/// The client has no read time-out of its own.
const DEADLINE: Duration = Duration::from_secs(10);

/// An empty `namespace` stands for all, or for none.
pub fn api<K: Resource<DynamicType = ApiResource, Scope = kube::core::DynamicResourceScope>>(
    client: &Client,
    resource: &ApiResource,
    namespace: &str,
) -> Api<K> {
    match namespace {
        "" => Api::all_with(client.clone(), resource),
        _ => Api::namespaced_with(client.clone(), namespace, resource),
    }
}

/// `None` if the cluster does not serve the kind.
pub async fn find_kind(
    client: &Client,
    kind: &GroupVersionKind,
) -> kube::Result<Option<(ApiResource, ApiCapabilities)>> {
    match pinned_kind(client, kind).await {
        Err(kube::Error::Api(status)) if status.code == 404 => Ok(None),
        Err(kube::Error::Discovery(_)) => Ok(None),
        other => other.map(Some),
    }
}

/// `doing` completes "could not …".
pub async fn call<T>(
    doing: &str,
    request: impl Future<Output = kube::Result<T>>,
) -> Result<T, Problem> {
    let (reason, cause) = match tokio::time::timeout(DEADLINE, request).await {
        Ok(Ok(answer)) => return Ok(answer),
        // Someone else wrote first. The next pass starts from what they wrote.
        Ok(Err(kube::Error::Api(status))) if status.code == 409 => {
            (Reason::Progressing, "it has just changed".into())
        }
        Ok(Err(kube::Error::Api(status))) if status.code == 403 => (
            Reason::AccessDenied,
            format!("{}: add that RBAC rule for the operator", status.message),
        ),
        Ok(Err(kube::Error::Api(status))) => (Reason::KubernetesError, status.message),
        // The parser's own words could quote a Secret.
        Ok(Err(kube::Error::SerdeError(_))) => {
            (Reason::KubernetesError, "its answer was not understood".into())
        }
        Ok(Err(error)) => (Reason::KubernetesError, causes(&error)),
        Err(_) => {
            (Reason::KubernetesError, format!("the API server gave no answer in {DEADLINE:?}"))
        }
    };
    Err(reason.because(format!("could not {doing}: {cause}")).unsure())
}
