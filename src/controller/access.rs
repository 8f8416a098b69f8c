//! Which credentials an object gets, and whether it may have them. Nothing here calls AWS.

use super::account::finalizer_for;
use super::key::{Key, Kind};
use super::object::Object;
use super::pass::{Pass, Reconcile};
use crate::api::FINALIZER;
use crate::api::account::{AccountSpec, AccountStatus};
use crate::api::function::Lifecycle;
use crate::aws::{Aws, Role, Session};
use crate::model::grant::{self, Denial, Name, Request};
use crate::model::problem::{Problem, Reason};

/// The `AWSAccount` that an object names, if it names one.
pub struct Access(Option<(String, AccountSpec)>);

impl<Status: Reconcile> Pass<'_, Status> {
    pub async fn access(&self, spec: &Lifecycle, request: &Request<'_>) -> Result<Access, Problem> {
        let Some(name) = spec.account_ref.as_ref().map(|account| &account.name) else {
            if self.context.settings.require_account {
                return Err(Reason::NotAllowed.because(
                    "this operator runs with --require-account: write spec.accountRef with the name of an AWSAccount; deletionPolicy: Retain lets the object go without one",
                ));
            }
            return Ok(Access(None));
        };
        let key = Key::new(Kind::Account, "", name);
        self.context.dependents.add(self.object.key, key.address());
        let missing = |state: &str| {
            let message = format!(
                "waiting for AWSAccount {name}, which spec.accountRef names and which {state}"
            );
            Reason::DependencyMissing.because(message).unpolled()
        };
        let account = Object::<AccountStatus>::fetch(self.context, &key).await?;
        let mut account = account.ok_or_else(|| missing("does not exist: have it created"))?;

        let access = Access(Some((name.clone(), account.spec()?)));
        access.check(request)?;
        match account.deleted_at() {
            None => {
                account.set_finalizer(&finalizer_for(request.namespace), true).await?;
            }
            // Its finalizer says that the object may already have something in the account.
            Some(_) if self.object.has_finalizer(FINALIZER) => {}
            Some(_) => return Err(missing("is being deleted: name another")),
        }
        Ok(access)
    }
}

impl Access {
    pub fn new(account: Option<(String, AccountSpec)>) -> Self {
        Self(account)
    }

    pub fn check(&self, request: &Request) -> Result<(), Problem> {
        let Some((account, spec)) = &self.0 else {
            return Ok(());
        };
        grant::check(&spec.grants, request).map_err(|denial| {
            let what = match (denial, request.name) {
                (Denial::Namespace, _) => "anything".into(),
                (Denial::Name, Name::Function(name)) => format!("the function name {name}"),
                (Denial::Name, Name::Layer(name)) => format!("the layer name {name}"),
                (Denial::Role, _) => format!("the role {} under this name", request.role.unwrap_or_default()),
                // The role of a function that may be someone else's is not given away.
                (Denial::LiveRole, _) => "the role that the function has in AWS now".into(),
                (Denial::LogGroup, _) => format!("to manage the log group {}", request.log_group.unwrap_or_default()),
            };
            Reason::NotAllowed.because(format!(
                "no grant of AWSAccount {account} allows namespace {} {what}: keep to a grant, or ask for one; deletionPolicy: Retain lets the object go without one",
                request.namespace
            ))
        })
    }

    /// With no `region`, it is the account's, or else the operator's.
    pub async fn session(&self, aws: &Aws, region: Option<&str>) -> Session {
        match &self.0 {
            Some((_, account)) => session(aws, account, region).await,
            None => aws.session(None, region).await,
        }
    }
}

pub async fn session(aws: &Aws, account: &AccountSpec, region: Option<&str>) -> Session {
    let role =
        account.role_arn.clone().map(|arn| Role { arn, external_id: account.external_id.clone() });
    aws.session(role, region.or(account.region.as_deref())).await
}
