//! One round of the sweep, again and again: by a list where there is one, and else one by one.

use std::time::Duration;

use futures::{StreamExt, stream};
use tokio::time::{Instant, MissedTickBehavior, interval_at};

use super::list::{Sweep, with_retries};
use crate::api::code::S3Object;
use crate::aws::{Quota, Session, on_behalf_of};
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
    let (key, kind) = round;
    // The first checks after a start are cheaper once the mappings have been listed.
    let first = if *kind == ProbeKind::Mapping { Duration::ZERO } else { every };
    let mut ticks = interval_at(Instant::now() + first, every);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut gave_up = None;
    loop {
        ticks.tick().await;
        let Some(probes) = operator.context.baselines.probes(round) else { break };
        let session = operator.context.aws.session(key.role.clone(), Some(&key.region)).await;
        let began = Instant::now();
        let result =
            sweep(Sweep { operator, session: &session }, *kind, probes, &mut gave_up).await;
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

/// Returns the label of `lambda_operator_drift_sweeps_total`. `gave_up` says when it gave up on
/// listing, and for how many probes.
async fn sweep(
    sweep: Sweep<'_>,
    kind: ProbeKind,
    mut probes: Probes,
    gave_up: &mut Option<(Instant, usize)>,
) -> &'static str {
    let count = probes.len();
    let (name, place): (&str, _) = (kind.into(), sweep.session.key());
    gave_up.take_if(|(at, then)| at.elapsed() >= LIST_AGAIN_AFTER || count > *then * 2);
    if gave_up.is_none() {
        // This puts the list ahead of resyncs. With no namespace, it still yields to edits.
        let requester = Requester::new("", Priority::Edit);
        match on_behalf_of(requester, sweep.list(kind, &mut probes)).await {
            Some(Ok(())) => return "listed",
            Some(Err(problem)) => {
                let why = &problem.message;
                tracing::warn!("the sweep for drift in {place} reads {name}s one by one: {why}");
                if problem.class() != Class::Retry {
                    *gave_up = Some((Instant::now(), count));
                }
            }
            None => {}
        }
    }
    let requester = Requester::new("", Priority::Routine);
    match on_behalf_of(requester, one_by_one(sweep, probes)).await {
        Ok(()) => "one_by_one",
        Err(problem) => {
            let why = &problem.message;
            tracing::warn!("the sweep for drift in {place} has left out some {name}s: {why}");
            "failed"
        }
    }
}

/// Gives up once ten probes in a row could not be read. A single one may have a fault of its own,
/// which its object's resync reports, and which must not hide the others.
async fn one_by_one(sweep: Sweep<'_>, mut probes: Probes) -> Result<(), Problem> {
    const MAX_FAILURES_IN_A_ROW: u8 = 10;
    probes.retain(|_, objects| !objects.is_empty());
    let look = |(probe, objects)| async move {
        let asked_at = Instant::now();
        let found = with_retries(|| read(sweep.session, &probe)).await?;
        sweep.compare((&probe, found), Vec::as_slice(&objects), asked_at);
        Ok::<_, Problem>(())
    };
    let mut results = stream::iter(probes).map(look).buffer_unordered(READS_AT_ONCE);
    let mut failures = 0;
    let mut result = Ok(());
    while let Some(next) = results.next().await {
        match next {
            Err(problem) if problem.class() == Class::Retry => {
                failures += 1;
                result = Err(problem);
            }
            Ok(()) | Err(_) => failures = 0,
        }
        if failures == MAX_FAILURES_IN_A_ROW {
            break;
        }
    }
    result
}

async fn read(session: &Session, probe: &Probe) -> Lookup<Fingerprint> {
    Ok(match probe {
        Probe::Function(name) => {
            session.pace_sweep(Quota::GetFunction).await;
            session.function(name).await?.map(|live| Fingerprint::of(&live.revision))
        }
        Probe::Mapping(name, key) => {
            session.pace_sweep(Quota::Other).await;
            let found = session.attachments(name, &[key.clone()].into(), None).await;
            found.get(key)?.map(probe::mapping)
        }
        Probe::Alias(name, alias) => {
            session.pace_sweep(Quota::GetFunction).await;
            session.version_of_alias(name, alias).await?.map(|version| Fingerprint::of(&version))
        }
        Probe::Object(bucket, key) => {
            session.pace_sweep(Quota::GetObject).await;
            let object = S3Object { bucket: bucket.clone(), key: key.clone(), version: None };
            let head = session.head(&object).await?;
            head.map(|head| probe::object(head.object.version.as_deref(), &head.etag))
        }
        Probe::Image(uri) => {
            let Some(image) = ImageUri::parse(uri) else { return Ok(None) };
            session.pace_sweep(Quota::BatchGetImage).await;
            session.manifest(&image).await?.map(|manifest| Fingerprint::of(&manifest.digest))
        }
    })
}
