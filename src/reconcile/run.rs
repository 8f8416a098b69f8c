//! The steps that every kind shares: read the object, converge or finalize, record, requeue.

use std::time::Duration;

use tokio::time::Instant;

use super::backoff::{PlaceInLine, Requeue};
use super::context::Context;
use super::memory::Memory;
use super::reconciliation::{Reconciliation, StoredStatus, Trigger};
use super::rest::Rest;
use crate::cluster::{Object, ObjectKey, ObjectKind};
use crate::model::event::EventReason;
use crate::model::fingerprint::Fingerprint;
use crate::model::info::ReconcileInfo;
use crate::model::outcome::Outcome;
use crate::model::problem::{Class, Problem, Reason};
use crate::report::conditions::most_severe;
use crate::report::events::Event;
use crate::report::{self, Status, deadline};
use crate::target::{Purpose, inputs, recent};

type OutcomeOf<Kind> = Outcome<<<Kind as Reconcile>::Status as Status>::Seen>;

/// What differs between the kinds.
pub trait Reconcile: 'static {
    const KIND: ObjectKind;
    type Status: StoredStatus;

    /// Returns false if the object is the concern of another operator in the cluster.
    fn is_responsible(_: &Reconciliation<Self::Status>) -> bool {
        true
    }

    /// Whether a deletion that is stuck can be tried with the credentials in the status.
    fn has_other_credentials(_: &Reconciliation<Self::Status>) -> bool {
        false
    }

    /// Takes AWS as far towards the spec as it can go now. An `Err` goes into the status too.
    /// `None` says that the object stays at rest.
    fn converge(
        reconciliation: &mut Reconciliation<Self::Status>,
    ) -> impl Future<Output = Result<Option<OutcomeOf<Self>>, Problem>> + Send;

    /// Cleans up after an object that is being deleted, and ends by removing the finalizers. An
    /// `Err` says what the deletion waits for.
    fn finalize(
        reconciliation: &mut Reconciliation<Self::Status>,
    ) -> impl Future<Output = Result<(), Problem>> + Send;
}

/// How a reconcile ended.
enum Ending {
    Gone,
    Ignored,
    /// Nothing that the object uses has changed, or there is still no room for it.
    Unchanged(Requeue),
    /// The status is stored. It has the class of the most severe problem, or none if it is ready.
    Recorded(Option<Class>, Requeue),
}

/// Reconciles one object. `None` leaves the next reconcile to a watch event.
///
/// Whatever goes wrong in AWS or with an input is a result, and goes into the status. An `Err`
/// means that the object itself could not be read or written.
pub async fn run<Kind: Reconcile>(
    context: &Context,
    key: &ObjectKey,
    memory: &mut Memory,
    trigger: Trigger,
) -> Result<Option<Requeue>, Problem> {
    let began = Instant::now();
    let ending = steps::<Kind>(context, key, memory, trigger).await;
    memory.ended_at = Some(Instant::now());
    context.metrics.reconciled(key.kind.as_str(), metric_label(&ending), began.elapsed());
    Ok(match ending? {
        Ending::Gone | Ending::Ignored => None,
        Ending::Unchanged(requeue) | Ending::Recorded(_, requeue) => Some(requeue),
    })
}

/// Says in the status of an edited object that it waits for its first reconcile.
pub async fn name_the_wait<Kind: Reconcile>(
    context: &Context,
    key: &ObjectKey,
    memory: &mut Memory,
) -> Result<(), Problem> {
    let Some(mut object) = Object::<Kind::Status>::fetch(&context.fetcher, key).await? else {
        return Ok(());
    };
    let generation = object.generation();
    if object.status.health().observed_generation == generation {
        return Ok(());
    }
    memory.edited_at.get_or_insert_with(Instant::now);
    let message = "it waits for its turn to be reconciled, behind other edits";
    let outcome = Outcome::cut_short(Reason::Progressing.because(message));
    let info = ReconcileInfo {
        now: (context.clock)(),
        generation,
        has_managed_role: object.status.health().condition("RoleSynced").is_some(),
        ..ReconcileInfo::default()
    };
    object.record(report::report(&object.status, &outcome, &info)).await
}

