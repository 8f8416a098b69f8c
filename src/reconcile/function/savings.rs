//! Decides, from why a reconcile runs, which calls it may save. `target/observer.rs` saves them.

use std::time::Duration;

use tokio::time::Instant;

use crate::api::rollout::RolloutNote;
use crate::api::status::FunctionStatus;
use crate::model::attachment::{Found, Kind};
use crate::model::fingerprint::Fingerprint;
use crate::model::function::{Desired, Live, Observed};
use crate::model::outcome::Outcome;
use crate::model::problem::{Class, Problem, Reason};
use crate::model::rollout::GuardReport;
use crate::model::step::Subject;
use crate::model::wire::kind::WireKind;
use crate::plan::warns_of_public_access;
use crate::reconcile::memory::{KnownVersions, LastRoleCheck};
use crate::reconcile::reconciliation::Reconciliation;
use crate::target::recent::MAX_AGE;
use crate::target::survey::Knowledge;
use crate::target::{RoleCheck, Savings, SharedAge};

/// One resync in so many lists the versions, for what nothing else would show.
const LISTS_VERSIONS_ONE_IN: u8 = 20;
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
        let may_be_public = self.is_in_doubt()
            || status.warnings.iter().any(|warning| warns_of_public_access(warning));
        // Publishing changes the revision. The first checks after a start have no calls to spare.
        let revision = live.map(|live| Fingerprint::of(&live.revision));
        let versions_are_as_listed = match self.memory.versions {
            KnownVersions::NotYet => true,
            KnownVersions::NoneToPruneAt(then) => {
                Some(then) == revision && fastrand::u8(..LISTS_VERSIONS_ONE_IN) > 0
            }
            KnownVersions::MayHaveSomeToPrune => false,
        };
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
            role_check: self.role_check(desired, live),
            shared: Some(self.shared_age(purpose)),
        }
    }
}

