//! Where rules are kept, with the recent past of each, as EventBridge's reads lag its writes.

use std::{collections::BTreeMap, time::Duration};

use serde_json::Value;
use tokio::time::Instant;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    pub bus: String,
    pub name: String,
}

#[derive(Clone)]
pub struct Rule {
    /// The reply to DescribeRule.
    pub view: Value,
    /// By id.
    pub targets: BTreeMap<String, Value>,
}

#[derive(Clone, Default)]
pub struct Rules(BTreeMap<Key, History>);

/// In both members, None is a rule that does not exist.
#[derive(Clone, Default)]
struct History {
    current: Option<Rule>,
    /// Earlier states, oldest first, each with the time at which it ended.
    past: Vec<(Instant, Option<Rule>)>,
}

impl History {
    fn seen(&self, lag: Duration) -> Option<&Rule> {
        let past = self.past.iter().find(|(ended, _)| ended.elapsed() < lag);
        past.map_or(&self.current, |(_, rule)| rule).as_ref()
    }
}

impl Rules {
    /// A rule as it was `lag` ago.
    pub fn seen(&self, key: &Key, lag: Duration) -> Option<&Rule> {
        self.0.get(key)?.seen(lag)
    }

    pub fn all(&self, lag: Duration) -> impl Iterator<Item = (&Key, &Rule)> {
        self.0.iter().filter_map(move |(key, history)| Some((key, history.seen(lag)?)))
    }

    /// With no lag, everyone sees the rule as it is from now on.
    pub fn set(&mut self, key: Key, rule: Option<Rule>, lag: Duration) {
        let history = self.0.entry(key).or_default();
        let before = std::mem::replace(&mut history.current, rule);
        history.past.push((Instant::now(), before));
        history.past.retain(|(ended, _)| ended.elapsed() < lag);
    }

    pub fn remove_bus(&mut self, bus: &str) {
        self.0.retain(|key, _| key.bus != bus);
    }
}
