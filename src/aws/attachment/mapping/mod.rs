//! Event source mappings.

mod read;
mod write;

use aws_sdk_lambda::types::EventSourceMappingConfiguration as Listed;

use super::Place;
use crate::aws::Session;
use crate::aws::error::Fault;
use crate::aws::listing::{every_page, page};
use crate::model::attachment::{Attachment, Existing, Found};
use crate::model::mapping::Mapping;
use crate::model::owner::OWNER_TAG;
use crate::model::problem::{Lookup, Problem, Reason};

impl Session {
    /// The mappings that feed exactly this function or alias, which need not exist any more.
    pub(in crate::aws) async fn list_mappings(
        &self,
        name: &str,
        qualifier: Option<&str>,
    ) -> Result<Vec<Listed>, Fault> {
        let target = target(name, qualifier);
        let mut all = every_page(|marker| async {
            let request = self.lambda().await.list_event_source_mappings().function_name(&target);
            let answer = request.set_marker(marker).send().await?;
            Ok::<_, Fault>(page(answer.event_source_mappings, answer.next_marker))
        })
        .await?;
        all.retain(|mapping| {
            mapping.function_arn().is_some_and(|arn| arn.ends_with(&format!(":function:{target}")))
        });
        Ok(all)
    }

    /// By their source.
    pub(super) async fn mappings(
        &self,
        place: Place<'_>,
    ) -> Result<Vec<(String, Existing)>, Problem> {
        let qualifier = place.key.qualifier.as_deref();
        let mut mappings = Vec::new();
        for mut listed in
            place.found(self.list_mappings(place.name, qualifier).await)?.into_iter().flatten()
        {
            // A list leaves out filters that are encrypted.
            if listed.kms_key_arn().is_some_and(|arn| !arn.is_empty()) {
                let request =
                    self.lambda().await.get_event_source_mapping().set_uuid(listed.uuid.clone());
                let Some(whole) = place.found(request.send().await)? else { continue };
                (listed.filter_criteria, listed.filter_criteria_error) =
                    (whole.filter_criteria, whole.filter_criteria_error);
            }
            let mapping = Mapping::new(qualifier, read::settings(&listed));
            let source = mapping.source();
            let existing = Existing {
                handle: listed.uuid().unwrap_or_default().into(),
                arn: listed.event_source_mapping_arn().unwrap_or_default().into(),
                trouble: trouble(&listed, &source),
                value: Attachment::Mapping(Box::new(mapping)),
            };
            mappings.push((source, existing));
        }
        Ok(mappings)
    }

    pub(super) async fn mapping_tag(&self, place: Place<'_>, found: &Found) -> Lookup<Existing> {
        let Some((mapping, key)) = place.key.tagged_mapping() else { return Ok(None) };
        let Some(mapping) = found.get(&mapping)? else { return Ok(None) };
        let answer =
            place.found(self.lambda().await.list_tags().resource(&mapping.arn).send().await)?;
        Ok(answer
            .and_then(|answer| answer.tags?.remove(key))
            .map(|value| Attachment::Tag(value).into()))
    }

    pub(super) async fn put_mapping(
        &self,
        place: Place<'_>,
        mapping: &Mapping,
        over: Option<&Existing>,
        owner: Option<&str>,
    ) -> Result<(), Fault> {
        let target = target(place.name, mapping.qualifier.as_deref());
        if let Some(Existing { value: Attachment::Mapping(live), handle, .. }) = over {
            let request = self
                .lambda()
                .await
                .update_event_source_mapping()
                .uuid(handle)
                .function_name(target);
            write::update(request, &mapping.settings, &live.settings).send().await?;
        } else {
            let mark = owner.map(|owner| [(OWNER_TAG.to_owned(), owner.to_owned())].into());
            let request = self
                .lambda()
                .await
                .create_event_source_mapping()
                .function_name(target)
                .set_tags(mark);
            write::create(request, &mapping.settings, &mapping.defaults().settings).send().await?;
        }
        Ok(())
    }
}

fn target(name: &str, qualifier: Option<&str>) -> String {
    qualifier.map_or_else(|| name.to_owned(), |qualifier| format!("{name}:{qualifier}"))
}

fn trouble(mapping: &Listed, source: &str) -> Option<Problem> {
    match (mapping.state().unwrap_or("Enabled"), mapping.filter_criteria_error()) {
        ("Enabled" | "Disabled", None) => None,
        ("Enabled" | "Disabled", Some(error)) => Some(
            Reason::AccessDenied
                .because(format!(
                    "Lambda cannot show the filters of the mapping from {source} ({}): enable its KMS key, and allow the operator kms:Decrypt on it",
                    error.error_code().unwrap_or("no reason given")
                ))
                .unsure(),
        ),
        (state, _) => Some(Reason::Progressing.because(format!("the mapping from {source} is {state}"))),
    }
}
