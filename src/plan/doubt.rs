//! Which of the values that AWS shows cannot be believed.
//!
//! AWS shows an update's values before it has succeeded, and perhaps after it has failed, and code
//! and configuration share one `LastUpdateStatus`. A setting, or the code, is **in doubt** while
//! AWS may show a value for it that does not run. What a failed update carried stays in doubt until
//! an update of ours that carries it is seen to succeed.

use std::collections::BTreeSet;

use crate::api::status::Inventory;
use crate::model::code::CODE;
use crate::model::config::Field;
use crate::model::function::{Activity, Live};
use crate::model::problem::listing;
use crate::model::step::Subject;

/// The paths of the settings, and of the code, that are in doubt.
pub struct Doubts {
    /// What failed updates carried.
    failed: BTreeSet<String>,
    /// What the running update carries. That is taken to be everything if it is not ours.
    in_flight: BTreeSet<String>,
}

impl Doubts {
    /// Compares the inventory's record of the last update with what AWS shows. The record stays in
    /// the inventory only while that update is running. `confirmed_digest` is from the status.
    pub fn assess(inventory: &mut Inventory, live: &Live, confirmed_digest: Option<&str>) -> Self {
        let mut failed: BTreeSet<String> = inventory.unconfirmed.iter().cloned().collect();
        let mut in_flight = BTreeSet::new();
        // An update that has reached AWS has changed the function's revision.
        let arrived =
            inventory.update.take().filter(|update| update.after_revision != live.revision);

        match (&live.activity, arrived) {
            (Activity::Settled, Some(update)) => {
                failed.retain(|path| !update.fields.contains(path));
            }
            (Activity::UpdateFailed(_), Some(update)) => failed.extend(update.fields),
            (Activity::UpdateFailed(_), None) if failed.is_empty() => failed = everything(),
            (Activity::Down(_), _) => failed = everything(),
            (Activity::Settled | Activity::UpdateFailed(_), None) => {}
            (Activity::Pending | Activity::Updating | Activity::Deleting, update) => {
                in_flight = match &update {
                    Some(update) => update.fields.iter().cloned().collect(),
                    None => everything(),
                };
                inventory.update = update;
            }
        }

        // The update that AWS reports on may be someone else's, which came after the recorded one.
        let shown_digest = live.code.digest.map(|digest| live.code.spell(digest));
        if shown_digest.is_some() && shown_digest.as_deref() != confirmed_digest {
            if live.activity.failure().is_some() {
                failed.insert(CODE.into());
            }
            if live.activity.is_busy() {
                in_flight.insert(CODE.into());
            }
        }
        Self { failed, in_flight }
    }

    /// Whether `path` must be sent again, though it may look right.
    pub fn must_resend(&self, path: &str) -> bool {
        self.failed.contains(path)
    }

    pub fn includes_code(&self) -> bool {
        self.failed.contains(CODE) || self.in_flight.contains(CODE)
    }

    /// Drops a doubt that no update of ours could ever resolve.
    pub fn dismiss(&mut self, path: &str) {
        self.failed.remove(path);
    }

    /// Stores what failed updates carried, for the next reconcile.
    pub fn record(&self, inventory: &mut Inventory) {
        inventory.unconfirmed = self.failed.iter().cloned().collect();
    }

    /// Names what the running update carries, for a message.
    pub fn describe_in_flight(&self) -> String {
        if self.in_flight == everything() {
            return "the function".into();
        }
        listing(&self.in_flight.iter().cloned().collect::<Vec<_>>())
    }

    /// Returns the subjects that the running update is about. There is always at least one.
    pub fn busy_subjects(&self) -> Vec<Subject> {
        match (self.in_flight.contains(CODE), self.in_flight.len()) {
            (true, 1) => vec![Subject::Code],
            (true, _) => vec![Subject::Configuration, Subject::Code],
            (false, _) => vec![Subject::Configuration],
        }
    }
}

fn everything() -> BTreeSet<String> {
    let fields = Field::ALL.iter().map(|field| field.path());
    fields.chain([CODE]).map(str::to_owned).collect()
}
