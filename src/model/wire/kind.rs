//! The kinds of wire.

use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumIter)]
pub enum WireKind {
    Schedule,
    Rule,
    Subscription,
    Notification,
    Route,
}

impl WireKind {
    pub fn all() -> impl Iterator<Item = Self> {
        <Self as strum::IntoEnumIterator>::iter()
    }

    /// Returns the field of the spec that declares this kind.
    pub fn field(self) -> &'static str {
        match self {
            Self::Schedule => "schedules",
            Self::Rule => "eventRules",
            Self::Subscription => "snsSubscriptions",
            Self::Notification => "s3Notifications",
            Self::Route => "httpRoutes",
        }
    }

    /// Returns the kind of the wire that `path` is, or is a part of.
    pub fn in_path(path: &str) -> Option<Self> {
        let field = path.strip_prefix("aliases[").and_then(|rest| rest.split_once("]."));
        let field = field.map_or(path, |(_, rest)| rest).split('[').next();
        Self::all().find(|kind| Some(kind.field()) == field)
    }

    /// Whether AWS has one such wire under an id, whichever alias it invokes. A move is then one
    /// update. A topic has a subscription for each alias.
    pub fn moves_in_place(self) -> bool {
        self != Self::Subscription
    }

    /// Whether the wires of many functions come in one answer of AWS.
    pub fn is_read_with_others(self) -> bool {
        match self {
            Self::Schedule | Self::Rule => false,
            Self::Subscription | Self::Notification | Self::Route => true,
        }
    }

    /// Returns how long the service may go on delivering as it did before a change. Two schedules
    /// that overlapped would run a job twice, so they get no such time.
    pub fn time_to_take_effect(self) -> Duration {
        match self {
            Self::Schedule => Duration::ZERO,
            Self::Rule | Self::Subscription | Self::Route => Duration::from_secs(10),
            Self::Notification => Duration::from_mins(5),
        }
    }
}
