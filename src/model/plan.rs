//! A *plan*: every write that would make AWS equal to the spec, and what blocks each one.
//!
//! - An *obstacle* is a problem with a subject that no step can fix, such as a missing Secret.
//! - A subject is *open* while it has a step or an obstacle.
//! - A step is *blocked* if its own subject has an obstacle, or a subject that it waits for is
//!   open.
//! - The *veto* is why no step may run at all.
//! - A step that may run now is *free*.

use std::collections::BTreeSet;
use std::time::Duration;

use super::attachment::Attachment;
use super::outcome::Confirmed;
use super::problem::{Class, Problem, Reason};
use super::step::{Action, Step, Subject};
use crate::api::status::Inventory;

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The steps, in the order in which they are tried.
    pub steps: Vec<Step>,
    /// The problems that keep a subject from being in sync, and that no step can fix.
    pub obstacles: Vec<(Subject, Problem)>,
    /// Why no step may run: the function is not ours, is paused, or is only observed.
    pub veto: Option<Problem>,
    /// AWS is at work on the function, and would refuse a write.
    pub busy: bool,
    /// Whether the function is this object's, or is about to be.
    pub ours: bool,
    /// The inventory, brought up to date with what was just observed.
    pub inventory: Inventory,
    /// What AWS has confirmed of the function. Absent if it does not exist, or is not ours to show.
    pub confirmed: Option<Confirmed>,
    /// Where each rollout stands, in a few words.
    pub rollouts: Vec<String>,
    /// The time until a rollout's pause ends.
    pub requeue_within: Option<Duration>,
}

impl Plan {
    /// Whether `subject` has an obstacle.
    pub fn is_obstructed(&self, subject: &Subject) -> bool {
        self.obstacles.iter().any(|(obstructed, _)| obstructed == subject)
    }

    /// Whether anything about `subject` is left to do or to find out.
    pub fn is_open(&self, subject: &Subject) -> bool {
        self.is_obstructed(subject) || self.steps.iter().any(|step| step.subject == *subject)
    }

    /// Returns the subjects that block `step`.
    pub fn blockers<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = &'a Subject> {
        let own = self.is_obstructed(&step.subject).then_some(&step.subject);
        let earlier = step.after.iter().filter(|subject| self.is_open(subject));
        own.into_iter().chain(earlier)
    }

    /// Stops the code from waiting for the configuration. This is for when the new layers do not
    /// fit beside the old code.
    pub fn let_code_go_first(&mut self) {
        self.stop_waiting(&Subject::Code, &Subject::Configuration);
    }

    /// Replaces the step that deploys code with an obstacle. This is for when the function's
    /// present role is one that new code must not run as.
    pub fn keep_code_back(&mut self) {
        let Some(deploy) = self.steps.iter().position(|step| step.subject == Subject::Code) else {
            return;
        };
        self.steps.remove(deploy);
        if !self.is_obstructed(&Subject::Code) {
            self.stop_waiting(&Subject::Configuration, &Subject::Code);
        }
        let waiting = Reason::Progressing
            .because("new code waits until the function has a role that is granted");
        self.obstacles.push((Subject::Code, waiting.unpolled()));
    }

    /// Lets the steps of `subject` run without waiting for `awaited`.
    fn stop_waiting(&mut self, subject: &Subject, awaited: &Subject) {
        for step in self.steps.iter_mut().filter(|step| step.subject == *subject) {
            step.after.retain(|earlier| earlier != awaited);
        }
    }

    /// Records a smoke test's result in the inventory. `failure` is why the version did not pass.
    pub fn note_smoke_test(&mut self, alias: &str, failure: Option<String>) {
        if let Some(note) = self.inventory.rollouts.iter_mut().find(|note| note.alias == alias) {
            note.tested = failure.is_none();
            note.rejected = failure;
        }
    }

    /// Whether `step` may run now.
    pub fn is_free(&self, step: &Step) -> bool {
        // An update does not lock aliases, and a rollback must not wait for one.
        let moves_an_alias =
            matches!(step.action, Action::Put { value: Attachment::Alias(_), over: Some(_), .. });
        self.veto.is_none()
            && (!self.busy || moves_an_alias)
            && self.blockers(step).next().is_none()
    }

    /// Returns why each subject is out of sync, given what came of the steps that were `tried`.
    pub fn findings(&self, tried: &[(Subject, Problem)]) -> Vec<(Subject, Problem)> {
        let mut findings = tried.to_vec();
        // A veto that is about differences shows on the subjects that differ. Any other veto is
        // about the function as a whole.
        let mut veto_of_differences = None;
        if let Some(veto) = &self.veto {
            if veto.class() == Class::Wait && !veto.unsure {
                veto_of_differences = Some(veto);
            } else {
                findings.push((Subject::Function, veto.clone()));
            }
        }
        findings.extend(self.obstacles.iter().cloned());
        for step in &self.steps {
            let was_tried = tried.iter().any(|(subject, _)| *subject == step.subject);
            if !was_tried {
                let problem = veto_of_differences.cloned().unwrap_or_else(|| not_yet_run(step));
                findings.push((step.subject.clone(), problem));
            }
        }
        findings
    }

    /// Returns the paths that the steps would change, in order and each once.
    pub fn pending_changes(&self) -> Vec<String> {
        let paths: BTreeSet<_> = self.steps.iter().flat_map(|step| step.paths.clone()).collect();
        paths.into_iter().collect()
    }
}

fn not_yet_run(step: &Step) -> Problem {
    let (to_do, _) = step.describe();
    Reason::Progressing.because(format!("about to {to_do}")).unpolled()
}
