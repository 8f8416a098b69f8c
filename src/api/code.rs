//! `spec.code`: where the code comes from.
//!
//! The *artifact* is the zip or image that it names.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::rules::{choices, free_text, kms_key_arn, object_name, one_of, rule};

/// The API of the kinds that `sourceRef` can name.
pub const FLUX_API_VERSION: &str = "source.toolkit.fluxcd.io/v1";

/// Matches the three spellings of a digest: hex, base64, and base64 of the hex text.
const SHA256_PATTERN: &str = concat!(
    "(sha256:)?[0-9a-fA-F]{64}",
    "|[A-Za-z0-9+/]{42}[AEIMQUYcgkosw048]=",
    "|([MNOQRYZ][DEGTUWjkmz02][A-Za-z0-9]{2}){21}[MNOQRYZ][AQgw]==",
);

/// Matches a registry and a repository, then an optional tag and an optional digest.
const ECR_IMAGE_PATTERN: &str = concat!(
    "[0-9]{12}[.]dkr[.-]ecr(-fips)?[.][a-z0-9-]+[.][a-z.]+/[a-z0-9._/-]+",
    "(:[A-Za-z0-9_][A-Za-z0-9._-]*)?",
    "(@sha256:[0-9a-f]{64})?",
);

const PATHS_STAY_INSIDE_THE_ZIP: &str = concat!(
    r"self.all(path, path.matches(r'^[^/\\[:cntrl:]]+(/[^/\\[:cntrl:]]+)*$')",
    r" && !path.matches(r'(^|/)[.][.]?(/|$)'))",
);

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(
    transform = one_of(&["s3", "image", "inline", "configMap", "sourceRef"]),
    transform = rule(
        "!has(self.s3ObjectStorageMode) || has(self.s3)",
        "s3ObjectStorageMode applies to code.s3 only: remove it",
    ),
    transform = rule(
        "!has(self.sourceKmsKeyArn) || !has(self.image)",
        "sourceKmsKeyArn encrypts a zip, not an image: remove it",
    ),
)]
pub struct Code {
    /// A zip in S3.
    pub s3: Option<S3Object>,
    /// A container image in ECR, in the function's region.
    pub image: Option<Image>,
    /// Text files by their path in the zip.
    #[schemars(
        extend("minProperties" = 1, "maxProperties" = 500),
        transform = rule(
            PATHS_STAY_INSIDE_THE_ZIP,
            "each path must stay inside the zip: write it like lib/util.py, with no leading or \
             trailing '/', no '.' or '..' and no backslash",
        ),
    )]
    pub inline: Option<BTreeMap<String, String>>,
    /// A ConfigMap in this namespace whose keys are the files. One whose only key holds a zip is
    /// deployed as it is.
    pub config_map: Option<LocalRef>,
    /// A Flux source in this namespace.
    pub source_ref: Option<SourceRef>,
    /// The SHA-256 that the artifact must have; one that differs is not deployed. Written as hex,
    /// `sha256:` and hex, base64, or base64 of the hex text.
    #[schemars(transform = free_text(
        96,
        SHA256_PATTERN,
        "a SHA-256 digest: 64 hex digits as sha256sum prints them (with or without 'sha256:'), or \
         base64 as in CodeSha256",
    ))]
    pub sha256: Option<String>,
    /// COPY (the default) has Lambda keep its own copy of the object. REFERENCE has it read the
    /// object from your bucket, which must be versioned.
    pub s3_object_storage_mode: Option<StorageMode>,
    /// The KMS key that encrypts the zip at rest.
    #[schemars(transform = kms_key_arn())]
    pub source_kms_key_arn: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub struct S3Object {
    /// The bucket's name.
    #[schemars(transform = free_text(
        63,
        "[0-9A-Za-z][0-9A-Za-z._-]+[0-9A-Za-z]",
        "a bucket's name alone, such as my-artifacts: no s3://, no ARN and no path",
    ))]
    pub bucket: String,
    /// The object's key.
    #[schemars(length(min = 1, max = 1024))]
    pub key: String,
    /// The object version to deploy. Default: whichever is current at each check.
    #[schemars(length(min = 1, max = 1024))]
    pub version: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct Image {
    /// The image, by tag or by digest. A tag is looked up again at each check.
    #[schemars(transform = free_text(
        1024,
        ECR_IMAGE_PATTERN,
        "an image in a private ECR repository, such as \
         111122223333.dkr.ecr.eu-west-1.amazonaws.com/orders:v1; Lambda runs images from nowhere \
         else",
    ))]
    pub uri: String,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct SourceRef {
    /// The source's kind.
    #[schemars(transform = choices(&[
        "GitRepository",
        "OCIRepository",
        "Bucket",
        "ExternalArtifact",
    ]))]
    pub kind: String,
    /// The source's name.
    #[schemars(transform = object_name())]
    pub name: String,
    /// A folder to zip, or a zip to take. Default: the whole artifact.
    #[schemars(
        length(max = 1024),
        transform = rule(
            "!self.matches('^/|(^|/)[.][.](/|$)')",
            "the path must stay inside the artifact: write it like functions/orders, with no \
             leading '/' and no '..'",
        ),
    )]
    pub path: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
pub struct LocalRef {
    /// The object's name.
    #[schemars(transform = object_name())]
    pub name: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum StorageMode {
    #[default]
    Copy,
    Reference,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Architecture {
    #[default]
    X86_64,
    Arm64,
}

impl Architecture {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64",
            Self::Arm64 => "arm64",
        }
    }
}
