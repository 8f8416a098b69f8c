//! A rate limiter with priorities, which slows down when AWS throttles.
//!
//! A *slot* is the permission to make one call. A [`Limiter`] hands out slots at a steady rate, in
//! the order that `turns.rs` decides. That rate is its *share*: the part of a quota that this
//! process may use. After a 429 the rate drops, and then climbs back to the share.
//!
//! The guard's calls go ahead of all others, and always at the full share: a 429 that another call
//! has met must not keep a bad version in service.
//!
//! The usual crates for this have neither priorities nor a rate that can change.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, timeout_at};

use super::turns::{Turns, Waiter};
use crate::model::priority::{Priority, Requester};
use crate::supervise::restart_on_panic;

/// A 429 multiplies the rate by this.
const SLOWDOWN_FACTOR: f64 = 0.6;
/// Further 429s within this time do not lower the rate again: their calls were already in flight.
const SLOWDOWN_WINDOW: Duration = Duration::from_secs(1);
/// The rate never drops below this fraction of the share.
const MIN_RATE_FRACTION: f64 = 0.05;
/// After a slowdown, the rate regains this fraction of the share each second.
const RECOVERY_FRACTION: f64 = 0.04;
const MAX_RETRY_AFTER: Duration = Duration::from_mins(5);
/// After this many slots in a row the guard leaves one to the others, so that writes which keep
/// failing cannot stop everything else.
const MAX_GUARD_STREAK: u32 = 24;

/// A handle to the task that hands out the slots of one quota.
#[derive(Clone, Debug)]
pub struct Limiter {
    schedule: Arc<Mutex<Schedule>>,
    queue: mpsc::UnboundedSender<Waiter>,
}

/// Decides when the next slot is due.
#[derive(Debug)]
struct Schedule {
    /// The full rate, in calls a second.
    share: f64,
    /// How many unused slots are saved up.
    burst: f64,
    /// At the full rate. It binds every call.
    next_slot: Instant,
    /// At the rate that 429s have left. It binds all but the guard.
    next_slowed_slot: Instant,
    slowdown: Option<Slowdown>,
}

/// The last time that a 429 lowered the rate, and the rate just after that.
#[derive(Clone, Copy, Debug)]
struct Slowdown {
    at: Instant,
    rate: f64,
}

impl Limiter {
    /// Starts a limiter for `percent` of `quota`, which is AWS's limit in calls a second.
    pub fn new(quota: u32, percent: u32) -> Self {
        let schedule = Arc::new(Mutex::new(Schedule::new(quota, percent)));
        let (queue, arrivals) = mpsc::unbounded_channel();
        let task_schedule = Arc::clone(&schedule);
        tokio::spawn(async move {
            let arrivals = tokio::sync::Mutex::new(arrivals);
            let serve = || async { serve(&task_schedule, &mut *arrivals.lock().await).await };
            restart_on_panic("the limiter of calls to AWS", serve).await;
        });
        Self { schedule, queue }
    }

    /// Waits for a slot. It is cancel-safe: a waiter that has left uses no slot.
    pub async fn acquire(&self, requester: Requester) {
        let since = Instant::now();
        loop {
            let (wake, slot) = oneshot::channel();
            // The queue closes only when the runtime shuts down. A waiter is dropped unanswered
            // only if the task panics, and then it asks again.
            let waiter = Waiter { since, requester: requester.clone(), wake };
            if self.queue.send(waiter).is_err() || slot.await.is_ok() {
                return;
            }
        }
    }

    /// Lowers the rate after a 429, and pauses for as long as its `Retry-After` header asks.
    pub fn throttled(&self, retry_after: Option<Duration>) {
        let mut schedule = self.schedule.lock();
        let now = Instant::now();
        schedule.slow_down(now);
        let pause = retry_after.unwrap_or_default().min(MAX_RETRY_AFTER);
        schedule.next_slowed_slot = schedule.next_slowed_slot.max(now + pause);
    }
}

impl Schedule {
    fn new(quota: u32, percent: u32) -> Self {
        let share = f64::from(quota) * f64::from(percent.max(1)) / 100.0;
        // A burst must fit in what the share leaves of the quota. A small one is always allowed, to
        // make up for timers that fire late.
        let burst = (f64::from(quota) - share - 1.0).clamp(share / 30.0, share);
        let now = Instant::now();
        Self { share, burst, next_slot: now, next_slowed_slot: now, slowdown: None }
    }

