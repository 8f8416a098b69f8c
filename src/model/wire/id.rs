//! How a wire is known in AWS, and how that is spelled as the name in its key. Claims store those
//! names, so the spelling cannot change.

use super::kind::WireKind;
use crate::model::attachment::{Key, Kind};

/// The name of the bus, and of the schedule group, that every account has.
pub const DEFAULT: &str = "default";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WireId<'a> {
    Schedule {
        group: &'a str,
        name: &'a str,
    },
    Rule {
        bus: &'a str,
        name: &'a str,
    },
    Subscription {
        topic: &'a str,
    },
    /// No two entries of a bucket may have the same filter, so its hash tells them apart.
    Notification {
        bucket: &'a str,
        filter: &'a str,
    },
    /// `shape` is from [`route_shape`].
    Route {
        api: &'a str,
        shape: &'a str,
    },
}

impl<'a> WireId<'a> {
    /// Returns `None` for the key of anything else, and for one that waits for a reference.
    pub fn of(key: &'a Key) -> Option<Self> {
        let (Kind::Wire(kind), false) = (key.kind, key.is_placeholder()) else { return None };
        // A partner's bus has a '/' in its name.
        let parts = key.name.rsplit_once('/');
        match kind {
            WireKind::Schedule => parts.map(|(group, name)| Self::Schedule { group, name }),
            WireKind::Rule => parts.map(|(bus, name)| Self::Rule { bus, name }),
            WireKind::Subscription => Some(Self::Subscription { topic: &key.name }),
            WireKind::Notification => {
                parts.map(|(bucket, filter)| Self::Notification { bucket, filter })
            }
            WireKind::Route => {
                key.name.split_once(' ').map(|(api, shape)| Self::Route { api, shape })
            }
        }
    }

    /// Returns the thing whose limit it counts against. For a schedule that is the whole account.
    pub fn source(self) -> &'a str {
        match self {
            Self::Schedule { .. } => "",
            Self::Rule { bus, .. } => bus,
            Self::Subscription { topic } => topic,
            Self::Notification { bucket, .. } => bucket,
            Self::Route { api, .. } => api,
        }
    }

    pub fn key(self, alias: Option<&str>) -> Key {
        let (kind, name) = match self {
            Self::Schedule { group, name } => (WireKind::Schedule, format!("{group}/{name}")),
            Self::Rule { bus, name } => (WireKind::Rule, format!("{bus}/{name}")),
            Self::Subscription { topic } => (WireKind::Subscription, topic.into()),
            Self::Notification { bucket, filter } => {
                (WireKind::Notification, format!("{bucket}/{filter}"))
            }
            Self::Route { api, shape } => (WireKind::Route, format!("{api} {shape}")),
        };
        Key::of(alias, Kind::Wire(kind)).named(&name)
    }
}

/// Returns a route key without the names of its variables: `GET /a/{}` for `GET /a/{id}`. Two
/// routes of one shape take the same requests.
pub fn route_shape(route_key: &str) -> String {
    let unnamed = |segment| match segment {
        _ if !str::starts_with(segment, '{') || !str::ends_with(segment, '}') => segment,
        _ if str::ends_with(segment, "+}") => "{+}",
        _ => "{}",
    };
    route_key.split('/').map(unnamed).collect::<Vec<_>>().join("/")
}

/// Stands for the name of an entry in the path of a wire whose claim was lost and found again.
pub const LOST_ENTRY: &str = "?";
