//! A manifest for a live function. To apply it changes nothing in AWS but the owner's tag.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::attachments::{self, Members};
use super::prune::{escaped, pruned, without_defaults};
use super::snapshot::Snapshot;
use super::value::setting;
use crate::api::code::Architecture;
use crate::model::attachment::Kind;
use crate::model::config::{Config, Field};
use crate::model::image::ImageUri;
use crate::model::role;

const NAME_THE_SOURCE: &str = "Lambda does not tell where a zip came from. To deploy from here, \
                               take code out of ignoreChanges and name its source:";
const ON_VERSIONS: &str = "whatever is attached to a numbered version, and not to an alias, is \
                           not looked at and stays as it is";
const ON_A_MANAGED_ROLE: &str = "Its role is a managed one, which needs a permissions boundary to \
                                 be set. As role it keeps its rights; write managedRole to change \
                                 them.";
const ON_WIRES: &str = "Its triggers in other services need --allow-triggers or a grant. \
                        --no-triggers leaves them out, and as they are.";
const SCALING: &str = "functionScalingConfig belongs to a version and stays as it is: write it \
                       before you publish from here";

/// What to do with a function's environment variables.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Variables {
    /// Leave them out, and as they are in AWS
    Ignore,
    /// Print them in the manifest
    Plain,
    /// Print them as a Secret
    Secret,
}

/// The objects that describe one function, and the comments to print above them.
#[derive(Default)]
pub struct Manifest {
    /// The `LambdaFunction`, after the Secret with its variables if there is one.
    pub objects: Vec<Value>,
    /// What the user may want to do next.
    pub advice: Vec<String>,
    /// What the function has and the manifest cannot express.
    pub left_out: Vec<String>,
}

impl Manifest {
    pub fn on_owner(owner: &str) -> String {
        format!("It has an owner. To take it over, add adoptFrom: {owner}")
    }

    /// Makes the manifest of `function`. `metadata` goes on each object, and must have a name.
    pub fn of(function: &Snapshot, metadata: &Value, variables: Variables) -> Self {
        let mut builder = Builder {
            function,
            metadata,
            spec: Members::new(),
            ignored: Vec::new(),
            manifest: Self::default(),
        };
        // The fields and the comments are printed in this order.
        builder.add_location_and_policies();
        builder.add_code();
        builder.add_settings();
        builder.add_attachments();
        builder.add_aliases();
        builder.note_what_versions_have();
        builder.note_what_was_not_read();
        builder.add_variables(variables);
        builder.finish()
    }
}

struct Builder<'a> {
    function: &'a Snapshot,
    metadata: &'a Value,
    spec: Members,
    /// The paths for `ignoreChanges`.
    ignored: Vec<String>,
    manifest: Manifest,
}

