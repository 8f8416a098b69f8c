//! One keyed diff for every kind of attachment, and the claims that go with it.
//!
//! A kind with rules of its own applies them before the diff, by changing what is declared. The
//! order of the steps is settled after it.

mod alias;
mod mapping;
mod order;
mod permission;

use std::collections::{BTreeMap, BTreeSet};

pub use self::permission::replace_edited;
use super::rollout::Aims;
use crate::api::status::Inventory;
use crate::model::attachment::{Declared, Existing, Found, Key, Kind, Wanted};
use crate::model::function::Desired;
use crate::model::ignore::Ignored;
use crate::model::plan::Plan;
use crate::model::problem::{Class, Problem, Reason};
use crate::model::step::{Action, Step, Subject};

/// The path under which each key was claimed.
pub type Claims = BTreeMap<Key, String>;

/// The three sides of the diff.
pub struct Sides<'a> {
    pub declared: Declared,
    pub claimed: Claims,
    pub found: Found,
    pub ignored: &'a Ignored,
}

impl Sides<'_> {
    /// A claim on a placeholder counts for the key that has taken its place.
    fn has_claimed(&self, key: &Key, path: &str) -> bool {
        self.claimed.contains_key(key)
            || self.claimed.iter().any(|(other, at)| at == path && other.is_placeholder())
    }

    /// Whether a declared attachment is claimed from now on, which allows its removal later.
    fn may_claim(&self, key: &Key, wanted: &Wanted) -> bool {
        if wanted.retained {
            return false;
        }
        // An ignored attachment gets here only while it is still to be created, and its claim is
        // what remembers that. The claim is released as soon as AWS shows such a thing.
        if wanted.value.is_ok() || self.ignored.covers(&wanted.path) {
            return true;
        }
        // What is blocked keeps a claim, and never gains one: the object has written nothing to it,
        // and no grant has been checked for it. A claim on a placeholder is a claim on nothing.
        let is_on_nothing = key.is_placeholder() && self.found.get(key) == Ok(None);
        self.claimed.contains_key(key) && !is_on_nothing
    }
}

pub fn claims(inventory: &Inventory) -> Claims {
    inventory
        .claims
        .iter()
        .filter_map(|claim| Some((Key::from_claim(claim)?, claim.path.clone())))
        .collect()
}

/// Every attachment that the object declares or has claimed. No other is read.
pub fn keys(desired: &Desired, inventory: &Inventory, version: Option<&str>) -> BTreeSet<Key> {
    let declared = on_version(&desired.attachments, version).into_keys();
    let keys: Vec<Key> = declared.chain(claims(inventory).into_keys()).collect();
    // A URL that was once public may have left its statements, even if their claims were lost.
    let policies =
        keys.iter().filter(|key| key.kind == Kind::Url).map(|key| key.sibling(Kind::Permission));
    policies.chain(keys.iter().cloned()).collect()
}

/// `version` holds the spec's content. It is absent until one is known to.
pub fn plan(
    plan: &mut Plan,
    desired: &Desired,
    found: &Found,
    exists: bool,
    version: Option<&str>,
    aims: &Aims,
) {
    let mut sides = Sides {
        declared: on_version(&desired.attachments, version),
        claimed: claims(&plan.inventory),
        found: found.clone(),
        ignored: &desired.policy.ignored,
    };
    permission::bind(&mut sides);
    keep_what_may_still_be_declared(&mut sides);
    alias::bind(&mut sides, version, aims);
    mapping::bind(&mut sides);

    // A claim that only a later release understands is kept for it.
    plan.inventory.claims.retain(|claim| Key::from_claim(claim).is_none());
    let mut steps = Vec::new();
    let kept = diff(plan, &mut steps, &sides, exists);
    plan.inventory.claims.extend(kept.iter().map(|(key, path)| key.claim(path)));
    permission::replace_edited(&mut steps);
    mapping::aim_tags(&mut steps, &sides);
    order::arrange(plan, steps, &sides);
}

