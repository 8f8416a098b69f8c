//! Carries out one step of a plan, by sending its action to the service that it is for.
//!
//! The result is a [`Reply`] if AWS accepted the write, and a [`Refusal`] if not. Accepted does not
//! mean done: AWS may go on working after it has replied.

use super::error::{AwsError, none_if_not_found, none_if_not_offered, required};
use super::place::Place;
use super::session::Session;
use crate::blocking;
use crate::limits::MIB;
use crate::model::attachment::Existing;
use crate::model::digest::Digest;
use crate::model::env::Env;
use crate::model::function::Live;
use crate::model::owner::OWNER_TAG;
use crate::model::problem::Problem;
use crate::model::step::{Action, Step};

/// A write that did not end in a 2xx response.
#[expect(clippy::struct_excessive_bools, reason = "they are independent of each other")]
pub struct Refusal {
    pub problem: Problem,
    /// AWS is known not to have acted. After a 5xx or a lost response, it may have.
    pub certain: bool,
    /// The code and the layers together were too large. Updating them in the other order may work.
    pub too_large: bool,
    /// The function's state did not allow the write.
    pub conflict: bool,
    /// Lambda could not assume the execution role, or found it to lack a right.
    pub blames_the_role: bool,
}

/// What a 2xx response to a write says, beyond that AWS has accepted it.
pub enum Reply {
    Nothing,
    /// AWS received code with this digest.
    Took(Digest),
    /// The version has this number.
    Published(u64),
    /// The attachment that was put is now like this.
    Shown(Box<Existing>),
    /// A smoke test ran. The value says why it failed, if it did.
    Tested(Option<String>),
}

impl From<Option<Digest>> for Reply {
    fn from(digest: Option<Digest>) -> Self {
        digest.map_or(Self::Nothing, Self::Took)
    }
}

impl Session {
    /// Sends `step` for the function or layer called `name`. `live` is the function as it was read
    /// for the plan, if it exists.
    pub async fn apply(
        &self,
        name: &str,
        live: Option<&Live>,
        step: &Step,
    ) -> Result<Reply, Refusal> {
        self.fence.halt_if_closed().await;
        let no_secrets = Env::default();
        let live_secrets = live.map_or(&no_secrets, |live| &live.config.env);
        let sending = self.send(name, live, &step.action, live_secrets);
        // The SDK encodes and signs a zip on the thread that polls it.
        let is_long = step.action.upload_bytes() > MIB;
        let answer = if is_long { blocking::drive(sending).await } else { sending.await };
        answer.map_err(|error| {
            let (attempt, _) = step.describe();
            let secrets = step.action.variables().map(|sent| sent.beside(live_secrets));
            Refusal {
                problem: error.write_problem(&attempt, secrets.as_ref().unwrap_or(live_secrets)),
                certain: error.is_client_error(),
                too_large: error.is_too_large(),
                conflict: error.status == Some(409),
                blames_the_role: error.blames_the_role(),
            }
        })
    }

    async fn send(
        &self,
        name: &str,
        live: Option<&Live>,
        action: &Action,
        secrets: &Env,
    ) -> Result<Reply, AwsError> {
        let arn = live.map_or(name, |live| &live.arn);
        let revision = live.map(|live| live.revision.clone());
        match action {
            Action::Create { config, code, tags, code_signing } => {
                let digest = self.create_function(name, config, code, tags, code_signing.clone());
                return digest.await.map(Reply::from);
            }
            Action::Deploy(code) => {
                return self.update_code(name, code, revision).await.map(Reply::from);
            }
            Action::Configure { config, fields } => {
                self.update_configuration(name, config, fields, revision).await?;
            }
            Action::Adopt { owner } => self.tag_resource(arn, OWNER_TAG, owner).await?,
            Action::Publish(request) => {
                let version = self.publish_version(name, request, revision).await?;
                return Ok(version.map_or(Reply::Nothing, Reply::Published));
            }
            Action::Put { key, value, over } => {
                let place = Place { name, key, secrets };
                let owner = live.and_then(Live::owner).map(String::as_str);
                let shown = self.put_attachment(place, value, over.as_deref(), arn, owner).await?;
                return Ok(shown.map(Box::new).map_or(Reply::Nothing, Reply::Shown));
            }
            Action::Remove { key, over } => {
                let place = Place { name, key, secrets };
                none_if_not_offered(self.remove_attachment(place, over.as_deref(), arn).await)?;
            }
            Action::SmokeTest { version, test } => {
                let config = &required(live, "function")?.config;
                return self.smoke_test(name, version, test, config).await.map(Reply::Tested);
            }
            Action::Prune(number) => ignore_not_found(self.delete_version(name, *number).await)?,
            Action::Delete => ignore_not_found(self.delete_function(name).await)?,
            Action::Role { arn, write } => self.write_role(arn, write).await?,
            Action::Api(write) => self.write_api(write).await?,
            Action::PublishLayer(publication) => {
                return self.publish_layer(name, publication).await.map(Reply::from);
            }
            Action::PruneLayer(number) => {
                ignore_not_found(self.delete_layer_version(name, *number).await)?;
            }
        }
        Ok(Reply::Nothing)
    }
}

/// Counts a deletion as successful if the thing was already gone.
fn ignore_not_found(deletion: Result<(), AwsError>) -> Result<(), AwsError> {
    none_if_not_found(deletion)?;
    Ok(())
}
