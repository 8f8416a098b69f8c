//! The rights that one object needs over its life: to be created, changed and deleted.
//!
//! A version's number and a mapping's id are not known beforehand, so examples stand for them.

use std::collections::BTreeSet;

use super::actions::{self, On};
use crate::api::code::Code;
use crate::api::function::FunctionSpec;
use crate::api::layer::LayerSpec;
use crate::api::policy::{DeletionPolicy, ManagementPolicy};
use crate::api::status::Location;
use crate::model::attachment::{Attachment, Kind};
use crate::model::image::ImageUri;
use crate::model::partition;
use crate::model::queue::Queue;
use crate::model::right::Right;
use crate::model::role::name;
use crate::model::versions::PUBLISHED_LATEST;
use crate::resolve::{self, Expanded};

const ANY_VERSION: &str = "1";
const ANY_MAPPING: &str = "00000000-0000-0000-0000-000000000000";

/// `deletion` applies if the spec has no `deletionPolicy`.
pub fn of_function(
    expanded: &Expanded,
    at: &Location,
    deletion: DeletionPolicy,
) -> BTreeSet<Right> {
    let spec = &expanded.spec;
    let mut needs = Needs { rights: BTreeSet::new(), at };
    let function = at.function_arn(None);
    needs.add(actions::FUNCTION, &function);
    if spec.deletion_policy.unwrap_or(deletion) == DeletionPolicy::Delete {
        needs.add(actions::DELETE, &function);
        needs.add(actions::LIST_MAPPINGS, "*");
    }
    needs.configuration(spec);
    needs.releases(spec);
    needs.attachments(expanded);
    for alias in spec.aliases.iter().map(|alias| Some(alias.name.as_str())).chain([None]) {
        let loss = "a statement that makes a function public gets no warning";
        needs.add_optional(actions::READ_POLICY, &at.function_arn(alias), loss);
    }
    if let Some(code) = &spec.code {
        needs.code(code);
    }
    under(spec.management_policy.unwrap_or_default(), needs.rights)
}

pub fn of_layer(spec: &LayerSpec, at: &Location) -> BTreeSet<Right> {
    let mut needs = Needs { rights: BTreeSet::new(), at };
    let version = needs.layer_version(&at.name);
    needs.add(actions::PUBLISH_LAYER, &at.arn("lambda", &format!("layer:{}", at.name)));
    needs.add(actions::LIST_LAYER, "*");
    needs.add(actions::USE_LAYER, &version);
    if spec.version_history_limit.is_some() || spec.deletion_policy == Some(DeletionPolicy::Delete)
    {
        needs.add(actions::DELETE_LAYER, &version);
    }
    if !spec.permissions.is_empty() {
        needs.add(actions::of(Kind::LayerPermission).1, &version);
    }
    needs.code(&spec.code);
    needs.rights
}

/// Returns the rights for one of a function's managed roles. `to` is the service that runs as it.
pub fn of_role(
    role: &str,
    to: &'static str,
    at: &Location,
    boundary: Option<&str>,
) -> BTreeSet<Right> {
    let mut needs = Needs { rights: BTreeSet::new(), at };
    needs.add(&[actions::READ_ROLE, actions::TAG_ROLE].concat(), role);
    needs.add(&["iam:GetRole"], &role.replace(name::PATH, "/"));
    let right = |action: &&'static str| Right::new(action, &at.region, role);
    let passing = actions::PASS_ROLE.iter().map(|action| Right { passed_to: to, ..right(action) });
    let changing = actions::CHANGE_ROLE
        .iter()
        .map(|action| Right { boundary: boundary.map(Into::into), ..right(action) });
    needs.rights.extend(passing.chain(changing));
    needs.rights
}

/// Returns those of `rights` that an object under this policy uses.
pub fn under(policy: ManagementPolicy, mut rights: BTreeSet<Right>) -> BTreeSet<Right> {
    rights.retain(|right| policy == ManagementPolicy::Manage || actions::only_reads(right.action));
    rights
}

/// Returns the rights of the sweep for drift, for one function.
pub fn to_sweep(spec: &FunctionSpec, at: &Location) -> BTreeSet<Right> {
    let mut needs = Needs { rights: BTreeSet::new(), at };
    needs.add_optional(actions::SWEEP, "*", "drift takes more calls to find");
    for alias in &spec.aliases {
        let loss = "an alias that was moved by hand is found only by the resync";
        needs.add_optional(actions::READ_VERSION, &at.function_arn(Some(&alias.name)), loss);
    }
    needs.rights
}

