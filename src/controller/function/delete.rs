//! Deleting or letting go of the function of an object that is being deleted. It needs no Secret,
//! artifact or layer: in a namespace that is being deleted, they may be gone.

use k8s_openapi::jiff::SignedDuration;

use super::{Pass, suspended};
use crate::api::function::Lifecycle;
use crate::api::policy::{DeletionPolicy, ManagementPolicy};
use crate::model::outcome::Outcome;
use crate::model::problem::{Class, Problem, Reason};
use crate::plan::deletion::{self, Farewell};
use crate::report::{self, events::Event};

/// How long `Retain` goes on trying to drop the owner tag through passing faults.
const RETAIN_PATIENCE: SignedDuration = SignedDuration::from_secs(15);

impl Pass<'_> {
    /// `Ok` means that the finalizer can go.
    pub(super) async fn part(&mut self) -> Result<(), Problem> {
        let spec: Lifecycle = self.object.spec()?;
        let policy = spec.deletion_policy.unwrap_or(self.context.settings.default_deletion_policy);
        match (spec.management_policy, policy, spec.suspend) {
            (ManagementPolicy::Observe, ..) | (_, DeletionPolicy::Retain, true) => Ok(()),
            (_, DeletionPolicy::Delete, true) => Err(suspended()),
            (_, DeletionPolicy::Delete, false) => self.part_with(&spec, policy).await,
            (_, DeletionPolicy::Retain, false) => self.retain(&spec).await,
        }
    }

    async fn retain(&mut self, spec: &Lifecycle) -> Result<(), Problem> {
        let Err(problem) = self.part_with(spec, DeletionPolicy::Retain).await else {
            return Ok(());
        };
        let waited = self.object.deleted_at().map(|at| self.moment.now.duration_since(at));
        if matches!(problem.class(), Class::Progress | Class::Retry)
            && waited < Some(RETAIN_PATIENCE)
        {
            return Err(problem);
        }
        let message = format!(
            "the function is retained with its owner tag, so its next object needs adoptFrom: {} ({})",
            self.object.owner(),
            problem.message
        );
        self.object.announce(&Event::warning("OwnerTagKept", &message)).await;
        Ok(())
    }

    async fn part_with(&mut self, spec: &Lifecycle, policy: DeletionPolicy) -> Result<(), Problem> {
        let access = self.admit(spec, &[]).await?;
        let inventory = self.object.status.inventory.clone();
        let (aws, location) = match inventory.location.clone() {
            Some(noted) => (self.reach(&access, &noted).await?, noted),
            // An object that was restored from a backup has a finalizer and no status.
            None => self.resolve_location(&access, spec).await?,
        };
        let _turn = self.context.turns.take(&location).await;
        let (owner, now) = (self.object.owner(), self.moment.now);
        let leaving = Reason::Deleting.because("the object is being deleted");

        // Plan, act, and plan again: it is over only when AWS says so.
        for acted in [false, true] {
            let live = aws.function(&location.name).await?;
            let step = match deletion::plan(policy, &owner, live.as_ref(), &inventory, now) {
                Farewell::Done => return Ok(()),
                Farewell::Wait(problem) => return Err(problem),
                Farewell::Do(_) if acted => break,
                Farewell::Do(step) => step,
            };
            let outcome = Outcome::cut_short(leaving.clone());
            let intent = report::function::intent(&self.object.status, &outcome, &self.moment);
            self.object.record(intent).await?;
            let answer = aws.apply(&location.name, live.as_ref(), &step).await;
            answer.map_err(|refusal| refusal.problem)?;
            self.object.announce(&(&step.describe().1).into()).await;
        }
        Err(leaving)
    }
}
