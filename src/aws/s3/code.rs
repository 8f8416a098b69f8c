//! Finds the digest of a zip in S3: from the object's metadata, or by downloading it.

use std::time::Duration;

use aws_sdk_s3::config::{Builder, Region};
use aws_sdk_s3::operation::head_object::HeadObjectOutput;
use aws_sdk_s3::types::{ChecksumMode, ChecksumType};
use sha2::{Digest as _, Sha256};

use crate::api::code::S3Object;
use crate::aws::error::{AwsError, required};
use crate::aws::session::Session;
use crate::aws::wordings::S3_RIGHTS;
use crate::model::code::s3_uri;
use crate::model::config::present;
use crate::model::digest::Digest;
use crate::model::problem::{Lookup, Problem, Reason};

const DOWNLOAD_TIMEOUT: Duration = Duration::from_mins(5);

/// The metadata of an object, which HeadObject returns without sending its content.
#[derive(Clone, Debug)]
pub struct ObjectHead {
    /// The object, with the version that was read if the bucket has versions.
    pub object: S3Object,
    pub etag: String,
    pub size: usize,
    /// The SHA-256 that S3 has stored, if that is of the whole object.
    pub digest: Option<Digest>,
    /// The bucket's region, which need not be the session's.
    region: String,
}

impl Session {
    /// Returns the metadata of `object`, or `None` if it does not exist.
    pub async fn head(&self, object: &S3Object) -> Lookup<ObjectHead> {
        self.head_and_region(object).await.0
    }

    /// Also returns the bucket's region, which S3 tells even where it denies the rest.
    pub async fn head_and_region(&self, object: &S3Object) -> (Lookup<ObjectHead>, String) {
        let head_in = |s3: &aws_sdk_s3::Client, region: &str| {
            s3.head_object()
                .bucket(&object.bucket)
                .key(&object.key)
                .set_version_id(object.version.clone())
                .checksum_mode(ChecksumMode::Enabled)
                .customize()
                .config_override(in_region(region))
                .send()
        };
        let mut region = self.region().to_owned();
        let mut result = head_in(self.s3().await, &region).await;
        // In REFERENCE mode the bucket may be in another region, and S3's error says which.
        let error_response = result.as_ref().err().and_then(|error| error.raw_response());
        let bucket_region = error_response.and_then(|r| r.headers().get("x-amz-bucket-region"));
        if let Some(bucket_region) = bucket_region
            && bucket_region != region
        {
            region = bucket_region.to_owned();
            result = head_in(self.s3().await, &region).await;
        }

        let head = match result.map_err(AwsError::from) {
            Ok(response) => (read_head(object, &response, region.clone()).map(Some))
                .map_err(|error| error.read_problem(&s3_uri(object))),
            // S3 answers 405 for a version that is a delete marker.
            Err(error) if matches!(error.status, Some(404 | 405)) => Ok(None),
            Err(error) if error.status == Some(403) => Err(access_denied(object)),
            Err(error) => Err(error.read_problem(&s3_uri(object))),
        };
        (head, region)
    }

    /// Downloads exactly the object that `head` describes, and returns its digest. The content is
    /// streamed through the hash, so this needs constant memory.
    pub async fn hash(&self, head: &ObjectHead) -> Result<Digest, Problem> {
        tokio::time::timeout(DOWNLOAD_TIMEOUT, self.download_and_hash(head))
            .await
            .unwrap_or_else(|elapsed| Err(AwsError::without_response(&elapsed)))
            .map_err(|error| match error.code.as_str() {
                "AccessDenied" => access_denied(&head.object),
                _ => error.read_problem(&s3_uri(&head.object)),
            })
    }

    async fn download_and_hash(&self, head: &ObjectHead) -> Result<Digest, AwsError> {
        let mut body = self
            .s3()
            .await
            .get_object()
            .bucket(&head.object.bucket)
            .key(&head.object.key)
            .set_version_id(head.object.version.clone())
            .if_match(&head.etag)
            .customize()
            .config_override(in_region(&head.region))
            .send()
            .await?
            .body;
        let mut hasher = Sha256::new();
        let mut size = 0;
        while size <= head.size
            && let Some(chunk) =
                body.try_next().await.map_err(|e| AwsError::without_response(&e))?
        {
            size += chunk.len();
            hasher.update(&chunk);
        }
        if size != head.size {
            return Err(AwsError::unusable("the download is not of the size that S3 stated"));
        }
        Ok(Digest::from(hasher))
    }
}

fn read_head(
    object: &S3Object,
    response: &HeadObjectOutput,
    region: String,
) -> Result<ObjectHead, AwsError> {
    // A multipart upload has a hash of its parts' hashes, which can look like a plain one.
    let digest = if response.checksum_type() == Some(&ChecksumType::FullObject) {
        response.checksum_sha256().and_then(|text| text.parse().ok())
    } else {
        None
    };
    // The version "null" names whatever was last written while the bucket had no versions.
    let version = present(response.version_id()).filter(|version| version != "null");
    Ok(ObjectHead {
        object: S3Object { version: object.version.clone().or(version), ..object.clone() },
        etag: required(present(response.e_tag()), "ETag")?,
        size: response.content_length().unwrap_or_default().try_into().unwrap_or_default(),
        digest,
        region,
    })
}

fn access_denied(object: &S3Object) -> Problem {
    let message = format!(
        "S3 denies access to {}, as it also does when the object is missing and the bucket may \
         not be listed: upload it, or {S3_RIGHTS}",
        s3_uri(object)
    );
    Reason::AccessDenied.because(message).unsure()
}

pub(super) fn in_region(region: &str) -> Builder {
    Builder::default().region(Region::new(region.to_owned()))
}