impl Builder<'_> {
    fn set(&mut self, field: &str, value: Value) {
        self.spec.insert(field.into(), value);
    }

    fn advise(&mut self, line: impl Into<String>) {
        self.manifest.advice.push(line.into());
    }

    fn add_location_and_policies(&mut self) {
        let Snapshot { name, region, live, .. } = self.function;
        if self.metadata.get("name").is_none_or(|object_name| object_name != name) {
            self.set("functionName", json!(name));
        }
        self.set("region", json!(region));
        self.set("adoptionPolicy", json!("IfMatching"));
        self.set("deletionPolicy", json!("Retain"));
        if let Some(owner) = live.marks.as_ref().ok().and_then(|marks| marks.owner.as_ref()) {
            self.advise(Manifest::on_owner(owner));
        }
    }

    /// Pins an image by its digest. The source of a zip is unknown, so its code is ignored.
    fn add_code(&mut self) {
        let code = &self.function.live.code;
        let image = code.repository.as_deref().and_then(ImageUri::parse).zip(code.digest);
        if let Some((repository, digest)) = image {
            self.set("code", json!({"image": {"uri": repository.at(digest).to_string()}}));
        } else {
            self.ignored.push("code".into());
            let object = match &code.reference {
                Some(object) => json!(object),
                None => json!({"bucket": "BUCKET", "key": "KEY"}),
            };
            let source = pruned(json!({
                "s3": object,
                "sha256": code.digest.map(|digest| digest.hex()),
                "s3ObjectStorageMode": code.reference.is_some().then_some("REFERENCE"),
                "sourceKmsKeyArn": code.packaging.kms_key_arn,
            }));
            self.advise(NAME_THE_SOURCE);
            self.advise(format!("  code: {source}"));
        }
        if code.packaging.architecture != Architecture::default() {
            self.set("architectures", json!([code.packaging.architecture]));
        }
    }

    /// Adds the settings that differ from AWS's defaults.
    fn add_settings(&mut self) {
        let Snapshot { name, live, .. } = self.function;
        let defaults = Config::defaults(name);
        if role::name::is_managed(&live.config.role) {
            self.advise(ON_A_MANAGED_ROLE);
        }
        for &field in Field::ALL {
            let path = field.path();
            if live.unreadable.contains_key(&field) {
                self.ignored.push(path.into());
                self.manifest.left_out.push(format!("{path} cannot be decrypted, and is ignored"));
            } else {
                let value = setting(&live.config, field);
                self.set(path, pruned(without_defaults(value, &setting(&defaults, field))));
            }
        }
    }

    fn add_attachments(&mut self) {
        if self.function.attachments.present.keys().any(|key| key.kind.wire().is_some()) {
            self.advise(ON_WIRES);
        }
        let fields = self.export_attachments(None);
        self.spec.extend(fields);
    }

    fn add_aliases(&mut self) {
        let keys = self.function.attachments.present.keys();
        let mut aliases = Vec::new();
        for key in keys.filter(|key| key.kind == Kind::Alias) {
            let mut alias = Members::from_iter([("name".to_owned(), json!(key.qualifier))]);
            alias.extend(self.export_attachments(key.qualifier.as_deref()));
            aliases.push(Value::from(alias));
        }
        if !aliases.is_empty() {
            self.advise(
                "Its aliases are pinned. Remove an alias's version to have it follow the spec.",
            );
            self.set("aliases", aliases.into());
        }
    }

    /// Returns the fields for the attachments of `alias`, and notes those that cannot be expressed.
    fn export_attachments(&mut self, alias: Option<&str>) -> Members {
        let exported = attachments::export(self.function, alias);
        self.ignored.extend(exported.ignored);
        self.manifest.left_out.extend(exported.left_out);
        exported.fields
    }

    fn note_what_versions_have(&mut self) {
        if self.function.has_versions {
            self.manifest.left_out.push(ON_VERSIONS.into());
        }
        if self.function.live.config.capacity_provider.is_some() {
            self.manifest.left_out.push(SCALING.into());
        }
    }

    fn note_what_was_not_read(&mut self) {
        for (part, problem) in &self.function.unread {
            let line = format!("{part} could not be read, and stays as it is: {}", problem.message);
            self.manifest.left_out.push(line);
        }
        let faulty = self.function.faulty.iter();
        self.manifest
            .left_out
            .extend(faulty.map(|why| {
                format!("a trigger that stays as it is, as no spec may have it: {why}")
            }));
    }

    fn add_variables(&mut self, how: Variables) {
        let live = &self.function.live;
        let env = &live.config.env;
        if env.is_empty() || live.unreadable.contains_key(&Field::Env) {
            return;
        }
        match how {
            Variables::Ignore => {
                self.ignored.push("env".into());
                self.advise(
                    "Its variables are left as they are. --env plain or --env secret prints them.",
                );
            }
            Variables::Plain => {
                let entries =
                    env.expose().map(|(name, value)| json!({"name": name, "value": value}));
                self.set("env", entries.collect());
            }
            Variables::Secret => self.add_secret(&env.expose().collect()),
        }
    }

    fn add_secret(&mut self, variables: &BTreeMap<String, String>) {
        let mut metadata = self.metadata.as_object().cloned().unwrap_or_default();
        let object_name = metadata.get("name").and_then(Value::as_str).unwrap_or_default();
        let name = format!("{object_name}-env");
        metadata.insert("name".into(), json!(name));
        self.manifest.objects.push(json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": metadata,
            "stringData": variables,
        }));
        self.set("envFrom", json!([{"secretRef": {"name": name}}]));
    }

    fn finish(self) -> Manifest {
        let Self { metadata, mut spec, ignored, mut manifest, .. } = self;
        spec.insert("ignoreChanges".into(), pruned(ignored.into()));
        spec.retain(|_, value| !value.is_null());
        manifest.objects.push(json!({
            "apiVersion": "lambda-operator.dev/v1alpha1",
            "kind": "LambdaFunction",
            "metadata": metadata,
            "spec": escaped(spec.into()),
        }));
        manifest
    }
}
