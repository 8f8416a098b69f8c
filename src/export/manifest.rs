//! A manifest for a live function. To apply it changes nothing in AWS but the owner's tag.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::{attachment, pruned, setting, without};
use crate::api::code::Architecture;
use crate::model::attachment::{Attachment, Found, Key, Kind};
use crate::model::config::{Config, Field};
use crate::model::digest::Digest;
use crate::model::function::Live;
use crate::model::image::ImageUri;
use crate::model::owner::OWNER_TAG;
use crate::model::permission::{MARK, public_url};

const NAME_THE_SOURCE: &str = "Lambda does not tell where a zip came from. To deploy from here, take code out of ignoreChanges and name its source:";
const ON_VERSIONS: &str = "whatever hangs from a numbered version, and not from an alias, is not looked at and stays as it is";
const SCALING: &str = "functionScalingConfig belongs to a version and stays as it is: write it before you publish from here";

/// A function, and all that was found to hang from it.
pub struct Holdings {
    pub name: String,
    pub region: String,
    pub live: Live,
    pub found: Found,
    /// By the mapping's UUID.
    pub mapping_tags: BTreeMap<String, BTreeMap<String, String>>,
    pub has_versions: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Variables {
    /// Leave them out, and as they are in AWS
    Ignore,
    /// Print them in the manifest
    Plain,
    /// Print them as a Secret
    Secret,
}

pub struct Manifest {
    pub objects: Vec<Value>,
    /// How to go on from here.
    pub advice: Vec<String>,
    /// What the function has and the manifest cannot say.
    pub left_out: Vec<String>,
}

type Members = Map<String, Value>;

impl Manifest {
    /// `metadata` goes on each object, and has its name.
    pub fn of(function: &Holdings, metadata: &Value, variables: Variables) -> Self {
        let mut manifest = Self { objects: Vec::new(), advice: Vec::new(), left_out: Vec::new() };
        let (live, mut ignored) = (&function.live, Vec::new());
        let mut spec = Members::new();
        if metadata.get("name").is_none_or(|name| *name != function.name) {
            spec.insert("functionName".into(), json!(function.name));
        }
        spec.insert("region".into(), json!(function.region));
        spec.insert("adoptionPolicy".into(), json!("IfMatching"));
        spec.insert("deletionPolicy".into(), json!("Retain"));
        if let Some(owner) = live.marks.as_ref().ok().and_then(|marks| marks.owner.as_ref()) {
            manifest
                .advice
                .push(format!("It has an owner. To take it over, add adoptFrom: {owner}"));
        }

        manifest.code(live, &mut spec, &mut ignored);
        let defaults = Config::defaults(&function.name);
        for &field in Field::ALL {
            if live.unreadable.contains_key(&field) {
                ignored.push(field.path().to_owned());
                manifest
                    .left_out
                    .push(format!("{} cannot be decrypted, and is ignored", field.path()));
            } else {
                spec.insert(
                    field.path().into(),
                    pruned(without(setting(&live.config, field), &setting(&defaults, field))),
                );
            }
        }
        manifest.attachments(function, None, &mut spec, &mut ignored);
        let aliases = function.found.present.keys().filter(|key| key.kind == Kind::Alias);
        let aliases: Vec<Value> = aliases
            .map(|key| {
                let mut alias = Members::from_iter([("name".to_owned(), json!(key.qualifier))]);
                manifest.attachments(function, key.qualifier.as_deref(), &mut alias, &mut ignored);
                alias.into()
            })
            .collect();
        if !aliases.is_empty() {
            manifest.advice.push(
                "Its aliases are pinned. Remove an alias's version to have it follow the spec."
                    .into(),
            );
            spec.insert("aliases".into(), aliases.into());
        }
        manifest.left_out.extend(function.has_versions.then(|| ON_VERSIONS.into()));
        manifest.left_out.extend(live.config.capacity_provider.is_some().then(|| SCALING.into()));

        if !live.unreadable.contains_key(&Field::Env) {
            manifest.variables(live, metadata, variables, &mut spec, &mut ignored);
        }
        spec.insert("ignoreChanges".into(), pruned(ignored.into()));
        spec.retain(|_, value| !value.is_null());
        let spec = escaped(spec.into());
        manifest.objects.push(json!({
            "apiVersion": "lambda-operator.dev/v1alpha1", "kind": "LambdaFunction",
            "metadata": metadata, "spec": spec,
        }));
        manifest
    }

    fn code(&mut self, live: &Live, spec: &mut Members, ignored: &mut Vec<String>) {
        let image = live.code.repository.as_deref().and_then(ImageUri::parse).zip(live.code.digest);
        if let Some((repository, digest)) = image {
            spec.insert(
                "code".into(),
                json!({"image": {"uri": repository.at(digest).to_string()}}),
            );
        } else {
            ignored.push("code".into());
            let mode = live.code.reference.as_ref().map(|_| "REFERENCE");
            let object = live
                .code
                .reference
                .as_ref()
                .map_or(json!({"bucket": "BUCKET", "key": "KEY"}), |object| json!(object));
            let source = pruned(json!({
                "s3": object,
                "sha256": live.code.digest.map(|digest| digest.hex()),
                "s3ObjectStorageMode": mode,
                "sourceKmsKeyArn": live.code.packaging.kms_key_arn,
            }));
            self.advice.extend([NAME_THE_SOURCE.into(), format!("  code: {source}")]);
        }
        if live.code.packaging.architecture != Architecture::default() {
            spec.insert("architectures".into(), json!([live.code.packaging.architecture]));
        }
    }

