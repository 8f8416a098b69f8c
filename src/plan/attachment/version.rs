//! Attachments that need the current version, which may not be published yet.

use crate::model::attachment::{Declared, Key, Kind, Wanted};
use crate::model::problem::Reason;

/// Returns what is declared, with the scaling limits keyed by the current version. They belong to a
/// version, and so move with each new one.
pub fn place_scaling(declared: &Declared, current: Option<&str>) -> Declared {
    let mut declared = declared.clone();
    let key = Key::of(None, Kind::Scaling);
    if let Some(wanted) = declared.remove(&key) {
        match current {
            Some(current) => declared.insert(key.named(current), wanted),
            None => declared.insert(key, Wanted { retained: true, ..not_published(wanted.path) }),
        };
    }
    declared
}

/// Returns an attachment that is blocked until there is a current version.
pub fn not_published(path: String) -> Wanted {
    let problem = Reason::Progressing
        .because(format!("{path} waits for a version with the spec's code and configuration"));
    Wanted::blocked(path, problem.unpolled())
}
