//! The order in which the calls that wait for one quota get their slots.
//!
//! Namespaces take turns. Every other slot goes to the next namespace whatever its calls are for,
//! so that of two namespaces each gets half. The slots between go to the next that has an urgent
//! call, so that an edit does not wait for the resyncs of every other namespace. Within a
//! namespace, the most urgent call goes first, and then that of the reconcile with the earliest
//! place in the line. So one function is finished before the next, and what was read for it is
//! still fresh when it is needed.
//!
//! The sweep for drift has no namespace. It takes turns as one does, but leaves most of them to
//! urgent calls: with half of the slots, it would slow down the edits of a lone namespace.

use std::collections::VecDeque;

use tokio::sync::oneshot;
use tokio::time::Instant;

use crate::model::priority::{Priority, Requester};

/// One of a namespace's slots in this many goes to its oldest call, so that none starves.
const OLDEST_EVERY: u8 = 12;
/// While urgent calls wait, the sweep takes at most one slot in this many. It must be even.
const SWEEP_EVERY: u8 = 12;

/// A call that is waiting for a slot.
pub struct Waiter {
    pub since: Instant,
    pub requester: Requester,
    pub wake: oneshot::Sender<()>,
}

#[derive(Default)]
pub struct Turns {
    /// The line at the front is next. The one that was served last is at the back.
    lines: VecDeque<Line>,
    /// Counts the slots, up to [`SWEEP_EVERY`]. The odd ones are for urgent calls.
    slot: u8,
}

/// The waiters of one namespace, in the order of their arrival.
struct Line {
    namespace: String,
    waiters: Vec<Waiter>,
    since_oldest: u8,
}

impl Turns {
    pub fn is_empty(&self) -> bool {
        self.lines.iter().all(|line| line.waiters.is_empty())
    }

    pub fn add(&mut self, waiter: Waiter) {
        let namespace = &waiter.requester.namespace;
        if let Some(line) = self.lines.iter_mut().find(|line| line.namespace == *namespace) {
            line.waiters.push(waiter);
            return;
        }
        // It goes ahead of the line that has just been served. A reconcile makes one call after
        // another, and would otherwise wait for two slots each time.
        let line = Line { namespace: namespace.clone(), waiters: vec![waiter], since_oldest: 0 };
        self.lines.insert(self.lines.len().saturating_sub(1), line);
    }

    /// Takes out the waiter that gets the next slot.
    pub fn next(&mut self) -> Option<Waiter> {
        self.lines.retain(|line| !line.waiters.is_empty());
        self.slot = (self.slot + 1) % SWEEP_EVERY;
        let urgencies = self.lines.iter().map(Line::urgency).enumerate();
        let (most_urgent, urgency) = urgencies.min_by_key(|(_, urgency)| *urgency)?;
        let index = if self.slot.is_multiple_of(2) {
            let sweep_yields = self.slot != 0 && urgency <= Some(Priority::Edit);
            self.lines.iter().position(|line| !(sweep_yields && line.is_of_sweep()))?
        } else {
            most_urgent
        };
        let mut line = self.lines.remove(index)?;
        let waiter = line.next();
        self.lines.push_back(line);
        waiter
    }
}

impl Line {
    fn is_of_sweep(&self) -> bool {
        self.namespace.is_empty()
    }

    /// Ongoing work and edits rank alike, as do repairs and resyncs. The sweep's list is between.
    fn urgency(&self) -> Option<Priority> {
        let most_urgent = self.waiters.iter().map(|waiter| waiter.requester.priority.get()).min();
        most_urgent.map(|priority| match priority {
            Priority::Repair | Priority::Routine => Priority::Routine,
            _ if self.is_of_sweep() => Priority::Repair,
            Priority::Guard | Priority::Ongoing | Priority::Edit => Priority::Edit,
        })
    }

    fn next(&mut self) -> Option<Waiter> {
        self.since_oldest = (self.since_oldest + 1) % OLDEST_EVERY;
        let is_turn_of_edits = self.since_oldest.is_multiple_of(2);
        let ranks = self.waiters.iter().map(|waiter| waiter.rank(is_turn_of_edits));
        let (most_urgent, _) = ranks.enumerate().min_by_key(|(_, rank)| *rank)?;
        Some(self.waiters.remove(if self.since_oldest == 0 { 0 } else { most_urgent }))
    }
}

impl Waiter {
    /// Returns the key by which a namespace's waiters are served, the lowest first.
    ///
    /// Ongoing work and edits rank alike, and take turns.
    fn rank(&self, is_turn_of_edits: bool) -> (Priority, bool, u64, Instant) {
        let priority = self.requester.priority.get();
        let must_yield = (priority == Priority::Edit) != is_turn_of_edits;
        (priority.max(Priority::Edit), must_yield, self.requester.place, self.since)
    }
}
