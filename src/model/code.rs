//! A function's code: what the spec asks for, and what AWS shows.
//!
//! An [`Artifact`] is the zip or image that the spec names, known by its digest. A [`Package`] is
//! the form in which a request hands it to Lambda, and [`Packaging`] is the settings that go with
//! it.

use std::fmt;

use bytes::Bytes;

use super::digest::Digest;
use crate::api::code::{Architecture, S3Object, StorageMode};
use crate::api::status::Source;

/// The path that stands for the code.
pub const CODE: &str = "code";

/// The settings that only UpdateFunctionCode can change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Packaging {
    pub architecture: Architecture,
    pub storage: StorageMode,
    pub kms_key_arn: Option<String>,
}

/// How Lambda is told where the bytes are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Package {
    Zip(ZipBytes),
    /// It names the object version that was hashed, if the bucket has versions.
    S3(S3Object),
    /// The image's URI, always by digest.
    Image(String),
}

/// The bytes of a zip. `Debug` prints only their number.
#[derive(Clone, PartialEq, Eq)]
pub struct ZipBytes(pub Bytes);

impl fmt::Debug for ZipBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.0.len())
    }
}

/// The code that the spec asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Artifact {
    pub digest: Digest,
    pub source: Source,
    /// Absent when AWS runs this code already and the artifact was not looked at, or is gone.
    pub package: Option<Package>,
}

/// Everything that one code update sends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deployment {
    pub digest: Digest,
    pub package: Package,
    pub packaging: Packaging,
}

/// The code of a function or version, as AWS shows it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LiveCode {
    pub is_image: bool,
    /// Absent when AWS shows none.
    pub digest: Option<Digest>,
    pub packaging: Packaging,
    /// The object that a function in REFERENCE mode reads.
    pub reference: Option<S3Object>,
    /// The repository that an image function pulls from.
    pub repository: Option<String>,
}

impl LiveCode {
    /// Whether AWS shows the artifact's bytes.
    pub fn shows(&self, artifact: &Artifact) -> bool {
        match (self.digest, &self.reference) {
            (Some(digest), _) => digest == artifact.digest,
            // An object version never changes, so it stands for the digest that was hashed from it.
            (None, Some(object)) => object.version.is_some() && is_source(object, &artifact.source),
            (None, None) => false,
        }
    }

    /// Returns the digest as Lambda spells it for this kind of package.
    pub fn spell(&self, digest: Digest) -> String {
        if self.is_image { digest.hex() } else { digest.base64() }
    }
}

pub fn s3_uri(object: &S3Object) -> String {
    format!("s3://{}/{}", object.bucket, object.key)
}

/// Whether `source` names this very version of the object.
pub fn is_source(object: &S3Object, source: &Source) -> bool {
    s3_uri(object) == source.uri && object.version == source.version
}
