//! Sends the read, the put or the removal of an attachment to the file of its kind.
//!
//! An *attachment* is a part of a function or layer that has calls of its own, apart from those for
//! code and configuration: an alias, a URL, a permission, a trigger, the log group and so on. Every
//! match here lists all kinds, so the compiler names each decision that a new kind needs.

use std::collections::{BTreeMap, BTreeSet};

use super::error::AwsError;
use super::place::Place;
use super::session::Session;
use crate::model::attachment::{Attachment, Existing, Found, Key, Kind};
use crate::model::function::Live;
use crate::model::problem::{Lookup, Problem};

/// The result of the read for one key.
#[expect(clippy::large_enum_variant, reason = "it is only returned, and never stored")]
enum Read {
    One(Lookup<Existing>),
    /// All attachments of the key's kind and qualifier, each with its name.
    List(Result<Vec<(String, Existing)>, Problem>),
    /// All tags of the mapping that the key names.
    Tags(Result<BTreeMap<String, String>, Problem>),
    /// No call was needed.
    Skipped,
}

impl Session {
    /// Reads the attachments with these `keys`, and any others that come in the same responses.
    ///
    /// Without a `function`, only the kinds that can exist without one are read.
    pub async fn attachments(
        &self,
        name: &str,
        keys: &BTreeSet<Key>,
        function: Option<&Live>,
    ) -> Found {
        let mut found = function.map(|live| live.attachments.clone()).unwrap_or_default();
        let keys = keys.iter().filter(|key| function.is_some() || key.kind.needs_no_function());
        self.read_into(&mut found, name, keys.map(Key::read).collect(), function).await;
        found
    }

    /// Makes the `pending` reads, whose keys are from [`Key::read`], and adds their answers.
    pub async fn read_into(
        &self,
        found: &mut Found,
        name: &str,
        mut pending: BTreeSet<Key>,
        function: Option<&Live>,
    ) {
        let secrets = &function.map(|live| live.config.env.clone()).unwrap_or_default();
        while let Some(key) = pending.pop_first() {
            match self.read_attachment(Place { name, key: &key, secrets }, found).await {
                Read::One(lookup) => {
                    // AWS may have set the weight itself, which only the state of the alias's
                    // provisioned concurrency shows.
                    if let Ok(Some(Existing { value: Attachment::Alias(routing), .. })) = &lookup
                        && routing.weighted.is_some()
                    {
                        pending.insert(key.sibling(Kind::ProvisionedConcurrency));
                    }
                    found.note(key, lookup);
                }
                Read::List(list) => found.note_all(&key, list),
                Read::Tags(tags) => found.note_mapping_tags(&key, tags),
                Read::Skipped => {}
            }
        }
    }

    /// `found` has the attachments that were read before this one.
    async fn read_attachment(&self, place: Place<'_>, found: &Found) -> Read {
        match place.key.kind {
            Kind::LogGroup => Read::One(self.read_log_group(place).await),
            Kind::Alias => Read::One(self.read_alias(place).await),
            Kind::CodeSigning => Read::One(self.read_code_signing(place).await),
            Kind::RuntimeManagement => Read::One(self.read_runtime_management(place).await),
            Kind::Recursion => Read::One(self.read_recursion(place).await),
            Kind::ProvisionedConcurrency => Read::One(self.read_provisioned(place).await),
            // Scaling limits belong to a version, and this key names none.
            Kind::Scaling if place.key.name.is_empty() => Read::Skipped,
            Kind::Scaling => Read::One(self.read_scaling(place).await),
            Kind::InvokeConfig => Read::One(self.read_invoke_config(place).await),
            Kind::Url => Read::One(self.read_url(place).await),
            Kind::Permission | Kind::LayerPermission => Read::List(self.read_policy(place).await),
            Kind::Mapping => Read::List(self.read_mappings(place).await),
            Kind::MappingTag => Read::Tags(self.read_mapping_tags(place, found).await),
            // The first two came with GetFunction. `read_wires` and `read_api_attachments` read
            // the rest.
            Kind::Tag
            | Kind::ReservedConcurrency
            | Kind::ScheduleRole
            | Kind::Wire(_)
            | Kind::OfApi(_) => Read::Skipped,
        }
    }

