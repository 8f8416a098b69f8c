//! From an object to its [`Target`]. The only call to AWS here is the one that asks STS which
//! account the operator's own credentials belong to.

use std::sync::Arc;

use kube::api::DynamicObject;
use serde_json::Value;

use super::grants::Grants;
use super::spec::parse;
use crate::api::account::AccountSpec;
use crate::api::code::LocalRef;
use crate::api::function::Lifecycle;
use crate::api::http_api::HttpApiStatus;
use crate::api::layer::LayerStatus;
use crate::api::status::{FunctionStatus, Inventory, Location};
use crate::aws::{Aws, Role, Session};
use crate::cluster::ObjectKey;
use crate::model::fingerprint::Fingerprint;
use crate::model::grant::Name;
use crate::model::owner::owner;
use crate::model::problem::{Problem, Reason};
use crate::resolve::Cluster;

/// The function, layer or API in AWS that an object stands for, as that object may reach it.
pub struct Target {
    pub session: Arc<Session>,
    /// Which credentials the session has, as the inventory notes them.
    pub credentials: String,
    pub location: Location,
    /// The value of the mark that says in AWS that the thing is this object's.
    pub owner: String,
    pub grants: Grants,
    /// The `AWSAccount` that the object names, as it was read.
    pub account: Option<DynamicObject>,
    /// The status is about another location, at which nothing was ever created.
    has_moved: bool,
}

impl Target {
    /// Returns all that the object's account has decided.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(&(self.session.key(), &self.location, &self.grants))
    }

    /// Returns the status to plan from, which is empty if `stored` is about another location.
    pub fn status<Status: TargetStatus>(&self, stored: &Status) -> Status {
        if self.has_moved { Status::default() } else { stored.clone() }
    }
}

/// The status of a kind whose objects each stand for one thing in AWS.
pub trait TargetStatus: Clone + Default + Sync {
    /// Says which list of a grant the name in AWS must fit.
    fn name(name: String) -> Name;

    fn inventory(&self) -> &Inventory;

    /// Whether AWS has confirmed that the thing exists.
    fn is_confirmed(&self) -> bool;

    /// A creation that AWS refused leaves no note, so without these signs nothing exists.
    fn may_exist(&self) -> bool {
        let Inventory { creating_since, roles, .. } = self.inventory();
        let has_role = roles.iter().any(|role| role.changed_at.is_some() || role.rights.is_some());
        self.is_confirmed() || creating_since.is_some() || has_role
    }
}

impl TargetStatus for FunctionStatus {
    fn name(name: String) -> Name {
        Name::Function(name)
    }

    fn inventory(&self) -> &Inventory {
        &self.inventory
    }

    fn is_confirmed(&self) -> bool {
        self.function_arn.is_some()
    }
}

impl TargetStatus for LayerStatus {
    fn name(name: String) -> Name {
        Name::Layer(name)
    }

    fn inventory(&self) -> &Inventory {
        &self.inventory
    }

    fn is_confirmed(&self) -> bool {
        self.layer_version_arn.is_some()
    }
}

impl TargetStatus for HttpApiStatus {
    fn name(name: String) -> Name {
        Name::Api(name)
    }

    fn inventory(&self) -> &Inventory {
        &self.inventory
    }

    fn is_confirmed(&self) -> bool {
        self.api_id.is_some()
    }
}

/// Whose credentials are used, which also decides the cure that a message names.
#[derive(Clone, Copy)]
pub enum Caller {
    Operator {
        require_account: bool,
        allow_triggers: bool,
    },
    /// Someone at the command line, who may have rights of their own in the account.
    Person {
        assume_role: bool,
    },
}

#[derive(Clone, Copy)]
pub enum Purpose {
    /// The location is the one that the spec leads to now.
    Converge,
    /// The location is the one in the status, whatever the spec says now.
    Finalize,
    /// So are the credentials, as an edit may have left the spec with none that work.
    FinalizeAsNoted,
}

/// Returns the note in the inventory for the credentials of this account, or for the operator's
/// own.
pub fn credentials_of(account: Option<&str>) -> String {
    account.map_or("operator".into(), |name| format!("{ACCOUNT_NOTE}{name}"))
}

const ACCOUNT_NOTE: &str = "AWSAccount/";

/// What is the same for all objects that one process locates.
pub struct Locator<'a> {
    pub aws: &'a Aws,
    pub cluster_id: &'a str,
    pub caller: Caller,
    /// The value of `--role-boundary`.
    pub role_boundary: Option<&'a str>,
}

