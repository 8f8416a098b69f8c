//! One step of a plan, described field by field.
//!
//! These types are also the shape of `-o json`, which is public: do not rename a field.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Value, json};

use super::role;
use crate::api::code::StorageMode;
use crate::export;
use crate::model::arn;
use crate::model::attachment::{Attachment, Existing, Key};
use crate::model::code::{Deployment, Packaging};
use crate::model::config::{Config, Field};
use crate::model::digest::Digest;
use crate::model::env::Env;
use crate::model::function::Live;
use crate::model::http_api::ApiWrite;
use crate::model::owner::OWNER_TAG;
use crate::model::role::state::RoleWrite;
use crate::model::step::{Action, Step};
use crate::model::versions::LATEST;
use crate::model::wire::value::Wire;

/// One step of the plan.
#[derive(Serialize)]
pub struct Entry {
    pub action: String,
    pub effect: Effect,
    /// Whether it takes something away: the whole of its subject, or a setting, variable or layer.
    pub removal: bool,
    /// Whether it grants access to everyone.
    pub public: bool,
    /// Whether it lets the function's role do more than before.
    pub widening: bool,
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Add,
    Change,
    Remove,
}

/// The old and the new value of one field. Null means that the field is absent.
#[derive(Serialize)]
pub struct Change {
    pub field: String,
    pub from: Value,
    pub to: Value,
}

pub fn entry(step: &Step, live: Option<&Live>) -> Entry {
    let mut changes = Vec::new();
    let path = step.paths.first().cloned().unwrap_or_default();
    let effect = match &step.action {
        Action::Create { config, code, tags, code_signing } => {
            compare(&mut changes, "", &Value::Null, &deployment(code));
            compare_settings(&mut changes, &Config::defaults(""), config, true);
            for (key, value) in tags.iter().filter(|(key, _)| *key != OWNER_TAG) {
                compare(&mut changes, &format!("tags[{key}]"), &Value::Null, &json!(value));
            }
            compare(&mut changes, "codeSigningConfigArn", &Value::Null, &json!(code_signing));
            Effect::Add
        }
        Action::Adopt { owner } => {
            let before = live.and_then(Live::owner).cloned();
            compare(&mut changes, &path, &json!(before), &json!(owner));
            Effect::Change
        }
        Action::Configure { config, .. } => {
            if let Some(live) = live {
                compare_settings(&mut changes, &live.config, config, false);
            }
            changes.retain(|change| step.paths.iter().any(|path| change.field.starts_with(path)));
            Effect::Change
        }
        Action::Deploy(code) => {
            let before = live.map(|live| code_fields(live.code.digest, &live.code.packaging));
            compare(&mut changes, "", &before.unwrap_or_default(), &deployment(code));
            Effect::Change
        }
        Action::Put { key, value, over } => {
            let before = old_value(key, over.as_deref());
            let after = shown(key, value);
            compare(&mut changes, &path, before.as_ref().unwrap_or(&Value::Null), &after);
            if before.is_some() { Effect::Change } else { Effect::Add }
        }
        Action::Remove { key, over } => {
            let before = old_value(key, over.as_deref());
            compare(&mut changes, &path, &before.unwrap_or_default(), &Value::Null);
            Effect::Remove
        }
        Action::Publish { .. } | Action::PublishLayer(_) | Action::SmokeTest { .. } => Effect::Add,
        Action::Prune(_) | Action::PruneLayer(_) | Action::Delete => Effect::Remove,
        Action::Role { write, .. } => match **write {
            RoleWrite::Put { over: None, .. } => Effect::Add,
            RoleWrite::Put { .. } | RoleWrite::Release => Effect::Change,
            RoleWrite::Delete { .. } => Effect::Remove,
        },
        Action::Api(write) => compare_api(&mut changes, &path, write),
    };
    let roles = role::before_and_after(&step.action);
    if let Some([from, to]) = &roles {
        let fields = role::changes(&path, from, to).into_iter();
        changes.extend(fields.map(|(field, from, to)| Change { field, from, to }));
    }
    let widening = roles.is_some_and(|[from, to]| role::widens(&from, &to));
    let configures =
        matches!(step.action, Action::Configure { .. } | Action::Role { .. } | Action::Api(_));
    let removal =
        effect == Effect::Remove || (configures && changes.iter().any(Change::takes_away));
    let later = if step.is_optional { ", later" } else { "" };
    let action = format!("{}{later}", step.describe().0);
    Entry { action, effect, removal, public: is_public(&step.action), widening, changes }
}

impl Change {
    fn takes_away(&self) -> bool {
        let items = |side: &Value| side.as_array().map_or(0, Vec::len);
        self.to.is_null() || items(&self.to) < items(&self.from)
    }
}

/// Returns the value that a write replaces. For a mapping's tag, `over` is the mapping and not the
/// tag, so there is none to show.
fn old_value(key: &Key, over: Option<&Existing>) -> Option<Value> {
    if key.tagged_mapping().is_some() {
        return None;
    }
    over.map(|over| shown(key, &over.value))
}

