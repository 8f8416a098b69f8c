//! The diff that serves every kind of attachment, one key at a time.

use std::collections::BTreeMap;

use super::comparison::Comparison;
use super::kind::KindRules;
use crate::model::attachment::{Claims, Existing, Key, Wanted};
use crate::model::event::EventReason;
use crate::model::plan::Plan;
use crate::model::problem::{Class, Problem};
use crate::model::step::{Action, Step, Subject};
use crate::model::warning::Warning;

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

    let placeholders = comparison.claimed_placeholders();

    let mut diff = Diff::default();
    for (key, path) in paths {
        let wanted = comparison.declared.get(key);
        let found = comparison.found.get(key);

        // An ignored attachment is set at creation, and released as soon as AWS has shown it.
        let is_shown = matches!(found, Ok(Some(_)));
        let is_claimed = comparison.claimed.contains_key(key) || placeholders.contains(path);
        let is_still_to_create =
            wanted.is_some() && (!function_exists || (!is_shown && is_claimed));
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

        if let (Some(_), Ok(Some(Existing { warning: Some(words), .. }))) = (wanted, &found) {
            let message = format!("{path}: {words}");
            plan.warnings.push(Warning::new(EventReason::EventSourceTrouble, &message));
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
    let is_as_wanted = |existing: &Existing| {
        value.as_ref().is_some_and(|value| value.means_the_same_as(&existing.value))
    };
    if let Some(problem) = &trouble {
        let is_busy = problem.class() == Class::Progress;
        let can_be_corrected =
            KindRules::of(key.kind).takes_writes_while_busy && !found.is_some_and(is_as_wanted);
        // A failed read blocks a put, but not a removal.
        if (is_busy && !can_be_corrected) || (problem.unsure && value.is_some()) {
            return Err(problem.clone());
        }
    }
    let is_settled = trouble.is_none() && found.is_some_and(is_as_wanted);

    let step = |action| Step::new(Subject::Attachment(key.clone()), action, vec![path.to_owned()]);
    let over = found.cloned().map(Box::new);
    Ok(match (value, found) {
        (None, None) => None,
        (None, Some(_)) => Some(step(Action::Remove { key: key.clone(), over })),
        (Some(value), None) if value.is_default() => None,
        (Some(_), Some(_)) if is_settled => None,
        // One that has failed is put again, with the failure as the step's setback.
        (Some(value), _) => {
            Some(Step { setback: trouble, ..step(Action::Put { key: key.clone(), value, over }) })
        }
    })
}
