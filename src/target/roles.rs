//! Reads a function's managed roles, with no call to IAM that the plan can do without.
//!
//! A role that is not known to be in order is read before anything is planned. One that is, is read
//! last: when something can be taken from it, or as a routine check for drift.

use crate::api::policy::ManagementPolicy;
use crate::api::status::FunctionStatus;
use crate::aws::Session;
use crate::model::plan::Plan;
use crate::model::problem::{Problem, Reason};
use crate::model::role::name;
use crate::model::role::state::Roles;
use crate::model::step::Subject;
use crate::model::version::Version;
use crate::plan::reads::put_off;
use crate::plan::role::choice::Function;

/// Whether a role that is in order is checked for drift.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum RoleCheck {
    Never,
    /// It is left for another time if IAM's quota has no room.
    IfThereIsRoom,
    /// The last one failed, so one that finds no room fails too.
    Again,
    #[default]
    Always,
}

pub struct RoleReader<'a> {
    aws: &'a Session,
    function: Function<'a>,
    status: &'a FunctionStatus,
    check: RoleCheck,
    versions: Option<Vec<Version>>,
    pub roles: Roles,
}

impl<'a> RoleReader<'a> {
    pub async fn start(
        aws: &'a Session,
        (function, status): (Function<'a>, &'a FunctionStatus),
        check: RoleCheck,
    ) -> Result<Self, Problem> {
        let roles = Roles { arns: function.known_roles(&[]), ..Roles::default() };
        let mut this = Self { aws, function, status, check, versions: None, roles };
        let Some(allowance) = &function.desired.role.allowance else {
            this.check = RoleCheck::Never;
            return Ok(this);
        };
        // With no status, only a version shows a role that the function is moving away from.
        let may_write = function.desired.policy.management != ManagementPolicy::Observe;
        if may_write && allowance.boundary.is_some() && status.inventory.location.is_none() {
            this.roles.arns = function.known_roles(this.versions().await?);
        }
        this.read_what_is_not_in_order().await?;
        Ok(this)
    }

    /// Makes the reads that `plan` asks for, or else the routine check. Returns false if it made
    /// none.
    pub async fn read_more(&mut self, plan: &Plan) -> Result<bool, Problem> {
        let check = std::mem::replace(&mut self.check, RoleCheck::Never);
        let before = self.roles.read.len();
        for arn in self.roles.arns.clone() {
            let is_asked_for = plan.obstacles.iter().any(|(subject, problem)| {
                matches!(subject, Subject::Role(of, _) if *of == arn) && *problem == put_off()
            });
            let answer = match check {
                _ if !self.function.is_worth_reading(&self.roles, &arn) => None,
                _ if is_asked_for => Some(self.aws.role(&arn).await),
                RoleCheck::Always => Some(self.aws.role(&arn).await),
                RoleCheck::Again => {
                    self.aws.role_if_there_is_room(&arn).await.or(Some(Err(no_room(&arn))))
                }
                RoleCheck::IfThereIsRoom => {
                    let answer = self.aws.role_if_there_is_room(&arn).await;
                    self.roles.found_no_room |= answer.is_none();
                    answer
                }
                RoleCheck::Never => None,
            };
            self.roles.read.extend(answer.map(|answer| (arn, answer)));
        }
        if self.roles.read.len() == before {
            return Ok(false);
        }
        self.read_what_is_not_in_order().await?;
        Ok(true)
    }

    /// Each answer can change which role is the current one, and so what is asked of the others.
    async fn read_what_is_not_in_order(&mut self) -> Result<(), Problem> {
        let function = self.function;
        loop {
            if function.desired.role.wanted.is_some() {
                let current = match function.newest_role(&self.roles) {
                    Some(newest) => newest,
                    None => function.next_role(self.versions().await?),
                };
                self.roles.arns.insert(current.clone());
                self.roles.current = Some(current);
            }
            let roles = &self.roles;
            let is_due = |arn: &&String| {
                function.is_worth_reading(roles, arn) && !function.is_in_order(roles, arn)
            };
            let Some(arn) = roles.arns.iter().rfind(is_due).cloned() else { return Ok(()) };
            let answer = self.aws.role(&arn).await;
            self.roles.read.insert(arn, answer);
        }
    }

    async fn versions(&mut self) -> Result<&[Version], Problem> {
        let Function { desired, live, .. } = self.function;
        if self.versions.is_none() && live.is_some_and(|live| desired.needs_versions(live)) {
            self.versions =
                Some(self.aws.list_versions(&desired.location.name, self.status).await?);
        }
        Ok(self.versions.as_deref().unwrap_or_default())
    }
}

fn no_room(arn: &str) -> Problem {
    let message = format!(
        "could not check role {}, as IAM's quota has no room for it: it is tried again",
        name::of(arn)
    );
    Reason::Throttled.because(message).unsure()
}
