//! The constraints of Lambda's API model.

use std::sync::LazyLock;

use serde_json::Value;

use crate::{
    constraint::NOT_NULL,
    shapes::{breach, breaches, refuse},
    wire::Result,
};
pub use crate::{
    constraint::{Rule, pattern},
    shapes::{Table, check as check_only, null_violation, violation},
};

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

/// These members have one shape in every operation. Others are in tables beside their operations.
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

fn common_breaches(body: &Value, required: &[&str]) -> Vec<String> {
    let missing = required.iter().filter(|member| body[member].is_null());
    let missing = missing.map(|member| breach(&Value::Null, member, NOT_NULL));
    missing.chain(breaches(body, &RULES)).collect()
}
