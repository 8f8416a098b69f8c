//! Puts a zip into a bucket, for `package`.

use std::path::Path;
use std::time::Duration;

use aws_config::retry::RetryConfig;
use aws_config::timeout::TimeoutConfig;
use aws_sdk_s3::primitives::ByteStream;

use super::code::in_region;
use crate::api::code::S3Object;
use crate::aws::error::AwsError;
use crate::aws::session::Session;
use crate::model::digest::Digest;

const UPLOAD_TIMEOUT: Duration = Duration::from_hours(1);

impl Session {
    /// Streams `file` to a bucket in `region`. S3 refuses bytes that do not have `digest`, and
    /// keeps that, so the operator need not download them. An error has its cause and cure.
    pub async fn upload(
        &self,
        object: &S3Object,
        region: &str,
        file: &Path,
        digest: Digest,
    ) -> Result<(), String> {
        let bucket = &object.bucket;
        let body = ByteStream::from_path(file).await;
        let body = body.map_err(|error| format!("{} cannot be read: {error}", file.display()))?;
        // The key follows from the bytes, so it does no harm to send them twice.
        let config = in_region(region).retry_config(RetryConfig::standard()).timeout_config(
            TimeoutConfig::builder().operation_attempt_timeout(UPLOAD_TIMEOUT).build(),
        );
        let request = self.s3().await.put_object().bucket(bucket).key(&object.key);
        let request = request.content_type("application/zip").checksum_sha256(digest.base64());
        let Err(error) = request.body(body).customize().config_override(config).send().await else {
            return Ok(());
        };
        let error = AwsError::from(error);
        let cure = match error.code.as_str() {
            "NoSuchBucket" => "create it in the functions' region, or correct --bucket",
            "AccessDenied" | "AllAccessDisabled" => {
                "allow your own credentials s3:PutObject and s3:GetObject on it, and \
                 kms:GenerateDataKey and kms:Decrypt on its key if it has one"
            }
            "BadDigest" => "the zip changed meanwhile, so run the command again",
            _ => "check your credentials and the network, and run the command again",
        };
        Err(format!("could not upload to the bucket {bucket} ({}): {cure}", error.words()))
    }
}
