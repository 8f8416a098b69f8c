//! Making room under one of AWS's limits.
//!
//! A removal usually waits for what takes its place, so that there is no gap. When a limit refuses
//! that replacement, each would wait for the other for ever. The removals then go first, one at a
//! time, until the replacement fits.

use crate::model::attachment::Kind;
use crate::model::step::{Action, Step};
use crate::model::wire::id::WireId;

/// Whether `other` is a removal that waits for the `refused` step, and would make room for it.
pub fn makes_room(other: &Step, refused: &Step) -> bool {
    let source = |key| WireId::of(key).map(WireId::source);
    let frees_the_same = match (&other.action, &refused.action) {
        // Code storage, and the versions of a capacity provider.
        (Action::Prune(_), Action::Deploy(_) | Action::Publish(_))
        | (Action::PruneLayer(_), Action::PublishLayer(_)) => true,
        // The size of a policy, and the wires that one source can have.
        (Action::Remove { key: old, .. }, Action::Put { key: new, .. }) => {
            (old.kind == Kind::Permission && old.list() == new.list())
                || (old.kind == new.kind && source(old).is_some() && source(old) == source(new))
        }
        _ => false,
    };
    frees_the_same && other.after.contains(&refused.subject)
}
