//! The attachments that a spec declares: aliases, URLs, permissions, event sources, tags, and the
//! other things that AWS sets with calls of their own. They need nothing but the spec.
//!
//! An attachment with a gap in it is still declared, with the gap's problem in place of its value.

use std::collections::btree_map::Entry;

use super::expand::{Gaps, pointer_token};
use super::mistakes;
use crate::api::alias::Alias;
use crate::api::function::FunctionSpec;
use crate::api::permission::Permission;
use crate::api::policy::DeletionPolicy;
use crate::api::triggers::Triggers;
use crate::limits::{ATTACHMENT_NAME_BYTES, ATTACHMENTS, KIB, WIRE_NAME_BYTES};
use crate::model::attachment::{Attachment, Declared, Key, Kind, LogGroup, Routing, Wanted};
use crate::model::mapping::Mapping;
use crate::model::problem::{Problem, Reason};
use crate::model::{permission, url};

/// Refuses a spec whose attachments are too many for a reconcile, or for a status to name. This
/// comes before [`declared`], as each tag of a mapping repeats the name of its source.
pub fn check_size(spec: &FunctionSpec) -> Result<(), Problem> {
    let mut count = spec.tags.len() + spec.aliases.len();
    let mut name_bytes = 0;
    for (_, triggers) in spec.all_triggers() {
        count += triggers.permissions.len() + triggers.count_in_other_services();
        name_bytes += triggers.count_in_other_services() * WIRE_NAME_BYTES;
        for source in &triggers.event_sources {
            let keys = 1 + source.tags.len();
            count += keys;
            name_bytes += keys * Mapping::new(None, source.settings.clone()).source().len();
            name_bytes += source.tags.keys().map(String::len).sum::<usize>();
        }
    }
    if count <= ATTACHMENTS && name_bytes <= ATTACHMENT_NAME_BYTES {
        return Ok(());
    }
    Err(Reason::InvalidSpec.because(format!(
        "the spec has {count} aliases, permissions, triggers and tags, whose sources and keys \
         take {} KiB, and the limit is {ATTACHMENTS} and {} KiB: declare fewer",
        name_bytes / KIB,
        ATTACHMENT_NAME_BYTES / KIB
    )))
}

/// Lists every attachment of a function. `log_group` is the group that the function logs to.
pub fn declared(spec: &FunctionSpec, log_group: &str, gaps: &Gaps) -> Declared {
    let mut all = Collector { declared: Declared::new(), gaps };
    all.tags(spec);
    for kind in Kind::all() {
        all.single(Key::of(None, kind), plain_field(spec, kind), "");
    }
    all.log_group(spec, log_group);
    all.triggers(None, &spec.triggers, "");
    for (index, alias) in spec.aliases.iter().enumerate() {
        all.alias(alias, &format!("/aliases/{index}"));
    }
    all.declared
}

/// Returns the attachment of `kind`, if that is just one field at the top of the spec.
fn plain_field(spec: &FunctionSpec, kind: Kind) -> Option<Attachment> {
    match kind {
        Kind::ReservedConcurrency => {
            spec.reserved_concurrent_executions.map(Attachment::ReservedConcurrency)
        }
        Kind::CodeSigning => spec.code_signing_config_arn.clone().map(Attachment::CodeSigning),
        Kind::RuntimeManagement => {
            spec.runtime_management_config.clone().map(Attachment::RuntimeManagement)
        }
        Kind::Recursion => spec.recursive_loop.clone().map(Attachment::Recursion),
        Kind::Scaling => spec.function_scaling_config.clone().map(Attachment::Scaling),
        // The methods of `Collector` declare most of these. Wires and their role have a module of
        // their own, and the rest is not a function's.
        Kind::Tag
        | Kind::LogGroup
        | Kind::Alias
        | Kind::ProvisionedConcurrency
        | Kind::InvokeConfig
        | Kind::Url
        | Kind::Permission
        | Kind::Mapping
        | Kind::MappingTag
        | Kind::LayerPermission
        | Kind::ScheduleRole
        | Kind::Wire(_)
        | Kind::OfApi(_) => None,
    }
}

