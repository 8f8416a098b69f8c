//! The pass for a `LambdaLayer`.

use super::access::Access;
use super::inputs::Reader;
use super::pass::{self, Reconcile, suspended};
use crate::api::FINALIZER;
use crate::api::function::Lifecycle;
use crate::api::layer::{LayerSpec, LayerStatus};
use crate::api::policy::DeletionPolicy;
use crate::model::grant::{Name, Request};
use crate::model::outcome::Outcome;
use crate::model::problem::Problem;
use crate::plan::{self, deletion};
use crate::survey;

type Pass<'a> = pass::Pass<'a, LayerStatus>;

impl Reconcile for LayerStatus {
    async fn converge(pass: &mut Pass<'_>) -> Result<Outcome, Problem> {
        let lifecycle: Lifecycle = pass.object.spec()?;
        let access = pass.admit(&lifecycle).await?;
        let spec: LayerSpec = pass.object.spec()?;
        let status = &pass.object.status;
        let (aws, location, moved) = pass
            .locate(&access, &lifecycle, &status.inventory, status.layer_version_arn.is_some())
            .await?;
        let status = if moved { Self::default() } else { status.clone() };
        let _turn = pass.context.turns.take(&location).await;

        let reader = Reader { context: pass.context, key: pass.object.key };
        let sources = pass.sources(&reader, &aws);
        let identity = (location.clone(), pass.object.owner());
        let settled = status.health.is_ready_at(pass.moment.generation);
        let plan = survey::layer(&sources, &spec, identity, status.clone(), settled).await?;
        let gone = status.layer_version_arn.is_some() && plan.confirmed.is_none();
        let mut drifted = plan.pending_changes();
        drifted.retain(|path| settled && (gone || path.starts_with("permissions")));
        pass.apply(&aws, &location, None, plan, drifted).await
    }

    async fn delete(pass: &mut Pass<'_>) -> Result<(), Problem> {
        let spec: Lifecycle = pass.object.spec()?;
        if pass.object.has_finalizer(FINALIZER)
            && spec.deletion_policy == Some(DeletionPolicy::Delete)
        {
            let access = pass.admit(&spec).await?;
            let status = pass.object.status.clone();
            let (aws, location) = pass
                .locate_for_deletion(
                    &access,
                    &spec,
                    &status.inventory,
                    status.layer_version_arn.is_some(),
                )
                .await?;
            let mut done = Vec::new();
            loop {
                let versions = aws.layer_versions(&location.name, &pass.object.owner()).await?;
                if versions.is_empty() {
                    break;
                }
                let steps =
                    versions.iter().map(|version| plan::layer::prune(version.number)).collect();
                pass.take_down(&aws, &location.name, None, steps, &mut done).await?;
            }
            deletion::not_just_created(&status.inventory, pass.moment.now)?;
        }
        pass.object.set_finalizer(FINALIZER, false).await
    }
}

impl Pass<'_> {
    async fn admit(&self, spec: &Lifecycle) -> Result<Access, Problem> {
        if spec.suspend {
            return Err(suspended());
        }
        self.access(spec, &Request::new(&self.object.key.namespace, Name::Layer(self.name(spec))))
            .await
    }
}
