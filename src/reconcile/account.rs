//! Reconciling an `AWSAccount`: do its credentials work, and may it go?

use kube::ResourceExt;
use kube::api::{DynamicObject, ListParams};

use super::account_finalizer;
use super::reconciliation::Reconciliation;
use super::run::Reconcile;
use crate::api::account::{Account, AccountSpec, AccountStatus};
use crate::cluster::{ObjectKind, api, call};
use crate::model::grant::any_matches;
use crate::model::outcome::Outcome;
use crate::model::problem::{Problem, Reason, listing};
use crate::target::account_session;

impl Reconcile for Account {
    const KIND: ObjectKind = ObjectKind::Account;
    type Status = AccountStatus;

    fn is_responsible(this: &Reconciliation<AccountStatus>) -> bool {
        let namespaces = &this.context.settings.namespaces;
        let grants = this.spec::<AccountSpec>().unwrap_or_default().grants;
        let is_granted = |namespace: &String| {
            grants.iter().any(|grant| any_matches(&grant.namespaces, namespace))
        };
        namespaces.is_empty()
            || namespaces.iter().any(is_granted)
            || !this.namespaces_that_used_it().is_empty()
    }

    async fn converge(
        this: &mut Reconciliation<'_, AccountStatus>,
    ) -> Result<Outcome<String>, Problem> {
        let session = account_session(&this.context.aws, &this.spec()?, None).await;
        Ok(Outcome { seen: Some(session.identify().await?), ..Outcome::default() })
    }

    async fn finalize(this: &mut Reconciliation<'_, AccountStatus>) -> Result<(), Problem> {
        let mut users = Vec::new();
        for namespace in this.namespaces_that_used_it() {
            let users_here = this.users_in(&namespace).await?;
            if users_here.is_empty() {
                this.object.remove_finalizer(&account_finalizer::for_namespace(&namespace)).await?;
            }
            users.extend(users_here);
        }
        if !users.is_empty() {
            return Err(Reason::Deleting.because(format!(
                "the account is in use by {}: delete them, or have them name another",
                listing(&users)
            )));
        }
        let mut left = this.object.finalizers().to_vec();
        left.retain(|finalizer| account_finalizer::namespace_of(finalizer).is_some());
        if !left.is_empty() {
            return Err(Reason::Deleting.because(format!(
                "the finalizers {} are for namespaces that this operator does not work in: if \
                 none does any more, remove them",
                listing(&left)
            )));
        }
        Ok(())
    }
}

impl Reconciliation<'_, AccountStatus> {
    /// Only the namespaces that this operator works in count.
    fn namespaces_that_used_it(&self) -> Vec<String> {
        let ours = &self.context.settings.namespaces;
        (self.object.finalizers().iter())
            .filter_map(|finalizer| account_finalizer::namespace_of(finalizer).map(str::to_owned))
            .filter(|namespace| ours.is_empty() || ours.contains(namespace))
            .collect()
    }

    /// Lists the objects that name the account, whatever their labels: another shard's count too.
    async fn users_in(&self, namespace: &str) -> Result<Vec<String>, Problem> {
        let mut users = Vec::new();
        for kind in ObjectKind::all().filter(|kind| kind.is_namespaced()) {
            let api = api::<DynamicObject>(&self.context.client, &kind.resource(), namespace);
            for object in call("list the account's users", api.list(&ListParams::default())).await?
            {
                let account = object.data.pointer("/spec/accountRef/name");
                if account.is_some_and(|name| *name == self.object.key.name) {
                    users.push(format!("{namespace}/{}", object.name_any()));
                }
            }
        }
        Ok(users)
    }
}
