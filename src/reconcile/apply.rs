//! Carrying out an authorized plan. Every write to AWS that a reconcile makes is made here.
//!
//! Before each write the finalizer is in place, and the status has a *note of intent*: the
//! inventory as it must be if the write arrives. So a crash just after a write loses nothing.

use std::collections::BTreeSet;
use std::time::Duration;

use super::locks::Ticket;
use super::reconciliation::{Reconciliation, StoredStatus};
use crate::api::FINALIZER;
use crate::api::rollout::RolloutNote;
use crate::api::status::{Inventory, KeptVersion, UpdateNote};
use crate::aws::{Refusal, Reply};
use crate::cluster::ObjectKey;
use crate::model::attachment::{Key, Kind};
use crate::model::function::Live;
use crate::model::outcome::{Outcome, Seen};
use crate::model::owner::object_of;
use crate::model::plan::Plan;
use crate::model::problem::{Class, Problem, Reason};
use crate::model::role::state::SETTLING;
use crate::model::step::{Action, Step, Subject};
use crate::model::wire::statement::is_statement_of_a_wire;
use crate::plan::{makes_room, role};
use crate::report::{self, conditions::whole_seconds};
use crate::target::{Authorized, Target};

/// Where a plan is carried out, with the ticket that was taken before AWS was read for it.
type Site<'a> = (&'a Target, Ticket);

/// A plan, and what has come of it so far.
struct Progress<'a> {
    target: &'a Target,
    ticket: Ticket,
    live: Option<&'a Live>,
    plan: Plan,
    /// The paths that were changed in AWS, until an Event has said so.
    drifted: Vec<String>,
    tried: Vec<(Subject, Problem)>,
    requeue_within: Option<Duration>,
    /// The status has the plan's inventory as it is now, so an ordinary step needs no note.
    is_noted: bool,
    has_written: bool,
}

/// What came of one step.
#[derive(PartialEq, Eq)]
enum Attempt {
    Accepted,
    /// The rest of the plan is stale.
    Last,
    OverALimit,
    Refused,
}

