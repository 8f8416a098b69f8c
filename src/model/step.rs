//! A *step* is one write to AWS.
//!
//! Its [`Action`] is the request to send. Its [`Subject`] is the part of the function that it is
//! about: steps wait for subjects, and problems are reported by subject.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;

use super::attachment::{Attachment, Existing, Key};
use super::code::{CODE, Deployment, Package};
use super::config::{Config, Field};
use super::digest::Digest;
use super::env::Env;
use super::event::{Change, EventReason};
use super::fingerprint::Fingerprint;
use super::http_api::ApiWrite;
use super::layer::Publication;
use super::problem::{Problem, listing};
use super::role::name;
use super::role::state::{Aspect, RoleWrite};
use super::version::Publish;
use super::versions::PUBLISHED_LATEST;
use crate::api::rollout::SmokeTest;
use crate::api::status::Inventory;

/// The part of a function or layer that a step or a problem is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// The function, layer or API as a whole: that it exists and is ours.
    Function,
    Configuration,
    Code,
    /// The version that holds the spec's code and configuration.
    Version,
    /// A version that is beyond the history limit, or that costs money and is not used.
    OldVersion(u64),
    /// On Managed Instances, the version that is invoked when no qualifier is given.
    PublishedLatest,
    /// On Managed Instances, that the version with this number is not deactivated.
    Activation(u64),
    /// The smoke test of the alias with this name.
    SmokeTest(String),
    /// The rollout of the alias with this name.
    Rollout(String),
    /// The ConfigMap that `spec.outputs` names.
    Outputs,
    Attachment(Key),
    /// The managed role with this ARN.
    Role(String, Aspect),
}

impl Subject {
    pub fn attachment(&self) -> Option<&Key> {
        if let Self::Attachment(key) = self { Some(key) } else { None }
    }
}

/// The request that a step sends.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Create {
        config: Box<Config>,
        code: Deployment,
        tags: BTreeMap<String, String>,
        code_signing: Option<String>,
    },
    /// Writes the owner tag on a function that exists.
    Adopt {
        owner: String,
    },
    /// Updates `fields` to what they are in `config`.
    Configure {
        config: Box<Config>,
        fields: BTreeSet<Field>,
    },
    Deploy(Deployment),
    Publish(Publish),
    /// Deletes the version with this number.
    Prune(u64),
    SmokeTest {
        version: String,
        test: SmokeTest,
    },
    /// Creates or updates an attachment. `over` is the one that it replaces, if that exists.
    Put {
        key: Key,
        value: Attachment,
        over: Option<Box<Existing>>,
    },
    Remove {
        key: Key,
        over: Option<Box<Existing>>,
    },
    Delete,
    /// Writes to the managed role with this ARN.
    Role {
        arn: String,
        write: Box<RoleWrite>,
    },
    PublishLayer(Box<Publication>),
    PruneLayer(u64),
    Api(Box<ApiWrite>),
}

/// What an action does to the function or layer itself.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    Creation,
    Update,
    NewVersion,
    Other,
}

impl Action {
    fn effect(&self) -> Effect {
        match self {
            Self::Create { .. } | Self::PublishLayer(_) => Effect::Creation,
            Self::Api(write) if matches!(**write, ApiWrite::Create { .. }) => Effect::Creation,
            Self::Configure { .. } | Self::Deploy(_) => Effect::Update,
            Self::Publish(_) => Effect::NewVersion,
            Self::Adopt { .. }
            | Self::Prune(_)
            | Self::SmokeTest { .. }
            | Self::Put { .. }
            | Self::Remove { .. }
            | Self::Delete
            | Self::Role { .. }
            | Self::PruneLayer(_)
            | Self::Api(_) => Effect::Other,
        }
    }

    /// Whether it creates a function, a layer's version or an API, which AWS may not show at once.
    pub fn is_creation(&self) -> bool {
        self.effect() == Effect::Creation
    }

    /// Whether it updates the function's code or configuration.
    pub fn is_update(&self) -> bool {
        self.effect() == Effect::Update
    }

    pub fn is_of_a_role(&self) -> bool {
        matches!(self, Self::Role { .. })
    }

    /// Whether the rest of the plan is stale once AWS has accepted it.
    pub fn ends_the_reconcile(&self) -> bool {
        match self.effect() {
            Effect::Creation | Effect::Update | Effect::NewVersion => true,
            Effect::Other => false,
        }
    }

    /// Returns the digest of the code that it sends.
    pub fn digest(&self) -> Option<Digest> {
        self.code().map(|(digest, _)| digest)
    }

