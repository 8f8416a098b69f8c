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
use crate::model::outcome::Outcome;
use crate::model::problem::Problem;
use crate::model::rollout::Occasion;
use crate::survey::{self, Survey};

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
        let status = if moved { Self::default() } else { status.clone() };
        let _turn = pass.context.turns.take(&location).await;

        let live = aws.function(&location.name).await?;
        let reader = Reader { context: pass.context, key: pass.object.key };
        let sources = pass.sources(&reader, &aws);
        let identity = (location, pass.object.owner());
        let occasion = Occasion {
            now: pass.moment.now,
            generation: pass.moment.generation,
            requests: pass.object.requests(),
        };
        let mut survey =
            survey::function(&sources, &spec, identity, live, status, &occasion).await?;
        access.check_live(pass.request(&lifecycle), &spec, &mut survey)?;
        let Survey { desired, observed, plan } = survey;
        let live = observed.function.as_ref();
        let drifted = pass.drifted(&spec.spec, &desired, live, &plan);
        let mut outcome = pass.apply(&aws, &desired.location, live, plan, drifted).await?;
        pass.write_outputs(&spec.spec, &mut outcome).await;
        pass.leave_to_the_sweep(&aws, &desired.location.name, live, &outcome);
        Ok(outcome)
    }

    async fn delete(pass: &mut Pass<'_>) -> Result<(), Problem> {
        if pass.object.has_finalizer(FINALIZER) {
            pass.part().await?;
        }
        pass.object.set_finalizer(FINALIZER, false).await
    }
}
