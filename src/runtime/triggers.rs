//! Triggers with a priority.
//!
//! A *trigger* asks for a reconcile of an object now. A `Controller` takes only the object's name,
//! so this passes the name on and keeps the priority until the reconcile asks for its permit.
//!
//! A trigger is *forced* if AWS is to be read in any case. Any other says only that something in
//! the cluster may have changed, and its reconcile ends early if nothing that the object uses has.

use std::collections::HashMap;
use std::time::Duration;

use futures::Stream;
use futures::channel::mpsc;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::admission::{Admission, Permit, PermitId};
use crate::cluster::{ObjectKey, ObjectKind};
use crate::model::priority::Priority;
use crate::reconcile::{PlaceInLine, Trigger};

/// An edit that is older than this when a standby takes over has been seen to by the old leader.
const HANDOVER: Duration = Duration::from_secs(30);
/// Work that never ends must not stay ahead of all later work.
const PLACE_IS_KEPT_FOR: Duration = Duration::from_mins(10);

#[derive(Default)]
pub struct Triggers {
    state: Mutex<State>,
    admission: Admission,
}

#[derive(Default)]
struct State {
    /// Every object that the watches know. A trigger for any other is dropped.
    objects: HashMap<ObjectKey, Next>,
    /// No one listens while this process stands by.
    controllers: HashMap<ObjectKind, mpsc::UnboundedSender<ObjectKey>>,
}

/// What is known about an object's next reconcile.
struct Next {
    /// The most urgent of its triggers and its requeue.
    priority: Priority,
    triggered_at: Instant,
    /// The place in the line that its first trigger took.
    place: Option<PermitId>,
    /// The place that its requeue has, and since when.
    reserved: Option<(PermitId, Instant)>,
    /// Of its latest reconcile, which may be waiting, running or over.
    permit: Option<PermitId>,
    /// Whether a reconcile has begun since this process came to lead.
    has_begun: bool,
    is_forced: bool,
    is_alerted: bool,
    /// The newest `resourceVersion` that the watch has shown.
    watched_version: u64,
    /// The one that its last reconcile left. Absent while another is under way.
    reconciled_version: Option<u64>,
}

impl Triggers {
    /// Returns the triggers of one kind, for its `Controller`.
    pub fn subscribe(&self, kind: ObjectKind) -> impl Stream<Item = ObjectKey> + use<> {
        let (sender, receiver) = mpsc::unbounded();
        self.state.lock().controllers.insert(kind, sender);
        receiver
    }

    /// Makes an object known, and triggers it.
    pub fn add(&self, key: &ObjectKey, priority: Priority) {
        let next = Next {
            priority,
            triggered_at: Instant::now(),
            place: None,
            reserved: None,
            permit: None,
            has_begun: false,
            is_forced: true,
            is_alerted: false,
            watched_version: 0,
            reconciled_version: None,
        };
        self.state.lock().objects.entry(key.clone()).or_insert(next);
        self.fire(key, priority);
    }

    pub fn knows(&self, key: &ObjectKey) -> bool {
        self.state.lock().objects.contains_key(key)
    }

    /// Call this once the object has left the store.
    pub fn remove(&self, key: &ObjectKey) {
        let mut state = self.state.lock();
        // A reconcile that still waits would delay a new object of this name, so it is hurried to
        // its end.
        if let Some(permit) = state.objects.remove(key).and_then(|next| next.permit) {
            self.admission.raise(permit, Priority::Edit);
        }
        // This replaces its requeue, which the `Controller` would otherwise keep until it was due.
        state.send(key);
    }

    pub fn fire(&self, key: &ObjectKey, priority: Priority) {
        self.trigger(key, priority, true);
    }

    /// Triggers an object because something of it seems to have changed in AWS.
    pub fn alert(&self, key: &ObjectKey) {
        if let Some(next) = self.state.lock().objects.get_mut(key) {
            next.is_alerted = true;
        }
        self.fire(key, Priority::Repair);
    }

