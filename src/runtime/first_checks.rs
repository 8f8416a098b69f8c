//! The first reconcile of every object, once this process leads.
//!
//! Whoever led before may have left anything half done, so every object is checked. The checks are
//! spread out, so that they leave AWS's quotas to edits. Meanwhile a *triage* reads all objects in
//! pages, to find those that must not wait, and the canaries.

use std::time::Duration;

use futures::FutureExt;
use futures::future::join;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::operator::Operator;
use super::triggers::Triggers;
use crate::api::REQUESTED_AT;
use crate::api::code::Code;
use crate::api::status::FunctionStatus;
use crate::cluster::{Address, ObjectKey, ObjectKind, Stored, Watch, for_each_stored};
use crate::model::notice::Topic;
use crate::model::priority::Priority;
use crate::model::problem::{Problem, Reason};
use crate::target::{inputs, topics};

/// The time between the first checks of two objects.
const GAP: Duration = Duration::from_millis(20);
const RETRY_AFTER: Duration = Duration::from_secs(2);

/// Cancels `triaged` at the end of the triage.
pub async fn run(operator: &Operator, triaged: &CancellationToken) {
    let keys = operator.triggers.take_over();
    let count = u32::try_from(keys.len()).unwrap_or(u32::MAX).max(1);
    let gap = GAP.min(operator.context.settings.resync_interval / count);
    let triage = triage(operator).map(|()| triaged.cancel());
    join(spread_out(&operator.triggers, keys, gap), triage).await;
}

async fn spread_out(triggers: &Triggers, mut keys: Vec<ObjectKey>, gap: Duration) {
    // By name before namespace, so that no namespace is last.
    keys.sort_by(|a, b| (&a.name, a).cmp(&(&b.name, b)));
    let mut due = Instant::now();
    for key in keys {
        sleep_until(due).await;
        triggers.fire_first_check(&key, Priority::Routine);
        due += gap;
    }
}

/// If this fails, each object still gets its check, only later.
async fn triage(operator: &Operator) {
    for watch in operator.context.watches.initial() {
        let Some(kind) = watch.own_kind else { continue };
        while let Err(problem) = triage_kind(operator, watch, kind).await {
            tracing::warn!("edits from before the start may be late: {}", problem.message);
            if problem.reason == Reason::AccessDenied {
                break;
            }
            sleep(RETRY_AFTER).await;
        }
    }
}

async fn triage_kind(operator: &Operator, watch: &Watch, kind: ObjectKind) -> Result<(), Problem> {
    let visit = |object: &Stored| {
        let meta = object.meta();
        let key = ObjectKey::new(kind, &meta.namespace, &meta.name);
        if !operator.triggers.knows(&key) {
            return;
        }
        let spec = object.spec().unwrap_or_default();
        let inputs = inputs::of(&key, &spec);
        let status: FunctionStatus = object.status();
        if status.may_have_a_canary() {
            operator.context.canaries.ask_for_review(&key);
        }
        let priority = early_priority(object, &status, &inputs);
        // So that a change to an input, or a notice, triggers the object before its first check.
        operator.context.dependents.add(&key, inputs);
        operator.context.concerns.set(&key, None, &guessed_topics(kind, &spec, &status));
        if let Some(priority) = priority {
            operator.triggers.fire_first_check(&key, priority);
        }
    };
    let objects = (&*watch.resource, watch.namespace.as_str());
    for_each_stored(&operator.context.fetcher, objects, watch.selector.as_deref(), visit).await
}

fn guessed_topics(kind: ObjectKind, spec: &Value, status: &FunctionStatus) -> Vec<Topic> {
    let code = spec.get("code").and_then(|code| Code::deserialize(code).ok());
    let own = status.inventory.location.clone().and_then(|at| match kind {
        ObjectKind::LambdaFunction => Some(Topic::Function(at)),
        ObjectKind::LambdaLayer => Some(Topic::Layer(at)),
        ObjectKind::HttpApi | ObjectKind::Account => None,
    });
    own.into_iter().chain(code.as_ref().and_then(topics::of_code)).collect()
}

/// Returns the priority of an object whose first check must not wait. The status of another kind
/// reads as that of a function with no rollout.
fn early_priority(
    object: &Stored,
    status: &FunctionStatus,
    inputs: &[Address],
) -> Option<Priority> {
    let meta = object.meta();
    let health = &status.health;
    let ready = health.ready_at(meta.generation);
    let requested_at = meta.annotations.as_ref().and_then(|all| all.get(REQUESTED_AT));
    let is_requested = health.owes_check(requested_at);
    let is_progressing = ready.is_some_and(|ready| ready.reason == Reason::Progressing.as_str());
    if is_progressing || status.rollout.is_some() {
        Some(Priority::Ongoing)
    } else if ready.is_none() || is_requested || meta.deletion_timestamp.is_some() {
        Some(Priority::Edit)
    } else {
        // A foreign kind is watched only once a reconcile has read it.
        inputs.iter().any(Address::is_of_definitions).then_some(Priority::Routine)
    }
}

#[cfg(test)]
mod tests {
    use futures::StreamExt;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn first_checks_are_spread_out_unless_hastened() {
        let key = |number| ObjectKey::new(ObjectKind::LambdaLayer, "a", &format!("{number:03}"));
        let triggers = Triggers::default();
        (0..100).for_each(|number| triggers.add(&key(number), Priority::Routine));
        let mut sent = triggers.subscribe(ObjectKind::LambdaLayer);
        let began = Instant::now();

        let controller = async {
            triggers.fire_first_check(&key(50), Priority::Edit);
            let mut checks = Vec::new();
            while checks.len() < 100 {
                let key = sent.next().await.unwrap();
                triggers.admit(&key).await;
                checks.push((key, began.elapsed()));
            }
            checks
        };
        let (checks, ()) = join(controller, spread_out(&triggers, triggers.take_over(), GAP)).await;

        let now = Duration::ZERO;
        assert_eq!(checks[..4], [(key(50), now), (key(0), now), (key(1), GAP), (key(2), GAP * 2)]);
        assert_eq!(checks[99], (key(99), GAP * 99));
    }
}
