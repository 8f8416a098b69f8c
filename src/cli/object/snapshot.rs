//! An object as it was read once, and what that comes to.

use anyhow::{Context, bail};
use kube::api::{DynamicObject, ObjectMeta};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::api::REQUESTED_AT;
use crate::api::function::FunctionSpec;
use crate::api::rollout::{ABORT, PROMOTE, RETRY, ROLLBACK, RolloutNote};
use crate::api::status::{AliasStatus, FunctionStatus, Location};
use crate::cluster::ObjectKind;
use crate::model::problem::Reason;
use crate::model::rollout::NOT_STARTED;
use crate::plan::PUBLISH;

/// The field managers of the tools that put back what Git says.
const GITOPS: [(&str, &str); 4] = [
    ("kustomize-controller", "Flux"),
    ("helm-controller", "Flux"),
    ("argocd-controller", "Argo CD"),
    ("argocd-application-controller", "Argo CD"),
];

/// A layer or an API is read as a function that lacks most fields. Those that it has mean the same.
pub struct Snapshot {
    pub kind: ObjectKind,
    pub metadata: ObjectMeta,
    pub spec: FunctionSpec,
    pub status: FunctionStatus,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, strum::IntoStaticStr)]
pub enum Phase {
    Ready,
    /// It may yet become ready with no edit.
    Progressing,
    Stalled,
    Suspended,
    Deleting,
}

/// The phase, with the reason and the message that go with it.
pub struct Standing<'a> {
    pub phase: Phase,
    pub reason: &'a str,
    pub message: &'a str,
}

impl Snapshot {
    pub fn new(kind: ObjectKind, object: DynamicObject) -> Self {
        let part = |name| object.data.get(name).unwrap_or(&Value::Null);
        let mut spec = part("spec").clone();
        // A layer's are of another shape.
        if let Some(spec) = spec.as_object_mut().filter(|_| kind != ObjectKind::LambdaFunction) {
            spec.retain(|field, _| field == "suspend");
        }
        Self {
            kind,
            spec: FunctionSpec::deserialize(spec).unwrap_or_default(),
            status: FunctionStatus::deserialize(part("status")).unwrap_or_default(),
            metadata: object.metadata,
        }
    }

    /// Returns the name as kubectl prints it.
    pub fn title(&self) -> String {
        let name = self.metadata.name.as_deref().unwrap_or_default();
        format!("{}/{name}", self.kind.as_str().to_lowercase())
    }

    pub fn annotation(&self, name: &str) -> Option<&String> {
        self.metadata.annotations.as_ref()?.get(name)
    }

