//! The survey of an `HTTPAPI`: finding its API, reading that, and planning.

use k8s_openapi::jiff::Timestamp;

use super::authorize::Authorized;
use super::locate::Target;
use crate::api::http_api::HttpApiStatus;
use crate::model::function::Policy;
use crate::model::http_api::{DesiredApi, LiveApi};
use crate::model::problem::{Lookup, Problem};
use crate::plan;

/// Finds the object's API, by the id in its status or else in the list of all.
pub async fn find(target: &Target, status: &HttpApiStatus, policy: &Policy) -> Lookup<LiveApi> {
    if let Some(id) = &status.api_id
        && let Some(live) = target.session.http_api(id).await?
    {
        return Ok(Some(live));
    }
    plan::http_api::choose(target.session.http_apis().await?, &target.location.name, policy)
}

/// `live` is from [`find`].
pub async fn survey(
    target: &Target,
    desired: &DesiredApi,
    mut live: Option<LiveApi>,
    (status, now): (&HttpApiStatus, Timestamp),
) -> Result<Authorized, Problem> {
    if let Some(live) = live.as_mut().filter(|live| !desired.policy.is_anothers(&live.marks)) {
        target.session.read_stage(live).await?;
        let keys = plan::http_api::keys(&desired.attachments, &status.inventory);
        target.session.read_api_attachments(live, &keys).await;
    }
    let plan = plan::http_api::plan(desired, live.as_ref(), &status.inventory, now);
    Ok(target.grants.authorize(plan, None))
}
