//! The status of a `LambdaFunction`.

use super::events::Event;
use super::{Concern, Status, code};
use crate::api::status::{FunctionStatus, Health};
use crate::model::outcome::Seen;
use crate::model::step::Subject;

impl Status for FunctionStatus {
    type Seen = Seen;
    const READY: &str = "AWS runs what the spec asks for";
    const PARTS: &[Concern] = &[
        ("CodeSynced", "the code is as the spec asks", |s| *s == Subject::Code),
        ("ConfigSynced", "the configuration is as the spec asks", |s| *s == Subject::Configuration),
        ("AttachmentsSynced", "all that hangs from the function is as the spec asks", |s| {
            !matches!(s, Subject::Code | Subject::Configuration)
        }),
    ];

    fn health(&self) -> &Health {
        &self.health
    }

    fn health_mut(&mut self) -> &mut Health {
        &mut self.health
    }

    fn confirm(&mut self, seen: &Seen) -> Vec<Event> {
        let function = seen.confirmed.as_ref();
        self.function_arn = function.map(|f| f.arn.clone());
        self.region = function.map(|f| f.region.clone());
        self.state = function.map(|f| f.state.clone());
        self.version = function.and_then(|f| f.version.clone().or(self.version.take()));
        self.url = function.and_then(|f| f.url.clone());
        self.rollout = function.and_then(|f| f.rollout.clone());
        self.aliases = function.map(|f| f.aliases.clone()).unwrap_or_default();
        self.pending_changes.clone_from(&seen.pending);
        self.inventory = seen.inventory.clone();
        code::confirm(&mut self.code, seen)
    }
}
