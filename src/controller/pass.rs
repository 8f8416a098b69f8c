//! What a pass is for every kind: read the object, work on it, write its status, say when next.

use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::time::Instant;

use super::context::Context;
use super::inputs::Reader;
use super::key::{Key, Kind};
use super::memory::{Memory, Next};
use super::object::Object;
use crate::api::account::AccountStatus;
use crate::api::function::Lifecycle;
use crate::api::layer::LayerStatus;
use crate::api::status::FunctionStatus;
use crate::aws::Session;
use crate::model::outcome::Outcome;
use crate::model::priority::Priority;
use crate::model::problem::{Class, Problem, Reason};
use crate::report::conditions::headline;
use crate::report::{self, Moment};
use crate::resolve::Sources;

/// The state of one pass.
pub struct Pass<'a, Status> {
    pub context: &'a Context,
    pub object: Object<'a, Status>,
    pub memory: &'a mut Memory,
    pub moment: Moment,
    pub resync: Duration,
}

/// What differs between kinds. It is implemented on the kind's status.
pub trait Reconcile: report::Status + Default + PartialEq + Serialize + DeserializeOwned {
    /// False if the object is another operator's concern.
    fn is_tended(_pass: &Pass<Self>) -> bool {
        true
    }

    /// The longest that the next pass may be put off, whatever came of this one.
    fn patience(&self) -> Option<Duration> {
        None
    }

    async fn converge(pass: &mut Pass<Self>) -> Result<Outcome<Self::Seen>, Problem>;

    /// Ends by removing the operator's finalizers.
    async fn delete(pass: &mut Pass<Self>) -> Result<(), Problem>;
}

pub fn suspended() -> Problem {
    let message =
        "spec.suspend is true, so nothing is read from or written to AWS: remove it to go on";
    Reason::Suspended.because(message).unpolled()
}

pub async fn run(context: &Context, key: &Key, memory: &mut Memory) -> Next {
    let began = Instant::now();
    let result = match key.kind {
        Kind::LambdaFunction => of_kind::<FunctionStatus>(context, key, memory).await,
        Kind::LambdaLayer => of_kind::<LayerStatus>(context, key, memory).await,
        Kind::Account => of_kind::<AccountStatus>(context, key, memory).await,
    };
    let (label, next) = result.unwrap_or_else(|problem| {
        // The object could not be read or written, so the log is the only place to say so.
        let label = if problem.class() == Class::Progress {
            "superseded"
        } else {
            tracing::warn!(object = %key, "{}", problem.message);
            "error"
        };
        let outcome = Outcome::<()>::cut_short(problem);
        (label, Some(memory.pace(&outcome, context.settings.resync_interval)))
    });
    context.metrics.pass(key.kind.into(), label, began.elapsed());
    next
}

/// Also returns the outcome's label in the metrics.
async fn of_kind<Status: Reconcile>(
    context: &Context,
    key: &Key,
    memory: &mut Memory,
) -> Result<(&'static str, Next), Problem> {
    context.dependents.clear(key);
    context.sightings.withdraw(key);
    let Some(object) = Object::<Status>::fetch(context, key).await? else {
        return Ok(("gone", None));
    };
    let interval = object.spec::<Lifecycle>().unwrap_or_default().interval;
    let mut pass = Pass {
        context,
        moment: object.moment(memory),
        resync: context.resync(interval.as_deref()),
        object,
        memory,
    };
    if !Status::is_tended(&pass) {
        return Ok(("ignored", None));
    }
    if pass.object.status.health().observed_generation != pass.moment.generation {
        pass.memory.edited_at.get_or_insert_with(Instant::now);
    }

    let outcome = if pass.object.deleted_at().is_some() {
        match Status::delete(&mut pass).await {
            Ok(()) => return Ok(("gone", None)),
            Err(problem) => Outcome::cut_short(problem),
        }
    } else {
        Status::converge(&mut pass).await.unwrap_or_else(Outcome::cut_short)
    };
    let report = report::report(&pass.object.status, &outcome, &pass.moment);
    pass.object.record(report).await?;

    pass.count();
    let label = match headline(&outcome.problems()).map(Problem::class) {
        None => "ready",
        Some(Class::Progress) => "progressing",
        Some(Class::Wait) => "waiting",
        Some(Class::Retry) => "retrying",
        Some(Class::Stall) => "stalled",
        Some(Class::Suspended) => "suspended",
    };
    let next = pass.memory.pace(&outcome, pass.resync);
    let is_active = label != "suspended" && pass.object.deleted_at().is_none();
    let patience = pass.object.status.patience().filter(|_| is_active);
    Ok((label, Some(patience.map_or(next, |patience| (Priority::Guard, patience.min(next.1))))))
}

impl<Status: Reconcile> Pass<'_, Status> {
    pub fn sources<'a>(
        &'a self,
        cluster: &'a Reader<'a>,
        aws: &'a Session,
    ) -> Sources<'a, Reader<'a>> {
        let fresh_since = self.memory.fresh_since.unwrap_or_else(Instant::now);
        Sources { cluster, aws, artifacts: &self.context.artifacts, fresh_since }
    }

    /// Brings the metrics in step with the status that was just stored.
    fn count(&mut self) {
        let (metrics, kind) = (&self.context.metrics, self.object.key.kind.into());
        let Some(ready) = self.object.status.health().condition("Ready") else {
            return;
        };
        self.memory.counted = Some(metrics.count_object(kind, &ready.status, &ready.reason));
        if ready.status == "True" {
            if let Some(edited_at) = self.memory.edited_at.take() {
                metrics.became_ready(kind, edited_at.elapsed());
            }
            metrics.drift_repairs.inc_by(std::mem::take(&mut self.memory.repairing).into());
        }
    }
}
