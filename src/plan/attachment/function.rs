//! The attachments of a function: which ones to read, and the plan for all of them.

use std::collections::BTreeSet;

use super::comparison::{Comparison, claims};
use super::diff::{Diff, diff};
use super::kind::KindRules;
use super::{alias, mapping, order, permission, version};
use crate::api::status::Inventory;
use crate::model::attachment::{Declared, Found, Key, Kind, Wanted};
use crate::model::function::Desired;
use crate::model::plan::Plan;
use crate::model::problem::Problem;
use crate::plan::rollout::AliasTargets;

/// Returns the key of every attachment that the object declares or has claimed. No other is read
/// from AWS. `current` is the current version, if one is known.
pub fn keys(desired: &Desired, inventory: &Inventory, current: Option<&str>) -> BTreeSet<Key> {
    let declared = version::place_scaling(&desired.attachments, current).into_keys();
    let keys: Vec<Key> = declared.chain(claims(inventory).into_keys()).collect();
    // A URL that was once public may have left its statements, even if their claims were lost.
    let policies =
        keys.iter().filter(|key| key.kind == Kind::Url).map(|key| key.sibling(Kind::Permission));
    policies.chain(keys.iter().cloned()).collect()
}

/// Adds the steps and obstacles for all attachments, and updates the claims in the inventory.
/// `current` is the current version, if one is known.
pub fn plan(
    plan: &mut Plan,
    desired: &Desired,
    found: &Found,
    function_exists: bool,
    current: Option<&str>,
    targets: &AliasTargets,
) {
    let mut comparison = Comparison {
        declared: version::place_scaling(&desired.attachments, current),
        claimed: claims(&plan.inventory),
        found: found.clone(),
        ignored: &desired.policy.ignored,
    };
    permission::match_existing(&mut comparison);
    keep_what_may_still_be_declared(&mut comparison);
    alias::resolve_routing(&mut comparison, current, targets);
    mapping::match_existing(&mut comparison);

    let Diff { mut steps, claims } = diff(plan, &comparison, function_exists);
    // A claim that only a later release understands is kept for it.
    plan.inventory.claims.retain(|claim| Key::from_claim(claim).is_none());
    plan.inventory.claims.extend(claims.iter().map(|(key, path)| key.claim(path)));

    permission::replace_edited(&mut steps);
    mapping::address_tags(&mut steps, &comparison);
    order::add_steps(plan, steps, &comparison);
}

/// Blocks the removal of claimed attachments while an entry of their kind waits for a reference.
/// That entry may well be one of them, under a key that cannot be worked out yet.
fn keep_what_may_still_be_declared(comparison: &mut Comparison) {
    let mut kept = Declared::new();
    for (key, path) in &comparison.claimed {
        // Public access is never what such an entry stands for.
        if comparison.declared.contains_key(key) || path.contains("url.permissions[") {
            continue;
        }
        if let Some(problem) = unknown_key(&comparison.declared, key.kind) {
            kept.insert(key.clone(), Wanted::blocked(path.clone(), problem));
        }
    }
    comparison.declared.extend(kept);
}

/// Returns the problem of the first declared entry of this kind whose key may not be known yet.
fn unknown_key(declared: &Declared, kind: Kind) -> Option<Problem> {
    if !KindRules::of(kind).is_keyed_by_value {
        return None;
    }
    declared
        .iter()
        .filter(|(key, _)| key.kind == kind && !key.name.is_empty())
        .find_map(|(_, wanted)| wanted.value.clone().err())
}
