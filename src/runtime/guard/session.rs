//! The guard of one session. Its loop starts work and takes what has ended, and never waits.

use std::sync::Arc;
use std::time::Duration;

use futures::future::BoxFuture;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use tokio::time::{Instant, MissedTickBehavior, interval};

use super::histories::Histories;
use super::review::{Reviewer, unguarded};
use super::{alarms, metrics, rollback};
use crate::aws::{Session, SessionKey, on_behalf_of};
use crate::cluster::{ObjectKey, publish};
use crate::model::event::EventReason;
use crate::model::priority::{Priority, Requester};
use crate::plan::guard::{ALARMS_EVERY, State};
use crate::reconcile::canaries::Watched;
use crate::report::events::Event;

/// A new canary is first read within this time.
const TICK: Duration = Duration::from_secs(1);

type Work<'a> = FuturesUnordered<BoxFuture<'a, ()>>;

/// Returns once the session has no canary left.
pub async fn run(reviewer: &Reviewer, key: &SessionKey) {
    let context = &reviewer.operator.context;
    let histories = Histories::default();
    let mut work = Work::new();
    let mut verdicts = context.canaries.verdicts();
    let mut ticks = interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    let mut next_round = Instant::now();
    // Kept between ticks, as a session ends with its last holder.
    let mut session: Option<Arc<Session>> = None;
    resume_rollbacks(reviewer, key);
    loop {
        tokio::select! {
            biased;
            at = ticks.tick() => {
                // It is asked for each time, as expired credentials make a new one.
                let current = context.aws.session(key.role.clone(), Some(&key.region)).await;
                let is_full_round = at + TICK / 2 >= next_round;
                if is_full_round {
                    next_round = at + ALARMS_EVERY;
                }
                let current = session.insert(current);
                start_reads(reviewer, current, &histories, is_full_round, &mut work);
            }
            _ = verdicts.changed() => {}
            Some(()) = work.next() => {}
        }
        if !act(reviewer, key, &mut work) && work.is_empty() {
            return;
        }
    }
}

/// A loop that has panicked has taken its rollbacks with it.
fn resume_rollbacks(reviewer: &Reviewer, key: &SessionKey) {
    let context = &reviewer.operator.context;
    for object in context.canaries.lock().values_mut().filter(|object| object.is_in(key)) {
        object.canaries.iter_mut().for_each(|watched| watched.watch.forget_running_rollback());
    }
}

fn start_reads<'a>(
    reviewer: &'a Reviewer,
    session: &Arc<Session>,
    histories: &'a Histories,
    is_full_round: bool,
    work: &mut Work<'a>,
) {
    let context = &reviewer.operator.context;
    let requester = || Requester::new("", Priority::Guard);
    for batch in alarms::due(context, &session.key(), is_full_round) {
        let session = Arc::clone(session);
        let read = async move { alarms::read(context, &*session, histories, batch).await };
        work.push(on_behalf_of(requester(), read).boxed());
    }
    for batch in metrics::due(context, &session.key()) {
        let session = Arc::clone(session);
        let read = async move { metrics::read(context, &*session, batch).await };
        work.push(on_behalf_of(requester(), read).boxed());
    }
    let denied = histories.is_denied();
    let mut objects = context.canaries.lock();
    for (key, object) in objects.iter_mut().filter(|(_, it)| denied && it.is_in(&session.key())) {
        for event in object.canaries.iter_mut().filter_map(history_warning) {
            work.push(announce(reviewer, key.clone(), object.uid.clone(), event).boxed());
        }
    }
}

/// Does what the watches call for. Says whether the session has any.
fn act<'a>(reviewer: &'a Reviewer, session: &SessionKey, work: &mut Work<'a>) -> bool {
    let context = &reviewer.operator.context;
    let now = (context.clock)();
    let mut to_wake = Vec::new();
    let mut has_canaries = false;
    let mut objects = context.canaries.lock();
    for (key, object) in objects.iter_mut().filter(|(_, object)| object.is_in(session)) {
        has_canaries = true;
        // Lambda takes one write to a function at a time.
        let mut is_writing = object.canaries.iter().any(|it| it.watch.is_rolling_back());
        for watched in &mut object.canaries {
            if !is_writing && watched.watch.begin_rollback(now) {
                is_writing = true;
                let note = watched.watch.canary().note.clone();
                let requester = Requester::new(&key.namespace, Priority::Guard);
                work.push(
                    on_behalf_of(requester, rollback::run(reviewer, key.clone(), note)).boxed(),
                );
            }
            if watched.watch.has_news(now) {
                to_wake.push(key.clone());
            }
            let state = watched.watch.state(now);
            if watched.count_as(state, &context.metrics)
                && state == State::Unguarded
                && let Some((_, problem)) = watched.watch.trouble(now)
            {
                let event = unguarded(watched.watch.canary(), &problem.message);
                work.push(announce(reviewer, key.clone(), object.uid.clone(), event).boxed());
            }
        }
    }
    drop(objects);
    for key in &to_wake {
        reviewer.operator.triggers.fire(key, Priority::Ongoing);
    }
    has_canaries
}

fn history_warning(watched: &mut Watched) -> Option<Event> {
    if !watched.watch.needs_alarms() || std::mem::replace(&mut watched.has_warned_of_history, true)
    {
        return None;
    }
    let message = format!(
        "the history of the alarms of aliases[{}] cannot be read, so one that rings only between \
         two reads is missed: allow the operator cloudwatch:DescribeAlarmHistory",
        watched.watch.canary().note.alias
    );
    Some(Event::warning(EventReason::AlarmHistoryDenied, &message))
}

async fn announce(reviewer: &Reviewer, key: ObjectKey, uid: String, event: Event) {
    publish(&reviewer.operator.context.client, &key, &uid, &event).await;
}