impl<Status: StoredStatus<Seen = Seen>> Reconciliation<'_, Status> {
    /// Runs the steps that are free, until one makes the rest of the plan stale.
    pub async fn apply(
        &mut self,
        (target, ticket): Site<'_>,
        live: Option<&Live>,
        plan: Authorized,
        drifted: Vec<String>,
    ) -> Result<Outcome, Problem> {
        let mut plan = plan.into_plan();
        let waits = plan.waits();
        self.memory.attempts.forget_settled(&waits);
        if plan.ours && plan.confirmed.is_some() {
            self.object.add_finalizer(FINALIZER).await?;
            plan.inventory.credentials = Some(target.credentials.clone());
        }
        self.memory.is_repairing_drift |= plan.ours && !drifted.is_empty();
        let mut progress = Progress {
            target,
            ticket,
            live,
            requeue_within: plan.requeue_within,
            plan,
            drifted,
            tried: Vec::new(),
            is_noted: false,
            has_written: false,
        };

        // By index, because the answer to one step can free a later one.
        for index in 0.. {
            let Some(step) = progress.plan.steps.get(index) else {
                break;
            };
            if !waits.is_free(step) || progress.has_no_room_for(step) {
                continue;
            }
            let step = step.clone();
            if step.is_optional {
                self.try_optional(&mut progress, &step).await?;
            } else if let Some((problem, left)) = self.memory.attempts.delay_of(&step, self.resync)
            {
                progress.note(&step, problem, Some(left));
            } else if self.attempt_with_room(&mut progress, &step).await? == Attempt::Last {
                break;
            }
            // The order of the other steps may depend on what has not been read.
            if progress.plan.is_partial && step.action.ends_the_reconcile() {
                break;
            }
        }
        Ok(progress.outcome())
    }

    /// Runs every step of one round of a deletion. `done` has the subjects of the rounds before it:
    /// one that comes up again has not taken effect yet, and is left to a later reconcile.
    pub async fn apply_deletion(
        &mut self,
        (target, mut ticket): Site<'_>,
        live: Option<&Live>,
        plan: Authorized,
        done: &mut BTreeSet<Subject>,
    ) -> Result<(), Problem> {
        let Plan { steps, obstacles, .. } = plan.into_plan();
        if let Some((_, problem)) = obstacles.into_iter().next()
            && steps.is_empty()
        {
            return Err(problem);
        }
        ticket.lock(&self.object.key.namespace).await?;
        match self.object.record(report::deleting(&self.object.status, &self.info)).await {
            // An object that has no room for a status can still be deleted.
            Err(problem) if problem.reason == Reason::LimitExceeded => {}
            result => result?,
        }
        for step in steps {
            if done.contains(&step.subject) {
                return Err(report::being_deleted());
            }
            let answer = target.session.apply(&target.location.name, live, &step).await;
            ticket.note_write();
            answer.map_err(|refusal| refusal.problem)?;
            self.object.publish(&(&step.describe().1).into()).await;
            done.insert(step.subject);
        }
        Ok(())
    }

    /// Tries a step. While a limit refuses it, the removals that wait for it go first, one by one.
    async fn attempt_with_room(
        &mut self,
        progress: &mut Progress<'_>,
        step: &Step,
    ) -> Result<Attempt, Problem> {
        // After another write, the next plan may free a removal that has no such cost.
        let may_make_room = !progress.has_written;
        let mut attempt = self.attempt(progress, step).await?;
        if !may_make_room || attempt != Attempt::OverALimit {
            return Ok(attempt);
        }
        let removals = progress.plan.steps.iter().filter(|other| makes_room(other, step));
        for removal in removals.cloned().collect::<Vec<_>>() {
            if attempt != Attempt::OverALimit {
                break;
            }
            let removed = if removal.is_optional {
                self.try_optional(progress, &removal).await?
            } else {
                self.attempt(progress, &removal).await?
            };
            if removed == Attempt::Accepted {
                progress.tried.retain(|(subject, _)| *subject != step.subject);
                attempt = self.attempt(progress, step).await?;
            }
        }
        Ok(attempt)
    }

    async fn attempt(
        &mut self,
        progress: &mut Progress<'_>,
        step: &Step,
    ) -> Result<Attempt, Problem> {
        let Progress { target, live, .. } = *progress;
        progress.ticket.lock(&self.object.key.namespace).await?;
        progress.plan.inventory.location = Some(target.location.clone());
        progress.plan.inventory.credentials = Some(target.credentials.clone());
        let intent = self.intent(&progress.plan.inventory, step, live);
        self.record_intent(progress, step, intent.as_ref()).await?;

        self.context.baselines.withdraw(&self.object.key);
        self.memory.recent.note_write(&step.action);
        let answer = tokio::select! {
            biased;
            refusal = self.overruled(&progress.plan.inventory, step) => Err(refusal),
            answer = target.session.apply(&target.location.name, live, step) => answer,
        };
        self.memory.recent.note_reply(&step.action, answer.as_ref().ok());
        let may_have_begun = !answer.as_ref().is_err_and(|refusal| refusal.certain);
        let attempt = match answer {
            Ok(reply) => self.accepted(progress, step, reply).await,
            Err(refusal) => self.refused(progress, step, refusal),
        };
        if !may_have_begun {
            return Ok(attempt);
        }
        progress.ticket.note_write();
        progress.has_written = true;
        if let Some(intent) = intent {
            progress.plan.inventory = intent;
            // The calls may have waited long for their slots.
            let (now, is_accepted) = ((self.context.clock)(), attempt == Attempt::Accepted);
            progress.plan.inventory.note_role_write(&step.action, now, is_accepted);
        }
        Ok(if step.action.ends_the_reconcile() { Attempt::Last } else { attempt })
    }

    /// Returns only if `step` advances a rollout, and the guard has a verdict against that. The
    /// write may have waited long for its slot since it was planned.
    async fn overruled(&self, inventory: &Inventory, step: &Step) -> Refusal {
        let advances = |note: &&RolloutNote| {
            note.is_under_way()
                && step.subject == Subject::Attachment(Key::of(Some(&note.alias), Kind::Alias))
        };
        let Some(note) = inventory.rollouts.iter().find(advances) else {
            return std::future::pending().await;
        };
        self.context.canaries.until_rejected(&self.object.key, note).await;
        let problem = Reason::Progressing.because(format!("rolling back aliases[{}]", note.alias));
        Refusal {
            problem,
            certain: false,
            too_large: false,
            conflict: false,
            blames_the_role: false,
        }
    }

    /// Tries again to delete a version that AWS has kept. Only a success changes the status.
    async fn try_optional(
        &mut self,
        progress: &mut Progress<'_>,
        step: &Step,
    ) -> Result<Attempt, Problem> {
        let Progress { target, live, .. } = *progress;
        progress.ticket.lock(&self.object.key.namespace).await?;
        let Ok(reply) = target.session.apply(&target.location.name, live, step).await else {
            return Ok(Attempt::Refused);
        };
        self.memory.recent.note_reply(&step.action, Some(&reply));
        self.object.publish(&(&step.describe().1).into()).await;
        let version = step.action.pruned_version().map(|number| number.to_string());
        let kept = &mut progress.plan.inventory.kept_versions;
        kept.retain(|kept| Some(&kept.version) != version.as_ref());
        Ok(Attempt::Accepted)
    }

    /// Returns the inventory with `step` announced in it, if it is a creation, an update or a write
    /// to a role. Any other step is announced by the plan's claims.
    fn intent(&self, inventory: &Inventory, step: &Step, live: Option<&Live>) -> Option<Inventory> {
        if step.action.is_creation() {
            let creating_since = Some(whole_seconds(self.info.now));
            return Some(Inventory { creating_since, ..inventory.clone() });
        }
        if step.action.is_of_a_role() {
            let mut inventory = inventory.clone();
            inventory.note_role_write(&step.action, (self.context.clock)(), false);
            return Some(inventory);
        }
        let after_revision = live.filter(|_| step.action.is_update())?.revision.clone();
        let update = Some(UpdateNote { fields: step.carries(), after_revision });
        Some(Inventory { update, ..inventory.clone() })
    }

    async fn record_intent(
        &mut self,
        progress: &mut Progress<'_>,
        step: &Step,
        intent: Option<&Inventory>,
    ) -> Result<(), Problem> {
        // A step that AWS keeps refusing would write and erase its note at every try. Without the
        // note, a crash costs no more than an update that is sent twice.
        let intent = intent.filter(|_| !self.memory.attempts.was_refused(step));
        if progress.is_noted && intent.is_none() {
            return Ok(());
        }
        self.object.add_finalizer(FINALIZER).await?;
        let mut outcome = progress.outcome();
        if let (Some(seen), Some(intent)) = (&mut outcome.seen, intent) {
            seen.inventory = intent.clone();
        }
        self.record(report::intent(&self.object.status, &outcome, &self.info)).await?;
        progress.drifted.clear();
        progress.is_noted = intent.is_none();
        Ok(())
    }

    async fn accepted(
        &mut self,
        progress: &mut Progress<'_>,
        step: &Step,
        reply: Reply,
    ) -> Attempt {
        // A smoke test that is asked for again is not a write without effect.
        if let (Subject::SmokeTest(alias), Reply::Tested(failure)) = (&step.subject, &reply) {
            progress.plan.note_smoke_test(alias, failure.clone());
            progress.is_noted = false;
        } else {
            self.memory.attempts.note_accepted(step);
            self.memory.backoff.note_progress();
        }
        if let Action::Adopt { .. } = step.action {
            let previous = progress.live.and_then(Live::owner);
            self.memory.displaced = previous
                .and_then(|owner| object_of(owner, &self.context.cluster_id))
                .map(|(namespace, name)| ObjectKey::new(self.object.key.kind, namespace, name));
        }
        let (_, mut change) = step.describe();
        if let Reply::Published(number) = reply {
            change.message = format!("published version {number}");
        }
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
        } else if step.action.is_of_a_role() {
            let message = format!("{}, and waiting for IAM to spread that", problem.message);
            progress.note(step, Reason::Progressing.because(message).unpolled(), Some(SETTLING));
        } else {
            progress.note(step, problem, Some(Duration::ZERO));
        }
        Attempt::Accepted
    }

    fn refused(&mut self, progress: &mut Progress, step: &Step, refusal: Refusal) -> Attempt {
        // An old version that AWS will not let go takes nothing from the release.
        if let Some(number) = step.action.pruned_version()
            && refusal.certain
            && refusal.problem.class() != Class::Retry
        {
            let kept =
                KeptVersion { version: number.to_string(), message: refusal.problem.message };
            progress.plan.inventory.kept_versions.push(kept);
            let problem = Reason::Progressing.because(format!("version {number} is kept for now"));
            progress.note(step, problem, Some(Duration::ZERO));
            return Attempt::Refused;
        }
        if refusal.certain {
            self.memory.attempts.note_refused(step);
        }
        if refusal.too_large && step.subject == Subject::Configuration {
            progress.plan.let_code_go_first();
        }
        // A function that failed at creation may take no update at all.
        let problem = match &step.setback {
            Some(setback) if refusal.conflict && setback.class() == Class::Stall => setback.clone(),
            _ if refusal.blames_the_role => {
                role::explain_refusal(&progress.plan, step, refusal.problem, self.info.now)
            }
            _ => refusal.problem,
        };
        let is_over_a_limit = problem.reason == Reason::LimitExceeded;
        progress.note(step, problem, None);
        if is_over_a_limit { Attempt::OverALimit } else { Attempt::Refused }
    }
}

