//! The `LambdaFunction` kind.
//!
//! Its spec declares the code, the configuration, and the *attachments*: aliases, URL, permissions,
//! event sources and all else that AWS manages through calls of its own.

use std::collections::{BTreeMap, BTreeSet};

use kube::CustomResource;
use schemars::JsonSchema;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::alias::Alias;
use super::code::{Architecture, Code, LocalRef};
use super::env::{EnvFrom, EnvVar};
use super::log_group::ManagedLogGroup;
use super::policy::{AdoptionPolicy, DeletionPolicy, ManagementPolicy};
use super::reference::{Outputs, Reference};
use super::role::ManagedRole;
use super::rules::{
    Rule, arn, choices, duration, each, keyed_by, kms_key_arn, region, role_arn, rule, tags, text,
};
use super::runtime_management::RuntimeManagement;
use super::scaling::Scaling;
use super::settings::{
    AcceleratorConfig, CapacityProviderConfig, DeadLetterConfig, DurableConfig, EphemeralStorage,
    FileSystemConfig, ImageConfig, LayerRef, LoggingConfig, RuntimeConfig, SnapStart,
    TenancyConfig, TracingConfig, VpcConfig,
};
use super::status::FunctionStatus;
use super::triggers::Triggers;

/// What the function should be. A setting that is left out has AWS's default.
#[derive(Clone, Debug, Default, CustomResource, Deserialize, Serialize, JsonSchema)]
#[kube(
    group = "lambda-operator.dev",
    version = "v1alpha1",
    kind = "LambdaFunction",
    namespaced,
    shortname = "lfn",
    category = "lambda",
    status = "FunctionStatus",
    doc = "An AWS Lambda function, with its aliases, URL, permissions and triggers.",
    printcolumn(
        name = "Ready",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Ready")].status"#
    ),
    printcolumn(
        name = "Reason",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Ready")].reason"#
    ),
    printcolumn(name = "Code", type_ = "string", json_path = ".status.shortDigest"),
    printcolumn(name = "Version", type_ = "string", json_path = ".status.version"),
    printcolumn(name = "Serving", type_ = "string", json_path = ".status.serving"),
    printcolumn(name = "Rollout", type_ = "string", json_path = ".status.rollout"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(name = "Region", type_ = "string", json_path = ".status.region", priority = "1"),
    printcolumn(name = "URL", type_ = "string", json_path = ".status.servingUrl", priority = "1"),
    printcolumn(
        name = "Message",
        type_ = "string",
        json_path = r#".status.conditions[?(@.type=="Ready")].message"#,
        priority = "1"
    )
)]
#[serde(rename_all = "camelCase")]
#[schemars(
    transform = rule(
        "has(self.role) != has(self.managedRole)",
        "write either role, with the ARN of an execution role, or managedRole: {} to have one made",
    ),
    transform = rule(
        "has(self.code) || (has(self.ignoreChanges) && 'code' in self.ignoreChanges)",
        "write code, with one of s3, image, inline, configMap or sourceRef; for an existing \
         function whose code is deployed elsewhere, write ignoreChanges: [code]; for one with the \
         annotation lambda-operator.dev/source, run lambda-operator package first",
    ),
    transform = rule(
        "!has(self.code) || has(self.code.image) \
         || (has(self.handler) && (has(self.runtime) || has(self.runtimeConfig)))",
        "a zip needs runtime and handler, such as runtime: python3.13 and handler: app.handler",
    ),
    transform = not_on_an_image("runtime", "the image brings its own"),
    transform = not_on_an_image("runtimeConfig", "the image brings its own runtime"),
    transform = not_on_an_image("runtimeManagementConfig", "the image brings its own runtime"),
    transform = rule(
        "!has(self.functionScalingConfig) || has(self.capacityProviderConfig)",
        "functionScalingConfig is for Managed Instances: add capacityProviderConfig, or write \
         reservedConcurrentExecutions",
    ),
    transform = not_on_an_image("handler", "write imageConfig.command"),
    transform = not_on_an_image("codeSigningConfigArn", "Lambda verifies zips only"),
    transform = rule(
        "!has(self.code) || !has(self.code.image) || !has(self.layers) || size(self.layers) == 0",
        "an image takes no layers: remove them and build their files into the image",
    ),
    transform = rule(
        "!has(self.imageConfig) || !has(self.code) || has(self.code.image)",
        "imageConfig applies to code.image only: remove it",
    ),
    transform = rule(
        "!has(self.acceleratorConfig) || has(self.capacityProviderConfig)",
        "an accelerator needs Managed Instances: add capacityProviderConfig",
    ),
    transform = rule(
        "!has(self.timeout) || self.timeout <= 1800 || has(self.capacityProviderConfig)",
        "timeout must be at most 1800 seconds, or 5400 with capacityProviderConfig",
    ),
    transform = rule(
        "!has(self.ephemeralStorage) || self.ephemeralStorage.size <= 10240 \
         || has(self.acceleratorConfig)",
        "ephemeralStorage.size must be at most 10240 MB, or 32768 with acceleratorConfig",
    ),
)]
pub struct FunctionSpec {
    /// The function's name in AWS. Default: metadata.name. It cannot change once the function
    /// exists.
    #[schemars(transform = text(
        64,
        "[A-Za-z0-9_-]+",
        "a name of letters, digits, '-' and '_' (not an ARN)",
    ))]
    pub function_name: Option<String>,
    /// The function's region. Default: the account's, or the operator's. It cannot change once the
    /// function exists.
    #[schemars(transform = region())]
    pub region: Option<String>,
    /// The AWSAccount whose credentials and grants apply. Default: the operator's own credentials.
    pub account_ref: Option<LocalRef>,

    /// Values from other objects in this namespace. $(refs.NAME), $(aws.accountId), $(aws.region)
    /// and $(aws.partition) are expanded in free-form strings; $$( stands for $( itself.
    #[serde(default)]
    #[schemars(length(max = 64), transform = keyed_by("name"))]
    pub references: Vec<Reference>,
    /// Values for other objects.
    pub outputs: Option<Outputs>,

    /// The code, from exactly one source.
    pub code: Option<Code>,
    /// The instruction set, as a list of one. Default: x86_64.
    #[schemars(length(min = 1, max = 1))]
    pub architectures: Option<Vec<Architecture>>,

    /// The ARN of an execution role that exists. Write this or managedRole.
    #[schemars(transform = role_arn())]
    pub role: Option<String>,
    /// Has the operator make the execution role, with the rights that the rest of the spec needs
    /// and those that are named here. {} is enough.
    pub managed_role: Option<ManagedRole>,
    /// The runtime of a zip, such as python3.13 or provided.al2023.
    #[schemars(transform = text(
        64,
        "[a-z][a-z0-9._-]*",
        "a runtime's identifier in lower case, such as python3.13 or nodejs22.x",
    ))]
    pub runtime: Option<String>,
    /// The entry point in a zip, such as app.handler.
    #[schemars(transform = text(
        128,
        "[^[:space:]]+",
        "an entry point with no spaces, such as app.handler",
    ))]
    pub handler: Option<String>,
    /// A description of the function.
    #[schemars(length(max = 256))]
    pub description: Option<String>,
    /// The seconds that an invocation may take. Default: 3.
    #[schemars(range(min = 1, max = 5400))]
    pub timeout: Option<i32>,
    /// Memory in MB. Default: 128; on Managed Instances, AWS's choice.
    #[schemars(range(min = 128, max = 32768))]
    pub memory_size: Option<i32>,
    /// The function's /tmp. Default: 512 MB.
    pub ephemeral_storage: Option<EphemeralStorage>,
    /// Environment variables. These win over envFrom.
    #[serde(default)]
    #[schemars(length(max = 512), transform = keyed_by("name"))]
    pub env: Vec<EnvVar>,
    /// Secrets and ConfigMaps whose keys all become variables. A later source wins.
    #[serde(default)]
    #[schemars(length(max = 64))]
    pub env_from: Vec<EnvFrom>,
    /// The KMS key that encrypts the variables. Lambda may not keep it while there are none.
    #[schemars(transform = kms_key_arn())]
    pub kms_key_arn: Option<String>,
    /// The VPC to run in.
    pub vpc_config: Option<VpcConfig>,
    /// Where asynchronous events go after their last failure.
    pub dead_letter_config: Option<DeadLetterConfig>,
    /// X-Ray tracing. Default: PassThrough.
    pub tracing_config: Option<TracingConfig>,
    /// Layers, in the order in which they are unpacked.
    #[serde(default)]
    #[schemars(length(max = 5))]
    pub layers: Vec<LayerRef>,
    /// The file system to mount, as a list of at most one.
    #[serde(default)]
    #[schemars(length(max = 1))]
    pub file_system_configs: Vec<FileSystemConfig>,
    /// Overrides of an image's own settings.
    pub image_config: Option<ImageConfig>,
    /// SnapStart. Default: None.
    pub snap_start: Option<SnapStart>,
    /// The format, levels and group of the logs. Left out on a durable function or on Managed
    /// Instances, AWS's choice.
    pub logging_config: Option<LoggingConfig>,
    /// Tenant isolation. It is fixed when the function is created.
    pub tenancy_config: Option<TenancyConfig>,
    /// Makes this a durable function. Its values can change; it cannot be added or removed later.
    pub durable_config: Option<DurableConfig>,
    /// Runs the function on Managed Instances. Its values can change; it cannot be added or
    /// removed later.
    pub capacity_provider_config: Option<CapacityProviderConfig>,
    /// An accelerator, on Managed Instances. It cannot be removed.
    pub accelerator_config: Option<AcceleratorConfig>,
    /// A customer-managed runtime. With it, runtime is custom or is left out.
    pub runtime_config: Option<RuntimeConfig>,

    /// Tags. Those that this object never declared are left alone.
    #[serde(default)]
    #[schemars(transform = tags())]
    pub tags: BTreeMap<String, String>,
    /// Concurrency set aside for the function, and its cap. 0 stops all invocations.
    #[schemars(range(min = 0))]
    pub reserved_concurrent_executions: Option<i32>,
    /// The code signing configuration that new code must satisfy.
    #[schemars(transform = arn(
        "lambda:[a-z0-9-]+:[0-9]{12}:code-signing-config:csc-[a-z0-9]+",
        "a code signing configuration",
        "lambda:eu-west-1:111122223333:code-signing-config:csc-0123456789abcdef0",
    ))]
    pub code_signing_config_arn: Option<String>,
    /// When a zip function gets a new runtime version. A published version keeps the setting that
    /// it was published with.
    pub runtime_management_config: Option<RuntimeManagement>,
    /// Whether Lambda stops a function that invokes itself in a loop. Default: Terminate.
    #[schemars(transform = choices(&["Allow", "Terminate"]))]
    pub recursive_loop: Option<String>,
    /// Scaling limits on Managed Instances, for the current version. It implies publish.
    pub function_scaling_config: Option<Scaling>,
    /// Creates and manages the log group that the function logs to.
    pub managed_log_group: Option<ManagedLogGroup>,

    /// Publishes a version for each change of code or configuration. An alias with no version
    /// implies it.
    #[serde(default)]
    pub publish: bool,
    /// How many of the operator's newest versions to keep, besides those in use. Default: all.
    #[schemars(range(min = 1))]
    pub version_history_limit: Option<i32>,
    /// Aliases. Those that this object never declared are left alone.
    #[serde(default)]
    #[schemars(length(max = 20), transform = keyed_by("name"))]
    pub aliases: Vec<Alias>,
    #[serde(flatten)]
    pub triggers: Triggers,

    /// What to do about a function that exists and has no owner. Never (the default) leaves it,
    /// IfMatching takes it once nothing of it would change, IfUnowned takes and overwrites it.
    pub adoption_policy: Option<AdoptionPolicy>,
    /// Takes the function from the owner that its lambda-operator.dev/owner tag names, written
    /// exactly as in the tag.
    #[schemars(length(min = 1, max = 256))]
    pub adopt_from: Option<String>,
    /// Whether deleting this object deletes the function. Default: the operator's
    /// --default-deletion-policy.
    pub deletion_policy: Option<DeletionPolicy>,
    /// Manage (the default), or Observe to report differences and write nothing.
    pub management_policy: Option<ManagementPolicy>,
    /// Fields that are set at creation and then left to someone else, such as code, memorySize,
    /// env[FLAG], aliases[live].version or eventSources[orders].enabled.
    #[serde(default)]
    #[schemars(length(max = 200), transform = each(ignorable_path()))]
    pub ignore_changes: Vec<String>,
    /// Makes no AWS call for this object while true. Deleting the function waits, too.
    #[serde(default)]
    pub suspend: bool,
    /// The time between full checks. Default: the operator's --resync-interval.
    #[schemars(transform = duration())]
    pub interval: Option<String>,
    /// How long the object may be unready before it is Stalled with ProgressDeadlineExceeded. A
    /// rollout's pause, or its wait for a promotion, starts the time afresh.
    /// Default: the operator's --default-progress-deadline.
    #[schemars(transform = duration())]
    pub progress_deadline: Option<String>,
}

