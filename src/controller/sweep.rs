//! The sweep for drift: it lists functions, and wakes the objects whose function has changed or gone.
//!
//! A change to code or configuration gives a function a new `RevisionId`. The sweep only holds that
//! against the one that the object's last pass saw; the pass that it wakes decides everything else.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use parking_lot::Mutex;
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep, sleep_until};

use super::context::Context;
use super::key::Key;
use crate::aws::{Quota, Reach, Session, with_urgency};
use crate::model::priority::{Priority, Urgency};
use crate::model::problem::{Class, Problem, Reason};

/// How long a list that was forbidden or too long is not tried again.
const LIST_AGAIN_AFTER: Duration = Duration::from_hours(1);
/// A fifth of GetFunction's quota.
const ONE_BY_ONE: Duration = Duration::from_millis(50);

/// What the last pass of each object saw of its function.
#[derive(Default)]
pub struct Sightings(Mutex<HashMap<Key, Sighting>>);

struct Sighting {
    reach: Arc<Reach>,
    name: String,
    /// The revision, and when it was read. Absent while a pass runs, or another is due soon anyway.
    seen: Option<(String, Instant)>,
    /// What a sweep last found. Should a list lag behind GetFunction, that wakes the object once.
    swept: Option<String>,
}

/// The objects of each function, by its name.
type Watched = BTreeMap<String, Vec<Key>>;

impl Sightings {
    pub fn withdraw(&self, key: &Key) {
        if let Some(sighting) = self.0.lock().get_mut(key) {
            sighting.seen = None;
        }
    }

    pub fn note(&self, key: &Key, aws: &Session, name: &str, revision: &str) {
        let mut all = self.0.lock();
        let swept = all.remove(key).and_then(|sighting| sighting.swept);
        let seen = Some((revision.to_owned(), Instant::now()));
        all.insert(key.clone(), Sighting { reach: aws.reach(), name: name.into(), seen, swept });
    }

    /// `found` is the revision that AWS gave, to a question from `asked_at`.
    fn has_changed(&self, key: &Key, found: Option<&str>, asked_at: Instant) -> bool {
        let mut all = self.0.lock();
        let Some(Sighting { seen: Some((seen, at)), swept, .. }) = all.get_mut(key) else {
            return false;
        };
        if *at > asked_at {
            return false;
        }
        let before = std::mem::replace(swept, found.map(Into::into));
        found.is_none_or(|found| found != seen && Some(found) != before.as_deref())
    }
}

/// Never returns. Each account and region is swept apart from the others, so a slow one delays none.
pub async fn run(context: &Context, every: Duration) {
    let mut ticks = interval_at(Instant::now() + every, every);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    // A sweeper is missing from its place while it is at work.
    let mut sweepers: BTreeMap<Arc<Reach>, Option<Sweeper>> = BTreeMap::new();
    let mut at_work = FuturesUnordered::new();
    loop {
        tokio::select! {
            biased;
            Some((reach, sweeper)) = at_work.next() => drop(sweepers.insert(reach, Some(sweeper))),
            _ = ticks.tick() => for (reach, watched) in watched(context) {
                let place = sweepers.entry(Arc::clone(&reach)).or_insert(Some(Sweeper::default()));
                at_work.extend(place.take().map(|sweeper| sweeper.sweep(context, reach, watched)));
            }
        }
    }
}

fn watched(context: &Context) -> BTreeMap<Arc<Reach>, Watched> {
    let mut sightings = context.sightings.0.lock();
    sightings.retain(|key, _| context.queue.knows(key));
    let mut all = BTreeMap::<_, Watched>::new();
    for (key, sighting) in sightings.iter().filter(|(_, sighting)| sighting.seen.is_some()) {
        let watched = all.entry(Arc::clone(&sighting.reach)).or_default();
        watched.entry(sighting.name.clone()).or_default().push(key.clone());
    }
    all
}

#[derive(Default)]
struct Sweeper {
    /// When the list was given up, and for how many functions.
    gave_up: Option<(Instant, usize)>,
}

impl Sweeper {
    async fn sweep(
        mut self,
        context: &Context,
        reach: Arc<Reach>,
        mut watched: Watched,
    ) -> (Arc<Reach>, Self) {
        let aws = context.aws.session(reach.role.clone(), Some(&reach.region)).await;
        let ours = watched.len();
        self.gave_up.take_if(|(at, then)| at.elapsed() >= LIST_AGAIN_AFTER || ours > *then * 2);
        let mut is_listed = false;
        if self.gave_up.is_none() {
            // It asks for one page at a time, and so delays an edit by at most one turn.
            let listing =
                with_urgency(Urgency::new(Priority::Edit), list(context, &aws, &mut watched));
            match listing.await {
                Ok(()) => is_listed = true,
                Err(problem) => {
                    tracing::warn!(
                        "the sweep for drift in {reach} reads functions one by one: {}",
                        problem.message
                    );
                    self.gave_up =
                        (problem.class() != Class::Retry).then(|| (Instant::now(), ours));
                }
            }
        }
        let rest =
            with_urgency(Urgency::new(Priority::Routine), one_by_one(context, &aws, watched));
        context.metrics.swept(match rest.await {
            Ok(()) if is_listed => "listed",
            Ok(()) => "one_by_one",
            Err(_) => "failed",
        });
        (reach, self)
    }
}

/// Takes what it settles out of `watched`. It gives up at the page where the list has taken as much
/// of its quota as a read of each function would of GetFunction's.
async fn list(context: &Context, aws: &Session, watched: &mut Watched) -> Result<(), Problem> {
    let [pages, reads] =
        [Quota::Other, Quota::GetFunction].map(|quota| quota.calls_a_second() as usize);
    let (began, ours, mut marker) = (Instant::now(), watched.len(), None);
    for _ in 0..(ours * pages / reads).max(2) {
        let asked_at = Instant::now();
        let (functions, next) = persistently(|| aws.functions(marker.clone())).await?;
        for function in functions {
            let keys = watched.remove(&function.name).unwrap_or_default();
            wake(context, &keys, Some(&function.revision), asked_at);
        }
        if watched.is_empty() || next.is_none() {
            for keys in std::mem::take(watched).values() {
                wake(context, keys, None, began);
            }
            return Ok(());
        }
        marker = next;
    }
    Err(Reason::LimitExceeded
        .because(format!("the list is too long to be worth reading for {ours} functions")))
}

async fn one_by_one(context: &Context, aws: &Session, watched: Watched) -> Result<(), Problem> {
    for (name, keys) in watched {
        let asked_at = Instant::now();
        match persistently(|| aws.function(&name)).await {
            Ok(live) => {
                wake(context, &keys, live.as_ref().map(|live| live.revision.as_str()), asked_at);
            }
            Err(problem) if problem.class() == Class::Retry => return Err(problem),
            // It may be about this function alone, whose own resync reports it.
            Err(_) => {}
        }
        sleep_until(asked_at + ONE_BY_ONE).await;
    }
    Ok(())
}

/// One of a hundred calls failing must not end the sweep.
async fn persistently<T, F: Future<Output = Result<T, Problem>>>(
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

fn wake(context: &Context, keys: &[Key], found: Option<&str>, asked_at: Instant) {
    for key in keys.iter().filter(|key| context.sightings.has_changed(key, found, asked_at)) {
        context.queue.wake(key, Priority::Repair, Duration::ZERO);
    }
}
