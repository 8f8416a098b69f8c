//! The pass for a `LambdaLayer`.

use std::collections::BTreeSet;

use super::access::Access;
use super::inputs::Reader;
use super::pass::{self, Reconcile, suspended};
use crate::api::FINALIZER;
use crate::api::function::Lifecycle;
use crate::api::layer::{LayerSpec, LayerStatus};
use crate::api::policy::DeletionPolicy;
use crate::aws::Session;
use crate::model::attachment::{Found, Key, Kind};
use crate::model::grant::{Name, Request};
use crate::model::layer::{DesiredLayer, LayerVersion};
use crate::model::outcome::Outcome;
use crate::model::problem::Problem;
use crate::plan::{self, deletion};
use crate::resolve::{self, Sources};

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
        let mut status = if moved { Self::default() } else { status.clone() };
        let _turn = pass.context.turns.take(&location).await;

        let owner = pass.object.owner();
        let mut versions = aws.layer_versions(&location.name, &owner).await?;
        let reader = Reader { context: pass.context, key: pass.object.key };
        let sources = Sources { cluster: &reader, aws: &aws, hashes: &pass.context.hashes };
        let (desired, hashed) =
            resolve::layer(&sources, &spec, (location, owner), &versions, &status).await;
        status.inventory.hashed = hashed;
        let found = pass.look_closer(&aws, &desired, &mut versions).await?;

        let plan = plan::layer::plan(&desired, &versions, &found, &status);
        let gone = status.layer_version_arn.is_some() && plan.confirmed.is_none();
        let mut drifted = plan.pending_changes();
        drifted.retain(|path| {
            status.health.is_ready_at(pass.moment.generation)
                && (gone || path.starts_with("permissions"))
        });
        pass.apply(&aws, &desired.location, None, plan, drifted).await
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

    /// Reads what a list leaves out: the digest of a version that is new to the status, and policies.
    async fn look_closer(
        &self,
        aws: &Session,
        desired: &DesiredLayer,
        versions: &mut [LayerVersion],
    ) -> Result<Found, Problem> {
        let (name, status) = (&desired.location.name, &self.object.status);
        let candidates: Vec<u64> =
            desired.candidates(versions).iter().map(|version| version.number).collect();
        // A ready layer's older versions were dealt with when its permissions last changed.
        let settled = status.health.is_ready_at(self.moment.generation);
        let mut policies = BTreeSet::new();
        for version in versions {
            let is_candidate = candidates.contains(&version.number);
            if is_candidate && status.layer_version_arn.as_ref() != Some(&version.arn) {
                version.digest = aws.layer_digest(name, version.number).await?;
            }
            if !settled || (is_candidate && !desired.permissions.is_empty()) {
                policies.insert(Key::of(Some(&version.number.to_string()), Kind::LayerPermission));
            }
        }
        Ok(aws.attachments(name, &policies, Some(Found::default())).await)
    }
}
