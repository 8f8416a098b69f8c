//! The attachments of a function, or of one of its aliases, as fields of a spec.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use super::snapshot::Snapshot;
use super::value::attachment;
use super::wires;
use crate::api::status::Location;
use crate::model::attachment::{Attachment, Existing, Key, Kind};
use crate::model::digest::Digest;
use crate::model::owner::OWNER_TAG;
use crate::model::permission::{MARK, public_url};
use crate::model::role;
use crate::model::wire::id::WireId;
use crate::model::wire::{mark, statement};

pub type Members = Map<String, Value>;

/// What the attachments of a function, or of one alias, add to a manifest.
#[derive(Default)]
pub struct Exported {
    /// Fields for the spec, or for the alias's entry in it.
    pub fields: Members,
    /// Paths for `ignoreChanges`.
    pub ignored: Vec<String>,
    /// A sentence for each attachment that the manifest cannot express.
    pub left_out: Vec<String>,
}

/// Exports the attachments of `alias`, or of the function itself if that is `None`.
pub fn export(function: &Snapshot, alias: Option<&str>) -> Exported {
    let present = function.attachments.present.iter();
    let all: Vec<_> = present.filter(|(key, _)| key.qualifier.as_deref() == alias).collect();
    let mut exported = Exported::default();
    let mut implied = exported.statements_implied_by_url(&all, alias);
    implied.extend(exported.add_wires(&function.location(), &all));

    let mut tags = Members::new();
    let mut permissions = Vec::new();
    let mut event_sources = Vec::new();
    let mut source_names = BTreeSet::new();
    for (key, existing) in all {
        let value = attachment(&existing.value);
        if value.is_null() {
            continue;
        }
        match key.kind {
            Kind::Tag if is_users_tag(&key.name) => {
                tags.insert(key.name.clone(), value);
            }
            Kind::Tag | Kind::Wire(_) | Kind::ScheduleRole | Kind::OfApi(_) => {}
            Kind::Alias => exported.fields.extend(members(value)),
            Kind::Permission if implied.contains(&existing.value) => {}
            Kind::Permission if value.is_object() => permissions.push(permission(key, value)),
            Kind::Permission => exported.left_out.push(format!(
                "{} is a statement that AddPermission cannot express, and stays as it is",
                key.path(&key.name)
            )),
            Kind::Mapping => {
                let name = entry_name(&key.name, &mut source_names);
                event_sources.push(event_source(function, existing, &name, value));
            }
            Kind::LogGroup
            | Kind::CodeSigning
            | Kind::RuntimeManagement
            | Kind::Recursion
            | Kind::ReservedConcurrency
            | Kind::ProvisionedConcurrency
            | Kind::Scaling
            | Kind::InvokeConfig
            | Kind::Url
            | Kind::MappingTag
            | Kind::LayerPermission => {
                exported.fields.insert(key.kind.field().into(), value);
            }
        }
    }

    if !tags.is_empty() {
        exported.fields.insert("tags".into(), tags.into());
    }
    for (field, list) in [("permissions", permissions), ("eventSources", event_sources)] {
        if !list.is_empty() {
            exported.fields.insert(field.into(), list.into());
        }
    }
    exported
}

impl Exported {
    /// Adds an entry for each wire, and returns the statements that those declare by themselves.
    fn add_wires(&mut self, function: &Location, all: &[(&Key, &Existing)]) -> Vec<Attachment> {
        let mut implied = Vec::new();
        let mut names = BTreeSet::new();
        for (key, existing) in all {
            let Some(wire) = existing.value.wire() else { continue };
            let needed = WireId::of(key).and_then(|id| statement::needed(function, id));
            let is_let_in = needed.as_ref().is_none_or(|needed| {
                all.iter().any(|(_, other)| {
                    let Attachment::Permission(other) = &other.value else { return false };
                    statement::covers(other, needed)
                })
            });
            let title = &wires::title(function, key, wire);
            if wire.is_irregular || !is_let_in {
                let why = if is_let_in {
                    "has a setting that no spec can have"
                } else {
                    "has no statement that lets it in"
                };
                self.left_out.push(format!("{} {why}, and stays as it is", key.path(title)));
                continue;
            }
            implied.extend(needed.map(Attachment::Permission));
            let entry =
                wire_entry(function, key, existing, &unique_name(title, &key.name, &mut names));
            let list = self.fields.entry(key.kind.field()).or_insert(json!([]));
            list.as_array_mut().into_iter().for_each(|list| list.push(entry.clone()));
        }
        implied
    }

