//! The attachments of a function: which ones to read, and the plan for all of them.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::jiff::Timestamp;

use super::comparison::{Comparison, claims};
use super::diff::{Diff, diff};
use super::kind::KindRules;
use super::version::{Scalable, Serving};
use super::{alias, mapping, order, permission, public, version, wire};
use crate::api::status::Inventory;
use crate::model::attachment::{Claims, Declared, Key, Kind, Wanted};
use crate::model::function::{Desired, Observed};
use crate::model::plan::Plan;
use crate::model::problem::Problem;
use crate::model::step::Subject;
use crate::model::versions::Versions;
use crate::model::wire::kind::WireKind;
use crate::plan::rollout::AliasTargets;

/// Returns the key of every attachment that the object declares or has claimed. No other is read
/// from AWS.
pub fn keys(desired: &Desired, claimed: &Claims, versions: Option<&Versions>) -> BTreeSet<Key> {
    let instances = versions.and_then(|versions| versions.instances.as_ref());
    let is_published = instances.is_some_and(|all| matches!(all.published_latest, Ok(Some(_))));
    let serving = Serving {
        current: versions.and_then(|versions| Some(versions.current.as_ref()?.number.as_str())),
        published_latest: if is_published { Scalable::Yes } else { Scalable::No },
    };
    let mut declared = version::place_scaling(&desired.attachments, serving);
    // A wire that is blocked may name what no grant allows the object to look at.
    declared.retain(|key, wanted| key.kind.wire().is_none() || wanted.value.is_ok());
    let role = wire::role::key_if_needed(&desired.location, &declared);
    let keys: Vec<Key> = declared.into_keys().chain(role).chain(claimed.keys().cloned()).collect();
    // A URL that was once public may have left its statements, even if their claims were lost.
    let has_statements = |key: &&Key| {
        key.kind == Kind::Url || key.kind.wire().is_some_and(|kind| kind != WireKind::Schedule)
    };
    let policies = keys.iter().filter(has_statements).map(|key| key.sibling(Kind::Permission));
    policies.chain(keys.iter().cloned()).collect()
}

/// Adds the steps and obstacles for all attachments, and updates the claims in the inventory.
pub fn plan(
    plan: &mut Plan,
    desired: &Desired,
    observed: &Observed,
    serving: Serving,
    targets: &AliasTargets,
    now: Timestamp,
) {
    let mut comparison = Comparison {
        declared: version::place_scaling(&desired.attachments, serving),
        claimed: claims(&plan.inventory),
        found: observed.attachments.clone(),
        ignored: &desired.policy.ignored,
    };
    wire::claim_what_was_lost(plan, &mut comparison, observed);
    permission::match_existing(&mut comparison);
    keep_what_may_still_be_declared(&mut comparison);
    alias::resolve_routing(&mut comparison, serving.current, targets);
    mapping::match_existing(&mut comparison);
    let statements = wire::prepare(&mut comparison, desired, now);

    let Diff { mut steps, claims } = diff(plan, &comparison, observed.function.is_some());
    plan.warnings.extend(public::warnings(&comparison, &observed.other_policies));
    // A claim that only a later release understands is kept for it.
    plan.inventory.claims.retain(|claim| Key::from_claim(claim).is_none());
    plan.inventory.claims.extend(claims.iter().map(|(key, path)| key.claim(path)));

    permission::replace_edited(&mut steps);
    mapping::address_tags(&mut steps, &comparison);
    mapping::delay_enabling(&mut steps);
    wire::order(&mut steps, &comparison, &statements, &desired.location);
    order::add_steps(plan, steps, &comparison);
}

/// Takes back each new claim on something that AWS does not show and that is not about to be made.
/// If its kind then turned out to be unreadable, such a claim could never be given up.
pub fn drop_early_claims(
    plan: &mut Plan,
    desired: &Desired,
    observed: &Observed,
    stored: &Inventory,
) {
    let found = &observed.attachments;
    let mut stored = claims(stored);
    stored.extend(observed.lost_claims.clone().and_then(Result::ok).unwrap_or_default().claims);
    let waits = plan.waits();
    let free = plan.steps.iter().filter(|step| waits.is_free(step));
    let about_to_be_written: BTreeSet<_> = free.map(|step| &step.subject).collect();
    let is_being_created = about_to_be_written.contains(&Subject::Function);
    plan.inventory.claims.retain(|claim| {
        let Some(key) = Key::from_claim(claim) else { return true };
        stored.contains_key(&key)
            || found.present.contains_key(&key)
            || desired.policy.ignored.covers(&claim.path)
            || (is_being_created && KindRules::of(key.kind).comes_with_creation)
            || about_to_be_written.contains(&Subject::Attachment(key))
    });
}

/// Blocks the removal of claimed attachments while an entry of their kind waits for a reference.
/// That entry may well be one of them, under a key that cannot be worked out yet.
fn keep_what_may_still_be_declared(comparison: &mut Comparison) {
    let unknown_keys = unknown_keys(&comparison.declared);
    let mut kept = Declared::new();
    for (key, path) in &comparison.claimed {
        // Such an entry never stands for public access, or for the statement of a wire.
        let is_implied = path.contains("url.permissions[") || WireKind::in_path(path).is_some();
        if comparison.declared.contains_key(key) || is_implied {
            continue;
        }
        if let Some(problem) = unknown_keys.get(&key.kind) {
            kept.insert(key.clone(), Wanted::blocked(path.clone(), problem.clone()));
        }
    }
    comparison.declared.extend(kept);
}

/// Returns, for each kind, the problem of its first declared entry whose key may not be known yet.
fn unknown_keys(declared: &Declared) -> BTreeMap<Kind, Problem> {
    let mut problems = BTreeMap::new();
    for (key, wanted) in declared {
        if let Err(problem) = &wanted.value
            && wanted.has_gap
            && KindRules::of(key.kind).is_keyed_by_value
            && !key.name.is_empty()
        {
            problems.entry(key.kind).or_insert_with(|| problem.clone());
        }
    }
    problems
}
