//! Which of the values that AWS shows cannot be believed.
//!
//! AWS shows an update's values before it has succeeded, and perhaps after it has failed, and code
//! and configuration share one `LastUpdateStatus`. So a field that a failed update carried stays in
//! doubt until an update of ours that carries it is seen to succeed.

use std::collections::BTreeSet;

use crate::api::status::Inventory;
use crate::model::code::CODE;
use crate::model::config::Field;
use crate::model::function::{Activity, Live};
use crate::model::problem::listing;
use crate::model::step::Subject;

pub struct Doubts {
    failed: BTreeSet<String>,
    /// The fields of the update that is running; all of them if it is not ours.
    in_flight: BTreeSet<String>,
}

impl Doubts {
    /// Holds the note of the last update against what AWS shows now. `confirmed` is the digest
    /// in the status.
    pub fn settle(inventory: &mut Inventory, live: &Live, confirmed: Option<&str>) -> Self {
        let mut failed: BTreeSet<String> = inventory.unconfirmed.iter().cloned().collect();
        let mut in_flight = BTreeSet::new();
        let note = inventory.update.take();
        let arrived = note.filter(|note| note.after_revision != live.revision);

        match (&live.activity, arrived) {
            (Activity::Settled, Some(note)) => failed.retain(|field| !note.fields.contains(field)),
            (Activity::UpdateFailed(_), Some(note)) => failed.extend(note.fields),
            (Activity::UpdateFailed(_), None) if failed.is_empty() => failed = everything(),
            (Activity::Down(_), _) => failed = everything(),
            (Activity::Settled | Activity::UpdateFailed(_), None) => {}
            (Activity::Pending | Activity::Updating | Activity::Deleting, note) => {
                in_flight = note
                    .as_ref()
                    .map_or_else(everything, |note| note.fields.iter().cloned().collect());
                inventory.update = note;
            }
        }
        // The update that AWS reports on may be someone else's, which came after the one in the note.
        if live
            .code
            .digest
            .is_some_and(|digest| Some(live.code.spell(digest).as_str()) != confirmed)
        {
            failed.extend(live.activity.failure().map(|_| CODE.into()));
            in_flight.extend(live.activity.is_busy().then(|| CODE.into()));
        }
        Self { failed, in_flight }
    }

    /// Whether `path` must be sent again, though it may look right.
    pub fn failed(&self, path: &str) -> bool {
        self.failed.contains(path)
    }

    pub fn on_code(&self) -> bool {
        self.failed(CODE) || self.in_flight.contains(CODE)
    }

    /// Lets go of a doubt that no update of ours could ever settle.
    pub fn dismiss(&mut self, path: &str) {
        self.failed.remove(path);
    }

    pub fn note(&self, inventory: &mut Inventory) {
        inventory.unconfirmed = self.failed.iter().cloned().collect();
    }

    pub fn in_flight(&self) -> String {
        if self.in_flight == everything() {
            return "the function".into();
        }
        listing(&self.in_flight.iter().cloned().collect::<Vec<_>>())
    }

    /// What the running update is about; at least one subject.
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
