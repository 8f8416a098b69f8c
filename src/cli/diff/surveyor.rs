//! Planning for a manifest as the operator would, if it were applied.

use k8s_openapi::jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::Instant;

use super::preview::Preview;
use crate::api::layer::{LambdaLayer, LayerSpec, LayerStatus};
use crate::api::status::FunctionStatus;
use crate::aws::Aws;
use crate::cli::pace::patiently;
use crate::cluster::{ObjectKey, ObjectKind};
use crate::manifest::{Document, Files, InNamespace};
use crate::model::function::Live;
use crate::model::info::ReconcileInfo;
use crate::model::outcome::{Outcome, Seen};
use crate::model::owner::owner;
use crate::model::problem::{Problem, Reason};
use crate::model::step::Subject;
use crate::report;
use crate::resolve::{Artifacts, ObjectId, Sources};
use crate::target::{Caller, Locator, Purpose, Target, TargetStatus, spec, survey};

pub struct Surveyor<'a> {
    pub files: &'a Files,
    pub aws: &'a Aws,
    pub assume_role: bool,
    /// The value of `--cluster-id`.
    pub cluster_id: Option<&'a str>,
    /// The uid of `kube-system`, if there is a cluster to ask.
    pub cluster_uid: Option<&'a str>,
    pub artifacts: Artifacts,
    /// A look-up of an artifact serves every manifest, if it was made after this.
    pub began: Instant,
}

/// One manifest, with its status in the cluster and its target in AWS.
struct Candidate<'a, Status> {
    spec: &'a Value,
    cluster: InNamespace<'a>,
    status: Status,
    target: Target,
}

impl Surveyor<'_> {
    /// Returns `None` for a kind that changes nothing in AWS.
    pub async fn preview(&self, kind: ObjectKind, document: &Document) -> Option<Preview> {
        let key = ObjectKey::new(kind, document.namespace(&self.files.namespace), document.name());
        let blank = || Preview::of(document, &self.files.namespace);
        let attempt = async || {
            let mut preview = blank();
            match kind {
                ObjectKind::LambdaFunction => self.function(&key, document, &mut preview).await?,
                ObjectKind::LambdaLayer => self.layer(&key, document, &mut preview).await?,
                ObjectKind::Account => return Ok(None),
            }
            preview.throttled.take().map_or(Ok(Some(preview)), Err)
        };
        patiently(attempt).await.unwrap_or_else(|problem| Some(blank().cut_short(&problem)))
    }

    async fn locate<'a, Status: TargetStatus + DeserializeOwned>(
        &'a self,
        key: &'a ObjectKey,
        document: &'a Document,
    ) -> Result<Candidate<'a, Status>, Problem> {
        let spec = document.object.get("spec").unwrap_or(&Value::Null);
        let cluster = self.files.within(&key.namespace);
        let mut status = Status::default();
        if self.files.client.is_some() {
            let api_version = document.text("/apiVersion");
            let id = ObjectId { api_version, kind: key.kind.as_str(), name: &key.name };
            let stored = cluster.in_cluster(id).await?.unwrap_or_default();
            status = (stored.get("status").and_then(|status| Status::deserialize(status).ok()))
                .unwrap_or_default();
        }
        let locator = Locator {
            aws: self.aws,
            cluster_id: self.cluster_id.or(self.cluster_uid).unwrap_or("CLUSTER-ID"),
            caller: Caller::Person { assume_role: self.assume_role },
        };
        let target = locator.locate(&cluster, key, spec, &status, Purpose::Converge).await?;
        Ok(Candidate { spec, cluster, status: target.status(&status), target })
    }

    fn sources<'a, S>(&'a self, object: &'a Candidate<S>) -> Sources<'a, InNamespace<'a>> {
        Sources {
            cluster: &object.cluster,
            aws: &object.target.session,
            artifacts: &self.artifacts,
            fresh_since: self.began,
        }
    }

    async fn function(
        &self,
        key: &ObjectKey,
        document: &Document,
        preview: &mut Preview,
    ) -> Result<(), Problem> {
        let mut object = self.locate::<FunctionStatus>(key, document).await?;
        let Candidate { spec, cluster, target, .. } = &mut object;
        preview.location = Some(target.location.to_string());
        let spec = spec::expand(cluster, spec, &target.location).await?;
        target.grants.check_spec(&spec)?;

        let live = target.session.function(&target.location.name).await?;
        if let Some(owner) = live.as_ref().and_then(|live| owner_in_any_cluster(key, live))
            && self.cluster_id.is_none()
        {
            target.owner = owner;
        }
        let Candidate { target, status, .. } = &object;
        let info = ReconcileInfo {
            now: Timestamp::now(),
            generation: status.health.observed_generation,
            requests: status.inventory.handled.clone().unwrap_or_default(),
            ..ReconcileInfo::default()
        };
        let survey =
            survey::function(target, &self.sources(&object), &spec, live, status, &info).await?;
        preview.add(&survey.plan, survey.live.as_ref());
        preview.add_what_follows(&survey);
        Ok(())
    }

    /// Also notes the layer as the functions that name it would find it after a sync.
    async fn layer(
        &self,
        key: &ObjectKey,
        document: &Document,
        preview: &mut Preview,
    ) -> Result<(), Problem> {
        let note = |layer| {
            self.files.layers.lock().insert((key.namespace.clone(), key.name.clone()), layer);
        };
        let unpublished = format!("layers: the next version of LambdaLayer {}", key.name);
        note(Err(Reason::Progressing.because(unpublished)));

        let object = self.locate::<LayerStatus>(key, document).await?;
        let Candidate { target, status, .. } = &object;
        preview.location = Some(target.location.to_string());
        if self.cluster_id.or(self.cluster_uid).is_none() {
            let message = "its versions are known by the cluster's id: pass --cluster-id";
            return Err(Reason::DependencyMissing.because(message).unsure());
        }
        let spec: LayerSpec = spec::parse(object.spec)?;
        let plan = survey::layer(target, &self.sources(&object), &spec, status, false).await?;
        let has_lost_its_versions = status.layer_version_arn.is_some() && plan.confirmed.is_none();
        if has_lost_its_versions && self.cluster_id.is_none() {
            let message = "none of its versions bears this cluster's uid: if the operator has a \
                           --cluster-id, pass it";
            return Err(Reason::DependencyMissing.because(message).unsure());
        }
        preview.add(&plan, None);

        if !plan.is_open(&Subject::Code) {
            let seen = Seen { confirmed: plan.confirmed.clone(), ..Seen::default() };
            let outcome = Outcome { seen: Some(seen), ..Outcome::default() };
            let info = ReconcileInfo { generation: 1, ..ReconcileInfo::default() };
            let mut layer = LambdaLayer::new(&key.name, spec);
            layer.metadata.generation = Some(info.generation);
            layer.status = Some(report::report(status, &outcome, &info).0);
            note(Ok(layer));
        }
        Ok(())
    }
}

/// Returns the function's owner tag if it has this object's namespace and name. Without
/// `--cluster-id`, that is taken to be this object, whichever cluster the tag names.
fn owner_in_any_cluster(key: &ObjectKey, live: &Live) -> Option<String> {
    let tag = live.marks.as_ref().ok()?.owner.as_deref()?;
    let cluster_id = tag.split('/').next()?;
    Some(owner(cluster_id, &key.namespace, &key.name)).filter(|owner| owner == tag)
}
