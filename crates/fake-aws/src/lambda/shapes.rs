//! The constraints of the API model, which AWS checks before it looks at any resource.
//!
//! A `ValidationException` lists every breach, each with the offending value.

use std::sync::LazyLock;

use serde_json::Value;

use crate::constraint::NOT_NULL;
pub use crate::constraint::{Rule, pattern};
use crate::wire::{Error, Result, items};

/// Paths, as in `RULES`, with what must hold there.
pub type Table = LazyLock<Vec<(&'static str, Vec<Rule>)>>;

pub const REGION: &str = r"(eusc-)?[a-z]{2}((-gov)|(-iso([a-z]?)))?-[a-z]+-\d{1}";
const ARN_OR_EMPTY: &str = r"(arn:(aws[a-zA-Z-]*)?:[a-z0-9\-.]+:.*)|()";
const TAG: &str = r"[\p{L}\p{Z}\p{N}_.:/=+\-@]*";

/// The pattern of any ARN.
pub fn arn() -> String {
    format!(r"arn:(aws[a-zA-Z0-9-]*):([a-zA-Z0-9\-])+:({REGION})?:(\d{{12}})?:(.*)")
}

pub fn layer_version_arn() -> String {
    let own = format!(r"arn:(aws[a-zA-Z-]*)?:lambda:{REGION}:\d{{12}}:layer:[a-zA-Z0-9-_]+:[0-9]+");
    format!("({own})|(arn:[a-zA-Z0-9-]+:lambda:::awslayer:[a-zA-Z0-9-_]+)")
}

/// In a path, `*` is each item of a list or value of a map, and `#` each key of a map. These
/// members have one shape in every operation. Others are in tables beside their operations.
#[rustfmt::skip]
static RULES: Table = LazyLock::new(|| {
    use Rule::{Length, OneOf, Range, Required};
    let lambda = "arn:(aws[a-zA-Z-]*)?:lambda:[a-z0-9-]+:[0-9]{12}";
    let access_point = "arn:aws[a-zA-Z-]*:elasticfilesystem:[a-z0-9-]+:[0-9]{12}:access-point/\
                        fsap-[a-f0-9]{17}|arn:aws[-a-z]*:s3files:[0-9a-z:-]+:file-system/\
                        fs-[0-9a-f]{17,40}/access-point/fsap-[0-9a-f]{17,40}";
    let provider = format!("{lambda}:capacity-provider:[a-zA-Z0-9_-]+");
    let destination = format!(r"$|kafka://([^.]([a-zA-Z0-9\-_.]{{0,248}}))|{}", arn());
    vec![
        ("Role", vec![pattern(r"arn:(aws[a-zA-Z-]*)?:iam::\d{12}:role/?[a-zA-Z_0-9+=,.@\-_/]+")]),
        ("Handler", vec![Length(0, 128), pattern(r"[^\s]+")]),
        ("Description", vec![Length(0, 256)]),
        ("Timeout", vec![Range(1, 5400)]),
        ("MemorySize", vec![Range(128, 32_768)]),
        ("PackageType", vec![OneOf(&["Zip", "Image"])]),
        ("Architectures", vec![Length(1, 1)]),
        ("Architectures.*", vec![OneOf(&["x86_64", "arm64"]), Required]),
        ("S3Bucket", vec![Length(3, 63), pattern(r"[0-9A-Za-z.\-_]*[0-9A-Za-z\-_]")]),
        ("S3Key", vec![Length(1, 1024)]),
        ("S3ObjectVersion", vec![Length(1, 1024)]),
        ("S3ObjectStorageMode", vec![OneOf(&["COPY", "REFERENCE"])]),
        ("SourceKMSKeyArn", vec![pattern(ARN_OR_EMPTY)]),
        ("KMSKeyArn", vec![pattern(ARN_OR_EMPTY)]),
        ("DeadLetterConfig.TargetArn", vec![pattern(ARN_OR_EMPTY)]),
        ("Environment.Variables.#", vec![pattern("[a-zA-Z]([a-zA-Z0-9_])+")]),
        ("VpcConfig.SubnetIds", vec![Length(0, 16)]),
        ("VpcConfig.SubnetIds.*", vec![Length(0, 1024), pattern("subnet-[0-9a-z]*")]),
        ("VpcConfig.SecurityGroupIds", vec![Length(0, 5)]),
        ("VpcConfig.SecurityGroupIds.*", vec![Length(0, 1024), pattern("sg-[0-9a-zA-Z]*")]),
        ("TracingConfig.Mode", vec![OneOf(&["Active", "PassThrough"])]),
        ("Tags.#", vec![Length(1, 128), pattern(TAG)]),
        ("Tags.*", vec![Length(0, 256), pattern(TAG)]),
        ("Layers.*", vec![Length(1, 2048), pattern(&layer_version_arn()), Required]),
        ("FileSystemConfigs", vec![Length(0, 1)]),
        ("FileSystemConfigs.*.Arn", vec![Required, pattern(access_point)]),
        ("FileSystemConfigs.*.LocalMountPath",
            vec![Required, Length(0, 160), pattern("/mnt/[a-zA-Z0-9_.-]+")]),
        ("FileSystemConfigs.*.S3FilesConfig.DirectS3Read",
            vec![OneOf(&["ENABLED", "DISABLED", "AUTO"])]),
        ("CodeSigningConfigArn",
            vec![pattern(&format!("{lambda}:code-signing-config:csc-[a-z0-9]{{17}}"))]),
        ("ImageConfig.EntryPoint", vec![Length(0, 1500)]),
        ("ImageConfig.Command", vec![Length(0, 1500)]),
        ("ImageConfig.WorkingDirectory", vec![Length(0, 1000)]),
        ("EphemeralStorage.Size", vec![Required, Range(512, 32_768)]),
        ("SnapStart.ApplyOn", vec![OneOf(&["PublishedVersions", "None"])]),
        ("LoggingConfig.LogFormat", vec![OneOf(&["JSON", "Text"])]),
        ("LoggingConfig.ApplicationLogLevel",
            vec![OneOf(&["TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"])]),
        ("LoggingConfig.SystemLogLevel", vec![OneOf(&["DEBUG", "INFO", "WARN"])]),
        ("LoggingConfig.LogGroup", vec![Length(1, 512), pattern(r"[.\-_/#A-Za-z0-9]+")]),
        ("TenancyConfig.TenantIsolationMode", vec![Required, OneOf(&["PER_TENANT"])]),
        ("CapacityProviderConfig.LambdaManagedInstancesCapacityProviderConfig", vec![Required]),
        ("CapacityProviderConfig.*.CapacityProviderArn",
            vec![Required, Length(1, 140), pattern(&provider)]),
        ("CapacityProviderConfig.*.PerExecutionEnvironmentMaxConcurrency", vec![Range(1, 1600)]),
        ("CapacityProviderConfig.*.ExecutionEnvironmentMemoryGiBPerVCpu", vec![Range(2, 8)]),
        ("DurableConfig.KMSKeyArn", vec![pattern(ARN_OR_EMPTY)]),
        ("DurableConfig.RetentionPeriodInDays", vec![Range(1, 90)]),
        ("DurableConfig.ExecutionTimeout", vec![Required, Range(1, 31_622_400)]),
        ("RuntimeConfig.RuntimeArn",
            vec![Required, Length(48, 2048), pattern(&format!("{lambda}:runtime/.+"))]),
        ("RuntimeConfig.RuntimeAlias", vec![Required, Length(1, 128)]),
        ("AcceleratorConfig.AcceleratorMemorySize", vec![Required]),
        ("DestinationConfig.*.Destination", vec![Length(0, 350), pattern(&destination)]),
        ("StatementId", vec![Length(1, 100), pattern("([a-zA-Z0-9-_]+)")]),
        ("ReservedConcurrentExecutions", vec![Range(0, i32::MAX)]),
    ]
});

pub fn check(body: &Value, required: &[&str]) -> Result<()> {
    refuse(&common_breaches(body, required))
}

/// As `check`, with the members of one kind of request too.
pub fn check_with(body: &Value, required: &[&str], table: &Table) -> Result<()> {
    refuse(&[common_breaches(body, required), breaches(body, table)].concat())
}

/// Checks only what is in the table, as for the parts of a path.
pub fn check_only(members: &Value, table: &Table) -> Result<()> {
    refuse(&breaches(members, table))
}

pub fn violation(value: &str, path: &str, demand: &str) -> Error {
    validation_error(&[breach(&Value::from(value), path, &format!("Member must {demand}"))])
}

pub fn null_violation(path: &str) -> Error {
    validation_error(&[breach(&Value::Null, path, NOT_NULL)])
}

fn refuse(breaches: &[String]) -> Result<()> {
    if breaches.is_empty() { Ok(()) } else { Err(validation_error(breaches)) }
}

fn validation_error(breaches: &[String]) -> Error {
    let (count, list) = (breaches.len(), breaches.join("; "));
    let errors = if count == 1 { "error" } else { "errors" };
    Error::new(400, "ValidationException", format!("{count} validation {errors} detected: {list}"))
}

fn common_breaches(body: &Value, required: &[&str]) -> Vec<String> {
    let missing = required.iter().filter(|member| body[member].is_null());
    let missing = missing.map(|member| breach(&Value::Null, member, NOT_NULL));
    missing.chain(breaches(body, &RULES)).collect()
}

fn breaches(body: &Value, table: &Table) -> Vec<String> {
    let mut found = Vec::new();
    for (path, rules) in table.iter() {
        let (path, each) = match path.rsplit_once('.') {
            Some((collection, each @ ("*" | "#"))) => (collection, Some(each)),
            _ => (*path, None),
        };
        for (place, value) in select(body, path) {
            let demands: Vec<_> = match each {
                Some(each) => demand_of_collection(value, each, rules).into_iter().collect(),
                None => rules.iter().filter_map(|rule| rule.unmet(value)).collect(),
            };
            found.extend(demands.iter().map(|demand| breach(value, &place, demand)));
        }
    }
    found
}

/// If an item, key or value breaks a rule, AWS blames the whole collection and lists every rule.
fn demand_of_collection(collection: &Value, each: &str, rules: &[Rule]) -> Option<String> {
    let (subject, parts) = match (collection.as_object(), each) {
        (Some(map), "#") => ("Map keys", map.keys().cloned().map(Value::String).collect()),
        (Some(map), _) => ("Map value", map.values().cloned().collect()),
        (None, _) => ("Member", items(collection).to_vec()),
    };
    if parts.iter().all(|part| rules.iter().all(|rule| rule.unmet(part).is_none())) {
        return None;
    }
    let demands: Vec<_> = rules.iter().flat_map(Rule::demands).collect();
    Some(format!("{subject} must satisfy constraint: [{}]", demands.join(", ")))
}

/// The values at a path, each with its own path. A member that its parent lacks is null.
fn select<'a>(body: &'a Value, path: &str) -> Vec<(String, &'a Value)> {
    let mut found = vec![(String::new(), body)];
    for step in path.split('.') {
        let mut next = Vec::new();
        for (place, parent) in found {
            let children: Vec<_> = match (step, parent) {
                (_, Value::Null) => Vec::new(),
                ("*", Value::Object(map)) => map.iter().map(|(k, v)| (k.clone(), v)).collect(),
                ("*", _) => (1..).map(|n| format!("{n}.member")).zip(items(parent)).collect(),
                _ => vec![(step.to_owned(), &parent[step])],
            };
            next.extend(children.into_iter().map(|(name, v)| (format!("{place}.{name}"), v)));
        }
        found = next;
    }
    found
}

fn breach(value: &Value, path: &str, demand: &str) -> String {
    let steps = path.split('.').filter_map(|step| step.split_at_checked(1));
    let steps: Vec<_> = steps.map(|(initial, rest)| initial.to_lowercase() + rest).collect();
    let path = steps.join(".");
    let value = match value {
        Value::Null => "Value null".to_owned(),
        // The API model marks the variables as sensitive.
        _ if path.starts_with("environment") => "Value".to_owned(),
        _ => format!("Value '{}'", spell(value)),
    };
    format!("{value} at '{path}' failed to satisfy constraint: {demand}")
}

/// As Java prints it. The only numbers in a map are weights, which are doubles.
fn spell(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(list) => {
            format!("[{}]", list.iter().map(spell).collect::<Vec<_>>().join(", "))
        }
        Value::Object(map) => {
            let entries = map.iter().map(|(key, value)| match value.as_f64() {
                Some(number) => format!("{key}={number:?}"),
                None => format!("{key}={}", spell(value)),
            });
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        _ => value.to_string(),
    }
}
