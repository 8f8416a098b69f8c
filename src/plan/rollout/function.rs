//! The rollouts of all the aliases of one function, and the requests that they share.

use std::collections::BTreeMap;

use super::guard;
use super::observed::ObservedAlias;
use super::progress::{AliasRollout, Target};
use crate::api::rollout::Requests;
use crate::model::attachment::{Key, Kind};
use crate::model::function::{Desired, Live, Observed};
use crate::model::info::ReconcileInfo;
use crate::model::plan::Plan;

/// The target of each alias whose rollout decides where it points, by the alias's name.
pub type AliasTargets = BTreeMap<String, Target>;

/// Advances every rollout as far as it can go, and updates the notes in the inventory. `current` is
/// the current version, if one is known.
pub fn plan(
    plan: &mut Plan,
    desired: &Desired,
    function: &Live,
    observed: &Observed,
    current: Option<&str>,
    info: &ReconcileInfo,
) -> AliasTargets {
    let mut notes = std::mem::take(&mut plan.inventory.rollouts);
    let requests = NewRequests::since(plan.inventory.handled.as_ref(), &info.requests);
    let mut targets = AliasTargets::new();
    let mut any_alias_blocked = false;
    let mut any_alias_unblocked = false;

    for (name, policy) in &desired.rollouts {
        let mut note = notes.extract_if(.., |note| note.alias == *name).next();
        let alias = ObservedAlias::new(name, policy, observed);
        let key = Key::of(Some(name), Kind::Alias);
        let version_path = format!("{}.version", key.path(""));
        if alias.live.is_some() && desired.policy.ignored.covers(&version_path) {
            continue;
        }
        // A blocked alias goes no further, but is still guarded.
        let is_blocked = is_blocked(&key, desired, observed);
        any_alias_blocked |= is_blocked;
        any_alias_unblocked |= !is_blocked;

        // A request is about a rollout that the user could see, never about one that starts here.
        let promote = requests.promote && note.is_some();
        if requests.retry && !is_blocked {
            note.take_if(|note| !note.is_under_way());
        }
        if let Some(note) = &mut note
            && note.is_under_way()
        {
            note.rejected = guard::rejection(&alias, note, requests.abort);
        }

        let content_id = content_id(desired, function, info);
        let mut rollout = AliasRollout { plan, alias, now: info.now, content_id, promote };
        let current = if is_blocked { None } else { current };
        if let Some(target) = rollout.target(&mut note, current, function) {
            targets.insert(name.clone(), target);
        }
        plan.inventory.rollouts.extend(note);
    }

    // A request is kept for a blocked alias only if no other alias would act on it again and again.
    if any_alias_unblocked || !any_alias_blocked {
        let has_requests = info.requests != Requests::default();
        plan.inventory.handled = has_requests.then(|| info.requests.clone());
    }
    targets
}

/// Which of the three annotations have a value that has not been acted on.
struct NewRequests {
    promote: bool,
    abort: bool,
    retry: bool,
}

impl NewRequests {
    fn since(handled: Option<&Requests>, asked: &Requests) -> Self {
        let handled = handled.cloned().unwrap_or_default();
        Self {
            promote: asked.promote.is_some() && asked.promote != handled.promote,
            abort: asked.abort.is_some() && asked.abort != handled.abort,
            retry: asked.retry.is_some() && asked.retry != handled.retry,
        }
    }
}

/// Whether the alias could not be read, or waits for a reference.
fn is_blocked(alias: &Key, desired: &Desired, observed: &Observed) -> bool {
    observed.attachments.get(alias).is_err()
        || desired.attachments.get(alias).is_some_and(|wanted| wanted.value.is_err())
}

/// Identifies the function's content by the spec's generation and the code's digest.
fn content_id(desired: &Desired, function: &Live, info: &ReconcileInfo) -> String {
    let digest = desired.digest_of(function).map(|digest| digest.short(12)).unwrap_or_default();
    format!("{} {digest}", info.generation)
}
