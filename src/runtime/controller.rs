//! The `Controller` of each kind, with its `reconcile` and its `error_policy`.
//!
//! The `Controller` merges triggers, runs one reconcile of an object at a time, requeues, and shuts
//! down. It has no priorities and no backoff, and it dies with a reconcile that panics, so the two
//! functions here add those.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::future::{BoxFuture, join_all};
use futures::{FutureExt, StreamExt};
use kube::Resource;
use kube::runtime::Controller;
use kube::runtime::controller::Action;
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

use super::admission::Permit;
use super::operator::Operator;
use crate::api::account::Account;
use crate::api::function::LambdaFunction;
use crate::api::http_api::HttpApi;
use crate::api::layer::LambdaLayer;
use crate::aws::on_behalf_of;
use crate::cluster::{Metadata, ObjectKey, ObjectKind};
use crate::model::priority::Priority;
use crate::model::problem::{Class, Problem};
use crate::reconcile::{self, Reconcile, Requeue, Trigger};

/// An edit that has waited this long for its permit gets a status that says so.
const NAME_WAIT_AFTER: Duration = Duration::from_secs(5);
const AFTER_A_PANIC: Requeue = Requeue::new(Duration::from_secs(30), Priority::Routine);

/// Starts to take triggers, and returns the future that runs the controllers. It ends once the
/// operator has been told to stop and the reconciles that had begun are over. Dropping it aborts
/// them.
pub fn start_all(operator: &Arc<Operator>) -> impl Future<Output = ()> + use<> {
    let controllers = ObjectKind::all().map(|kind| match kind {
        ObjectKind::LambdaFunction => start::<LambdaFunction>(operator),
        ObjectKind::LambdaLayer => start::<LambdaLayer>(operator),
        ObjectKind::HttpApi => start::<HttpApi>(operator),
        ObjectKind::Account => start::<Account>(operator),
    });
    join_all(controllers).map(drop)
}

/// The watches and their stores are not the `Controller`'s own, because they outlive it: a standby
/// watches too, so that it can take over at once.
fn start<Kind: Reconcile>(operator: &Arc<Operator>) -> BoxFuture<'static, ()> {
    let triggers = operator.triggers.subscribe(Kind::KIND).map(|key| Ok(Metadata::from(&key)));
    let (store, resource) = operator.stores.reader(Kind::KIND);
    Controller::for_stream_with(triggers, store, resource)
        .graceful_shutdown_on(operator.stop.clone().cancelled_owned())
        .run(reconcile::<Kind>, error_policy::<Kind>, Arc::clone(operator))
        // An error has been to `error_policy`, or says that a triggered object is gone.
        .for_each(|_| std::future::ready(()))
        .boxed()
}

/// Why a reconcile could not say what it found in the object's status.
#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("{}", .0.message)]
    Cluster(Problem),
    #[error("a reconcile panicked; please report this")]
    Panicked,
}

/// Takes only the name from `object`. The reconcile reads the rest afresh, as the store could be
/// older than the last status that was written.
async fn reconcile<Kind: Reconcile>(
    object: Arc<Metadata>,
    operator: Arc<Operator>,
) -> Result<Action, Error> {
    let key = ObjectKey::of(Kind::KIND, object.meta());
    // Whenever one of its futures is woken, the `Controller` polls them all, and thousands may wait
    // for a permit. A task wakes it only by ending, and keeps a panic from it.
    let task = AbortOnDropHandle::new(tokio::spawn(admit_and_run::<Kind>(key, operator)));
    task.await.map_err(|_| Error::Panicked)?
}

async fn admit_and_run<Kind: Reconcile>(
    key: ObjectKey,
    operator: Arc<Operator>,
) -> Result<Action, Error> {
    let admission = operator.stop.run_until_cancelled(admit::<Kind>(&operator, &key));
    let Some((permit, trigger)) = admission.await.flatten() else {
        return Ok(Action::await_change());
    };

    let mut memory = operator.take_memory(&key);
    // The future is large, and thousands of reconciles may be waiting above. So it is allocated
    // only now.
    let work = Box::pin(on_behalf_of(
        permit.requester(&key.namespace),
        reconcile::run::<Kind>(&operator.context, &key, &mut memory, trigger),
    ));
    let result = work.await;
    operator.triggers.note_reconciled(&key, memory.resource_version.take());
    if let Some(displaced) = memory.displaced.take() {
        operator.triggers.fire(&displaced, Priority::Edit);
    }
    operator.keep_memory(&key, memory);

    Ok(match result.map_err(Error::Cluster)? {
        Some(requeue) => schedule(&operator, &key, requeue),
        None => Action::await_change(),
    })
}

/// Waits for the permit.
async fn admit<Kind: Reconcile>(operator: &Operator, key: &ObjectKey) -> Option<(Permit, Trigger)> {
    let mut admission = pin!(operator.triggers.admit(key));
    let turn_to_name_it = async {
        sleep(NAME_WAIT_AFTER).await;
        if !key.kind.is_namespaced() || !operator.triggers.is_edited(key) {
            return None;
        }
        Some(operator.naming_waits.take(&key.namespace, 1).await)
    };
    tokio::select! {
        biased;
        admitted = &mut admission => return admitted,
        Some(_turn) = turn_to_name_it => {
            let mut memory = operator.take_memory(key);
            // If this fails, the reconcile is still to come.
            let naming = reconcile::name_the_wait::<Kind>(&operator.context, key, &mut memory);
            let _ = Box::pin(naming).await;
            operator.keep_memory(key, memory);
        }
    }
    admission.await
}

#[expect(clippy::needless_pass_by_value, reason = "the signature is the Controller's")]
fn error_policy<Kind: Reconcile>(
    object: Arc<Metadata>,
    error: &Error,
    operator: Arc<Operator>,
) -> Action {
    let key = ObjectKey::of(Kind::KIND, object.meta());
    let mut memory = operator.take_memory(&key);
    let requeue = match error {
        Error::Cluster(problem) => {
            // A conflict only means that someone else wrote the object first.
            if problem.class() != Class::Progress {
                tracing::warn!(object = %key, "{error}");
            }
            memory.requeue_after_error(problem, operator.context.settings.resync_interval)
        }
        Error::Panicked => {
            tracing::error!(object = %key, "{error}");
            AFTER_A_PANIC
        }
    };
    operator.keep_memory(&key, memory);
    schedule(&operator, &key, requeue)
}

/// An `Action` holds only the delay, so the priority is noted beside it.
fn schedule(operator: &Operator, key: &ObjectKey, requeue: Requeue) -> Action {
    operator.triggers.note_requeue(key, requeue.priority, requeue.place);
    Action::requeue(requeue.after)
}
