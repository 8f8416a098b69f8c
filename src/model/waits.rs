//! Which steps of a plan are blocked, and by what.

use std::collections::BTreeSet;

use super::attachment::Attachment;
use super::step::{Action, Step, Subject};

/// An index of a plan's open subjects. A plan can have thousands, and each step asks about several.
pub struct Waits {
    pub(super) obstructed: BTreeSet<Subject>,
    /// The subjects that have a step.
    pub(super) planned: BTreeSet<Subject>,
    pub(super) has_veto: bool,
    pub(super) busy: bool,
}

impl Waits {
    /// Whether anything about `subject` is left to do or to find out.
    pub fn is_open(&self, subject: &Subject) -> bool {
        self.obstructed.contains(subject) || self.planned.contains(subject)
    }

    /// Returns every open subject, and some of them twice.
    pub fn open(&self) -> impl Iterator<Item = &Subject> {
        self.obstructed.iter().chain(&self.planned)
    }

    /// Returns the subjects that block `step`.
    pub fn blockers<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = &'a Subject> {
        let own = self.obstructed.contains(&step.subject).then_some(&step.subject);
        let earlier = step.after.iter().filter(|subject| self.is_open(subject));
        own.into_iter().chain(earlier)
    }

    /// Whether `step` may run now.
    pub fn is_free(&self, step: &Step) -> bool {
        // An update does not lock aliases, and a rollback must not wait for one.
        let moves_an_alias =
            matches!(step.action, Action::Put { value: Attachment::Alias(_), over: Some(_), .. });
        !self.has_veto && (!self.busy || moves_an_alias) && self.blockers(step).next().is_none()
    }
}