impl Locator<'_> {
    pub async fn locate<Status: TargetStatus>(
        &self,
        cluster: &impl Cluster,
        key: &ObjectKey,
        spec: &Value,
        status: &Status,
        purpose: Purpose,
    ) -> Result<Target, Problem> {
        let mut spec: Lifecycle = parse(spec)?;
        if spec.suspend {
            return Err(suspended());
        }
        if let (Purpose::FinalizeAsNoted, Some(noted)) = (purpose, &status.inventory().credentials)
        {
            spec.account_ref =
                noted.strip_prefix(ACCOUNT_NOTE).map(|name| LocalRef { name: name.into() });
        }
        let noted = status.inventory().location.as_ref();
        let (name, region) = match (purpose, noted) {
            (Purpose::Finalize | Purpose::FinalizeAsNoted, Some(noted)) => {
                (&noted.name, Some(&noted.region))
            }
            // An object that was restored from a backup has a finalizer and no status.
            (_, None) | (Purpose::Converge, _) => {
                (spec.name.as_ref().unwrap_or(&key.name), spec.region.as_ref())
            }
        };

        let (account, account_spec) = self.account(cluster, &spec).await?.unzip();
        let account_spec = account_spec.unwrap_or_default();
        let granted = spec.account_ref.as_ref().map(|account| &account.name);
        let credentials = credentials_of(granted.map(String::as_str));
        let granted = granted.map(|name| (name.clone(), account_spec.grants.clone()));
        let mut grants = Grants::new(granted, &key.namespace, Status::name(name.clone()))?;
        // Someone at the command line may not know the operator's flag.
        grants.allow_triggers(!matches!(
            self.caller,
            Caller::Operator { allow_triggers: false, .. }
        ))?;

        let session = self.session(account_spec, region.map(String::as_str)).await?;
        let location = Location {
            account_id: session.account_id().await?.into(),
            region: session.region().into(),
            name: name.clone(),
        };
        let may_be_set =
            self.role_boundary.is_some() || matches!(self.caller, Caller::Person { .. });
        grants.place(&location, may_be_set.then_some(self.role_boundary));
        let moved_from = noted.filter(|noted| **noted != location);
        // While nothing exists, a typo in the name or the account may still be corrected.
        if let Some(noted) = moved_from
            && status.may_exist()
        {
            return Err(self.location_changed(noted, &location, purpose));
        }
        Ok(Target {
            session,
            credentials,
            location,
            owner: owner(self.cluster_id, &key.namespace, &key.name),
            grants,
            account,
            has_moved: moved_from.is_some(),
        })
    }

    async fn account(
        &self,
        cluster: &impl Cluster,
        spec: &Lifecycle,
    ) -> Result<Option<(DynamicObject, AccountSpec)>, Problem> {
        let Some(name) = spec.account_ref.as_ref().map(|account| &account.name) else {
            if matches!(self.caller, Caller::Operator { require_account: true, .. }) {
                return Err(Reason::NotAllowed.because(
                    "this operator runs with --require-account: write spec.accountRef with the \
                     name of an AWSAccount; deletionPolicy: Retain lets the object go without one",
                ));
            }
            return Ok(None);
        };
        let Some(account) = cluster.account(name).await? else {
            let message = format!(
                "waiting for AWSAccount {name}, which spec.accountRef names and which does not \
                 exist: have it created"
            );
            return Err(Reason::DependencyMissing.because(message).unpolled());
        };
        let spec = parse(account.data.get("spec").unwrap_or(&Value::Null))?;
        Ok(Some((account, spec)))
    }

    async fn session(
        &self,
        mut account: AccountSpec,
        region: Option<&str>,
    ) -> Result<Arc<Session>, Problem> {
        let unassumed_role = match self.caller {
            Caller::Person { assume_role: false } => account.role_arn.take(),
            Caller::Person { assume_role: true } | Caller::Operator { .. } => None,
        };
        let session = account_session(self.aws, &account, region).await;
        if let Some(role) = unassumed_role {
            let account_id = session.account_id().await?;
            if !role.contains(&format!(":{account_id}:")) {
                let message = format!(
                    "your credentials are for account {account_id}, and not that of {role}: use \
                     others, or drop --no-assume-role"
                );
                return Err(Reason::AccessDenied.because(message).unsure());
            }
        }
        Ok(session)
    }

    fn location_changed(&self, noted: &Location, now: &Location, purpose: Purpose) -> Problem {
        Reason::LocationChanged.because(match (self.caller, purpose) {
            (Caller::Person { .. }, _) => format!(
                "it is {noted}, and the manifest and your AWS settings lead to {now}: check \
                 --region and your credentials"
            ),
            (Caller::Operator { .. }, Purpose::Converge) => format!(
                "it is {noted}, and the spec, its account and the operator's settings now lead to \
                 {now}: change them back; to move it, create a second object and delete this one"
            ),
            (Caller::Operator { .. }, Purpose::Finalize | Purpose::FinalizeAsNoted) => format!(
                "it is {noted}, and the credentials now lead to account {}: restore them, or \
                 write deletionPolicy: Retain",
                now.account_id
            ),
        })
    }
}

/// Returns the session for an account. With no `region` it is the account's, or else the default.
pub async fn account_session(
    aws: &Aws,
    account: &AccountSpec,
    region: Option<&str>,
) -> Arc<Session> {
    aws.session(Role::of(account), region.or(account.region.as_deref())).await
}

fn suspended() -> Problem {
    let message =
        "spec.suspend is true, so nothing is read from or written to AWS: remove it to go on";
    Reason::Suspended.because(message).unpolled()
}
