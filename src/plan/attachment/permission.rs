//! Permissions, each of which is one statement of a resource policy, keyed by its statement id.
//!
//! AWS cannot edit a statement. So each change is an addition and then a removal, which leaves no
//! gap in access. If the statement has to keep its id, a **stand-in** gives the access while that
//! id is freed and used again. The stand-in is the new statement under a generated id.

use std::collections::BTreeSet;

use super::comparison::Comparison;
use crate::model::attachment::{Attachment, Key, Kind, Wanted};
use crate::model::permission::{MARK, generated_id};
use crate::model::step::{Action, Step, Subject};
use crate::model::wire::statement::STATEMENT_MARK;

/// Pairs each declared statement with an existing one, declares the stand-ins that are needed, and
/// claims the statements that the operator named.
pub fn match_existing(comparison: &mut Comparison) {
    let mut statements = comparison.declared.clone();
    statements.retain(|key, _| key.kind == Kind::Permission);
    for (key, wanted) in statements {
        match_statement(comparison, &key, wanted);
    }
    pass_on_awaited(comparison);
    claim_marked(comparison);
}

fn match_statement(comparison: &mut Comparison, key: &Key, wanted: Wanted) {
    let Ok(value @ Attachment::Permission(permission)) = &wanted.value else {
        return;
    };
    if let Some(existing) = comparison.found.present.get(key) {
        if existing.value != *value && !comparison.ignored.covers(&wanted.path) {
            let stand_in = key.named(&generated_id(permission));
            let path = stand_in.path(&stand_in.name);
            comparison.declared.entry(stand_in).or_insert_with(|| Wanted::new(path, value.clone()));
        }
    } else if key.name.starts_with(MARK)
        && let Some(equal) = find_equal(comparison, key, value)
    {
        // A statement that says the same under another id is claimed, and not duplicated.
        comparison.declared.remove(key);
        comparison.declared.insert(equal, wanted);
    }
}

/// Finds an undeclared statement with this value in the same policy as `key`.
pub(super) fn find_equal(comparison: &Comparison, key: &Key, value: &Attachment) -> Option<Key> {
    let (equal, _) = comparison.found.siblings(key).find(|(other, existing)| {
        existing.value == *value && !comparison.declared.contains_key(other)
    })?;
    Some(equal.clone())
}

/// An ignored statement is claimed only while it is still to be created. Its generated id changes
/// when a reference in it gets its value, so the claim passes to the policy's absent statements.
fn pass_on_awaited(comparison: &mut Comparison) {
    let Comparison { declared, claimed, found, ignored } = comparison;
    let is_awaited = |key: &Key, path: &str| {
        key.kind == Kind::Permission
            && key.name.starts_with(MARK)
            && ignored.covers(path)
            && found.get(key) == Ok(None)
    };
    let renamed =
        claimed.iter().filter(|(key, path)| !declared.contains_key(key) && is_awaited(key, path));
    let policies: BTreeSet<Key> = renamed.map(|(key, _)| key.list()).collect();
    for (key, wanted) in declared {
        if policies.contains(&key.list()) && is_awaited(key, &wanted.path) {
            claimed.insert(key.clone(), wanted.path.clone());
        }
    }
}

/// Claims each statement whose id has the operator's mark, because the mark outlasts a lost status.
/// That of a wire is claimed only with its wire.
fn claim_marked(comparison: &mut Comparison) {
    for key in comparison.found.present.keys() {
        let is_marked = key.name.starts_with(MARK) && !key.name.starts_with(STATEMENT_MARK);
        if key.kind == Kind::Permission && is_marked {
            comparison.claimed.entry(key.clone()).or_insert_with(|| key.path(&key.name));
        }
    }
}

/// Turns each put over an existing statement into its removal, which waits for the stand-in. The
/// next reconcile adds the statement again.
pub fn replace_edited(steps: &mut [Step]) {
    for step in steps {
        if let Action::Put { key, value: Attachment::Permission(permission), over } = &step.action
            && over.is_some()
        {
            let stand_in = key.named(&generated_id(permission));
            if stand_in != *key {
                step.after.push(Subject::Attachment(stand_in));
            }
            step.action = Action::Remove { key: key.clone(), over: over.clone() };
        }
    }
}