/// Returns the rights with which a queue of notices is read.
pub fn to_read_notices(queue: &Queue) -> BTreeSet<Right> {
    let loss = Some("changes in AWS are found in minutes, and not in seconds");
    let right = |action| Right { loss, ..Right::new(action, &queue.region, &queue.to_string()) };
    actions::NOTICES.iter().copied().map(right).collect()
}

/// Returns the rights with which the operator assumes the role of an `AWSAccount`.
pub fn to_assume(role: &str, region: &str, has_session_tags: bool) -> BTreeSet<Right> {
    let tags = if has_session_tags { actions::TAG_SESSION } else { &[] };
    let right = |action| Right::new(action, region, role);
    actions::ASSUME.iter().chain(tags).copied().map(right).collect()
}

struct Needs<'a> {
    rights: BTreeSet<Right>,
    at: &'a Location,
}

impl Needs<'_> {
    /// A resource that waits for a reference is passed over.
    fn add(&mut self, actions: &[&'static str], resource: &str) {
        if resource.contains("$(") || !(resource == "*" || resource.starts_with("arn:")) {
            return;
        }
        let right = |action| Right::new(action, &self.at.region, resource);
        self.rights.extend(actions.iter().copied().map(right));
    }

    /// Adds those of the rights that are not needed anyway, with what is lost without them.
    fn add_optional(&mut self, actions: &[&'static str], resource: &str, loss: &'static str) {
        let mut more = Needs { rights: BTreeSet::new(), at: self.at };
        more.add(actions, resource);
        let optional = &more.rights - &self.rights;
        self.rights.extend(optional.into_iter().map(|right| Right { loss: Some(loss), ..right }));
    }

    fn add_each<'a>(
        &mut self,
        actions: &[&'static str],
        arns: impl IntoIterator<Item = &'a String>,
    ) {
        for arn in arns {
            self.add(actions, arn);
        }
    }

    fn layer_version(&self, name: &str) -> String {
        self.at.arn("lambda", &format!("layer:{name}:{ANY_VERSION}"))
    }

    fn code(&mut self, code: &Code) {
        let partition = partition::of(&self.at.region);
        if let Some(object) = &code.s3 {
            let bucket = format!("arn:{partition}:s3:::{}", object.bucket);
            self.add(actions::ZIP, &format!("{bucket}/{}", object.key));
            self.add(actions::BUCKET, &bucket);
        }
        if let Some(image) = code.image.as_ref().and_then(|image| ImageUri::parse(&image.uri)) {
            let ImageUri { region, account_id, repository, .. } = image;
            let arn = format!("arn:{partition}:ecr:{region}:{account_id}:repository/{repository}");
            self.add(actions::IMAGE, &arn);
        }
        self.add_each(actions::KEY_OF_ZIP, &code.source_kms_key_arn);
    }

    fn configuration(&mut self, spec: &FunctionSpec) {
        self.add_each(actions::PASS_ROLE, &spec.role);
        self.add_each(actions::KEY_OF_VARIABLES, &spec.kms_key_arn);
        // A `LambdaLayer` needs this right on its own versions.
        self.add_each(
            actions::USE_LAYER,
            spec.layers.iter().filter_map(|layer| layer.arn.as_ref()),
        );
        if spec.vpc_config.as_ref().is_some_and(|vpc| !vpc.subnet_ids.is_empty()) {
            self.add(actions::NETWORK, "*");
        }
        for mount in &spec.file_system_configs {
            match mount.arn.split_once("/access-point/") {
                Some((file_system, _)) => self.add(actions::S3_FILES, file_system),
                None => self.add(actions::EFS, &mount.arn),
            }
        }
        if let Some(config) = &spec.capacity_provider_config {
            let provider = &config.lambda_managed_instances_capacity_provider_config;
            self.add(actions::CAPACITY_PROVIDER, &provider.capacity_provider_arn);
        }
        if let Some(runtime) = &spec.runtime_config {
            let alias = format!("{}/alias/{}", runtime.runtime_arn, runtime.runtime_alias);
            self.add(actions::RUNTIME_ALIAS, &alias);
        }
    }

    fn releases(&mut self, spec: &FunctionSpec) {
        let function = self.at.function_arn(None);
        let version = self.at.function_arn(Some(ANY_VERSION));
        let has_instances = spec.capacity_provider_config.is_some();
        if spec.publishes() || has_instances {
            self.add(actions::PUBLISH, &function);
            self.add(actions::READ_VERSION, &version);
        }
        if spec.version_history_limit.is_some() || has_instances {
            self.add(actions::LIST_USES, &function);
            self.add(actions::LIST_MAPPINGS, "*");
        }
        if spec.version_history_limit.is_some() {
            self.add(actions::DELETE, &version);
        }
        // There a version that nothing uses is scaled to nothing.
        if has_instances {
            for version in [&version, &self.at.function_arn(Some(PUBLISHED_LATEST))] {
                self.add(actions::READ_VERSION, version);
                self.add(actions::of(Kind::Scaling).1, version);
            }
        }
        for alias in &spec.aliases {
            let rollout = alias.rollout.clone().unwrap_or_default();
            if rollout.smoke_test.is_some() {
                self.add(actions::SMOKE_TEST, &version);
            }
            if !rollout.alarms.is_empty() {
                self.add(actions::ALARMS, "*");
            }
            if !rollout.alarms.is_empty() && !rollout.steps.is_empty() {
                let loss = "an alarm that rings only between two reads is missed";
                self.add_optional(actions::ALARM_HISTORY, "*", loss);
            }
            if rollout.analysis.is_some() {
                self.add(actions::ANALYSIS, "*");
            }
            if !rollout.steps.is_empty() || alias.routing_config.is_some() {
                self.add(actions::READ_SPLIT_ALIAS, &self.at.function_arn(Some(&alias.name)));
            }
        }
    }

    fn attachments(&mut self, Expanded { spec, gaps }: &Expanded) {
        let default_group = format!("/aws/lambda/{}", self.at.name);
        let logging = spec.logging_config.as_ref();
        let group = logging.and_then(|it| it.log_group.as_ref()).unwrap_or(&default_group);
        let group_arn = self.at.arn("logs", &format!("log-group:{group}"));
        for (key, wanted) in resolve::attachments(spec, group, gaps) {
            let (on, own_actions) = actions::of(key.kind);
            let resource = match on {
                On::Function => self.at.function_arn(None),
                On::Alias => self.at.function_arn(key.qualifier.as_deref()),
                On::Version => self.at.function_arn(Some(ANY_VERSION)),
                On::Mapping => {
                    self.at.arn("lambda", &format!("event-source-mapping:{ANY_MAPPING}"))
                }
                On::LogGroup => group_arn.clone(),
                On::Elsewhere => continue,
                On::LayerVersion => self.layer_version(&self.at.name),
            };
            self.add(own_actions, &resource);
            if key.kind == Kind::LogGroup && !wanted.retained {
                self.add(actions::DELETE_LOG_GROUP, &resource);
            }
            if let Ok(attachment) = &wanted.value {
                self.named_by(attachment);
            }
        }
    }

    /// Adds the rights on what an attachment names, and those that take no resource.
    fn named_by(&mut self, attachment: &Attachment) {
        match attachment {
            Attachment::LogGroup(group) => {
                self.add(actions::LIST_LOG_GROUPS, "*");
                self.add_each(actions::KEY_OF_LOGS, &group.kms_key_id);
            }
            Attachment::Mapping(_) => {
                self.add(&[actions::CREATE_MAPPING, actions::LIST_MAPPINGS].concat(), "*");
            }
            Attachment::CodeSigning(config) => self.add(actions::SIGNING_CONFIG, config),
            Attachment::RuntimeManagement(config) => {
                // The versions of AWS's own runtimes need no right.
                let version = config.runtime_version_arn.iter();
                self.add_each(
                    actions::RUNTIME_VERSION,
                    version.filter(|it| it.contains(":runtime/")),
                );
            }
            Attachment::Alias(_)
            | Attachment::Recursion(_)
            | Attachment::Tag(_)
            | Attachment::ReservedConcurrency(_)
            | Attachment::ProvisionedConcurrency(_)
            | Attachment::Scaling(_)
            | Attachment::InvokeConfig(_)
            | Attachment::Url(_)
            | Attachment::Permission(_)
            | Attachment::ForeignStatement { .. }
            | Attachment::ScheduleRole(_)
            | Attachment::Wire(_)
            | Attachment::OfApi(_)
            | Attachment::Unavailable(_) => {}
        }
    }
}
