//! Hands out turns at a steady rate, the most pressing first, and slows down when AWS throttles.
//!
//! The usual crates for this have neither priorities nor a rate that can change.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until};

use crate::model::priority::{Priority, SharedPriority};
use crate::supervise::restart_on_panic;

/// What is left of the rate after a 429. Those within a second of it were already on their way.
const SLOWED_TO: f64 = 0.6;
const SLOWEST: f64 = 0.05;
/// The part of the share that comes back each second.
const RECOVERY: f64 = 0.04;
const LONGEST_PAUSE: Duration = Duration::from_mins(5);
const HEAD_START: Duration = Duration::from_secs(10);
/// One turn in so many goes to whoever has waited longest, so that nothing waits for ever.
const FAIR_TURN: u8 = 12;

#[derive(Clone, Debug)]
pub struct Limiter {
    pace: Arc<Mutex<Pace>>,
    line: mpsc::UnboundedSender<Waiter>,
}

struct Waiter {
    since: Instant,
    priority: SharedPriority,
    go: oneshot::Sender<()>,
}

#[derive(Debug)]
struct Pace {
    /// Calls a second.
    share: f64,
    /// How many unused turns are kept.
    slack: f64,
    next: Instant,
    /// When AWS last throttled, and the rate just after that.
    slowed: Option<(Instant, f64)>,
}

impl Limiter {
    /// `quota` is AWS's limit in calls a second.
    pub fn new(quota: u32, percent: u32) -> Self {
        let share = f64::from(quota) * f64::from(percent.max(1)) / 100.0;
        // A burst fits in what the share leaves of the quota. The least slack makes up for late timers.
        let slack = (f64::from(quota) - share - 1.0).clamp(share / 30.0, share);
        let pace = Arc::new(Mutex::new(Pace { share, slack, next: Instant::now(), slowed: None }));
        let (line, arrivals) = mpsc::unbounded_channel();
        let served = Arc::clone(&pace);
        tokio::spawn(async move {
            let arrivals = tokio::sync::Mutex::new(arrivals);
            let serve = || async { serve(&served, &mut *arrivals.lock().await).await };
            restart_on_panic("the limiter of calls to AWS", serve).await;
        });
        Self { pace, line }
    }

    /// Cancel-safe: a waiter that has left uses no turn.
    pub async fn turn(&self, priority: SharedPriority) {
        let (go, turn) = oneshot::channel();
        // The line ends only with the runtime.
        let _ = self.line.send(Waiter { since: Instant::now(), priority, go });
        let _ = turn.await;
    }

    pub fn throttled(&self, retry_after: Option<Duration>) {
        let (mut pace, now) = (self.pace.lock(), Instant::now());
        if pace.slowed.is_none_or(|(at, _)| now - at >= Duration::from_secs(1)) {
            pace.slowed = Some((now, (pace.rate(now) * SLOWED_TO).max(pace.share * SLOWEST)));
        }
        pace.next = pace.next.max(now + retry_after.unwrap_or_default().min(LONGEST_PAUSE));
    }
}

impl Pace {
    fn rate(&self, now: Instant) -> f64 {
        self.slowed.map_or(self.share, |(at, rate)| {
            self.share.min(rate + self.share * RECOVERY * (now - at).as_secs_f64())
        })
    }

    fn spend(&mut self, now: Instant) {
        let gap = Duration::from_secs_f64(1.0 / self.rate(now));
        let oldest = now.checked_sub(gap.mul_f64(self.slack)).unwrap_or(now);
        self.next = self.next.max(oldest) + gap;
    }
}

impl Waiter {
    /// Steps and edits take their turns in the order of their coming. So do rollouts, with a head
    /// start, as enough of them could otherwise take every turn.
    fn rank(&self) -> (Priority, Instant) {
        match self.priority.get() {
            Priority::Guard => (Priority::Edit, self.since),
            priority => (priority.max(Priority::Edit), self.since + HEAD_START),
        }
    }
}

async fn serve(pace: &Mutex<Pace>, arrivals: &mut mpsc::UnboundedReceiver<Waiter>) {
    let (mut waiting, mut turn) = (Vec::new(), 0);
    while !waiting.is_empty() || arrivals.recv_many(&mut waiting, 1).await > 0 {
        let next = pace.lock().next;
        if next > Instant::now() {
            sleep_until(next).await;
            continue;
        }
        waiting.extend(std::iter::from_fn(|| arrivals.try_recv().ok()));
        turn = (turn + 1) % FAIR_TURN;
        let first = waiting.iter().enumerate().min_by_key(|(_, waiter)| waiter.rank());
        let index = first.filter(|_| turn > 0).map_or(0, |(index, _)| index);
        if waiting.remove(index).go.send(()).is_ok() {
            pace.lock().spend(Instant::now());
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::future::join_all;
    use tokio::time::{sleep, timeout};

    use super::*;

    /// The seconds after which each of `count` calls, all asked for now, gets its turn.
    async fn turns(limiter: &Limiter, priority: Priority, count: usize) -> Vec<f64> {
        let start = Instant::now();
        let call = async |_| {
            limiter.turn(SharedPriority::new(priority)).await;
            start.elapsed().as_secs_f64()
        };
        join_all((0..count).map(call)).await
    }

    #[tokio::test(start_paused = true)]
    async fn the_whole_share_is_used_and_a_burst_stays_within_the_quota() {
        let limiter = Limiter::new(15, 70);
        sleep(Duration::from_mins(1)).await;
        let times = turns(&limiter, Priority::Edit, 1050).await;

        assert!((99.0..100.0).contains(&times[1049]), "{}", times[1049]);
        assert!(times.windows(16).all(|calls| calls[15] - calls[0] >= 0.999));
    }

    #[tokio::test(start_paused = true)]
    async fn an_edit_goes_ahead_of_resyncs_which_do_not_starve() {
        let limiter = Limiter::new(10, 100);
        let (_, edit) = tokio::join!(turns(&limiter, Priority::Routine, 50), async {
            sleep(Duration::from_secs(1)).await;
            turns(&limiter, Priority::Edit, 1).await
        });
        assert!(edit[0] <= 0.21, "{edit:?}");

        let edit_for_ever = async |_| loop {
            turns(&limiter, Priority::Edit, 1).await;
        };
        tokio::select! {
            biased;
            _ = timeout(Duration::from_mins(1), join_all((0..5).map(edit_for_ever))) => panic!("it starved"),
            resync = turns(&limiter, Priority::Routine, 1) => assert!(resync[0] < 2.0),
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_429_pauses_for_retry_after_and_slows_down_for_a_while() {
        let limiter = Limiter::new(10, 100);
        limiter.throttled(Some(Duration::from_secs(3)));
        let times = turns(&limiter, Priority::Edit, 300).await;

        assert!((3.0..3.1).contains(&times[0]));
        assert!(times[10] - times[0] > 1.2);
        assert!(times[299] - times[289] < 1.01);
    }
}