impl FunctionSpec {
    /// Whether versions are published, because the spec says so or has something that needs one.
    pub fn publishes(&self) -> bool {
        self.publish
            || self.function_scaling_config.is_some()
            || self.aliases.iter().any(|alias| alias.version.is_none())
    }

    /// Returns the triggers of the function itself, and then those of each alias with its name.
    pub fn all_triggers(&self) -> impl Iterator<Item = (Option<&str>, &Triggers)> {
        let aliases = self.aliases.iter().map(|alias| (Some(alias.name.as_str()), &alias.triggers));
        std::iter::once((None, &self.triggers)).chain(aliases)
    }

    /// Returns the `HTTPAPI`s that its routes name.
    pub fn http_api_names(&self) -> BTreeSet<&str> {
        let routes = self.all_triggers().flat_map(|(_, triggers)| &triggers.http_routes);
        routes.filter_map(|route| route.api.name.as_deref()).collect()
    }

    pub fn architecture(&self) -> Architecture {
        let listed = self.architectures.as_deref().and_then(|list| list.first());
        listed.copied().unwrap_or_default()
    }
}

/// The part of a namespaced object's spec that says where it is in AWS, and what deleting the
/// object means. It is parsed by itself, so that an object can be deleted even if the rest of its
/// spec cannot be understood.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Lifecycle {
    #[serde(rename = "functionName", alias = "layerName", alias = "apiName")]
    pub name: Option<String>,
    pub region: Option<String>,
    pub account_ref: Option<LocalRef>,
    pub deletion_policy: Option<DeletionPolicy>,
    pub management_policy: ManagementPolicy,
    pub suspend: bool,
    pub interval: Option<String>,
    pub progress_deadline: Option<String>,
    pub managed_role: Option<IgnoredAny>,
}

