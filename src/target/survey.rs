//! A *survey* is the half of a reconcile that writes nothing: resolve, observe, plan, authorize.
//! The operator goes on to apply the plan, and `diff` prints it.

use std::collections::{BTreeMap, BTreeSet};

use super::authorize::Authorized;
use super::locate::Target;
use super::signals;
use crate::api::layer::{LayerSpec, LayerStatus};
use crate::api::status::FunctionStatus;
use crate::aws::Session;
use crate::model::attachment::{Found, Key, Kind};
use crate::model::function::{Desired, Live, Observed};
use crate::model::info::ReconcileInfo;
use crate::model::problem::Problem;
use crate::model::rollout::GuardReport;
use crate::model::versions::Versions;
use crate::plan;
use crate::resolve::{self, Cluster, CodeInput, Expanded, Inputs, Sources};

pub struct Survey {
    pub desired: Desired,
    /// The function as AWS shows it, if it exists.
    pub live: Option<Live>,
    pub versions: Versions,
    pub plan: Authorized,
}

/// Surveys a function. `live` is the function as it was just read.
pub async fn function<C: Cluster>(
    target: &Target,
    sources: &Sources<'_, C>,
    (spec, inputs): (&Expanded, Inputs),
    live: Option<Live>,
    (status, info): (&FunctionStatus, &ReconcileInfo),
    ask_the_guard: impl FnOnce() -> GuardReport,
) -> Result<Survey, Problem> {
    // Without the tags that say whose it is, nothing else can be said of it.
    if let Some(Live { marks: Err(problem), .. }) = &live {
        return Err(problem.clone());
    }
    let mut status = target.status(status);
    let identity = (target.location.clone(), target.owner.clone());
    let (desired, hashed) =
        resolve::function(sources, (spec, inputs), identity, live.as_ref(), &status).await;
    status.inventory.hashed = hashed;
    if let Some(live) = &live {
        target.grants.check_live(spec, &desired, live)?;
    }

    let observed = observe(&target.session, &desired, live, (&status, info), ask_the_guard).await;
    let plan = plan::plan(&desired, &observed, &status, info);
    let plan = target.grants.authorize(plan, observed.function.as_ref());
    let versions = observed.versions.unwrap_or_default();
    Ok(Survey { desired, live: observed.function, versions, plan })
}

/// Reads only what the object declares or has claimed.
async fn observe(
    aws: &Session,
    desired: &Desired,
    function: Option<Live>,
    (status, info): (&FunctionStatus, &ReconcileInfo),
    ask_the_guard: impl FnOnce() -> GuardReport,
) -> Observed {
    let versions = match &function {
        Some(live) if desired.policy.is_off_limits(live) => {
            return Observed {
                function,
                attachments: Found::default(),
                versions: Ok(Versions::default()),
                alarms: Ok(BTreeMap::new()),
                metrics_access: Ok(()),
                guard: ask_the_guard(),
            };
        }
        Some(live) => aws.versions(desired, live, status).await,
        None => Ok(Versions::default()),
    };
    let current = versions.as_ref().ok().and_then(|versions| versions.current.as_ref());
    let current = current.map(|version| version.number.as_str());

    let keys = plan::attachment_keys(desired, &status.inventory, versions.as_ref().ok());
    let attachments = aws.attachments(&desired.location.name, &keys, function.as_ref()).await;

    // After the aliases: if the guard has taken a share away by then, its report says why.
    let guard = ask_the_guard();

    let rollouts = signals::Rollouts {
        desired,
        found: &attachments,
        current,
        status,
        requests: &info.requests,
        guard: &guard,
    };
    let (alarms, metrics_access) = (rollouts.alarms(aws).await, rollouts.try_metrics(aws).await);
    Observed { function, attachments, versions, alarms, metrics_access, guard }
}

/// Surveys a layer.
///
/// `was_ready` says that the layer was ready with this very spec. Its older versions were then
/// dealt with when its permissions last changed, so their policies need not be read.
pub async fn layer<C: Cluster>(
    target: &Target,
    sources: &Sources<'_, C>,
    spec: (&LayerSpec, Result<CodeInput, Problem>),
    status: &LayerStatus,
    was_ready: bool,
) -> Result<Authorized, Problem> {
    let Target { session, location, owner, .. } = target;
    let mut status = target.status(status);
    let mut versions = session.layer_versions(&location.name, owner).await?;
    let identity = (location.clone(), owner.clone());
    let (desired, hashed) = resolve::layer(sources, spec, identity, &versions, &status).await;
    status.inventory.hashed = hashed;

    let candidates: Vec<u64> =
        desired.candidates(&versions).iter().map(|version| version.number).collect();
    let mut policies = BTreeSet::new();
    for version in &mut versions {
        let is_candidate = candidates.contains(&version.number);
        // The list of versions has no digests.
        if is_candidate && status.layer_version_arn.as_ref() != Some(&version.arn) {
            version.digest = session.layer_digest(&location.name, version.number).await?;
        }
        if !was_ready || (is_candidate && !desired.permissions.is_empty()) {
            policies.insert(Key::of(Some(&version.number.to_string()), Kind::LayerPermission));
        }
    }
    let found = session.attachments(&location.name, &policies, None).await;
    let plan = plan::layer::plan(&desired, &versions, &found, &status);
    Ok(target.grants.authorize(plan, None))
}
