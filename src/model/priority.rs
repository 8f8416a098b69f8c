//! Which work goes first, among the reconciles that wait to start and the calls that wait for a
//! slot in AWS's quotas.

use std::sync::Arc;

use parking_lot::Mutex;

/// The most urgent comes first, and so compares as the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Priority {
    /// A call of the guard, which goes ahead of all others. No reconcile has this priority.
    Guard,
    /// The next step of something that has begun, such as an update to confirm.
    Ongoing,
    /// An edit, a deletion, or a change to an input.
    Edit,
    /// Drift, or one of the first retries after a failure.
    Repair,
    /// A resync, or another try at something that keeps failing.
    Routine,
}

/// The priority of work that is running. An edit that has to wait for that work raises it.
#[derive(Clone, Debug)]
pub struct SharedPriority(Arc<Mutex<Priority>>);

impl SharedPriority {
    pub fn new(priority: Priority) -> Self {
        Self(Arc::new(Mutex::new(priority)))
    }

    pub fn get(&self) -> Priority {
        *self.0.lock()
    }

    pub fn raise(&self, to: Priority) {
        let mut priority = self.0.lock();
        *priority = to.min(*priority);
    }
}

/// On whose behalf a call to AWS is made.
#[derive(Clone, Debug)]
pub struct Requester {
    /// Empty for the operator's own work.
    pub namespace: String,
    pub priority: SharedPriority,
    /// Of two equally urgent calls of one namespace, that with the lower number goes first.
    pub place: u64,
}

impl Requester {
    pub fn new(namespace: &str, priority: Priority) -> Self {
        Self { namespace: namespace.into(), priority: SharedPriority::new(priority), place: 0 }
    }
}
