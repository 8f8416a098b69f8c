//! Reading, writing and removing what hangs from a function. What takes more than one plain call is in
//! the file of its kind.

mod alias;
mod log_group;
mod mapping;
mod permission;
mod settings;
mod url;

use std::collections::BTreeSet;

use super::Session;
use super::error::Fault;
use crate::api::scaling::Scaling;
use crate::model::attachment::{Attachment, Existing, Found, Key, Kind};
use crate::model::problem::{Lookup, Problem};

/// One attachment of one function or layer.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    /// The function's or layer's name.
    pub name: &'a str,
    pub key: &'a Key,
}

impl Place<'_> {
    fn qualifier(&self) -> Option<String> {
        self.key.qualifier.clone()
    }

    fn unread(&self, fault: &Fault) -> Problem {
        fault.unread(&self.key.path(""))
    }

    /// The answer to a read, with "not found" as a value.
    fn found<T>(&self, answer: Result<T, impl Into<Fault>>) -> Lookup<T> {
        match answer.map_err(Into::into) {
            Ok(answer) => Ok(Some(answer)),
            Err(fault) if fault.is_absence() => Ok(None),
            Err(fault) => Err(self.unread(&fault)),
        }
    }
}

impl Session {
    /// Reads `keys`, and whatever comes in the same answers. `known` is what GetFunction brought
    /// along; it is `None` if the function does not exist, and then only what outlives it is read.
    pub async fn attachments(
        &self,
        name: &str,
        keys: &BTreeSet<Key>,
        known: Option<Found>,
    ) -> Found {
        let exists = known.is_some();
        let mut found = known.unwrap_or_default();
        let listed = |key: &Key| {
            matches!(key.kind, Kind::Permission | Kind::Mapping | Kind::LayerPermission)
        };
        let mut reads: BTreeSet<Key> =
            keys.iter().map(|key| if listed(key) { key.named("") } else { key.clone() }).collect();

        while let Some(key) = reads.pop_first() {
            let place = Place { name, key: &key };
            let answer = match key.kind {
                Kind::LogGroup => self.log_group(place).await,
                Kind::Mapping => {
                    let mappings = self.mappings(place).await;
                    found.note_all(&key, mappings);
                    continue;
                }
                Kind::MappingTag => self.mapping_tag(place, &found).await,
                _ if !exists => continue,
                Kind::Tag | Kind::ReservedConcurrency => continue,
                Kind::Permission | Kind::LayerPermission => {
                    let statements = self.statements(place).await;
                    found.note_all(&key, statements);
                    continue;
                }
                Kind::Alias => self.alias(place).await,
                Kind::ProvisionedConcurrency => self.provisioned(place).await,
                Kind::Url => self.url(place).await,
                Kind::CodeSigning => self.code_signing(place).await,
                Kind::RuntimeManagement => self.runtime_management(place).await,
                Kind::Recursion => self.recursion(place).await,
                Kind::Scaling if key.name.is_empty() => continue,
                Kind::Scaling => self.scaling(place).await,
                Kind::InvokeConfig => self.invoke_config(place).await,
            };
            // A weight may be AWS's own, which only the state of provisioned concurrency tells.
            if matches!(&answer, Ok(Some(Existing { value: Attachment::Alias(r), .. })) if r.weighted.is_some())
            {
                reads.insert(key.sibling(Kind::ProvisionedConcurrency));
            }
            found.note(key, answer);
        }
        found
    }

