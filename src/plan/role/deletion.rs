//! What becomes of a managed role when its object is deleted. It goes last, after its function.

use k8s_openapi::jiff::Timestamp;

use super::planner::after_network_clean_up;
use crate::api::policy::DeletionPolicy;
use crate::api::role::RoleNote;
use crate::model::event::EventReason;
use crate::model::problem::{Problem, Reason};
use crate::model::role::name;
use crate::model::role::state::{Aspect, MANAGED_ROLE, Role, RoleWrite, SETTLING};
use crate::model::role::table::is_for_the_network;
use crate::model::step::{Action, Step, Subject};
use crate::model::warning::Warning;

/// A deletion in which nothing but the roles is left.
pub struct Deletion<'a> {
    pub policy: DeletionPolicy,
    pub owner: &'a str,
    pub boundary: Option<&'a String>,
    /// The role of the function, if that stays because it is retained or is someone else's.
    pub role_in_use: Option<&'a str>,
    /// Whether the status has any sign that the function was ever made.
    pub had_function: bool,
    pub now: Timestamp,
}

impl Deletion<'_> {
    /// Returns the step for one role, if it needs one. The note may gain a time to wait for.
    pub fn step(&self, note: &mut RoleNote, role: Option<Role>) -> Result<Option<Step>, Problem> {
        let Some(role) = role else {
            let message = "its role was created a moment ago, and IAM does not show it yet";
            let is_hidden = note.may_be_hidden(self.now);
            return if is_hidden { Err(Reason::Deleting.because(message)) } else { Ok(None) };
        };
        if role.is_elsewhere || role.owner.as_deref() != Some(self.owner) {
            return Ok(None);
        }
        let write = match self.policy {
            // With no function to adopt, only its tag lets the same manifest have it again.
            DeletionPolicy::Retain if self.role_in_use.is_none() => return Ok(None),
            DeletionPolicy::Retain => RoleWrite::Release,
            DeletionPolicy::Delete if self.role_in_use == Some(&note.arn) => return Ok(None),
            DeletionPolicy::Delete => {
                // Without the time of a write, the status was lost, and may have had that sign.
                let was_used = self.had_function || note.changed_at.is_none();
                if was_used && role.document.rights.iter().any(is_for_the_network) {
                    note.delete_after.get_or_insert(after_network_clean_up(self.now));
                }
                wait(note, self.now)?;
                RoleWrite::Delete { role, boundary: self.boundary.cloned() }
            }
        };
        let subject = Subject::Role(note.arn.clone(), Aspect::Upkeep);
        let action = Action::Role { arn: note.arn.clone(), write: Box::new(write) };
        Ok(Some(Step::new(subject, action, vec![MANAGED_ROLE.into()])))
    }
}

/// Fails while only time can take a deletion further, so that it makes no call meanwhile.
pub fn wait(note: &RoleNote, now: Timestamp) -> Result<(), Problem> {
    let name = name::of(&note.arn);
    if note.removed.is_some() && note.left_of(SETTLING, now).is_some() {
        return Err(Reason::Deleting.because(format!("IAM is deleting the role {name}")));
    }
    match note.delete_after.as_ref().filter(|due| now < due.0) {
        Some(due) => Err(Reason::Deleting.because(format!(
            "the function is gone, and its role {name} is kept until {}, as Lambda needs it to \
             delete network interfaces: wait, or write deletionPolicy: Retain to leave the role \
             behind and let the object go now",
            due.0
        ))),
        None => Ok(()),
    }
}

/// Says that a role stays, because the object may no longer have any call to IAM made.
pub fn left_behind(arn: &str, cure: &str) -> Warning {
    let message = format!(
        "role {} is left as it is, as no permissions boundary is set for this object any more: \
         {cure}",
        name::of(arn)
    );
    Warning::new(EventReason::RoleKept, &message)
}