    /// Returns the version that it deletes.
    pub fn pruned_version(&self) -> Option<u64> {
        if let Self::Prune(number) | Self::PruneLayer(number) = self { Some(*number) } else { None }
    }

    /// Returns the size of the zip that its request carries, or 0.
    pub fn upload_bytes(&self) -> usize {
        match self.code() {
            Some((_, Package::Zip(zip))) => zip.0.len(),
            Some((_, Package::S3(_) | Package::Image(_))) | None => 0,
        }
    }

    fn code(&self) -> Option<(Digest, &Package)> {
        match self {
            Self::Create { code, .. } | Self::Deploy(code) => Some((code.digest, &code.package)),
            Self::PublishLayer(layer) => Some((layer.digest, &layer.package)),
            Self::Adopt { .. }
            | Self::Configure { .. }
            | Self::Publish(_)
            | Self::Prune(_)
            | Self::SmokeTest { .. }
            | Self::Put { .. }
            | Self::Remove { .. }
            | Self::Delete
            | Self::Role { .. }
            | Self::PruneLayer(_)
            | Self::Api(_) => None,
        }
    }

    /// Returns the variables that it sends, any of which may be a secret.
    pub fn variables(&self) -> Option<&Env> {
        match self {
            Self::Create { config, .. } | Self::Configure { config, .. } => Some(&config.env),
            Self::Adopt { .. }
            | Self::Deploy(_)
            | Self::Publish(_)
            | Self::Prune(_)
            | Self::SmokeTest { .. }
            | Self::Put { .. }
            | Self::Remove { .. }
            | Self::Delete
            | Self::Role { .. }
            | Self::PublishLayer(_)
            | Self::PruneLayer(_)
            | Self::Api(_) => None,
        }
    }

    /// Returns a value that is the same for two actions that send the same request.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint_of(self)
    }

    /// Returns a value that is the same for two actions that lead to the same state, even if they
    /// start from different states.
    pub fn goal(&self) -> Fingerprint {
        match self {
            Self::Configure { config, .. } => self.fingerprint_of(config),
            Self::Put { value, .. } => self.fingerprint_of(value),
            Self::Create { .. }
            | Self::Adopt { .. }
            | Self::Deploy(_)
            | Self::Publish(_)
            | Self::Prune(_)
            | Self::SmokeTest { .. }
            | Self::Remove { .. }
            | Self::Delete
            | Self::Role { .. }
            | Self::PublishLayer(_)
            | Self::PruneLayer(_)
            | Self::Api(_) => self.fingerprint(),
        }
    }

    /// Hashes `part` together with the variables. `Debug` serves in place of `Hash`, which types
    /// that contain a float lack. It leaves out only a zip's bytes, for which the digest stands,
    /// and the values of the variables.
    fn fingerprint_of(&self, part: &impl std::fmt::Debug) -> Fingerprint {
        Fingerprint::of(&(format!("{part:?}"), self.variables()))
    }
}

