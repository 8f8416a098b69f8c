//! Event source mappings, each of which polls a queue or a stream for a function or an alias.

use aws_sdk_lambda::types::EventSourceMappingConfiguration as SdkMapping;

use super::mapping_settings::{read, write};
use crate::aws::error::AwsError;
use crate::aws::paging::{Page, every_page, page};
use crate::aws::place::Place;
use crate::aws::session::Session;
use crate::model::attachment::{Attachment, Existing, Key, Kind};
use crate::model::mapping::Mapping;
use crate::model::owner::OWNER_TAG;
use crate::model::problem::{Lookup, Problem, Reason};

/// One entry of the list of all mappings. The list leaves out filters that are encrypted.
pub struct ListedMapping {
    pub function: String,
    pub key: Key,
    /// Its warning is not redacted yet.
    pub existing: Existing,
}

impl Session {
    /// Returns the mappings of the function or alias, each with its source.
    pub(in crate::aws) async fn read_mappings(
        &self,
        place: Place<'_>,
    ) -> Result<Vec<(String, Existing)>, Problem> {
        let qualifier = place.key.qualifier.as_deref();
        let all = place.lookup(self.list_mappings(place.name, qualifier).await)?;
        let mut mappings = Vec::new();
        for listed in all.unwrap_or_default() {
            let Some(live) = self.with_encrypted_filters(place, listed).await? else { continue };
            let (source, mut existing) = existing(qualifier, &live);
            existing.warning = existing.warning.map(|words| place.secrets.redact(&words));
            mappings.push((source, existing));
        }
        Ok(mappings)
    }

    /// Returns one page of the mappings of all functions in the region, which has up to 100.
    pub async fn all_mappings(
        &self,
        marker: Option<String>,
    ) -> Result<Page<ListedMapping>, Problem> {
        let request = self.lambda().await.list_event_source_mappings().max_items(100);
        let response = request.set_marker(marker).send().await.map_err(AwsError::from);
        let (all, next) = response
            .and_then(|response| page(response.event_source_mappings, response.next_marker))
            .map_err(|error| error.read_problem("the list of event source mappings"))?;
        let listed = all.iter().filter_map(|mapping| {
            let mut target = mapping.function_arn()?.split_once(":function:")?.1.split(':');
            let function = target.next()?.to_owned();
            let qualifier = target.next();
            let (source, existing) = existing(qualifier, mapping);
            let key = Key::of(qualifier, Kind::Mapping).named(&source);
            Some(ListedMapping { function, key, existing })
        });
        Ok((listed.collect(), next))
    }

    /// Updates the mapping, or creates it. A new one gets a tag that names `owner`, where mappings
    /// take tags. The claim on it does not need the tag.
    pub(in crate::aws) async fn put_mapping(
        &self,
        place: Place<'_>,
        mapping: &Mapping,
        existing: Option<&Existing>,
        owner: Option<&str>,
    ) -> Result<Option<Existing>, AwsError> {
        let target = qualified_name(place.name, mapping.qualifier.as_deref());
        if let Some(Existing { value: Attachment::Mapping(live), handle, .. }) = existing {
            let request = self.lambda().await.update_event_source_mapping();
            let request = request.uuid(handle).function_name(target);
            let answer = write::update(request, &mapping.settings, &live.settings).send().await?;
            return Ok(under_way(
                mapping,
                answer.state(),
                answer.uuid(),
                answer.event_source_mapping_arn(),
            ));
        }
        match self.create_mapping(&target, mapping, owner).await {
            Err(error) if error.is_not_available() && owner.is_some() => {
                self.create_mapping(&target, mapping, None).await
            }
            answer => answer,
        }
    }

    async fn create_mapping(
        &self,
        target: &str,
        mapping: &Mapping,
        owner: Option<&str>,
    ) -> Result<Option<Existing>, AwsError> {
        let tags = owner.map(|owner| [(OWNER_TAG.to_owned(), owner.to_owned())].into());
        let request = self.lambda().await.create_event_source_mapping();
        let request = request.function_name(target).set_tags(tags);
        let request = write::create(request, &mapping.settings, &mapping.defaults().settings);
        let answer = request.send().await?;
        Ok(under_way(mapping, answer.state(), answer.uuid(), answer.event_source_mapping_arn()))
    }

    pub(in crate::aws) async fn remove_mapping(
        &self,
        existing: Option<&Existing>,
    ) -> Result<(), AwsError> {
        let uuid = existing.map(|mapping| mapping.handle.clone());
        self.lambda().await.delete_event_source_mapping().set_uuid(uuid).send().await?;
        Ok(())
    }

