//! Takes a canary's share away.
//!
//! The write is made under the alias's RevisionId, as is every write of a reconcile. So of two that
//! were planned from the same state only one lands, and neither undoes the other.
//!
//! Before it, the object and the function's tags are read once more, to see that the guard may
//! still act. A read that fails does not stop the write: it then goes by what was last known.

use std::time::Duration;

use tokio::time::timeout;

use super::retry::{READ_TRIES, retry};
use super::review::{Reviewer, is_paused, unguarded};
use crate::api::rollout::RolloutNote;
use crate::aws::Session;
use crate::cluster::{ObjectKey, publish};
use crate::model::attachment::Attachment;
use crate::model::event::EventReason;
use crate::model::priority::Priority;
use crate::model::problem::{Problem, Reason};
use crate::plan::guard::{Canary, Watch};
use crate::reconcile::canaries::Function;
use crate::report::events::Event;

const REVIEW_DEADLINE: Duration = Duration::from_secs(1);
const TAGS_DEADLINE: Duration = Duration::from_secs(1);
const ALIAS_DEADLINE: Duration = Duration::from_secs(3);
const WRITE_TRIES: u32 = 8;

/// `note` says which rollout is meant.
pub async fn run(reviewer: &Reviewer, key: ObjectKey, note: RolloutNote) {
    let context = &reviewer.operator.context;
    let _ = timeout(REVIEW_DEADLINE, reviewer.review(&key)).await;
    let Some((function, uid)) = (context.canaries.lock().get(&key))
        .and_then(|it| Some((it.function.clone()?, it.uid.clone())))
    else {
        return;
    };
    let watched = |watch: &mut Watch| Some((watch.canary().clone(), watch.verdict()?.clone()));
    let Some((canary, verdict)) = context.canaries.with_watch(&key, &note, watched).flatten()
    else {
        return;
    };
    let session = function.session.key();
    let session = context.aws.session(session.role.clone(), Some(&session.region)).await;
    if let Some(why) = objection(&session, &function).await {
        reviewer.operator.triggers.fire(&key, Priority::Ongoing);
        return reviewer.leave_alone(&key, &why).await;
    }

    let result = retry(WRITE_TRIES, || drop_share(&session, &function.name, &canary)).await;
    let is_first_failure = context.canaries.with_watch(&key, &note, |watch| {
        watch.end_rollback(result.as_ref().err(), (context.clock)())
    });
    let event = match &result {
        Ok(true) => {
            // With no watch left, a status has counted it.
            if is_first_failure.is_some() {
                context.canaries.count_rollback(&key, &note, verdict.cause);
            }
            let RolloutNote { alias, version, .. } = &note;
            let message = format!(
                "took the share of version {version} from aliases[{alias}], as {}",
                verdict.text
            );
            Some(Event::normal(EventReason::AliasMoved, &message))
        }
        Ok(false) => None,
        // The reconcile has its own pace for a write that keeps failing.
        Err(_) if is_first_failure != Some(true) => return,
        Err(problem) => Some(unguarded(&canary, &problem.message)),
    };
    reviewer.operator.triggers.fire(&key, Priority::Ongoing);
    if let Some(event) = event {
        publish(&context.client, &key, &uid, &event).await;
    }
}

/// Says why the function must not be written to, if its tags say so.
async fn objection(session: &Session, function: &Function) -> Option<String> {
    let marks = retry(READ_TRIES, || session.marks(&function.name, TAGS_DEADLINE)).await.ok()??;
    if marks.owner.as_ref() != Some(&function.owner) {
        return Some("the function is no longer this object's".into());
    }
    marks.paused.then(is_paused)
}

/// Returns false if the version had no share left to take.
async fn drop_share(session: &Session, function: &str, canary: &Canary) -> Result<bool, Problem> {
    let RolloutNote { alias, version, alias_revision, .. } = &canary.note;
    let write = async |revision: Option<&str>| {
        session.drop_weight((function, alias), revision, ALIAS_DEADLINE).await
    };
    if alias_revision.is_some() && write(alias_revision.as_deref()).await? {
        return Ok(true);
    }
    // The alias has changed since the status was written.
    let found = match retry(READ_TRIES, || session.alias(function, alias, ALIAS_DEADLINE)).await {
        Ok(Some(found)) => found,
        Ok(None) => return Ok(false),
        // A read that fails must not keep the version in service. At worst, this takes away a share
        // that a newer version has got in the last seconds.
        Err(_) => return write(None).await,
    };
    let has_share = matches!(&found.value, Attachment::Alias(routing)
        if routing.weighted.as_ref().is_some_and(|(weighted, _)| weighted == version));
    if !has_share {
        return Ok(false);
    }
    let changed_again = || Reason::AwsError.because(format!("aliases[{alias}] keeps changing"));
    write(Some(&found.handle)).await?.then_some(true).ok_or_else(changed_again)
}
