//! Declares the statement of each wire.
//!
//! A wire's **holder** is the statement that lets it in: its own, one that says the same under
//! another id, or a wider one in `permissions`.

use std::collections::BTreeMap;

use crate::api::permission::Permission;
use crate::api::status::Location;
use crate::model::attachment::{Attachment, Declared, Key, Kind, Wanted};
use crate::model::wire::id::WireId;
use crate::model::wire::statement;
use crate::plan::attachment::comparison::Comparison;
use crate::plan::attachment::permission::find_equal;

/// By the key of each wire that is declared or claimed.
pub type Statements = BTreeMap<Key, Statement>;

pub struct Statement {
    pub needed: Permission,
    /// Absent for a wire that is not declared.
    pub holder: Option<Key>,
}

pub fn declare(comparison: &mut Comparison, function: &Location) -> Statements {
    let mut statements = Statements::new();
    let mut added = Declared::new();
    for key in comparison.declared.keys().chain(comparison.claimed.keys()) {
        let needed = WireId::of(key).and_then(|wire| statement::needed(function, wire));
        let Some(needed) = needed.filter(|_| !statements.contains_key(key)) else { continue };
        let holder = comparison.declared.get(key).map(|wire| {
            let own = || declare_own(comparison, &mut added, (key, wire), &needed);
            in_permissions(comparison, key, &needed).unwrap_or_else(own)
        });
        statements.insert(key.clone(), Statement { needed, holder });
    }
    comparison.declared.extend(added);
    statements
}

/// Finds an entry of `permissions` that lets the wire in.
fn in_permissions(comparison: &Comparison, wire: &Key, needed: &Permission) -> Option<Key> {
    let policy = wire.sibling(Kind::Permission);
    let entries = comparison.declared.range(&policy..).take_while(|(key, _)| key.list() == policy);
    let mut entries = entries.filter(|(_, wanted)| !comparison.ignored.covers(&wanted.path));
    let covers = |wanted: &Wanted| {
        let Ok(Attachment::Permission(entry)) = &wanted.value else { return false };
        statement::covers(entry, needed)
    };
    entries.find(|(_, wanted)| covers(wanted)).map(|(key, _)| key.clone())
}

/// Returns the key of the wire's own statement. That is not added before the wire's source has been
/// seen, and is not removed while the wire may exist.
fn declare_own(
    comparison: &Comparison,
    added: &mut Declared,
    (wire_key, wire): (&Key, &Wanted),
    needed: &Permission,
) -> Key {
    let value = Attachment::Permission(needed.clone());
    let mut key = wire_key
        .sibling(Kind::Permission)
        .named(&statement::id(needed, wire_key.qualifier.as_deref()));
    let path = format!("{}.permissions[{}]", wire.path, key.name);
    if !comparison.found.present.contains_key(&key) {
        key = find_equal(comparison, &key, &value).unwrap_or(key);
    }
    let live = comparison.found.get(wire_key);
    let wanted = match wire.value.as_ref().err().or(live.as_ref().err()) {
        None => Wanted::new(path, value),
        Some(_) if live == Ok(None) && !comparison.claimed.contains_key(&key) => return key,
        Some(problem) => Wanted::blocked(path, problem.clone().consequence()),
    };
    // The entries of one bucket share a statement.
    let rank = |it: &Wanted| (it.value.is_ok(), !comparison.ignored.covers(&it.path));
    if added.get(&key).is_none_or(|first| rank(first) < rank(&wanted)) {
        added.insert(key.clone(), wanted);
    }
    key
}