    pub fn fire_if_changed(&self, key: &ObjectKey, priority: Priority) {
        self.trigger(key, priority, false);
    }

    /// Takes in a change to an object that is no edit. Unless it is the operator's own write,
    /// someone may have wiped the status or removed the finalizer.
    pub fn note_watched(&self, key: &ObjectKey, version: u64) {
        self.compare_versions(key, |next| next.watched_version = version);
    }

    /// Takes in the object's `resourceVersion` at the end of a reconcile.
    pub fn note_reconciled(&self, key: &ObjectKey, version: Option<u64>) {
        self.compare_versions(key, |next| next.reconciled_version = version);
    }

    /// Whether the object's next reconcile is for something that a user has done.
    pub fn is_edited(&self, key: &ObjectKey) -> bool {
        let state = self.state.lock();
        state.objects.get(key).is_some_and(|next| next.is_forced && next.priority <= Priority::Edit)
    }

    /// Triggers an object's first check, unless a reconcile of it has begun already.
    pub fn fire_first_check(&self, key: &ObjectKey, priority: Priority) {
        let mut state = self.state.lock();
        if state.objects.get(key).is_some_and(|next| !next.has_begun) {
            self.pass_on(&mut state, key, priority);
        }
    }

    /// Notes the priority and the place of the reconcile that the `Controller` will start by
    /// itself.
    pub fn note_requeue(&self, key: &ObjectKey, priority: Priority, place: PlaceInLine) {
        let mut state = self.state.lock();
        let Some(next) = state.objects.get_mut(key) else { return };
        next.priority = next.priority.min(priority);
        let kept = next.reserved.filter(|(_, since)| since.elapsed() < PLACE_IS_KEPT_FOR);
        next.reserved = match (place, kept) {
            (PlaceInLine::WhenDue, _) => None,
            (PlaceInLine::Kept, Some(kept)) => Some(kept),
            (PlaceInLine::Kept | PlaceInLine::Now, _) => {
                Some((self.admission.take_place(), Instant::now()))
            }
        };
    }

    /// Returns how many objects have had no reconcile since this process came to lead.
    pub fn unchecked(&self) -> usize {
        self.state.lock().objects.values().filter(|next| !next.has_begun).count()
    }

    /// Returns how many resyncs are overdue, and by how long at the most.
    pub fn overdue_resyncs(&self) -> (usize, Duration) {
        self.admission.overdue_resyncs()
    }

    /// Waits for the permit to reconcile an object, and also returns what has triggered it.
    /// Returns `None` if the object has gone meanwhile.
    pub async fn admit(&self, key: &ObjectKey) -> Option<(Permit, Trigger)> {
        let permit = {
            let mut state = self.state.lock();
            let next = state.objects.get_mut(key)?;
            // A trigger's place takes over from that of the requeue, which it has replaced.
            next.reserved.take_if(|_| next.place.is_some());
            let place = next.place.take().or(next.reserved.map(|(place, _)| place));
            let id = place.unwrap_or_else(|| self.admission.take_place());
            let permit = self.admission.request(id, &key.namespace, next.priority);
            next.permit = Some(id);
            next.reconciled_version = None;
            permit
        };
        let joined_at = Instant::now();
        // The `Controller` starts objects that fall due in the same millisecond in reverse order.
        // This lets all of them join the line, so that they go in the order of their triggers.
        tokio::task::yield_now().await;
        permit.granted().await;
        let mut state = self.state.lock();
        let next = state.objects.get_mut(key)?;
        // A wait in the line does not use up the time for which a place is kept. In a long backlog,
        // every step would otherwise go to the back, and find what it had read too old to use.
        if let Some((_, since)) = &mut next.reserved {
            *since += joined_at.elapsed();
        }
        next.has_begun = true;
        // The triggers so far are served, unless one has already asked for the next reconcile.
        if next.place.is_none() {
            next.priority = Priority::Routine;
        }
        let trigger = Trigger {
            at: next.triggered_at,
            is_forced: std::mem::take(&mut next.is_forced),
            is_alerted: std::mem::take(&mut next.is_alerted),
            has_backlog: self.admission.has_backlog(&key.namespace),
        };
        Some((permit, trigger))
    }

