//! Admission: how many reconciles run at once, and which go first.
//!
//! A `Controller` has at most one limit, and starts objects in the order in which they fell due. So
//! it is given none, and each reconcile waits here for a permit instead. Each priority has its own
//! number of permits, so that an edit never waits for a resync to end. Within a priority, the next
//! permit goes to the namespace that has the fewest, and none gets more than it leaves free.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

use crate::model::priority::{Priority, Requester, SharedPriority};
use crate::pool::is_fair;

/// Returns how many reconciles of a priority may run at once. One namespace alone gets half.
fn permits(priority: Priority) -> usize {
    match priority {
        Priority::Ongoing | Priority::Edit => 64,
        Priority::Guard | Priority::Repair | Priority::Routine => 32,
    }
}

#[derive(Clone, Default)]
pub struct Admission(Arc<Mutex<State>>);

/// Identifies a permit, and is its place in the line: within a namespace, the lowest goes first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PermitId(u64);

/// The right to run one reconcile, once [`Self::granted`] has returned. Dropping it gives the right
/// back, or leaves the line.
pub struct Permit {
    id: PermitId,
    admission: Admission,
    priority: SharedPriority,
    granted: Arc<Notify>,
}

#[derive(Default)]
struct State {
    last_id: PermitId,
    requests: HashMap<PermitId, Request>,
    lanes: BTreeMap<Priority, HashMap<String, Lane>>,
}

struct Request {
    namespace: String,
    /// The priority whose permits it waits for or uses.
    lane: Priority,
    /// The priority of its calls to AWS, which can still rise once it runs.
    priority: SharedPriority,
    since: Instant,
    is_running: bool,
    granted: Arc<Notify>,
}

/// The reconciles of one priority and one namespace.
#[derive(Default)]
struct Lane {
    waiting: BTreeSet<PermitId>,
    running: usize,
}

impl Admission {
    /// Returns the next place in the line, for a request that is made now or later.
    pub fn take_place(&self) -> PermitId {
        let mut state = self.0.lock();
        state.last_id.0 += 1;
        state.last_id
    }

    /// Joins the line.
    pub fn request(&self, id: PermitId, namespace: &str, priority: Priority) -> Permit {
        let permit = Permit {
            id,
            admission: self.clone(),
            priority: SharedPriority::new(priority),
            granted: Arc::default(),
        };
        let request = Request {
            namespace: namespace.into(),
            lane: priority,
            priority: permit.priority(),
            since: Instant::now(),
            is_running: false,
            granted: Arc::clone(&permit.granted),
        };
        self.0.lock().join(id, request);
        permit
    }

    /// Whether edits of this namespace, or their next steps, wait for a permit.
    pub fn has_backlog(&self, namespace: &str) -> bool {
        let state = self.0.lock();
        let lane = |priority| state.lanes.get(priority)?.get(namespace);
        [Priority::Ongoing, Priority::Edit].iter().filter_map(lane).any(|it| !it.waiting.is_empty())
    }

    /// Returns how many resyncs are due and not over, and for how long at the most. One that runs
    /// counts too, as it may be waiting for the quota.
    pub fn overdue_resyncs(&self) -> (usize, Duration) {
        let state = self.0.lock();
        let resyncs = state.requests.values().filter(|it| it.lane == Priority::Routine);
        let waits = resyncs.map(|request| request.since.elapsed());
        (waits.clone().count(), waits.max().unwrap_or_default())
    }

    /// Makes a reconcile at least as urgent as `priority`. Returns true if it was still waiting.
    pub fn raise(&self, id: PermitId, priority: Priority) -> bool {
        let mut state = self.0.lock();
        let Some(request) = state.requests.get(&id) else {
            return false;
        };
        request.priority.raise(priority);
        let was_waiting = !request.is_running;
        if was_waiting
            && priority < request.lane
            && let Some(request) = state.leave(id)
        {
            state.join(id, Request { lane: priority, ..request });
            state.grant_all_free(priority);
        }
        was_waiting
    }
}

impl Permit {
    pub async fn granted(&self) {
        self.admission.0.lock().grant_all_free(self.priority.get());
        self.granted.notified().await;
    }

    pub fn priority(&self) -> SharedPriority {
        self.priority.clone()
    }

