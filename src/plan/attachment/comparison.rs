//! What the diff compares, and the rules for claims.
//!
//! A **placeholder** is a key whose name still has the `$(…)` of a reference with no value yet.

use std::collections::BTreeSet;

use crate::api::status::Inventory;
use crate::model::attachment::{Attachment, Claims, Declared, Found, Key, Wanted};
use crate::model::ignore::Ignored;
use crate::model::problem::Reason;

/// Returns the claims in the inventory that this release understands.
pub fn claims(inventory: &Inventory) -> Claims {
    inventory
        .claims
        .iter()
        .filter_map(|claim| Some((Key::from_claim(claim)?, claim.path.clone())))
        .collect()
}

/// The attachments as the spec, the inventory and AWS each have them.
pub struct Comparison<'a> {
    pub declared: Declared,
    pub claimed: Claims,
    pub found: Found,
    pub ignored: &'a Ignored,
}

impl Comparison<'_> {
    /// Takes what is unavailable for absent, and blocks the entries that declare it.
    pub fn block_unavailable(&mut self) {
        self.found.present.retain(|key, existing| {
            let Attachment::Unavailable(problem) = &existing.value else { return true };
            if let Some(wanted) = self.declared.get_mut(key).filter(|it| it.value.is_ok()) {
                let message = format!("spec.{}: {}", wanted.path, problem.message);
                wanted.value = Err(problem.reason.because(message));
            }
            false
        });
    }

    /// Returns the paths of the claims on placeholders. Each counts for the key that has taken the
    /// placeholder's place at that path.
    pub(super) fn claimed_placeholders(&self) -> BTreeSet<&String> {
        self.claimed.iter().filter(|(key, _)| key.is_placeholder()).map(|(_, path)| path).collect()
    }

    /// Whether a declared attachment is claimed after this plan, which allows its removal later.
    pub(super) fn may_claim(&self, key: &Key, wanted: &Wanted) -> bool {
        if wanted.retained {
            return false;
        }
        if wanted.value.is_ok() {
            return true;
        }
        // An ignored attachment gets here only while it is still to be created, and its claim is
        // what remembers that. It is never a claim on something that exists.
        let is_refused = wanted.value.as_ref().is_err_and(|it| it.reason == Reason::NotAllowed);
        if self.ignored.covers(&wanted.path)
            && !is_refused
            && !matches!(self.found.get(key), Ok(Some(_)))
        {
            return true;
        }
        // What is blocked keeps a claim, and never gains one: the object has written nothing to it,
        // and no grant has been checked for it. A claim on a placeholder is a claim on nothing.
        let is_on_nothing = key.is_placeholder() && self.found.get(key) == Ok(None);
        self.claimed.contains_key(key) && !is_on_nothing
    }
}