async fn steps<Kind: Reconcile>(
    context: &Context,
    key: &ObjectKey,
    memory: &mut Memory,
    trigger: Trigger,
) -> Result<Ending, Problem> {
    if trigger.is_alerted {
        memory.is_alerted = true;
        memory.recent.clear();
        memory.recent.doubt_listed_mappings();
        memory.recent.doubt_wires();
    }
    let rest = memory.rest.take();
    let mut room = None;
    if let Some((weight, priority)) = memory.awaited_room {
        room = context.room.wait_for(&key.namespace, weight).await;
        if room.is_none() {
            return Ok(Ending::Unchanged(Requeue::new(Duration::ZERO, priority)));
        }
        memory.awaited_room = None;
    }
    let Some(mut object) = Object::<Kind::Status>::fetch(&context.fetcher, key).await? else {
        return Ok(Ending::Gone);
    };
    let room = context.room.take(&key.namespace, object.weight(), room);
    let lacks_room = room.is_err();
    let parsed = room.and_then(|room| object.parse_spec(room));
    context.dependents.remove(key);
    context.dependents.add(key, inputs::of(key, object.spec()));

    // Whatever this reconcile comes to wait for, the guard has then heard of the canary.
    if object.status.needs_the_guard() && !context.canaries.lock().contains_key(key) {
        context.canaries.ask_for_review(key);
    }

    let own_parts = object.own_parts();
    let mut this = Reconciliation::new(context, object, memory, trigger);
    if parsed.is_ok() && !Kind::is_responsible(&this) {
        context.forget(key);
        return Ok(Ending::Ignored);
    }
    if this.object.status.health().observed_generation != this.info.generation {
        this.memory.edited_at.get_or_insert_with(Instant::now);
    }
    let resting = rest.as_ref().filter(|rest| !trigger.is_forced && rest.may_go_on(own_parts));
    this.resting_values = resting.map(|rest| rest.values);

    let is_deleted = this.object.deleted_at().is_some();
    let result = match parsed {
        // A deletion needs no more of a spec that is over the limit than has been parsed.
        Err(problem) if !is_deleted || lacks_room => Err(problem),
        _ if is_deleted => match finalize::<Kind>(&mut this).await {
            Ok(()) => return Ok(Ending::Gone),
            Err(problem) => Err(problem),
        },
        _ => Kind::converge(&mut this).await,
    };
    this.memory.watches = std::mem::take(&mut this.watches);
    let ending = match (result, rest) {
        (Ok(None), Some(rest)) => Ending::Unchanged(this.memory.rest.insert(rest).requeue()),
        (result, rest) => {
            let outcome = result.map_or_else(Outcome::cut_short, Option::unwrap_or_default);
            let repairs = rest.map_or(0, |rest| rest.repairs_after(own_parts));
            conclude::<Kind>(&mut this, &outcome, repairs).await?
        }
    };
    // A ready status stays as it is for the first few tries, and does not name the wait yet.
    if let Ending::Recorded(_, requeue) = &ending
        && lacks_room
        && !this.object.status.health().is_ready_at(this.info.generation)
    {
        this.memory.awaited_room = Some((this.object.weight(), requeue.priority));
    }
    this.memory.resource_version = this.object.resource_version().parse().ok();
    Ok(ending)
}

/// An edit of `accountRef` must not keep an object from being deleted.
async fn finalize<Kind: Reconcile>(
    this: &mut Reconciliation<'_, Kind::Status>,
) -> Result<(), Problem> {
    let is_stuck = |problem: &Problem| matches!(problem.class(), Class::Wait | Class::Stall);
    let mut result = Kind::finalize(this).await;
    if result.as_ref().is_err_and(is_stuck) && Kind::has_other_credentials(this) {
        this.finalizing = Purpose::FinalizeAsNoted;
        result = Kind::finalize(this).await;
    }
    result.map_err(|problem| {
        if !is_stuck(&problem) || problem.message.contains("Retain") {
            return problem;
        }
        let cure = "deletionPolicy: Retain lets the object go, and leaves what is in AWS";
        let Problem { message, .. } =
            problem.reason.because(format!("{}; {cure}", problem.message));
        Problem { message, ..problem }
    })
}

