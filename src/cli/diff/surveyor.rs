//! Planning for a manifest as the operator would if it were applied.
//!
//! This runs the same *survey* as a reconcile does (resolve, observe, plan, authorize), and makes a
//! [`Preview`] of the plan instead of applying it.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::jiff::Timestamp;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::Instant;

use super::intent;
use super::preview::Preview;
use crate::api::http_api::{HttpApi, HttpApiStatus};
use crate::api::layer::{LambdaLayer, LayerSpec, LayerStatus};
use crate::api::status::FunctionStatus;
use crate::aws::{Aws, Session, SessionKey, retry_throttled};
use crate::cluster::{ObjectKey, ObjectKind};
use crate::manifest::{Document, Files, InNamespace};
use crate::model::function::Desired;
use crate::model::function::Live;
use crate::model::info::ReconcileInfo;
use crate::model::outcome::{Outcome, Seen};
use crate::model::owner::owner;
use crate::model::plan::Plan;
use crate::model::problem::{Lookup, Problem, Reason};
use crate::model::rollout::GuardReport;
use crate::model::step::Subject;
use crate::report;
use crate::resolve::{self, stand_in_id};
use crate::resolve::{Artifacts, Inputs, ObjectId, Sources, read_code};
use crate::target::recent::RecentReads;
use crate::target::{Caller, Locator, Purpose, Target, TargetStatus, spec, survey};
use crate::target::{Savings, SharedAge, http_api};

/// What the previews of one `diff` share.
pub struct Surveyor<'a> {
    pub files: &'a Files,
    pub aws: &'a Aws,
    pub assume_role: bool,
    /// The value of `--cluster-id`.
    pub cluster_id: Option<&'a str>,
    /// The value of `--role-boundary`.
    pub role_boundary: Option<&'a str>,
    /// The uid of `kube-system`, if there is a cluster to ask.
    pub cluster_uid: Option<&'a str>,
    pub artifacts: Artifacts,
    /// Keeps each session, so that its role is assumed and its account is asked for only once.
    pub sessions: Mutex<BTreeMap<Arc<SessionKey>, Arc<Session>>>,
    /// When the command began. One look-up of an artifact since then serves every manifest.
    pub began: Instant,
}

/// One manifest, with its status in the cluster and its target in AWS.
struct Located<'a, Status> {
    spec: Value,
    cluster: InNamespace<'a>,
    status: Status,
    target: Target,
}

