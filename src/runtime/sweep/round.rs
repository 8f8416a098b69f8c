//! One round of the sweep, again and again: by a list where there is one, and else one by one.

use std::future::ready;
use std::time::Duration;

use futures::{StreamExt, stream};
use tokio::time::{Instant, MissedTickBehavior, interval_at};

use super::list::Sweep;
use crate::api::code::S3Object;
use crate::aws::{Quota, Session, on_behalf_of};
use crate::cluster::ObjectKey;
use crate::model::fingerprint::Fingerprint;
use crate::model::image::ImageUri;
use crate::model::priority::{Priority, Requester};
use crate::model::probe::{self, Probe, ProbeKind};
use crate::model::problem::{Class, Lookup, Problem};
use crate::reconcile::baselines::{Probes, Round};
use crate::runtime::operator::Operator;

/// How long a list that was forbidden or too long is not tried again.
const LIST_AGAIN_AFTER: Duration = Duration::from_hours(1);
/// Enough to keep the pace, if a call takes up to a fifth of a second.
const READS_AT_ONCE: usize = 4;

/// Returns once the round has no probes left.
pub async fn repeat(operator: &Operator, round: &Round, every: Duration) {
    let Round { session: key, kind, .. } = round;
    // The first checks after a start are cheaper once the mappings have been listed.
    let first = if *kind == ProbeKind::Mapping { Duration::ZERO } else { every };
    let mut ticks = interval_at(Instant::now() + first, every);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut sweeper = Sweeper { round, gave_up: None, was_failing: false };
    loop {
        ticks.tick().await;
        let Some(probes) = operator.context.baselines.probes(round) else { break };
        let session = operator.context.aws.session(key.role.clone(), Some(&key.region)).await;
        let began = Instant::now();
        let result = sweeper.sweep(Sweep { operator, session: &session }, probes).await;
        operator.lag.note_round(round, Some(began.elapsed()));
        if *kind == ProbeKind::Function {
            operator.context.metrics.swept(result);
        }
    }
    operator.lag.note_round(round, None);
    if *kind == ProbeKind::Mapping {
        operator.context.listed_mappings.forget_before(key, Instant::now());
    }
}

struct Sweeper<'a> {
    round: &'a Round,
    /// When it gave up on listing, and for how many probes.
    gave_up: Option<(Instant, usize)>,
    was_failing: bool,
}

impl Sweeper<'_> {
    /// Returns the label of `lambda_operator_drift_sweeps_total`.
    async fn sweep(&mut self, sweep: Sweep<'_>, mut probes: Probes) -> &'static str {
        let count = probes.len();
        let Round { session, kind, namespace } = self.round;
        let what = kind.plural();
        self.gave_up.take_if(|(at, then)| at.elapsed() >= LIST_AGAIN_AFTER || count > *then * 2);
        if self.gave_up.is_none() {
            // This puts the list ahead of resyncs. With no namespace, it still yields to edits.
            let requester = Requester::new("", Priority::Edit);
            match on_behalf_of(requester, sweep.list(*kind, &mut probes)).await {
                Some(Ok(())) => return "listed",
                Some(Err(problem)) => {
                    let why = &problem.message;
                    tracing::warn!(
                        "the sweep for drift in {session} reads {what} one by one: {why}"
                    );
                    if problem.class() != Class::Retry {
                        self.gave_up = Some((Instant::now(), count));
                    }
                }
                None => {}
            }
        }
        let requester = Requester::new("", Priority::Routine);
        let failure = on_behalf_of(requester, one_by_one(sweep, probes, namespace)).await;
        let was_failing = std::mem::replace(&mut self.was_failing, failure.is_some());
        let Some(Problem { message, .. }) = failure else { return "one_by_one" };
        if !was_failing {
            tracing::warn!("the sweep for drift in {session} leaves out some {what}: {message}");
        }
        "failed"
    }
}

/// Returns the last failure, if there was one. A probe that fails must not hide the others, and is
/// tried again by the next sweep.
async fn one_by_one(sweep: Sweep<'_>, mut probes: Probes, namespace: &str) -> Option<Problem> {
    probes.retain(|_, objects| !objects.is_empty());
    let look = |(probe, objects): (Probe, Vec<ObjectKey>)| async move {
        sweep.session.pace_sweep(quota_of(&probe), namespace).await;
        let asked_at = Instant::now();
        let found = read(sweep.session, &probe).await;
        found.map(|found| sweep.compare((&probe, found), &objects, asked_at)).err()
    };
    let failures = stream::iter(probes).map(look).buffer_unordered(READS_AT_ONCE);
    failures.fold(None, |last, failure| ready(failure.or(last))).await
}

fn quota_of(probe: &Probe) -> Quota {
    match probe {
        Probe::Function(_) | Probe::Alias(..) => Quota::GetFunction,
        Probe::Mapping(..) => Quota::Other,
        Probe::Object(..) => Quota::GetObject,
        Probe::Image(_) => Quota::BatchGetImage,
    }
}

async fn read(session: &Session, probe: &Probe) -> Lookup<Fingerprint> {
    Ok(match probe {
        Probe::Function(name) => {
            session.function(name).await?.map(|live| Fingerprint::of(&live.revision))
        }
        Probe::Mapping(name, key) => {
            let found = session.attachments(name, &[key.clone()].into(), None).await;
            found.get(key)?.map(probe::mapping)
        }
        Probe::Alias(name, alias) => {
            session.version_of_alias(name, alias).await?.map(|version| Fingerprint::of(&version))
        }
        Probe::Object(bucket, key) => {
            let object = S3Object { bucket: bucket.clone(), key: key.clone(), version: None };
            let head = session.head(&object).await?;
            head.map(|head| probe::object(head.object.version.as_deref(), &head.etag))
        }
        Probe::Image(uri) => {
            let Some(image) = ImageUri::parse(uri) else { return Ok(None) };
            session.manifest(&image).await?.map(|manifest| Fingerprint::of(&manifest.digest))
        }
    })
}
