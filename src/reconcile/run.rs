//! The steps that every kind shares: read the object, converge or finalize, record, requeue.

use std::time::Duration;

use tokio::time::Instant;

use super::backoff::Requeue;
use super::context::Context;
use super::memory::Memory;
use super::reconciliation::{Reconciliation, StoredStatus};
use crate::cluster::{Object, ObjectKey, ObjectKind};
use crate::model::outcome::Outcome;
use crate::model::priority::Priority;
use crate::model::problem::{Class, Problem};
use crate::report::conditions::most_severe;
use crate::report::{self, Status};
use crate::target::inputs;

/// What differs between the kinds.
pub trait Reconcile: 'static {
    const KIND: ObjectKind;
    type Status: StoredStatus;

    /// Returns false if the object is the concern of another operator in the cluster.
    fn is_responsible(_: &Reconciliation<Self::Status>) -> bool {
        true
    }

    /// Returns the longest that the next reconcile may be put off, whatever came of this one.
    fn max_requeue(_: &Self::Status) -> Option<Duration> {
        None
    }

    /// Takes AWS as far towards the spec as it can go now. An `Err` goes into the status too.
    fn converge(
        reconciliation: &mut Reconciliation<Self::Status>,
    ) -> impl Future<Output = Result<Outcome<<Self::Status as Status>::Seen>, Problem>> + Send;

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
    triggered_at: Instant,
) -> Result<Option<Requeue>, Problem> {
    let began = Instant::now();
    let ending = steps::<Kind>(context, key, memory, triggered_at).await;
    memory.ended_at = Some(Instant::now());
    context.metrics.reconciled(key.kind.as_str(), metric_label(&ending), began.elapsed());
    Ok(match ending? {
        Ending::Gone | Ending::Ignored => None,
        Ending::Recorded(_, requeue) => Some(requeue),
    })
}

async fn steps<Kind: Reconcile>(
    context: &Context,
    key: &ObjectKey,
    memory: &mut Memory,
    triggered_at: Instant,
) -> Result<Ending, Problem> {
    context.seen_revisions.withdraw(key);
    let Some(object) = Object::<Kind::Status>::fetch(&context.client, key).await? else {
        return Ok(Ending::Gone);
    };
    context.dependents.remove(key);
    context.dependents.add(key, inputs::of(key, object.spec()));

    let mut this = Reconciliation::new(context, object, memory, triggered_at);
    if !Kind::is_responsible(&this) {
        return Ok(Ending::Ignored);
    }
    if this.object.status.health().observed_generation != this.info.generation {
        this.memory.edited_at.get_or_insert_with(Instant::now);
    }

    let is_deleted = this.object.deleted_at().is_some();
    let outcome = if is_deleted {
        match Kind::finalize(&mut this).await {
            Ok(()) => return Ok(Ending::Gone),
            Err(problem) => Outcome::cut_short(problem),
        }
    } else {
        Kind::converge(&mut this).await.unwrap_or_else(Outcome::cut_short)
    };

    this.object.record(report::report(&this.object.status, &outcome, &this.info)).await?;
    update_metrics(&mut this);

    let class = most_severe(&outcome.problems()).map(Problem::class);
    let mut requeue = this.memory.backoff.next(&outcome, this.resync);
    if let Some(limit) = Kind::max_requeue(&this.object.status)
        && !is_deleted
        && class != Some(Class::Suspended)
    {
        requeue = Requeue { after: requeue.after.min(limit), priority: Priority::Guard };
    }
    Ok(Ending::Recorded(class, requeue))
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
