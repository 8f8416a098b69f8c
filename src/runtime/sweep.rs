//! The sweep for drift: it lists the functions in AWS, and triggers the objects whose function has
//! changed or gone. It compares only `RevisionId`s, and leaves all else to the reconcile.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep, sleep_until};

use super::operator::Operator;
use crate::aws::{Quota, Session, SessionKey, on_behalf_of};
use crate::cluster::ObjectKey;
use crate::model::priority::{Priority, Requester};
use crate::model::problem::{Class, Problem, Reason};

/// How long a list that was forbidden or too long is not tried again.
const LIST_AGAIN_AFTER: Duration = Duration::from_hours(1);
/// The time between reads of single functions, which then take a fifth of GetFunction's quota.
const ONE_BY_ONE_GAP: Duration = Duration::from_millis(50);

/// The objects of each function, by the function's name.
type Functions = BTreeMap<String, Vec<ObjectKey>>;

/// Never returns. Each session is swept apart from the others, so a slow region delays no other.
pub async fn run(operator: &Operator, every: Duration) {
    let mut ticks = interval_at(Instant::now() + every, every);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    // A sweeper is `None` here while it is at work.
    let mut sweepers: BTreeMap<Arc<SessionKey>, Option<Sweeper>> = BTreeMap::new();
    let mut at_work = FuturesUnordered::new();
    loop {
        tokio::select! {
            biased;
            Some((session, sweeper)) = at_work.next() => {
                sweepers.insert(session, Some(sweeper));
            }
            _ = ticks.tick() => {
                let due = operator.context.seen_revisions.to_sweep();
                sweepers.retain(|session, sweeper| sweeper.is_none() || due.contains_key(session));
                for (session, functions) in due {
                    let slot = sweepers.entry(Arc::clone(&session));
                    if let Some(sweeper) = slot.or_insert(Some(Sweeper::default())).take() {
                        at_work.push(sweeper.sweep(operator, session, functions));
                    }
                }
            }
        }
    }
}

/// Sweeps the functions of one session.
#[derive(Default)]
struct Sweeper {
    /// When it gave up on listing, and for how many functions.
    gave_up: Option<(Instant, usize)>,
}

impl Sweeper {
    async fn sweep(
        mut self,
        operator: &Operator,
        key: Arc<SessionKey>,
        mut functions: Functions,
    ) -> (Arc<SessionKey>, Self) {
        let session = operator.context.aws.session(key.role.clone(), Some(&key.region)).await;
        let count = functions.len();
        self.gave_up.take_if(|(at, then)| at.elapsed() >= LIST_AGAIN_AFTER || count > *then * 2);
        let mut is_listed = false;
        if self.gave_up.is_none() {
            // This puts the list ahead of resyncs. With no namespace, it still yields to edits.
            let requester = Requester::new("", Priority::Edit);
            match on_behalf_of(requester, list(operator, &session, &mut functions)).await {
                Ok(()) => is_listed = true,
                Err(problem) => {
                    let why = &problem.message;
                    tracing::warn!(
                        "the sweep for drift in {key} reads functions one by one: {why}"
                    );
                    if problem.class() != Class::Retry {
                        self.gave_up = Some((Instant::now(), count));
                    }
                }
            }
        }
        let requester = Requester::new("", Priority::Routine);
        let rest = on_behalf_of(requester, one_by_one(operator, &session, functions)).await;
        operator.context.metrics.swept(match rest {
            Ok(()) if is_listed => "listed",
            Ok(()) => "one_by_one",
            Err(_) => "failed",
        });
        (key, self)
    }
}

/// Takes the functions that the list settles out of `functions`. It gives up once the list has
/// taken as much of its quota as a read of each function would take of GetFunction's.
async fn list(
    operator: &Operator,
    session: &Session,
    functions: &mut Functions,
) -> Result<(), Problem> {
    let count = functions.len();
    let rate = |quota: Quota| quota.calls_a_second() as usize;
    let max_pages = (count * rate(Quota::Other) / rate(Quota::GetFunction)).max(2);
    let began = Instant::now();
    let mut marker = None;
    for _ in 0..max_pages {
        let asked_at = Instant::now();
        let (page, next) = with_retries(|| session.functions(marker.clone())).await?;
        for function in page {
            let keys = functions.remove(&function.name).unwrap_or_default();
            trigger_if_changed(operator, &keys, Some(&function.revision), asked_at);
        }
        if functions.is_empty() || next.is_none() {
            for keys in std::mem::take(functions).values() {
                trigger_if_changed(operator, keys, None, began);
            }
            return Ok(());
        }
        marker = next;
    }
    let message = format!("the list is too long to be worth reading for {count} functions");
    Err(Reason::LimitExceeded.because(message))
}

async fn one_by_one(
    operator: &Operator,
    session: &Session,
    functions: Functions,
) -> Result<(), Problem> {
    for (name, keys) in functions {
        let asked_at = Instant::now();
        match with_retries(|| session.function(&name)).await {
            Ok(live) => {
                let revision = live.as_ref().map(|live| live.revision.as_str());
                trigger_if_changed(operator, &keys, revision, asked_at);
            }
            Err(problem) if problem.class() == Class::Retry => return Err(problem),
            // It may be about this function alone, whose own resync reports it.
            Err(_) => {}
        }
        sleep_until(asked_at + ONE_BY_ONE_GAP).await;
    }
    Ok(())
}

/// Tries a read up to four times, because one of a hundred calls failing must not end the sweep.
async fn with_retries<T, F: Future<Output = Result<T, Problem>>>(
    read: impl Fn() -> F,
) -> Result<T, Problem> {
    for seconds in [1, 2, 4] {
        match read().await {
            Err(problem) if problem.class() == Class::Retry => {
                sleep(Duration::from_secs(seconds)).await;
            }
            answer => return answer,
        }
    }
    read().await
}

fn trigger_if_changed(
    operator: &Operator,
    keys: &[ObjectKey],
    revision: Option<&str>,
    asked_at: Instant,
) {
    for key in keys {
        if operator.context.seen_revisions.has_changed(key, revision, asked_at) {
            operator.triggers.fire(key, Priority::Repair);
        }
    }
}
