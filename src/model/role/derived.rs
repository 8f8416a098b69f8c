//! The *derived rights*: those that a function's settings and attachments need of its role.
//!
//! A value that should be an ARN and is not gives no right. Lambda refuses it by itself, and a
//! policy that IAM refused would hold up all else.

use super::rights::Rights;
use super::table::{self, Feature, Places};
use crate::api::mapping::{Access, KafkaConfig, MappingSettings};
use crate::api::status::Location;
use crate::model::arn::Arn;
use crate::model::attachment::Attachment;
use crate::model::config::{Config, is_log_group_name};

/// Returns the rights that the settings need. A log group that the operator manages is there
/// already, and must not be made again without its retention and its key.
pub fn of_config(at: &Location, config: &Config, manages_log_group: bool) -> Rights {
    let mut needs = Needs::new(at);
    if is_log_group_name(&config.logging.group) {
        let group = log_group_arn(at, &config.logging.group);
        needs.add(Feature::Logs, &[("group", &group)]);
        if !manages_log_group {
            needs.add(Feature::LogGroupCreation, &[("group", &group)]);
        }
    }
    if !config.vpc.subnets.is_empty() {
        needs.add(Feature::Vpc, &[]);
    }
    if config.tracing == "Active" {
        needs.add(Feature::Tracing, &[]);
    }
    if let Some(target) = &config.dead_letter {
        needs.destination(target);
    }
    for mount in config.file_systems.iter().filter(|mount| parse(&mount.arn).is_some()) {
        match mount.arn.split_once("/access-point/") {
            Some((file_system, _)) => {
                needs.add(Feature::S3Files, &[("arn", &mount.arn), ("filesystem", file_system)]);
            }
            None => needs.on(Feature::Efs, &mount.arn),
        }
    }
    if let Some(durable) = &config.durable {
        needs.add(Feature::Durable, &[]);
        needs.on(Feature::DurableKey, durable.kms_key_arn.as_deref().unwrap_or_default());
    }
    needs.rights
}

pub fn of_attachment(at: &Location, attachment: &Attachment) -> Rights {
    let mut needs = Needs::new(at);
    match attachment {
        Attachment::Mapping(mapping) => needs.mapping(&mapping.settings),
        Attachment::InvokeConfig(config) => {
            let destinations = &config.destination_config;
            for each in destinations.on_success.iter().chain(&destinations.on_failure) {
                needs.destination(&each.destination);
            }
        }
        Attachment::LogGroup(_)
        | Attachment::Alias(_)
        | Attachment::CodeSigning(_)
        | Attachment::RuntimeManagement(_)
        | Attachment::Recursion(_)
        | Attachment::Tag(_)
        | Attachment::ReservedConcurrency(_)
        | Attachment::ProvisionedConcurrency(_)
        | Attachment::Scaling(_)
        | Attachment::Url(_)
        | Attachment::Permission(_)
        | Attachment::ForeignStatement { .. }
        | Attachment::ScheduleRole(_)
        | Attachment::Wire(_)
        | Attachment::OfApi(_)
        | Attachment::Unavailable(_) => {}
    }
    needs.rights
}

pub fn log_group_arn(at: &Location, group: &str) -> String {
    at.arn("logs", &format!("log-group:{group}"))
}

/// Returns the parts of an ARN that IAM takes in a policy.
pub fn parse(text: &str) -> Option<Arn<'_>> {
    let is_printable = text.bytes().all(|byte| (b' '..=b'~').contains(&byte));
    Arn::parse(text).filter(|arn| is_printable && !arn.resource.is_empty())
}

struct Needs {
    function: String,
    rights: Rights,
}

impl Needs {
    fn new(at: &Location) -> Self {
        Self { function: at.function_arn(None), rights: Rights::new() }
    }

    fn add(&mut self, feature: Feature, places: Places) {
        let places = [places, &[("function", &self.function)]].concat();
        self.rights.extend(table::rights(&feature.lines(), &places));
    }

    fn on(&mut self, feature: Feature, arn: &str) {
        if parse(arn).is_some() {
            self.add(feature, &[("arn", arn)]);
        }
    }

