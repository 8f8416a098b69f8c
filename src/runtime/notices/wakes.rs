//! The pace at which notices trigger objects, which bounds what a flood of them can cost.
//!
//! Each object, and each namespace, has a number of triggers saved up, and gets more at a steady
//! rate. A notice beyond those is not lost: its object waits here, once.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout};

use crate::cluster::ObjectKey;
use crate::model::priority::Priority;
use crate::runtime::triggers::Triggers;

const OF_AN_OBJECT: Pace = Pace { saved_up: 6, gap: Duration::from_secs(20) };
const OF_A_NAMESPACE: Pace = Pace { saved_up: 200, gap: Duration::from_secs(1) };
const LOOK_AGAIN_AFTER: Duration = Duration::from_secs(1);

struct Pace {
    saved_up: u32,
    gap: Duration,
}

impl Pace {
    /// `rested_at` is when the saved-up triggers are all there again.
    fn allows(&self, rested_at: Option<Instant>) -> bool {
        rested_at.is_none_or(|at| at < Instant::now() + self.gap * self.saved_up)
    }

    fn after_one_more(&self, rested_at: Option<Instant>) -> Instant {
        rested_at.map_or(Instant::now(), |at| at.max(Instant::now())) + self.gap
    }
}

#[derive(Default)]
pub struct Wakes {
    lines: Mutex<HashMap<String, Line>>,
    added: Notify,
}

/// The objects of one namespace.
#[derive(Default)]
struct Line {
    order: VecDeque<Arc<ObjectKey>>,
    /// Whether a notice has said that the function itself has changed, for each object in `order`.
    is_alerted: HashMap<Arc<ObjectKey>, bool>,
    rested_at: HashMap<Arc<ObjectKey>, Instant>,
    all_rested_at: Option<Instant>,
}

impl Wakes {
    pub fn add(&self, key: Arc<ObjectKey>, is_alerted: bool) {
        let mut lines = self.lines.lock();
        let line = lines.entry(key.namespace.clone()).or_default();
        if let Some(waiting) = line.is_alerted.get_mut(&key) {
            *waiting |= is_alerted;
        } else {
            line.is_alerted.insert(Arc::clone(&key), is_alerted);
            line.order.push_back(key);
            self.added.notify_one();
        }
    }

    /// Never returns.
    pub async fn run(&self, triggers: &Triggers) {
        loop {
            if self.fire_those_due(triggers) {
                let _ = timeout(LOOK_AGAIN_AFTER, self.added.notified()).await;
            } else {
                self.added.notified().await;
            }
        }
    }

    /// Returns whether any object is left waiting.
    fn fire_those_due(&self, triggers: &Triggers) -> bool {
        let mut lines = self.lines.lock();
        for line in lines.values_mut() {
            line.rested_at.retain(|_, at| *at > Instant::now());
            // A function that was changed by hand matters more than a new artifact.
            line.fire_those_due(triggers, true);
            line.fire_those_due(triggers, false);
        }
        lines.retain(|_, line| {
            !line.order.is_empty()
                || !line.rested_at.is_empty()
                || line.all_rested_at > Some(Instant::now())
        });
        lines.values().any(|line| !line.order.is_empty())
    }
}

impl Line {
    /// Triggers either the objects that are alerted, or the others.
    fn fire_those_due(&mut self, triggers: &Triggers, is_alerted: bool) {
        let mut index = 0;
        while let Some(key) = self.order.get(index).cloned()
            && OF_A_NAMESPACE.allows(self.all_rested_at)
        {
            let rested_at = self.rested_at.get(&key).copied();
            if self.is_alerted.get(&key) != Some(&is_alerted) || !OF_AN_OBJECT.allows(rested_at) {
                index += 1;
                continue;
            }
            self.order.remove(index);
            self.is_alerted.remove(&key);
            if is_alerted {
                triggers.alert(&key);
            } else {
                triggers.fire(&key, Priority::Repair);
            }
            self.rested_at.insert(key, OF_AN_OBJECT.after_one_more(rested_at));
            self.all_rested_at = Some(OF_A_NAMESPACE.after_one_more(self.all_rested_at));
        }
    }
}
