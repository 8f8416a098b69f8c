//! The tags of a function, and those of its event source mappings.

use std::collections::BTreeMap;

use aws_sdk_lambda::operation::get_function::GetFunctionOutput;

use crate::aws::error::AwsError;
use crate::aws::place::Place;
use crate::aws::session::Session;
use crate::model::attachment::{Attachment, Existing, Found, Key};
use crate::model::problem::{Lookup, Problem};

/// Adds the function's tags to `found`. They come with GetFunction, and so need no call.
pub fn read_into(found: &mut Found, function: &GetFunctionOutput) {
    for (key, value) in function.tags().into_iter().flatten() {
        found.note(Key::tag(key), Ok(Some(Attachment::Tag(value.clone()).into())));
    }
}

impl Session {
    /// Reads one tag of a mapping. It needs the mapping's ARN, so that must already be in `found`.
    pub(in crate::aws) async fn read_mapping_tag(
        &self,
        place: Place<'_>,
        found: &Found,
    ) -> Lookup<Existing> {
        let Some((mapping, key)) = place.key.tagged_mapping() else { return Ok(None) };
        let Some(mapping) = found.get(&mapping)? else { return Ok(None) };
        let request = self.lambda().await.list_tags().resource(&mapping.arn);
        let response = place.lookup(request.send().await)?;
        let value = response.and_then(|response| response.tags?.remove(key));
        Ok(value.map(|value| Attachment::Tag(value).into()))
    }

    /// Sets a tag of the function, or of `mapping` if the key is that of a mapping's tag.
    pub(in crate::aws) async fn put_tag(
        &self,
        place: Place<'_>,
        value: &str,
        mapping: Option<&Existing>,
        function_arn: &str,
    ) -> Result<(), AwsError> {
        let (arn, key) = resource_and_key(place, mapping, function_arn);
        self.tag_resource(arn, key, value).await
    }

    pub(in crate::aws) async fn remove_tag(
        &self,
        place: Place<'_>,
        mapping: Option<&Existing>,
        function_arn: &str,
    ) -> Result<(), AwsError> {
        let (arn, key) = resource_and_key(place, mapping, function_arn);
        self.lambda().await.untag_resource().resource(arn).tag_keys(key).send().await?;
        Ok(())
    }

    /// Returns all tags of a function or mapping.
    pub async fn tags(&self, arn: &str) -> Result<BTreeMap<String, String>, Problem> {
        let result = self.lambda().await.list_tags().resource(arn).send().await;
        let response = result
            .map_err(|error| AwsError::from(error).read_problem(&format!("the tags of {arn}")))?;
        Ok(response.tags.into_iter().flatten().collect())
    }

    pub(in crate::aws) async fn tag_resource(
        &self,
        arn: &str,
        key: &str,
        value: &str,
    ) -> Result<(), AwsError> {
        self.lambda().await.tag_resource().resource(arn).tags(key, value).send().await?;
        Ok(())
    }
}

/// Returns the ARN of the function or mapping that the tag is on, and the tag's key.
fn resource_and_key<'a>(
    place: Place<'a>,
    mapping: Option<&'a Existing>,
    function_arn: &'a str,
) -> (&'a str, &'a str) {
    match place.key.tagged_mapping() {
        Some((_, key)) => (mapping.map_or("", |mapping| &mapping.arn), key),
        None => (function_arn, &place.key.name),
    }
}
