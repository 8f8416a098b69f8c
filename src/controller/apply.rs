//! Running the steps of a plan that are free, each after a note of intent.

use std::time::Duration;

use super::pass::{Pass, Reconcile};
use crate::api::FINALIZER;
use crate::api::status::{Inventory, Location, UpdateNote};
use crate::aws::{Refusal, Reply, Session};
use crate::model::function::Live;
use crate::model::outcome::{Outcome, Seen};
use crate::model::plan::Plan;
use crate::model::problem::{Class, Problem, Reason};
use crate::model::step::{Action, Step, Subject};
use crate::report::{self, conditions::whole_seconds};

/// A plan, and what has come of it so far.
struct Run {
    plan: Plan,
    drifted: Vec<String>,
    tried: Vec<(Subject, Problem)>,
    wake_in: Option<Duration>,
}

impl<Status: Reconcile<Seen = Seen>> Pass<'_, Status> {
    pub async fn apply(
        &mut self,
        aws: &Session,
        location: &Location,
        live: Option<&Live>,
        plan: Plan,
        drifted: Vec<String>,
    ) -> Result<Outcome, Problem> {
        self.memory.forget_settled(&plan);
        if plan.ours && plan.confirmed.is_some() {
            self.object.set_finalizer(FINALIZER, true).await?;
        }
        self.memory.repairing |= plan.ours && !drifted.is_empty();
        let mut run = Run { drifted, wake_in: plan.wake_in, plan, tried: Vec::new() };

        for index in 0.. {
            let Some(step) = run.plan.steps.get(index).cloned() else {
                break;
            };
            if !run.plan.is_free(&step) {
                continue;
            }
            if let Some((problem, left)) = self.memory.holds(&step, self.resync) {
                run.note(&step, problem, Some(left));
                continue;
            }

            run.plan.inventory.location = Some(location.clone());
            let announced = self.announced(&run.plan.inventory, &step, live);
            self.note_intent(&mut run, &step, &announced).await?;
            let answer = aws.apply(&location.name, live, &step).await;
            let may_have_begun = !answer.as_ref().is_err_and(|refusal| refusal.certain);
            match answer {
                Ok(reply) => self.accepted(&mut run, &step, reply).await,
                Err(refusal) => self.refused(&mut run, &step, refusal),
            }
            if may_have_begun && step.action.ends_the_pass() {
                run.plan.inventory = announced;
                break;
            }
        }
        Ok(run.outcome())
    }

    /// Runs steps of a deletion. `done` holds those of this pass so far: one that comes up again
    /// has not taken effect yet, and is left to a later pass.
    pub async fn take_down(
        &mut self,
        aws: &Session,
        name: &str,
        live: Option<&Live>,
        steps: Vec<Step>,
        done: &mut Vec<Subject>,
    ) -> Result<(), Problem> {
        let leaving = Reason::Deleting.because("the object is being deleted");
        let outcome = Outcome::cut_short(leaving.clone());
        self.object.record(report::intent(&self.object.status, &outcome, &self.moment)).await?;
        for step in steps {
            if done.contains(&step.subject) {
                return Err(leaving);
            }
            aws.apply(name, live, &step).await.map_err(|refusal| refusal.problem)?;
            self.object.announce(&(&step.describe().1).into()).await;
            done.push(step.subject);
        }
        Ok(())
    }

    /// The notes with `step` announced in them.
    fn announced(&self, inventory: &Inventory, step: &Step, live: Option<&Live>) -> Inventory {
        let mut inventory = inventory.clone();
        match live {
            _ if step.action.is_creation() => {
                inventory.creating_since = Some(whole_seconds(self.moment.now));
            }
            Some(live) if step.action.is_update() => {
                inventory.update = Some(UpdateNote {
                    fields: step.carries(),
                    after_revision: live.revision.clone(),
                });
            }
            _ => {}
        }
        inventory
    }

    async fn note_intent(
        &mut self,
        run: &mut Run,
        step: &Step,
        announced: &Inventory,
    ) -> Result<(), Problem> {
        self.object.set_finalizer(FINALIZER, true).await?;
        let mut outcome = run.outcome();
        // A step that AWS keeps refusing would write and erase its note at every try. Without the
        // note, a crash costs no more than an update that is sent twice.
        if let Some(seen) = outcome.seen.as_mut().filter(|_| !self.memory.was_refused(step)) {
            seen.inventory = announced.clone();
        }
        let intent = report::intent(&self.object.status, &outcome, &self.moment);
        self.object.record(intent).await?;
        run.drifted.clear();
        Ok(())
    }

    async fn accepted(&mut self, run: &mut Run, step: &Step, reply: Reply) {
        // A test that is asked for again is no write without effect.
        if let (Subject::SmokeTest(alias), Reply::Tested(failure)) = (&step.subject, &reply) {
            run.plan.note_smoke_test(alias, failure.clone());
        } else {
            self.memory.note_accepted(step);
        }
        let (_, change) = step.describe();
        self.object.announce(&(&change).into()).await;
        let problem = match (step.action.digest(), reply) {
            (Some(sent), Reply::Took(taken)) if taken != sent => {
                Reason::DigestMismatch.because(format!(
                    "AWS took code with the digest {taken}, and {sent} was expected: the artifact changed while it was deployed; a versioned bucket prevents that"
                ))
            }
            _ => Reason::Progressing.because(change.message),
        };
        // AWS goes on working after these. Any other write can be read back at once.
        if step.action.is_update() || matches!(step.action, Action::Create { .. }) {
            // This update may cure what held the other one back.
            run.tried
                .retain(|(subject, _)| !matches!(subject, Subject::Configuration | Subject::Code));
            run.note(step, problem, None);
        } else {
            run.note(step, problem, Some(Duration::ZERO));
        }
    }

    fn refused(&mut self, run: &mut Run, step: &Step, refusal: Refusal) {
        if refusal.certain {
            self.memory.note_refused(step);
        }
        if refusal.too_large && step.subject == Subject::Configuration {
            run.plan.let_code_go_first();
        }
        // A function that failed at creation may take no update at all.
        let hopeless =
            step.setback.clone().filter(|p| refusal.conflict && p.class() == Class::Stall);
        run.note(step, hopeless.unwrap_or(refusal.problem), None);
    }
}

impl Run {
    fn note(&mut self, step: &Step, problem: Problem, wake_in: Option<Duration>) {
        self.tried.push((step.subject.clone(), problem));
        self.wake_in = self.wake_in.into_iter().chain(wake_in).min();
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
            wake_in: self.wake_in,
        }
    }
}
