//! The next things to do for an object that is being deleted.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;

use super::attachment::{self, Claims, Sides};
use super::ownership::paused;
use crate::api::policy::DeletionPolicy;
use crate::api::status::Inventory;
use crate::model::attachment::{Declared, Found, Key, Kind};
use crate::model::function::{Activity, Live};
use crate::model::ignore::Ignored;
use crate::model::owner::OWNER_TAG;
use crate::model::plan::Plan;
use crate::model::problem::{Problem, Reason};
use crate::model::step::{Action, Step, Subject};

/// How long Lambda may answer "not found" for something that it has just created.
pub const CREATION_LAG: Duration = Duration::from_secs(20);

/// No steps means that nothing in AWS is this object's any more. An `Err` is waited out.
pub type DeletionSteps = Result<Vec<Step>, Problem>;

/// What becomes of the function itself.
pub fn function(
    policy: DeletionPolicy,
    owner: &str,
    live: Option<&Live>,
    inventory: &Inventory,
    now: Timestamp,
) -> DeletionSteps {
    let Some(live) = live else {
        return not_just_created(inventory, now).map(|()| Vec::new());
    };
    // Once deletion has begun, the tags may be the first to go.
    if live.activity == Activity::Deleting {
        return Err(Reason::Deleting.because("AWS is deleting the function"));
    }
    let marks = live.marks.clone()?;
    let key = Key::tag(OWNER_TAG);
    let (action, paths) = match policy {
        _ if marks.owner.as_deref() != Some(owner) => return Ok(Vec::new()),
        _ if marks.paused => return Err(paused(live.arn.rsplit(':').next().unwrap_or_default())),
        DeletionPolicy::Retain => {
            (Action::Remove { key: key.clone(), over: None }, vec![key.path(OWNER_TAG)])
        }
        DeletionPolicy::Delete => (Action::Delete, Vec::new()),
    };
    Ok(vec![Step::new(Subject::Function, action, paths)])
}

pub fn not_just_created(inventory: &Inventory, now: Timestamp) -> Result<(), Problem> {
    match &inventory.creating_since {
        Some(since) if now.duration_since(since.0).unsigned_abs() < CREATION_LAG => {
            Err(Reason::Deleting
                .because("it was created a moment ago, and AWS does not show it yet"))
        }
        _ => Ok(()),
    }
}

/// The attachments that would outlive the function. Mappings and URLs go before it; its log group
/// goes after it, or one last invocation would make that anew. What is declared counts as claimed
/// while the function shows that it is ours, in case the status was lost.
pub fn survivors(inventory: &Inventory, declared: &Declared, function_exists: bool) -> Claims {
    // A claim may date from before the spec said `Retain`.
    let keeps_logs =
        declared.iter().any(|(key, wanted)| key.kind == Kind::LogGroup && wanted.retained);
    let declared = declared.iter().filter(|(_, wanted)| function_exists && !wanted.retained);
    let mut claims = attachment::claims(inventory);
    claims.extend(declared.map(|(key, wanted)| (key.clone(), wanted.path.clone())));
    claims.retain(|key, _| match key.kind {
        Kind::Mapping => true,
        Kind::Url => function_exists,
        Kind::LogGroup => !function_exists && !keeps_logs,
        _ => false,
    });
    claims
}

pub fn removals(claimed: Claims, found: Found) -> DeletionSteps {
    let sides = Sides { declared: Declared::new(), claimed, found, ignored: &Ignored::default() };
    let (mut plan, mut steps) = (Plan::default(), Vec::new());
    attachment::diff(&mut plan, &mut steps, &sides, true);
    match plan.obstacles.into_iter().next() {
        Some((_, problem)) if steps.is_empty() => Err(problem),
        _ => Ok(steps),
    }
}