impl Surveyor<'_> {
    /// Previews one document. Returns `None` for a kind that changes nothing in AWS.
    pub async fn preview(&self, kind: ObjectKind, document: &Document) -> Option<Preview> {
        let survey = async |key: &ObjectKey, preview: &mut Preview| match kind {
            ObjectKind::LambdaFunction => self.function(key, document, preview).await,
            ObjectKind::LambdaLayer => self.layer(key, document, preview).await,
            ObjectKind::HttpApi => self.http_api(key, document, preview).await,
            ObjectKind::Account => Ok(()),
        };
        let preview = self.preview_with(kind, document, survey).await;
        (kind != ObjectKind::Account).then_some(preview)
    }

    /// Has `survey` fill in a preview, from the start again whenever AWS throttles it.
    pub async fn preview_with(
        &self,
        kind: ObjectKind,
        document: &Document,
        survey: impl AsyncFn(&ObjectKey, &mut Preview) -> Result<(), Problem>,
    ) -> Preview {
        let key = ObjectKey::new(kind, document.namespace(&self.files.namespace), document.name());
        let blank = || Preview::of(document, &self.files.namespace);
        let attempt = async || {
            let mut preview = blank();
            if let Err(problem) = survey(&key, &mut preview).await {
                preview = preview.failed_with(&problem);
            }
            preview.throttled.take().map_or(Ok(preview), Err)
        };
        retry_throttled(attempt).await.unwrap_or_else(|problem| blank().failed_with(&problem))
    }

    /// Returns the object as the cluster has it, if there is a cluster to ask.
    pub async fn stored(&self, key: &ObjectKey, document: &Document) -> Lookup<Value> {
        if self.files.client.is_none() {
            return Ok(None);
        }
        let api_version = document.api_version();
        let id = ObjectId { api_version, kind: key.kind.as_str(), name: &key.name };
        self.files.within(&key.namespace).in_cluster(id).await
    }

    pub async fn target(
        &self,
        key: &ObjectKey,
        spec: &Value,
        status: &impl TargetStatus,
        purpose: Purpose,
    ) -> Result<Target, Problem> {
        let locator = Locator {
            aws: self.aws,
            cluster_id: self.cluster_id.or(self.cluster_uid).unwrap_or("CLUSTER-ID"),
            caller: Caller::Person { assume_role: self.assume_role },
            role_boundary: self.role_boundary,
        };
        let cluster = self.files.within(&key.namespace);
        let target = locator.locate(&cluster, key, spec, status, purpose).await?;
        self.sessions.lock().insert(target.session.key(), Arc::clone(&target.session));
        Ok(target)
    }

    /// Fails if a layer's versions cannot be told from those of others.
    pub fn knows_the_cluster(&self) -> Result<(), Problem> {
        let message = "its versions are known by the cluster's id: pass --cluster-id";
        let id = self.cluster_id.or(self.cluster_uid);
        id.map(drop).ok_or_else(|| Reason::DependencyMissing.because(message).unsure())
    }

    async fn locate<'a, Status: TargetStatus + DeserializeOwned>(
        &'a self,
        key: &'a ObjectKey,
        document: &Document,
        preview: &mut Preview,
    ) -> Result<Located<'a, Status>, Problem> {
        let spec = document.spec();
        let cluster = self.files.within(&key.namespace);
        let stored = self.stored(key, document).await?.unwrap_or_default();
        let status = stored.get("status").and_then(|status| Status::deserialize(status).ok());
        let status = status.unwrap_or_default();
        let stored_spec = stored.get("spec").unwrap_or(&Value::Null);
        if !stored_spec.is_null() {
            intent::note_edits(preview, stored_spec, &spec);
        }
        intent::note_source(preview, &spec);

        let located = self.target(key, &spec, &status, Purpose::Converge).await;
        let target = located.map_err(|problem| match &status.inventory().location {
            Some(noted) if problem.reason == Reason::LocationChanged => {
                intent::explain_move(problem, noted, key, [stored_spec, &spec])
            }
            _ => problem,
        })?;
        Ok(Located { spec, cluster, status: target.status(&status), target })
    }

    fn sources<'a, S>(&'a self, object: &'a Located<S>) -> Sources<'a, InNamespace<'a>> {
        Sources {
            cluster: &object.cluster,
            namespace: "",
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
        let mut object = self.locate::<FunctionStatus>(key, document, preview).await?;
        let Located { spec, cluster, target, .. } = &mut object;
        preview.location = Some(target.location.to_string());
        let spec = spec::expand(cluster, spec, &target.location).await?;
        target.grants.check_spec(&spec)?;

        let live = target.session.function(&target.location.name).await?;
        if let Some(owner) = live.as_ref().and_then(|live| owner_in_any_cluster(key, live.owner()?))
            && self.cluster_id.is_none()
        {
            target.owner = owner;
        }
        let Located { target, status, .. } = &object;
        let info = ReconcileInfo {
            now: Timestamp::now(),
            generation: status.health.observed_generation,
            requests: status.inventory.handled.clone().unwrap_or_default(),
            ..ReconcileInfo::default()
        };
        let inputs = Inputs::read(&object.cluster, &spec, live.is_some()).await;
        let nothing_known = (&Newcomer(info.now, self.began), &mut RecentReads::default());
        let sources = self.sources(&object);
        let survey = survey::function(
            target,
            &sources,
            (&spec, inputs),
            live,
            (status, &info),
            nothing_known,
        )
        .await?;
        preview.add_plan(&survey.plan, survey.observed.function.as_ref());
        intent::note_release(preview, &survey);
        Ok(())
    }

    /// Previews an API. Also records it as the functions that name it would find it after a sync.
    async fn http_api(
        &self,
        key: &ObjectKey,
        document: &Document,
        preview: &mut Preview,
    ) -> Result<(), Problem> {
        let object = self.locate::<HttpApiStatus>(key, document, preview).await?;
        let Located { spec, cluster, target, status } = &object;
        preview.location = Some(target.location.to_string());
        let expanded = spec::expand_api(cluster, spec, &target.location).await?;
        let mut desired =
            resolve::http_api(&expanded, target.location.clone(), target.owner.clone());
        target.grants.check_api(&desired)?;
        let live = http_api::find(target, status, &desired.policy).await?;
        let tag = live.as_ref().and_then(|live| live.marks.owner.as_ref());
        if let Some(owner) = tag.and_then(|tag| owner_in_any_cluster(key, tag))
            && self.cluster_id.is_none()
        {
            desired.policy.owner = owner;
        }
        let plan = http_api::survey(target, &desired, live, (status, Timestamp::now())).await?;
        preview.add_plan(&plan, None);

        let confirmed = plan.confirmed.clone().unwrap_or_default();
        let mut after =
            HttpApiStatus { authorizer_ids: confirmed.authorizer_ids, ..HttpApiStatus::default() };
        for name in expanded.spec.authorizers.iter().map(|authorizer| &authorizer.name) {
            after.authorizer_ids.entry(name.clone()).or_insert_with(|| stand_in_id(name));
        }
        after.api_id = confirmed.api_id.or_else(|| plan.ours.then(|| stand_in_id(&key.name)));
        after.inventory.location = Some(target.location.clone());
        after.inventory.unowned = plan.inventory.unowned.filter(|_| !plan.ours);
        let api = HttpApi { status: Some(after), ..HttpApi::new(&key.name, expanded.spec) };
        self.files.apis.lock().insert((key.namespace.clone(), key.name.clone()), api);
        Ok(())
    }

    /// Previews a layer. Also records it as the functions that name it would find it after a sync.
    async fn layer(
        &self,
        key: &ObjectKey,
        document: &Document,
        preview: &mut Preview,
    ) -> Result<(), Problem> {
        let record = |layer| {
            self.files.layers.lock().insert((key.namespace.clone(), key.name.clone()), layer);
        };
        let unpublished = format!("layers: the next version of LambdaLayer {}", key.name);
        record(Err(Reason::Progressing.because(unpublished)));

        let object = self.locate::<LayerStatus>(key, document, preview).await?;
        let Located { target, status, .. } = &object;
        preview.location = Some(target.location.to_string());
        self.knows_the_cluster()?;
        let spec: LayerSpec = spec::parse(&object.spec)?;
        let code = read_code(&object.cluster, &spec.code).await;
        let plan =
            survey::layer(target, &self.sources(&object), (&spec, code), status, false).await?;
        let has_lost_its_versions = status.layer_version_arn.is_some() && plan.confirmed.is_none();
        if has_lost_its_versions && self.cluster_id.is_none() {
            let message = "none of its versions bears this cluster's uid: if the operator has a \
                           --cluster-id, pass it";
            return Err(Reason::DependencyMissing.because(message).unsure());
        }
        preview.add_plan(&plan, None);

        if !plan.is_open(&Subject::Code) {
            record(Ok(as_reconciled(&key.name, spec, status, &plan)));
        }
        Ok(())
    }
}

