//! The state of the plan for one role while it is made.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;

use super::choice::{Function, Use};
use crate::api::policy::ManagementPolicy;
use crate::api::role::RoleNote;
use crate::model::event::EventReason;
use crate::model::function::Observed;
use crate::model::plan::Plan;
use crate::model::problem::{Problem, Reason};
use crate::model::role::allowance::Allowance;
use crate::model::role::document::Trusted;
use crate::model::role::name;
use crate::model::role::state::{Aspect, MANAGED_ROLE, NETWORK_CLEAN_UP, Role, RoleWrite};
use crate::model::step::{Action, Step, Subject};
use crate::model::warning::Warning;
use crate::plan::reads::put_off;

pub struct Planner<'a> {
    pub plan: &'a mut Plan,
    pub function: Function<'a>,
    pub observed: &'a Observed,
    pub allowance: Allowance,
    pub arn: &'a str,
    pub use_: Use,
    pub note: RoleNote,
    /// Whether the note goes into the inventory.
    pub is_noted: bool,
    /// False once the role is known to be someone else's.
    pub is_ours: bool,
}

/// Returns when Lambda is taken to have deleted the network interfaces that are unused `now`.
pub fn after_network_clean_up(now: Timestamp) -> Time {
    let end = now.checked_add(NETWORK_CLEAN_UP).unwrap_or(now);
    Time(Timestamp::from_second(end.as_second()).unwrap_or(end))
}

impl Planner<'_> {
    pub fn obstruct(&mut self, aspect: Aspect, problem: Problem) {
        self.plan.obstacles.push((Subject::Role(self.arn.into(), aspect), problem));
    }

    pub fn step(&self, aspect: Aspect, write: RoleWrite) -> Step {
        let action = Action::Role { arn: self.arn.into(), write: Box::new(write) };
        Step::new(Subject::Role(self.arn.into(), aspect), action, vec![MANAGED_ROLE.into()])
    }

    /// Puts a step ahead of those of the function, but behind one that rolls an alias back.
    pub fn add_first(&mut self, step: Step) {
        let steps = &mut self.plan.steps;
        let is_of_an_alias =
            |other: &&Step| other.subject.attachment().is_some_and(|key| key.qualifier.is_some());
        steps.insert(steps.iter().take_while(is_of_an_alias).count(), step);
    }

    /// Whether there is any sign of the role. A name that was only tried is not noted, or a
    /// deletion would wait for an IAM that has never been written to. Nor is one that only `role`
    /// has named, which may be of an earlier function of this name.
    pub fn is_known_of(&self) -> bool {
        self.use_ == Use::Retired
            || self.function.note(self.arn).is_some()
            || self.function.runs_as(self.arn)
    }

    pub fn only_observes(&self) -> bool {
        self.function.desired.policy.management == ManagementPolicy::Observe
    }

    /// Whether a step could run now. Until one can, no wait for it begins.
    pub fn may_write(&self) -> bool {
        !self.only_observes() && !self.function.is_unowned()
    }

    /// A role keeps its boundary while a grant that has that one allows the spec. Under another
    /// grant's, it could not keep the rights that older versions need.
    pub fn keep_boundary_of(&mut self, live: &Role) {
        let wanted = self.function.wanted(self.use_);
        let fits = |allowance: &Allowance| wanted.is_none_or(|it| allowance.check(it).is_ok());
        if live.boundary != self.allowance.boundary
            && let Some(allowance) = self.allowance.under(live.boundary.as_ref()).filter(fits)
        {
            self.allowance = allowance;
        }
    }

    /// Returns the role as it should be, with no rights yet.
    pub fn bare_role(&self, live: Option<&Role>) -> Role {
        Role {
            owner: Some(self.function.desired.policy.owner.clone()),
            boundary: self.allowance.boundary.clone().or_else(|| live?.boundary.clone()),
            trusted: Some(Trusted::Lambda),
            ..Role::default()
        }
    }

    /// Whether code or settings from before the spec may still get traffic.
    pub fn runs_old_content(&self) -> bool {
        let waits = self.plan.waits();
        let subjects = super::keeping::content(self.function.desired);
        subjects.iter().any(|subject| waits.is_open(subject))
    }

    /// Plans for a role that is in order and has not been read. It asks for the read once something
    /// can be taken from the role.
    pub fn keep_unread(&mut self) {
        if self.use_ == Use::Named {
            return;
        }
        let has_network = self.note.network_until.is_some();
        let awaits_network = has_network && self.awaits_network_clean_up();
        if self.note.has_more.is_none() && has_network == awaits_network {
            return;
        }
        if self.runs_old_content() {
            self.keep_until(super::keeping::NO_OLD_CONTENT);
        } else {
            self.obstruct(Aspect::Upkeep, put_off());
        }
    }

    /// Says that the role keeps what the spec no longer needs, and until when.
    pub fn keep_until(&mut self, when: &str) {
        let name = name::of(self.arn);
        let message = if self.use_ == Use::Retired {
            format!("the old role {name} is kept until {when}")
        } else {
            format!("role {name} keeps rights that the spec no longer needs until {when}")
        };
        let problem = Reason::Progressing.because(message).unpolled().consequence();
        self.obstruct(Aspect::Kept, problem);
        // A rollback may go back to a version that is in the network.
        if self.plan.inventory.rollouts.iter().any(|note| note.back_to.is_some()) {
            self.note.network_until = None;
        }
    }

    /// Starts the wait for Lambda to delete network interfaces, if it has not begun, and says
    /// whether it goes on. The object is ready meanwhile, as no sync should wait so long.
    pub fn awaits_network_clean_up(&mut self) -> bool {
        let now = self.function.now;
        let until = self.note.network_until.get_or_insert(after_network_clean_up(now)).0;
        if now >= until {
            return false;
        }
        self.plan.look_again_within(until.duration_since(now).unsigned_abs());
        let message = format!(
            "role {} keeps its rights in EC2 until {until}, as Lambda needs them to delete \
             network interfaces",
            name::of(self.arn)
        );
        self.plan.warnings.push(Warning::new(EventReason::RoleKept, &message));
        true
    }
}
