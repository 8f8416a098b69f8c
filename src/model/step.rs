//! One write to AWS.

use std::collections::{BTreeMap, BTreeSet};

use super::attachment::{Attachment, Existing, Key};
use super::code::{CODE, Deployment};
use super::config::{Config, Field};
use super::digest::Digest;
use super::env::Env;
use super::event::{Change, EventReason};
use super::fingerprint::Fingerprint;
use super::layer::Publication;
use super::problem::{Problem, listing};
use crate::api::rollout::SmokeTest;

/// The part of a function or layer that a step or a problem is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// The thing as a whole: that it exists and is ours.
    Function,
    Configuration,
    Code,
    /// The version that holds the spec's code and configuration.
    Version,
    OldVersion(u64),
    /// Of an alias.
    SmokeTest(String),
    Rollout(String),
    Outputs,
    Attachment(Key),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Create {
        config: Box<Config>,
        code: Deployment,
        tags: BTreeMap<String, String>,
        code_signing: Option<String>,
    },
    Adopt {
        owner: String,
    },
    Configure {
        config: Box<Config>,
        fields: BTreeSet<Field>,
    },
    Deploy(Deployment),
    Publish {
        description: String,
        code_sha256: Option<String>,
    },
    Prune(u64),
    SmokeTest {
        version: String,
        test: SmokeTest,
    },
    /// `over` is what the write goes to, if that exists.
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
    PublishLayer(Box<Publication>),
    PruneLayer(u64),
}

impl Action {
    /// Whether it makes the thing itself, which AWS may not show at once.
    pub fn is_creation(&self) -> bool {
        matches!(self, Self::Create { .. } | Self::PublishLayer(_))
    }

    pub fn is_update(&self) -> bool {
        matches!(self, Self::Configure { .. } | Self::Deploy(_))
    }

    /// Whether the rest of the plan is stale once AWS has it.
    pub fn ends_the_reconcile(&self) -> bool {
        self.is_creation() || self.is_update() || matches!(self, Self::Publish { .. })
    }

    /// The digest of the code that it sends.
    pub fn digest(&self) -> Option<Digest> {
        match self {
            Self::Create { code, .. } | Self::Deploy(code) => Some(code.digest),
            Self::PublishLayer(publication) => Some(publication.digest),
            _ => None,
        }
    }

    /// The variables that it sends, any of which may be a secret.
    pub fn variables(&self) -> Option<&Env> {
        match self {
            Self::Create { config, .. } | Self::Configure { config, .. } => Some(&config.env),
            Self::Adopt { .. }
            | Self::Deploy(_)
            | Self::Publish { .. }
            | Self::Prune(_)
            | Self::SmokeTest { .. }
            | Self::Put { .. }
            | Self::Remove { .. }
            | Self::Delete
            | Self::PublishLayer(_)
            | Self::PruneLayer(_) => None,
        }
    }

    /// Is the same for two actions that send the same request.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint_of(self)
    }

    /// Is the same for two actions that lead to the same end, though they start from different ones.
    pub fn goal(&self) -> Fingerprint {
        if let Self::Configure { config, .. } = self {
            self.fingerprint_of(config)
        } else if let Self::Put { value, .. } = self {
            self.fingerprint_of(value)
        } else {
            self.fingerprint()
        }
    }

    /// `Debug` serves in place of `Hash`, which types that hold a float lack. It leaves out only a
    /// zip's bytes, for which the digest stands, and the values of the variables.
    fn fingerprint_of(&self, part: &impl std::fmt::Debug) -> Fingerprint {
        Fingerprint::of(&(format!("{part:?}"), self.variables()))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub subject: Subject,
    pub action: Action,
    /// What it changes, spelled as in `ignoreChanges`.
    pub paths: Vec<String>,
    /// The subjects that must have nothing left to do, and no obstacle, before this step runs.
    pub after: Vec<Subject>,
    /// Why AWS needs this although it has accepted it before.
    pub setback: Option<Problem>,
}

impl Step {
    /// What one call for this step sends, which for a large update is a part of `paths`.
    pub fn carries(&self) -> Vec<String> {
        match &self.action {
            Action::Configure { fields, .. } => fields.iter().map(|f| f.path().into()).collect(),
            Action::Deploy(_) => vec![CODE.into()],
            _ => self.paths.clone(),
        }
    }

    /// The words for this step: what completes "could not …", and the record of having done it.
    pub fn describe(&self) -> (String, Change) {
        let paths = listing(&self.paths);
        let code = |code: &Deployment| format!("code {}", code.digest.short(12));
        let (reason, to_do, done, what) = match &self.action {
            Action::Create { code: c, .. } => (
                EventReason::Creating,
                "create",
                "creating",
                format!("the function with {}", code(c)),
            ),
            Action::Adopt { .. } => {
                (EventReason::Adopted, "adopt", "adopted", "the function".into())
            }
            Action::Configure { .. } => {
                (EventReason::UpdatingConfiguration, "update", "updating", paths)
            }
            Action::Deploy(c) => (EventReason::UpdatingCode, "deploy", "deploying", code(c)),
            Action::SmokeTest { version, .. } => {
                (EventReason::SmokeTested, "test", "invoked", format!("version {version}"))
            }
            Action::Publish { .. } => {
                (EventReason::Published, "publish", "published", "a version".into())
            }
            Action::PublishLayer(layer) => (
                EventReason::Published,
                "publish",
                "published",
                format!("a version with code {}", layer.digest.short(12)),
            ),
            Action::Prune(number) | Action::PruneLayer(number) => {
                (EventReason::VersionDeleted, "delete", "deleted", format!("version {number}"))
            }
            Action::Put { value: Attachment::Alias(routing), .. } => {
                (EventReason::AliasMoved, "point", "pointed", format!("{paths} to {routing}"))
            }
            Action::Put { .. } => (EventReason::AttachmentSet, "set", "set", paths),
            Action::Remove { .. } => (EventReason::AttachmentRemoved, "remove", "removed", paths),
            Action::Delete => (EventReason::Deleting, "delete", "deleting", "the function".into()),
        };
        let message = format!("{done} {what}");
        (format!("{to_do} {what}"), Change { reason, message })
    }

    pub fn new(subject: Subject, action: Action, paths: Vec<String>) -> Self {
        // Nothing else is written to a function that is missing, or is still to be adopted.
        let after = if subject == Subject::Function { Vec::new() } else { vec![Subject::Function] };
        Self { subject, action, paths, after, setback: None }
    }

    pub fn after(mut self, subjects: impl IntoIterator<Item = Subject>) -> Self {
        self.after.extend(subjects);
        self
    }
}