    fn variables(
        &mut self,
        live: &Live,
        metadata: &Value,
        how: Variables,
        spec: &mut Members,
        ignored: &mut Vec<String>,
    ) {
        let env = &live.config.env;
        match how {
            _ if env.is_empty() => {}
            Variables::Ignore => {
                ignored.push("env".into());
                self.advice.push(
                    "Its variables are left as they are. --env plain or --env secret prints them."
                        .into(),
                );
            }
            Variables::Plain => {
                spec.insert(
                    "env".into(),
                    env.expose()
                        .map(|(name, value)| json!({"name": name, "value": value}))
                        .collect(),
                );
            }
            Variables::Secret => {
                let mut metadata = metadata.as_object().cloned().unwrap_or_default();
                let name = format!(
                    "{}-env",
                    metadata.get("name").and_then(Value::as_str).unwrap_or_default()
                );
                metadata.insert("name".into(), json!(name));
                let data: BTreeMap<_, _> = env.expose().collect();
                self.objects.push(json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": data}));
                spec.insert("envFrom".into(), json!([{"secretRef": {"name": name}}]));
            }
        }
    }

    fn attachments(
        &mut self,
        function: &Holdings,
        alias: Option<&str>,
        into: &mut Members,
        ignored: &mut Vec<String>,
    ) {
        let all: Vec<_> = function
            .found
            .present
            .iter()
            .filter(|(key, _)| key.qualifier.as_deref() == alias)
            .collect();
        let has = |wanted: &dyn Fn(&Attachment) -> bool| {
            all.iter().any(|(_, existing)| wanted(&existing.value))
        };
        let is_public =
            has(&|value| matches!(value, Attachment::Url(url) if url.auth_type == "NONE"));
        let public = public_url().map(Attachment::Permission);
        let is_whole = is_public && public.iter().all(|statement| has(&|value| value == statement));
        if is_public && !is_whole {
            let path = Key::of(alias, Kind::Url).path("");
            self.left_out.push(format!("{path} lacks a statement that a public URL needs, and is ignored so that none is added"));
            ignored.push(path);
        }

        let (mut tags, mut permissions, mut sources) = (Members::new(), Vec::new(), Vec::new());
        let mut names = BTreeSet::new();
        for (key, existing) in &all {
            let mut entry = Members::new();
            let (list, value) = match (key.kind, attachment(&existing.value)) {
                (_, Value::Null) => continue,
                (Kind::Tag, value) => {
                    tags.extend(is_users(&key.name).then(|| (key.name.clone(), value)));
                    continue;
                }
                (Kind::Alias, Value::Object(members)) => {
                    into.extend(members);
                    continue;
                }
                (Kind::Permission, _) if is_whole && public.contains(&existing.value) => continue,
                (Kind::Permission, Value::Object(value)) => {
                    entry.extend(
                        (!key.name.starts_with(MARK))
                            .then(|| ("statementId".to_owned(), json!(key.name))),
                    );
                    (&mut permissions, value)
                }
                (Kind::Permission, _) => {
                    self.left_out.push(format!(
                        "{} is a statement that AddPermission cannot express, and stays as it is",
                        key.path(&key.name)
                    ));
                    continue;
                }
                (Kind::Mapping, Value::Object(value)) => {
                    entry.insert("name".into(), json!(entry_name(&key.name, &mut names)));
                    let tags = function
                        .mapping_tags
                        .get(&existing.handle)
                        .into_iter()
                        .flatten()
                        .filter(|(key, _)| is_users(key));
                    let tags: Members =
                        tags.map(|(key, value)| (key.clone(), json!(value))).collect();
                    entry.extend((!tags.is_empty()).then(|| ("tags".to_owned(), tags.into())));
                    (&mut sources, value)
                }
                (kind, value) => {
                    into.insert(kind.field().into(), value);
                    continue;
                }
            };
            entry.extend(value);
            list.push(Value::from(entry));
        }
        into.extend((!tags.is_empty()).then(|| ("tags".to_owned(), tags.into())));
        let lists = [("permissions", permissions), ("eventSources", sources)]
            .into_iter()
            .filter(|(_, list)| !list.is_empty());
        into.extend(lists.map(|(field, list)| (field.to_owned(), list.into())));
    }
}

fn is_users(tag: &str) -> bool {
    let ours = OWNER_TAG.trim_end_matches("owner");
    !tag.starts_with("aws:") && !tag.starts_with(ours)
}

/// The name of the queue, stream, table or topic, made unique.
fn entry_name(source: &str, taken: &mut BTreeSet<String>) -> String {
    let source_alone = source.split("/stream/").next().unwrap_or(source);
    let last = source_alone.rsplit([':', '/', ' ']).next().unwrap_or_default();
    let name: String = last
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

/// A `$(` that AWS holds is text, and must not be read as a reference.
fn escaped(value: Value) -> Value {
    match value {
        Value::String(text) => text.replace("$(", "$$(").into(),
        Value::Array(items) => items.into_iter().map(escaped).collect(),
        Value::Object(members) => {
            members.into_iter().map(|(key, member)| (key, escaped(member))).collect()
        }
        other => other,
    }
}
