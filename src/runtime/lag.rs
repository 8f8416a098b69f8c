//! How far behind the checks are, when a fleet is too large for its intervals.

use std::collections::BTreeMap;
use std::time::Duration;

use humantime::format_duration;
use parking_lot::Mutex;
use strum::IntoEnumIterator;
use tokio::time::{Instant, sleep};

use super::triggers::Triggers;
use crate::model::probe::ProbeKind;
use crate::reconcile::Context;
use crate::reconcile::baselines::Round;

const MEASURE_EVERY: Duration = Duration::from_secs(15);
const WARN_EVERY: Duration = Duration::from_mins(10);
const CURE: &str = "raise the interval or --aws-quota-percent, or spread the functions over more \
                    accounts or regions";

#[derive(Default)]
pub struct Lag {
    /// How long each round of the sweep last took.
    rounds: Mutex<BTreeMap<Round, Duration>>,
}

impl Lag {
    /// `None` says that the round has ended.
    pub fn note_round(&self, round: &Round, took: Option<Duration>) {
        let mut rounds = self.rounds.lock();
        rounds.remove(round);
        rounds.extend(took.map(|took| (round.clone(), took)));
    }

    /// Never returns. It keeps `lambda_operator_check_lag_seconds` up to date, and warns of a check
    /// that takes half as long again as its interval.
    pub async fn report(&self, context: &Context, triggers: &Triggers) {
        let mut warned_at = BTreeMap::<&str, Instant>::new();
        loop {
            let (waiting, late) = triggers.overdue_resyncs();
            let every = context.settings.resync_interval;
            let resyncs =
                ("resync", late, every, format!("{waiting} resyncs are overdue, by up to"));
            let sweeps = context.settings.drift_interval.into_iter().flat_map(|every| {
                ProbeKind::iter().map(move |kind| {
                    let name: &str = kind.into();
                    let late = self.longest(kind).saturating_sub(every);
                    (
                        name,
                        late,
                        every,
                        format!("the sweep of {} overruns its interval by", kind.plural()),
                    )
                })
            });
            for (check, late, every, what) in sweeps.chain([resyncs]) {
                context.metrics.lags(check, late);
                let has_warned = warned_at.get(check).is_some_and(|at| at.elapsed() < WARN_EVERY);
                if late > every / 2 && !has_warned {
                    warned_at.insert(check, Instant::now());
                    let late = format_duration(Duration::from_secs(late.as_secs()));
                    tracing::warn!("{what} {late}, so drift is found late: {CURE}");
                }
            }
            sleep(MEASURE_EVERY).await;
        }
    }

    /// Call this when the process no longer leads.
    pub fn reset(&self, context: &Context) {
        self.rounds.lock().clear();
        context.metrics.forget_lags();
    }

    fn longest(&self, kind: ProbeKind) -> Duration {
        let rounds = self.rounds.lock();
        let of_kind = rounds.iter().filter(|(round, _)| round.kind == kind);
        of_kind.map(|(_, took)| *took).max().unwrap_or_default()
    }
}
