//! A plan, step by step and field by field. This is also the shape of `-o json`, which is public.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Value, json};

use crate::api::code::StorageMode;
use crate::export;
use crate::manifest::Document;
use crate::model::attachment::{Attachment, Existing, Key};
use crate::model::code::{Deployment, Packaging};
use crate::model::config::{Config, Field};
use crate::model::digest::Digest;
use crate::model::function::Live;
use crate::model::owner::OWNER_TAG;
use crate::model::plan::Plan;
use crate::model::problem::{Class, Problem, Reason};
use crate::model::step::{Action, Step, Subject};
use crate::target::survey::Survey;

#[derive(Default, Serialize)]
pub struct Preview {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub location: Option<String>,
    /// Why the steps would not be run.
    pub held: Option<String>,
    pub steps: Vec<Entry>,
    pub notes: Vec<Note>,
    pub error: Option<String>,
    #[serde(skip)]
    pub throttled: Option<Problem>,
}

#[derive(Serialize)]
pub struct Entry {
    pub action: String,
    pub effect: Effect,
    /// It takes something away: the whole of its subject, or a setting, variable or layer.
    pub removal: bool,
    /// It lets anyone in.
    pub public: bool,
    pub changes: Vec<Change>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Add,
    Change,
    Remove,
}

/// A side that is null is absent.
#[derive(Serialize)]
pub struct Change {
    pub field: String,
    pub from: Value,
    pub to: Value,
}

#[derive(Serialize, PartialEq, Eq)]
pub struct Note {
    /// `then`, `waits`, `blocked` or `unknown`.
    pub r#type: &'static str,
    pub message: String,
}

impl Preview {
    pub fn of(document: &Document, default_namespace: &str) -> Self {
        let namespace = document.namespace(default_namespace).into();
        Self {
            kind: document.kind().into(),
            namespace,
            name: document.name().into(),
            ..Self::default()
        }
    }

    pub fn differs(&self) -> bool {
        !self.steps.is_empty() || !self.notes.is_empty()
    }

    /// A read of the object itself that failed is an error. Anything else is an answer.
    pub fn cut_short(mut self, problem: &Problem) -> Self {
        if problem.unsure && problem.reason != Reason::DependencyMissing {
            self.error = Some(problem.message.clone());
        } else {
            self.note(problem);
        }
        self
    }

    pub fn add(&mut self, plan: &Plan, live: Option<&Live>) {
        // Tags and the signing requirement come with the creation.
        let mut born_with = BTreeSet::new();
        for step in &plan.steps {
            let entry = entry(step, live);
            if let Action::Create { .. } = step.action {
                born_with.extend(entry.changes.iter().map(|change| change.field.clone()));
            } else if step.paths.iter().any(|path| born_with.contains(path)) {
                continue;
            }
            self.steps.push(entry);
        }
        match &plan.veto {
            Some(veto) if !self.steps.is_empty() => self.held = Some(veto.message.clone()),
            Some(veto) => self.note(veto),
            None => {}
        }
        for (_, problem) in &plan.obstacles {
            self.note(problem);
        }
    }

    /// A plan ends where AWS has to confirm something first.
    pub fn add_what_follows(&mut self, Survey { desired, plan, .. }: &Survey) {
        let changes =
            [Subject::Configuration, Subject::Code].iter().any(|subject| plan.is_open(subject));
        if desired.publish && (changes || plan.steps.iter().any(|step| step.action.is_creation())) {
            self.notes.insert(
                0,
                Note {
                    r#type: "then",
                    message: "publish a version, unless one has this content".into(),
                },
            );
        }
    }

