//! A *problem* says why something is not as it should be.
//!
//! It has a [`Reason`] and a message, which a condition shows. Each reason belongs to a [`Class`],
//! which says what happens next: the operator waits, retries, or stalls until a person acts.

use super::text;

/// A message may quote an input of any size, and every step that it blocks has a copy.
const MAX_MESSAGE_BYTES: usize = 2000;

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
    InsufficientData,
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
    ProgressDeadlineExceeded,
    Suspended,
}

/// What happens next about a problem. The classes are in order of severity, and when several apply,
/// the status shows the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// AWS or the operator is at work.
    Progress,
    /// Time, or someone else's next step, can fix it.
    Wait,
    /// Something went wrong that may go right the next time.
    Retry,
    /// Only a person can fix it.
    Stall,
    /// A person asked the operator to change nothing.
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
            | Self::InsufficientData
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
            | Self::ProgressDeadlineExceeded
            | Self::CreateFailed => Class::Stall,
            Self::Suspended => Class::Suspended,
        }
    }

    /// Returns a problem with this reason. `message` names the thing, the cause and the fix, and
    /// must not contain a variable's value. Whatever it quotes, it becomes one printable line.
    pub fn because(self, message: impl AsRef<str>) -> Problem {
        let message = text::line(message.as_ref(), MAX_MESSAGE_BYTES);
        Problem {
            reason: self,
            message,
            unsure: false,
            polled: true,
            is_consequence: false,
            is_intended: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent of each other")]
pub struct Problem {
    pub reason: Reason,
    pub message: String,
    /// True when the problem is only that a read failed, so the thing may well be in order.
    pub unsure: bool,
    /// Whether the object is requeued, with backoff, to look again. It is false when a watch event
    /// will announce the fix, or when the problem can wait for the next resync.
    pub polled: bool,
    /// True when the problem only follows from another, which may be a failed read.
    pub is_consequence: bool,
    /// True for a wait that the spec asks for, which no progress deadline cuts short.
    pub is_intended: bool,
}

impl Problem {
    pub fn class(&self) -> Class {
        self.reason.class()
    }

    /// Turns this into the problem of a failed read.
    pub fn unsure(self) -> Self {
        Self { unsure: true, ..self }
    }

    /// Turns this into the problem of something that is known to differ from the spec.
    pub fn sure(self) -> Self {
        Self { unsure: false, ..self }
    }

    /// Turns this into a problem that only follows from another.
    pub fn consequence(self) -> Self {
        Self { is_consequence: true, ..self }
    }

    /// Turns this into a wait that the spec asks for. A timer or a person ends it.
    pub fn intended(self) -> Self {
        Self { is_intended: true, ..self.unpolled() }
    }

    /// Turns this into a problem that asks for no requeue of its own.
    pub fn unpolled(self) -> Self {
        Self { polled: false, ..self }
    }
}

/// Returns the problem of a reconcile that ends early, because others are using what it needs. It
/// says nothing of the function, and the reconcile is soon tried again.
pub fn waiting_for_a_turn(what: &str, to: &str) -> Problem {
    Reason::Progressing.because(format!("{what} waits for its turn to {to}")).unsure()
}

/// Splits a problem's message at its last colon, after which the cure stands.
pub fn cause_and_cure(message: &str) -> (&str, &str) {
    message.rsplit_once(": ").unwrap_or((message, ""))
}

/// The answer of a look-up. Absent is `Ok(None)`; `Err` is "could not tell".
pub type Lookup<T> = Result<Option<T>, Problem>;

/// Returns the text of an error with its whole chain of causes.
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
