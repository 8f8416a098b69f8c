//! Planning for a manifest as the controller would, if it were applied.

use k8s_openapi::jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::Instant;

use super::Args;
use super::preview::Preview;
use crate::api::account::Account;
use crate::api::function::Lifecycle;
use crate::api::layer::{LambdaLayer, LayerSpec, LayerStatus};
use crate::api::status::{FunctionStatus, Inventory, Location};
use crate::aws::{Aws, Session};
use crate::cli::pace::patiently;
use crate::controller::{Access, expand, parse, suspended};
use crate::manifest::{Document, Files, InNamespace};
use crate::model::grant::{Name, Request};
use crate::model::outcome::{Outcome, Seen};
use crate::model::owner::owner;
use crate::model::problem::{Problem, Reason};
use crate::model::rollout::Occasion;
use crate::model::step::Subject;
use crate::report::{self, Moment};
use crate::resolve::{Artifacts, ObjectId, Sources};
use crate::survey;

pub struct Surveyor<'a> {
    args: &'a Args,
    files: &'a Files,
    aws: &'a Aws,
    artifacts: Artifacts,
    began: Instant,
    default_cluster_id: Option<String>,
}

/// One manifest, and what the cluster knows of it.
struct Candidate<'a> {
    name: &'a str,
    namespace: &'a str,
    spec: &'a Value,
    cluster: InNamespace<'a>,
    /// The object as it is in the cluster, or null.
    stored: Value,
    access: Access,
    aws: Session,
    location: Location,
}

impl<'a> Surveyor<'a> {
    pub fn new(
        args: &'a Args,
        files: &'a Files,
        aws: &'a Aws,
        default_cluster_id: Option<String>,
    ) -> Self {
        Self {
            args,
            files,
            aws,
            artifacts: Artifacts::default(),
            began: Instant::now(),
            default_cluster_id,
        }
    }

    pub async fn preview(&self, document: &Document) -> Preview {
        let blank = || Preview::of(document, &self.files.namespace);
        let attempt = async || {
            let mut preview = blank();
            self.fill(document, &mut preview).await?;
            preview.throttled.take().map_or(Ok(preview), Err)
        };
        patiently(attempt).await.unwrap_or_else(|problem| blank().cut_short(&problem))
    }

