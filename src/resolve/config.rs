//! The settings that need nothing but the spec.

use crate::api::function::FunctionSpec;
use crate::api::settings::{ApplicationLogLevel, DirectS3Read, LogFormat, SystemLogLevel};
use crate::model::config::{self, Config, Field, Logging, Mount, Vpc};

/// Returns the configuration with AWS's defaults filled in. Its variables and layers need inputs,
/// so they are left empty.
pub fn settings(spec: &FunctionSpec, function_name: &str) -> Config {
    let defaults = Config::defaults(function_name);
    let logging = spec.logging_config.clone().unwrap_or_default();
    Config {
        role: spec.role.clone(),
        runtime: spec.runtime.clone(),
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
            logging.log_format.map(LogFormat::as_str),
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
