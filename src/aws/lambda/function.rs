//! The function itself: reading, listing, creating, configuring and deleting it.
//!
//! A function is read with one GetFunction, and converted to the model without a look at the spec.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use aws_sdk_lambda::operation::get_function::GetFunctionOutput;
use aws_sdk_lambda::types as sdk;

use super::{code, config, reserved_concurrency, tag};
use crate::aws::error::{AwsError, none_if_not_found, within};
use crate::aws::paging::{Page, page};
use crate::aws::quota::Quota;
use crate::aws::session::Session;
use crate::model::attachment::Found;
use crate::model::code::{Deployment, Package};
use crate::model::config::{Config, Field};
use crate::model::digest::Digest;
use crate::model::env::Env;
use crate::model::function::{Activity, Failure, Live};
use crate::model::owner::{Marks, OWNER_TAG, PAUSED_TAG};
use crate::model::problem::{Lookup, Problem, Reason};

/// One entry of ListFunctions.
pub struct ListedFunction {
    pub name: String,
    pub revision: String,
}

impl Session {
    /// Reads a function. It uses GetFunction, which has by far the largest quota, and which also
    /// returns the tags and the reserved concurrency.
    pub async fn function(&self, name: &str) -> Lookup<Live> {
        let request = self.lambda_for(Quota::GetFunction).await.get_function().function_name(name);
        let response = none_if_not_found(request.send().await)
            .map_err(|error| error.read_problem(&format!("function {name}")))?;
        response.map(|response| read(name, &response)).transpose()
    }

    /// Reads only the tags that name a function's owner and that pause it. `deadline` counts from
    /// when the call has its slot.
    pub async fn marks(&self, name: &str, deadline: Duration) -> Lookup<Marks> {
        let request = self.lambda_for(Quota::GetFunction).await.get_function().function_name(name);
        let response = none_if_not_found(within(deadline, request.send()).await)
            .map_err(|error| error.read_problem(&format!("function {name}")))?;
        response.map(|response| read(name, &response)?.marks).transpose()
    }

    /// Returns one page of the region's functions, which has up to 50.
    pub async fn functions(&self, marker: Option<String>) -> Result<Page<ListedFunction>, Problem> {
        let (functions, next) = (self.list_functions(marker).await)
            .map_err(|error| error.read_problem("the list of functions"))?;
        let listed = functions.into_iter().filter_map(|function| {
            Some(ListedFunction {
                name: function.function_name?,
                revision: function.revision_id.unwrap_or_default(),
            })
        });
        Ok((listed.collect(), next))
    }

    async fn list_functions(
        &self,
        marker: Option<String>,
    ) -> Result<Page<sdk::FunctionConfiguration>, AwsError> {
        let response = self.lambda().await.list_functions().set_marker(marker).send().await?;
        page(response.functions, response.next_marker)
    }

    /// Creates a function, and returns the digest of the code that AWS received.
    pub(in crate::aws) async fn create_function(
        &self,
        name: &str,
        config: &Config,
        code: &Deployment,
        tags: &BTreeMap<String, String>,
        code_signing: Option<String>,
    ) -> Result<Option<Digest>, AwsError> {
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
            .code(code::for_function(code))
            .architectures(code.packaging.architecture.as_str().into())
            .set_tags(Some(tags.clone().into_iter().collect()))
            .set_code_signing_config_arn(code_signing);
        let response = config::on_create(request, name, config)?.send().await?;
        Ok(response.code_sha256().and_then(|text| text.parse().ok()))
    }

    /// Sends these `fields` of `config`. AWS refuses if the function is not at `revision`.
    pub(in crate::aws) async fn update_configuration(
        &self,
        name: &str,
        config: &Config,
        fields: &BTreeSet<Field>,
        revision: Option<String>,
    ) -> Result<(), AwsError> {
        let request = self.lambda().await.update_function_configuration().function_name(name);
        config::on_update(request, config, fields)?.set_revision_id(revision).send().await?;
        Ok(())
    }

    pub(in crate::aws) async fn delete_function(&self, name: &str) -> Result<(), AwsError> {
        self.lambda().await.delete_function().function_name(name).send().await?;
        Ok(())
    }
}

