//! Why something is not as it should be, classed by what happens next.

/// The `reason` of a condition. The names are public: add to them, never rename one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
#[cfg_attr(test, derive(strum::EnumIter))]
pub enum Reason {
    Progressing,
    Deleting,
    DependencyMissing,
    DigestMismatch,
    AccessDenied,
    InvalidValue,
    LimitExceeded,
    AdoptionPending,
    OutOfSync,
    AwaitingPromotion,
    AlarmRinging,
    Throttled,
    #[strum(serialize = "AWSError")]
    AwsError,
    KubernetesError,
    UpdateFailed,
    NotConverging,
    InvalidSpec,
    NotOwned,
    NotAllowed,
    LocationChanged,
    CreateFailed,
    RolledBack,
    Suspended,
}

/// In order of which is shown when several apply: the last wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// AWS or the operator is at work.
    Progress,
    /// Time, or someone else's next step, can cure it.
    Wait,
    /// Something went wrong that may go right the next time.
    Retry,
    /// Only a person can cure it.
    Stall,
    /// A person asked the operator to keep its hands off.
    Suspended,
}

impl Reason {
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    pub fn class(self) -> Class {
        match self {
            Self::Progressing | Self::Deleting => Class::Progress,
            Self::DependencyMissing
            | Self::DigestMismatch
            | Self::AccessDenied
            | Self::InvalidValue
            | Self::LimitExceeded
            | Self::AdoptionPending
            | Self::AwaitingPromotion
            | Self::AlarmRinging
            | Self::OutOfSync => Class::Wait,
            Self::Throttled
            | Self::AwsError
            | Self::KubernetesError
            | Self::UpdateFailed
            | Self::NotConverging => Class::Retry,
            Self::InvalidSpec
            | Self::NotOwned
            | Self::NotAllowed
            | Self::LocationChanged
            | Self::RolledBack
            | Self::CreateFailed => Class::Stall,
            Self::Suspended => Class::Suspended,
        }
    }

    /// `message` names the thing, the cause and the cure, and holds no variable's value.
    pub fn because(self, message: impl Into<String>) -> Problem {
        Problem { reason: self, message: message.into(), unsure: false, polled: true }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub reason: Reason,
    pub message: String,
    /// A read failed: the thing may well be in order.
    pub unsure: bool,
    /// False when a watch event will announce the cure, or when it can wait for the next resync.
    pub polled: bool,
}

impl Problem {
    pub fn class(&self) -> Class {
        self.reason.class()
    }

    pub fn unsure(self) -> Self {
        Self { unsure: true, ..self }
    }

    pub fn unpolled(self) -> Self {
        Self { polled: false, ..self }
    }
}

/// The answer of a look-up. Absent is `Ok(None)`; `Err` is "could not tell".
pub type Lookup<T> = Result<Option<T>, Problem>;

/// An error with its whole chain of causes.
pub fn causes(error: &(dyn std::error::Error + '_)) -> String {
    let mut text = error.to_string();
    let mut next = error.source();
    while let Some(cause) = next {
        if !text.contains(&cause.to_string()) {
            text = format!("{text}: {cause}");
        }
        next = cause.source();
    }
    text
}

/// Names a few things in a message, and counts the rest.
pub fn listing(items: &[String]) -> String {
    const SHOWN: usize = 8;
    match items.split_at_checked(SHOWN) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{} and {} more", first.join(", "), rest.len())
        }
        _ => items.join(", "),
    }
}