    /// Lists the mappings that invoke exactly this function, alias or version. That may have been
    /// deleted, because mappings outlive it.
    pub(super) async fn list_mappings(
        &self,
        name: &str,
        qualifier: Option<&str>,
    ) -> Result<Vec<SdkMapping>, AwsError> {
        let target = qualified_name(name, qualifier);
        let mut all = every_page(|marker| async {
            let request = self.lambda().await.list_event_source_mappings().function_name(&target);
            let response = request.set_marker(marker).send().await?;
            page(response.event_source_mappings, response.next_marker)
        })
        .await?;
        let suffix = format!(":function:{target}");
        all.retain(|mapping| mapping.function_arn().is_some_and(|arn| arn.ends_with(&suffix)));
        Ok(all)
    }

    /// Fills in the filters if they are encrypted, because the list leaves those out. Returns
    /// `None` if the mapping was deleted after it was listed.
    async fn with_encrypted_filters(
        &self,
        place: Place<'_>,
        mut listed: SdkMapping,
    ) -> Lookup<SdkMapping> {
        if listed.kms_key_arn().is_some_and(|arn| !arn.is_empty()) {
            let request =
                self.lambda().await.get_event_source_mapping().set_uuid(listed.uuid.clone());
            let Some(whole) = place.lookup(request.send().await)? else { return Ok(None) };
            place.required(whole.uuid(), "UUID")?;
            listed.filter_criteria = whole.filter_criteria;
            listed.filter_criteria_error = whole.filter_criteria_error;
        }
        Ok(Some(listed))
    }
}

fn qualified_name(name: &str, qualifier: Option<&str>) -> String {
    qualifier.map_or_else(|| name.to_owned(), |qualifier| format!("{name}:{qualifier}"))
}

/// Returns the mapping with its source. Its warning is not redacted yet.
fn existing(qualifier: Option<&str>, live: &SdkMapping) -> (String, Existing) {
    let mapping = Mapping::new(qualifier, read::settings(live));
    let source = mapping.source();
    let existing = Existing {
        handle: live.uuid().unwrap_or_default().into(),
        arn: live.event_source_mapping_arn().unwrap_or_default().into(),
        trouble: busy(live.state(), &source).or_else(|| undecryptable(live, &source)),
        warning: warning(live, &source),
        value: Attachment::Mapping(Box::new(mapping)),
    };
    (source, existing)
}

/// Returns the mapping that was just written, if the answer says that AWS is at work on it. That
/// confirms nothing, and only saves a read that would say the same.
fn under_way(
    sent: &Mapping,
    state: Option<&str>,
    uuid: Option<&str>,
    arn: Option<&str>,
) -> Option<Existing> {
    Some(Existing {
        handle: uuid?.into(),
        arn: arn.unwrap_or_default().into(),
        trouble: Some(busy(state, &sent.source())?),
        ..Attachment::Mapping(Box::new(sent.clone())).into()
    })
}

/// Returns a problem if AWS is still working on the mapping.
fn busy(state: Option<&str>, source: &str) -> Option<Problem> {
    let state = state.filter(|state| !matches!(*state, "Enabled" | "Disabled"))?;
    Some(Reason::Progressing.because(format!("the mapping from {source} is {state}")))
}

fn undecryptable(mapping: &SdkMapping, source: &str) -> Option<Problem> {
    let error = mapping.filter_criteria_error()?;
    let message = format!(
        "Lambda cannot show the filters of the mapping from {source} ({}): enable its KMS key, \
         and allow the operator kms:Decrypt on it",
        error.error_code().unwrap_or("no reason given")
    );
    Some(Reason::AccessDenied.because(message).unsure())
}

/// Says why the mapping delivers no records, if that is not because someone has disabled it. Both
/// of the fields are free text, so whatever is not known to be harmless is shown.
fn warning(mapping: &SdkMapping, source: &str) -> Option<String> {
    let is_among = |text: &str, known: &[&str]| known.iter().any(|k| text.eq_ignore_ascii_case(k));
    let result = (mapping.last_processing_result())
        .filter(|result| !is_among(result, &["", "OK", "No records processed"]));
    if mapping.state() != Some("Disabled") {
        return result.map(|result| format!("the mapping from {source} reports: {result}"));
    }
    let reason = mapping.state_transition_reason()?;
    if is_among(reason, &["", "USER_INITIATED", "User action"]) {
        return None;
    }
    let result = result.map(|result| format!("; {result}")).unwrap_or_default();
    Some(format!("Lambda has disabled the mapping from {source} ({reason}{result})"))
}