    fn destination(&mut self, arn: &str) {
        let feature = match parse(arn).map(|arn| arn.service) {
            Some("sqs") => Feature::QueueDestination,
            Some("sns") => Feature::TopicDestination,
            Some("events") => Feature::BusDestination,
            Some("lambda") => Feature::FunctionDestination,
            Some("s3") => Feature::BucketDestination,
            _ => return,
        };
        self.on(feature, arn);
    }

    fn mapping(&mut self, settings: &MappingSettings) {
        if let Some(source) = &settings.event_source_arn {
            self.source(source, settings);
        }
        let accesses = &settings.source_access_configurations;
        if accesses.iter().any(|access| access.type_ == "VPC_SUBNET") {
            self.add(Feature::Poller, &[]);
        }
        self.secrets(accesses);
        self.registry(&settings.amazon_managed_kafka_event_source_config);
        self.registry(&settings.self_managed_kafka_event_source_config);
        if let Some(on_failure) = &settings.destination_config.on_failure {
            self.destination(&on_failure.destination);
        }
    }

    fn source(&mut self, text: &str, settings: &MappingSettings) {
        let Some(arn) = parse(text) else { return };
        match arn.service {
            "sqs" => self.on(Feature::QueueSource, text),
            "dynamodb" => self.on(Feature::TableSource, text),
            "kinesis" => {
                let stream = text.split_once("/consumer/").map(|(stream, _)| stream);
                self.add(Feature::StreamSource, &[("stream", stream.unwrap_or(text))]);
                if stream.is_some() {
                    self.on(Feature::StreamConsumer, text);
                }
            }
            "kafka" => self.msk(text, &arn, settings),
            "mq" => self.on(Feature::BrokerSource, text),
            "rds" => {
                let places = [("arn", text), ("rds", &arn.with_resource(""))];
                self.add(Feature::DocumentDbSource, &places);
            }
            _ => {}
        }
        if matches!(arn.service, "kafka" | "mq" | "rds") {
            self.add(Feature::Poller, &[]);
        }
    }

    fn msk(&mut self, text: &str, arn: &Arn, settings: &MappingSettings) {
        // A connection to another account's cluster does not say the cluster's ARN.
        let Some(cluster) = arn.resource.strip_prefix("cluster/") else {
            return self.on(Feature::MskConnection, text);
        };
        self.on(Feature::MskSource, text);
        let mut types = settings.source_access_configurations.iter().map(|it| it.type_.as_str());
        if types.clone().any(|type_| type_.starts_with("SASL_SCRAM")) {
            return self.on(Feature::MskScram, text);
        }
        if types.any(|type_| type_ == "CLIENT_CERTIFICATE_TLS_AUTH") {
            return;
        }
        let part = |kind, name: &str| {
            let part = arn.with_resource(&format!("{kind}/{cluster}/{name}"));
            parse(&part).is_some().then_some(part)
        };
        // The default group is named after the mapping, whose id AWS has yet to choose.
        let group = &settings.amazon_managed_kafka_event_source_config.consumer_group_id;
        let group = part("group", group.as_deref().unwrap_or("*"));
        let topic = settings.topics.first().and_then(|topic| part("topic", topic));
        if let Some((topic, group)) = topic.zip(group) {
            self.add(Feature::MskIam, &[("arn", text), ("topic", &topic), ("group", &group)]);
        }
        let on_failure = settings.destination_config.on_failure.as_ref();
        let failures = on_failure.and_then(|it| it.destination.strip_prefix("kafka://"));
        if let Some(topic) = failures.and_then(|topic| part("topic", topic)) {
            self.add(Feature::KafkaDestination, &[("topic", &topic)]);
        }
    }

    fn secrets(&mut self, accesses: &[Access]) {
        for uri in accesses.iter().filter_map(|access| access.uri.as_ref()) {
            if parse(uri).is_some_and(|arn| arn.service == "secretsmanager") {
                self.on(Feature::SourceSecret, uri);
            }
        }
    }

    fn registry(&mut self, kafka: &KafkaConfig) {
        let Some(registry) = &kafka.schema_registry_config else { return };
        self.secrets(&registry.access_configs);
        let uri = &registry.schema_registry_uri;
        if let Some(arn) = parse(uri).filter(|arn| arn.service == "glue")
            && let Some(name) = arn.resource.strip_prefix("registry/")
        {
            let schemas = arn.with_resource(&format!("schema/{name}"));
            self.add(Feature::GlueRegistry, &[("arn", uri), ("schemas", &schemas)]);
        }
    }
}
