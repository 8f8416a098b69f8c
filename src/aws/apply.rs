//! Carrying out one step. Success here means accepted, not done.

use std::collections::BTreeMap;

use aws_sdk_lambda::error::BuildError;
use aws_sdk_lambda::primitives::Blob;
use aws_sdk_lambda::types as sdk;

use super::error::{Fault, TOO_LARGE_UNZIPPED};
use super::{Session, config};
use crate::api::code::{Architecture, StorageMode};
use crate::model::code::{Deployment, Package};
use crate::model::config::Config;
use crate::model::digest::Digest;
use crate::model::env::Env;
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

impl Session {
    /// Returns the digest of the code that AWS took, if the step sent any.
    pub async fn apply(
        &self,
        name: &str,
        live: Option<&Live>,
        step: &Step,
    ) -> Result<Option<Digest>, Refusal> {
        let _writing = self.fence.enter().await;
        self.send(name, live, &step.action).await.map_err(|fault| {
            let secrets = match &step.action {
                Action::Create { config, .. } | Action::Configure { config, .. } => &config.env,
                _ => &Env::default(),
            };
            Refusal {
                problem: fault.unwritten(&step.describe().0, secrets),
                certain: fault.is_refusal(),
                too_large: fault.mentions(TOO_LARGE_UNZIPPED),
                conflict: fault.status == Some(409),
            }
        })
    }

    async fn send(
        &self,
        name: &str,
        live: Option<&Live>,
        action: &Action,
    ) -> Result<Option<Digest>, Fault> {
        let arn = live.map_or(name, |live| &live.arn);
        let revision = live.map(|live| live.revision.clone());
        match action {
            Action::Create { config, code, tags, code_signing } => {
                return self.create(name, config, code, tags, code_signing.clone()).await;
            }
            Action::Deploy(code) => return self.deploy(name, code, revision).await,
            Action::Configure { config, fields } => {
                let request = self.lambda.update_function_configuration().function_name(name);
                let request = config::on_update(request, config, fields)?;
                request.set_revision_id(revision).send().await?;
            }
            Action::Adopt { owner } => self.tag(arn, OWNER_TAG, owner).await?,
            Action::Put(key, value) => self.put(arn, key, value).await?,
            Action::Remove(key) => absent_is_done(self.remove(arn, key).await)?,
            Action::Delete => {
                let answer = self.lambda.delete_function().function_name(name).send().await;
                absent_is_done(answer.map(drop).map_err(Fault::from))?;
            }
        }
        Ok(None)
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
        let request = (self.lambda.create_function().function_name(name))
            .package_type(package_type)
            .code(function_code(code))
            .architectures(architecture(code))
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
        let answer = (self.lambda.update_function_code().function_name(name))
            .set_zip_file(parts.zip_file)
            .set_s3_bucket(parts.s3_bucket)
            .set_s3_key(parts.s3_key)
            .set_s3_object_version(parts.s3_object_version)
            .set_s3_object_storage_mode(parts.s3_object_storage_mode)
            .set_image_uri(parts.image_uri)
            .set_source_kms_key_arn(parts.source_kms_key_arn)
            .architectures(architecture(code))
            .set_revision_id(revision)
            .send()
            .await?;
        Ok(answer.code_sha256().and_then(|text| text.parse().ok()))
    }
}

fn function_code(code: &Deployment) -> sdk::FunctionCode {
    let builder =
        sdk::FunctionCode::builder().set_source_kms_key_arn(code.packaging.kms_key_arn.clone());
    match &code.package {
        Package::Zip(bytes) => builder.zip_file(Blob::new(bytes.0.to_vec())),
        Package::Image(uri) => builder.image_uri(uri),
        Package::S3(object) => builder
            .s3_bucket(&object.bucket)
            .s3_key(&object.key)
            .set_s3_object_version(object.version.clone())
            .s3_object_storage_mode(match code.packaging.storage {
                StorageMode::Copy => sdk::S3ObjectStorageMode::Copy,
                StorageMode::Reference => sdk::S3ObjectStorageMode::Reference,
            }),
    }
    .build()
}

fn architecture(code: &Deployment) -> sdk::Architecture {
    match code.packaging.architecture {
        Architecture::X86_64 => sdk::Architecture::X8664,
        Architecture::Arm64 => sdk::Architecture::Arm64,
    }
}

fn absent_is_done(result: Result<(), Fault>) -> Result<(), Fault> {
    result.or_else(|fault| if fault.is_absence() { Ok(()) } else { Err(fault) })
}

impl From<BuildError> for Fault {
    fn from(error: BuildError) -> Self {
        Self::unanswered(&error)
    }
}
