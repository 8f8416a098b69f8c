//! The guard's tasks: a review for each object that asks for one, and a loop for each session.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::sleep;

use super::review::Reviewer;
use super::session;
use crate::aws::SessionKey;
use crate::cluster::ObjectKey;
use crate::runtime::operator::Operator;
use crate::supervise::restart_on_panic;

const REVIEW_AGAIN_AFTER: Duration = Duration::from_secs(2);

/// Starts the guard. Dropping the result ends it.
pub fn start(operator: &Arc<Operator>) -> JoinSet<()> {
    let reviewer = Reviewer::new(Arc::clone(operator));
    let mut task = JoinSet::new();
    task.spawn(async move { restart_on_panic("the guard", || supervise(&reviewer)).await });
    task
}

enum Ended {
    Review(ObjectKey),
    Session(Arc<SessionKey>),
}

async fn supervise(reviewer: &Reviewer) {
    let canaries = &reviewer.operator.context.canaries;
    let mut tasks = JoinSet::new();
    // Each is true if another review has been asked for since this one began.
    let mut reviews = BTreeMap::<ObjectKey, bool>::new();
    let mut sessions = BTreeSet::new();
    loop {
        let mut to_review = BTreeSet::new();
        tokio::select! {
            biased;
            Some(Ok(ended)) = tasks.join_next() => match ended {
                Ended::Review(key) => {
                    if reviews.remove(&key) == Some(true) {
                        to_review.insert(key);
                    }
                }
                Ended::Session(session) => sessions.retain(|other| *other != session),
            },
            keys = canaries.next_reviews() => to_review = keys,
        }
        for key in to_review {
            if reviews.contains_key(&key) {
                reviews.insert(key, true);
            } else {
                reviews.insert(key.clone(), false);
                tasks.spawn(review(reviewer.clone(), key));
            }
        }
        for function in canaries.lock().values().filter_map(|object| object.function.as_ref()) {
            if sessions.insert(function.session.key()) {
                tasks.spawn(guard(reviewer.clone(), function.session.key()));
            }
        }
    }
}

/// What was known of the object stays in force until a review succeeds.
async fn review(reviewer: Reviewer, key: ObjectKey) -> Ended {
    let until_done = || async {
        while let Err(problem) = reviewer.review(&key).await {
            let why = &problem.message;
            tracing::warn!(object = %key, "the guard goes by what it last knew: {why}");
            if !problem.unsure || !reviewer.operator.triggers.knows(&key) {
                break;
            }
            sleep(REVIEW_AGAIN_AFTER).await;
        }
    };
    restart_on_panic("a review by the guard", until_done).await;
    Ended::Review(key)
}

async fn guard(reviewer: Reviewer, key: Arc<SessionKey>) -> Ended {
    restart_on_panic(&format!("the guard in {key}"), || session::run(&reviewer, &key)).await;
    Ended::Session(key)
}