    fn rate(&self, now: Instant) -> f64 {
        let Some(slowdown) = self.slowdown else {
            return self.share;
        };
        let regained = self.share * RECOVERY_FRACTION * (now - slowdown.at).as_secs_f64();
        self.share.min(slowdown.rate + regained)
    }

    fn slow_down(&mut self, now: Instant) {
        if self.slowdown.is_none_or(|last| now - last.at >= SLOWDOWN_WINDOW) {
            let rate = (self.rate(now) * SLOWDOWN_FACTOR).max(self.share * MIN_RATE_FRACTION);
            self.slowdown = Some(Slowdown { at: now, rate });
        }
    }

    fn due(&self, is_for_guard: bool) -> Instant {
        if is_for_guard { self.next_slot } else { self.next_slot.max(self.next_slowed_slot) }
    }

    fn use_slot(&mut self, now: Instant, is_for_guard: bool) {
        self.next_slot = self.slot_after(self.next_slot, self.share, now);
        if !is_for_guard {
            self.next_slowed_slot = self.slot_after(self.next_slowed_slot, self.rate(now), now);
        }
    }

    fn slot_after(&self, slot: Instant, rate: f64, now: Instant) -> Instant {
        let gap = Duration::from_secs_f64(1.0 / rate);
        let oldest_saved = now.checked_sub(gap.mul_f64(self.burst)).unwrap_or(now);
        slot.max(oldest_saved) + gap
    }
}

/// The calls that wait for a slot.
#[derive(Default)]
struct Waiting {
    guard: Turns,
    others: Turns,
    /// How many slots in a row have gone to the guard.
    guard_streak: u32,
}

impl Waiting {
    fn add(&mut self, waiter: Waiter) {
        if waiter.requester.priority.get() == Priority::Guard {
            self.guard.add(waiter);
        } else {
            self.others.add(waiter);
        }
    }

    /// Grants a slot if one is due. Returns when to look again, unless no call waits.
    fn serve_one(&mut self, schedule: &mut Schedule) -> Option<Instant> {
        let now = Instant::now();
        let must_yield = self.guard_streak >= MAX_GUARD_STREAK
            && !self.others.is_empty()
            && schedule.due(false) <= now;
        let is_for_guard = !self.guard.is_empty() && !must_yield;
        let turns = if is_for_guard { &mut self.guard } else { &mut self.others };
        if turns.is_empty() {
            return None;
        }
        let due = schedule.due(is_for_guard);
        if due <= now && turns.next().is_some_and(|waiter| waiter.wake.send(()).is_ok()) {
            schedule.use_slot(now, is_for_guard);
            self.guard_streak = if is_for_guard { self.guard_streak.saturating_add(1) } else { 0 };
        }
        Some(due)
    }
}