    /// Returns on whose behalf the reconcile calls AWS.
    pub fn requester(&self, namespace: &str) -> Requester {
        Requester { namespace: namespace.into(), priority: self.priority(), place: self.id.0 }
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.admission.0.lock().leave(self.id);
    }
}

impl State {
    fn join(&mut self, id: PermitId, request: Request) {
        let lanes = self.lanes.entry(request.lane).or_default();
        lanes.entry(request.namespace.clone()).or_default().waiting.insert(id);
        self.requests.insert(id, request);
    }

    fn leave(&mut self, id: PermitId) -> Option<Request> {
        let request = self.requests.remove(&id)?;
        let lanes = self.lanes.get_mut(&request.lane)?;
        let lane = lanes.get_mut(&request.namespace)?;
        lane.waiting.remove(&id);
        lane.running -= usize::from(request.is_running);
        if lane.running == 0 && lane.waiting.is_empty() {
            lanes.remove(&request.namespace);
        }
        self.grant_all_free(request.lane);
        Some(request)
    }

    fn grant_all_free(&mut self, priority: Priority) {
        while self.grant_one(priority).is_some() {}
    }

    fn grant_one(&mut self, priority: Priority) -> Option<()> {
        let lanes = self.lanes.get_mut(&priority)?;
        let running: usize = lanes.values().map(|lane| lane.running).sum();
        let lane = (lanes.values_mut())
            .filter(|lane| !lane.waiting.is_empty())
            .min_by_key(|lane| (lane.running, lane.waiting.first().copied()))?;
        if !is_fair(lane.running, 1, permits(priority).saturating_sub(running)) {
            return None;
        }
        let request = self.requests.get_mut(&lane.waiting.pop_first()?)?;
        lane.running += 1;
        request.is_running = true;
        request.granted.notify_one();
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    /// Counts the permits that have been granted since the last count.
    fn newly_granted(permits: &[Permit]) -> usize {
        permits.iter().filter_map(|permit| permit.granted().now_or_never()).count()
    }

    fn request(admission: &Admission, namespace: &str, priority: Priority) -> Permit {
        admission.request(admission.take_place(), namespace, priority)
    }

    fn request_many(admission: &Admission, priority: Priority) -> Vec<Permit> {
        (0..100).map(|_| request(admission, "default", priority)).collect()
    }

    #[test]
    fn an_edit_waits_for_no_resync() {
        let admission = Admission::default();
        let resyncs = request_many(&admission, Priority::Routine);
        assert_eq!(newly_granted(&resyncs), 16);
        assert_eq!(newly_granted(&[request(&admission, "default", Priority::Edit)]), 1);
        assert_eq!(newly_granted(&resyncs), 0);
    }

    #[test]
    fn one_namespaces_edits_hold_up_no_others() {
        let admission = Admission::default();
        let ours = request_many(&admission, Priority::Edit);
        assert_eq!(newly_granted(&ours), 32);
        let others: Vec<_> =
            (0..100).map(|_| request(&admission, "other", Priority::Edit)).collect();
        assert_eq!(newly_granted(&others), 16);
        assert_eq!(newly_granted(&[request(&admission, "third", Priority::Edit)]), 1);
    }

    #[test]
    fn many_namespaces_get_at_most_twice_the_permits() {
        let admission = Admission::default();
        let of_own_namespace =
            |number: u8| request(&admission, &number.to_string(), Priority::Edit);
        assert_eq!(newly_granted(&(0..100).map(of_own_namespace).collect::<Vec<_>>()), 64);
    }

    #[test]
    fn a_resync_that_waits_goes_ahead_once_it_is_an_edit() {
        let admission = Admission::default();
        let resyncs = request_many(&admission, Priority::Routine);
        newly_granted(&resyncs);

        assert!(admission.raise(resyncs[99].id, Priority::Edit));

        assert_eq!((newly_granted(&resyncs[..99]), newly_granted(&resyncs[99..])), (0, 1));
        assert_eq!(resyncs[99].priority().get(), Priority::Edit);
    }

    #[test]
    fn a_reconcile_that_is_aborted_leaves_nothing_behind() {
        let admission = Admission::default();
        let mut edits = request_many(&admission, Priority::Edit);
        assert_eq!(newly_granted(&edits), 32);
        edits.reverse();
        drop(edits);

        let state = admission.0.lock();
        assert!(state.requests.is_empty() && state.lanes.values().all(HashMap::is_empty));
    }
}
