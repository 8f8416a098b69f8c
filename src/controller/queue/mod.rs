//! The work queue: each key waits at most once, and runs at most once at a time.
//!
//! Each priority has its own number of passes at once, so that an edit never waits for a resync to
//! end. Within one, namespaces take turns. kube-runtime's `Controller` has none of this, nor a
//! backoff for each object.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

use super::key::Key;
use crate::model::priority::{Priority, Urgency};

/// The time between the first checks of two objects.
const SPREAD: Duration = Duration::from_millis(20);
/// An edit that is older than this when work starts has been seen to by the leader of that time.
const HANDOVER: Duration = Duration::from_secs(30);

/// A namespace with nothing running may go beyond the usual number, so that one whose passes hang
/// holds up no other.
fn passes_at_once(priority: Priority, lane: &Lane) -> usize {
    let usual = match priority {
        Priority::Ongoing | Priority::Edit => 32,
        Priority::Guard | Priority::Repair | Priority::Routine => 16,
    };
    if lane.running == 0 { usual * 2 } else { usual }
}

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    changed: Notify,
}

/// The right to run one pass.
pub struct Ticket {
    pub key: Key,
    /// False for a key that is gone: its worker drops what it remembers, and runs no pass.
    pub known: bool,
    pub urgency: Urgency,
    /// When anything but its own last pass last woke the key.
    pub asked_at: Instant,
}

#[derive(Default)]
struct State {
    /// Every key that the watches know. Others are not queued.
    entries: HashMap<Key, Entry>,
    /// By priority and namespace.
    lanes: BTreeMap<(Priority, String), Lane>,
}

#[derive(Default)]
struct Lane {
    waiting: BTreeSet<(Instant, Key)>,
    running: usize,
}

struct Entry {
    due: Option<(Priority, Instant)>,
    /// With the priority that it began with.
    running: Option<(Priority, Urgency)>,
    asked_at: Instant,
    has_run: bool,
    forgotten: bool,
}

impl Queue {
    /// Makes the key known, and due now.
    pub fn admit(&self, key: &Key, priority: Priority) {
        let new = Entry {
            due: None,
            running: None,
            asked_at: Instant::now(),
            has_run: false,
            forgotten: false,
        };
        self.state.lock().entries.entry(key.clone()).or_insert(new).forgotten = false;
        self.wake(key, priority, Duration::ZERO);
    }

    pub fn knows(&self, key: &Key) -> bool {
        self.state.lock().entries.get(key).is_some_and(|entry| !entry.forgotten)
    }

    /// Makes a known key due after `delay`, unless it is due sooner.
    pub fn wake(&self, key: &Key, priority: Priority, delay: Duration) {
        let mut state = self.state.lock();
        if let Some(entry) = state.entries.get_mut(key) {
            entry.asked_at = Instant::now();
            entry.running.iter().for_each(|(_, urgency)| urgency.raise(priority));
        }
        state.schedule(key, priority, delay);
        self.changed.notify_one();
    }

    /// Brings a key's first check forward, unless that has begun.
    pub fn hasten(&self, key: &Key, priority: Priority) {
        let mut state = self.state.lock();
        if state.entries.get(key).is_some_and(|entry| !entry.has_run) {
            state.schedule(key, priority, Duration::ZERO);
            self.changed.notify_one();
        }
    }

    pub fn forget(&self, key: &Key) {
        let mut state = self.state.lock();
        let Some(entry) = state.entries.get_mut(key) else { return };
        if entry.has_run {
            entry.forgotten = true;
            state.schedule(key, Priority::Edit, Duration::ZERO);
            self.changed.notify_one();
        } else if let Some((priority, at)) = state.entries.remove(key).and_then(|entry| entry.due) {
            // No worker remembers it, and a standby has none to hand it to.
            state.lane(priority, key).waiting.remove(&(at, key.clone()));
        }
    }

