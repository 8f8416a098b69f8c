//! Deleting or letting go of the function of an object that is being deleted. It needs no Secret,
//! artifact or layer: in a namespace that is being deleted, they may be gone.

use k8s_openapi::jiff::SignedDuration;

use super::Pass;
use crate::api::function::{FunctionSpec, Lifecycle};
use crate::api::policy::{DeletionPolicy, ManagementPolicy};
use crate::aws::Session;
use crate::controller::pass::suspended;
use crate::model::attachment::Declared;
use crate::model::function::Live;
use crate::model::ignore::Ignored;
use crate::model::problem::{Class, Problem};
use crate::plan::deletion::{self, Farewell};
use crate::report::events::Event;
use crate::resolve::{self, Gaps};

/// How long `Retain` goes on trying to drop the owner tag through passing faults.
const RETAIN_PATIENCE: SignedDuration = SignedDuration::from_secs(15);

impl Pass<'_> {
    /// `Ok` means that the finalizer can go.
    pub(super) async fn part(&mut self) -> Result<(), Problem> {
        let spec: Lifecycle = self.object.spec()?;
        if spec.management_policy == ManagementPolicy::Observe {
            return Ok(());
        }
        let policy = spec.deletion_policy.unwrap_or(self.context.settings.default_deletion_policy);
        let result =
            if spec.suspend { Err(suspended()) } else { self.part_with(&spec, policy).await };
        let (Err(problem), DeletionPolicy::Retain) = (&result, policy) else {
            return result;
        };

        let waited = self.object.deleted_at().map(|at| self.moment.now.duration_since(at));
        if matches!(problem.class(), Class::Progress | Class::Retry)
            && waited < Some(RETAIN_PATIENCE)
        {
            return result;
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
        let access = self.access(spec, &self.request(spec)).await?;
        let status = &self.object.status;
        let (aws, location) = self
            .locate_for_deletion(&access, spec, &status.inventory, status.function_arn.is_some())
            .await?;
        let _turn = self.context.turns.take(&location).await;

        // Plan, act, and plan again: it is over only when AWS says so.
        let mut done = Vec::new();
        loop {
            let live = aws.function(&location.name).await?;
            let steps = self.farewell(&aws, &location.name, policy, live.as_ref()).await?;
            if steps.is_empty() {
                return Ok(());
            }
            self.take_down(&aws, &location.name, live.as_ref(), steps, &mut done).await?;
        }
    }

    async fn farewell(
        &self,
        aws: &Session,
        name: &str,
        policy: DeletionPolicy,
        live: Option<&Live>,
    ) -> Farewell {
        let inventory = &self.object.status.inventory;
        let last =
            deletion::function(policy, &self.object.owner(), live, inventory, self.moment.now)?;
        if policy == DeletionPolicy::Retain || (live.is_some() && last.is_empty()) {
            return Ok(last);
        }
        let claims = deletion::survivors(inventory, &self.declared(), live.is_some());
        let known = live.map(|live| live.attachments.clone());
        let found = aws.attachments(name, &claims.keys().cloned().collect(), known).await;
        let first = deletion::removals(claims, found)?;
        Ok(if first.is_empty() { last } else { first })
    }

    fn declared(&self) -> Declared {
        let Ok(spec) = self.object.spec::<FunctionSpec>() else {
            return Declared::new();
        };
        let (mut declared, ignored) =
            (resolve::attachments(&spec, "", &Gaps::default()), Ignored(spec.ignore_changes));
        declared.retain(|_, wanted| !ignored.covers(&wanted.path));
        declared
    }
}
