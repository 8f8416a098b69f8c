//! A plan: every write that would make AWS equal to the spec, and what holds each one up.

use std::collections::{BTreeMap, BTreeSet};

use super::attachment::{Attachment, Key};
use super::code::{CODE, Deployment};
use super::config::{Config, Field};
use super::outcome::{Change, Confirmed};
use super::problem::{Class, Problem, Reason, listing};
use crate::api::status::Inventory;

/// The part of a function that a step or a problem is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    /// The function as a whole: that it exists and is ours.
    Function,
    Configuration,
    Code,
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
    Put(Key, Attachment),
    Remove(Key),
    Delete,
}

impl Action {
    /// Whether AWS goes on working after it has answered, and takes no other write meanwhile.
    pub fn is_exclusive(&self) -> bool {
        matches!(
            self,
            Self::Create { .. } | Self::Configure { .. } | Self::Deploy(_) | Self::Delete
        )
    }

    /// Whether the two lead to the same end, though they may carry different parts of it.
    pub fn same_goal(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Configure { config: a, .. }, Self::Configure { config: b, .. }) => a == b,
            _ => self == other,
        }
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
            Action::Create { code: c, .. } => {
                ("Creating", "create", "creating", format!("the function with {}", code(c)))
            }
            Action::Adopt { .. } => ("Adopted", "adopt", "adopted", "the function".into()),
            Action::Configure { .. } => ("UpdatingConfiguration", "update", "updating", paths),
            Action::Deploy(c) => ("UpdatingCode", "deploy", "deploying", code(c)),
            Action::Put(..) => ("AttachmentSet", "set", "set", paths),
            Action::Remove(_) => ("AttachmentRemoved", "remove", "removed", paths),
            Action::Delete => ("Deleting", "delete", "deleting", "the function".into()),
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

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// In the order in which they are tried.
    pub steps: Vec<Step>,
    /// What keeps a subject from being in sync, and no step can cure.
    pub obstacles: Vec<(Subject, Problem)>,
    /// Why no step may run: the function is not ours, is paused, or is only observed.
    pub hold: Option<Problem>,
    /// AWS is at work on the function, and would refuse a write.
    pub busy: bool,
    /// Whether the function is this object's, or is about to be.
    pub ours: bool,
    /// The notes, brought up to date with what was just observed.
    pub inventory: Inventory,
    /// What AWS has confirmed of the function. Absent if it does not exist, or is not ours to show.
    pub confirmed: Option<Confirmed>,
}

impl Plan {
    pub fn is_obstructed(&self, subject: &Subject) -> bool {
        self.obstacles.iter().any(|(s, _)| s == subject)
    }

    /// Whether anything about `subject` is left to do or to find out.
    pub fn is_open(&self, subject: &Subject) -> bool {
        self.is_obstructed(subject) || self.steps.iter().any(|step| step.subject == *subject)
    }

    /// The subjects that keep `step` from running now.
    pub fn blockers<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = &'a Subject> {
        let own = Some(&step.subject).filter(|subject| self.is_obstructed(subject));
        let earlier = step.after.iter().filter(|subject| self.is_open(subject));
        own.into_iter().chain(earlier)
    }

    /// For when the new layers do not fit beside the old code.
    pub fn let_code_go_first(&mut self) {
        for step in self.steps.iter_mut().filter(|step| step.subject == Subject::Code) {
            step.after.retain(|subject| *subject != Subject::Configuration);
        }
    }

    pub fn is_free(&self, step: &Step) -> bool {
        self.hold.is_none() && !self.busy && self.blockers(step).next().is_none()
    }

    /// Why each subject is out of sync, given what came of the steps that were `tried`.
    pub fn findings(&self, tried: &[(Subject, Problem)]) -> Vec<(Subject, Problem)> {
        let mut findings = tried.to_vec();
        // A hold that is about differences shows on the subjects that differ.
        let (on_steps, on_all) = match &self.hold {
            Some(hold) if hold.class() == Class::Wait && !hold.unsure => (Some(hold), None),
            hold => (None, hold.clone()),
        };
        findings.extend(on_all.map(|hold| (Subject::Function, hold)));
        findings.extend(self.obstacles.iter().cloned());
        for step in &self.steps {
            if !tried.iter().any(|(subject, _)| *subject == step.subject) {
                let waiting =
                    || Reason::Progressing.because(format!("about to {}", step.describe().0));
                let problem = on_steps.cloned().unwrap_or_else(|| waiting().unpolled());
                findings.push((step.subject.clone(), problem));
            }
        }
        findings
    }

    pub fn pending_changes(&self) -> Vec<String> {
        let paths = self.steps.iter().flat_map(|step| step.paths.clone());
        paths.collect::<BTreeSet<_>>().into_iter().collect()
    }
}