/// Hands out slots until every handle to the limiter has been dropped.
async fn serve(schedule: &Mutex<Schedule>, arrivals: &mut mpsc::UnboundedReceiver<Waiter>) {
    let mut waiting = Waiting::default();
    loop {
        while let Ok(waiter) = arrivals.try_recv() {
            waiting.add(waiter);
        }
        let due = waiting.serve_one(&mut schedule.lock());
        let arrival = match due {
            Some(due) if due <= Instant::now() => continue,
            Some(due) => timeout_at(due, arrivals.recv()).await,
            None => Ok(arrivals.recv().await),
        };
        match arrival {
            Ok(Some(waiter)) => waiting.add(waiter),
            Ok(None) => return,
            Err(_) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::future::{join, join_all};
    use tokio::time::{sleep, timeout};

    use super::*;

    /// Asks for `count` slots at once, and returns the seconds after which each is granted.
    async fn slot_times(limiter: &Limiter, priority: Priority, count: usize) -> Vec<f64> {
        let start = Instant::now();
        let call = async |_| {
            limiter.acquire(Requester::new("default", priority)).await;
            start.elapsed().as_secs_f64()
        };
        join_all((0..count).map(call)).await
    }

    #[tokio::test(start_paused = true)]
    async fn the_whole_share_is_used_and_a_burst_stays_within_the_quota() {
        let limiter = Limiter::new(15, 70);
        sleep(Duration::from_mins(1)).await;
        let times = slot_times(&limiter, Priority::Edit, 1050).await;

        assert!((99.0..100.0).contains(&times[1049]), "{}", times[1049]);
        assert!(times.windows(16).all(|calls| calls[15] - calls[0] >= 0.999));
    }

    #[tokio::test(start_paused = true)]
    async fn an_edit_goes_ahead_of_resyncs_which_do_not_starve() {
        let limiter = Limiter::new(10, 100);
        let (_, edit) = tokio::join!(slot_times(&limiter, Priority::Routine, 50), async {
            sleep(Duration::from_secs(1)).await;
            slot_times(&limiter, Priority::Edit, 1).await
        });
        assert!(edit[0] <= 0.21, "{edit:?}");

        let edit_for_ever = async |_| loop {
            slot_times(&limiter, Priority::Edit, 1).await;
        };
        let edits = join_all((0..5).map(edit_for_ever));
        tokio::select! {
            biased;
            _ = timeout(Duration::from_mins(1), edits) => panic!("it starved"),
            resync = slot_times(&limiter, Priority::Routine, 1) => assert!(resync[0] < 2.0),
        }
    }

    /// Returns the seconds that 40 calls take, one after the other, beside others that never end.
    async fn beside(ours: Priority, latency: u64, others: &[(String, Priority)]) -> f64 {
        let limiter = Limiter::new(10, 100);
        let for_ever = async |(namespace, priority): &(String, Priority)| loop {
            limiter.acquire(Requester::new(namespace, *priority)).await;
        };
        let start = Instant::now();
        let calls = async {
            for _ in 0..40 {
                limiter.acquire(Requester::new("ours", ours)).await;
                sleep(Duration::from_millis(latency)).await;
            }
        };
        tokio::select! {
            biased;
            _ = join_all(others.iter().map(for_ever)), if !others.is_empty() => unreachable!(),
            () = calls => start.elapsed().as_secs_f64(),
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_namespace_takes_at_most_twice_as_long_whatever_another_does() {
        let all = [Priority::Ongoing, Priority::Edit, Priority::Repair, Priority::Routine];
        for (ours, theirs) in all.into_iter().flat_map(|ours| all.map(|theirs| (ours, theirs))) {
            for latency in [1, 50, 110, 150, 210] {
                let alone = beside(ours, latency, &[]).await;
                let crowded = beside(ours, latency, &vec![("theirs".into(), theirs); 100]).await;
                assert!(crowded <= 2.0 * alone + 0.3, "{ours:?} {theirs:?} {latency}: {crowded}");
            }
        }
    }

    #[tokio::test(start_paused = true)]
    async fn an_edit_does_not_wait_for_the_resyncs_of_every_other_namespace() {
        let others: Vec<_> = (0..50).map(|name| (name.to_string(), Priority::Routine)).collect();
        assert!(beside(Priority::Edit, 1, &others).await < 8.3);
    }

    #[tokio::test(start_paused = true)]
    async fn a_sweep_leaves_most_slots_to_edits_and_does_not_starve() {
        use Priority::{Edit, Routine};
        // A sweep lists as an edit does, and reads functions one by one as a resync does.
        let cases =
            [(Edit, Edit, 10), (Routine, Edit, 10), (Edit, Routine, 60), (Routine, Routine, 60)];
        for (of_sweep, of_others, of_120_slots) in cases {
            let limiter = Limiter::new(10, 100);
            let mut slots = 0_u32;
            let sweep = async {
                loop {
                    limiter.acquire(Requester::new("", of_sweep)).await;
                    slots += 1;
                }
            };
            let both = join(slot_times(&limiter, of_others, 200), sweep);
            timeout(Duration::from_secs(12), both).await.unwrap_err();
            assert!(slots.abs_diff(of_120_slots) <= 1, "{of_sweep:?} {of_others:?}: {slots}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn the_guard_has_the_full_share_whatever_others_wait_for_or_have_met() {
        for retry_after in [None, Some(Duration::from_mins(1))] {
            let limiter = Limiter::new(10, 100);
            let (edits, guard) = tokio::join!(slot_times(&limiter, Priority::Edit, 500), async {
                sleep(Duration::from_secs(1)).await;
                limiter.throttled(retry_after);
                slot_times(&limiter, Priority::Guard, 200).await
            });
            assert!(guard[0] <= 0.11 && guard[199] < 21.0, "{} {}", guard[0], guard[199]);
            let meanwhile = edits.iter().filter(|at| (1.1..21.0).contains(*at)).count();
            assert_eq!(meanwhile > 0, retry_after.is_none(), "{meanwhile}");
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_429_pauses_for_retry_after_and_slows_down_for_a_while() {
        let limiter = Limiter::new(10, 100);
        limiter.throttled(Some(Duration::from_secs(3)));
        let times = slot_times(&limiter, Priority::Edit, 300).await;

        assert!((3.0..3.1).contains(&times[0]));
        assert!(times[10] - times[0] > 1.2);
        assert!(times[299] - times[289] < 1.01);
    }
}
