//! Asks ECR which manifest an image's tag or digest points to.

use aws_sdk_ecr::operation::batch_get_image::BatchGetImageOutput;
use aws_sdk_ecr::types::{ImageFailureCode, ImageIdentifier};

use crate::aws::error::AwsError;
use crate::aws::session::Session;
use crate::model::digest::Digest;
use crate::model::image::{ImageUri, Manifest};
use crate::model::problem::{Lookup, Reason};

const MEDIA_TYPES: [&str; 4] = [
    "application/vnd.docker.distribution.manifest.v2+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
    "application/vnd.oci.image.manifest.v1+json",
    "application/vnd.oci.image.index.v1+json",
];

impl Session {
    /// Returns the manifest of the image, or `None` if it or its repository does not exist.
    pub async fn manifest(&self, uri: &ImageUri) -> Lookup<Manifest> {
        let id = match uri.digest {
            Some(digest) => {
                ImageIdentifier::builder().image_digest(format!("sha256:{}", digest.hex()))
            }
            None => ImageIdentifier::builder().image_tag(&uri.tag),
        };
        let result = self
            .ecr()
            .await
            .batch_get_image()
            .registry_id(&uri.account_id)
            .repository_name(&uri.repository)
            .image_ids(id.build())
            .set_accepted_media_types(Some(MEDIA_TYPES.map(Into::into).into()))
            .send()
            .await;
        match result.map_err(AwsError::from) {
            Ok(response) => read_manifest(uri, &response),
            Err(error) if error.code == "RepositoryNotFoundException" => Ok(None),
            Err(error) => Err(error.read_problem(&format!("image {uri}"))),
        }
    }
}

/// Takes the manifest from a successful response, in which ECR may report a failure instead.
fn read_manifest(uri: &ImageUri, response: &BatchGetImageOutput) -> Lookup<Manifest> {
    let manifest = response.images().first().and_then(|image| {
        let digest: Digest = image.image_id()?.image_digest()?.parse().ok()?;
        Some(Manifest::parse(digest, image.image_manifest()?))
    });
    if manifest.is_some() {
        return Ok(manifest);
    }
    let failure = response.failures().first();
    if failure.and_then(|f| f.failure_code()) == Some(&ImageFailureCode::ImageNotFound) {
        return Ok(None);
    }
    let why = failure.and_then(|f| f.failure_reason()).unwrap_or("ECR gave no reason");
    let message = format!("could not read image {uri} ({why}): it is tried again");
    Err(Reason::AwsError.because(message).unsure())
}
