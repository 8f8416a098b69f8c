//! A function's configuration, from and to the SDK's types.

use std::collections::BTreeSet;

use aws_sdk_lambda::error::BuildError;
use aws_sdk_lambda::types as sdk;

use crate::api::settings::{DurableConfig, ImageConfig, ManagedInstances, RuntimeConfig};
use crate::model::config::{self, Config, Field, Logging, Mount, Vpc, present};

pub fn read(name: &str, live: &sdk::FunctionConfiguration) -> Config {
    let defaults = Config::defaults(name);
    let variables = live.environment().and_then(|env| env.variables());
    let logging = live.logging_config();
    Config {
        role: live.role().unwrap_or_default().into(),
        runtime: present(live.runtime().map(AsRef::as_ref)),
        handler: present(live.handler()),
        description: live.description().unwrap_or_default().into(),
        timeout: live.timeout().unwrap_or(defaults.timeout),
        memory_size: live.memory_size().unwrap_or(defaults.memory_size),
        ephemeral_storage: (live.ephemeral_storage())
            .map_or(defaults.ephemeral_storage, sdk::EphemeralStorage::size),
        env: variables.into_iter().flatten().collect(),
        kms_key_arn: present(live.kms_key_arn()),
        vpc: live.vpc_config().map_or(defaults.vpc, |vpc| {
            let ipv6 = vpc.ipv6_allowed_for_dual_stack().unwrap_or_default();
            Vpc::new(vpc.subnet_ids(), vpc.security_group_ids(), ipv6)
        }),
        dead_letter: present(live.dead_letter_config().and_then(|c| c.target_arn())),
        tracing: (live.tracing_config().and_then(|c| c.mode()))
            .map_or(defaults.tracing, ToString::to_string),
        layers: live.layers().iter().filter_map(|l| present(l.arn())).collect(),
        file_systems: live.file_system_configs().iter().map(read_mount).collect(),
        image: (live.image_config_response().and_then(|r| r.image_config())).map_or(
            defaults.image,
            |image| ImageConfig {
                entry_point: image.entry_point().to_vec(),
                command: image.command().to_vec(),
                working_directory: image.working_directory().unwrap_or_default().into(),
            },
        ),
        snap_start: (live.snap_start().and_then(|c| c.apply_on()))
            .map_or(defaults.snap_start, ToString::to_string),
        logging: logging.map_or(defaults.logging, |logging| {
            Logging::new(
                name,
                logging.log_format().map(AsRef::as_ref),
                logging.application_log_level().map(AsRef::as_ref),
                logging.system_log_level().map(AsRef::as_ref),
                logging.log_group(),
            )
        }),
        tenancy: live.tenancy_config().map(|c| c.tenant_isolation_mode().to_string()),
        durable: live.durable_config().and_then(|durable| {
            Some(config::durable(DurableConfig {
                execution_timeout: durable.execution_timeout()?,
                retention_period_in_days: durable.retention_period_in_days(),
                kms_key_arn: present(durable.kms_key_arn()),
            }))
        }),
        capacity_provider: (live.capacity_provider_config())
            .and_then(|c| c.lambda_managed_instances_capacity_provider_config())
            .map(|c| ManagedInstances {
                capacity_provider_arn: c.capacity_provider_arn().into(),
                per_execution_environment_max_concurrency: c
                    .per_execution_environment_max_concurrency(),
                memory_gib_per_vcpu: c.execution_environment_memory_gib_per_v_cpu(),
            }),
        accelerator: live.accelerator_config().map(|c| c.accelerator_memory_size),
        runtime_config: live.runtime_config().map(|c| RuntimeConfig {
            runtime_arn: c.runtime_arn().into(),
            runtime_alias: c.runtime_alias().into(),
        }),
    }
}

fn read_mount(mount: &sdk::FileSystemConfig) -> Mount {
    let direct = mount.s3_files_config().and_then(|c| c.direct_s3_read());
    Mount::new(mount.arn(), mount.local_mount_path(), direct.map(AsRef::as_ref))
}