    /// Call this when the process comes to lead, and its controllers have subscribed. Triggers the
    /// objects that were edited a moment ago, and returns all others.
    pub fn take_over(&self) -> Vec<ObjectKey> {
        let mut state = self.state.lock();
        let mut edited = Vec::new();
        let mut others = Vec::new();
        for (key, next) in &mut state.objects {
            next.has_begun = false;
            next.permit = None;
            next.reserved = None;
            if next.priority == Priority::Edit && next.triggered_at.elapsed() < HANDOVER {
                edited.push(key.clone());
            } else {
                next.priority = Priority::Routine;
                next.place = None;
                others.push(key.clone());
            }
        }
        for key in &edited {
            state.send(key);
        }
        others
    }

    fn trigger(&self, key: &ObjectKey, priority: Priority, is_forced: bool) {
        let mut state = self.state.lock();
        if let Some(next) = state.objects.get_mut(key) {
            next.triggered_at = Instant::now();
            next.is_forced |= is_forced;
        }
        self.pass_on(&mut state, key, priority);
    }

    /// The watch shows the operator's own writes too, sooner or later than their answers come.
    fn compare_versions(&self, key: &ObjectKey, change: impl FnOnce(&mut Next)) {
        let is_news = self.state.lock().objects.get_mut(key).is_some_and(|next| {
            change(next);
            next.reconciled_version.is_some_and(|known| next.watched_version > known)
        });
        if is_news {
            self.fire_if_changed(key, Priority::Edit);
        }
    }

    fn pass_on(&self, state: &mut State, key: &ObjectKey, priority: Priority) {
        let Some(next) = state.objects.get_mut(key) else {
            return;
        };
        // A reconcile that waits for its permit has read nothing yet, so it serves this trigger
        // too. One that runs is hurried along, because the next cannot start before it ends.
        let is_served = next.permit.is_some_and(|permit| self.admission.raise(permit, priority));
        next.priority = next.priority.min(priority);
        if !is_served {
            next.place.get_or_insert_with(|| self.admission.take_place());
            state.send(key);
        }
    }
}

