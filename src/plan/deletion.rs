//! The next steps for an object that is being deleted.
//!
//! Lambda deletes most attachments together with their function. A **survivor** is one that it
//! leaves behind, and that the operator therefore has to remove itself.

use std::time::Duration;

use k8s_openapi::jiff::Timestamp;

use super::attachment::{self, Comparison, KindRules, OnDeletion};
use super::ownership::paused;
use crate::api::policy::DeletionPolicy;
use crate::api::status::Inventory;
use crate::model::attachment::{Claims, Declared, Found, Key, Kind};
use crate::model::function::{Activity, Live};
use crate::model::ignore::Ignored;
use crate::model::owner::OWNER_TAG;
use crate::model::plan::Plan;
use crate::model::problem::{Class, Problem, Reason};
use crate::model::step::{Action, Step, Subject};
use crate::model::wire::kind::WireKind;

/// How long Lambda may answer "not found" for something that it has just created.
pub const CREATION_LAG: Duration = Duration::from_secs(20);

/// The steps to take next. An empty list means that nothing in AWS is this object's any more, and
/// an `Err` is something to wait for.
pub type DeletionSteps = Result<Vec<Step>, Problem>;

/// Returns the step for the function itself: to delete it, or under `Retain` to drop its owner tag.
pub fn function(
    policy: DeletionPolicy,
    owner: &str,
    live: Option<&Live>,
    inventory: &Inventory,
    now: Timestamp,
) -> DeletionSteps {
    let Some(live) = live else {
        not_just_created(inventory, now)?;
        return Ok(Vec::new());
    };
    // This comes before the owner check: once deletion has begun, the tags may be the first to go.
    if live.activity == Activity::Deleting {
        return Err(Reason::Deleting.because("AWS is deleting the function"));
    }
    let marks = live.marks.clone()?;
    if marks.owner.as_deref() != Some(owner) {
        return Ok(Vec::new());
    }
    if marks.paused {
        return Err(paused(&format!(
            "function {}",
            live.arn.rsplit(':').next().unwrap_or_default()
        )));
    }
    let step = match policy {
        DeletionPolicy::Retain => {
            let key = Key::tag(OWNER_TAG);
            let paths = vec![key.path(OWNER_TAG)];
            Step::new(Subject::Function, Action::Remove { key, over: None }, paths)
        }
        DeletionPolicy::Delete => Step::new(Subject::Function, Action::Delete, Vec::new()),
    };
    Ok(vec![step])
}

/// Fails while "not found" cannot be believed, because a creation was asked for a moment ago.
pub fn not_just_created(inventory: &Inventory, now: Timestamp) -> Result<(), Problem> {
    if let Some(since) = &inventory.creating_since
        && now.duration_since(since.0).unsigned_abs() < CREATION_LAG
    {
        let message = "it was created a moment ago, and AWS does not show it yet";
        return Err(Reason::Deleting.because(message));
    }
    Ok(())
}

/// Returns the survivors that are due to be removed, given whether the function still exists.
///
/// While the function shows that it is ours, what is declared counts as claimed, in case the status
/// was lost.
pub fn survivors(inventory: &Inventory, declared: &Declared, function_exists: bool) -> Claims {
    let mut claims = attachment::claims(inventory);
    if function_exists {
        let removable = declared.iter().filter(|(_, wanted)| !wanted.retained);
        claims.extend(removable.map(|(key, wanted)| (key.clone(), wanted.path.clone())));
    }
    // A claim may date from before the spec said `Retain`.
    let is_retained =
        |kind| declared.iter().any(|(key, wanted)| key.kind == kind && wanted.retained);
    claims.retain(|key, _| match KindRules::of(key.kind).on_deletion {
        OnDeletion::GoesWithFunction => false,
        OnDeletion::RemoveBefore => function_exists,
        OnDeletion::RemoveBeforeOrAfter => true,
        OnDeletion::RemoveAfter => !function_exists && !is_retained(key.kind),
    });
    claims
}

/// Returns the steps that remove the `survivors`. An obstacle is reported only when no step is left
/// to take.
pub fn removals(mut survivors: Claims, found: Found, inventory: &Inventory) -> DeletionSteps {
    // A read that is refused for good holds the deletion up only for what is known to have been
    // made, and would stay. Lambda removes a URL by itself in the end.
    let claims = attachment::claims(inventory);
    survivors.retain(|key, _| {
        let is_refused = found.get(key).is_err_and(|problem| problem.class() != Class::Retry);
        !is_refused || (claims.contains_key(key) && key.kind != Kind::Url)
    });
    // A wire that is only declared may be someone else's.
    survivors.retain(|key, _| {
        claims.contains_key(key) || found.wire(key).is_none_or(|wire| wire.is_marked)
    });
    // The role goes once no schedule is left to run as it.
    let is_schedule = |key: &Key| key.kind == Kind::Wire(WireKind::Schedule);
    let may_exist = |key: &Key| found.get(key).is_err() || found.wire(key).is_some();
    if survivors.keys().any(|key| is_schedule(key) && may_exist(key)) {
        survivors.remove(&Key::of(None, Kind::ScheduleRole));
    }
    let mut comparison = Comparison {
        declared: Declared::new(),
        claimed: survivors,
        found,
        ignored: &Ignored::default(),
    };
    comparison.block_unavailable();
    let mut plan = Plan::default();
    let steps = attachment::diff(&mut plan, &comparison, true).steps;
    match plan.obstacles.into_iter().next() {
        Some((_, problem)) if steps.is_empty() => Err(problem),
        _ => Ok(steps),
    }
}