impl Reconciliation<'_, FunctionStatus> {
    /// Whether there is a sign of drift, or a person has asked for a check.
    fn is_in_doubt(&self) -> bool {
        self.memory.is_alerted
            || self.object.status.health.owes_check(self.info.requested_at.as_ref())
    }

    /// A resync takes any answer that is newer than the object's last reconcile. So what several
    /// functions share is read once in each interval, and none of them relies on one answer twice.
    fn shared_age(&self, purpose: Purpose) -> SharedAge {
        let now = Instant::now();
        let ago = |age| now.checked_sub(age).unwrap_or(now);
        let since_last = |age| {
            let just_after = self.memory.ended_at.map(|at| at + Duration::from_millis(1));
            just_after.map_or(ago(age), |at| at.clamp(ago(age), now))
        };
        let both = |since| SharedAge { to_confirm: since, to_act: since };
        match purpose {
            Purpose::Resync => {
                SharedAge { to_confirm: since_last(self.resync), to_act: since_last(MAX_AGE) }
            }
            Purpose::Change => both(ago(MAX_AGE)),
            Purpose::FullCheck if self.is_in_doubt() => both(now),
            Purpose::FullCheck => both(since_last(MAX_AGE)),
        }
    }

    /// No change to a function waits for a check of a role that is in order.
    fn role_check(&self, desired: &Desired, live: Option<&Live>) -> RoleCheck {
        if self.object.status.health.owes_check(self.info.requested_at.as_ref()) {
            return RoleCheck::Always;
        }
        let is_changing = |live: &Live| live.activity.is_busy() || self.has_new_code(desired);
        let purpose = self.purpose(desired);
        let status = &self.object.status;
        // The step of a canary can outlast many resyncs.
        let is_in_a_rollout = status.health.ready_at(self.info.generation).is_some()
            && status.inventory.rollouts.iter().any(RolloutNote::is_under_way);
        // An object that is not ready is looked at far more often than its role needs to be.
        let serves_for = match purpose {
            Purpose::Resync => Duration::ZERO,
            Purpose::Change => self.resync / 2,
            Purpose::FullCheck => MAX_AGE,
        };
        match self.memory.last_role_check {
            _ if purpose == Purpose::Change && !is_in_a_rollout => RoleCheck::Never,
            _ if self.has_new_values || live.is_some_and(is_changing) => RoleCheck::Never,
            LastRoleCheck::Failed => RoleCheck::Again,
            LastRoleCheck::PassedAt(at) if at.elapsed() < serves_for => RoleCheck::Never,
            LastRoleCheck::PassedAt(_) | LastRoleCheck::NotYet => RoleCheck::IfThereIsRoom,
        }
    }

    fn has_new_code(&self, desired: &Desired) -> bool {
        let artifact = desired.artifact.as_ref().ok().and_then(Option::as_ref);
        let running = self.object.status.code.code_sha256.as_ref();
        let running = running.and_then(|text| text.parse().ok());
        artifact.is_some_and(|artifact| Some(artifact.digest) != running)
    }

    fn purpose(&self, desired: &Desired) -> Purpose {
        let status = &self.object.status;
        if self.is_in_doubt() {
            return Purpose::FullCheck;
        }
        let has_new_code = self.has_new_code(desired);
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

/// Notes what the next reconcile need not read again, and what it must.
pub fn note_reads(this: &mut Reconciliation<FunctionStatus>, observed: &Observed) {
    this.memory.versions = match (&observed.function, &observed.versions) {
        (Some(live), Ok(versions)) if versions.old.is_empty() => {
            KnownVersions::NoneToPruneAt(Fingerprint::of(&live.revision))
        }
        _ => KnownVersions::MayHaveSomeToPrune,
    };
    if observed.roles.read.values().any(Result::is_err) {
        this.memory.last_role_check = LastRoleCheck::Failed;
    } else if !observed.roles.read.is_empty() {
        this.memory.last_role_check = LastRoleCheck::PassedAt(Instant::now());
    }
    let may_pass = |found: &Found| {
        found.unread().any(|key| found.get(key).is_err_and(|it| it.class() == Class::Retry))
    };
    this.memory.is_alerted &= may_pass(&observed.attachments) || may_pass(&observed.other_policies);
}

/// Fits the requeue to the reads that are still to be made. `began` is when the survey did.
pub fn schedule_next_reads(
    this: &Reconciliation<FunctionStatus>,
    outcome: &mut Outcome,
    observed: &Observed,
    began: Instant,
) {
    // Checks that fell due together, as after a start, are spread out until IAM has room for each.
    if observed.roles.found_no_room {
        outcome.look_again_within(this.resync.mul_f64(fastrand::f64().max(0.05)));
    }
    if observed.is_partial
        && outcome.problems().iter().any(|problem| problem.class() != Class::Progress)
    {
        outcome.look_again_within(READ_THE_REST_WITHIN);
    }
    // Its owner may be giving it up in the same sync, and until it is taken its requests fail.
    let is_a_taken_route = |(subject, problem): &(Subject, Problem)| {
        problem.reason == Reason::NotOwned
            && subject.attachment().is_some_and(|key| key.kind == Kind::Wire(WireKind::Route))
    };
    if outcome.findings.iter().any(is_a_taken_route) {
        let mut conditions = this.object.status.health.conditions.iter();
        let since = conditions.find(|it| it.type_ == "Stalled").map(|it| it.last_transition_time.0);
        let waited = since.map(|since| this.info.now.duration_since(since).unsigned_abs());
        outcome.look_again_within(waited.unwrap_or_default().clamp(READ_THE_REST_WITHIN, MAX_AGE));
    }
    let Some(look) = this.memory.recent.next_look_at_mappings(began) else { return };
    let mut is_awaited = false;
    for (subject, problem) in &mut outcome.findings {
        let is_of_a_mapping = subject.attachment().is_some_and(|key| key.kind == Kind::Mapping);
        if is_of_a_mapping && problem.class() == Class::Progress {
            is_awaited |= std::mem::take(&mut problem.polled);
        }
    }
    // The busy mapping may be someone else's.
    if is_awaited {
        outcome.look_again_within(look - Instant::now());
    }
}
