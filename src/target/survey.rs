//! A *survey* is the half of a reconcile that writes nothing: resolve, observe, plan, authorize.
//! The operator goes on to apply the plan, and `diff` prints it.

use std::collections::BTreeSet;

use super::authorize::Authorized;
use super::locate::Target;
use super::observer::{Observer, Savings};
use super::recent::RecentReads;
use super::roles::RoleReader;
use super::signals;
use crate::api::layer::{LayerSpec, LayerStatus};
use crate::api::policy::ManagementPolicy;
use crate::api::status::FunctionStatus;
use crate::model::attachment::{Key, Kind};
use crate::model::function::{Desired, Live, Observed};
use crate::model::info::ReconcileInfo;
use crate::model::problem::Problem;
use crate::model::rollout::GuardReport;
use crate::plan;
use crate::plan::role::choice::Function;
use crate::resolve::{self, Cluster, CodeInput, Expanded, Inputs, Sources};

pub struct Survey {
    pub desired: Desired,
    pub observed: Observed,
    pub plan: Authorized,
}

/// What a survey knows beyond the object and AWS. `diff` has none of it.
pub trait Knowledge {
    fn guard_report(&self) -> GuardReport;

    /// Returns what may be done to save calls for this function.
    fn savings(&self, desired: &Desired, live: Option<&Live>) -> Savings<'_>;
}

/// Surveys a function. `live` is the function as it was just read.
pub async fn function<C: Cluster>(
    target: &Target,
    sources: &Sources<'_, C>,
    (spec, inputs): (&Expanded, Inputs),
    live: Option<Live>,
    (status, info): (&FunctionStatus, &ReconcileInfo),
    (knowledge, recent): (&impl Knowledge, &mut RecentReads),
) -> Result<Survey, Problem> {
    // Without the tags that say whose it is, nothing else can be said of it.
    if let Some(Live { marks: Err(problem), .. }) = &live {
        return Err(problem.clone());
    }
    let mut status = target.status(status);
    let identity = (target.location.clone(), target.owner.clone());
    let (mut desired, hashed) =
        resolve::function(sources, (spec, inputs), identity, live.as_ref(), &status).await;
    status.inventory.hashed = hashed;
    target.grants.allow_role(&mut desired.role);
    desired.role.of_schedules = target.grants.schedule_allowance();
    target.grants.block_refused_wires(&mut desired.attachments);
    if let Some(live) = &live {
        target.grants.check_live(spec, &desired, live)?;
    }

    let plan_for = |observed: &Observed| {
        target.grants.authorize(plan::plan(&desired, observed, &status, info), live.as_ref())
    };
    if live.as_ref().is_some_and(|live| desired.policy.is_off_limits(live)) {
        recent.clear();
        recent.doubt_listed_mappings();
        let observed = Observed::only(live.clone(), knowledge.guard_report());
        let plan = plan_for(&observed);
        return Ok(Survey { desired, observed, plan });
    }

    let mut savings = knowledge.savings(&desired, live.as_ref());
    if plan::reads::an_alias_may_move(&desired, &status, &info.requests) {
        savings.may_put_off = false;
        savings.may_skip_version_list = false;
        recent.forget_aliases();
    }
    let aws = &*target.session;
    let inventory = &status.inventory;
    let function = Function { desired: &desired, live: live.as_ref(), inventory, now: info.now };
    let mut roles = RoleReader::start(aws, (function, &status), savings.role_check).await?;
    let lost_claims = match live.as_ref().filter(|_| target.may_lack_claims(inventory)) {
        Some(live) if desired.policy.management != ManagementPolicy::Observe => Some(
            target
                .find_lost_claims(live, &desired.policy.ignored, savings.shared_age().to_act)
                .await,
        ),
        Some(_) | None => None,
    };
    let found_again = lost_claims.clone().and_then(Result::ok).unwrap_or_default().claims;
    let function = (&desired, live.as_ref(), &status);
    let mut reads = Observer::start(target, function, found_again, savings, recent).await;
    loop {
        let (attachments, other_policies) = reads.attachments();
        let mut observed = Observed {
            attachments,
            other_policies,
            lost_claims: lost_claims.clone(),
            roles: roles.roles.clone(),
            is_partial: reads.is_partial(),
            versions: reads.versions(),
            // After the aliases: if the guard has taken a share away by then, its report says why.
            ..Observed::only(live.clone(), knowledge.guard_report())
        };
        signals::read(aws, &mut observed, &desired, (&status, &info.requests)).await;
        let plan = plan_for(&observed);
        if !reads.read_more(&plan).await && !roles.read_more(&plan).await? {
            reads.finish(&plan);
            observed.roles = roles.roles;
            return Ok(Survey { desired, observed, plan });
        }
    }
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
