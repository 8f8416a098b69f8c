//! Layer versions.

use aws_sdk_lambda::types as sdk;

use super::Session;
use super::apply::package;
use super::error::Fault;
use super::listing::{every_page, page};
use crate::model::digest::Digest;
use crate::model::layer::{LayerVersion, Publication, is_owned_by};
use crate::model::problem::Problem;

impl Session {
    /// The versions that bear this owner's mark. A list has no digests.
    pub async fn layer_versions(
        &self,
        name: &str,
        owner: &str,
    ) -> Result<Vec<LayerVersion>, Problem> {
        let listed = every_page(|marker| async {
            let request = self.lambda().await.list_layer_versions().layer_name(name);
            let answer = request.set_marker(marker).send().await?;
            Ok::<_, Fault>(page(answer.layer_versions, answer.next_marker))
        });
        let listed =
            listed.await.map_err(|fault| fault.unread(&format!("the versions of layer {name}")))?;
        let ours = listed.into_iter().filter_map(|version| {
            Some(LayerVersion {
                number: version.version.try_into().ok()?,
                arn: version.layer_version_arn?,
                description: version
                    .description
                    .filter(|description| is_owned_by(owner, description))?,
                digest: None,
            })
        });
        Ok(ours.collect())
    }

    pub async fn layer_digest(&self, name: &str, number: u64) -> Result<Option<Digest>, Problem> {
        let request = self
            .lambda()
            .await
            .get_layer_version()
            .layer_name(name)
            .set_version_number(number.try_into().ok());
        let answer = request.send().await;
        let answer = answer.map_err(|error| {
            Fault::from(error).unread(&format!("version {number} of layer {name}"))
        })?;
        Ok(answer.content().and_then(|content| content.code_sha256()?.parse().ok()))
    }

    /// Returns the digest of the content that AWS took.
    pub(super) async fn publish_layer(
        &self,
        name: &str,
        publication: &Publication,
    ) -> Result<Option<Digest>, Fault> {
        let settings = &publication.settings;
        let parts = package(&publication.package, settings.storage).build();
        let content = sdk::LayerVersionContentInput::builder()
            .set_zip_file(parts.zip_file)
            .set_s3_bucket(parts.s3_bucket)
            .set_s3_key(parts.s3_key)
            .set_s3_object_version(parts.s3_object_version)
            .set_s3_object_storage_mode(parts.s3_object_storage_mode);
        let mut request = self
            .lambda()
            .await
            .publish_layer_version()
            .layer_name(name)
            .description(&publication.description)
            .content(content.build())
            .set_license_info(settings.license.clone());
        for runtime in &settings.runtimes {
            request = request.compatible_runtimes(runtime.as_str().into());
        }
        for architecture in &settings.architectures {
            request = request.compatible_architectures(architecture.as_str().into());
        }
        Ok(request.send().await?.content().and_then(|content| content.code_sha256()?.parse().ok()))
    }
}
