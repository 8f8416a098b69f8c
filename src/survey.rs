//! The half of a pass that writes nothing: observe, resolve, plan. The controller goes on to apply
//! the plan, and `diff` prints it.

use std::collections::BTreeSet;

use crate::api::layer::{LayerSpec, LayerStatus};
use crate::api::rollout::RolloutNote;
use crate::api::status::{FunctionStatus, Location};
use crate::aws::Session;
use crate::model::attachment::{Found, Key, Kind};
use crate::model::function::{Desired, Live, Observed};
use crate::model::plan::Plan;
use crate::model::problem::Problem;
use crate::model::rollout::Occasion;
use crate::model::version::Versions;
use crate::plan;
use crate::resolve::{self, Cluster, Expanded, Sources};

pub struct Survey {
    pub desired: Desired,
    pub observed: Observed,
    pub plan: Plan,
}

/// `live` is the function as it was just read.
pub async fn function<C: Cluster>(
    sources: &Sources<'_, C>,
    spec: &Expanded,
    identity: (Location, String),
    live: Option<Live>,
    mut status: FunctionStatus,
    occasion: &Occasion,
) -> Result<Survey, Problem> {
    // With no tags to say whose it is, nothing else can be said of it.
    live.as_ref().map(|live| live.marks.clone()).transpose()?;
    let (desired, hashed) =
        resolve::function(sources, spec, identity, live.as_ref(), &status).await;
    status.inventory.hashed = hashed;
    let observed = observe(sources.aws, &desired, live, &status).await;
    let plan = plan::plan(&desired, &observed, &status, occasion);
    Ok(Survey { desired, observed, plan })
}

/// Reads only what the object declares or has claimed.
async fn observe(
    aws: &Session,
    desired: &Desired,
    function: Option<Live>,
    status: &FunctionStatus,
) -> Observed {
    let versions = match &function {
        Some(live) => aws.versions(desired, live, status.version.as_deref()).await,
        None => Ok(Versions::default()),
    };
    let current = versions
        .as_ref()
        .ok()
        .and_then(|versions| Some(versions.current.as_ref()?.number.as_str()));
    let keys = plan::attachment_keys(desired, &status.inventory, current);
    let known = function.as_ref().map(|live| live.attachments.clone());
    let attachments = aws.attachments(&desired.location.name, &keys, known).await;
    let rolling = desired.rollouts.iter().filter(|(alias, _)| {
        let note = status.inventory.rollouts.iter().find(|note| note.alias == **alias);
        let is_behind = attachments
            .routing(alias)
            .is_some_and(|routing| Some(routing.version.as_str()) != current);
        (is_behind && current.is_some()) || note.is_some_and(RolloutNote::is_under_way)
    });
    let alarms =
        aws.alarms(rolling.flat_map(|(_, rollout)| rollout.alarms.clone()).collect()).await;
    Observed { function, attachments, versions, alarms }
}

/// `settled` says that the layer was ready with this very spec. Its older versions were then dealt
/// with when its permissions last changed, and their policies need not be read.
pub async fn layer<C: Cluster>(
    sources: &Sources<'_, C>,
    spec: &LayerSpec,
    (location, owner): (Location, String),
    mut status: LayerStatus,
    settled: bool,
) -> Result<Plan, Problem> {
    let (aws, name) = (sources.aws, location.name.clone());
    let mut versions = aws.layer_versions(&name, &owner).await?;
    let (desired, hashed) =
        resolve::layer(sources, spec, (location, owner), &versions, &status).await;
    status.inventory.hashed = hashed;

    let candidates: Vec<u64> =
        desired.candidates(&versions).iter().map(|version| version.number).collect();
    let mut policies = BTreeSet::new();
    for version in &mut versions {
        let is_candidate = candidates.contains(&version.number);
        // A list has no digests.
        if is_candidate && status.layer_version_arn.as_ref() != Some(&version.arn) {
            version.digest = aws.layer_digest(&name, version.number).await?;
        }
        if !settled || (is_candidate && !desired.permissions.is_empty()) {
            policies.insert(Key::of(Some(&version.number.to_string()), Kind::LayerPermission));
        }
    }
    let found = aws.attachments(&name, &policies, Some(Found::default())).await;
    Ok(plan::layer::plan(&desired, &versions, &found, &status))
}