    /// A status that is older than the spec, or than a request, is no verdict on either.
    pub fn standing(&self) -> Standing<'_> {
        let health = &self.status.health;
        let unseen =
            |message| Standing { phase: Phase::Progressing, reason: "Progressing", message };
        let Some(ready) = health.ready_at(self.metadata.generation.unwrap_or_default()) else {
            return unseen("the operator has not looked at this spec yet");
        };
        let is = |reason: Reason| ready.reason == reason.as_str();
        let phase = if self.metadata.deletion_timestamp.is_some() {
            Phase::Deleting
        } else if health.owes_check(self.annotation(REQUESTED_AT)) {
            return unseen("the operator has not made the requested check yet");
        } else if self.has_open_request() && (ready.status == "True" || is(Reason::RolledBack)) {
            return unseen("the operator has not acted on the last request yet");
        } else if ready.status == "True" {
            Phase::Ready
        } else if is(Reason::Suspended) {
            Phase::Suspended
        } else if health.condition("Stalled").is_some() {
            Phase::Stalled
        } else {
            Phase::Progressing
        };
        Standing { phase, reason: &ready.reason, message: &ready.message }
    }

    /// Whether the status answers the spec, and the last request for a check.
    pub fn is_seen(&self) -> bool {
        let health = &self.status.health;
        health.ready_at(self.metadata.generation.unwrap_or_default()).is_some()
            && !health.owes_check(self.annotation(REQUESTED_AT))
    }

    fn has_open_request(&self) -> bool {
        let is_open = |name| self.annotation(name).is_some_and(|it| !self.has_handled(name, it));
        self.kind == ObjectKind::LambdaFunction
            && [PROMOTE, ABORT, RETRY, ROLLBACK].into_iter().any(is_open)
    }

    pub fn has_handled(&self, annotation: &str, value: &String) -> bool {
        self.status.inventory.handled.as_ref().and_then(|it| it.get(annotation)) == Some(value)
    }

    pub fn alias(&self, name: &str) -> Option<&AliasStatus> {
        self.status.aliases.iter().find(|alias| alias.name == name)
    }

    pub fn rollouts(&self) -> &[RolloutNote] {
        &self.status.inventory.rollouts
    }

    pub fn has_a_rollout(&self) -> bool {
        self.rollouts().iter().any(RolloutNote::is_under_way)
    }

    /// Whether the operator or AWS is taking it further, and nothing else is awaited.
    pub fn is_at_work(&self) -> bool {
        self.standing().reason == Reason::Progressing.as_str()
    }

    /// Whether the spec may have content that no alias has begun to take yet.
    pub fn has_a_release_coming(&self) -> bool {
        let health = &self.status.health;
        let is_unseen = health.ready_at(self.metadata.generation.unwrap_or_default()).is_none();
        let differs = |part| health.condition(part).is_some_and(|it| it.status == "False");
        let is_unpublished = self.status.pending_changes.iter().any(|path| path == PUBLISH);
        is_unseen
            || differs("CodeSynced")
            || differs("ConfigSynced")
            || is_unpublished
            || self.is_at_work() && self.is_between_publication_and_rollout()
    }

    fn is_between_publication_and_rollout(&self) -> bool {
        let has_a_note = |name: &str| self.rollouts().iter().any(|note| note.alias == name);
        let mut with_rollouts = self.spec.aliases.iter().filter(|alias| alias.rollout.is_some());
        let is_waiting = self
            .status
            .rollout
            .iter()
            .flat_map(|it| it.split(", "))
            .any(|it| it.ends_with(": waiting"));
        is_waiting
            || with_rollouts.any(|it| {
                !has_a_note(&it.name) && self.alias(&it.name).is_some_and(|it| !it.up_to_date)
            })
    }

    /// Whether AWS shows what a rollout's note intends, so that only time or a person moves it on.
    pub fn is_at_rest(&self, note: &RolloutNote) -> bool {
        let alias = self.alias(&note.alias);
        if !note.is_under_way() {
            return alias.is_none_or(|alias| {
                alias.version_with_share().is_none()
                    && note.back_to.as_ref().is_none_or(|version| *version == alias.version)
            });
        }
        if note.step == NOT_STARTED {
            let holds = [Reason::AlarmRinging, Reason::AwaitingPromotion].map(Reason::as_str);
            return holds.contains(&self.standing().reason);
        }
        note.is_at_a_canary_step() && note.since.is_some()
    }

    /// Returns the GitOps tool that sets a field, and would put it back.
    pub fn tool_that_owns(&self, path: &[&str]) -> Option<&'static str> {
        self.metadata.managed_fields.iter().flatten().find_map(|entry| {
            let (_, tool) = GITOPS.iter().find(|it| entry.manager.as_deref() == Some(it.0))?;
            let fields = &entry.fields_v1.as_ref()?.0;
            path.iter().try_fold(fields, |fields, name| fields.get(format!("f:{name}")))?;
            Some(*tool)
        })
    }

    /// Returns where the function is, once AWS has shown it.
    pub fn location(&self) -> anyhow::Result<Location> {
        let Some(arn) = &self.status.function_arn else {
            bail!("{} has no function in AWS yet: {}", self.title(), self.standing().message);
        };
        Location::of_function(arn).with_context(|| format!("{arn} is not the ARN of a function"))
    }
}
