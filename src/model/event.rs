//! The reasons and messages of Kubernetes Events.

/// The `reason` of an Event. An Event about a problem has the problem's own reason instead. The
/// names are public: add to them, never rename one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[cfg_attr(test, derive(strum::EnumIter))]
pub enum EventReason {
    Creating,
    UpdatingConfiguration,
    UpdatingCode,
    Deleting,
    Adopted,
    Published,
    AliasMoved,
    VersionDeleted,
    AttachmentSet,
    AttachmentRemoved,
    RoleSet,
    RoleRemoved,
    SmokeTested,
    OutputsWritten,
    Ready,
    DriftDetected,
    ArtifactExpired,
    OwnerTagKept,
    EventSourceTrouble,
    FieldWithoutEffect,
    VersionKept,
    RoleKept,
    RoleGone,
    Deactivated,
    StatusNotWritten,
    RequestIgnored,
    StaleVariables,
    CanaryUnguarded,
    AlarmHistoryDenied,
    PublicAccess,
    NoticesUnread,
    DeploymentFailed,
}

/// One write to AWS, in words for an Event and a log line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub reason: EventReason,
    pub message: String,
}
