//! Carrying out one step. Success here means accepted, not done.

use std::collections::BTreeMap;

use aws_sdk_lambda::error::BuildError;
use aws_sdk_lambda::primitives::Blob;
use aws_sdk_lambda::types as sdk;

use super::attachment::Place;
use super::error::{Fault, TOO_LARGE_UNZIPPED};
use super::{Session, config};
use crate::api::code::StorageMode;
use crate::model::code::{Deployment, Package};
use crate::model::config::Config;
use crate::model::digest::Digest;
use crate::model::function::Live;
use crate::model::owner::OWNER_TAG;
use crate::model::problem::Problem;
use crate::model::step::{Action, Step};

/// A write that did not end in a 2xx.
pub struct Refusal {
    pub problem: Problem,
    /// False when AWS may have acted all the same.
    pub certain: bool,
    /// Code and layers together were too large, which the other order may cure.
    pub too_large: bool,
    /// The function's state did not allow it.
    pub conflict: bool,
}

/// What a 2xx says, beyond that AWS has the request.
pub enum Reply {
    Nothing,
    /// The digest of the code that AWS took.
    Took(Digest),
    /// A smoke test ran. This is why it failed, if it did.
    Tested(Option<String>),
}

impl From<Option<Digest>> for Reply {
    fn from(digest: Option<Digest>) -> Self {
        digest.map_or(Self::Nothing, Self::Took)
    }
}

impl Session {
    pub async fn apply(
        &self,
        name: &str,
        live: Option<&Live>,
        step: &Step,
    ) -> Result<Reply, Refusal> {
        self.fence.halt_if_closed().await;
        self.send(name, live, &step.action).await.map_err(|fault| {
            let secrets = &step.action.variables().cloned().unwrap_or_default();
            Refusal {
                problem: fault.unwritten(&step.describe().0, secrets),
                certain: fault.is_refusal(),
                too_large: fault.mentions(TOO_LARGE_UNZIPPED),
                conflict: fault.status == Some(409),
            }
        })
    }

    async fn send(&self, name: &str, live: Option<&Live>, action: &Action) -> Result<Reply, Fault> {
        let arn = live.map_or(name, |live| &live.arn);
        let revision = live.map(|live| live.revision.clone());
        match action {
            Action::Create { config, code, tags, code_signing } => {
                return self
                    .create(name, config, code, tags, code_signing.clone())
                    .await
                    .map(Reply::from);
            }
            Action::Deploy(code) => {
                return self.deploy(name, code, revision).await.map(Reply::from);
            }
            Action::Configure { config, fields } => {
                let request =
                    self.lambda().await.update_function_configuration().function_name(name);
                let request = config::on_update(request, config, fields)?;
                request.set_revision_id(revision).send().await?;
            }
            Action::Adopt { owner } => self.tag(arn, OWNER_TAG, owner).await?,
            Action::Publish { description, code_sha256 } => {
                let request = self
                    .lambda()
                    .await
                    .publish_version()
                    .function_name(name)
                    .description(description);
                request
                    .set_code_sha256(code_sha256.clone())
                    .set_revision_id(revision)
                    .send()
                    .await?;
            }
            Action::Put { key, value, over } => {
                let owner = live.and_then(|live| live.marks.as_ref().ok()?.owner.as_deref());
                self.put(Place { name, key }, (arn, owner), value, over.as_deref()).await?;
            }
            Action::Remove { key, over } => {
                absent_is_done(self.remove(Place { name, key }, arn, over.as_deref()).await)?;
            }
            Action::SmokeTest { version, test } => {
                let secrets = live.map(|live| live.config.env.clone()).unwrap_or_default();
                return self.smoke_test(name, version, test, &secrets).await.map(Reply::Tested);
            }
            Action::Prune(number) => {
                absent_is_done(
                    self.lambda()
                        .await
                        .delete_function()
                        .function_name(name)
                        .qualifier(number.to_string())
                        .send()
                        .await,
                )?;
            }
            Action::Delete => {
                absent_is_done(
                    self.lambda().await.delete_function().function_name(name).send().await,
                )?;
            }
            Action::PublishLayer(publication) => {
                return self.publish_layer(name, publication).await.map(Reply::from);
            }
            Action::PruneLayer(number) => {
                let request = self.lambda().await.delete_layer_version().layer_name(name);
                absent_is_done(request.set_version_number((*number).try_into().ok()).send().await)?;
            }
        }
        Ok(Reply::Nothing)
    }

    async fn create(
        &self,
        name: &str,
        config: &Config,
        code: &Deployment,
        tags: &BTreeMap<String, String>,
        code_signing: Option<String>,
    ) -> Result<Option<Digest>, Fault> {
        let package_type = match code.package {
            Package::Image(_) => sdk::PackageType::Image,
            Package::Zip(_) | Package::S3(_) => sdk::PackageType::Zip,
        };
        let request = self
            .lambda()
            .await
            .create_function()
            .function_name(name)
            .package_type(package_type)
            .code(function_code(code))
            .architectures(code.packaging.architecture.as_str().into())
            .set_tags(Some(tags.clone().into_iter().collect()))
            .set_code_signing_config_arn(code_signing);
        let answer = config::on_create(request, name, config)?.send().await?;
        Ok(answer.code_sha256().and_then(|text| text.parse().ok()))
    }

    /// Sends the packaging every time: what is left out goes back to AWS's default.
    async fn deploy(
        &self,
        name: &str,
        code: &Deployment,
        revision: Option<String>,
    ) -> Result<Option<Digest>, Fault> {
        let parts = function_code(code);
        let answer = self
            .lambda()
            .await
            .update_function_code()
            .function_name(name)
            .set_zip_file(parts.zip_file)
            .set_s3_bucket(parts.s3_bucket)
            .set_s3_key(parts.s3_key)
            .set_s3_object_version(parts.s3_object_version)
            .set_s3_object_storage_mode(parts.s3_object_storage_mode)
            .set_image_uri(parts.image_uri)
            .set_source_kms_key_arn(parts.source_kms_key_arn)
            .architectures(code.packaging.architecture.as_str().into())
            .set_revision_id(revision)
            .send()
            .await?;
        Ok(answer.code_sha256().and_then(|text| text.parse().ok()))
    }
}

fn function_code(code: &Deployment) -> sdk::FunctionCode {
    package(&code.package, code.packaging.storage)
        .set_source_kms_key_arn(code.packaging.kms_key_arn.clone())
        .build()
}

pub(super) fn package(
    package: &Package,
    storage: StorageMode,
) -> sdk::builders::FunctionCodeBuilder {
    let builder = sdk::FunctionCode::builder();
    match package {
        Package::Zip(bytes) => builder.zip_file(Blob::new(bytes.0.to_vec())),
        Package::Image(uri) => builder.image_uri(uri),
        Package::S3(object) => builder
            .s3_bucket(&object.bucket)
            .s3_key(&object.key)
            .set_s3_object_version(object.version.clone())
            .s3_object_storage_mode(match storage {
                StorageMode::Copy => sdk::S3ObjectStorageMode::Copy,
                StorageMode::Reference => sdk::S3ObjectStorageMode::Reference,
            }),
    }
}

fn absent_is_done<T>(result: Result<T, impl Into<Fault>>) -> Result<(), Fault> {
    match result.map_err(Into::into) {
        Err(fault) if !fault.is_absence() => Err(fault),
        _ => Ok(()),
    }
}

impl From<BuildError> for Fault {
    fn from(error: BuildError) -> Self {
        Self::unanswered(&error)
    }
}