impl Inventory {
    /// Notes when a write to a role was sent. Any other action changes nothing here.
    pub fn note_role_write(&mut self, action: &Action, now: Timestamp, is_accepted: bool) {
        let Action::Role { arn, write } = action else { return };
        for note in self.roles.iter_mut().filter(|note| note.arn == *arn) {
            note.changed_at = Timestamp::from_second(now.as_second()).ok().map(Time);
            note.written = write.result().filter(|_| is_accepted);
            if let RoleWrite::Delete { .. } = **write {
                (note.removed, note.satisfies) = (Some(true), None);
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub subject: Subject,
    pub action: Action,
    /// The parts of the spec that it brings into sync, spelled as in `ignoreChanges`.
    pub paths: Vec<String>,
    /// The subjects that must have nothing left to do, and no obstacle, before this step runs.
    pub after: Vec<Subject>,
    /// The failure that makes this step necessary although AWS has accepted it before, such as an
    /// update that AWS accepted and then failed.
    pub setback: Option<Problem>,
    /// How long the setback is shown before the step is first tried.
    pub first_delay: Duration,
    /// The step is tried, but the object is ready without it, whatever comes of it.
    pub is_optional: bool,
}

impl Step {
    pub fn new(subject: Subject, action: Action, paths: Vec<String>) -> Self {
        // Nothing else is written to a function that is missing, or is still to be adopted.
        let after = if subject == Subject::Function { Vec::new() } else { vec![Subject::Function] };
        Self {
            subject,
            action,
            paths,
            after,
            setback: None,
            first_delay: Duration::ZERO,
            is_optional: false,
        }
    }

    /// Makes the step wait for `subjects` too.
    pub fn after(mut self, subjects: impl IntoIterator<Item = Subject>) -> Self {
        self.after.extend(subjects);
        self
    }

    /// Returns the paths that one call for this step sends. For a large update, they are only a
    /// part of `paths`.
    pub fn carries(&self) -> Vec<String> {
        match &self.action {
            Action::Configure { fields, .. } => {
                fields.iter().map(|field| field.path().into()).collect()
            }
            Action::Deploy(_) => vec![CODE.into()],
            Action::Create { .. }
            | Action::Adopt { .. }
            | Action::Publish(_)
            | Action::Prune(_)
            | Action::SmokeTest { .. }
            | Action::Put { .. }
            | Action::Remove { .. }
            | Action::Delete
            | Action::Role { .. }
            | Action::PublishLayer(_)
            | Action::PruneLayer(_)
            | Action::Api(_) => self.paths.clone(),
        }
    }

    /// Returns the step in words, twice: as a phrase that completes "could not …", and as the
    /// record of having done it.
    pub fn describe(&self) -> (String, Change) {
        let (reason, to_do, done) = self.verbs();
        let object = self.object();
        let message = format!("{done} {object}");
        (format!("{to_do} {object}"), Change { reason, message })
    }

    /// Returns the reason of the step's Event, its verb before it runs, and its verb after.
    fn verbs(&self) -> (EventReason, &'static str, &'static str) {
        match &self.action {
            Action::Create { .. } => (EventReason::Creating, "create", "creating"),
            Action::Adopt { .. } => (EventReason::Adopted, "adopt", "adopted"),
            Action::Configure { .. } => (EventReason::UpdatingConfiguration, "update", "updating"),
            Action::Deploy(_) => (EventReason::UpdatingCode, "deploy", "deploying"),
            Action::SmokeTest { .. } => (EventReason::SmokeTested, "test", "invoked"),
            Action::Publish(_) | Action::PublishLayer(_) => {
                (EventReason::Published, "publish", "published")
            }
            Action::Prune(_) | Action::PruneLayer(_) => {
                (EventReason::VersionDeleted, "delete", "deleted")
            }
            Action::Put { value: Attachment::Alias(_), .. } => {
                (EventReason::AliasMoved, "point", "pointed")
            }
            Action::Put { .. } => (EventReason::AttachmentSet, "set", "set"),
            Action::Remove { .. } => (EventReason::AttachmentRemoved, "remove", "removed"),
            Action::Delete => (EventReason::Deleting, "delete", "deleting"),
            Action::Api(write) => match **write {
                ApiWrite::Create { .. } => (EventReason::Creating, "create", "created"),
                ApiWrite::Adopt { .. } => (EventReason::Adopted, "adopt", "adopted"),
                ApiWrite::Configure { .. } => {
                    (EventReason::UpdatingConfiguration, "update", "updated")
                }
                ApiWrite::Delete { .. } => (EventReason::Deleting, "delete", "deleted"),
            },
            Action::Role { write, .. } => match **write {
                RoleWrite::Put { over: None, .. } => (EventReason::RoleSet, "create", "created"),
                RoleWrite::Put { .. } => (EventReason::RoleSet, "update", "updated"),
                RoleWrite::Delete { .. } => (EventReason::RoleRemoved, "delete", "deleted"),
                RoleWrite::Release => (EventReason::RoleRemoved, "let go of", "let go of"),
            },
        }
    }

    /// Returns the words that follow the verb.
    fn object(&self) -> String {
        let paths = listing(&self.paths);
        let name_of = |code: &Deployment| format!("code {}", code.digest.short(12));
        match &self.action {
            Action::Create { code, .. } => format!("the function with {}", name_of(code)),
            Action::Adopt { .. } | Action::Delete => "the function".into(),
            Action::Deploy(code) => name_of(code),
            Action::Role { arn, .. } => format!("role {}", name::of(arn)),
            Action::SmokeTest { version, .. } => format!("version {version}"),
            Action::Publish(Publish { to_latest: true, .. }) => PUBLISHED_LATEST.into(),
            Action::Publish(_) => "a version".into(),
            Action::PublishLayer(layer) => {
                format!("a version with code {}", layer.digest.short(12))
            }
            Action::Prune(number) | Action::PruneLayer(number) => format!("version {number}"),
            Action::Put { value: Attachment::Alias(routing), .. } => {
                format!("{paths} to {routing}")
            }
            Action::Api(write) if !matches!(**write, ApiWrite::Configure { .. }) => {
                "the API".into()
            }
            Action::Configure { .. }
            | Action::Put { .. }
            | Action::Remove { .. }
            | Action::Api(_) => paths,
        }
    }
}
