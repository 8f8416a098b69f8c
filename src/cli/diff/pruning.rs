//! What the operator would delete for an object that a sync prunes.
//!
//! A real deletion takes round after round, each from a fresh read. Here the same planners are
//! asked for all the rounds at once.

use k8s_openapi::jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::preview::{NoteType, Preview};
use super::surveyor::{Surveyor, owner_in_any_cluster};
use crate::api::function::{FunctionSpec, Lifecycle};
use crate::api::http_api::HttpApiStatus;
use crate::api::layer::LayerStatus;
use crate::api::policy::{DeletionPolicy, ManagementPolicy};
use crate::api::role::RoleNote;
use crate::api::status::FunctionStatus;
use crate::cluster::{ObjectKey, ObjectKind};
use crate::manifest::Document;
use crate::model::attachment::{Key, Kind};
use crate::model::function::{Live, Policy};
use crate::model::plan::Plan;
use crate::model::problem::{Lookup, Problem};
use crate::model::role::name;
use crate::model::step::{Step, Subject};
use crate::plan::{self, deletion};
use crate::target::{Purpose, Target, TargetStatus, http_api, spec};

/// The marks with which Flux, Argo CD and Helm leave an object in the cluster. Each counts only for
/// its own tool, whose field managers' names start as given.
const KEPT_BY: [(&str, &str, &str); 4] = [
    ("kustomize-controller", "annotations/kustomize.toolkit.fluxcd.io~1prune", "disabled"),
    ("kustomize-controller", "labels/kustomize.toolkit.fluxcd.io~1prune", "disabled"),
    ("argocd", "annotations/argocd.argoproj.io~1sync-options", "Prune=false"),
    ("helm", "annotations/helm.sh~1resource-policy", "keep"),
];

/// An object that is about to be deleted.
struct Pruned<'a> {
    surveyor: &'a Surveyor<'a>,
    key: &'a ObjectKey,
    /// As the cluster has it, which is what counts, or else as the base has it.
    object: Value,
}