    /// Returns the statements that need no entry, because a public URL declares them by itself.
    ///
    /// A public URL that lacks one of them is ignored instead, or applying the manifest would add
    /// the statement.
    fn statements_implied_by_url(
        &mut self,
        all: &[(&Key, &Existing)],
        alias: Option<&str>,
    ) -> Vec<Attachment> {
        let values = || all.iter().map(|(_, existing)| &existing.value);
        let is_public =
            values().any(|value| matches!(value, Attachment::Url(url) if url.auth_type == "NONE"));
        if !is_public {
            return Vec::new();
        }
        let statements = public_url().map(Attachment::Permission);
        if statements.iter().all(|statement| values().any(|value| value == statement)) {
            return statements.into();
        }
        let path = Key::of(alias, Kind::Url).path("");
        self.left_out.push(format!(
            "{path} is ignored so that no statement is added, as one that a public URL needs was \
             not found"
        ));
        self.ignored.push(path);
        Vec::new()
    }
}

/// Makes an entry of a list of wires. It leaves out a name that the operator would choose itself.
fn wire_entry(function: &Location, key: &Key, existing: &Existing, name: &str) -> Value {
    let mut entry = Members::from_iter([("name".into(), json!(name))]);
    entry.extend(wires::place(key));
    entry.extend(members(attachment(&existing.value)));
    let own =
        [mark::name(function, key.qualifier.as_deref(), name), role::name::of_schedules(function)];
    entry.retain(|field, value| {
        !["ruleName", "scheduleName", "roleArn"].contains(&field.as_str())
            || own.iter().all(|own| value != own)
    });
    // The handle of a route is the owner tag of its API, which ends in the name of an `HTTPAPI`.
    if let (Some(api), Some((_, object))) = (entry.get_mut("api"), existing.handle.rsplit_once('/'))
    {
        *api = json!({"name": object});
    }
    entry.into()
}

/// Makes an entry of `permissions`. It names its statement's id, unless the operator generated it.
fn permission(key: &Key, statement: Value) -> Value {
    let mut entry = Members::new();
    if !key.name.starts_with(MARK) {
        entry.insert("statementId".into(), json!(key.name));
    }
    entry.extend(members(statement));
    entry.into()
}

/// Makes an entry of `eventSources`.
fn event_source(function: &Snapshot, mapping: &Existing, name: &str, settings: Value) -> Value {
    let mut entry = Members::new();
    entry.insert("name".into(), json!(name));
    let tags: Members = (function.mapping_tags.get(&mapping.handle).into_iter().flatten())
        .filter(|(key, _)| is_users_tag(key))
        .map(|(key, value)| (key.clone(), json!(value)))
        .collect();
    if !tags.is_empty() {
        entry.insert("tags".into(), tags.into());
    }
    entry.extend(members(settings));
    entry.into()
}

fn members(object: Value) -> Members {
    if let Value::Object(members) = object { members } else { Members::new() }
}

/// Whether a tag is neither AWS's nor the operator's.
pub fn is_users_tag(tag: &str) -> bool {
    let ours = OWNER_TAG.trim_end_matches("owner");
    !tag.starts_with("aws:") && !tag.starts_with(ours)
}

/// Names an event source after its queue, stream, table or topic.
fn entry_name(source: &str, taken: &mut BTreeSet<String>) -> String {
    let source_alone = source.split("/stream/").next().unwrap_or(source);
    unique_name(source_alone.rsplit([':', '/', ' ']).next().unwrap_or_default(), source, taken)
}

/// Makes the name of an entry of `title`. One that is `taken` gets a hash of `source` as a suffix.
fn unique_name(title: &str, source: &str, taken: &mut BTreeSet<String>) -> String {
    let name: String = title
        .chars()
        .take(50)
        .map(|c| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' })
        .collect();
    if taken.insert(name.clone()) {
        name
    } else {
        format!("{name}-{}", Digest::of(source).short(6))
    }
}
