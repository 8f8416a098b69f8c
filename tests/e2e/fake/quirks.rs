//! The points on which AWS's behaviour is undocumented or varies. A client must cope with each.

use std::time::Duration;

#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "independent switches")]
pub struct Quirks {
    /// How long a create stays `Pending` and an update `InProgress`.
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
    /// A code update with no SourceKMSKeyArn clears the key; otherwise it is kept.
    pub omitted_source_key_clears: bool,
    /// CodeSha256 is the digest in REFERENCE mode; otherwise it is empty.
    pub reference_reports_digest: bool,
    /// The optional numbers of CapacityProviderConfig read back filled in.
    pub capacity_defaults_echoed: bool,
    /// Seconds, without Managed Instances: 900 on the quota page, 1800 in the API model.
    pub max_timeout: u64,
    /// Megabytes, without Managed Instances: new accounts may stop at 3008.
    pub max_memory: u64,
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
            omitted_source_key_clears: false,
            reference_reports_digest: true,
            capacity_defaults_echoed: false,
            max_timeout: 900,
            max_memory: 10_240,
        }
    }
}