/// Puts `$fields` of `$config` on a CreateFunction or UpdateFunctionConfiguration request, whose
/// builders have the same setters and no common trait. An absent value is sent as what clears it.
macro_rules! with_settings {
    ($request:expr, $config:expr, $fields:expr) => {{
        let (mut request, c): (_, &Config) = ($request, $config);
        for field in $fields {
            request = match field {
                Field::Role => request.role(&c.role),
                Field::Runtime => request.set_runtime(c.runtime.as_deref().map(Into::into)),
                Field::Handler => request.set_handler(c.handler.clone()),
                Field::Description => request.description(&c.description),
                Field::Timeout => request.timeout(c.timeout),
                Field::MemorySize => request.memory_size(c.memory_size),
                Field::EphemeralStorage => request.ephemeral_storage(
                    sdk::EphemeralStorage::builder().size(c.ephemeral_storage).build()?,
                ),
                Field::Env => request.environment(
                    sdk::Environment::builder()
                        .set_variables(Some(c.env.expose().collect()))
                        .build(),
                ),
                Field::KmsKeyArn => request.kms_key_arn(c.kms_key_arn.clone().unwrap_or_default()),
                Field::Vpc => request.vpc_config(vpc(&c.vpc)),
                Field::DeadLetter => request.dead_letter_config(
                    sdk::DeadLetterConfig::builder()
                        .target_arn(c.dead_letter.clone().unwrap_or_default())
                        .build(),
                ),
                Field::Tracing => request.tracing_config(
                    sdk::TracingConfig::builder().mode(c.tracing.as_str().into()).build(),
                ),
                Field::Layers => request.set_layers(Some(c.layers.clone())),
                Field::FileSystems => request.set_file_system_configs(Some(
                    c.file_systems.iter().map(mount).collect::<Result<_, _>>()?,
                )),
                Field::Image => request.image_config(image(&c.image)),
                Field::SnapStart => request.snap_start(
                    sdk::SnapStart::builder().apply_on(c.snap_start.as_str().into()).build(),
                ),
                Field::Logging => request.logging_config(logging(&c.logging)),
                // Only CreateFunction has it.
                Field::Tenancy => request,
                Field::Durable => request.set_durable_config(c.durable.as_ref().map(durable)),
                Field::CapacityProvider => request.set_capacity_provider_config(
                    c.capacity_provider.as_ref().map(capacity_provider).transpose()?,
                ),
                Field::Accelerator => {
                    request.set_accelerator_config(c.accelerator.map(accelerator).transpose()?)
                }
                Field::RuntimeConfig => request
                    .set_runtime_config(c.runtime_config.as_ref().map(runtime_config).transpose()?),
            };
        }
        request
    }};
}

type Create = aws_sdk_lambda::operation::create_function::builders::CreateFunctionFluentBuilder;
type Update = aws_sdk_lambda::operation::update_function_configuration::builders::UpdateFunctionConfigurationFluentBuilder;

/// Sends only what is not AWS's default.
pub fn on_create(request: Create, name: &str, config: &Config) -> Result<Create, BuildError> {
    let tenancy = config.tenancy.as_deref().map(|mode| {
        let builder = sdk::TenancyConfig::builder();
        builder.tenant_isolation_mode(mode.into()).build()
    });
    let request = request.set_tenancy_config(tenancy.transpose()?);
    Ok(with_settings!(request, config, config.differing(&Config::defaults(name))))
}

pub fn on_update(
    request: Update,
    config: &Config,
    fields: &BTreeSet<Field>,
) -> Result<Update, BuildError> {
    Ok(with_settings!(request, config, fields))
}

fn vpc(vpc: &Vpc) -> sdk::VpcConfig {
    sdk::VpcConfig::builder()
        .set_subnet_ids(Some(vpc.subnets.iter().cloned().collect()))
        .set_security_group_ids(Some(vpc.security_groups.iter().cloned().collect()))
        .ipv6_allowed_for_dual_stack(vpc.ipv6)
        .build()
}

fn mount(mount: &Mount) -> Result<sdk::FileSystemConfig, BuildError> {
    let s3_files = (mount.direct_s3_read.as_deref())
        .map(|mode| sdk::S3FilesConfig::builder().direct_s3_read(mode.into()).build());
    sdk::FileSystemConfig::builder()
        .arn(&mount.arn)
        .local_mount_path(&mount.path)
        .set_s3_files_config(s3_files)
        .build()
}

fn image(image: &ImageConfig) -> sdk::ImageConfig {
    let listed = |words: &Vec<String>| Some(words.clone()).filter(|words| !words.is_empty());
    sdk::ImageConfig::builder()
        .set_entry_point(listed(&image.entry_point))
        .set_command(listed(&image.command))
        .set_working_directory(present(Some(&image.working_directory)))
        .build()
}

/// The group is always spelled out: whether leaving it out resets it is not documented.
fn logging(logging: &Logging) -> sdk::LoggingConfig {
    sdk::LoggingConfig::builder()
        .log_format(logging.format.as_str().into())
        .set_application_log_level(logging.application_level.as_deref().map(Into::into))
        .set_system_log_level(logging.system_level.as_deref().map(Into::into))
        .log_group(&logging.group)
        .build()
}

fn durable(durable: &DurableConfig) -> sdk::DurableConfig {
    sdk::DurableConfig::builder()
        .execution_timeout(durable.execution_timeout)
        .set_retention_period_in_days(durable.retention_period_in_days)
        .set_kms_key_arn(durable.kms_key_arn.clone())
        .build()
}

fn capacity_provider(
    instances: &ManagedInstances,
) -> Result<sdk::CapacityProviderConfig, BuildError> {
    let instances = sdk::LambdaManagedInstancesCapacityProviderConfig::builder()
        .capacity_provider_arn(&instances.capacity_provider_arn)
        .set_per_execution_environment_max_concurrency(
            instances.per_execution_environment_max_concurrency,
        )
        .set_execution_environment_memory_gib_per_v_cpu(instances.memory_gib_per_vcpu)
        .build()?;
    Ok(sdk::CapacityProviderConfig::builder()
        .lambda_managed_instances_capacity_provider_config(instances)
        .build())
}

fn accelerator(gigabytes: i32) -> Result<sdk::AcceleratorConfig, BuildError> {
    sdk::AcceleratorConfig::builder().accelerator_memory_size(gigabytes).build()
}

fn runtime_config(config: &RuntimeConfig) -> Result<sdk::FunctionRuntimeConfig, BuildError> {
    sdk::FunctionRuntimeConfig::builder()
        .runtime_arn(&config.runtime_arn)
        .runtime_alias(&config.runtime_alias)
        .build()
}
