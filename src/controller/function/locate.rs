//! Where the function lives, and that it has not moved.

use super::Pass;
use crate::api::function::Lifecycle;
use crate::api::policy::DeletionPolicy;
use crate::api::status::{FunctionStatus, Location};
use crate::aws::Session;
use crate::model::problem::{Problem, Reason};
use crate::plan::deletion::{self, Farewell};

impl Pass<'_> {
    /// The location that the spec and the operator's settings give now.
    pub(super) async fn resolve_location(
        &self,
        spec: &Lifecycle,
    ) -> Result<(Session, Location), Problem> {
        let aws = self.context.aws.session(spec.region.as_deref())?;
        let location = Location {
            account_id: aws.account_id().await?.to_owned(),
            region: aws.region().to_owned(),
            name: spec
                .name
                .clone()
                .unwrap_or_else(|| self.object.key.name.clone()),
        };
        Ok((aws, location))
    }

    /// The way to a location that was noted earlier.
    pub(super) async fn reach(&self, noted: &Location) -> Result<Session, Problem> {
        let aws = self.context.aws.session(Some(&noted.region))?;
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
        spec: &Lifecycle,
    ) -> Result<(Session, Location, FunctionStatus), Problem> {
        let (aws, location) = self.resolve_location(spec).await?;
        let status = &self.object.status;
        let Some(noted) = status
            .inventory
            .location
            .as_ref()
            .filter(|noted| **noted != location)
        else {
            return Ok((aws, location, status.clone()));
        };
        if status.function_arn.is_none() && self.left_nothing_at(noted).await? {
            return Ok((aws, location, FunctionStatus::default()));
        }
        Err(Reason::LocationChanged.because(format!(
            "the function is {noted}, and the spec and the operator's settings now lead to {location}: change them back; to move it, create a second object and delete this one"
        )))
    }

    /// An object that never got its function may have a typo in its name or region corrected.
    async fn left_nothing_at(&self, noted: &Location) -> Result<bool, Problem> {
        let live = self.reach(noted).await?.function(&noted.name).await?;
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
