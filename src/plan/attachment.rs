//! One keyed diff for every kind of attachment, and the claims that go with it.

use std::collections::BTreeSet;

use crate::api::status::{Claim, Inventory};
use crate::model::attachment::{Found, Key};
use crate::model::function::Desired;
use crate::model::step::{Action, Plan, Step, Subject};

/// Every attachment that the object declares or has claimed. No other is read or touched.
pub fn keys(desired: &Desired, inventory: &Inventory) -> Vec<Key> {
    let claimed = inventory.claims.iter().filter_map(|claim| Key::from_path(&claim.path));
    let keys: BTreeSet<Key> = desired.attachments.keys().cloned().chain(claimed).collect();
    keys.into_iter().collect()
}

pub fn diff(plan: &mut Plan, desired: &Desired, found: &Found, exists: bool) {
    let keys = keys(desired, &plan.inventory);
    // A claim that only a later release understands is kept for it.
    let claimed: Vec<Claim> = (plan.inventory.claims)
        .extract_if(.., |claim| Key::from_path(&claim.path).is_some())
        .collect();

    let (mut removals, mut puts) = (Vec::new(), Vec::new());
    for key in keys {
        let path = key.to_string();
        let subject = Subject::Attachment(key.clone());
        if desired.policy.ignored.covers(&path) {
            // Set at creation, then let go. Its claim lasts from the one until it is first seen.
            let unborn = desired.attachments.contains_key(&key)
                && (!exists
                    || (claimed.iter().any(|claim| claim.path == path)
                        && !matches!(found.get(&key), Ok(Some(_)))));
            if !unborn {
                continue;
            }
        }
        let step = |action| Step::new(subject.clone(), action, vec![path.clone()]);
        match (desired.attachments.get(&key), found.get(&key)) {
            // Gone from the spec and from AWS: the claim is released.
            (None, Ok(None)) => continue,
            (None, Ok(Some(_))) => removals.push(step(Action::Remove(key))),
            (Some(Ok(wanted)), Ok(has)) if has == Some(wanted) => {}
            (Some(Ok(wanted)), Ok(_)) => puts.push(step(Action::Put(key, wanted.clone()))),
            (Some(Err(problem)), _) => plan.obstacles.push((subject, problem.clone())),
            (_, Err(problem)) => plan.obstacles.push((subject, problem)),
        }
        plan.inventory.claims.push(Claim { path });
    }
    // Removals first: they make room under AWS's limits.
    plan.steps.extend(removals.into_iter().chain(puts));
}
