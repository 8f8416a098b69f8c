//! A wire as an entry of its list in a spec.

use serde_json::{Map, Value, json};

use super::prune::{pruned, without_defaults};
use crate::api::status::Location;
use crate::model::attachment::Key;
use crate::model::wire::id::{DEFAULT, WireId};
use crate::model::wire::mark;
use crate::model::wire::value::{Settings, Wire};

/// The fields in which a `false`, a null or an empty list has a meaning.
const PATTERNS: [&str; 2] = ["eventPattern", "filterPolicy"];

/// Returns the settings of a wire, without AWS's defaults.
pub fn settings(wire: &Wire) -> Map<String, Value> {
    fn to_json(settings: &Settings) -> Value {
        match settings {
            Settings::Schedule(it) => json!(it),
            Settings::Rule(it) => json!(it),
            Settings::Subscription(it) => json!(it),
            Settings::Notification(it) => json!(it),
            Settings::Route(it) => json!(it),
        }
    }
    let all = to_json(&wire.settings);
    let differing = pruned(without_defaults(all.clone(), &to_json(&wire.settings.defaults())));
    let mut members = differing.as_object().cloned().unwrap_or_default();
    for field in PATTERNS {
        members
            .extend(all.get(field).filter(|it| !it.is_null()).map(|it| (field.into(), it.clone())));
    }
    members
}

/// Returns the fields that say where a wire is in AWS.
pub fn place(key: &Key) -> Map<String, Value> {
    let unless_default = |name: &str| json!((name != DEFAULT).then_some(name));
    let fields = pruned(match WireId::of(key) {
        Some(WireId::Schedule { group, name }) => {
            json!({"scheduleName": name, "groupName": unless_default(group)})
        }
        Some(WireId::Rule { bus, name }) => {
            json!({"ruleName": name, "eventBusName": unless_default(bus)})
        }
        Some(WireId::Subscription { topic }) => json!({"topicArn": topic}),
        Some(WireId::Notification { bucket, .. }) => json!({"bucket": bucket}),
        Some(WireId::Route { api, .. }) => json!({"api": {"id": api}}),
        None => Value::Null,
    });
    fields.as_object().cloned().unwrap_or_default()
}

/// Returns the text that an entry for this wire is named after.
pub fn title(function: &Location, key: &Key, wire: &Wire) -> String {
    let title = match (WireId::of(key), &wire.settings) {
        (Some(WireId::Schedule { name, .. } | WireId::Rule { name, .. }), _) => {
            mark::entry_in(function, key.qualifier.as_deref(), name).unwrap_or(name)
        }
        (Some(WireId::Subscription { topic }), _) => topic.rsplit(':').next().unwrap_or(topic),
        (Some(WireId::Notification { bucket, .. }), _) => bucket,
        (_, Settings::Route(route)) => {
            let words = route.route_key.split(|c: char| !c.is_ascii_alphanumeric());
            return words.filter(|it| !it.is_empty()).collect::<Vec<_>>().join("-").to_lowercase();
        }
        _ => &key.name,
    };
    title.into()
}
