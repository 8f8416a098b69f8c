//! What the planner has to know about each kind of attachment.
//!
//! A new kind needs one entry in [`KindRules::of`]. It needs a module of its own, like `alias.rs`,
//! only if its value cannot simply be compared with the one that AWS shows.

use crate::model::attachment::{ApiPart, Kind};

/// The ways in which the planner must treat one kind of attachment differently from the others.
#[derive(Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "the rules are independent of each other")]
pub struct KindRules {
    /// The name in its key comes from its value, so it is unknown while a reference has no value.
    pub is_keyed_by_value: bool,
    /// CreateFunction carries it, so it can exist before AWS shows the function. The request is
    /// built in `creation.rs`.
    pub comes_with_creation: bool,
    /// It invokes the function, so a new one waits until the function is ready for its traffic.
    pub is_trigger: bool,
    /// AWS takes a new value while it is at work on the last, which may never come to an end.
    pub takes_writes_while_busy: bool,
    pub put_after: PutAfter,
    pub remove_after: RemoveAfter,
    pub on_deletion: OnDeletion,
}

/// What a put waits for, beyond its alias and what every new trigger waits for.
#[derive(Clone, Copy)]
pub enum PutAfter {
    Nothing,
    /// A statement that makes a URL public waits for that URL.
    PublicUrl,
    /// An increase waits for reserved concurrency to be raised.
    ReservedIsRaised,
    /// A decrease waits for provisioned concurrency to be lowered.
    ProvisionedIsLowered,
}

/// What a removal waits for, when an attachment is taken out of the spec.
#[derive(Clone, Copy)]
pub enum RemoveAfter {
    Nothing,
    /// The other attachments of the same alias, because a URL or a mapping would outlive it.
    AttachmentsOfAlias,
    /// The function's configuration, which uses the attachment until it has been updated.
    Configuration,
    /// The aliases and their rollouts, which use the old version until they have moved, and the
    /// attachment that takes its place on the new version.
    MoveToNewVersion,
    /// The rollout of its alias, if a new mapping is to be made there. An alias keeps its old
    /// source for as long as a rollout blocks the new one.
    RolloutOfSuccessor,
    /// A new statement for the same caller, who keeps the old one until then. No other revocation
    /// waits.
    ReplacementStatement,
}

/// What becomes of an attachment when its function is deleted.
#[derive(Clone, Copy)]
pub enum OnDeletion {
    /// It needs no step of its own.
    GoesWithFunction,
    /// It would outlive the function, and is removed while the function exists.
    RemoveBefore,
    /// It would outlive the function, and is removed first, even if the function is gone already.
    RemoveBeforeOrAfter,
    /// It would outlive the function, and is removed once that is gone, unless the spec retains it.
    RemoveAfter,
}

impl KindRules {
    const ORDINARY: Self = Self {
        is_keyed_by_value: false,
        comes_with_creation: false,
        is_trigger: false,
        takes_writes_while_busy: false,
        put_after: PutAfter::Nothing,
        remove_after: RemoveAfter::Nothing,
        on_deletion: OnDeletion::GoesWithFunction,
    };

    pub fn of(kind: Kind) -> Self {
        match kind {
            Kind::RuntimeManagement
            | Kind::Recursion
            | Kind::InvokeConfig
            | Kind::LayerPermission
            | Kind::OfApi(ApiPart::Authorizer | ApiPart::Tag) => Self::ORDINARY,
            Kind::LogGroup => Self {
                is_keyed_by_value: true,
                remove_after: RemoveAfter::Configuration,
                // If it went before the function, one last invocation would create it again.
                on_deletion: OnDeletion::RemoveAfter,
                ..Self::ORDINARY
            },
            Kind::Alias => Self { remove_after: RemoveAfter::AttachmentsOfAlias, ..Self::ORDINARY },
            Kind::CodeSigning | Kind::Tag => Self { comes_with_creation: true, ..Self::ORDINARY },
            // Provisioned concurrency may never exceed reserved concurrency, so reserved is raised
            // first and lowered last.
            Kind::ReservedConcurrency => {
                Self { put_after: PutAfter::ProvisionedIsLowered, ..Self::ORDINARY }
            }
            Kind::ProvisionedConcurrency => Self {
                takes_writes_while_busy: true,
                put_after: PutAfter::ReservedIsRaised,
                ..Self::ORDINARY
            },
            Kind::Scaling => Self {
                takes_writes_while_busy: true,
                remove_after: RemoveAfter::MoveToNewVersion,
                ..Self::ORDINARY
            },
            Kind::Url => {
                Self { is_trigger: true, on_deletion: OnDeletion::RemoveBefore, ..Self::ORDINARY }
            }
            Kind::Permission => Self {
                is_keyed_by_value: true,
                put_after: PutAfter::PublicUrl,
                remove_after: RemoveAfter::ReplacementStatement,
                ..Self::ORDINARY
            },
            Kind::Mapping => Self {
                is_keyed_by_value: true,
                is_trigger: true,
                remove_after: RemoveAfter::RolloutOfSuccessor,
                on_deletion: OnDeletion::RemoveBeforeOrAfter,
                ..Self::ORDINARY
            },
            Kind::MappingTag => Self { is_keyed_by_value: true, ..Self::ORDINARY },
            // What these wait for depends on their values: see `wire/order.rs`.
            Kind::Wire(_) => Self {
                is_trigger: true,
                on_deletion: OnDeletion::RemoveBeforeOrAfter,
                ..Self::ORDINARY
            },
            Kind::ScheduleRole => {
                Self { on_deletion: OnDeletion::RemoveBeforeOrAfter, ..Self::ORDINARY }
            }
            Kind::OfApi(ApiPart::Mapping) => {
                Self { on_deletion: OnDeletion::RemoveBefore, ..Self::ORDINARY }
            }
        }
    }
}
