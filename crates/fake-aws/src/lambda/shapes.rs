//! The constraints of the API model, which AWS checks before it looks at any resource.
//!
//! A breach is a `ValidationException` that repeats the offending value.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::wire::{Error, Result, items};

/// Paths, as in `RULES`, with what must hold there.
pub type Table = LazyLock<Vec<(&'static str, Vec<Rule>)>>;

#[derive(Clone)]
pub enum Rule {
    /// Present whenever its parent is.
    Required,
    /// Of a string or a list.
    Length(usize, usize),
    Range(i32, i32),
    Pattern(&'static str, Regex),
    OneOf(&'static [&'static str]),
}

pub fn pattern(pattern: &'static str) -> Rule {
    Rule::Pattern(pattern, Regex::new(&format!("^(?:{pattern})$")).unwrap())
}

pub const ARN: &str =
    r"arn:(aws[a-zA-Z0-9-]*):([a-zA-Z0-9\-])+:([a-z]{2}(-gov)?-[a-z]+-[0-9])?:([0-9]{12})?:(.*)";
const ARN_OR_EMPTY: &str = r"(arn:(aws[a-zA-Z-]*)?:[a-z0-9\-.]+:.*)|()";
const TAG: &str = r"[\p{L}\p{Z}\p{N}_.:/=+\-@]*";

/// In a path, `*` is each item of a list or value of a map, and `#` each key of a map. These
/// members have one shape in every operation. Others are in tables beside their operations.
#[rustfmt::skip]
static RULES: Table = LazyLock::new(|| {
    use Rule::{Length, OneOf, Range, Required};
    vec![
        ("Role", vec![pattern(r"arn:(aws[a-zA-Z-]*)?:iam::[0-9]{12}:role/?[a-zA-Z_0-9+=,.@\-_/]+")]),
        ("Handler", vec![Length(0, 128), pattern(r"[^\s]+")]),
        ("Description", vec![Length(0, 256)]),
        ("Timeout", vec![Range(1, 5400)]),
        ("MemorySize", vec![Range(128, 32_768)]),
        ("PackageType", vec![OneOf(&["Zip", "Image"])]),
        ("Architectures", vec![Length(1, 1)]),
        ("Architectures.*", vec![OneOf(&["x86_64", "arm64"])]),
        ("S3Bucket", vec![Length(3, 63), pattern(r"[0-9A-Za-z.\-_]*[0-9A-Za-z\-_]")]),
        ("S3Key", vec![Length(1, 1024)]),
        ("S3ObjectVersion", vec![Length(1, 1024)]),
        ("S3ObjectStorageMode", vec![OneOf(&["COPY", "REFERENCE"])]),
        ("SourceKMSKeyArn", vec![pattern(ARN_OR_EMPTY)]),
        ("KMSKeyArn", vec![pattern(ARN_OR_EMPTY)]),
        ("DeadLetterConfig.TargetArn", vec![pattern(ARN_OR_EMPTY)]),
        ("Environment.Variables.#", vec![pattern("[a-zA-Z]([a-zA-Z0-9_])+")]),
        ("VpcConfig.SubnetIds", vec![Length(0, 16)]),
        ("VpcConfig.SubnetIds.*", vec![pattern("subnet-[0-9a-z]*")]),
        ("VpcConfig.SecurityGroupIds", vec![Length(0, 5)]),
        ("VpcConfig.SecurityGroupIds.*", vec![pattern("sg-[0-9a-zA-Z]*")]),
        ("TracingConfig.Mode", vec![OneOf(&["Active", "PassThrough"])]),
        ("Tags.#", vec![Length(1, 128), pattern(TAG)]),
        ("Tags.*", vec![Length(0, 256), pattern(TAG)]),
        ("Layers.*", vec![pattern("arn:(aws[a-zA-Z-]*)?:lambda:[a-z0-9-]+:[0-9]{12}:layer:[a-zA-Z0-9_-]+:[0-9]+|arn:[a-zA-Z0-9-]+:lambda:::awslayer:[a-zA-Z0-9_-]+")]),
        ("FileSystemConfigs", vec![Length(0, 1)]),
        ("FileSystemConfigs.*.Arn", vec![Required, pattern("arn:aws[a-zA-Z-]*:elasticfilesystem:[a-z0-9-]+:[0-9]{12}:access-point/fsap-[a-f0-9]{17}|arn:aws[-a-z]*:s3files:[0-9a-z:-]+:file-system/fs-[0-9a-f]{17,40}/access-point/fsap-[0-9a-f]{17,40}")]),
        ("FileSystemConfigs.*.LocalMountPath", vec![Required, Length(0, 160), pattern("/mnt/[a-zA-Z0-9_.-]+")]),
        ("FileSystemConfigs.*.S3FilesConfig.DirectS3Read", vec![OneOf(&["ENABLED", "DISABLED", "AUTO"])]),
        ("CodeSigningConfigArn", vec![pattern("arn:(aws[a-zA-Z-]*)?:lambda:[a-z0-9-]+:[0-9]{12}:code-signing-config:csc-[a-z0-9]{17}")]),
        ("ImageConfig.EntryPoint", vec![Length(0, 1500)]),
        ("ImageConfig.Command", vec![Length(0, 1500)]),
        ("ImageConfig.WorkingDirectory", vec![Length(0, 1000)]),
        ("EphemeralStorage.Size", vec![Required, Range(512, 32_768)]),
        ("SnapStart.ApplyOn", vec![OneOf(&["PublishedVersions", "None"])]),
        ("LoggingConfig.LogFormat", vec![OneOf(&["JSON", "Text"])]),
        ("LoggingConfig.ApplicationLogLevel", vec![OneOf(&["TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL"])]),
        ("LoggingConfig.SystemLogLevel", vec![OneOf(&["DEBUG", "INFO", "WARN"])]),
        ("LoggingConfig.LogGroup", vec![Length(1, 512), pattern(r"[.\-_/#A-Za-z0-9]+")]),
        ("TenancyConfig.TenantIsolationMode", vec![Required, OneOf(&["PER_TENANT"])]),
        ("CapacityProviderConfig.LambdaManagedInstancesCapacityProviderConfig", vec![Required]),
        ("CapacityProviderConfig.*.CapacityProviderArn", vec![Required, Length(1, 140), pattern("arn:aws[a-zA-Z-]*:lambda:[a-z0-9-]+:[0-9]{12}:capacity-provider:[a-zA-Z0-9_-]+")]),
        ("CapacityProviderConfig.*.PerExecutionEnvironmentMaxConcurrency", vec![Range(1, 1600)]),
        ("CapacityProviderConfig.*.ExecutionEnvironmentMemoryGiBPerVCpu", vec![Range(2, 8)]),
        ("DurableConfig.KMSKeyArn", vec![pattern(ARN_OR_EMPTY)]),
        ("DurableConfig.RetentionPeriodInDays", vec![Range(1, 90)]),
        ("DurableConfig.ExecutionTimeout", vec![Required, Range(1, 31_622_400)]),
        ("RuntimeConfig.RuntimeArn", vec![Required, Length(48, 2048), pattern("arn:[a-z-]+:lambda:[a-z0-9-]+:[0-9]{12}:runtime/.+")]),
        ("RuntimeConfig.RuntimeAlias", vec![Required, Length(1, 128)]),
        ("AcceleratorConfig.AcceleratorMemorySize", vec![Required]),
        ("DestinationConfig.*.Destination", vec![Length(0, 350), pattern(r"$|kafka://([^.]([a-zA-Z0-9\-_.]{0,248}))|arn:(aws[a-zA-Z0-9-]*):([a-zA-Z0-9\-])+:([a-z]{2}(-gov)?-[a-z]+-[0-9])?:([0-9]{12})?:(.*)")]),
        ("StatementId", vec![Length(1, 100), pattern("([a-zA-Z0-9_-]+)")]),
        ("ReservedConcurrentExecutions", vec![Range(0, i32::MAX)]),
    ]
});

pub fn check(body: &Value, required: &[&str]) -> Result<()> {
    if let Some(member) = required.iter().find(|member| body[member].is_null()) {
        return Err(null_violation(member));
    }
    check_table(body, &RULES)
}

/// As `check`, with the members of one kind of request too.
pub fn check_with(body: &Value, required: &[&str], table: &Table) -> Result<()> {
    check(body, required)?;
    check_table(body, table)
}

fn check_table(body: &Value, table: &Table) -> Result<()> {
    for (path, rules) in table.iter() {
        for value in select(body, path) {
            if let Some(demand) = rules.iter().find_map(|rule| rule.breach(&value)) {
                return Err(match &value {
                    Value::Null => null_violation(path),
                    Value::String(text) => violation(text, path, &demand),
                    other => violation(&other.to_string().replace('"', ""), path, &demand),
                });
            }
        }
    }
    Ok(())
}

/// The values at a path. A member that is absent from a parent that is present is null.
fn select(body: &Value, path: &str) -> Vec<Value> {
    let step = |parent: &Value, step: &str| match (step, parent) {
        (_, Value::Null) => Vec::new(),
        ("#", Value::Object(map)) => map.keys().cloned().map(Value::String).collect(),
        ("*", Value::Object(map)) => map.values().cloned().collect(),
        ("*", _) => items(parent).to_vec(),
        _ => vec![parent[step].clone()],
    };
    let mut names = path.split('.');
    let top = step(body, names.next().unwrap());
    names.fold(top, |parents, name| parents.iter().flat_map(|p| step(p, name)).collect())
}

impl Rule {
    /// What the value must do, if it does not.
    fn breach(&self, value: &Value) -> Option<String> {
        if value.is_null() {
            return matches!(self, Self::Required).then(|| "not be null".to_owned());
        }
        match self {
            Self::Required => None,
            Self::Length(min, max) => {
                let length = value.as_str().map(|text| text.chars().count());
                outside("length", &length.unwrap_or(items(value).len()), min, max)
            }
            Self::Range(min, max) => {
                let number = value.as_f64().unwrap_or(f64::MIN);
                outside("value", &number, &f64::from(*min), &f64::from(*max))
            }
            Self::Pattern(source, regex) => (!value.as_str().is_some_and(|t| regex.is_match(t)))
                .then(|| format!("satisfy regular expression pattern: {source}")),
            Self::OneOf(choices) => (!choices.iter().any(|choice| value == choice))
                .then(|| format!("satisfy enum value set: [{}]", choices.join(", "))),
        }
    }
}

fn outside<T: PartialOrd + std::fmt::Display>(
    what: &str,
    got: &T,
    min: &T,
    max: &T,
) -> Option<String> {
    if got < min {
        Some(format!("have {what} greater than or equal to {min}"))
    } else if got > max {
        Some(format!("have {what} less than or equal to {max}"))
    } else {
        None
    }
}

pub fn violation(value: &str, path: &str, demand: &str) -> Error {
    validation_error(&format!("'{value}'"), path, demand)
}

pub fn null_violation(path: &str) -> Error {
    validation_error("null", path, "not be null")
}

fn validation_error(value: &str, path: &str, demand: &str) -> Error {
    let path: Vec<_> = path
        .split('.')
        .filter(|step| !["*", "#"].contains(step))
        .map(|step| step.split_at(1))
        .map(|(initial, rest)| initial.to_lowercase() + rest)
        .collect();
    let message = format!(
        "1 validation error detected: Value {value} at '{}' failed to satisfy constraint: Member \
         must {demand}",
        path.join(".")
    );
    Error::new(400, "ValidationException", message)
}
