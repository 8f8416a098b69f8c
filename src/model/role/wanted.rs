//! What a spec asks of its managed role.

use std::collections::BTreeSet;

use super::rights::{Caseless, Rights};

#[derive(Clone, Debug, Default)]
pub struct WantedRole {
    pub rights: Rights,
    /// Those of the rights that `statements` has.
    pub written: Rights,
    pub policies: BTreeSet<Caseless>,
    pub log_group: String,
}
