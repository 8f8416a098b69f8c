//! What an Event says.

/// The `reason` of an Event that is not about a problem; those have the problem's own reason. The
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
    SmokeTested,
    OutputsWritten,
    Ready,
    DriftDetected,
    ArtifactExpired,
    OwnerTagKept,
}

/// One write to AWS, in words for an Event and a log line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    pub reason: EventReason,
    pub message: String,
}