    /// `arn` is the function's, and `owner` its owner.
    pub(super) async fn put(
        &self,
        place: Place<'_>,
        (arn, owner): (&str, Option<&str>),
        value: &Attachment,
        over: Option<&Existing>,
    ) -> Result<(), Fault> {
        match value {
            Attachment::LogGroup(group) => self.put_log_group(place, group, over).await,
            Attachment::Alias(routing) => self.put_alias(place, routing, over).await,
            Attachment::CodeSigning(config) => self.put_code_signing(place, config).await,
            Attachment::RuntimeManagement(config) => {
                self.put_runtime_management(place, Some(config)).await
            }
            Attachment::Recursion(mode) => self.put_recursion(place, mode).await,
            Attachment::Tag(value) => {
                let (arn, key) = tagged(place, arn, over);
                self.tag(&arn, key, value).await
            }
            Attachment::ReservedConcurrency(count) => self.put_reserved(place, *count).await,
            Attachment::ProvisionedConcurrency(count) => self.put_provisioned(place, *count).await,
            Attachment::Scaling(limits) => self.put_scaling(place, limits).await,
            Attachment::InvokeConfig(config) => self.put_invoke_config(place, config).await,
            Attachment::Url(url) => self.put_url(place, url, over.is_some()).await,
            Attachment::Permission(permission) => self.add_statement(place, permission).await,
            Attachment::Mapping(mapping) => self.put_mapping(place, mapping, over, owner).await,
            // No spec can declare one.
            Attachment::ForeignStatement => Ok(()),
        }
    }

    pub(super) async fn remove(
        &self,
        place: Place<'_>,
        arn: &str,
        over: Option<&Existing>,
    ) -> Result<(), Fault> {
        let Place { name, key } = place;
        let (qualifier, id) = (place.qualifier(), &key.name);
        match key.kind {
            Kind::LogGroup => {
                self.logs.delete_log_group().log_group_name(id).send().await?;
            }
            Kind::Alias => {
                self.lambda()
                    .await
                    .delete_alias()
                    .function_name(name)
                    .set_name(qualifier)
                    .send()
                    .await?;
            }
            Kind::CodeSigning => {
                self.lambda()
                    .await
                    .delete_function_code_signing_config()
                    .function_name(name)
                    .send()
                    .await?;
            }
            Kind::RuntimeManagement => self.put_runtime_management(place, None).await?,
            Kind::Recursion => self.put_recursion(place, "Terminate").await?,
            Kind::Tag | Kind::MappingTag => {
                let (arn, key) = tagged(place, arn, over);
                self.lambda().await.untag_resource().resource(arn).tag_keys(key).send().await?;
            }
            Kind::ReservedConcurrency => {
                self.lambda()
                    .await
                    .delete_function_concurrency()
                    .function_name(name)
                    .send()
                    .await?;
            }
            Kind::ProvisionedConcurrency => {
                self.lambda()
                    .await
                    .delete_provisioned_concurrency_config()
                    .function_name(name)
                    .set_qualifier(qualifier)
                    .send()
                    .await?;
            }
            Kind::Scaling => self.put_scaling(place, &Scaling::default()).await?,
            Kind::InvokeConfig => {
                self.lambda()
                    .await
                    .delete_function_event_invoke_config()
                    .function_name(name)
                    .set_qualifier(qualifier)
                    .send()
                    .await?;
            }
            Kind::Url => {
                self.lambda()
                    .await
                    .delete_function_url_config()
                    .function_name(name)
                    .set_qualifier(qualifier)
                    .send()
                    .await?;
            }
            Kind::Permission | Kind::LayerPermission => self.remove_statement(place).await?,
            Kind::Mapping => {
                let uuid = over.map(|mapping| mapping.handle.clone());
                self.lambda().await.delete_event_source_mapping().set_uuid(uuid).send().await?;
            }
        }
        Ok(())
    }

    pub(super) async fn tag(&self, arn: &str, key: &str, value: &str) -> Result<(), Fault> {
        self.lambda().await.tag_resource().resource(arn).tags(key, value).send().await?;
        Ok(())
    }
}

/// The ARN and the key of a tag, which is the function's or one of its mappings'.
fn tagged<'a>(place: Place<'a>, function_arn: &str, over: Option<&Existing>) -> (String, &'a str) {
    match place.key.tagged_mapping() {
        Some((_, key)) => (over.map(|mapping| mapping.arn.clone()).unwrap_or_default(), key),
        None => (function_arn.to_owned(), &place.key.name),
    }
}
