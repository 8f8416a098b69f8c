//! Decides, from why a reconcile runs, which calls it may save. `target/observer.rs` saves them.

use std::time::Duration;

use tokio::time::Instant;

use crate::api::status::FunctionStatus;
use crate::model::attachment::Kind;
use crate::model::fingerprint::Fingerprint;
use crate::model::function::{Desired, Live};
use crate::model::outcome::Outcome;
use crate::model::problem::{Class, Reason};
use crate::model::rollout::GuardReport;
use crate::plan::warns_of_public_access;
use crate::reconcile::reconciliation::Reconciliation;
use crate::target::Savings;
use crate::target::recent::MAX_AGE;
use crate::target::survey::{Knowledge, Survey};

/// A resync lists the versions once in so many times, for what nothing else would show.
const RESYNCS_BETWEEN_LISTS: std::ops::Range<u8> = 10..30;
/// After a setback, what was put off is read this soon.
const READ_THE_REST_WITHIN: Duration = Duration::from_secs(1);

/// Why a function is reconciled.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// It is ready, and nothing is known to have changed.
    Resync,
    /// A change is to be made or is under way, and nothing has gone wrong.
    Change,
    /// A check was asked for, there is a sign of drift, or something has gone wrong.
    FullCheck,
}

impl Knowledge for Reconciliation<'_, FunctionStatus> {
    fn guard_report(&self) -> GuardReport {
        self.context.canaries.report(&self.object.key, (self.context.clock)())
    }

    fn savings(&self, desired: &Desired, live: Option<&Live>) -> Savings<'_> {
        let purpose = self.purpose(desired);
        let listed = &self.context.listed_mappings;
        let status = &self.object.status;
        // For any other function, the policy would double the cost of a resync.
        let has_aliases = desired.attachments.keys().any(|key| key.kind == Kind::Alias);
        let may_be_public = self.trigger.is_alerted
            || status.warnings.iter().any(|warning| warns_of_public_access(warning));
        let revision = live.map(|live| Fingerprint::of(&live.revision));
        let versions_are_as_listed =
            (self.memory.version_list).is_none_or(|(when_ready, resyncs_left)| {
                Some(when_ready) == revision && resyncs_left > 0
            });
        Savings {
            may_put_off: purpose == Purpose::Change,
            may_skip_version_list: purpose == Purpose::Resync
                && versions_are_as_listed
                && status.inventory.kept_versions.is_empty(),
            listed_mappings: match purpose {
                Purpose::Resync => Some((listed, self.resync / 2)),
                Purpose::Change => Some((listed, MAX_AGE)),
                Purpose::FullCheck => None,
            },
            reads_other_policies: has_aliases || desired.controls_access() || may_be_public,
            has_backlog: self.trigger.has_backlog,
        }
    }
}

impl Reconciliation<'_, FunctionStatus> {
    fn purpose(&self, desired: &Desired) -> Purpose {
        let status = &self.object.status;
        let asked = &self.info.requested_at;
        if self.trigger.is_alerted
            || (asked.is_some() && *asked != status.health.last_handled_reconcile_at)
        {
            return Purpose::FullCheck;
        }
        let artifact = desired.artifact.as_ref().ok().and_then(Option::as_ref);
        let running = status.code.code_sha256.as_ref().and_then(|text| text.parse().ok());
        let has_new_code = artifact.is_some_and(|artifact| Some(artifact.digest) != running);
        match status.health.ready_at(self.info.generation) {
            Some(ready) if ready.status == "True" && !has_new_code && !self.has_new_values => {
                Purpose::Resync
            }
            Some(ready)
                if ready.status != "True" && ready.reason != Reason::Progressing.as_str() =>
            {
                Purpose::FullCheck
            }
            Some(_) | None => Purpose::Change,
        }
    }
}

/// Notes for how many resyncs the list of versions can be done without. Publishing changes the
/// function's revision, and so ends that sooner.
pub fn note_version_list(this: &mut Reconciliation<FunctionStatus>, survey: &Survey) {
    let Some(live) = &survey.observed.function else { return };
    let has_nothing_to_prune = survey.observed.versions.as_ref().is_ok_and(|it| it.old.is_empty());
    let resyncs_left = match this.memory.version_list {
        _ if !has_nothing_to_prune => 0,
        Some((_, left)) if survey.has_skipped_version_list => left.saturating_sub(1),
        Some(_) | None => fastrand::u8(RESYNCS_BETWEEN_LISTS),
    };
    this.memory.version_list = Some((Fingerprint::of(&live.revision), resyncs_left));
}

/// Fits the requeue to the reads that are still to be made. `began` is when the survey did.
pub fn schedule_next_reads(
    this: &Reconciliation<FunctionStatus>,
    outcome: &mut Outcome,
    is_partial: bool,
    began: Instant,
) {
    if is_partial && outcome.problems().iter().any(|problem| problem.class() != Class::Progress) {
        outcome.look_again_within(READ_THE_REST_WITHIN);
    }
    let Some(look) = this.memory.recent.next_look_at_mappings(began) else { return };
    outcome.look_again_within(look - Instant::now());
    for (subject, problem) in &mut outcome.findings {
        let is_of_a_mapping = subject.attachment().is_some_and(|key| key.kind == Kind::Mapping);
        if is_of_a_mapping && problem.class() == Class::Progress {
            problem.polled = false;
        }
    }
}