/// Adds the steps and obstacles, and returns the claims that hold from now on.
pub fn diff(plan: &mut Plan, steps: &mut Vec<Step>, sides: &Sides, exists: bool) -> Claims {
    let declared = sides.declared.iter().map(|(key, wanted)| (key, &wanted.path));
    let paths: BTreeMap<&Key, &String> = sides.claimed.iter().chain(declared).collect();
    let mut kept = Claims::new();
    for (key, path) in paths {
        let (wanted, found) = (sides.declared.get(key), sides.found.get(key));
        // What is ignored is set at creation, and let go as soon as it has been seen.
        let unborn = !exists || (!matches!(found, Ok(Some(_))) && sides.has_claimed(key, path));
        if sides.ignored.covers(path) && !(wanted.is_some() && unborn) {
            continue;
        }
        // These come with a creation, which AWS may not show yet.
        let may_be_hidden = !exists
            && plan.inventory.creating_since.is_some()
            && matches!(key.kind, Kind::Tag | Kind::CodeSigning);
        // Gone from the spec and from AWS: the claim is released.
        if wanted.is_none() && found == Ok(None) && !may_be_hidden {
            continue;
        }
        if wanted.is_none_or(|wanted| sides.may_claim(key, wanted)) {
            kept.insert(key.clone(), path.clone());
        }

        let subject = Subject::Attachment(key.clone());
        match found.and_then(|found| next_action(key, wanted, found)) {
            Ok(None) => {}
            Ok(Some((action, setback))) => {
                steps.push(Step { setback, ..Step::new(subject, action, vec![path.clone()]) });
            }
            Err(problem) => plan.obstacles.push((subject, problem)),
        }
    }
    kept
}

/// With the failure that makes it necessary, if there is one.
fn next_action(
    key: &Key,
    wanted: Option<&Wanted>,
    found: Option<&Existing>,
) -> Result<Option<(Action, Option<Problem>)>, Problem> {
    let value = wanted.map(|wanted| wanted.value.clone()).transpose()?;
    let trouble = found.and_then(|existing| existing.trouble.clone());
    let in_the_way = |problem: &Problem| {
        problem.class() == Class::Progress || (problem.unsure && value.is_some())
    };
    if let Some(problem) = trouble.clone().filter(in_the_way) {
        return Err(problem);
    }
    let (key, over) = (key.clone(), found.cloned().map(Box::new));
    Ok(match (value, found) {
        (None, None) => None,
        (None, Some(_)) => Some((Action::Remove { key, over }, None)),
        (Some(value), None) if value.is_default() => None,
        (Some(value), Some(existing)) if value == existing.value && trouble.is_none() => None,
        (Some(value), _) => Some((Action::Put { key, value, over }, trouble)),
    })
}

/// An entry that waits for a reference may well be a thing that is claimed, under a key that cannot
/// be worked out just now. So nothing of its kind is removed meanwhile.
fn keep_what_may_still_be_declared(sides: &mut Sides) {
    let unknown = |kind: Kind| {
        let of_kind =
            sides.declared.iter().filter(|(key, _)| key.kind == kind && !key.name.is_empty());
        let keyed_by_value =
            [Kind::Permission, Kind::Mapping, Kind::MappingTag, Kind::LogGroup].contains(&kind);
        of_kind.filter(|_| keyed_by_value).find_map(|(_, wanted)| wanted.value.clone().err())
    };
    let undeclared = sides.claimed.iter().filter(|(key, _)| !sides.declared.contains_key(key));
    // Public access is never what such an entry stands for.
    let doubtful = undeclared.filter(|(_, path)| !path.contains("url.permissions["));
    let kept: Vec<_> = doubtful
        .filter_map(|(key, path)| {
            Some((key.clone(), Wanted::blocked(path.clone(), unknown(key.kind)?)))
        })
        .collect();
    sides.declared.extend(kept);
}

/// Scaling limits belong to a version, and so move with each new one.
fn on_version(declared: &Declared, version: Option<&str>) -> Declared {
    let mut declared = declared.clone();
    let key = Key::of(None, Kind::Scaling);
    if let Some(wanted) = declared.remove(&key) {
        match version {
            Some(version) => declared.insert(key.named(version), wanted),
            None => declared
                .insert(key, Wanted { retained: true, ..waiting_for_a_version(wanted.path) }),
        };
    }
    declared
}

fn waiting_for_a_version(path: String) -> Wanted {
    let problem = Reason::Progressing
        .because(format!("{path} waits for a version with the spec's code and configuration"));
    Wanted::blocked(path, problem.unpolled())
}