impl Progress<'_> {
    /// The statements of wires are of much the same size, so one refusal stands for dozens.
    fn has_no_room_for(&self, step: &Step) -> bool {
        let policy = |subject: &Subject| {
            subject.attachment().filter(|key| is_statement_of_a_wire(key)).map(Key::list)
        };
        matches!(step.action, Action::Put { .. })
            && policy(&step.subject).is_some_and(|own| {
                let mut full = self.tried.iter().filter(|it| it.1.reason == Reason::LimitExceeded);
                full.any(|(subject, _)| policy(subject).as_ref() == Some(&own))
            })
    }

    fn note(&mut self, step: &Step, problem: Problem, requeue_within: Option<Duration>) {
        self.tried.push((step.subject.clone(), problem));
        self.requeue_within = self.requeue_within.into_iter().chain(requeue_within).min();
    }

    fn outcome(&self) -> Outcome {
        Outcome {
            seen: Some(Seen {
                confirmed: self.plan.confirmed.clone(),
                role_arn: self.plan.role_arn.clone(),
                pending: self.plan.pending_changes(),
                drifted: self.drifted.clone(),
                warnings: self.plan.warnings.clone(),
                ignored_requests: self.plan.ignored_requests.clone(),
                inventory: self.plan.inventory.clone(),
            }),
            findings: self.plan.findings(&self.tried),
            requeue_within: self.requeue_within,
        }
    }
}
