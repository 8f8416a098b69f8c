//! The attachments that a spec declares. They need nothing but the spec.

use std::collections::btree_map::Entry;

use super::expand::{Gaps, token};
use crate::api::alias::Alias;
use crate::api::function::FunctionSpec;
use crate::api::permission::Permission;
use crate::api::policy::DeletionPolicy;
use crate::api::triggers::Triggers;
use crate::model::attachment::{Attachment, Declared, Key, Kind, LogGroup, Routing, Wanted};
use crate::model::mapping::Mapping;
use crate::model::problem::Reason;
use crate::model::{permission, url};

/// `log_group` is the group that the function logs to.
pub fn declared(spec: &FunctionSpec, log_group: &str, gaps: &Gaps) -> Declared {
    let mut all = Collector { declared: Declared::new(), gaps };
    for (name, value) in &spec.tags {
        let key = Key::tag(name);
        let wanted = Wanted::new(key.path(name), Attachment::Tag(value.clone()));
        all.add(key, wanted, &format!("/tags/{}", token(name)));
    }
    for (kind, value) in [
        (
            Kind::ReservedConcurrency,
            spec.reserved_concurrent_executions.map(Attachment::ReservedConcurrency),
        ),
        (Kind::CodeSigning, spec.code_signing_config_arn.clone().map(Attachment::CodeSigning)),
        (
            Kind::RuntimeManagement,
            spec.runtime_management_config.clone().map(Attachment::RuntimeManagement),
        ),
        (Kind::Recursion, spec.recursive_loop.clone().map(Attachment::Recursion)),
        (Kind::Scaling, spec.function_scaling_config.clone().map(Attachment::Scaling)),
    ] {
        all.single(Key::of(None, kind), value, "");
    }
    if let Some(group) = &spec.managed_log_group {
        let key = Key::of(None, Kind::LogGroup).named(log_group);
        let value = LogGroup {
            retention_in_days: group.retention_in_days,
            kms_key_id: group.kms_key_id.clone(),
        };
        let retained = group.deletion_policy != Some(DeletionPolicy::Delete);
        let wanted = Wanted { retained, ..Wanted::new(key.path(""), Attachment::LogGroup(value)) };
        let name_is_missing = gaps.under("/loggingConfig").is_some();
        all.add(key, wanted, if name_is_missing { "/loggingConfig" } else { "/managedLogGroup" });
    }
    all.triggers(None, &spec.triggers, "");
    for (index, alias) in spec.aliases.iter().enumerate() {
        all.alias(alias, &format!("/aliases/{index}"));
    }
    all.declared
}

/// Each `at` is the JSON pointer of an entry in the spec, by which its gaps are found.
struct Collector<'a> {
    declared: Declared,
    gaps: &'a Gaps,
}

impl Collector<'_> {
    fn alias(&mut self, alias: &Alias, at: &str) {
        let key = Key::of(Some(&alias.name), Kind::Alias);
        let mut weights =
            alias.routing_config.iter().flat_map(|c| c.additional_version_weights.clone());
        let routing = Routing {
            version: alias.version.clone().unwrap_or_default(),
            weighted: weights.next(),
            description: alias.description.clone().unwrap_or_default(),
        };
        let provisioned =
            alias.provisioned_concurrent_executions.map(Attachment::ProvisionedConcurrency);
        self.single(key.sibling(Kind::ProvisionedConcurrency), provisioned, at);
        let rollout = format!("{at}/rollout");
        let own =
            if self.gaps.under(&rollout).is_some() { rollout } else { format!("{at}/description") };
        let wanted = Wanted::new(key.path(""), Attachment::Alias(routing));
        self.add(key, wanted, &own);
        self.triggers(Some(&alias.name), &alias.triggers, at);
    }

    fn triggers(&mut self, alias: Option<&str>, triggers: &Triggers, at: &str) {
        let invoke_config = triggers.event_invoke_config.clone().map(Attachment::InvokeConfig);
        self.single(Key::of(alias, Kind::InvokeConfig), invoke_config, at);

        let url_key = Key::of(alias, Kind::Url);
        if triggers.url.as_ref().is_some_and(|url| url.auth_type == "NONE") {
            for statement in permission::public_url() {
                let (key, mut wanted) = statement_of(alias, &statement);
                wanted.path = format!("{}.permissions[{}]", url_key.path(""), key.name);
                self.add(key, wanted, &format!("{at}/url/authType"));
            }
        }
        self.single(url_key, triggers.url.clone().map(url::normal).map(Attachment::Url), at);

        for (index, statement) in triggers.permissions.iter().enumerate() {
            let (key, wanted) = statement_of(alias, statement);
            self.add(key, wanted, &format!("{at}/permissions/{index}"));
        }
        for (index, source) in triggers.event_sources.iter().enumerate() {
            let mapping = Mapping::new(alias, source.settings.clone());
            let key = Key::of(alias, Kind::Mapping).named(&mapping.source());
            let (path, at) = (key.path(&source.name), format!("{at}/eventSources/{index}"));
            for (tag, value) in &source.tags {
                let wanted =
                    Wanted::new(format!("{path}.tags[{tag}]"), Attachment::Tag(value.clone()));
                self.add(key.mapping_tag(tag), wanted, &at);
            }
            self.add(key, Wanted::new(path, Attachment::Mapping(Box::new(mapping))), &at);
        }
    }

    fn single(&mut self, key: Key, value: Option<Attachment>, parent: &str) {
        if let Some(value) = value {
            let (wanted, at) =
                (Wanted::new(key.path(""), value), format!("{parent}/{}", key.kind.field()));
            self.add(key, wanted, &at);
        }
    }

    /// Two entries that say the same of one thing are one. Two that disagree hold it up.
    fn add(&mut self, key: Key, mut wanted: Wanted, at: &str) {
        if let Some(problem) = self.gaps.under(at) {
            wanted.value = Err(problem.clone());
        }
        match self.declared.entry(key) {
            Entry::Vacant(place) => drop(place.insert(wanted)),
            Entry::Occupied(mut first) if first.get().value != wanted.value => {
                first.get_mut().value = Err(Reason::InvalidSpec.because(format!(
                    "spec.{} and spec.{} are one thing in AWS, with different settings: remove one",
                    first.get().path,
                    wanted.path
                )));
            }
            Entry::Occupied(_) => {}
        }
    }
}

fn statement_of(alias: Option<&str>, statement: &Permission) -> (Key, Wanted) {
    let normal = permission::normal(statement);
    let id = statement.statement_id.clone().unwrap_or_else(|| permission::generated_id(&normal));
    let key = Key::of(alias, Kind::Permission).named(&id);
    let wanted = Wanted::new(key.path(&id), Attachment::Permission(normal));
    (key, wanted)
}
