//! One setting or attachment, as the JSON that a spec has for it.

use serde_json::{Map, Value, json};

use super::prune::{pruned, without_defaults};
use super::wires;
use crate::model::attachment::{ApiAttachment, Attachment};
use crate::model::config::{Config, Field, Mount};
use crate::model::mapping::Mapping;

/// Returns a setting as a spec writes it. It is null for the variables, whose values are never
/// shown.
pub fn setting(config: &Config, field: Field) -> Value {
    let c = config;
    pruned(match field {
        Field::Role => json!(c.role),
        Field::Runtime => json!(c.runtime),
        Field::Handler => json!(c.handler),
        Field::Description => json!(c.description),
        Field::Timeout => json!(c.timeout),
        Field::MemorySize => json!(c.memory_size),
        Field::EphemeralStorage => json!({"size": c.ephemeral_storage}),
        Field::Env => Value::Null,
        Field::KmsKeyArn => json!(c.kms_key_arn),
        Field::Vpc => json!({
            "subnetIds": c.vpc.subnets,
            "securityGroupIds": c.vpc.security_groups,
            "ipv6AllowedForDualStack": c.vpc.ipv6,
        }),
        Field::DeadLetter => json!({"targetArn": c.dead_letter}),
        Field::Tracing => json!({"mode": c.tracing}),
        Field::Layers => c.layers.iter().map(|arn| json!({"arn": arn})).collect(),
        Field::FileSystems => c.file_systems.iter().map(file_system).collect(),
        Field::Image => json!(c.image),
        Field::SnapStart => json!({"applyOn": c.snap_start}),
        Field::Logging => json!({
            "logFormat": c.logging.format,
            "applicationLogLevel": c.logging.application_level,
            "systemLogLevel": c.logging.system_level,
            "logGroup": c.logging.group,
        }),
        Field::Tenancy => json!({"tenantIsolationMode": c.tenancy}),
        Field::Durable => json!(c.durable),
        Field::CapacityProvider => {
            json!({"lambdaManagedInstancesCapacityProviderConfig": c.capacity_provider})
        }
        Field::Accelerator => json!({"acceleratorMemorySize": c.accelerator}),
        Field::RuntimeConfig => json!(c.runtime_config),
    })
}

fn file_system(mount: &Mount) -> Value {
    json!({
        "arn": mount.arn,
        "localMountPath": mount.path,
        "s3FilesConfig": {"directS3Read": mount.direct_s3_read},
    })
}

/// Returns an attachment as a spec writes it, without AWS's defaults.
pub fn attachment(value: &Attachment) -> Value {
    pruned(match value {
        // A tag's value may be empty, so it is not pruned.
        Attachment::Tag(text) | Attachment::OfApi(ApiAttachment::Tag(text)) => return json!(text),
        Attachment::Wire(wire) => return wires::settings(wire).into(),
        Attachment::CodeSigning(text) | Attachment::Recursion(text) => json!(text),
        Attachment::ReservedConcurrency(count) | Attachment::ProvisionedConcurrency(count) => {
            json!(count)
        }
        Attachment::LogGroup(group) => {
            json!({"retentionInDays": group.retention_in_days, "kmsKeyId": group.kms_key_id})
        }
        Attachment::Alias(routing) => {
            let weights: Map<_, _> = routing
                .weighted
                .iter()
                .map(|(version, share)| (version.clone(), json!(share)))
                .collect();
            json!({
                "version": routing.version,
                "routingConfig": {"additionalVersionWeights": weights},
                "description": routing.description,
            })
        }
        Attachment::RuntimeManagement(config) => json!(config),
        Attachment::Scaling(limits) => json!(limits),
        Attachment::InvokeConfig(config) => json!(config),
        Attachment::Url(url) => {
            without_defaults(json!(url), &json!({"invokeMode": "BUFFERED", "cors": {"maxAge": 0}}))
        }
        Attachment::Permission(permission) => without_defaults(
            json!(permission),
            &json!({"action": crate::model::permission::INVOKE}),
        ),
        Attachment::ForeignStatement { .. } => {
            json!("a statement that AddPermission cannot express")
        }
        Attachment::Mapping(mapping) => mapping_settings(mapping),
        Attachment::OfApi(ApiAttachment::Authorizer(settings)) => json!(settings),
        Attachment::OfApi(ApiAttachment::Mapping { stage }) => json!({"stage": stage}),
        // No field of a spec has these.
        Attachment::ScheduleRole(_) | Attachment::Unavailable(_) => Value::Null,
    })
}

fn mapping_settings(mapping: &Mapping) -> Value {
    let mut defaults = mapping.defaults().settings;
    defaults.event_source_arn = None;
    defaults.self_managed_kafka_event_source_config.consumption_mode = None;
    without_defaults(json!(mapping.settings), &json!(defaults))
}
