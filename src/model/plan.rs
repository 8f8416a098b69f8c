//! A plan: every write that would make AWS equal to the spec, and what holds each one up.

use std::collections::BTreeSet;
use std::time::Duration;

use super::attachment::Attachment;
use super::outcome::Confirmed;
use super::problem::{Class, Problem, Reason};
use super::step::{Action, Step, Subject};
use crate::api::status::Inventory;

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// In the order in which they are tried.
    pub steps: Vec<Step>,
    /// What keeps a subject from being in sync, and no step can cure.
    pub obstacles: Vec<(Subject, Problem)>,
    /// Why no step may run: the function is not ours, is paused, or is only observed.
    pub veto: Option<Problem>,
    /// AWS is at work on the function, and would refuse a write.
    pub busy: bool,
    /// Whether the function is this object's, or is about to be.
    pub ours: bool,
    /// The notes, brought up to date with what was just observed.
    pub inventory: Inventory,
    /// What AWS has confirmed of the function. Absent if it does not exist, or is not ours to show.
    pub confirmed: Option<Confirmed>,
    /// Where each rollout stands, in a few words.
    pub rollouts: Vec<String>,
    /// When a rollout's pause ends.
    pub requeue_within: Option<Duration>,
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

    /// For when the function's present role is one that new code must not run as.
    pub fn keep_code_back(&mut self) {
        let Some(deploy) = self.steps.iter().position(|step| step.subject == Subject::Code) else {
            return;
        };
        self.steps.remove(deploy);
        if !self.is_obstructed(&Subject::Code) {
            self.steps
                .iter_mut()
                .filter(|s| s.subject == Subject::Configuration)
                .for_each(|s| s.after.retain(|a| *a != Subject::Code));
        }
        let waiting = Reason::Progressing
            .because("new code waits until the function has a role that is granted");
        self.obstacles.push((Subject::Code, waiting.unpolled()));
    }

    /// `failure` is why the version did not pass.
    pub fn note_smoke_test(&mut self, alias: &str, failure: Option<String>) {
        if let Some(note) = self.inventory.rollouts.iter_mut().find(|note| note.alias == alias) {
            (note.tested, note.rejected) = (failure.is_none(), failure);
        }
    }

    pub fn is_free(&self, step: &Step) -> bool {
        // An update does not lock aliases, and a rollback must not wait for one.
        let moves_an_alias =
            matches!(step.action, Action::Put { value: Attachment::Alias(_), over: Some(_), .. });
        self.veto.is_none()
            && (!self.busy || moves_an_alias)
            && self.blockers(step).next().is_none()
    }

    /// Why each subject is out of sync, given what came of the steps that were `tried`.
    pub fn findings(&self, tried: &[(Subject, Problem)]) -> Vec<(Subject, Problem)> {
        let mut findings = tried.to_vec();
        // A veto that is about differences shows on the subjects that differ.
        let (on_steps, on_all) = match &self.veto {
            Some(veto) if veto.class() == Class::Wait && !veto.unsure => (Some(veto), None),
            veto => (None, veto.clone()),
        };
        findings.extend(on_all.map(|veto| (Subject::Function, veto)));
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
