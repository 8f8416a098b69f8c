//! The diff that serves every kind of attachment, one key at a time.

use std::collections::BTreeMap;

use super::comparison::{Claims, Comparison};
use super::kind::KindRules;
use crate::model::attachment::{Existing, Key, Wanted};
use crate::model::plan::Plan;
use crate::model::problem::{Class, Problem};
use crate::model::step::{Action, Step, Subject};

#[derive(Default)]
pub struct Diff {
    /// The steps, in the order of their keys. They are not in the plan yet.
    pub steps: Vec<Step>,
    /// The claims that the inventory must have after this plan.
    pub claims: Claims,
}

/// Compares every attachment that is declared or claimed, and adds the obstacles to the plan.
pub fn diff(plan: &mut Plan, comparison: &Comparison, function_exists: bool) -> Diff {
    let declared = comparison.declared.iter().map(|(key, wanted)| (key, &wanted.path));
    let paths: BTreeMap<&Key, &String> = comparison.claimed.iter().chain(declared).collect();
    let is_being_created = !function_exists && plan.inventory.creating_since.is_some();

    let mut diff = Diff::default();
    for (key, path) in paths {
        let wanted = comparison.declared.get(key);
        let found = comparison.found.get(key);

        // An ignored attachment is set at creation, and released as soon as AWS has shown it.
        let is_shown = matches!(found, Ok(Some(_)));
        let is_still_to_create = wanted.is_some()
            && (!function_exists || (!is_shown && comparison.has_claimed(key, path)));
        if comparison.ignored.covers(path) && !is_still_to_create {
            continue;
        }
        // The claim on what is gone from the spec and from AWS is released. But what came with a
        // creation may exist although AWS does not show it yet.
        let may_be_hidden = is_being_created && KindRules::of(key.kind).comes_with_creation;
        if wanted.is_none() && found == Ok(None) && !may_be_hidden {
            continue;
        }
        if wanted.is_none_or(|wanted| comparison.may_claim(key, wanted)) {
            diff.claims.insert(key.clone(), path.clone());
        }

        match found.and_then(|found| next_step(key, path, wanted, found)) {
            Ok(step) => diff.steps.extend(step),
            Err(problem) => plan.obstacles.push((Subject::Attachment(key.clone()), problem)),
        }
    }
    diff
}

/// Returns the step that one attachment needs, if any, or the problem that blocks it.
fn next_step(
    key: &Key,
    path: &str,
    wanted: Option<&Wanted>,
    found: Option<&Existing>,
) -> Result<Option<Step>, Problem> {
    let value = wanted.map(|wanted| wanted.value.clone()).transpose()?;
    let trouble = found.and_then(|existing| existing.trouble.clone());
    // Nothing is written while AWS is at work on it. A failed read blocks a put, but not a removal.
    if let Some(problem) = &trouble
        && (problem.class() == Class::Progress || (problem.unsure && value.is_some()))
    {
        return Err(problem.clone());
    }

    let step = |action| Step::new(Subject::Attachment(key.clone()), action, vec![path.to_owned()]);
    let over = found.cloned().map(Box::new);
    Ok(match (value, found) {
        (None, None) => None,
        (None, Some(_)) => Some(step(Action::Remove { key: key.clone(), over })),
        (Some(value), None) if value.is_default() => None,
        (Some(value), Some(existing)) if value == existing.value && trouble.is_none() => None,
        // One that has failed is put again, with the failure as the step's setback.
        (Some(value), _) => {
            Some(Step { setback: trouble, ..step(Action::Put { key: key.clone(), value, over }) })
        }
    })
}
