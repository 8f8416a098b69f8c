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

use super::outcome::Confirmed;
use super::problem::{Class, Problem, Reason};
use super::rollout::Cause;
use super::step::{Step, Subject};
use super::waits::Waits;
use super::warning::Warning;
use crate::api::status::Inventory;

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The steps, in the order in which they are tried.
    pub steps: Vec<Step>,
    /// The problems that keep a subject from being in sync, and that no step can fix.
    pub obstacles: Vec<(Subject, Problem)>,
    /// What a person should know, beside the versions that `inventory` says are kept.
    pub warnings: Vec<Warning>,
    /// Why no step may run: the function is not ours, is paused, or is only observed.
    pub veto: Option<Problem>,
    /// AWS is at work on the function, and would refuse a write.
    pub busy: bool,
    /// Some reads were put off for the sake of its creation, update or publication.
    pub is_partial: bool,
    /// Whether the function is this object's, or is about to be.
    pub ours: bool,
    /// The inventory, brought up to date with what was just observed.
    pub inventory: Inventory,
    /// What AWS has confirmed of the function. Absent if it does not exist, or is not ours to show.
    pub confirmed: Option<Confirmed>,
    /// The managed role that IAM has shown.
    pub role_arn: Option<String>,
    /// Where each rollout stands, in a few words.
    pub rollouts: Vec<String>,
    /// The requests that were used up with no effect, each with the reason.
    pub ignored_requests: Vec<String>,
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

    /// Returns what says which steps are blocked. It stays true until a step or an obstacle is
    /// added or taken out.
    pub fn waits(&self) -> Waits {
        Waits {
            obstructed: self.obstacles.iter().map(|(subject, _)| subject.clone()).collect(),
            planned: self.steps.iter().map(|step| step.subject.clone()).collect(),
            has_veto: self.veto.is_some(),
            busy: self.busy,
        }
    }

    /// Asks for the next reconcile within `time`, unless one is due sooner.
    pub fn look_again_within(&mut self, time: Duration) {
        self.requeue_within = Some(self.requeue_within.map_or(time, |sooner| sooner.min(time)));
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
            if let Some(failure) = failure {
                note.reject(Cause::SmokeTest.because(failure));
            }
        }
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
        let tried: BTreeSet<_> = tried.iter().map(|(subject, _)| subject).collect();
        for step in self.required_steps() {
            if !tried.contains(&step.subject) {
                let problem = veto_of_differences.cloned().unwrap_or_else(|| not_yet_run(step));
                findings.push((step.subject.clone(), problem));
            }
        }
        findings
    }

    /// Returns the paths that the steps would change, in order and each once.
    pub fn pending_changes(&self) -> Vec<String> {
        let paths: BTreeSet<_> =
            self.required_steps().flat_map(|step| step.paths.clone()).collect();
        paths.into_iter().collect()
    }

    fn required_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| !step.is_optional)
    }
}

fn not_yet_run(step: &Step) -> Problem {
    let (to_do, _) = step.describe();
    Reason::Progressing.because(format!("about to {to_do}")).unpolled()
}
