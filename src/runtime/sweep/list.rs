//! The probes that a list settles many at a time: functions, and event source mappings.

use std::time::Duration;

use tokio::time::Instant;

use crate::aws::{ListedFunction, ListedMapping, Page, Quota, Session};
use crate::cluster::ObjectKey;
use crate::limits::AWS_LIST_PAGES;
use crate::model::fingerprint::Fingerprint;
use crate::model::priority::Priority;
use crate::model::probe::{self, Probe, ProbeKind};
use crate::model::problem::{Problem, Reason};
use crate::reconcile::baselines::Probes;
use crate::runtime::operator::Operator;
use crate::runtime::retry::retry;

/// The sweep in one session.
#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    pub operator: &'a Operator,
    pub session: &'a Session,
}

impl Sweep<'_> {
    /// Takes the probes that the list settles out of `probes`. Returns `None` for a kind that has
    /// no list.
    pub async fn list(self, kind: ProbeKind, probes: &mut Probes) -> Option<Result<(), Problem>> {
        match kind {
            ProbeKind::Function => Some(self.functions(probes).await),
            ProbeKind::Mapping => Some(self.mappings(probes).await),
            ProbeKind::Alias | ProbeKind::Object | ProbeKind::Image => None,
        }
    }

    /// Triggers those of `objects` to which the value of a probe is news.
    pub fn compare(
        self,
        found: (&Probe, Option<Fingerprint>),
        objects: &[ObjectKey],
        asked_at: Instant,
    ) {
        let Operator { context, triggers, .. } = self.operator;
        for key in objects.iter().filter(|key| context.baselines.has_changed(key, found, asked_at))
        {
            // A new artifact casts no doubt on what was read of the function.
            if matches!(found.0, Probe::Object(..) | Probe::Image(_)) {
                triggers.fire(key, Priority::Repair);
            } else {
                triggers.alert(key);
            }
        }
    }

    /// Gives up once the list has taken as much of its quota as a read of each function would take
    /// of GetFunction's.
    async fn functions(self, probes: &mut Probes) -> Result<(), Problem> {
        let rate = |quota: Quota| quota.calls_a_second() as usize;
        let max_pages = probes.len() * rate(Quota::Other) / rate(Quota::GetFunction);
        probes.retain(|_, objects| !objects.is_empty());
        let settle = |probes: &mut Probes, function: ListedFunction, asked_at| {
            let probe = Probe::Function(function.name);
            let objects = probes.remove(&probe).unwrap_or_default();
            self.compare((&probe, Some(Fingerprint::of(&function.revision))), &objects, asked_at);
        };
        let read = |marker| self.session.functions(marker);
        self.pages(probes, (max_pages, false), read, settle).await
    }

    /// Also keeps the mappings for the reconciles. Until every object has had its first check, it
    /// is not known whose those are, so some of strangers are kept too.
    async fn mappings(self, probes: &mut Probes) -> Result<(), Problem> {
        let kept = &self.operator.context.listed_mappings;
        let (key, began) = (self.session.key(), Instant::now());
        let unchecked = self.operator.triggers.unchecked();
        let mut room_for_strangers = 2 * unchecked;
        let max_pages = AWS_LIST_PAGES.min(probes.len() + unchecked / 10);
        let settle = |probes: &mut Probes, mapping: ListedMapping, asked_at| {
            let probe = Probe::Mapping(mapping.function.clone(), mapping.key.clone());
            if let Some(objects) = probes.remove(&probe) {
                self.compare((&probe, Some(probe::mapping(&mapping.existing))), &objects, asked_at);
            } else if room_for_strangers > 0 {
                room_for_strangers -= 1;
            } else {
                return;
            }
            kept.note(&key, mapping, asked_at);
        };
        let read = |marker| self.session.all_mappings(marker);
        let result = self.pages(probes, (max_pages, unchecked > 0), read, settle).await;
        kept.forget_before(&key, began);
        result
    }

    /// Reads pages until no probe is left, or `to_the_end` of the list.
    async fn pages<T, F: Future<Output = Result<Page<T>, Problem>>>(
        self,
        probes: &mut Probes,
        (max_pages, to_the_end): (usize, bool),
        read: impl Fn(Option<String>) -> F,
        mut settle: impl FnMut(&mut Probes, T, Instant),
    ) -> Result<(), Problem> {
        let (count, began) = (probes.len(), Instant::now());
        let mut marker = None;
        for _ in 0..max_pages.max(2) {
            if probes.is_empty() && !to_the_end {
                break;
            }
            let paced_read = || async {
                self.session.pace_sweep(Quota::Other, "").await;
                let asked_at = Instant::now();
                Ok((read(marker.clone()).await?, asked_at))
            };
            // One of a hundred calls failing must not end the sweep.
            let delays = Duration::from_secs(1)..=Duration::from_secs(4);
            let ((page, next), asked_at) = retry(4, delays, paced_read).await?;
            for item in page {
                settle(probes, item, asked_at);
            }
            if next.is_none() {
                for (probe, objects) in std::mem::take(probes) {
                    self.compare((&probe, None), &objects, began);
                }
                break;
            }
            marker = next;
        }
        if probes.is_empty() {
            return Ok(());
        }
        let message = format!("the list is too long to be worth reading for {count} of them");
        Err(Reason::LimitExceeded.because(message))
    }
}
