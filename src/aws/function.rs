//! Observing a function: one GetFunction, read into the model with no help from the spec.

use std::collections::BTreeMap;

use aws_sdk_lambda::operation::get_function::GetFunctionOutput;
use aws_sdk_lambda::types as sdk;

use super::error::Fault;
use super::{Session, config};
use crate::api::code::{Architecture, S3Object, StorageMode};
use crate::aws::Quota;
use crate::model::attachment::{Attachment, Found, Key, Kind};
use crate::model::code::{LiveCode, Packaging};
use crate::model::config::{Field, present};
use crate::model::env::Env;
use crate::model::function::{Activity, Failure, Live};
use crate::model::image::ImageUri;
use crate::model::owner::{Marks, OWNER_TAG, PAUSED_TAG};
use crate::model::problem::{Lookup, Problem, Reason};

impl Session {
    /// GetFunction has by far the largest quota, and brings tags and reserved concurrency along.
    pub async fn function(&self, name: &str) -> Lookup<Live> {
        let answer = self
            .lambda_for(Quota::GetFunction)
            .await
            .get_function()
            .function_name(name)
            .send()
            .await;
        match answer.map_err(Fault::from) {
            Ok(answer) => read(name, &answer).map(Some),
            Err(fault) if fault.is_absence() => Ok(None),
            Err(fault) => Err(fault.unread(&format!("function {name}"))),
        }
    }
}

fn read(name: &str, answer: &GetFunctionOutput) -> Result<Live, Problem> {
    let live = answer.configuration().ok_or_else(|| {
        let message = format!("AWS described function {name} with no configuration");
        Reason::AwsError.because(message).unsure()
    })?;
    let config = config::read(name, live);
    let tag = |key| answer.tags().and_then(|tags| tags.get(key));
    let marks = match answer.tags_error() {
        Some(error) => {
            let fault = Fault::embedded(Some(error.error_code()), Some(error.message()));
            Err(fault.unread(&format!("the tags of function {name}, which name its owner")))
        }
        None => Ok(Marks { owner: tag(OWNER_TAG).cloned(), paused: tag(PAUSED_TAG).is_some() }),
    };

    let mut attachments = Found::default();
    for (key, value) in answer.tags().into_iter().flatten() {
        attachments.note(Key::tag(key), Ok(Some(Attachment::Tag(value.clone()).into())));
    }
    let reserved = answer.concurrency().and_then(sdk::Concurrency::reserved_concurrent_executions);
    attachments.note(
        Key::of(None, Kind::ReservedConcurrency),
        Ok(reserved.map(|count| Attachment::ReservedConcurrency(count).into())),
    );

    Ok(Live {
        arn: live.function_arn().unwrap_or_default().into(),
        revision: live.revision_id().unwrap_or_default().into(),
        state: live.state().map_or("Active", AsRef::as_ref).into(),
        activity: activity(live, &config.env),
        marks,
        unreadable: unreadable(live),
        code: code(live, answer.code()),
        config,
        attachments,
    })
}

pub(super) fn activity(live: &sdk::FunctionConfiguration, secrets: &Env) -> Activity {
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

/// Lambda answers 200 when it cannot decrypt a setting, with an error in its place.
fn unreadable(live: &sdk::FunctionConfiguration) -> BTreeMap<Field, Problem> {
    let env = live.environment().and_then(|env| env.error());
    let image = live.image_config_response().and_then(|image| image.error());
    [
        env.map(|error| (Field::Env, error.error_code())),
        image.map(|error| (Field::Image, error.error_code())),
    ]
    .into_iter()
    .flatten()
    .map(|(field, code)| {
        let path = field.path();
        let problem = Reason::AccessDenied.because(format!(
            "Lambda cannot show the function's {path} ({}): enable its KMS key and allow the operator kms:Decrypt on it, or list {path} in ignoreChanges",
            code.unwrap_or("no reason given")
        ));
        (field, problem.unsure())
    })
    .collect()
}

pub(super) fn code(
    live: &sdk::FunctionConfiguration,
    location: Option<&sdk::FunctionCodeLocation>,
) -> LiveCode {
    let reference = location.and_then(|l| l.resolved_s3_object()).and_then(|object| {
        Some(S3Object {
            bucket: present(object.s3_bucket())?,
            key: present(object.s3_key())?,
            version: present(object.s3_object_version()),
        })
    });
    LiveCode {
        is_image: live.package_type() == Some(&sdk::PackageType::Image),
        digest: live.code_sha256().and_then(|text| text.parse().ok()),
        packaging: Packaging {
            architecture: match live.architectures() {
                [sdk::Architecture::Arm64] => Architecture::Arm64,
                _ => Architecture::X86_64,
            },
            storage: match reference {
                Some(_) => StorageMode::Reference,
                None => StorageMode::Copy,
            },
            kms_key_arn: present(location.and_then(|l| l.source_kms_key_arn())),
        },
        reference,
        repository: location
            .and_then(|l| ImageUri::parse(l.image_uri()?))
            .map(|uri| uri.repository_uri()),
    }
}