    fn sources<'b>(&'b self, object: &'b Candidate) -> Sources<'b, InNamespace<'b>> {
        Sources {
            cluster: &object.cluster,
            aws: &object.aws,
            artifacts: &self.artifacts,
            fresh_since: self.began,
        }
    }

    async fn fill(&self, document: &Document, preview: &mut Preview) -> Result<(), Problem> {
        let key =
            (document.namespace(&self.files.namespace).to_owned(), document.name().to_owned());
        if document.kind() == "LambdaLayer" {
            let unknown = Reason::Progressing
                .because(format!("layers: the next version of LambdaLayer {}", document.name()));
            self.files.layers.lock().insert(key.clone(), Err(unknown));
        }
        let object = self.locate(document).await?;
        preview.location = Some(object.location.to_string());
        if document.kind() == "LambdaFunction" {
            return self.function(&object, preview).await;
        }
        if let Some(layer) = self.layer(&object, preview).await? {
            self.files.layers.lock().insert(key, Ok(layer));
        }
        Ok(())
    }

    async fn locate(&self, document: &'a Document) -> Result<Candidate<'a>, Problem> {
        let (name, namespace) = (document.name(), document.namespace(&self.files.namespace));
        let (spec, cluster) =
            (document.object.get("spec").unwrap_or(&Value::Null), self.files.within(namespace));
        let lifecycle: Lifecycle = parse(spec)?;
        if lifecycle.suspend {
            return Err(suspended());
        }
        let id = |kind, name| ObjectId { api_version: document.text("/apiVersion"), kind, name };
        let stored = match self.files.client {
            Some(_) => cluster.in_cluster(id(document.kind(), name)).await?.unwrap_or_default(),
            None => Value::Null,
        };

        let mut account = None;
        if let Some(name) = lifecycle.account_ref.as_ref().map(|account| &account.name) {
            let missing = || {
                Reason::DependencyMissing
                    .because(format!("waiting for AWSAccount {name}, which spec.accountRef names"))
            };
            account = Some((
                name.clone(),
                cluster.find::<Account>(id("AWSAccount", name)).await?.ok_or_else(missing)?.spec,
            ));
        }
        let lent = account
            .as_mut()
            .filter(|_| self.args.no_assume_role)
            .and_then(|(_, spec)| spec.role_arn.take());
        let (access, in_aws) = (Access::new(account), lifecycle.name.as_deref().unwrap_or(name));
        let asked = if document.kind() == "LambdaLayer" {
            Name::Layer(in_aws)
        } else {
            Name::Function(in_aws)
        };
        access.check(&Request::new(namespace, asked))?;

        let aws = access.session(self.aws, lifecycle.region.as_deref()).await;
        let location = Location {
            account_id: aws.account_id().await?.into(),
            region: aws.region().into(),
            name: in_aws.into(),
        };
        if let Some(role) =
            lent.filter(|role| !role.contains(&format!(":{}:", location.account_id)))
        {
            let message = format!(
                "your credentials are for account {}, and not that of {role}: use others, or drop --no-assume-role",
                location.account_id
            );
            return Err(Reason::AccessDenied.because(message).unsure());
        }
        let noted = stored
            .pointer("/status/inventory")
            .and_then(|notes| Inventory::deserialize(notes).ok()?.location);
        if let Some(noted) =
            noted.filter(|noted| *noted != location && stored.pointer("/status/region").is_some())
        {
            let message = format!(
                "it is {noted}, and the manifest and your AWS settings lead to {location}: check --region and your credentials"
            );
            return Err(Reason::LocationChanged.because(message));
        }
        Ok(Candidate { name, namespace, spec, cluster, stored, access, aws, location })
    }

    /// With no --cluster-id, an owner tag with this namespace and name is taken for ours.
    fn owner(&self, object: &Candidate, tag: Option<&str>) -> String {
        let fits = |id: &&str| Some(owner(id, object.namespace, object.name).as_str()) == tag;
        let tagged = tag.and_then(|tag| tag.split('/').next()).filter(fits);
        let id = self.args.cluster_id.as_deref().or(tagged).or(self.default_cluster_id.as_deref());
        owner(id.unwrap_or("CLUSTER-ID"), object.namespace, object.name)
    }

    async fn function(&self, object: &Candidate<'_>, preview: &mut Preview) -> Result<(), Problem> {
        let Candidate { cluster, aws, location, .. } = object;
        let spec = expand(cluster, object.spec.clone(), aws).await?;
        let request = || Request::new(object.namespace, Name::Function(&location.name));
        object.access.check_spec(request(), &spec)?;

        let live = aws.function(&location.name).await?;
        let tag = live.as_ref().and_then(|live| live.marks.as_ref().ok()?.owner.as_deref());
        let identity = (location.clone(), self.owner(object, tag));
        let (sources, status) = (self.sources(object), object.status::<FunctionStatus>());
        let requests = status.inventory.handled.clone().unwrap_or_default();
        let occasion = Occasion {
            now: Timestamp::now(),
            generation: status.health.observed_generation,
            requests,
        };
        let mut survey =
            survey::function(&sources, &spec, identity, live, status, &occasion).await?;
        object.access.check_live(request(), &spec, &mut survey)?;
        preview.add(&survey.plan, survey.observed.function.as_ref());
        preview.add_what_follows(&survey);
        Ok(())
    }

    /// Returns the layer as functions would see it, if its content is published already.
    async fn layer(
        &self,
        object: &Candidate<'_>,
        preview: &mut Preview,
    ) -> Result<Option<LambdaLayer>, Problem> {
        if self.args.cluster_id.is_none() && self.default_cluster_id.is_none() {
            let message = "its versions are known by the cluster's id: pass --cluster-id";
            return Err(Reason::DependencyMissing.because(message).unsure());
        }
        let sources = self.sources(object);
        let (spec, status) = (parse::<LayerSpec>(object.spec)?, object.status::<LayerStatus>());
        let identity = (object.location.clone(), self.owner(object, None));
        let plan = survey::layer(&sources, &spec, identity, status.clone(), false).await?;
        if status.layer_version_arn.is_some()
            && plan.confirmed.is_none()
            && self.args.cluster_id.is_none()
        {
            let message = "none of its versions bears this cluster's uid: if the operator has a --cluster-id, pass it";
            return Err(Reason::DependencyMissing.because(message).unsure());
        }
        preview.add(&plan, None);

        let outcome = Outcome {
            seen: Some(Seen { confirmed: plan.confirmed.clone(), ..Seen::default() }),
            ..Outcome::default()
        };
        let moment =
            Moment { generation: 1, requested_at: None, now: Timestamp::now(), failed_reads: 0 };
        let mut layer = LambdaLayer::new(object.name, spec);
        (layer.metadata.generation, layer.status) =
            (Some(1), Some(report::report(&status, &outcome, &moment).0));
        Ok((!plan.is_open(&Subject::Code)).then_some(layer))
    }
}

impl Candidate<'_> {
    fn status<Status: DeserializeOwned + Default>(&self) -> Status {
        self.stored
            .get("status")
            .and_then(|status| Status::deserialize(status).ok())
            .unwrap_or_default()
    }
}
