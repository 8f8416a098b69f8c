//! The settings that need nothing but the spec.

use crate::api::function::FunctionSpec;
use crate::api::settings::{ApplicationLogLevel, DirectS3Read, LogFormat, SystemLogLevel};
use crate::model::config::{self, CUSTOM_RUNTIME, Config, Field, Logging, Mount, Vpc};
use crate::model::problem::{Problem, Reason};
use crate::model::warning::Warning;

/// Returns the configuration with AWS's defaults filled in. Its variables and layers need inputs,
/// so they are left empty.
pub fn settings(spec: &FunctionSpec, function_name: &str) -> Config {
    let defaults = Config::defaults(function_name);
    let logging = spec.logging_config.clone().unwrap_or_default();
    // Managed Instances have no other format.
    let only_format = spec.capacity_provider_config.as_ref().map(|_| LogFormat::Json);
    Config {
        role: spec.role.clone().unwrap_or_default(),
        runtime: spec
            .runtime
            .clone()
            .or(spec.runtime_config.as_ref().map(|_| CUSTOM_RUNTIME.into())),
        handler: spec.handler.clone(),
        description: spec.description.clone().unwrap_or(defaults.description),
        timeout: spec.timeout.unwrap_or(defaults.timeout),
        memory_size: spec.memory_size.unwrap_or(defaults.memory_size),
        ephemeral_storage: (spec.ephemeral_storage.as_ref())
            .map_or(defaults.ephemeral_storage, |s| s.size),
        env: defaults.env,
        kms_key_arn: spec.kms_key_arn.clone(),
        vpc: spec.vpc_config.as_ref().map_or(defaults.vpc, |vpc| {
            Vpc::new(&vpc.subnet_ids, &vpc.security_group_ids, vpc.ipv6_allowed_for_dual_stack)
        }),
        dead_letter: spec.dead_letter_config.as_ref().map(|c| c.target_arn.clone()),
        tracing: (spec.tracing_config.as_ref())
            .map_or(defaults.tracing, |c| c.mode.as_str().into()),
        layers: defaults.layers,
        file_systems: (spec.file_system_configs.iter())
            .map(|mount| {
                let direct = mount.s3_files_config.as_ref().and_then(|c| c.direct_s3_read);
                Mount::new(&mount.arn, &mount.local_mount_path, direct.map(DirectS3Read::as_str))
            })
            .collect(),
        image: spec.image_config.clone().unwrap_or(defaults.image),
        snap_start: (spec.snap_start.as_ref())
            .map_or(defaults.snap_start, |c| c.apply_on.as_str().into()),
        logging: Logging::new(
            function_name,
            logging.log_format.or(only_format).map(LogFormat::as_str),
            logging.application_log_level.map(ApplicationLogLevel::as_str),
            logging.system_log_level.map(SystemLogLevel::as_str),
            logging.log_group.as_deref(),
        ),
        tenancy: (spec.tenancy_config.as_ref()).map(|c| c.tenant_isolation_mode.as_str().into()),
        durable: spec.durable_config.clone().map(config::durable),
        capacity_provider: (spec.capacity_provider_config.clone())
            .map(|c| c.lambda_managed_instances_capacity_provider_config),
        accelerator: spec.accelerator_config.as_ref().map(|c| c.accelerator_memory_size),
        runtime_config: spec.runtime_config.clone(),
    }
}

/// Lists the settings that Lambda would refuse beside the others, each with why.
pub fn mistakes(spec: &FunctionSpec) -> impl Iterator<Item = (Field, Problem)> {
    let is_custom = spec.runtime.as_deref().is_none_or(|runtime| runtime == CUSTOM_RUNTIME);
    let format = spec.logging_config.as_ref().and_then(|logging| logging.log_format);
    let all = [
        (
            spec.runtime_config.is_some() && !is_custom,
            Field::RuntimeConfig,
            "spec.runtimeConfig is for the runtime custom: write runtime: custom, or remove it",
        ),
        (
            spec.capacity_provider_config.is_some() && matches!(format, Some(LogFormat::Text)),
            Field::Logging,
            "spec.loggingConfig.logFormat is Text, and Managed Instances log only JSON: write JSON",
        ),
    ];
    let made = all.into_iter().filter(|(is_made, ..)| *is_made);
    made.map(|(_, field, message)| (field, Reason::InvalidSpec.because(message)))
}

/// Lists the declared fields that no request can carry.
pub fn without_effect(spec: &FunctionSpec) -> impl Iterator<Item = Warning> {
    let vpc = spec.vpc_config.as_ref();
    let mut s3_mounts = spec.file_system_configs.iter().filter(|m| m.s3_files_config.is_some());
    let all = [
        (
            vpc.is_some_and(|vpc| vpc.ipv6_allowed_for_dual_stack && vpc.subnet_ids.is_empty()),
            "vpcConfig.ipv6AllowedForDualStack",
            "the function has no subnets",
        ),
        (
            s3_mounts.any(|mount| mount.arn.contains(":elasticfilesystem:")),
            "fileSystemConfigs.s3FilesConfig",
            "the access point is one of EFS",
        ),
    ];
    let dropped = all.into_iter().filter(|(is_dropped, ..)| *is_dropped);
    dropped.map(|(_, field, why)| Warning::without_effect(field, why))
}

/// Lists the undeclared settings whose default is not known for this kind of function. To force the
/// ordinary default on them could be an update that AWS refuses for ever.
pub fn left_to_aws(spec: &FunctionSpec) -> impl Iterator<Item = Field> {
    let managed_instances = spec.capacity_provider_config.is_some();
    let logging_default_unknown = managed_instances || spec.durable_config.is_some();
    [
        (managed_instances && spec.memory_size.is_none()).then_some(Field::MemorySize),
        (logging_default_unknown && spec.logging_config.is_none()).then_some(Field::Logging),
    ]
    .into_iter()
    .flatten()
}
