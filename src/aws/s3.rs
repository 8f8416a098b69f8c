//! Learning the digest of a zip in S3.

use std::time::Duration;

use aws_sdk_s3::config::{Builder, Region};
use aws_sdk_s3::types::{ChecksumMode, ChecksumType};
use sha2::{Digest as _, Sha256};

use super::Session;
use super::error::Fault;
use crate::api::code::S3Object;
use crate::model::code::s3_uri;
use crate::model::config::present;
use crate::model::digest::Digest;
use crate::model::problem::{Lookup, Problem, Reason};

const DOWNLOAD_DEADLINE: Duration = Duration::from_mins(5);

/// What S3 tells of an object without sending it.
#[derive(Clone, Debug)]
pub struct ObjectHead {
    /// With the version that was looked at, if the bucket has versions.
    pub object: S3Object,
    pub etag: Option<String>,
    pub size: i64,
    /// S3's own SHA-256, if it is of the whole object.
    pub digest: Option<Digest>,
    region: String,
}

impl Session {
    pub async fn head(&self, object: &S3Object) -> Lookup<ObjectHead> {
        let ask = |region: &str| {
            (self.s3.head_object().bucket(&object.bucket).key(&object.key))
                .set_version_id(object.version.clone())
                .checksum_mode(ChecksumMode::Enabled)
                .customize()
                .config_override(in_region(region))
                .send()
        };
        let mut region = self.region().to_owned();
        let mut answer = ask(&region).await;
        // In REFERENCE mode the bucket may be in another region, and S3 says which.
        let refusal = answer.as_ref().err().and_then(|error| error.raw_response());
        let home = refusal.and_then(|r| r.headers().get("x-amz-bucket-region"));
        if let Some(home) = home.filter(|home| *home != region) {
            region = home.to_owned();
            answer = ask(&region).await;
        }

        let head = match answer.map_err(Fault::from) {
            Ok(head) => head,
            // 405 is the answer for a version that is a delete marker.
            Err(fault) if matches!(fault.status, Some(404 | 405)) => return Ok(None),
            Err(fault) if fault.status == Some(403) => {
                return Err(Reason::AccessDenied.because(format!(
                    "S3 denies access to {}, as it also does when the object is missing and the bucket may not be listed: upload it, or allow the operator s3:GetObject, s3:GetObjectVersion and s3:ListBucket",
                    s3_uri(object)
                )).unsure());
            }
            Err(fault) => return Err(fault.unread(&s3_uri(object))),
        };
        // A multipart upload has a hash of hashes, which does not always look different.
        let whole = head.checksum_type() == Some(&ChecksumType::FullObject);
        // "null" names whatever was last written while the bucket had no versions.
        let version = present(head.version_id()).filter(|version| version != "null");
        Ok(Some(ObjectHead {
            object: S3Object { version: object.version.clone().or(version), ..object.clone() },
            etag: present(head.e_tag()),
            size: head.content_length().unwrap_or_default(),
            digest: head.checksum_sha256().filter(|_| whole).and_then(|text| text.parse().ok()),
            region,
        }))
    }

    /// Streams the very object that `head` describes through the hash, in constant memory.
    pub async fn hash(&self, head: &ObjectHead) -> Result<Digest, Problem> {
        let download = async {
            let mut body = (self.s3.get_object().bucket(&head.object.bucket).key(&head.object.key))
                .set_version_id(head.object.version.clone())
                .set_if_match(head.etag.clone())
                .customize()
                .config_override(in_region(&head.region))
                .send()
                .await?
                .body;
            let mut hasher = Sha256::new();
            while let Some(chunk) = body.try_next().await.map_err(|e| Fault::unanswered(&e))? {
                hasher.update(&chunk);
            }
            Ok(Digest::from(hasher))
        };
        (tokio::time::timeout(DOWNLOAD_DEADLINE, download).await)
            .unwrap_or_else(|elapsed| Err(Fault::unanswered(&elapsed)))
            .map_err(|fault: Fault| fault.unread(&s3_uri(&head.object)))
    }
}

fn in_region(region: &str) -> Builder {
    Builder::default().region(Region::new(region.to_owned()))
}