/// Stores the status, and decides when to come back.
async fn conclude<Kind: Reconcile>(
    this: &mut Reconciliation<'_, Kind::Status>,
    outcome: &OutcomeOf<Kind>,
    repairs: u8,
) -> Result<Ending, Problem> {
    if this.values.is_none() {
        this.context.baselines.withdraw(&this.object.key);
    }
    let report = report::report(&this.object.status, outcome, &this.info);
    if let Err(problem) = this.record(report).await {
        announce_unwritten_status(this, &problem).await;
        if problem.reason == Reason::LimitExceeded {
            // With no room for the new conditions, the old ones must not go on saying `Ready`.
            let mut without_conditions = this.object.status.clone();
            without_conditions.health_mut().conditions.clear();
            this.object.record((without_conditions, Vec::new())).await?;
        }
        return Err(problem);
    }
    update_metrics(this);

    let class = most_severe(&outcome.problems()).map(Problem::class);
    let mut requeue = this.memory.backoff.next(outcome, this.resync);
    let since = this.object.status.health().progressing_since.as_ref();
    if let Some(left) = deadline::time_left(since, &this.info).filter(|left| !left.is_zero()) {
        requeue.after = requeue.after.min(left);
    }
    if class.is_none() || requeue.after >= recent::MAX_AGE {
        this.memory.recent.clear();
    }
    let is_new_work = requeue.place == PlaceInLine::Kept && this.has_new_values;
    if is_new_work || (class.is_none() && this.controls_access) {
        requeue.place = PlaceInLine::Now;
    }
    this.memory.rest = this.values.map(|values| Rest {
        values,
        own_parts: this.object.own_parts(),
        due: Instant::now() + requeue.after,
        requeue,
        repairs,
    });
    Ok(Ending::Recorded(class, requeue))
}

/// When the API server refuses a status for good, an Event is the only way left to tell the user.
async fn announce_unwritten_status<S: StoredStatus>(
    this: &mut Reconciliation<'_, S>,
    problem: &Problem,
) {
    let cause = Fingerprint::of(&problem.reason);
    if problem.class() == Class::Wait && this.memory.unwritten_status.replace(cause) != Some(cause)
    {
        this.object.publish(&Event::warning(EventReason::StatusNotWritten, &problem.message)).await;
    }
}

/// Brings the metrics in step with the status that was just stored.
fn update_metrics<S: StoredStatus>(reconciliation: &mut Reconciliation<S>) {
    let Reconciliation { context, object, memory, .. } = reconciliation;
    let kind = object.key.kind.as_str();
    let Some(ready) = object.status.health().condition("Ready") else {
        return;
    };
    memory.counted = Some(context.metrics.count_object(kind, &ready.status, &ready.reason));
    if ready.status == "True" {
        if let Some(edited_at) = memory.edited_at.take() {
            context.metrics.became_ready(kind, edited_at.elapsed());
        }
        if std::mem::take(&mut memory.is_repairing_drift) {
            context.metrics.drift_repairs.inc();
        }
    }
}

/// Returns the `outcome` label of `lambda_operator_passes_total`. Its values are public.
fn metric_label(ending: &Result<Ending, Problem>) -> &'static str {
    match ending {
        Ok(Ending::Gone) => "gone",
        Ok(Ending::Ignored) => "ignored",
        Ok(Ending::Unchanged(_)) => "unchanged",
        Ok(Ending::Recorded(class, _)) => match class {
            None => "ready",
            Some(Class::Progress) => "progressing",
            Some(Class::Wait) => "waiting",
            Some(Class::Retry) => "retrying",
            Some(Class::Stall) => "stalled",
            Some(Class::Suspended) => "suspended",
        },
        Err(problem) if problem.class() == Class::Progress => "superseded",
        Err(_) => "error",
    }
}