/// Refuses `field` on a function whose code is an image. `advice` ends the message.
fn not_on_an_image(field: &str, advice: &str) -> Rule {
    rule(
        format!("!has(self.code) || !has(self.code.image) || !has(self.{field})"),
        format!("remove {field}, which an image does not take: {advice}"),
    )
}

/// The top-level fields that `ignoreChanges` can name.
pub const IGNORABLE: [&str; 32] = [
    "code",
    "architectures",
    "role",
    "runtime",
    "handler",
    "description",
    "timeout",
    "memorySize",
    "ephemeralStorage",
    "env",
    "kmsKeyArn",
    "vpcConfig",
    "deadLetterConfig",
    "tracingConfig",
    "layers",
    "fileSystemConfigs",
    "imageConfig",
    "snapStart",
    "loggingConfig",
    "tenancyConfig",
    "durableConfig",
    "capacityProviderConfig",
    "acceleratorConfig",
    "runtimeConfig",
    "tags",
    "reservedConcurrentExecutions",
    "codeSigningConfigArn",
    "runtimeManagementConfig",
    "recursiveLoop",
    "functionScalingConfig",
    "managedLogGroup",
    "aliases",
];

/// Requires a path that `ignoreChanges` can name: a top-level field, or a part of one.
fn ignorable_path() -> Rule {
    let entry = r"\[[^]]+\]";
    let trigger = format!(
        "url|eventInvokeConfig|(permissions|snsSubscriptions|s3Notifications|httpRoutes)({entry})?\
         |(eventSources|schedules|eventRules)({entry}([.]enabled)?)?"
    );
    let of_alias = format!("version|provisionedConcurrentExecutions|{trigger}");
    text(
        300,
        &format!(
            "{}|{trigger}|(env|tags){entry}|aliases{entry}([.]({of_alias}))?",
            IGNORABLE.join("|")
        ),
        "a top-level field of spec, such as code or memorySize, or a part such as env[FLAG], \
         aliases[live].version or schedules[nightly].enabled",
    )
}
