//! The pass for a `LambdaFunction`: locate, observe, resolve, plan, apply, report.

mod delete;
mod drift;
mod grants;

use super::inputs::Reader;
use super::pass::{self, Reconcile, suspended};
use crate::api::FINALIZER;
use crate::api::function::{FunctionSpec, Lifecycle};
use crate::api::status::FunctionStatus;
use crate::aws::Session;
use crate::model::function::{Desired, Live, Observed};
use crate::model::outcome::Outcome;
use crate::model::problem::Problem;
use crate::model::version::Versions;
use crate::plan;
use crate::resolve::{self, Sources};

type Pass<'a> = pass::Pass<'a, FunctionStatus>;

impl Reconcile for FunctionStatus {
    async fn converge(pass: &mut Pass<'_>) -> Result<Outcome, Problem> {
        let lifecycle: Lifecycle = pass.object.spec()?;
        if lifecycle.suspend {
            return Err(suspended());
        }
        let spec: FunctionSpec = pass.object.spec()?;
        let access = pass.admit(&lifecycle, &spec).await?;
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
        let role_is_granted = live
            .as_ref()
            .map_or(Ok(true), |live| pass.admit_live(&access, &lifecycle, &desired, live))?;

        let observed = observe(&aws, &desired, live, &status).await;
        let mut plan = plan::plan(&desired, &observed, &status);
        if !role_is_granted {
            plan.keep_code_back();
        }
        let live = observed.function.as_ref();
        let drifted = pass.drifted(&desired, live, &plan);
        pass.apply(&aws, &desired.location, live, plan, drifted).await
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
    Observed { function, attachments, versions }
}
