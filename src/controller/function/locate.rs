//! Where the function lives, that it may, and that it has not moved.

use super::Pass;
use crate::api::FINALIZER;
use crate::api::function::Lifecycle;
use crate::api::policy::DeletionPolicy;
use crate::api::status::{FunctionStatus, Location};
use crate::aws::Session;
use crate::controller::access::Access;
use crate::model::function::{Desired, Live};
use crate::model::grant::{Name, Request};
use crate::model::problem::{Problem, Reason};
use crate::plan::deletion::{self, Farewell};

impl Pass<'_> {
    fn name<'a>(&'a self, spec: &'a Lifecycle) -> &'a str {
        spec.name.as_deref().unwrap_or(&self.object.key.name)
    }

    fn request<'a>(&'a self, name: &'a str, roles: &[&'a str]) -> Request<'a> {
        Request {
            namespace: &self.object.key.namespace,
            name: Name::Function(name),
            roles: roles.to_vec(),
        }
    }

    /// Holds the object against its account's grants. This comes before any call to AWS.
    pub(super) async fn admit(&self, spec: &Lifecycle, roles: &[&str]) -> Result<Access, Problem> {
        let in_use = self.object.has_finalizer(FINALIZER);
        self.access(spec, &self.request(self.name(spec), roles), in_use).await
    }

    /// Code could come to run as the role that the function has now, if that role is ignored or the
    /// function is still to be adopted. So that role must be granted too.
    pub(super) fn admit_live_role(
        &self,
        access: &Access,
        desired: &Desired,
        live: &Live,
    ) -> Result<(), Problem> {
        let policy = &desired.policy;
        let foreign =
            live.marks.as_ref().is_ok_and(|marks| marks.owner.as_ref() != Some(&policy.owner));
        if foreign || policy.ignored.covers("role") {
            access.check(
                &self.request(&desired.location.name, &[&desired.config.role, &live.config.role]),
            )?;
        }
        Ok(())
    }

    /// The location that the spec, the account and the operator's settings give now.
    pub(super) async fn resolve_location(
        &self,
        access: &Access,
        spec: &Lifecycle,
    ) -> Result<(Session, Location), Problem> {
        let aws = access.session(&self.context.aws, spec.region.as_deref()).await;
        let location = Location {
            account_id: aws.account_id().await?.to_owned(),
            region: aws.region().to_owned(),
            name: self.name(spec).to_owned(),
        };
        Ok((aws, location))
    }

    /// The way to a location that was noted earlier.
    pub(super) async fn reach(
        &self,
        access: &Access,
        noted: &Location,
    ) -> Result<Session, Problem> {
        let aws = access.session(&self.context.aws, Some(&noted.region)).await;
        let account_id = aws.account_id().await?;
        if account_id != noted.account_id {
            return Err(Reason::LocationChanged.because(format!(
                "the function is {noted}, and the credentials now lead to account {account_id}: restore them, or write deletionPolicy: Retain and delete this object"
            )));
        }
        Ok(aws)
    }

    /// Also returns the status to plan from, which is blank if it was about another location.
    pub(super) async fn locate(
        &self,
        access: &Access,
        spec: &Lifecycle,
    ) -> Result<(Session, Location, FunctionStatus), Problem> {
        let (aws, location) = self.resolve_location(access, spec).await?;
        let status = &self.object.status;
        let Some(noted) = status.inventory.location.as_ref().filter(|noted| **noted != location)
        else {
            return Ok((aws, location, status.clone()));
        };
        if status.function_arn.is_none() && self.left_nothing_at(access, noted).await? {
            return Ok((aws, location, FunctionStatus::default()));
        }
        Err(Reason::LocationChanged.because(format!(
            "the function is {noted}, and the spec, its account and the operator's settings now lead to {location}: change them back; to move it, create a second object and delete this one"
        )))
    }

    /// An object that never got its function may have a typo in its name or region corrected.
    async fn left_nothing_at(&self, access: &Access, noted: &Location) -> Result<bool, Problem> {
        let live = self.reach(access, noted).await?.function(&noted.name).await?;
        let (owner, inventory) = (self.object.owner(), &self.object.status.inventory);
        match deletion::plan(
            DeletionPolicy::Delete,
            &owner,
            live.as_ref(),
            inventory,
            self.moment.now,
        ) {
            Farewell::Done => Ok(true),
            Farewell::Do(_) => Ok(false),
            Farewell::Wait(problem) if problem.unsure => Err(problem),
            Farewell::Wait(_) => Err(Reason::Progressing
                .because(format!("waiting to learn whether {noted} is this object's"))),
        }
    }
}