    /// Creates or updates an attachment. `existing` is what the write goes to, if that exists.
    /// `arn` is the function's ARN, and `owner` is the value of its owner tag.
    ///
    /// Returns the attachment as AWS's answer shows it, if the answer does.
    pub(super) async fn put_attachment(
        &self,
        place: Place<'_>,
        value: &Attachment,
        existing: Option<&Existing>,
        arn: &str,
        owner: Option<&str>,
    ) -> Result<Option<Existing>, AwsError> {
        let unshown = |()| None;
        match value {
            Attachment::LogGroup(group) => {
                self.put_log_group(place, group, existing).await.map(unshown)
            }
            Attachment::Alias(routing) => self.put_alias(place, routing, existing).await,
            Attachment::CodeSigning(config) => self.put_code_signing(place, config).await,
            Attachment::RuntimeManagement(mode) => self.put_runtime_management(place, mode).await,
            Attachment::Recursion(mode) => self.put_recursion(place, mode).await,
            Attachment::Tag(value) => self.put_tag(place, value, existing, arn).await.map(unshown),
            Attachment::ReservedConcurrency(count) => {
                self.put_reserved(place, *count).await.map(unshown)
            }
            Attachment::ProvisionedConcurrency(count) => {
                self.put_provisioned(place, *count).await.map(unshown)
            }
            Attachment::Scaling(limits) => self.put_scaling(place, limits).await.map(unshown),
            Attachment::InvokeConfig(config) => self.put_invoke_config(place, config).await,
            Attachment::Url(url) => self.put_url(place, url, existing).await,
            Attachment::Permission(permission) => self.put_permission(place, permission).await,
            Attachment::Mapping(mapping) => self.put_mapping(place, mapping, existing, owner).await,
            Attachment::ScheduleRole(role) => {
                self.put_schedule_role(place.name, role, existing).await.map(unshown)
            }
            Attachment::Wire(wire) => self.put_wire(place, wire, existing).await.map(Some),
            Attachment::OfApi(value) => {
                self.put_api_attachment(place.key, value, existing).await.map(unshown)
            }
            // No spec can declare these.
            Attachment::ForeignStatement { .. } | Attachment::Unavailable(_) => Ok(None),
        }
    }

    /// Deletes an attachment, or resets it to AWS's default if it has no call for deletion.
    /// `existing` and `arn` are as for a put.
    pub(super) async fn remove_attachment(
        &self,
        place: Place<'_>,
        existing: Option<&Existing>,
        arn: &str,
    ) -> Result<(), AwsError> {
        match place.key.kind {
            Kind::LogGroup => self.remove_log_group(place).await,
            Kind::Alias => self.remove_alias(place).await,
            Kind::CodeSigning => self.remove_code_signing(place).await,
            Kind::RuntimeManagement => self.remove_runtime_management(place).await,
            Kind::Recursion => self.remove_recursion(place).await,
            Kind::Tag | Kind::MappingTag => self.remove_tag(place, existing, arn).await,
            Kind::ReservedConcurrency => self.remove_reserved(place).await,
            Kind::ProvisionedConcurrency => self.remove_provisioned(place).await,
            Kind::Scaling => self.remove_scaling(place).await,
            Kind::ScheduleRole => self.remove_schedule_role(place.name, existing).await,
            Kind::Wire(_) => self.remove_wire(place, existing).await,
            Kind::OfApi(part) => self.remove_api_attachment(place.key, part, existing).await,
            Kind::InvokeConfig => self.remove_invoke_config(place).await,
            Kind::Url => self.remove_url(place).await,
            Kind::Permission | Kind::LayerPermission => self.remove_permission(place).await,
            Kind::Mapping => self.remove_mapping(existing).await,
        }
    }
}