    /// Ends all runs, and spreads a first check of every key over at most `longest`. Returns when
    /// the last is due.
    pub fn restart(&self, longest: Duration) -> Duration {
        let mut state = self.state.lock();
        state.lanes.clear();
        let mut keys: Vec<Key> = state.entries.keys().cloned().collect();
        // By name first, so that no namespace is last.
        keys.sort_by(|a, b| (&a.name, a).cmp(&(&b.name, b)));
        let step = SPREAD.min(longest / u32::try_from(keys.len()).unwrap_or(u32::MAX).max(1));
        let mut delay = Duration::ZERO;
        for key in keys {
            let Some(entry) = state.entries.get_mut(&key) else { continue };
            let was_edited = matches!(entry.due.take(), Some((Priority::Edit, _)))
                && entry.asked_at.elapsed() < HANDOVER;
            (entry.running, entry.has_run) = (None, false);
            if was_edited {
                state.schedule(&key, Priority::Edit, Duration::ZERO);
            } else {
                state.schedule(&key, Priority::Routine, delay);
                delay += step;
            }
        }
        delay
    }

    /// The next key that is due and has room to run. Cancel-safe; for one caller.
    pub async fn next(&self) -> Ticket {
        loop {
            let wait = match self.state.lock().pop(Instant::now()) {
                Ok(ticket) => return ticket,
                Err(wait) => wait,
            };
            let _ = tokio::time::timeout(wait, self.changed.notified()).await;
        }
    }

    /// Ends the run that [`Self::next`] began. `again` is when its pass wants the next.
    pub fn done(&self, key: &Key, again: Option<(Priority, Duration)>) {
        let mut state = self.state.lock();
        if let Some((priority, delay)) = again {
            state.schedule(key, priority, delay);
        }
        let Some(entry) = state.entries.get_mut(key) else { return };
        let (ran, due) = (entry.running.take(), entry.due);
        if let Some((priority, _)) = ran {
            state.lane(priority, key).running -= 1;
        }
        if let Some((priority, at)) = due {
            state.lane(priority, key).waiting.insert((at, key.clone()));
        }
        self.changed.notify_one();
    }
}

impl State {
    fn lane(&mut self, priority: Priority, key: &Key) -> &mut Lane {
        self.lanes.entry((priority, key.namespace.clone())).or_default()
    }

    fn schedule(&mut self, key: &Key, priority: Priority, delay: Duration) {
        let (Some(entry), Some(at)) =
            (self.entries.get_mut(key), Instant::now().checked_add(delay))
        else {
            return;
        };
        let old = entry.due;
        let due = old.map_or((priority, at), |old| (priority.min(old.0), at.min(old.1)));
        entry.due = Some(due);
        if entry.running.is_none() {
            if let Some(old) = old {
                self.lane(old.0, key).waiting.remove(&(old.1, key.clone()));
            }
            self.lane(due.0, key).waiting.insert((due.1, key.clone()));
        }
    }

    /// Or the time until a key is due.
    fn pop(&mut self, now: Instant) -> Result<Ticket, Duration> {
        self.lanes.retain(|_, lane| lane.running > 0 || !lane.waiting.is_empty());
        let mut running = BTreeMap::<Priority, usize>::new();
        for ((priority, _), lane) in &self.lanes {
            *running.entry(*priority).or_default() += lane.running;
        }
        let with_room = self.lanes.iter_mut().filter_map(|((priority, _), lane)| {
            let at = lane.waiting.first()?.0;
            (*running.get(priority)? < passes_at_once(*priority, lane))
                .then_some((at, *priority, lane))
        });
        let first = with_room
            .min_by_key(|(at, priority, lane)| (*at.max(&now), *priority, lane.running, *at));
        let (at, priority, lane) = first.ok_or(Duration::from_hours(1))?;
        if at > now {
            return Err(at - now);
        }
        let (_, key) = lane.waiting.pop_first().ok_or(Duration::ZERO)?;
        let urgency = Urgency::new(priority);
        match self.entries.get_mut(&key) {
            Some(entry) if !entry.forgotten => {
                lane.running += 1;
                (entry.due, entry.running, entry.has_run) =
                    (None, Some((priority, urgency.clone())), true);
                Ok(Ticket { key, known: true, urgency, asked_at: entry.asked_at })
            }
            _ => {
                self.entries.remove(&key);
                Ok(Ticket { key, known: false, urgency, asked_at: now })
            }
        }
    }
}

#[cfg(test)]
pub(super) mod tests;
