//! The status of an `HTTPAPI`.

use super::events::Event;
use super::status::{ConditionSpec, Status};
use super::{code, warnings};
use crate::api::http_api::HttpApiStatus;
use crate::api::status::Health;
use crate::model::outcome::Seen;
use crate::model::step::Subject;

impl Status for HttpApiStatus {
    type Seen = Seen;
    const READY: &str = "the API is as the spec asks";
    const PARTS: &[ConditionSpec] = &[
        ConditionSpec {
            type_: "ConfigSynced",
            when_true: "the API's settings and its stage are as the spec asks",
            is_about: |subject| *subject == Subject::Configuration,
            applies: |_| true,
        },
        ConditionSpec {
            type_: "AttachmentsSynced",
            when_true: "authorizers, mappings and tags are as the spec asks",
            is_about: |subject| *subject != Subject::Configuration,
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
        let api = seen.confirmed.as_ref();
        self.api_id = api.and_then(|api| api.api_id.clone());
        self.url = api.and_then(|api| api.url.clone());
        self.region = api.map(|api| api.region.clone());
        self.authorizer_ids = api.map(|api| api.authorizer_ids.clone()).unwrap_or_default();
        self.pending_changes.clone_from(&seen.pending);
        self.inventory = seen.inventory.clone();
        let mut events = Vec::from_iter(code::drift_event(seen));
        events.extend(warnings::confirm(&mut self.warnings, seen));
        events
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
