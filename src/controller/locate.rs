//! Where a function or a layer lives, and that it has not moved.

use super::access::Access;
use super::pass::{Pass, Reconcile};
use crate::api::function::Lifecycle;
use crate::api::status::{Inventory, Location};
use crate::aws::Session;
use crate::model::problem::{Problem, Reason};

impl<Status: Reconcile> Pass<'_, Status> {
    /// The name in AWS.
    pub fn name<'a>(&'a self, spec: &'a Lifecycle) -> &'a str {
        spec.name.as_deref().unwrap_or(&self.object.key.name)
    }

    /// The location that the spec, the account and the operator's settings give now.
    async fn resolve_location(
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

    /// Also says whether the notes are about another location, and so are void. `exists` is whether
    /// AWS has ever confirmed the thing.
    pub async fn locate(
        &self,
        access: &Access,
        spec: &Lifecycle,
        inventory: &Inventory,
        exists: bool,
    ) -> Result<(Session, Location, bool), Problem> {
        let (aws, location) = self.resolve_location(access, spec).await?;
        match inventory.location.as_ref().filter(|noted| **noted != location) {
            None => Ok((aws, location, false)),
            // An object that never got anything may have a typo in its name or account corrected.
            Some(_) if !may_exist(inventory, exists) => Ok((aws, location, true)),
            Some(noted) => Err(Reason::LocationChanged.because(format!(
                "it is {noted}, and the spec, its account and the operator's settings now lead to {location}: change them back; to move it, create a second object and delete this one"
            ))),
        }
    }

    /// Where to clean up: the location that was noted, whatever the spec says now.
    pub async fn locate_for_deletion(
        &self,
        access: &Access,
        spec: &Lifecycle,
        inventory: &Inventory,
        exists: bool,
    ) -> Result<(Session, Location), Problem> {
        // An object that was restored from a backup has a finalizer and no status.
        let Some(noted) = inventory.location.clone() else {
            return self.resolve_location(access, spec).await;
        };
        let aws = access.session(&self.context.aws, Some(&noted.region)).await;
        let account_id = aws.account_id().await?.to_owned();
        if account_id != noted.account_id && may_exist(inventory, exists) {
            return Err(Reason::LocationChanged.because(format!(
                "it is {noted}, and the credentials now lead to account {account_id}: restore them, or write deletionPolicy: Retain"
            )));
        }
        Ok((aws, Location { account_id, ..noted }))
    }
}

/// A creation that AWS refused leaves no note.
fn may_exist(inventory: &Inventory, exists: bool) -> bool {
    exists || inventory.creating_since.is_some()
}
