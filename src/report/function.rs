//! The status of a `LambdaFunction`.

use super::events::Event;
use super::status::{ConditionSpec, Status};
use super::{code, warnings};
use crate::api::rollout::RolloutNote;
use crate::api::status::{AliasStatus, FunctionStatus, Health};
use crate::model::event::EventReason;
use crate::model::outcome::Seen;
use crate::model::step::Subject;
use crate::model::versions::LATEST;

impl Status for FunctionStatus {
    type Seen = Seen;
    const READY: &str = "AWS runs what the spec asks for";
    const PARTS: &[ConditionSpec] = &[
        ConditionSpec {
            type_: "CodeSynced",
            when_true: "the code is as the spec asks",
            is_about: |subject| *subject == Subject::Code,
            applies: |_| true,
        },
        ConditionSpec {
            type_: "ConfigSynced",
            when_true: "the configuration is as the spec asks",
            is_about: |subject| *subject == Subject::Configuration,
            applies: |_| true,
        },
        ConditionSpec {
            type_: "AttachmentsSynced",
            when_true: "all that hangs from the function is as the spec asks",
            is_about: counts_as_attachment,
            applies: |_| true,
        },
        ConditionSpec {
            type_: "RoleSynced",
            when_true: "the role has the rights that the spec needs",
            is_about: |subject| matches!(subject, Subject::Role(..)),
            applies: |info| info.has_managed_role,
        },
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
        self.role_arn.clone_from(&seen.role_arn);
        self.state = function.map(|f| f.state.clone());
        // The last confirmed version stays until another one holds what the spec asks for.
        self.version = function.and_then(|f| f.version.clone().or(self.version.take()));
        self.url = function.and_then(|f| f.url.clone());
        self.rollout = function.and_then(|f| f.rollout.clone());
        self.aliases = function.map(|f| f.aliases.clone()).unwrap_or_default();
        self.history = function.map(|f| f.history.clone()).unwrap_or_default();
        self.pending_changes.clone_from(&seen.pending);
        let has_used_requests = self.inventory.handled != seen.inventory.handled;
        self.inventory = seen.inventory.clone();
        let mut events = code::confirm(&mut self.code, seen);
        self.serving = serving(self);
        let mut urls = self.aliases.iter().filter_map(|alias| alias.url.as_ref());
        self.serving_url = self.url.as_ref().or(urls.next()).cloned();
        events.extend(warnings::confirm(&mut self.warnings, seen));
        if has_used_requests {
            let ignored = seen.ignored_requests.iter();
            events.extend(ignored.map(|why| Event::warning(EventReason::RequestIgnored, why)));
        }
        events
    }

    fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn rollouts(&self) -> &[RolloutNote] {
        &self.inventory.rollouts
    }

    fn needs_the_guard(&self) -> bool {
        self.may_have_a_canary()
    }
}

/// Says what callers get, in few enough words for a column.
fn serving(status: &FunctionStatus) -> Option<String> {
    if status.aliases.is_empty() {
        return Some(format!("{LATEST} ({})", status.code.short_digest.as_ref()?));
    }
    let each: Vec<_> = status.aliases.iter().map(served_by).collect();
    Some(each.join(", "))
}

fn served_by(alias: &AliasStatus) -> String {
    let code = alias.short_digest.as_ref().map(|digest| format!(" ({digest})"));
    let weights = alias.additional_version_weights.iter().flatten();
    let share = weights.map(|(version, share)| format!(" + {:.0}% {version}", share * 100.0));
    let head = format!("{}: {}", alias.name, alias.version);
    [head].into_iter().chain(code).chain(share).collect()
}

/// Whether `AttachmentsSynced` reports on `subject`. It takes all that has no condition of its own.
fn counts_as_attachment(subject: &Subject) -> bool {
    match subject {
        Subject::Code | Subject::Configuration | Subject::Role(..) => false,
        Subject::Function
        | Subject::Version
        | Subject::OldVersion(_)
        | Subject::PublishedLatest
        | Subject::Activation(_)
        | Subject::SmokeTest(_)
        | Subject::Rollout(_)
        | Subject::Outputs
        | Subject::Attachment(_) => true,
    }
}
