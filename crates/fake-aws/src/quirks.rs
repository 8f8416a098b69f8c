//! The points on which AWS's behaviour is undocumented or varies. A client must cope with each.

use std::time::Duration;

#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "independent switches")]
pub struct Quirks {
    /// The quotas on calls a second hold.
    pub quotas: bool,
    /// How long a create stays `Pending` and an update `InProgress`, and likewise for versions,
    /// provisioned concurrency and mappings.
    pub settle_delay: Duration,
    /// How long GetFunction answers 404 after a create.
    pub invisible_after_create: Duration,
    /// How long a deleted function stays in `Deleting`.
    pub deletion_lingers: Duration,
    /// After a failed update, GetFunction shows the values that failed, not those that run.
    pub failed_update_shows_new_values: bool,
    pub revival: Revival,
    pub tags_change_revision: bool,
    /// `Pending` and `InProgress` refuse every write, even a delete, not only the documented ones.
    pub busy_blocks_every_write: bool,
    /// A LoggingConfig with no LogGroup goes back to the default group.
    pub omitted_log_group_resets: bool,
    /// A code update with no Architectures goes back to x86_64.
    pub omitted_architectures_reset: bool,
    /// A SourceKMSKeyArn of `""` clears the key; otherwise it is ignored.
    pub empty_source_key_clears: bool,
    /// CodeSha256 is the digest in REFERENCE mode; otherwise it is empty.
    pub reference_reports_digest: bool,
    /// The optional numbers of CapacityProviderConfig read back filled in.
    pub capacity_defaults_echoed: bool,
    /// Seconds, without Managed Instances: 900 on the quota page, 1800 in the API model.
    pub max_timeout: u64,
    /// Megabytes, without Managed Instances: new accounts may stop at 3008.
    pub max_memory: u64,
    /// The numbers that an EventInvokeConfig leaves out read back as their defaults.
    pub invoke_defaults_echoed: bool,
    /// The most items on a page of any listing, below the API's own cap.
    pub page_size: Option<usize>,
    /// How long a write to a function or HTTP API takes to be answered. Another meanwhile is a 409.
    pub write_duration: Duration,
    /// An update that changes nothing still makes the next PublishVersion give a new version.
    pub identical_update_is_a_change: bool,
    /// With no update since a version failed, PublishVersion makes another instead of returning it.
    pub failed_version_is_replaced: bool,
    /// An alias cannot be pointed at a version that is `Pending` or `Failed`.
    pub alias_needs_active_version: bool,
    /// An alias with provisioned concurrency shows weights of AWS's own while it moves.
    pub passing_weights: bool,
    /// Until it has arrived, such an alias can only be pointed back.
    pub moving_alias_refuses_routing: bool,
    /// A caller's own weights, like AWS's, make PutProvisionedConcurrencyConfig fail.
    pub weights_block_provisioning: bool,
    /// Two aliases of one version may both have provisioned concurrency.
    pub aliases_share_provisioned_version: bool,
    pub permissions_change_revision: bool,
    /// How long a URL outlives its function or alias. One made again meanwhile inherits it.
    pub url_lingers: Duration,
    /// An UpdateFunctionUrlConfig with no Cors or no InvokeMode resets it.
    pub omitted_url_settings_reset: bool,
    /// Listing mappings by an unqualified name also gives those of its aliases and versions.
    pub mapping_list_includes_qualified: bool,
    /// Mappings from one source to two qualifiers of one function are duplicates.
    pub qualifiers_are_duplicates: bool,
    /// What `DestinationConfig: {}` does to a mapping.
    pub empty_destination_config: Clearing,
    /// What `DestinationConfig: {OnFailure: {}}` does to a mapping.
    pub empty_on_failure: Clearing,
    /// What `DestinationConfig: {OnFailure: {Destination: ""}}` does to a mapping.
    pub empty_destination: Clearing,
    /// Every mapping reads back with `OnFailure: {}`, even one whose source refuses that member.
    pub every_mapping_echoes_on_failure: bool,
    /// How often work that is due is looked for. Each look goes through every function, so with
    /// thousands of them a look at each call would take most of the CPU.
    pub settles_every: Duration,
    /// From the end of an invocation until its metrics can be read.
    pub metrics_delay: Duration,
    /// From an alarm's change of state until its history shows that.
    pub alarm_history_delay: Duration,
    /// IAM's reads show a role as it was this long ago. Its writes act on the true state.
    pub iam_read_delay: Duration,
    /// How long until Lambda and the other services see a new role, or a change to one.
    pub iam_propagation: Duration,
    /// GetRolePolicy answers with the statements, keys and lists in another order, and with a list
    /// of one item as that item.
    pub iam_reorders_policies: bool,
    /// The roles that one account can have. AWS raises this quota on request.
    pub max_roles: usize,
    /// EventBridge's reads, and DeleteRule's check for targets, see a rule as it was this long ago.
    pub events_read_delay: Duration,
}

/// What becomes of an empty value that is sent to clear a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clearing {
    Clears,
    Ignored,
    Refused,
}

/// What an update does to a function that failed at creation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Revival {
    Revives,
    /// The call is answered with a 409.
    Refused,
    /// The call is accepted, and fails as the creation did.
    StaysFailed,
}

impl Default for Quirks {
    fn default() -> Self {
        Self {
            quotas: false,
            settle_delay: Duration::from_millis(150),
            invisible_after_create: Duration::ZERO,
            deletion_lingers: Duration::ZERO,
            failed_update_shows_new_values: true,
            revival: Revival::Revives,
            tags_change_revision: true,
            busy_blocks_every_write: false,
            omitted_log_group_resets: false,
            omitted_architectures_reset: false,
            empty_source_key_clears: true,
            reference_reports_digest: true,
            capacity_defaults_echoed: false,
            max_timeout: 900,
            max_memory: 10_240,
            invoke_defaults_echoed: false,
            page_size: None,
            write_duration: Duration::from_millis(10),
            identical_update_is_a_change: true,
            failed_version_is_replaced: false,
            alias_needs_active_version: false,
            passing_weights: true,
            moving_alias_refuses_routing: true,
            weights_block_provisioning: true,
            aliases_share_provisioned_version: false,
            permissions_change_revision: true,
            url_lingers: Duration::ZERO,
            omitted_url_settings_reset: false,
            mapping_list_includes_qualified: false,
            qualifiers_are_duplicates: false,
            empty_destination_config: Clearing::Clears,
            empty_on_failure: Clearing::Refused,
            empty_destination: Clearing::Clears,
            every_mapping_echoes_on_failure: false,
            settles_every: Duration::ZERO,
            metrics_delay: Duration::from_mins(2),
            alarm_history_delay: Duration::ZERO,
            iam_read_delay: Duration::from_millis(100),
            iam_propagation: Duration::from_millis(300),
            iam_reorders_policies: false,
            max_roles: 1000,
            events_read_delay: Duration::ZERO,
        }
    }
}
