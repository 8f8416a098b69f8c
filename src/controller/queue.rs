//! The work queue: each key waits at most once, and runs at most once at a time.
//!
//! kube-runtime's `Controller` has neither priorities nor a backoff for each object.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub kind: Kind,
    pub namespace: String,
    pub name: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, strum::IntoStaticStr)]
pub enum Kind {
    LambdaFunction,
    LambdaLayer,
    #[strum(serialize = "AWSAccount")]
    Account,
}

impl Kind {
    pub const NAMESPACED: [Self; 2] = [Self::LambdaFunction, Self::LambdaLayer];
}

impl Key {
    /// `namespace` is empty for a kind that has none.
    pub fn new(kind: Kind, namespace: &str, name: &str) -> Self {
        Self { kind, namespace: namespace.into(), name: name.into() }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.namespace.as_str() {
            "" => f.write_str(&self.name),
            namespace => write!(f, "{namespace}/{}", self.name),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// Someone is waiting for it: an edit, a deletion, an update in progress.
    Urgent,
    /// A resync, or another try at something that has been failing.
    Routine,
}

#[derive(Default)]
pub struct Queue {
    state: Mutex<State>,
    changed: Notify,
}

#[derive(Default)]
struct State {
    /// Every key that the watches know. Others are not queued.
    entries: HashMap<Key, Entry>,
    /// The entries that are due at some time and are not running.
    waiting: Waiting,
}

#[derive(Default)]
struct Waiting {
    urgent: BTreeSet<(Instant, Key)>,
    routine: BTreeSet<(Instant, Key)>,
}

impl Waiting {
    fn at(&mut self, priority: Priority) -> &mut BTreeSet<(Instant, Key)> {
        match priority {
            Priority::Urgent => &mut self.urgent,
            Priority::Routine => &mut self.routine,
        }
    }
}

#[derive(Default)]
struct Entry {
    due: Option<(Priority, Instant)>,
    running: bool,
    forgotten: bool,
}

impl Queue {
    /// Makes the key known, and due now.
    pub fn admit(&self, key: &Key, priority: Priority) {
        self.state.lock().entries.entry(key.clone()).or_default().forgotten = false;
        self.wake(key, priority, Duration::ZERO);
    }

    /// Makes a known key due after `delay`, unless it is due sooner.
    pub fn wake(&self, key: &Key, priority: Priority, delay: Duration) {
        let mut state = self.state.lock();
        let State { entries, waiting } = &mut *state;
        let (Some(entry), Some(at)) = (entries.get_mut(key), Instant::now().checked_add(delay))
        else {
            return;
        };
        let mut due = (priority, at);
        if let Some(old) = entry.due {
            waiting.at(old.0).remove(&(old.1, key.clone()));
            due = (due.0.min(old.0), due.1.min(old.1));
        }
        entry.due = Some(due);
        if !entry.running {
            waiting.at(due.0).insert((due.1, key.clone()));
            self.changed.notify_one();
        }
    }

    /// The key is handed out once more, marked as forgotten, so that its worker can drop what it
    /// remembers.
    pub fn forget(&self, key: &Key) {
        if let Some(entry) = self.state.lock().entries.get_mut(key) {
            entry.forgotten = true;
        }
        self.wake(key, Priority::Urgent, Duration::ZERO);
    }

    /// Makes every key due, and ends all runs.
    pub fn restart(&self) {
        let keys: Vec<Key> = self.state.lock().entries.keys().cloned().collect();
        for key in keys {
            self.wake(&key, Priority::Routine, Duration::ZERO);
            self.done(&key);
        }
    }

    /// The next key that is due, and whether it is still known. Cancel-safe; for one caller.
    pub async fn next(&self) -> (Key, bool) {
        loop {
            let wait = match self.state.lock().pop(Instant::now()) {
                Ok(next) => return next,
                Err(wait) => wait,
            };
            let _ = tokio::time::timeout(wait, self.changed.notified()).await;
        }
    }

    /// Ends the run that [`Self::next`] began.
    pub fn done(&self, key: &Key) {
        let mut state = self.state.lock();
        let State { entries, waiting } = &mut *state;
        if let Some(entry) = entries.get_mut(key) {
            entry.running = false;
            if let Some((priority, at)) = entry.due {
                waiting.at(priority).insert((at, key.clone()));
                self.changed.notify_one();
            }
        }
    }
}

impl State {
    /// Or the time until a key is due.
    fn pop(&mut self, now: Instant) -> Result<(Key, bool), Duration> {
        let Waiting { urgent, routine } = &mut self.waiting;
        let firsts = urgent.first().into_iter().chain(routine.first());
        let soonest = firsts.map(|(at, _)| *at - now).min();
        let is_due = |line: &&mut BTreeSet<_>| line.first().is_some_and(|(at, _)| *at <= now);
        let due = [urgent, routine].into_iter().find(is_due);
        let Some((_, key)) = due.and_then(BTreeSet::pop_first) else {
            return Err(soonest.unwrap_or(Duration::from_hours(1)));
        };
        match self.entries.get_mut(&key) {
            Some(entry) if !entry.forgotten => {
                (entry.due, entry.running) = (None, true);
                Ok((key, true))
            }
            _ => {
                self.entries.remove(&key);
                Ok((key, false))
            }
        }
    }
}

#[cfg(test)]
pub(super) mod tests {
    use futures::FutureExt;

    use super::*;

    pub fn key(name: &str) -> Key {
        Key::new(Kind::LambdaFunction, "default", name)
    }

    fn due(queue: &Queue) -> Option<(Key, bool)> {
        queue.next().now_or_never()
    }

    #[tokio::test]
    async fn an_edit_goes_ahead_of_resyncs() {
        let queue = Queue::default();
        queue.admit(&key("resync"), Priority::Routine);
        queue.admit(&key("edit"), Priority::Urgent);
        assert_eq!(due(&queue), Some((key("edit"), true)));
        assert_eq!(due(&queue), Some((key("resync"), true)));
    }

    #[tokio::test]
    async fn wakes_during_a_run_make_one_more_run_after_it() {
        let (queue, key) = (Queue::default(), key("a"));
        queue.admit(&key, Priority::Urgent);
        assert!(due(&queue).is_some());
        queue.wake(&key, Priority::Urgent, Duration::ZERO);
        queue.wake(&key, Priority::Routine, Duration::from_hours(1));
        assert_eq!(due(&queue), None);
        queue.done(&key);
        assert!(due(&queue).is_some());
        queue.done(&key);
        assert_eq!(due(&queue), None);
    }

    #[tokio::test]
    async fn a_forgotten_key_is_not_woken_again() {
        let (queue, key) = (Queue::default(), key("a"));
        queue.admit(&key, Priority::Urgent);
        queue.forget(&key);
        assert_eq!(due(&queue), Some((key.clone(), false)));
        queue.wake(&key, Priority::Urgent, Duration::ZERO);
        assert_eq!(due(&queue), None);
    }
}