impl State {
    fn send(&self, key: &ObjectKey) {
        if let Some(controller) = self.controllers.get(&key.kind) {
            // It fails only if the `Controller` has ended, and the next one checks every object.
            let _ = controller.unbounded_send(key.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::pin::{Pin, pin};

    use futures::{FutureExt, StreamExt};

    use super::*;

    fn key(name: &str) -> ObjectKey {
        ObjectKey::new(ObjectKind::LambdaFunction, "default", name)
    }

    /// Returns the triggers, and a function that lists what their `Controller` has been sent.
    fn subscribed() -> (Triggers, impl FnMut() -> Vec<String>) {
        let triggers = Triggers::default();
        let mut stream = triggers.subscribe(ObjectKind::LambdaFunction).map(|key| key.name);
        (triggers, move || std::iter::from_fn(|| stream.next().now_or_never()?).collect())
    }

    /// Polls past the yield in `admit`.
    fn poll<T>(mut admit: Pin<&mut impl Future<Output = T>>) -> Option<T> {
        admit.as_mut().now_or_never().or_else(|| admit.now_or_never())
    }

    fn admit(triggers: &Triggers, name: &str) -> Permit {
        poll(pin!(triggers.admit(&key(name)))).unwrap().unwrap().0
    }

    /// Takes every permit of the lowest priority.
    fn fill(triggers: &Triggers) -> Vec<Permit> {
        triggers.add(&key("other"), Priority::Routine);
        (0..16).map(|_| admit(triggers, "other")).collect()
    }

    #[test]
    fn an_edit_during_a_run_hurries_it_and_makes_one_more() {
        let (triggers, mut sent) = subscribed();
        triggers.add(&key("a"), Priority::Routine);
        let running = admit(&triggers, "a");
        sent();

        triggers.fire(&key("a"), Priority::Edit);
        assert_eq!((running.priority().get(), sent()), (Priority::Edit, vec!["a".to_owned()]));

        triggers.note_requeue(&key("a"), Priority::Routine, PlaceInLine::WhenDue);
        drop(running);
        assert_eq!(admit(&triggers, "a").priority().get(), Priority::Edit);
        assert_eq!(admit(&triggers, "a").priority().get(), Priority::Routine);
    }

    #[test]
    fn an_edit_during_the_wait_for_a_permit_ends_it_and_makes_no_second_run() {
        let (triggers, mut sent) = subscribed();
        let _others = fill(&triggers);
        let key = key("a");
        triggers.add(&key, Priority::Routine);
        let mut waiting = pin!(triggers.admit(&key));
        assert!(poll(waiting.as_mut()).is_none());
        sent();

        triggers.fire(&key, Priority::Edit);

        assert!(poll(waiting).unwrap().is_some());
        assert_eq!(sent(), [""; 0]);
    }

    #[test]
    fn a_first_check_is_not_made_twice() {
        let (triggers, mut sent) = subscribed();
        triggers.add(&key("checked"), Priority::Routine);
        triggers.add(&key("unchecked"), Priority::Routine);
        admit(&triggers, "checked");
        sent();

        triggers.fire_first_check(&key("checked"), Priority::Edit);
        triggers.fire_first_check(&key("unchecked"), Priority::Edit);

        assert_eq!(sent(), ["unchecked"]);
    }

    #[test]
    fn a_forgotten_key_is_not_woken_again() {
        let (triggers, mut sent) = subscribed();
        let others = fill(&triggers);
        let key = key("a");
        triggers.add(&key, Priority::Routine);
        let mut waiting = pin!(triggers.admit(&key));
        assert!(poll(waiting.as_mut()).is_none());

        triggers.remove(&key);
        sent();
        drop(others);
        triggers.fire(&key, Priority::Edit);

        assert!(poll(waiting).unwrap().is_none());
        assert!(sent().is_empty() && !triggers.knows(&key));
    }

    #[tokio::test(start_paused = true)]
    async fn a_new_leader_starts_with_the_edits_that_the_old_one_may_have_missed() {
        let (triggers, mut sent) = subscribed();
        triggers.add(&key("long-ago"), Priority::Edit);
        tokio::time::advance(HANDOVER).await;
        triggers.add(&key("just-now"), Priority::Edit);
        sent();

        assert_eq!(triggers.take_over(), [key("long-ago")]);
        assert_eq!(sent(), ["just-now"]);
        assert_eq!(admit(&triggers, "long-ago").priority().get(), Priority::Routine);
    }

    #[test]
    fn an_object_that_is_made_again_does_not_wait_behind_resyncs() {
        let (triggers, _) = subscribed();
        let _others = fill(&triggers);
        let key = key("a");
        triggers.add(&key, Priority::Routine);
        let mut waiting = pin!(triggers.admit(&key));
        assert!(poll(waiting.as_mut()).is_none());

        triggers.remove(&key);
        triggers.add(&key, Priority::Edit);

        assert_eq!(poll(waiting).unwrap().unwrap().0.priority().get(), Priority::Edit);
    }

    #[test]
    fn an_edit_that_still_waited_when_the_lease_was_lost_stays_an_edit() {
        let (triggers, mut sent) = subscribed();
        triggers.add(&key("a"), Priority::Edit);
        // It joins the line, and is aborted.
        assert!(triggers.admit(&key("a")).now_or_never().is_none());
        sent();

        assert_eq!(triggers.take_over(), []);
        assert_eq!(sent(), ["a"]);
    }
}