/// Returns a layer whose code is in sync, with the status that a reconcile would give it.
fn as_reconciled(name: &str, spec: LayerSpec, status: &LayerStatus, plan: &Plan) -> LambdaLayer {
    let seen = Seen { confirmed: plan.confirmed.clone(), ..Seen::default() };
    let outcome = Outcome { seen: Some(seen), ..Outcome::default() };
    let info = ReconcileInfo { generation: 1, ..ReconcileInfo::default() };
    let mut layer = LambdaLayer::new(name, spec);
    layer.metadata.generation = Some(info.generation);
    layer.status = Some(report::report(status, &outcome, &info).0);
    layer
}

/// Returns an owner tag if it has this object's namespace and name. Without
/// `--cluster-id`, that is taken to be this object, whichever cluster the tag names.
pub fn owner_in_any_cluster(key: &ObjectKey, tag: &String) -> Option<String> {
    let cluster_id = tag.split('/').next()?;
    Some(owner(cluster_id, &key.namespace, &key.name)).filter(|owner| owner == tag)
}

/// A command knows nothing of earlier reconciles or of the guard, and reads all that it plans with.
/// It has the time now, and when the command began.
struct Newcomer(Timestamp, Instant);

impl survey::Knowledge for Newcomer {
    fn guard_report(&self) -> GuardReport {
        GuardReport { at: self.0, canaries: Vec::new() }
    }

    fn savings(&self, _: &Desired, _: Option<&Live>) -> Savings<'_> {
        Savings {
            shared: Some(SharedAge { to_confirm: self.1, to_act: self.1 }),
            ..Savings::default()
        }
    }
}