/// Returns an attachment as a spec writes it, and for a trigger also what it invokes.
fn shown(key: &Key, value: &Attachment) -> Value {
    let mut shown = export::attachment(value);
    let Some(members) = shown.as_object_mut() else { return shown };
    if let Attachment::Mapping(mapping) = value {
        members.insert("target".into(), json!(mapping.qualifier.as_deref().unwrap_or(LATEST)));
    } else if let Attachment::Wire(wire) = value {
        let target = Some(&wire.target).filter(|arn| !arn.is_empty());
        members
            .insert("target".into(), json!(target.map(|it| arn::qualifier(it).unwrap_or(LATEST))));
        members.extend(export::place_of_wire(key));
    }
    shown
}

fn compare_api(changes: &mut Vec<Change>, path: &str, write: &ApiWrite) -> Effect {
    match write {
        ApiWrite::Create { config, .. } => {
            compare(changes, "", &Value::Null, &export::api_config(config));
            Effect::Add
        }
        ApiWrite::Adopt { owner, .. } => {
            compare(changes, path, &Value::Null, &json!(owner));
            Effect::Change
        }
        ApiWrite::Configure { config, over, .. } => {
            compare(changes, "", &export::api_config(over), &export::api_config(config));
            Effect::Change
        }
        ApiWrite::Delete { .. } => Effect::Remove,
    }
}

/// Whether an action grants access to everyone.
fn is_public(action: &Action) -> bool {
    let Action::Put { value, over, .. } = action else { return false };
    match value {
        Attachment::Url(_) => {
            let was_open = over.as_ref().is_some_and(|over| is_open_url(&over.value));
            is_open_url(value) && !was_open
        }
        Attachment::Permission(permission) => permission.is_public(),
        Attachment::Wire(wire) => {
            wire.is_public()
                && !over.as_ref().and_then(|it| it.value.wire()).is_some_and(Wire::is_public)
        }
        Attachment::ScheduleRole(_)
        | Attachment::OfApi(_)
        | Attachment::Unavailable(_)
        | Attachment::LogGroup(_)
        | Attachment::Alias(_)
        | Attachment::CodeSigning(_)
        | Attachment::RuntimeManagement(_)
        | Attachment::Recursion(_)
        | Attachment::Tag(_)
        | Attachment::ReservedConcurrency(_)
        | Attachment::ProvisionedConcurrency(_)
        | Attachment::Scaling(_)
        | Attachment::InvokeConfig(_)
        | Attachment::ForeignStatement { .. }
        | Attachment::Mapping(_) => false,
    }
}

fn is_open_url(value: &Attachment) -> bool {
    matches!(value, Attachment::Url(url) if url.auth_type == "NONE")
}

fn deployment(code: &Deployment) -> Value {
    code_fields(Some(code.digest), &code.packaging)
}

fn code_fields(digest: Option<Digest>, packaging: &Packaging) -> Value {
    let by_reference = Some(packaging.storage).filter(|mode| *mode != StorageMode::Copy);
    json!({
        "code": {
            "sha256": digest.map(|digest| digest.hex()),
            "s3ObjectStorageMode": by_reference,
            "sourceKmsKeyArn": packaging.kms_key_arn,
        },
        "architectures": [packaging.architecture],
    })
}

/// Adds a change for each setting that differs. For a function that `is_new`, `from` has the
/// defaults, which are not shown as old values.
fn compare_settings(changes: &mut Vec<Change>, from: &Config, to: &Config, is_new: bool) {
    for field in to.differing(from) {
        let before = if is_new { Value::Null } else { export::setting(from, field) };
        compare(changes, field.path(), &before, &export::setting(to, field));
        if field == Field::Env {
            compare_variables(changes, &from.env, &to.env);
        }
    }
}

/// Adds a change for each variable that differs, by name only, as a value may be a secret.
fn compare_variables(changes: &mut Vec<Change>, from: &Env, to: &Env) {
    for name in to.differing(from) {
        let side = |env: &Env, placeholder: &str| {
            json!(env.names().any(|other| other == name).then_some(placeholder))
        };
        changes.push(Change {
            field: format!("env[{name}]"),
            from: side(from, "(old value)"),
            to: side(to, "(new value)"),
        });
    }
}

/// Adds a change for each field under `field` that differs. A list is compared as a whole.
fn compare(changes: &mut Vec<Change>, field: &str, from: &Value, to: &Value) {
    if from == to {
        return;
    }
    if [from, to].iter().all(|side| side.is_object() || side.is_null()) {
        let keys =
            [from, to].into_iter().filter_map(Value::as_object).flatten().map(|(key, _)| key);
        for key in keys.collect::<BTreeSet<_>>() {
            let [from, to] = [from, to].map(|side| side.get(key).unwrap_or(&Value::Null));
            compare(changes, format!("{field}.{key}").trim_start_matches('.'), from, to);
        }
    } else {
        changes.push(Change { field: field.into(), from: from.clone(), to: to.clone() });
    }
}
