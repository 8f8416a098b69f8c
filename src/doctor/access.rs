//! Asks the API server whether someone may do something. It answers such a review, and does not
//! store it.

use k8s_openapi::api::authorization::v1::{
    ResourceAttributes, SelfSubjectAccessReview, SelfSubjectAccessReviewSpec, SubjectAccessReview,
    SubjectAccessReviewSpec,
};
use kube::api::PostParams;
use kube::{Api, Client};

use crate::cluster::{ObjectKind, call};
use crate::model::problem::Problem;

/// Whether the user may write a function's status, which the chart lets only the operator do.
pub async fn user_is_the_operator(client: &Client) -> bool {
    let resource = ObjectKind::LambdaFunction.resource();
    let attributes = ResourceAttributes {
        group: Some(resource.group),
        resource: Some(resource.plural),
        subresource: Some("status".into()),
        verb: Some("update".into()),
        ..ResourceAttributes::default()
    };
    is_allowed(client, None, attributes).await == Ok(true)
}

/// With no service account, it asks about the user.
pub async fn is_allowed(
    client: &Client,
    account: Option<&(String, String)>,
    attributes: ResourceAttributes,
) -> Result<bool, Problem> {
    let doing = "review an access";
    let params = PostParams::default();
    let resource_attributes = Some(attributes);
    let status = if let Some((namespace, name)) = account {
        let of_namespace = format!("system:serviceaccounts:{namespace}");
        let groups = ["system:authenticated", "system:serviceaccounts", &of_namespace];
        let spec = SubjectAccessReviewSpec {
            user: Some(format!("system:serviceaccount:{namespace}:{name}")),
            groups: Some(groups.map(Into::into).into()),
            resource_attributes,
            ..Default::default()
        };
        let review = SubjectAccessReview { spec, ..Default::default() };
        call(doing, Api::all(client.clone()).create(&params, &review)).await?.status
    } else {
        let spec = SelfSubjectAccessReviewSpec { resource_attributes, ..Default::default() };
        let review = SelfSubjectAccessReview { spec, ..Default::default() };
        call(doing, Api::all(client.clone()).create(&params, &review)).await?.status
    };
    Ok(status.is_some_and(|status| status.allowed))
}
