//! What `import` reads of one function.

use std::collections::BTreeMap;

use crate::api::status::Location;
use crate::model::arn;
use crate::model::attachment::Found;
use crate::model::function::Live;
use crate::model::problem::Problem;

/// A function as AWS shows it, with all its attachments (aliases, URL, permissions, event sources).
pub struct Snapshot {
    pub name: String,
    pub region: String,
    pub live: Live,
    pub attachments: Found,
    /// The tags of each event source mapping, by the mapping's UUID.
    pub mapping_tags: BTreeMap<String, BTreeMap<String, String>>,
    pub has_versions: bool,
    /// Each part that could not be read, by its path in a spec, and why.
    pub unread: Vec<(String, Problem)>,
    /// Why a spec would be refused for each wire that is therefore not among the attachments.
    pub faulty: Vec<String>,
}

impl Snapshot {
    pub fn location(&self) -> Location {
        let account_id = arn::account_id(&self.live.arn).unwrap_or_default().into();
        Location { account_id, region: self.region.clone(), name: self.name.clone() }
    }

    /// Returns what was read. If the read failed, it notes that and returns nothing.
    pub fn optional<T: Default>(&mut self, what: &str, read: Result<T, Problem>) -> T {
        read.unwrap_or_else(|problem| {
            self.unread.push((what.into(), problem));
            T::default()
        })
    }
}
