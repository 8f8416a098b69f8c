//! The reconcile of a function: locate, read the inputs, survey, apply.

use tokio::time::Instant;

use super::{drift, finalize, outputs, savings};
use crate::api::FINALIZER;
use crate::api::function::LambdaFunction;
use crate::api::status::FunctionStatus;
use crate::cluster::ObjectKind;
use crate::model::outcome::Outcome;
use crate::model::problem::Problem;
use crate::reconcile::outputs::are_as_written;
use crate::reconcile::reconciliation::Reconciliation;
use crate::reconcile::run::Reconcile;
use crate::resolve::{Expanded, Inputs};
use crate::target::survey::{self, Survey};
use crate::target::{Purpose, Target, inputs, spec, topics};

impl Reconcile for LambdaFunction {
    const KIND: ObjectKind = ObjectKind::LambdaFunction;
    type Status = FunctionStatus;

    fn has_other_credentials(this: &Reconciliation<FunctionStatus>) -> bool {
        this.has_other_credentials_noted()
    }

    async fn converge(
        this: &mut Reconciliation<'_, FunctionStatus>,
    ) -> Result<Option<Outcome>, Problem> {
        let mut target = this.locate(Purpose::Converge).await?;
        let spec = expand(this, &target).await?;
        let is_ready = this.object.status.health.is_ready_at(this.info.generation);
        let topics = topics::of_function(&target.location, &spec.spec, is_ready);
        this.context.concerns.set(&this.object.key, Some(&target.session.key()), &topics);
        target.grants.check_spec(&spec)?;
        let exists = this.object.status.function_arn.is_some();
        let inputs = Inputs::read(&this.reader(), &spec, exists).await;
        let expansion = spec.fingerprint();
        if !are_as_written(this, spec.spec.outputs.as_ref()).await {
            this.resting_values = None;
        }
        if this.stays_at_rest(&(target.fingerprint(), expansion, &inputs)) {
            return Ok(None);
        }

        let ticket = this.context.locks.ticket(&target.location);
        let began = Instant::now();
        let survey = survey(this, &target, (&spec, inputs)).await?;
        savings::note_reads(this, &survey.observed);
        this.controls_access = survey.desired.controls_access();
        let drifted = drift::drifted_paths(this, &spec.spec, expansion, &survey);
        let baseline = drift::baseline(&spec.spec, &survey);
        let Survey { desired, observed, plan } = survey;
        let live = observed.function.as_ref();
        let mut outcome = this.apply((&target, ticket), live, plan, drifted).await?;

        outputs::write(this, (&spec.spec, &desired.policy), live, &mut outcome).await;
        this.leave_to_the_sweep(&target, baseline, &outcome);
        savings::schedule_next_reads(this, &mut outcome, &observed, began);
        Ok(Some(outcome))
    }

    async fn finalize(this: &mut Reconciliation<'_, FunctionStatus>) -> Result<(), Problem> {
        finalize::delete_or_release(this).await?;
        this.object.remove_finalizer(FINALIZER).await
    }
}

async fn expand(
    this: &Reconciliation<'_, FunctionStatus>,
    target: &Target,
) -> Result<Expanded, Problem> {
    let expanded = spec::expand(&this.reader(), this.object.spec(), &target.location).await?;
    let key = &this.object.key;
    this.context.dependents.add(key, inputs::of_function(&key.namespace, &expanded.spec));
    Ok(expanded)
}

async fn survey(
    this: &mut Reconciliation<'_, FunctionStatus>,
    target: &Target,
    spec: (&Expanded, Inputs),
) -> Result<Survey, Problem> {
    let live = target.session.function(&target.location.name).await?;
    let mut recent = std::mem::take(&mut this.memory.recent);
    let reader = this.reader();
    let sources = this.sources(&reader, target);
    let stored = (&this.object.status, &this.info);
    let survey =
        survey::function(target, &sources, spec, live, stored, (&*this, &mut recent)).await;
    this.memory.recent = recent;
    survey
}