/// Gathers the attachments. In its methods, `at` is the JSON pointer of an entry in the spec, by
/// which the entry's gaps are found.
struct Collector<'a> {
    declared: Declared,
    gaps: &'a Gaps,
}

impl Collector<'_> {
    fn tags(&mut self, spec: &FunctionSpec) {
        for (name, value) in &spec.tags {
            let key = Key::tag(name);
            let wanted = Wanted::new(key.path(name), Attachment::Tag(value.clone()));
            self.add(key, wanted, &format!("/tags/{}", pointer_token(name)));
        }
    }

    fn log_group(&mut self, spec: &FunctionSpec, name: &str) {
        let Some(group) = &spec.managed_log_group else { return };
        let key = Key::of(None, Kind::LogGroup).named(name);
        let value = LogGroup {
            retention_in_days: group.retention_in_days,
            kms_key_id: group.kms_key_id.clone(),
        };
        let retained = group.deletion_policy != Some(DeletionPolicy::Delete);
        let wanted = Wanted { retained, ..Wanted::new(key.path(""), Attachment::LogGroup(value)) };
        let wanted = wanted.unless(mistakes::of_log_group(name));
        let name_is_missing = self.gaps.under("/loggingConfig").is_some();
        self.add(key, wanted, if name_is_missing { "/loggingConfig" } else { "/managedLogGroup" });
    }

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
        // A gap in one of its triggers does not block the alias itself.
        let rollout = format!("{at}/rollout");
        let own_field =
            if self.gaps.under(&rollout).is_some() { rollout } else { format!("{at}/description") };
        let wanted = Wanted::new(key.path(""), Attachment::Alias(routing));
        let mistake = mistakes::of_alias(&wanted.path, alias);
        self.add(key, wanted.unless(mistake), &own_field);
        self.triggers(Some(&alias.name), &alias.triggers, at);
    }

    /// Adds the triggers of an alias, or of the function itself if `alias` is `None`.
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
            let mistake = mistakes::of_permission(&wanted.path, statement);
            self.add(key, wanted.unless(mistake), &format!("{at}/permissions/{index}"));
        }
        for (index, source) in triggers.event_sources.iter().enumerate() {
            let mapping = Mapping::new(alias, source.settings.clone());
            let key = Key::of(alias, Kind::Mapping).named(&mapping.source());
            let path = key.path(&source.name);
            let at = format!("{at}/eventSources/{index}");
            for (tag, value) in &source.tags {
                let mistake = mistakes::of_mapping_tag(&path, tag);
                let wanted =
                    Wanted::new(format!("{path}.tags[{tag}]"), Attachment::Tag(value.clone()));
                self.add(key.mapping_tag(tag), wanted.unless(mistake), &at);
            }
            let mistake = mistakes::of_mapping(&path, &mapping.settings);
            let wanted = Wanted::new(path, Attachment::Mapping(Box::new(mapping)));
            self.add(key, wanted.unless(mistake), &at);
        }
    }

    /// Adds an attachment of which there is at most one, from its field under `parent`.
    fn single(&mut self, key: Key, value: Option<Attachment>, parent: &str) {
        if let Some(value) = value {
            let wanted = Wanted::new(key.path(""), value);
            let at = format!("{parent}/{}", key.kind.field());
            self.add(key, wanted, &at);
        }
    }

    /// Adds an attachment. Two entries for the same thing in AWS count as one if they agree, and
    /// block it if they do not.
    fn add(&mut self, key: Key, mut wanted: Wanted, at: &str) {
        if let Some(problem) = self.gaps.under(at) {
            wanted.value = Err(problem.clone());
            wanted.has_gap = true;
        }
        match self.declared.entry(key) {
            Entry::Vacant(place) => {
                place.insert(wanted);
            }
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
