//! The pace at which notices trigger objects, which bounds what a flood of them can cost.
//!
//! Each object, and all objects together, have a number of triggers saved up, and get more at a
//! steady rate. A notice beyond those is not lost: its object waits here, once.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout};

use crate::cluster::ObjectKey;
use crate::model::priority::Priority;
use crate::runtime::triggers::Triggers;

const OF_ONE: Pace = Pace { saved_up: 6, gap: Duration::from_secs(20) };
const OF_ALL: Pace = Pace { saved_up: 200, gap: Duration::from_secs(1) };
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
    state: Mutex<State>,
    added: Notify,
}

#[derive(Default)]
struct State {
    order: VecDeque<Arc<ObjectKey>>,
    /// Whether a notice has said that the function itself has changed, for each object in `order`.
    is_alerted: HashMap<Arc<ObjectKey>, bool>,
    rested_at: HashMap<Arc<ObjectKey>, Instant>,
    all_rested_at: Option<Instant>,
}

impl Wakes {
    pub fn add(&self, key: Arc<ObjectKey>, is_alerted: bool) {
        let mut state = self.state.lock();
        if let Some(waiting) = state.is_alerted.get_mut(&key) {
            *waiting |= is_alerted;
        } else {
            state.is_alerted.insert(Arc::clone(&key), is_alerted);
            state.order.push_back(key);
            self.added.notify_one();
        }
    }

    /// Never returns.
    pub async fn run(&self, triggers: &Triggers) {
        loop {
            let is_anyone_left = self.state.lock().fire_those_due(triggers);
            if is_anyone_left {
                let _ = timeout(LOOK_AGAIN_AFTER, self.added.notified()).await;
            } else {
                self.added.notified().await;
            }
        }
    }
}

impl State {
    /// Returns whether any object is left waiting.
    fn fire_those_due(&mut self, triggers: &Triggers) -> bool {
        self.rested_at.retain(|_, at| *at > Instant::now());
        let mut index = 0;
        while let Some(key) = self.order.get(index).cloned()
            && OF_ALL.allows(self.all_rested_at)
        {
            let rested_at = self.rested_at.get(&key).copied();
            if !OF_ONE.allows(rested_at) {
                index += 1;
                continue;
            }
            self.order.remove(index);
            if self.is_alerted.remove(&key) == Some(true) {
                triggers.alert(&key);
            } else {
                triggers.fire(&key, Priority::Repair);
            }
            self.rested_at.insert(key, OF_ONE.after_one_more(rested_at));
            self.all_rested_at = Some(OF_ALL.after_one_more(self.all_rested_at));
        }
        !self.order.is_empty()
    }
}
