//! Asking ECR what an image reference points to.

use aws_sdk_ecr::types::{ImageFailureCode, ImageIdentifier};

use super::Session;
use super::error::Fault;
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
    pub async fn manifest(&self, uri: &ImageUri) -> Lookup<Manifest> {
        let id = match uri.digest {
            Some(digest) => {
                ImageIdentifier::builder().image_digest(format!("sha256:{}", digest.hex()))
            }
            None => ImageIdentifier::builder().image_tag(&uri.tag),
        };
        let answer = (self.ecr.batch_get_image())
            .registry_id(&uri.account_id)
            .repository_name(&uri.repository)
            .image_ids(id.build())
            .set_accepted_media_types(Some(MEDIA_TYPES.map(Into::into).into()))
            .send()
            .await;
        let answer = match answer.map_err(Fault::from) {
            Ok(answer) => answer,
            Err(fault) if fault.code == "RepositoryNotFoundException" => return Ok(None),
            Err(fault) => return Err(fault.unread(&format!("image {uri}"))),
        };

        let found = answer.images().first().and_then(|image| {
            let digest: Digest = image.image_id()?.image_digest()?.parse().ok()?;
            let json = image.image_manifest()?.to_owned();
            Some(Manifest { digest, json })
        });
        let failure = answer.failures().first();
        match (found, failure.and_then(|f| f.failure_code())) {
            (Some(manifest), _) => Ok(Some(manifest)),
            (None, Some(ImageFailureCode::ImageNotFound)) => Ok(None),
            (None, _) => {
                let why = failure.and_then(|f| f.failure_reason()).unwrap_or("ECR gave no reason");
                let message = format!("could not read image {uri} ({why}): it is tried again");
                Err(Reason::AwsError.because(message).unsure())
            }
        }
    }
}
