//! Carrying out an authorized plan. Every write to AWS that a reconcile makes is made here.
//!
//! Before each write the finalizer is in place, and the status has a *note of intent*: the
//! inventory as it must be if the write arrives. So a crash just after a write loses nothing.

use std::time::Duration;

use super::reconciliation::{Reconciliation, StoredStatus};
use crate::api::FINALIZER;
use crate::api::status::{Inventory, UpdateNote};
use crate::aws::{Refusal, Reply};
use crate::model::function::Live;
use crate::model::outcome::{Outcome, Seen};
use crate::model::plan::Plan;
use crate::model::problem::{Class, Problem, Reason};
use crate::model::step::{Action, Step, Subject};
use crate::report::{self, conditions::whole_seconds};
use crate::target::{Authorized, Target};

/// A plan, and what has come of it so far.
struct Progress {
    plan: Plan,
    /// The paths that were changed in AWS, until an Event has said so.
    drifted: Vec<String>,
    tried: Vec<(Subject, Problem)>,
    requeue_within: Option<Duration>,
}

impl<Status: StoredStatus<Seen = Seen>> Reconciliation<'_, Status> {
    /// Runs the steps that are free, until one makes the rest of the plan stale.
    pub async fn apply(
        &mut self,
        target: &Target,
        live: Option<&Live>,
        plan: Authorized,
        drifted: Vec<String>,
    ) -> Result<Outcome, Problem> {
        let plan = plan.into_plan();
        self.memory.attempts.forget_settled(&plan);
        if plan.ours && plan.confirmed.is_some() {
            self.object.add_finalizer(FINALIZER).await?;
        }
        self.memory.is_repairing_drift |= plan.ours && !drifted.is_empty();
        let requeue_within = plan.requeue_within;
        let mut progress = Progress { plan, drifted, tried: Vec::new(), requeue_within };

        // By index, because the answer to one step can free a later one.
        for index in 0.. {
            let Some(step) = progress.plan.steps.get(index).cloned() else {
                break;
            };
            if !progress.plan.is_free(&step) {
                continue;
            }
            if let Some((problem, left)) = self.memory.attempts.delay_of(&step, self.resync) {
                progress.note(&step, problem, Some(left));
                continue;
            }

            progress.plan.inventory.location = Some(target.location.clone());
            let intent = self.intent(&progress.plan.inventory, &step, live);
            self.record_intent(&mut progress, &step, &intent).await?;
            let answer = target.session.apply(&target.location.name, live, &step).await;
            let may_have_begun = !answer.as_ref().is_err_and(|refusal| refusal.certain);
            match answer {
                Ok(reply) => self.accepted(&mut progress, &step, reply).await,
                Err(refusal) => self.refused(&mut progress, &step, refusal),
            }
            if may_have_begun && step.action.ends_the_reconcile() {
                progress.plan.inventory = intent;
                break;
            }
        }
        Ok(progress.outcome())
    }

    /// Runs every step of one round of a deletion. `done` has the subjects of the rounds before it:
    /// one that comes up again has not taken effect yet, and is left to a later reconcile.
    pub async fn apply_deletion(
        &mut self,
        target: &Target,
        live: Option<&Live>,
        plan: Authorized,
        done: &mut Vec<Subject>,
    ) -> Result<(), Problem> {
        let Plan { steps, obstacles, .. } = plan.into_plan();
        if let Some((_, problem)) = obstacles.into_iter().next()
            && steps.is_empty()
        {
            return Err(problem);
        }
        let deleting = Reason::Deleting.because("the object is being deleted");
        let outcome = Outcome::cut_short(deleting.clone());
        self.object.record(report::intent(&self.object.status, &outcome, &self.info)).await?;
        for step in steps {
            if done.contains(&step.subject) {
                return Err(deleting);
            }
            let answer = target.session.apply(&target.location.name, live, &step).await;
            answer.map_err(|refusal| refusal.problem)?;
            self.object.publish(&(&step.describe().1).into()).await;
            done.push(step.subject);
        }
        Ok(())
    }

    /// Returns the inventory with `step` announced in it.
    fn intent(&self, inventory: &Inventory, step: &Step, live: Option<&Live>) -> Inventory {
        let mut inventory = inventory.clone();
        if step.action.is_creation() {
            inventory.creating_since = Some(whole_seconds(self.info.now));
        } else if let Some(live) = live
            && step.action.is_update()
        {
            let after_revision = live.revision.clone();
            inventory.update = Some(UpdateNote { fields: step.carries(), after_revision });
        }
        inventory
    }

    async fn record_intent(
        &mut self,
        progress: &mut Progress,
        step: &Step,
        intent: &Inventory,
    ) -> Result<(), Problem> {
        self.object.add_finalizer(FINALIZER).await?;
        let mut outcome = progress.outcome();
        // A step that AWS keeps refusing would write and erase its note at every try. Without the
        // note, a crash costs no more than an update that is sent twice.
        if let Some(seen) = &mut outcome.seen
            && !self.memory.attempts.was_refused(step)
        {
            seen.inventory = intent.clone();
        }
        self.object.record(report::intent(&self.object.status, &outcome, &self.info)).await?;
        progress.drifted.clear();
        Ok(())
    }

    async fn accepted(&mut self, progress: &mut Progress, step: &Step, reply: Reply) {
        // A smoke test that is asked for again is not a write without effect.
        if let (Subject::SmokeTest(alias), Reply::Tested(failure)) = (&step.subject, &reply) {
            progress.plan.note_smoke_test(alias, failure.clone());
        } else {
            self.memory.attempts.note_accepted(step);
            self.memory.backoff.note_progress();
        }
        let (_, change) = step.describe();
        self.object.publish(&(&change).into()).await;
        let problem = match (step.action.digest(), reply) {
            (Some(sent), Reply::Took(taken)) if taken != sent => {
                Reason::DigestMismatch.because(format!(
                    "AWS took code with the digest {taken}, and {sent} was expected: the artifact \
                     changed while it was deployed; a versioned bucket prevents that"
                ))
            }
            _ => Reason::Progressing.because(change.message),
        };
        // AWS goes on working after these. Any other write can be read back at once.
        if step.action.is_update() || matches!(step.action, Action::Create { .. }) {
            // This update may cure what delayed the other one.
            let is_update = |subject: &_| matches!(subject, Subject::Configuration | Subject::Code);
            progress.tried.retain(|(subject, _)| !is_update(subject));
            progress.note(step, problem, None);
        } else {
            progress.note(step, problem, Some(Duration::ZERO));
        }
    }

    fn refused(&mut self, progress: &mut Progress, step: &Step, refusal: Refusal) {
        if refusal.certain {
            self.memory.attempts.note_refused(step);
        }
        if refusal.too_large && step.subject == Subject::Configuration {
            progress.plan.let_code_go_first();
        }
        // A function that failed at creation may take no update at all.
        let problem = match &step.setback {
            Some(setback) if refusal.conflict && setback.class() == Class::Stall => setback.clone(),
            _ => refusal.problem,
        };
        progress.note(step, problem, None);
    }
}

impl Progress {
    fn note(&mut self, step: &Step, problem: Problem, requeue_within: Option<Duration>) {
        self.tried.push((step.subject.clone(), problem));
        self.requeue_within = self.requeue_within.into_iter().chain(requeue_within).min();
    }

    fn outcome(&self) -> Outcome {
        Outcome {
            seen: Some(Seen {
                confirmed: self.plan.confirmed.clone(),
                pending: self.plan.pending_changes(),
                drifted: self.drifted.clone(),
                inventory: self.plan.inventory.clone(),
            }),
            findings: self.plan.findings(&self.tried),
            requeue_within: self.requeue_within,
        }
    }
}
