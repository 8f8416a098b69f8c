//! The attachments that a spec declares. They need nothing but the spec.

use std::collections::btree_map::Entry;

use crate::api::attachment::{Permission, Triggers};
use crate::api::function::FunctionSpec;
use crate::api::policy::DeletionPolicy;
use crate::model::attachment::{Attachment, Declared, Key, Kind, LogGroup, Routing, Wanted};
use crate::model::mapping::Mapping;
use crate::model::problem::Reason;
use crate::model::{permission, url};

/// `log_group` is the group that the function logs to.
pub fn declared(spec: &FunctionSpec, log_group: &str) -> Declared {
    let mut all = Declared::new();
    for (name, value) in &spec.tags {
        let key = Key::tag(name);
        add(&mut all, key.clone(), Wanted::new(key.path(name), Attachment::Tag(value.clone())));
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
        single(&mut all, Key::of(None, kind), value);
    }
    if let Some(group) = &spec.managed_log_group {
        let key = Key::of(None, Kind::LogGroup).named(log_group);
        let value = LogGroup {
            retention_in_days: group.retention_in_days,
            kms_key_id: group.kms_key_id.clone(),
        };
        let retained = group.deletion_policy != Some(DeletionPolicy::Delete);
        add(
            &mut all,
            key.clone(),
            Wanted { retained, ..Wanted::new(key.path(""), Attachment::LogGroup(value)) },
        );
    }
    triggers(&mut all, None, &spec.triggers);

    for alias in &spec.aliases {
        let key = Key::of(Some(&alias.name), Kind::Alias);
        let weights =
            alias.routing_config.iter().flat_map(|c| c.additional_version_weights.clone());
        let routing = Routing {
            version: alias.version.clone().unwrap_or_default(),
            weighted: weights.into_iter().next(),
            description: alias.description.clone().unwrap_or_default(),
        };
        let provisioned =
            alias.provisioned_concurrent_executions.map(Attachment::ProvisionedConcurrency);
        single(&mut all, key.sibling(Kind::ProvisionedConcurrency), provisioned);
        single(&mut all, key, Some(Attachment::Alias(routing)));
        triggers(&mut all, Some(&alias.name), &alias.triggers);
    }
    all
}

fn triggers(all: &mut Declared, alias: Option<&str>, triggers: &Triggers) {
    let invoke_config = triggers.event_invoke_config.clone().map(Attachment::InvokeConfig);
    single(all, Key::of(alias, Kind::InvokeConfig), invoke_config);

    let url_key = Key::of(alias, Kind::Url);
    if triggers.url.as_ref().is_some_and(|url| url.auth_type == "NONE") {
        for statement in permission::public_url() {
            let (key, mut wanted) = statement_of(alias, &statement);
            wanted.path = format!("{}.permissions[{}]", url_key.path(""), key.name);
            add(all, key, wanted);
        }
    }
    single(all, url_key, triggers.url.clone().map(url::normal).map(Attachment::Url));

    for statement in &triggers.permissions {
        let (key, wanted) = statement_of(alias, statement);
        add(all, key, wanted);
    }
    for source in &triggers.event_sources {
        let mapping = Mapping::new(alias, source.settings.clone());
        let key = Key::of(alias, Kind::Mapping).named(&mapping.source());
        let path = key.path(&source.name);
        for (tag, value) in &source.tags {
            add(
                all,
                key.mapping_tag(tag),
                Wanted::new(format!("{path}.tags[{tag}]"), Attachment::Tag(value.clone())),
            );
        }
        add(all, key, Wanted::new(path, Attachment::Mapping(Box::new(mapping))));
    }
}

fn statement_of(alias: Option<&str>, statement: &Permission) -> (Key, Wanted) {
    let normal = permission::normal(statement);
    let id = statement.statement_id.clone().unwrap_or_else(|| permission::generated_id(&normal));
    let key = Key::of(alias, Kind::Permission).named(&id);
    let wanted = Wanted::new(key.path(&id), Attachment::Permission(normal));
    (key, wanted)
}

fn single(all: &mut Declared, key: Key, value: Option<Attachment>) {
    if let Some(value) = value {
        let wanted = Wanted::new(key.path(""), value);
        add(all, key, wanted);
    }
}

/// Two entries that say the same of one thing are one. Two that disagree hold it up.
fn add(all: &mut Declared, key: Key, wanted: Wanted) {
    match all.entry(key) {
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
