//! The reconcile of a function: locate, read the inputs, survey, apply.

use super::{drift, finalize, outputs};
use crate::api::FINALIZER;
use crate::api::function::LambdaFunction;
use crate::api::status::FunctionStatus;
use crate::cluster::ObjectKind;
use crate::model::outcome::Outcome;
use crate::model::problem::Problem;
use crate::reconcile::reconciliation::Reconciliation;
use crate::reconcile::run::Reconcile;
use crate::resolve::{Expanded, Inputs};
use crate::target::survey::{self, Survey};
use crate::target::{Purpose, Target, inputs, spec};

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
        target.grants.check_spec(&spec)?;
        let exists = this.object.status.function_arn.is_some();
        let inputs = Inputs::read(&this.reader(), &spec, exists).await;
        let expansion = spec.fingerprint();
        if !outputs::are_as_written(this, &spec.spec).await {
            this.resting_values = None;
        }
        if this.stays_at_rest(&(target.fingerprint(), expansion, &inputs)) {
            return Ok(None);
        }

        let ticket = this.context.locks.ticket(&target.location);
        let survey = survey(this, &target, (&spec, inputs)).await?;
        let drifted = drift::drifted_paths(this, &spec.spec, expansion, &survey);
        let live = survey.live.as_ref();
        let mut outcome = this.apply((&target, ticket), live, survey.plan, drifted).await?;

        outputs::write(this, &spec.spec, live, &mut outcome).await;
        drift::leave_to_the_sweep(this, &target, live, &outcome);
        Ok(Some(outcome))
    }

    async fn finalize(this: &mut Reconciliation<'_, FunctionStatus>) -> Result<(), Problem> {
        if this.object.has_finalizer(FINALIZER) {
            finalize::delete_or_release(this).await?;
        }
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
    this: &Reconciliation<'_, FunctionStatus>,
    target: &Target,
    spec: (&Expanded, Inputs),
) -> Result<Survey, Problem> {
    let live = target.session.function(&target.location.name).await?;
    let reader = this.reader();
    let sources = this.sources(&reader, target);
    let Reconciliation { context, object, info, .. } = this;
    let ask_the_guard = || context.canaries.report(&object.key, (context.clock)());
    survey::function(target, &sources, spec, live, (&object.status, info), ask_the_guard).await
}