fn read(name: &str, response: &GetFunctionOutput) -> Result<Live, Problem> {
    let live = response.configuration().filter(|live| live.function_arn.is_some());
    let live = live.ok_or_else(|| {
        let message = format!("AWS described function {name} with no configuration");
        Reason::AwsError.because(message).unsure()
    })?;
    let config = config::read(name, live);
    let mut attachments = Found::default();
    tag::read_into(&mut attachments, response);
    reserved_concurrency::read_into(&mut attachments, response);

    Ok(Live {
        arn: live.function_arn().unwrap_or_default().into(),
        revision: live.revision_id().unwrap_or_default().into(),
        state: live.state().map_or("Active", AsRef::as_ref).into(),
        activity: activity(live, &config.env),
        marks: marks(name, response),
        unreadable: unreadable_fields(live),
        code: code::read(live, response.code()),
        config,
        attachments,
    })
}

/// Reads the tags that name the function's owner and that pause it. GetFunction succeeds even if
/// the tags cannot be read, and has an error in their place.
fn marks(name: &str, response: &GetFunctionOutput) -> Result<Marks, Problem> {
    if let Some(error) = response.tags_error() {
        let error = AwsError::embedded(Some(error.error_code()), Some(error.message()));
        let what = format!("the tags of function {name}, which name its owner");
        return Err(error.read_problem(&what));
    }
    let tag = |key| response.tags().and_then(|tags| tags.get(key));
    Ok(Marks { owner: tag(OWNER_TAG).cloned(), paused: tag(PAUSED_TAG).is_some() })
}

/// Combines the state of a function or version with the status of its last update. The values of
/// `secrets` are redacted from the reason that AWS gives for a failure.
pub fn activity(live: &sdk::FunctionConfiguration, secrets: &Env) -> Activity {
    let failure = |code: Option<&str>, text: Option<&str>| Failure {
        code: code.unwrap_or("Unknown").into(),
        text: secrets.redact(text.unwrap_or("AWS gave no reason")),
    };
    let state_code = live.state_reason_code().map(AsRef::as_ref);
    let state = live.state().map_or("Active", AsRef::as_ref);
    let update = live.last_update_status().map_or("Successful", AsRef::as_ref);
    match (state, update) {
        ("Deleting", _) => Activity::Deleting,
        ("Pending", _) => Activity::Pending,
        (_, "InProgress") => Activity::Updating,
        ("Failed", _) => Activity::Down(failure(state_code, live.state_reason())),
        // An idle function wakes at its next invocation; any other inactive one needs an update.
        ("Inactive", _) if state_code.is_some_and(|code| code != "Idle") => {
            Activity::Down(failure(state_code, live.state_reason()))
        }
        (_, "Failed") => Activity::UpdateFailed(failure(
            live.last_update_status_reason_code().map(AsRef::as_ref),
            live.last_update_status_reason(),
        )),
        ("Active" | "Inactive" | "ActiveNonInvocable" | "Deactivated", "Successful") => {
            Activity::Settled
        }
        _ => Activity::Pending,
    }
}

/// Returns the settings that Lambda could not decrypt. It answers 200 even so, with an error in the
/// place of each.
fn unreadable_fields(live: &sdk::FunctionConfiguration) -> BTreeMap<Field, Problem> {
    let mut fields = BTreeMap::new();
    if let Some(error) = live.environment().and_then(|env| env.error()) {
        fields.insert(Field::Env, cannot_decrypt(Field::Env, error.error_code()));
    }
    if let Some(error) = live.image_config_response().and_then(|image| image.error()) {
        fields.insert(Field::Image, cannot_decrypt(Field::Image, error.error_code()));
    }
    fields
}

fn cannot_decrypt(field: Field, error_code: Option<&str>) -> Problem {
    let path = field.path();
    let message = format!(
        "Lambda cannot show the function's {path} ({}): enable its KMS key and allow the operator \
         kms:Decrypt on it, or list {path} in ignoreChanges",
        error_code.unwrap_or("no reason given")
    );
    Reason::AccessDenied.because(message).unsure()
}