pub async fn preview(
    surveyor: &Surveyor<'_>,
    (key, document): (&ObjectKey, &Document),
    default_policy: DeletionPolicy,
    preview: &mut Preview,
) -> Result<(), Problem> {
    let stored = surveyor.stored(key, document).await?;
    if stored.is_none() && surveyor.files.client.is_some() {
        preview.add_note(NoteType::Note, "the cluster does not have it");
        return Ok(());
    }
    let pruned = Pruned { surveyor, key, object: stored.unwrap_or_else(|| document.object()) };
    if let Some((r#type, why)) = pruned.why_all_stays(default_policy)? {
        preview.add_note(r#type, why);
        return Ok(());
    }
    let steps = match key.kind {
        ObjectKind::LambdaFunction => pruned.function(preview).await?,
        ObjectKind::LambdaLayer => pruned.layer(preview).await?,
        ObjectKind::HttpApi => pruned.http_api(preview).await?,
        ObjectKind::Account => return Ok(()),
    };
    if steps.is_empty() {
        preview.add_note(NoteType::Note, "nothing in AWS is its own, so nothing is deleted");
    }
    preview.add_steps(&steps);
    Ok(())
}

fn mark_that_keeps(object: &Value) -> Option<String> {
    let metadata = object.get("metadata")?;
    let entries = metadata.get("managedFields")?.as_array()?;
    let managers: Vec<_> = entries.iter().filter_map(|it| it.get("manager")?.as_str()).collect();
    KEPT_BY.iter().find_map(|(tool, place, word)| {
        let mut words = metadata.pointer(&format!("/{place}"))?.as_str()?.split(',');
        let is_synced_by_it = managers.iter().any(|manager| manager.starts_with(tool));
        let name = place.split_once('/')?.1.replace("~1", "/");
        (is_synced_by_it && words.any(|it| it.trim() == *word)).then(|| format!("{name}: {word}"))
    })
}

/// A suspension or a pause only puts a deletion off, so its steps are shown all the same.
fn note_delay(preview: &mut Preview, is_delayed: bool) {
    if is_delayed {
        preview.add_note(NoteType::Waits, "it is deleted once it is no longer suspended or paused");
    }
}

impl Pruned<'_> {
    fn spec(&self) -> &Value {
        self.object.get("spec").unwrap_or(&Value::Null)
    }

    fn why_all_stays(&self, default: DeletionPolicy) -> Lookup<(NoteType, String)> {
        if let Some(mark) = mark_that_keeps(&self.object) {
            return Ok(Some((NoteType::Note, format!("it is left in the cluster, by {mark}"))));
        }
        let lifecycle: Lifecycle = spec::parse(self.spec())?;
        let is_a_layer = self.key.kind == ObjectKind::LambdaLayer;
        let default = if is_a_layer { DeletionPolicy::Retain } else { default };
        let why = if lifecycle.management_policy == ManagementPolicy::Observe {
            "it only observes, so nothing is deleted"
        } else if lifecycle.deletion_policy.unwrap_or(default) == DeletionPolicy::Retain {
            "its deletionPolicy is Retain, so all stays in AWS, and is managed no more"
        } else {
            return Ok(None);
        };
        Ok(Some((NoteType::Changes, why.into())))
    }

    async fn locate<Status: TargetStatus + DeserializeOwned>(
        &self,
        preview: &mut Preview,
    ) -> Result<(Target, Status), Problem> {
        let status = self.object.get("status").and_then(|status| Status::deserialize(status).ok());
        let status = status.unwrap_or_default();
        let mut spec = self.spec().clone();
        let suspend = spec.as_object_mut().and_then(|spec| spec.remove("suspend"));
        note_delay(preview, suspend.is_some_and(|suspend| suspend == true));
        let target = self.surveyor.target(self.key, &spec, &status, Purpose::Finalize).await?;
        preview.location = Some(target.location.to_string());
        Ok((target, status))
    }

    /// Without `--cluster-id`, an owner tag with the object's namespace and name is its own.
    fn recognise(&self, target: &mut Target, tag: Option<&String>) {
        let tag = tag.filter(|_| self.surveyor.cluster_id.is_none());
        if let Some(owner) = tag.and_then(|tag| owner_in_any_cluster(self.key, tag)) {
            target.owner = owner;
        }
    }

    async fn function(&self, preview: &mut Preview) -> Result<Vec<Step>, Problem> {
        let (mut target, mut status) = self.locate::<FunctionStatus>(preview).await?;
        let mut live = target.session.function(&target.location.name).await?;
        if let Some(Live { marks: Ok(marks), .. }) = &mut live {
            note_delay(preview, std::mem::take(&mut marks.paused));
        }
        self.recognise(&mut target, live.as_ref().and_then(Live::owner));
        let (live, inventory) = (live.as_ref(), &mut status.inventory);
        let policy = DeletionPolicy::Delete;
        let itself = deletion::function(policy, &target.owner, live, inventory, Timestamp::now())?;
        if live.is_some() && itself.is_empty() {
            return Ok(itself);
        }
        let spec = spec::parse::<FunctionSpec>(self.spec()).ok();
        if let Some(spec) = spec.clone().filter(|_| self.surveyor.files.client.is_none()) {
            let declared = target.declared_as_written(spec);
            let groups =
                declared.iter().filter(|(key, it)| key.kind == Kind::LogGroup && !it.retained);
            let group = live.map(|live| live.config.logging.group.as_str()).unwrap_or_default();
            inventory.claims.extend(groups.map(|(key, it)| key.named(group).claim(&it.path)));
        }
        let began = self.surveyor.began;
        let mut steps = target.removals(spec.clone(), inventory, live, began).await?;
        let mut later = target.removals(spec, inventory, None, began).await?;
        later.retain(|step| steps.iter().all(|earlier| earlier.subject != step.subject));
        if live.is_some() {
            preview.add_note(NoteType::Note, "its versions, aliases and permissions go with it");
        }
        steps.extend(itself.into_iter().chain(later));
        let schedule_role = Key::of(None, Kind::ScheduleRole);
        let is_planned =
            steps.iter().any(|it| it.subject == Subject::Attachment(schedule_role.clone()));
        if plan::claims(inventory).contains_key(&schedule_role) && !is_planned {
            preview.add_note(NoteType::Then, "delete the role of its schedules");
        }
        steps.extend(roles(&target, &inventory.roles, live, preview).await?);
        Ok(target.grants.authorize(Plan { steps, ..Plan::default() }, live).into_plan().steps)
    }

    async fn layer(&self, preview: &mut Preview) -> Result<Vec<Step>, Problem> {
        let (target, _) = self.locate::<LayerStatus>(preview).await?;
        self.surveyor.knows_the_cluster()?;
        let versions = target.session.layer_versions(&target.location.name, &target.owner).await?;
        Ok(versions.iter().map(|version| plan::layer::prune(version.number)).collect())
    }

    async fn http_api(&self, preview: &mut Preview) -> Result<Vec<Step>, Problem> {
        let (mut target, status) = self.locate::<HttpApiStatus>(preview).await?;
        let owner = Policy { owner: target.owner.clone(), ..Policy::default() };
        let Some(mut live) = http_api::find(&target, &status, &owner).await? else {
            return Ok(Vec::new());
        };
        self.recognise(&mut target, live.marks.owner.as_ref());
        if live.marks.owner.as_ref() != Some(&target.owner) {
            return Ok(Vec::new());
        }
        target
            .read_api_mappings(spec::parse(self.spec()).ok(), &status.inventory, &mut live)
            .await?;
        note_delay(preview, std::mem::take(&mut live.marks.paused));
        plan::http_api::deletion(DeletionPolicy::Delete, &live)
    }
}

async fn roles(
    target: &Target,
    known: &[RoleNote],
    live: Option<&Live>,
    preview: &mut Preview,
) -> Result<Vec<Step>, Problem> {
    let Some(allowance) = target.grants.allowance() else { return Ok(Vec::new()) };
    let deletion = plan::role::deletion::Deletion {
        policy: DeletionPolicy::Delete,
        owner: &target.owner,
        boundary: allowance.boundary.as_ref(),
        role_in_use: None,
        had_function: live.is_some(),
        now: Timestamp::now(),
    };
    let mut notes = known.to_vec();
    let unnoted =
        live.map(|live| &live.config.role).filter(|arn| known.iter().all(|it| it.arn != **arn));
    notes.extend(unnoted.map(|arn| RoleNote { arn: arn.clone(), ..RoleNote::default() }));
    notes.retain(|note| name::generation(&target.location, &note.arn).is_some());
    let mut steps = Vec::new();
    for note in &mut notes {
        match deletion.step(note, target.session.role(&note.arn).await?) {
            Ok(step) => steps.extend(step),
            Err(_) => preview.add_note(
                NoteType::Then,
                format!("delete role {}, once Lambda is done with it", name::of(&note.arn)),
            ),
        }
    }
    Ok(steps)
}
