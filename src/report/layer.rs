//! The status of a `LambdaLayer`.

use super::events::Event;
use super::status::{ConditionSpec, Status};
use super::{code, warnings};
use crate::api::layer::LayerStatus;
use crate::api::status::Health;
use crate::model::outcome::Seen;
use crate::model::step::Subject;

impl Status for LayerStatus {
    type Seen = Seen;
    const READY: &str = "a version holds what the spec asks for";
    const PARTS: &[ConditionSpec] = &[
        ConditionSpec {
            type_: "CodeSynced",
            when_true: "the content is published",
            is_about: |subject| *subject == Subject::Code,
            applies: |_| true,
        },
        ConditionSpec {
            type_: "AttachmentsSynced",
            when_true: "permissions and old versions are as the spec asks",
            is_about: |subject| *subject != Subject::Code,
            applies: |_| true,
        },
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
        let mut events = code::confirm(&mut self.code, seen);
        events.extend(warnings::confirm(&mut self.warnings, seen));
        events
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
