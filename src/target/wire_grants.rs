//! What the grants say of wires.
//!
//! A wire that is refused is blocked alone, so that it holds up no release of code. To remove one
//! that the object has claimed takes only a grant that reaches its service: a tenant must be able
//! to keep to a grant that has been narrowed.

use super::grants::{Grants, Needs, borrowed};
use crate::api::account::Grant;
use crate::model::attachment::{Declared, Key, Kind};
use crate::model::problem::{Problem, Reason};
use crate::model::role::allowance::{Allowance, Excess};
use crate::model::role::name;
use crate::model::role::state::Role;
use crate::model::wire::kind::WireKind;
use crate::model::wire::value::Wire;
use crate::model::wire::{grant, role};

impl Grants {
    /// Blocks each declared wire that is not allowed.
    pub fn block_refused_wires(&self, declared: &mut Declared) {
        for (key, wanted) in declared {
            if let Some(Err(problem)) = wanted.wire().map(|wire| self.check_wire(key, wire)) {
                let message = format!("spec.{}: {}", wanted.path, problem.message);
                wanted.value = Err(problem.reason.because(message));
            }
        }
    }

    pub(super) fn check_wire(&self, key: &Key, wire: &Wire) -> Result<(), Problem> {
        self.check_reach(key.kind)?;
        if let Some(schedule) = wire.schedule() {
            let arn = schedule.role_arn.as_deref().unwrap_or_default();
            if !role::is_used_by(&self.location, schedule) && name::is_managed(arn) {
                return Err(borrowed(&format!("the role {arn}"), "leave roleArn out"));
            } else if name::is_managed(arn) && self.account.is_none() {
                self.check_reach(Kind::ScheduleRole)?;
            }
        }
        self.any_grant(|grant| grant::allows(grant, &self.location, key, wire))
    }

    /// Checks that the operator may call the service of this kind for the object.
    pub(super) fn check_reach(&self, kind: Kind) -> Result<(), Problem> {
        self.check_triggers_are_on()?;
        let wire = kind.wire().unwrap_or(WireKind::Schedule);
        self.any_grant(|grant| grant::reaches(grant, wire))?;
        if kind == Kind::ScheduleRole && self.schedule_allowance().is_none() {
            return Err(Reason::NotAllowed.because(
                "a schedule with no roleArn gets a managed role, and no permissions boundary is \
                 set for those: write roleArn, or have one set (--role-boundary, or in a grant \
                 managedRoles.permissionsBoundary)",
            ));
        }
        Ok(())
    }

    /// The planner has seen to this. It is checked again because IAM is at stake.
    pub(super) fn check_schedule_role(&self, role: &Role) -> Result<(), Problem> {
        let is_allowed = self.schedule_allowance().is_some_and(|allowance| {
            (allowance.boundary.is_none() || allowance.boundary == role.boundary)
                && allowance.admits(&role.document.rights, &role.policies)
        });
        let excess = Excess { what: "such a role for schedules".into(), list: "managedRoles" };
        if is_allowed { Ok(()) } else { Err(self.refusal(&excess)) }
    }

    pub fn schedule_allowance(&self) -> Option<Allowance> {
        match self.account {
            Some(_) => Allowance::of_grants(self.fitting(Needs::default()), &self.location),
            None => self.allowance().cloned(),
        }
    }

    /// With no account, there is no grant to ask.
    fn any_grant(&self, check: impl Fn(&Grant) -> Result<(), Excess>) -> Result<(), Problem> {
        let verdicts = self.fitting(Needs::default()).map(check);
        let verdict = verdicts.reduce(|first, next| if next.is_ok() { next } else { first });
        verdict.unwrap_or(Ok(())).map_err(|excess| self.refusal(&excess))
    }

    fn refusal(&self, Excess { what, list }: &Excess) -> Problem {
        let account = self.account.as_ref().map_or("", |(account, _)| account);
        Reason::NotAllowed.because(format!(
            "no grant of AWSAccount {account} allows namespace {} {what}: keep to a grant, or ask \
             for one that has it in {list}",
            self.namespace
        ))
    }
}
