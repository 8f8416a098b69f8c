//! The next thing to do for an object that is being deleted.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;

use super::ownership::paused;
use crate::api::policy::DeletionPolicy;
use crate::api::status::Inventory;
use crate::model::attachment::Key;
use crate::model::function::{Activity, Live};
use crate::model::owner::OWNER_TAG;
use crate::model::problem::{Problem, Reason};
use crate::model::step::{Action, Step, Subject};

/// How long Lambda may answer "not found" for a function that it has just created.
pub const CREATION_LAG: Duration = Duration::from_secs(20);

#[derive(Debug, PartialEq)]
pub enum Farewell {
    /// Nothing in AWS is this object's any more.
    Done,
    Do(Box<Step>),
    Wait(Problem),
}

pub fn plan(
    policy: DeletionPolicy,
    owner: &str,
    live: Option<&Live>,
    inventory: &Inventory,
    now: Timestamp,
) -> Farewell {
    let wait = |why: &str| Farewell::Wait(Reason::Deleting.because(why));
    let Some(live) = live else {
        let just_asked = (inventory.creating_since.as_ref())
            .is_some_and(|since| now.duration_since(since.0).unsigned_abs() < CREATION_LAG);
        return if just_asked {
            wait("the function was created a moment ago, and AWS does not show it yet")
        } else {
            Farewell::Done
        };
    };
    let marks = match &live.marks {
        // Deletion has begun, and the tags may be the first to go.
        _ if live.activity == Activity::Deleting => return wait("AWS is deleting the function"),
        Ok(marks) => marks,
        Err(problem) => return Farewell::Wait(problem.clone()),
    };
    let step = |paths, action| Farewell::Do(Box::new(Step::new(Subject::Function, action, paths)));
    match policy {
        _ if marks.owner.as_deref() != Some(owner) => Farewell::Done,
        DeletionPolicy::Retain if marks.paused => Farewell::Done,
        DeletionPolicy::Delete if marks.paused => {
            Farewell::Wait(paused(live.arn.rsplit(':').next().unwrap_or_default()))
        }
        DeletionPolicy::Retain => {
            let key = Key::Tag(OWNER_TAG.into());
            step(vec![key.to_string()], Action::Remove(key))
        }
        DeletionPolicy::Delete => step(Vec::new(), Action::Delete),
    }
}
