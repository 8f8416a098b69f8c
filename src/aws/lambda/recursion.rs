//! Recursive loop detection, which says whether Lambda stops a function that triggers itself.

use crate::aws::error::AwsError;
use crate::aws::place::Place;
use crate::aws::session::Session;
use crate::model::attachment::{Attachment, Existing};
use crate::model::problem::Lookup;

impl Session {
    pub(in crate::aws) async fn read_recursion(&self, place: Place<'_>) -> Lookup<Existing> {
        let request = self.lambda().await.get_function_recursion_config().function_name(place.name);
        let Some(response) = place.optional_lookup(request.send().await)? else {
            return Ok(None);
        };
        let mode = place.required(response.recursive_loop, "RecursiveLoop")?;
        Ok(Some(Attachment::Recursion(mode.to_string()).into()))
    }

    pub(in crate::aws) async fn put_recursion(
        &self,
        place: Place<'_>,
        mode: &str,
    ) -> Result<Option<Existing>, AwsError> {
        let request = self.lambda().await.put_function_recursion_config().function_name(place.name);
        let answer = request.recursive_loop(mode.into()).send().await?;
        Ok(answer.recursive_loop.map(|mode| Attachment::Recursion(mode.to_string()).into()))
    }

    /// Puts AWS's default back, as there is no call for deletion.
    pub(in crate::aws) async fn remove_recursion(&self, place: Place<'_>) -> Result<(), AwsError> {
        self.put_recursion(place, "Terminate").await?;
        Ok(())
    }
}
