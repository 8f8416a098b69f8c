//! The status of a `LambdaLayer`.

use super::events::Event;
use super::{Concern, Status, code};
use crate::api::layer::LayerStatus;
use crate::api::status::Health;
use crate::model::outcome::Seen;
use crate::model::step::Subject;

impl Status for LayerStatus {
    type Seen = Seen;
    const READY: &str = "a version holds what the spec asks for";
    const PARTS: &[Concern] = &[
        ("CodeSynced", "the content is published", |s| *s == Subject::Code),
        ("AttachmentsSynced", "permissions and old versions are as the spec asks", |s| {
            *s != Subject::Code
        }),
    ];

    fn health(&self) -> &Health {
        &self.health
    }

    fn health_mut(&mut self) -> &mut Health {
        &mut self.health
    }

    fn confirm(&mut self, seen: &Seen) -> Vec<Event> {
        let current = seen.confirmed.as_ref();
        self.layer_version_arn = current.map(|version| version.arn.clone());
        self.region = current.map(|version| version.region.clone());
        self.version = current.and_then(|version| version.version.clone());
        self.pending_changes.clone_from(&seen.pending);
        self.inventory = seen.inventory.clone();
        code::confirm(&mut self.code, seen)
    }
}
