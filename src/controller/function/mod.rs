//! The pass for a `LambdaFunction`: locate, observe, resolve, plan, apply, report.

mod delete;
mod drift;
mod grants;
mod outputs;

use std::time::Duration;

use super::inputs::Reader;
use super::pass::{self, Reconcile, suspended};
use crate::api::FINALIZER;
use crate::api::function::Lifecycle;
use crate::api::rollout::RolloutNote;
use crate::api::status::FunctionStatus;
use crate::aws::Session;
use crate::model::function::{Desired, Live, Observed};
use crate::model::outcome::Outcome;
use crate::model::problem::Problem;
use crate::model::rollout::Occasion;
use crate::model::version::Versions;
use crate::plan;
use crate::resolve::{self, Sources};

type Pass<'a> = pass::Pass<'a, FunctionStatus>;

/// Leaves room for the pass itself, within the 15 s that alarms may go unread.
const ALARMS_EVERY: Duration = Duration::from_secs(10);

impl Reconcile for FunctionStatus {
    fn patience(&self) -> Option<Duration> {
        let is_split = self.rollout.is_some()
            && self.aliases.iter().any(|a| a.additional_version_weights.is_some());
        (is_split || self.inventory.rollouts.iter().any(RolloutNote::is_under_way))
            .then_some(ALARMS_EVERY)
    }

    async fn converge(pass: &mut Pass<'_>) -> Result<Outcome, Problem> {
        let lifecycle: Lifecycle = pass.object.spec()?;
        if lifecycle.suspend {
            return Err(suspended());
        }
        let (access, spec) = pass.admit(&lifecycle).await?;
        let status = &pass.object.status;
        let (aws, location, moved) = pass
            .locate(&access, &lifecycle, &status.inventory, status.function_arn.is_some())
            .await?;
        let mut status = if moved { Self::default() } else { status.clone() };
        let _turn = pass.context.turns.take(&location).await;

        let live = aws.function(&location.name).await?;
        // With no tags to say whose it is, nothing else can be said of it.
        live.as_ref().map(|live| live.marks.clone()).transpose()?;
        let reader = Reader { context: pass.context, key: pass.object.key };
        let sources = Sources { cluster: &reader, aws: &aws, hashes: &pass.context.hashes };
        let identity = (location, pass.object.owner());
        let (desired, hashed) =
            resolve::function(&sources, &spec, identity, live.as_ref(), &status).await;
        status.inventory.hashed = hashed;
        let role_is_granted = live.as_ref().map_or(Ok(true), |live| {
            pass.admit_live(&access, (&lifecycle, &spec), &desired, live)
        })?;

        let observed = observe(&aws, &desired, live, &status).await;
        let occasion = Occasion {
            now: pass.moment.now,
            generation: pass.moment.generation,
            requests: pass.object.requests(),
        };
        let mut plan = plan::plan(&desired, &observed, &status, &occasion);
        if !role_is_granted {
            plan.keep_code_back();
        }
        let live = observed.function.as_ref();
        let drifted = pass.drifted(&spec.spec, &desired, live, &plan);
        let mut outcome = pass.apply(&aws, &desired.location, live, plan, drifted).await?;
        pass.write_outputs(&spec.spec, &mut outcome).await;
        Ok(outcome)
    }

    async fn delete(pass: &mut Pass<'_>) -> Result<(), Problem> {
        if pass.object.has_finalizer(FINALIZER) {
            pass.part().await?;
        }
        pass.object.set_finalizer(FINALIZER, false).await
    }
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