    fn note(&mut self, problem: &Problem) {
        if problem.reason == Reason::Throttled {
            self.throttled = Some(problem.clone());
        }
        let r#type = match problem.class() {
            _ if problem.unsure => "unknown",
            Class::Progress => "then",
            Class::Wait | Class::Retry => "waits",
            Class::Stall | Class::Suspended => "blocked",
        };
        let note = Note { r#type, message: problem.message.clone() };
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

fn entry(step: &Step, live: Option<&Live>) -> Entry {
    let mut changes = Vec::new();
    let path = step.paths.first().cloned().unwrap_or_default();
    let effect = match &step.action {
        Action::Create { config, code, tags, code_signing } => {
            compare(&mut changes, "", &Value::Null, &deployment(code));
            settings(&mut changes, &Config::defaults(""), config, true);
            for (key, value) in tags.iter().filter(|(key, _)| *key != OWNER_TAG) {
                compare(&mut changes, &format!("tags[{key}]"), &Value::Null, &json!(value));
            }
            compare(&mut changes, "codeSigningConfigArn", &Value::Null, &json!(code_signing));
            Effect::Add
        }
        Action::Adopt { owner } => {
            let before = live.and_then(|live| live.marks.as_ref().ok()?.owner.clone());
            compare(&mut changes, &path, &json!(before), &json!(owner));
            Effect::Change
        }
        Action::Configure { config, .. } => {
            if let Some(live) = live {
                settings(&mut changes, &live.config, config, false);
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
            compare(&mut changes, &path, before.as_ref().unwrap_or(&Value::Null), &shown(value));
            if before.is_some() { Effect::Change } else { Effect::Add }
        }
        Action::Remove { key, over } => {
            let before = old_value(key, over.as_deref());
            compare(&mut changes, &path, &before.unwrap_or_default(), &Value::Null);
            Effect::Remove
        }
        Action::Publish { .. } | Action::PublishLayer(_) | Action::SmokeTest { .. } => Effect::Add,
        Action::Prune(_) | Action::PruneLayer(_) | Action::Delete => Effect::Remove,
    };
    let configures = matches!(step.action, Action::Configure { .. });
    let removal =
        effect == Effect::Remove || (configures && changes.iter().any(Change::takes_away));
    Entry { action: step.describe().0, effect, removal, public: is_public(&step.action), changes }
}

impl Change {
    fn takes_away(&self) -> bool {
        let items = |side: &Value| side.as_array().map_or(0, Vec::len);
        self.to.is_null() || items(&self.to) < items(&self.from)
    }
}

/// A write to a mapping's tag goes to the mapping, which is not its old value.
fn old_value(key: &Key, over: Option<&Existing>) -> Option<Value> {
    over.filter(|_| key.tagged_mapping().is_none()).map(|over| shown(&over.value))
}

fn shown(value: &Attachment) -> Value {
    let mut shown = export::attachment(value);
    if let (Attachment::Mapping(mapping), Some(members)) = (value, shown.as_object_mut()) {
        members.insert("target".into(), json!(mapping.qualifier.as_deref().unwrap_or("$LATEST")));
    }
    shown
}

fn is_public(action: &Action) -> bool {
    match action {
        Action::Put { value: Attachment::Url(url), over, .. } => {
            let was = |over: &Attachment| matches!(over, Attachment::Url(before) if before.auth_type == "NONE");
            url.auth_type == "NONE" && !over.as_ref().is_some_and(|over| was(&over.value))
        }
        Action::Put { value: Attachment::Permission(p), .. } => {
            p.principal == "*"
                && [&p.source_arn, &p.source_account, &p.principal_org_id]
                    .iter()
                    .all(|limit| limit.is_none())
        }
        _ => false,
    }
}

fn deployment(code: &Deployment) -> Value {
    code_fields(Some(code.digest), &code.packaging)
}

fn code_fields(digest: Option<Digest>, packaging: &Packaging) -> Value {
    let by_reference = Some(packaging.storage).filter(|mode| *mode != StorageMode::Copy);
    json!({
        "code": {"sha256": digest.map(|digest| digest.hex()), "s3ObjectStorageMode": by_reference, "sourceKmsKeyArn": packaging.kms_key_arn},
        "architectures": [packaging.architecture],
    })
}

/// Variables are shown by name only.
fn settings(changes: &mut Vec<Change>, from: &Config, to: &Config, is_new: bool) {
    for field in to.differing(from) {
        let before = if is_new { Value::Null } else { export::setting(from, field) };
        compare(changes, field.path(), &before, &export::setting(to, field));
        for name in to.env.differing(&from.env).into_iter().filter(|_| field == Field::Env) {
            let side = |config: &Config, word: &str| {
                json!(config.env.names().any(|other| other == name).then_some(word))
            };
            changes.push(Change {
                field: format!("env[{name}]"),
                from: side(from, "(old value)"),
                to: side(to, "(new value)"),
            });
        }
    }
}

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
