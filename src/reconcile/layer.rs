//! Reconciling a `LambdaLayer`.

use std::collections::BTreeSet;

use super::reconciliation::Reconciliation;
use super::run::Reconcile;
use crate::api::FINALIZER;
use crate::api::function::Lifecycle;
use crate::api::layer::{LambdaLayer, LayerSpec, LayerStatus};
use crate::api::policy::DeletionPolicy;
use crate::cluster::ObjectKind;
use crate::model::outcome::Outcome;
use crate::model::plan::Plan;
use crate::model::probe;
use crate::model::problem::Problem;
use crate::plan::{self, deletion};
use crate::resolve;
use crate::target::{Purpose, survey, topics};

impl Reconcile for LambdaLayer {
    const KIND: ObjectKind = ObjectKind::LambdaLayer;
    type Status = LayerStatus;

    fn has_other_credentials(this: &Reconciliation<LayerStatus>) -> bool {
        this.has_other_credentials_noted()
    }

    async fn converge(
        this: &mut Reconciliation<'_, LayerStatus>,
    ) -> Result<Option<Outcome>, Problem> {
        let target = this.locate(Purpose::Converge).await?;
        let spec: LayerSpec = this.spec()?;
        let topics = topics::of_layer(&target.location, &spec);
        this.context.concerns.set(&this.object.key, Some(&target.session.key()), &topics);
        let code = resolve::read_code(&this.reader(), &spec.code).await;
        if this.stays_at_rest(&(target.fingerprint(), &code)) {
            return Ok(None);
        }

        let ticket = this.context.locks.ticket(&target.location);
        let status = target.status(&this.object.status);
        let was_ready = status.health.is_ready_at(this.info.generation);
        let reader = this.reader();
        let sources = this.sources(&reader, &target);
        let plan = survey::layer(&target, &sources, (&spec, code), &status, was_ready).await?;

        let drifted = if was_ready { drifted_paths(&status, &plan) } else { Vec::new() };
        let running = plan.confirmed.as_ref().and_then(|confirmed| confirmed.code.as_ref());
        let source = running.and_then(|code| code.source.as_ref());
        let baseline = Vec::from_iter(source.and_then(|it| probe::of_artifact(&spec.code, it)));
        let outcome = this.apply((&target, ticket), None, plan, drifted).await?;
        this.leave_to_the_sweep(&target, baseline, &outcome);
        Ok(Some(outcome))
    }

    async fn finalize(this: &mut Reconciliation<'_, LayerStatus>) -> Result<(), Problem> {
        let policy = this.spec::<Lifecycle>()?.deletion_policy;
        if this.object.has_finalizer(FINALIZER) && policy == Some(DeletionPolicy::Delete) {
            delete_versions(this).await?;
        }
        this.object.remove_finalizer(FINALIZER).await
    }
}

/// A version cannot be edited, so in AWS it can only have been deleted or shared differently.
fn drifted_paths(status: &LayerStatus, plan: &Plan) -> Vec<String> {
    let is_gone = status.layer_version_arn.is_some() && plan.confirmed.is_none();
    let mut paths = plan.pending_changes();
    paths.retain(|path| is_gone || path.starts_with("permissions"));
    paths
}

async fn delete_versions(this: &mut Reconciliation<'_, LayerStatus>) -> Result<(), Problem> {
    let target = this.locate(this.finalizing).await?;
    let mut done = BTreeSet::new();
    loop {
        let ticket = this.context.locks.ticket(&target.location);
        let versions = target.session.layer_versions(&target.location.name, &target.owner).await?;
        if versions.is_empty() {
            return deletion::not_just_created(&this.object.status.inventory, this.info.now);
        }
        let steps = versions.iter().map(|version| plan::layer::prune(version.number)).collect();
        let plan = target.grants.authorize(Plan { steps, ..Plan::default() }, None);
        this.apply_deletion((&target, ticket), None, plan, &mut done).await?;
    }
}
